//! Reads data files into rows of ids.

use super::Options;
use crate::error::{Code, Error, Result};
use crate::job::Job;
use crate::value::{ColumnType, Dictionary, Id, Kind};
use arcstr::ArcStr;
use std::path::Path;

/// The word after `import`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// Each row is a fact.
    Facts,
    /// A header names the columns, and the first is a key.
    Table,
    /// Each leaf of a document is a fact: file, path, leaf.
    Json,
}

/// Where the bytes of a path come from.
#[derive(Clone, Copy, Debug)]
pub enum Origin<'a> {
    /// The disk, with relative paths starting in this folder.
    Folder(&'a Path),
}

/// What is known of the relation that is imported into.
#[derive(Clone, Debug, Default)]
pub struct Target {
    /// Its name, for messages.
    pub name: String,
    /// `None` while its arity is open.
    pub columns: Option<Vec<KnownColumn>>,
    /// The highest number in a table's `row` column. New rows are numbered on from it.
    pub last_row: i64,
}

#[derive(Clone, Debug, Default)]
pub struct KnownColumn {
    pub name: Option<ArcStr>,
    pub declared: Option<ColumnType>,
    /// The one kind that it holds besides null, not counting facts that this import replaces.
    pub holds: Option<Kind>,
}

/// One `import` statement.
pub struct Import<'a> {
    pub shape: Shape,
    pub origin: Origin<'a>,
    /// A path or a glob, as written.
    pub path: &'a str,
    pub options: &'a Options,
    pub target: &'a Target,
}

/// The facts of an import. They have the target's arity and column order, and fit its declared types.
#[derive(Debug, Default)]
pub struct Imported {
    /// `None` if neither the target nor an empty file tells it.
    pub arity: Option<usize>,
    /// The columns' names: a table's, or `file`, `path` and `leaf`.
    pub names: Option<Vec<ArcStr>>,
    /// Flat rows, with repeats. A row of no columns is one [`Id::NULL`].
    pub chunks: Vec<Vec<Id>>,
    /// What the user should be told, such as a title that was skipped.
    pub notices: Vec<String>,
}

impl Import<'_> {
    /// An error that is not about a place in a data file has no place: the caller adds the statement's.
    pub fn read(&self, _dictionary: &Dictionary, _job: &Job) -> Result<Imported> {
        Err(Error::new(Code::UnknownFormat, format!("no reader for {}", self.path)))
    }
}
