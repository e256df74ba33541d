//! Results as JSON, in pieces, so that a large one need never be held as text.

use super::{Answers, Outcome};
use crate::files;
use serde::Serialize;
use serde_json::to_string as json;
use std::collections::VecDeque;
use std::io::{self, Write};

/// About how many bytes make a chunk.
const CHUNK: usize = 1 << 16;
/// At most so many values are written between two looks at that, and fewer while they are long.
const STEP: usize = 256;

pub enum Piece {
    Text(Vec<u8>),
    /// A list of lists.
    Rows(Answers),
}

impl<T: Into<String>> From<T> for Piece {
    fn from(text: T) -> Piece {
        Piece::Text(text.into().into_bytes())
    }
}

/// The text of some pieces, made as it is asked for.
pub struct Chunks {
    pieces: VecDeque<Piece>,
    /// How many rows of the first have been written.
    written: usize,
}

impl Chunks {
    pub fn new(pieces: Vec<Piece>) -> Chunks {
        Chunks { pieces: pieces.into(), written: 0 }
    }

    pub fn is_done(&self) -> bool {
        self.pieces.is_empty()
    }

    fn fill(&mut self) -> io::Result<Vec<u8>> {
        let (mut chunk, mut step) = (Vec::with_capacity(256), 1);
        while let Some(piece) = self.pieces.front().filter(|_| chunk.len() < CHUNK) {
            match piece {
                Piece::Text(text) => chunk.extend(text),
                Piece::Rows(answers) => {
                    let rows = answers.for_writing();
                    let end = answers.len().min(self.written + step);
                    step = (2 * step).min(STEP.div_ceil(rows.arity.max(1)));
                    files::append_json_rows(
                        &mut chunk,
                        rows,
                        std::mem::replace(&mut self.written, end)..end,
                    )?;
                    if end < answers.len() {
                        continue;
                    }
                }
            }
            self.pieces.pop_front();
            self.written = 0;
        }
        Ok(chunk)
    }
}

impl Iterator for Chunks {
    type Item = io::Result<Vec<u8>>;

    fn next(&mut self) -> Option<Self::Item> {
        (!self.is_done()).then(|| self.fill())
    }
}

/// The fields of `body`, after a `kind`.
#[derive(Serialize)]
struct Tagged<'a, T> {
    kind: &'a str,
    #[serde(flatten)]
    body: &'a T,
}

/// Sets a space after `:` and `,`, as the other results do.
struct Spaced;

impl serde_json::ser::Formatter for Spaced {
    fn begin_array_value<W: Write + ?Sized>(&mut self, out: &mut W, is_first: bool) -> io::Result<()> {
        out.write_all(if is_first { b"" } else { b", " })
    }

    fn begin_object_key<W: Write + ?Sized>(&mut self, out: &mut W, is_first: bool) -> io::Result<()> {
        self.begin_array_value(out, is_first)
    }

    fn begin_object_value<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        out.write_all(b": ")
    }
}

impl Outcome {
    /// A result's object, short of its closing brace. Remarks have none.
    pub(crate) fn json_fields(&self) -> io::Result<Vec<Piece>> {
        let text = |text: String| Piece::from(text);
        Ok(match self {
            Outcome::Answers(answers) => vec![
                text(format!(r#"{{"kind": "answers", "columns": {}, "rows": "#, answers.columns_as_json()?)),
                Piece::Rows(answers.clone()),
            ],
            Outcome::Source(source) => {
                vec![text(format!(r#"{{"kind": "source", "text": {}"#, json(source)?))]
            }
            Outcome::Relations(all) => {
                vec![text(format!(r#"{{"kind": "report", "relations": {}"#, json(all)?))]
            }
            Outcome::Proof(proof) => vec![tagged("proof", proof)?],
            Outcome::Model(report) => vec![tagged("report", report)?],
            Outcome::WhyNot(report) => vec![tagged("report", report)?],
            Outcome::Watched { watch, added, removed } => vec![
                text(format!(
                    r#"{{"kind": "report", "watch": {watch}, "columns": {}, "added": "#,
                    added.columns_as_json()?
                )),
                Piece::Rows(added.clone()),
                text(r#", "removed": "#.into()),
                Piece::Rows(removed.clone()),
            ],
            Outcome::Change(_) | Outcome::Notice(_) | Outcome::Warning(_) => Vec::new(),
        })
    }

    /// Writes a result as one line.
    pub(crate) fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        Chunks::new(self.json_fields()?).try_for_each(|chunk| out.write_all(&chunk?))?;
        writeln!(out, "}}")
    }

    /// A proof or a report in words or, if that is wanted and it can be drawn, for Graphviz.
    pub(crate) fn prose(&self, as_graph: bool) -> Option<String> {
        match self {
            Outcome::Proof(proof) => Some(if as_graph { proof.to_dot() } else { proof.to_string() }),
            Outcome::Model(report) => {
                Some(as_graph.then(|| report.to_dot()).flatten().unwrap_or_else(|| report.to_string()))
            }
            Outcome::WhyNot(report) => Some(report.to_string()),
            _ => None,
        }
    }
}

impl Answers {
    pub(crate) fn columns_as_json(&self) -> io::Result<String> {
        Ok(format!("[{}]", self.columns().map(json).collect::<Result<Vec<_>, _>>()?.join(", ")))
    }
}

fn tagged(kind: &str, body: &impl Serialize) -> io::Result<Piece> {
    let mut text = Vec::new();
    Tagged { kind, body }.serialize(&mut serde_json::Serializer::with_formatter(&mut text, Spaced))?;
    text.pop();
    Ok(Piece::Text(text))
}
