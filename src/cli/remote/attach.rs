//! Makes a request of a script, with the files that its statements name.

use crate::base::{Input, Script, read_bytes, read_text};
use crate::error::{Code, Error, Place, Result, Source};
use crate::files::Origin;
use crate::server::wire::{Client, File, Request, raw};
use crate::syntax;
use crate::syntax::ast::{Expr, ExprKind, StatementKind};
use crate::value::Value;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Also gives the paths that it exports to.
pub fn request(script: Script) -> Result<(Request, BTreeSet<PathBuf>)> {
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
    Ok((request, parcel.exports))
}

#[derive(Default)]
struct Parcel<'a> {
    parameters: &'a [(String, Value)],
    files: BTreeMap<String, File>,
    links: BTreeMap<String, String>,
    exports: BTreeSet<PathBuf>,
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
                StatementKind::Import(import) => (self.path(&import.path), false),
                StatementKind::IncludeFile(path) => (self.path(path), true),
                StatementKind::Export { path, .. } => {
                    self.exports.extend(self.path(path).map(|path| folder.join(path)));
                    continue;
                }
                _ => continue,
            };
            let add_all = |path: String| {
                let files = Origin::Folder(folder).find(&path).unwrap_or_default();
                let files: Vec<_> = files.iter().map(|file| folder.join(file)).collect();
                // One that is missing may be exported before it is needed.
                files.iter().filter(|file| file.exists()).try_for_each(|file| self.add(file, has_statements))
            };
            let place = Place::new(source, statement.span);
            path.map_or(Ok(()), add_all).map_err(|error| error.or_at(&place, ""))?;
        }
        Ok(())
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
