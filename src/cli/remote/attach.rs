//! Makes a request of a script, with the files that its statements name.

use crate::base::{Input, Script, read_bytes, read_text};
use crate::error::{Code, Error, Place, Result, Source};
use crate::files::{Origin, require_writable};
use crate::server::wire::{Client, File, Request, raw};
use crate::syntax;
use crate::syntax::ast::{Expr, ExprKind, StatementKind};
use crate::value::Value;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// What a request has to do with this machine's files, besides those that go with it.
#[derive(Default)]
pub struct Local {
    pub exports: BTreeMap<PathBuf, Place>,
    /// What is wrong with each path that leads to no file.
    missing: Vec<Error>,
}

impl Local {
    /// An export that failed only after the commit would leave the run half done.
    pub fn require_writable(&self) -> Result<()> {
        self.exports.iter().try_for_each(|(path, at)| require_writable(path).map_err(|it| it.or_at(at, "")))
    }

    /// The server knows only that a file did not come. Here it is known why.
    pub fn explain(&self, error: Error) -> Error {
        let key = |error: &Error| (error.code(), error.place().map(Place::to_string));
        self.missing.iter().find(|missing| key(missing) == key(&error)).cloned().unwrap_or(error)
    }
}

pub fn request(script: Script) -> Result<(Request, Local)> {
    let here = std::env::current_dir()
        .map_err(|error| Error::new(Code::Io, format!("cannot find the current folder: {error}")))?;
    let mut parcel = Parcel { parameters: &script.parameters, ..Parcel::default() };
    let mut client = Client { folder: text_of(&here), takes_exports: true, ..Client::default() };
    let source = match script.input {
        Input::File(path) if path.is_file() => {
            client.is_file = true;
            parcel.add(&path, true)?;
            text_of(&path)
        }
        // What comes through a pipe has no owner.
        Input::File(path) => {
            client.title = Some(text_of(&path));
            parcel.scan_text(text_of(&path), read_text(&read_bytes(&path)?[..], &text_of(&path))?, 1)?
        }
        Input::Text { text, title, .. } => {
            (client.title, client.first_line) = (Some(title.clone()), script.first_line.try_into().ok());
            parcel.scan_text(title, text, script.first_line)?
        }
    };
    client.links = parcel.links;
    let request = Request {
        source,
        params: Some(script.parameters.iter().map(|(name, value)| (name.clone(), raw(value))).collect()),
        append: script.append,
        files: Some(parcel.files),
        client: Some(client.into()),
        ..Request::default()
    };
    Ok((request, parcel.local))
}

#[derive(Default)]
struct Parcel<'a> {
    parameters: &'a [(String, Value)],
    files: BTreeMap<String, File>,
    links: BTreeMap<String, String>,
    local: Local,
    /// The files whose statements have been looked at.
    scanned: BTreeSet<PathBuf>,
}

impl Parcel<'_> {
    fn add(&mut self, path: &Path, has_statements: bool) -> Result<()> {
        let (name, bytes) = (text_of(path), read_bytes(path)?);
        let real = path.canonicalize().unwrap_or_else(|_| path.into());
        self.links.insert(name.clone(), text_of(&real));
        if has_statements && self.scanned.insert(real) {
            let source = Source::new(&name, read_text(&bytes[..], &name)?);
            self.scan(&source, path.parent().unwrap_or(path))?;
        }
        self.files.insert(name, bytes.into());
        Ok(())
    }

    fn scan_text(&mut self, title: String, text: String, first_line: usize) -> Result<String> {
        self.scan(&Source::excerpt(title, text.as_str(), first_line), Path::new("")).map(|()| text)
    }

    /// Whatever is wrong with the statements, the server says so.
    fn scan(&mut self, source: &Arc<Source>, folder: &Path) -> Result<()> {
        if !["import", "include", "export"].iter().any(|word| source.text().contains(word)) {
            return Ok(());
        }
        for statement in syntax::statements(source).map_while(Result::ok) {
            let (path, has_statements) = match &statement.kind {
                StatementKind::Import(import) => (&import.path, false),
                StatementKind::IncludeFile(path) => (path, true),
                StatementKind::Export { path, .. } => (&**path, false),
                _ => continue,
            };
            let Some(path) = self.path(path) else { continue };
            let place = Place::new(source, statement.span);
            if matches!(statement.kind, StatementKind::Export { .. }) {
                self.local.exports.insert(folder.join(path), place);
                continue;
            }
            let missing = self.add_all(folder, &path, has_statements).map_err(|it| it.or_at(&place, ""))?;
            self.local.missing.extend(missing.map(|error| error.or_at(&place, "")));
        }
        Ok(())
    }

    /// Gives the reason if there is no such file. That need be no fault: it may be exported before it is read.
    fn add_all(&mut self, folder: &Path, path: &str, has_statements: bool) -> Result<Option<Error>> {
        let names = match Origin::Folder(folder).find(path) {
            Ok(names) => names,
            Err(error) => return Ok(Some(error)),
        };
        let mut missing = None;
        for name in names {
            let file = folder.join(&name);
            if file.exists() {
                self.add(&file, has_statements)?;
            } else if !self.local.exports.contains_key(&file) {
                missing = if has_statements {
                    read_bytes(&file).err()
                } else {
                    Some(Origin::missing(folder, &name))
                };
            }
        }
        Ok(missing)
    }

    fn path(&self, path: &Expr) -> Option<String> {
        let value = match &path.kind {
            ExprKind::Value(value) => value,
            ExprKind::Parameter(name) => &self.parameters.iter().find(|(known, _)| known == name)?.1,
            _ => return None,
        };
        value.as_str().map(String::from)
    }
}

fn text_of(path: &Path) -> String {
    path.display().to_string()
}
