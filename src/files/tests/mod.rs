//! Import and export, through real files.

mod arff;
mod delimited;
mod documents;
mod export;
mod json;
mod round_trip;
mod saved;
mod tables;
mod xlsx;

use crate::engine::{Page, Visit};
use crate::error::{Code, Error, Place, Result, Source, Span};
use crate::files::{Export, Import, KnownColumn, Options, Origin, Pages, Shape, Target};
use crate::job::{Cancel, Job, Resources, Workers};
use crate::value::{BaseType, ColumnType, Dictionary, Id, List, Value};
use std::fs;
use tempfile::TempDir;

/// A folder to import from and export to, and what the next statement is given.
struct Folder {
    path: TempDir,
    options: Vec<(&'static str, Value)>,
    target: Target,
    resources: Resources,
    cancel: Cancel,
}

#[derive(Debug)]
struct Read {
    names: String,
    rows: Vec<Vec<Value>>,
    notices: Vec<String>,
}

impl Read {
    /// The rows as source, such as `1, ann | 2, bob`.
    fn text(&self) -> String {
        let row = |row: &Vec<Value>| row.iter().map(Value::to_string).collect::<Vec<_>>().join(", ");
        self.rows.iter().map(row).collect::<Vec<_>>().join(" | ")
    }
}

impl Folder {
    fn new() -> Folder {
        Folder {
            path: TempDir::new().unwrap(),
            options: Vec::new(),
            target: Target { name: "t".into(), ..Target::default() },
            resources: Resources { workers: Workers::new(2), ..Resources::default() },
            cancel: Cancel::default(),
        }
    }

    fn file(self, name: &str, content: impl AsRef<[u8]>) -> Folder {
        let path = self.path.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    fn with(mut self, name: &'static str, value: impl Into<Value>) -> Folder {
        self.options.push((name, value.into()));
        self
    }

    /// Declares the relation, as in `id, age: int?`. A `_` is a column without a name.
    fn declared(mut self, columns: &str) -> Folder {
        let column = |column: &str| {
            let (name, written) = column.split_once(": ").unwrap_or((column, ""));
            let base = BaseType::ALL.into_iter().find(|base| base.name() == written.trim_end_matches('?'));
            let declared = base.map(|base| ColumnType { base, nullable: written.ends_with('?') });
            KnownColumn { name: (name != "_").then(|| name.into()), declared, holds: None }
        };
        self.target.columns = Some(columns.split(", ").map(column).collect());
        self
    }

    fn given(&self) -> impl Iterator<Item = (&str, Value, Place)> {
        let place = Place::new(&Source::new("test", ""), Span::default());
        self.options.iter().map(move |(name, value)| (*name, value.clone(), place.clone()))
    }

    fn import(&self, shape: Shape, path: &str) -> Result<Read> {
        let (options, dictionary) = (&Options::for_import(shape, self.given())?, Dictionary::default());
        let import =
            Import { shape, origin: Origin::Folder(self.path.path()), path, options, target: &self.target };
        let imported = import.read(&dictionary, &Job::new(&self.resources, &self.cancel))?;
        let (arity, ids) = (imported.arity.unwrap_or(0), imported.chunks.concat());
        let row = |row: &[Id]| row[..arity].iter().map(|&id| dictionary.value(id).into_owned()).collect();
        let rows = ids.chunks(arity.max(1)).map(row).collect();
        Ok(Read { names: imported.names.unwrap_or_default().join(", "), rows, notices: imported.notices })
    }

    fn facts(&self, path: &str) -> Result<Read> {
        self.import(Shape::Facts, path)
    }

    fn table(&self, path: &str) -> Result<Read> {
        self.import(Shape::Table, path)
    }

    /// The columns have the names that were declared.
    fn export(&self, path: &str, arity: usize, values: &[Value]) -> Result<()> {
        let (options, dictionary) = (&Options::for_export(self.given())?, &Dictionary::default());
        let ids: Vec<Id> = values.iter().map(|value| dictionary.intern(value)).collect();
        let names: Option<Vec<_>> = self
            .target
            .columns
            .as_ref()
            .and_then(|columns| columns.iter().map(|it| it.name.clone()).collect());
        let read = &|visit: &mut Visit| visit(Page::only(&ids, dictionary)).map(drop);
        let rows = Pages { names: names.as_deref(), arity, read };
        let job = Job::new(&self.resources, &self.cancel);
        Export { path, options }.stage(&self.path.path().join(path), rows, &job)?.publish()
    }

    fn content(&self, name: &str) -> String {
        fs::read_to_string(self.path.path().join(name)).unwrap()
    }
}

fn file(name: &str, content: impl AsRef<[u8]>) -> Folder {
    Folder::new().file(name, content)
}

#[track_caller]
fn facts(name: &str, content: &str) -> String {
    file(name, content).facts(name).unwrap().text()
}

fn list(items: impl Into<Vec<Value>>) -> Value {
    Value::List(List::new(items.into()).unwrap())
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    std::io::Write::write_all(&mut encoder, bytes).unwrap();
    encoder.finish().unwrap()
}

/// Asserts the code, and that the message or the help has each of `parts`.
#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: Result<T>, code: Code, parts: &[&str]) -> Error {
    let error = result.unwrap_err();
    let said = format!("{error}; {}", error.help().expect("every refusal has a way out"));
    assert_eq!(error.code(), code, "{said}");
    assert!(parts.iter().all(|part| said.contains(part)), "{said}");
    error
}
