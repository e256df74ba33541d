//! Reads the text that is to be run.

use crate::base::kb::Context;
use crate::base::paths::Reach;
use crate::base::script::{Input, Script};
use crate::base::state::{Owner, State};
use crate::error::{Code, Error, Place, Result, Source};
use crate::files::Attached;
use crate::job::Job;
use crate::syntax::{self, ast::StatementKind};
use crate::value::Value;
use std::path::{Path, PathBuf};
use std::{fs, io::Read, sync::Arc};

/// A script whose text has been read.
pub struct Entry {
    pub(super) text: Text,
    pub(super) parameters: Vec<(String, Value)>,
    pub(super) append: bool,
    pub(super) attached: Option<Arc<Attached>>,
}

#[derive(Clone)]
pub(super) struct Text {
    pub source: Arc<Source>,
    /// Where its paths start.
    pub folder: PathBuf,
    /// The names that lead to it, each of which holds the next: a link, then the file itself.
    pub names: Vec<Owner>,
    pub is_file: bool,
}

impl Entry {
    pub fn read(script: Script, context: &Context) -> Result<Entry> {
        let text = match script.input {
            Input::File(path) => {
                Text::read(&path, context.reach(script.attached.as_deref()), &context.job())?
            }
            Input::Text { text, title, is_source } => {
                let names = is_source.then(|| Owner::Named(title.as_str().into())).into_iter().collect();
                let source = Source::excerpt(title, text, script.first_line);
                Text { source, folder: PathBuf::new(), names, is_file: false }
            }
        };
        Ok(Entry { text, parameters: script.parameters, append: script.append, attached: script.attached })
    }

    pub fn holds(&self, place: &Place) -> bool {
        Arc::ptr_eq(&self.text.source, &place.source)
    }

    /// Whether running it is sure to leave `state` as it is.
    pub fn only_asks(&self, state: &State) -> bool {
        !self.reloads(state)
            && syntax::statements(&self.text.source).all(|it| it.is_ok_and(|statement| asks(&statement.kind)))
    }

    /// Whether running these in turn may make a change that is not rolled back or left open.
    pub fn commit_changes<'a>(entries: impl Iterator<Item = &'a Entry>, state: &State) -> bool {
        // For each open `begin`, whether something was changed before it.
        let (mut before, mut is_changed) = (Vec::new(), false);
        for entry in entries {
            is_changed |= entry.reloads(state);
            for statement in syntax::statements(&entry.text.source).map_while(Result::ok) {
                match statement.kind {
                    _ if is_changed && before.is_empty() => return true,
                    StatementKind::Begin => before.push(is_changed),
                    StatementKind::Commit => drop(before.pop()),
                    StatementKind::Rollback => is_changed = before.pop().unwrap_or(is_changed),
                    other => is_changed |= !asks(&other),
                }
            }
        }
        before.first().copied().unwrap_or(is_changed)
    }

    fn reloads(&self, state: &State) -> bool {
        self.text.names.iter().any(|name| state.ledger.owns_anything(name))
    }
}

pub(super) fn asks(statement: &StatementKind) -> bool {
    use StatementKind::*;
    matches!(
        statement,
        Query(_)
            | Show(_)
            | Why(_)
            | WhyNot(_)
            | Truth { .. }
            | Abduce { .. }
            | Consult(_)
            | Watch(_)
            | Unwatch(_)
            | Export { .. }
            | Test { .. }
    ) || matches!(statement, Align(align) if align.result.is_none())
}

impl Text {
    pub fn read(path: &Path, reach: Reach, job: &Job) -> Result<Text> {
        let source = match reach.attached {
            Some(files) => {
                let name = path.display().to_string();
                Source::new(&name, read_text(&files.content(path)?[..], &name)?)
            }
            None => {
                job.reserve(fs::metadata(path).map_or(0, |file| file.len() as usize))?;
                read_source(path)?
            }
        };
        // What comes through a pipe has no owner.
        if reach.attached.is_none() && !path.is_file() {
            return Ok(Text { source, folder: PathBuf::new(), names: Vec::new(), is_file: true });
        }
        let names = reach.names(path).into_iter().map(Owner::File).collect();
        Ok(Text { source, folder: path.parent().unwrap_or(path).into(), names, is_file: true })
    }
}

/// A file of statements.
pub fn read_source(path: &Path) -> Result<Arc<Source>> {
    let name = path.display().to_string();
    let file = fs::File::open(path).map_err(|error| unreadable(&name, &error))?;
    Ok(Source::new(&name, read_text(file, &name)?))
}

pub fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).map_err(|error| unreadable(&path.display().to_string(), &error))
}

/// Statements are UTF-8, or marked by a byte-order mark.
pub fn read_text(input: impl Read, name: &str) -> Result<String> {
    let mut bytes = Vec::new();
    // The parser refuses this much, so endless input ends in an error.
    input.take(1 << 32).read_to_end(&mut bytes).map_err(|error| unreadable(name, &error))?;
    if let Some((encoding, mark)) = encoding_rs::Encoding::for_bom(&bytes)
        && let Some(text) = encoding.decode_without_bom_handling_and_without_replacement(&bytes[mark..])
    {
        return Ok(text.into_owned());
    }
    String::from_utf8(bytes).map_err(|error| {
        let line =
            1 + memchr::memchr_iter(b'\n', &error.as_bytes()[..error.utf8_error().valid_up_to()]).count();
        Error::new(Code::BadEncoding, format!("line {line} of {name} is not UTF-8 text"))
            .with_help("save the file as UTF-8; to read a data file, use `import`")
    })
}

fn unreadable(name: &str, error: &std::io::Error) -> Error {
    Error::new(Code::Io, format!("cannot read {name}: {error}")).with_help(
        "check the path: it starts in the folder of the file that names it, or else in the current one",
    )
}
