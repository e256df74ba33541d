//! Reads data files into rows of ids.

mod arff;
mod bytes;
mod cells;
mod delimited;
mod document;
mod flaw;
mod json;
mod origin;
mod reading;
mod records;
mod schema;
mod toml;
mod tree;
mod words;
mod xlsx;
mod yaml;

pub use json::read_json_value;
pub use origin::Origin;

use super::Options;
use super::format::Format;
use crate::error::{Code, Error, Result};
use crate::job::Job;
use crate::value::{ColumnType, Dictionary, Id, Kind};
use arcstr::ArcStr;
use bytes::Bytes;
use flaw::Flaw;
use reading::Reading;
use schema::Schema;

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

type Chunks = Vec<Vec<Id>>;

/// What the readers of one import share.
struct Load<'a> {
    import: &'a Import<'a>,
    dictionary: &'a Dictionary,
    job: &'a Job<'a>,
    schema: Schema<'a>,
    /// Remarks on the file in hand, each with the offset that it is about.
    remarks: Vec<(Option<usize>, String)>,
}

/// One file's rows, and how its columns were read.
struct Part {
    chunks: Chunks,
    readings: Vec<Reading>,
    notices: Vec<String>,
    lacks_row_numbers: bool,
}

impl Import<'_> {
    /// An error that is not about a place in a data file has no place: the caller adds the statement's.
    pub fn read(&self, dictionary: &Dictionary, job: &Job) -> Result<Imported> {
        let files = self.origin.find(self.path)?;
        let mut load = Load { import: self, dictionary, job, schema: Schema::new(self), remarks: Vec::new() };
        let mut parts = files.iter().map(|file| load.read_file(file)).collect::<Result<Vec<_>>>()?;
        // A glob's files have one kind for each column, so a later file can overturn an earlier one's.
        let mut settled = false;
        while !std::mem::replace(&mut settled, true) {
            for (part, file) in parts.iter_mut().zip(&files) {
                if !load.schema.agrees_with(&part.readings) {
                    *part = load.read_file(file)?;
                    settled = false;
                }
            }
        }

        let (arity, names) = (load.schema.arity(), load.schema.names());
        let mut imported = Imported { arity, names, ..Imported::default() };
        let width = arity.unwrap_or(0).max(1);
        let mut last_row = self.target.last_row;
        for mut part in parts {
            if part.lacks_row_numbers {
                for row in part.chunks.iter_mut().flat_map(|chunk| chunk.chunks_exact_mut(width)) {
                    last_row = last_row.checked_add(1).ok_or_else(|| self.out_of_row_numbers())?;
                    row[0] = dictionary.intern_int(last_row);
                }
            } else if self.shape == Shape::Table {
                let keys = part.chunks.iter().flat_map(|chunk| chunk.iter().step_by(width));
                let numbers = keys.filter_map(|id| id.as_inline());
                last_row = numbers.map(i64::from).fold(last_row, i64::max);
            }
            imported.chunks.extend(part.chunks.into_iter().filter(|chunk| !chunk.is_empty()));
            imported.notices.extend(part.notices);
        }
        if self.shape == Shape::Table {
            load.lower_case(&mut imported.chunks)?;
            imported.notices.extend(load.remark_on_case(&imported.chunks)?);
        }
        if self.shape == Shape::Table && load.schema.has_own_keys() {
            imported.notices.extend(self.repeated_key(&imported.chunks, width, dictionary));
        }
        Ok(imported)
    }

    /// Rows that share a key may be one fact, and must not vanish unremarked.
    fn repeated_key(&self, chunks: &Chunks, width: usize, dictionary: &Dictionary) -> Option<String> {
        let mut keys: Vec<Id> =
            chunks.iter().flat_map(|chunk| chunk.iter().step_by(width)).copied().collect();
        keys.sort_unstable();
        let repeated = keys.windows(2).filter(|pair| pair[0] == pair[1]);
        let key = repeated.map(|pair| pair[0]).min_by(|&a, &b| dictionary.compare(a, b))?;
        let key = dictionary.value(key);
        Some(format!("{}: the key {key} is in more than one row, and equal rows are one fact", self.path))
    }

    fn out_of_row_numbers(&self) -> Error {
        Error::new(Code::BadData, format!("`{}` has no row numbers left for {}", self.target.name, self.path))
            .with_help("import it into another relation")
    }
}

impl Load<'_> {
    fn read_file(&mut self, file: &str) -> Result<Part> {
        let Import { shape, origin, options, .. } = self.import;
        self.job.check()?;
        self.job.monitor().begin(format!("reading {file}"));
        let format = Format::of(file, options.format)?;
        let mut bytes = origin.open(file, self.job)?.unzipped(self.job)?;
        bytes = match (shape, format) {
            (Shape::Json, Format::Json | Format::JsonLines | Format::Toml | Format::Yaml) => {
                bytes.decoded(options.encoding, self.job)?
            }
            (_, Format::Toml | Format::Yaml) => {
                return Err(Error::new(
                    Code::UnknownFormat,
                    format!("{file} is a document, and has no rows"),
                )
                .with_help("`import json` reads TOML and YAML too, and gives a fact for each leaf"));
            }
            (Shape::Json, _) => {
                return Err(Error::new(
                    Code::UnknownFormat,
                    format!("{file} is not a JSON, TOML or YAML file"),
                )
                .with_help("use `import table` or `import facts`, or add `with format: json`"));
            }
            (_, Format::Xlsx) => xlsx::sheet_as_text(&bytes, self)?,
            _ => bytes.decoded(options.encoding, self.job)?,
        };
        bytes = bytes.without_last_lines(options.skip_last, self.job)?;
        let chunks = self.read_rows(&bytes, format).map_err(|flaw| flaw.locate(&bytes))?;
        let notice = |(at, remark): (Option<usize>, String)| match at {
            Some(at) => Ok(format!("{}: {remark}", bytes.line_at(at)?.title)),
            None => Ok(format!("{file}: {remark}")),
        };
        Ok(Part {
            chunks,
            readings: self.schema.readings(),
            notices: self.remarks.drain(..).map(notice).collect::<Result<_>>()?,
            lacks_row_numbers: self.schema.lacks_row_numbers,
        })
    }

    fn read_rows(&mut self, bytes: &Bytes, format: Format) -> Result<Chunks, Flaw> {
        if matches!(format, Format::Csv | Format::Tsv | Format::Facts | Format::Xlsx) {
            return delimited::read(bytes, format, self);
        }
        let whole = bytes.whole(self.job)?;
        let text = flaw::utf8(&whole, 0)?;
        match format {
            Format::Arff => arff::read(text, self),
            _ if self.import.shape == Shape::Json => document::read(text, bytes.name(), format, self),
            _ => records::read(text, format, self),
        }
    }
}
