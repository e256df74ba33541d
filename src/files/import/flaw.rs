//! An error in a data file, before its line has been looked up.

use super::bytes::Bytes;
use crate::error::{Code, Error, Place, Source};
use crate::value::Value;

#[derive(Debug)]
pub(super) struct Flaw {
    error: Error,
    /// The offset in the file, unless the error is not about the file.
    at: Option<usize>,
}

impl Flaw {
    pub fn new(at: usize, cause: impl Into<String>, help: impl Into<String>) -> Flaw {
        Flaw::coded(Code::BadData, at, cause, help)
    }

    pub fn coded(code: Code, at: usize, cause: impl Into<String>, help: impl Into<String>) -> Flaw {
        Flaw { error: Error::new(code, cause).with_help(help), at: Some(at) }
    }

    /// For a flaw that was found in a part of the file that starts at `start`.
    pub fn shifted(self, start: usize) -> Flaw {
        Flaw { at: self.at.map(|at| at + start), ..self }
    }

    pub fn into_cause(self) -> String {
        self.error.message().into()
    }

    pub fn locate(self, bytes: &Bytes) -> Error {
        let Some(Ok(line)) = self.at.map(|at| bytes.line_at(at)) else { return self.error };
        let start = line.before.len();
        let width = line.after.find(['\t', ',', ';']).unwrap_or(line.after.len());
        let source = Source::excerpt(bytes.name(), line.before + &line.after, line.number);
        let message = format!("{}: {}", line.title, self.error.message());
        self.error.with_message(message).at(Place::new(&source, (start..start + width).into()), "")
    }
}

impl From<Error> for Flaw {
    fn from(error: Error) -> Flaw {
        Flaw { error, at: None }
    }
}

/// `bytes` are those from the offset `start`.
pub(super) fn utf8(bytes: &[u8], start: usize) -> Result<&str, Flaw> {
    str::from_utf8(bytes).map_err(|error| {
        let help = r#"name its encoding; from a spreadsheet it is often `with encoding: "windows-1252"`"#;
        Flaw::coded(Code::BadEncoding, start + error.valid_up_to(), "this is not UTF-8 text", help)
    })
}

/// A cell for a message: short, in quotes, and with no control character.
pub(super) fn shown(text: &str) -> String {
    let short = text.char_indices().nth(40).map_or(text.to_owned(), |(end, _)| format!("{}…", &text[..end]));
    let source = Value::from(short.as_str()).to_string();
    if source.starts_with('"') { source } else { format!("\"{source}\"") }
}

/// "1 cell" or "2 cells".
pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
