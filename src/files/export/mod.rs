//! Writes rows as CSV, TSV and JSON.

use super::Options;
use crate::error::{Code, Error, Result};
use crate::job::Job;
use crate::value::{Dictionary, Id, Value};
use arcstr::ArcStr;
use std::io::{self, Write};
use std::path::Path;

/// Rows to write, in their order.
#[derive(Clone, Copy)]
pub struct Rows<'a> {
    /// The header, if there is one.
    pub names: Option<&'a [ArcStr]>,
    pub arity: usize,
    /// Flat rows. A row of no columns is one id.
    pub ids: &'a [Id],
    pub dictionary: &'a Dictionary,
}

/// One `export` statement.
pub struct Export<'a> {
    /// Where a relative path starts.
    pub folder: &'a Path,
    pub path: &'a str,
    pub options: &'a Options,
}

/// A complete file under a temporary name. Dropping it leaves no trace.
pub struct Staged;

impl Staged {
    /// Puts the file in its place.
    pub fn publish(self) -> Result<()> {
        Ok(())
    }
}

impl Export<'_> {
    /// Errors have no place: the caller adds the statement's.
    pub fn stage(&self, _rows: Rows, _job: &Job) -> Result<Staged> {
        Err(Error::new(Code::UnknownFormat, format!("no writer for {}", self.path)))
    }
}

pub fn write_csv(_out: &mut dyn Write, _rows: Rows) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

pub fn write_tsv(_out: &mut dyn Write, _rows: Rows) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

/// Writes `[["ann", 2], …]` on one line, with no header and no line end.
pub fn write_json_rows(_out: &mut dyn Write, _rows: Rows) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

pub fn write_json_value(_out: &mut dyn Write, _value: &Value) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
