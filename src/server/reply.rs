//! Outcomes as the body of a reply: one object, or one line for each.

use super::wire::{Cells, Dialogue, Done, Event, LINES, OpenTransaction, Problem, Prose, status_of};
use crate::base::visit::Visited;
use crate::base::{self, Change, Chunks, Listener, Outcome, Piece};
use crate::error::{Code, Error, Result};
use axum::body::Body;
use axum::http::header::{ACCEPT, CONTENT_TYPE};
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use base64::{Engine, prelude::BASE64_STANDARD};
use serde::Serialize;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;

const MAX_WARNINGS: usize = 100;

/// Gathers what a request gives. Nothing is sent before its end, so that the status tells the truth.
#[derive(Default)]
pub struct Reply {
    /// Whether the client takes a line for each outcome.
    in_lines: bool,
    pub prose: Prose,
    pub max_rows: Option<usize>,
    pub exports: Vec<(PathBuf, Arc<Vec<u8>>)>,
    /// The replies that have not been used yet.
    pub dialogue: Option<Dialogue>,
    /// The question that the statements stopped at.
    question: Option<Event>,
    pieces: Vec<Piece>,
    notices: Vec<String>,
    changes: Vec<String>,
    warnings: usize,
}

impl Reply {
    pub fn for_client(headers: &HeaderMap) -> Reply {
        let in_lines =
            headers.get(ACCEPT).and_then(|it| it.to_str().ok()).is_some_and(|it| it.contains(LINES));
        Reply { in_lines, ..Reply::default() }
    }

    pub fn finish(mut self, end: Result<Visited>) -> Result<Response> {
        let failure = end.as_ref().err().filter(|_| self.question.is_none());
        let status = failure.map_or(StatusCode::OK, |error| status_of(error.code()));
        match end {
            Err(_) if let Some(question) = self.question.take() => self.line(&question),
            Err(error) if self.in_lines => self.line(&Event::Error(Problem::from(&error))),
            Ok(visited) if self.in_lines => self.last_lines(visited),
            end => self.close_object(end?.commit),
        }
        .map_err(super::failed)?;
        let kind = HeaderValue::from_static(if self.in_lines { LINES } else { "application/json" });
        Ok((status, [(CONTENT_TYPE, kind)], body(Chunks::new(self.pieces))?).into_response())
    }

    fn close_object(&mut self, commit: u64) -> io::Result<()> {
        self.pieces.insert(0, r#"{"results": ["#.into());
        let [notices, changes] = [&self.notices, &self.changes].map(serde_json::to_string);
        let end =
            format!("], \"notices\": {}, \"changes\": {}, \"commit\": {commit}}}\n", notices?, changes?);
        self.pieces.push(end.into());
        Ok(())
    }

    fn last_lines(&mut self, Visited { commit, open, watches }: Visited) -> io::Result<()> {
        for (path, content) in std::mem::take(&mut self.exports) {
            self.line(&Event::File {
                path: path.display().to_string(),
                base64: BASE64_STANDARD.encode(&*content),
            })?;
        }
        let open =
            open.map(|open| OpenTransaction { depth: open.depth, entry: open.entry, offset: open.offset });
        self.line(&Event::Done(Done { commit, open, watches: watches.into_iter().collect() }))
    }

    fn line(&mut self, event: &Event) -> io::Result<()> {
        self.pieces.push((serde_json::to_string(event)? + "\n").into());
        Ok(())
    }

    fn field(&mut self, name: &str, value: &impl Serialize) -> io::Result<()> {
        self.pieces.push(format!(r#", "{name}": {}"#, serde_json::to_string(value)?).into());
        Ok(())
    }

    fn result(&mut self, mut result: Outcome) -> io::Result<()> {
        let mut total = None;
        if let (Outcome::Answers(answers), Some(most)) = (&mut result, self.max_rows) {
            total = Some(answers.len()).filter(|&total| total > most);
            answers.truncate(most);
        }
        if !self.in_lines && !self.pieces.is_empty() {
            self.pieces.push(", ".into());
        }
        self.pieces.extend(result.json_fields()?);
        total.map_or(Ok(()), |total| self.field("total", &total))?;
        if self.in_lines && self.prose != Prose::None {
            result.prose(self.prose == Prose::Dot).map_or(Ok(()), |text| self.field("text", &text))?;
            if let Outcome::Answers(answers) = &result {
                answers.cells.as_deref().map_or(Ok(()), |cells| self.field("cells", &Cells::from(cells)))?;
            }
        }
        self.pieces.push(if self.in_lines { "}\n" } else { "}" }.into());
        Ok(())
    }

    fn take(&mut self, outcome: Outcome) -> io::Result<()> {
        self.warnings += usize::from(matches!(outcome, Outcome::Warning(_)));
        match outcome {
            Outcome::Warning(_) if self.warnings > MAX_WARNINGS => {}
            Outcome::Warning(warning) if self.in_lines => {
                self.line(&Event::Warning(Problem::from(&warning)))?
            }
            Outcome::Warning(warning) => self.notices.push(in_one_line(&warning)),
            Outcome::Change(change @ Change::Reloaded { .. }) => {
                self.take(Outcome::Notice(change.to_string()))?
            }
            Outcome::Change(change) if self.in_lines => {
                self.line(&Event::Change { text: change.to_string() })?
            }
            Outcome::Change(change) => self.changes.push(change.to_string()),
            Outcome::Notice(text) if self.in_lines => self.line(&Event::Notice { text })?,
            Outcome::Notice(text) => self.notices.push(text),
            result => self.result(result)?,
        }
        Ok(())
    }
}

impl Listener for Reply {
    fn receive(&mut self, outcome: Outcome) -> Result<()> {
        self.take(outcome).map_err(super::failed)
    }

    /// Nothing waits for a person. The client asks, and sends the request again with the reply.
    fn ask(&mut self, question: &str, choices: &[String]) -> Result<Option<base::Reply>> {
        let Some(dialogue) = self.dialogue.as_mut().filter(|_| self.in_lines) else { return Ok(None) };
        let Some(at) = dialogue.iter().position(|(asked, _)| asked == question) else {
            self.question = Some(Event::Question { text: question.into(), choices: choices.into() });
            return Err(Error::new(Code::Cancelled, "a question is open"));
        };
        let is_offered = |reply: &_| !matches!(reply, &base::Reply::Choice(at) if at >= choices.len());
        Ok(dialogue.remove(at).1.filter(is_offered))
    }
}

fn in_one_line(warning: &Error) -> String {
    let place = warning.place().map_or(String::new(), |place| format!(" at {place}"));
    format!("warning {}{place}: {warning}", warning.code())
}

/// A short body has a length. A long one is written only as fast as the client reads it.
fn body(mut chunks: Chunks) -> Result<Body> {
    let first = chunks.next().transpose().map_err(super::failed)?.unwrap_or_default();
    if chunks.is_done() {
        return Ok(first.into());
    }
    Ok(Body::from_stream(futures_util::stream::iter([Ok(first)].into_iter().chain(chunks))))
}
