//! Errors as JSON and back, and the status of each.

use crate::error::{Code, Error, Place, Source};
use axum::Json;
use axum::http::header::{RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

const MAX_RELATED: usize = 100;
/// How many bytes of a long line are sent on either side of where a span starts.
const MARGIN: usize = 400;
/// A client draws no more empty lines than this between two spans.
const MAX_GAP: usize = 1 << 24;

/// The body of every reply whose status is not 200.
#[derive(Deserialize, Serialize, ToSchema)]
pub struct Refusal {
    pub error: Problem,
}

/// What a check found.
#[derive(Deserialize, Serialize, ToSchema)]
pub struct Checked {
    pub problems: Vec<Problem>,
}

/// An error or, if its code starts with W, a warning.
#[derive(Deserialize, Serialize, ToSchema)]
pub struct Problem {
    #[schema(pattern = "^[EW][0-9]{3}$", examples("E201"))]
    code: String,
    message: String,
    /// The way out.
    help: Option<String>,
    span: Option<Span>,
    /// Further places in the same source.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    more_spans: Vec<Span>,
    /// Problems that were found at the same time.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schema(no_recursion)]
    related: Vec<Problem>,
}

/// A place in a source: the request's own, an attached file, or the one that a stored rule came from.
#[derive(Deserialize, Serialize, ToSchema)]
struct Span {
    source: String,
    /// Offsets in UTF-8 bytes.
    start: u32,
    end: u32,
    /// Both count from 1, the column in characters.
    line: usize,
    column: usize,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    label: String,
    /// The line, or the near part of a long one, and its offset.
    excerpt: String,
    excerpt_start: u32,
}

impl Span {
    fn new((place, label): &(Place, String)) -> Span {
        let text = place.source.text();
        let start = text.floor_char_boundary(place.span.range().start);
        let line_start = text[..start].rfind('\n').map_or(0, |before| before + 1);
        let from = text.floor_char_boundary(start.saturating_sub(MARGIN)).max(line_start);
        let near = &text[from..text.floor_char_boundary(start + MARGIN)];
        Span {
            source: place.source.name().into(),
            start: place.span.start,
            end: place.span.end,
            line: place.line(),
            column: 1 + text[line_start..start].chars().count(),
            label: label.clone(),
            excerpt: near.lines().next().unwrap_or_default().into(),
            excerpt_start: from as u32,
        }
    }
}

impl From<&Error> for Problem {
    fn from(error: &Error) -> Problem {
        let mut spans = error.labelled_places().iter().map(Span::new);
        Problem {
            code: error.code().to_string(),
            message: error.message().into(),
            help: error.help().map(String::from),
            span: spans.next(),
            more_spans: spans.collect(),
            related: error.related().iter().take(MAX_RELATED).map(Problem::from).collect(),
        }
    }
}

impl Problem {
    /// It and those related to it, side by side.
    pub fn flattened(mut self) -> Vec<Problem> {
        let related = std::mem::take(&mut self.related);
        [self].into_iter().chain(related.into_iter().flat_map(Problem::flattened)).collect()
    }
}

/// The error's source has the lines that it points at, and empty ones between them.
impl From<Problem> for Error {
    fn from(problem: Problem) -> Error {
        let code = Code::ALL.iter().copied().find(|code| code.to_string() == problem.code);
        let error = Error::new(code.unwrap_or(Code::Unreachable), problem.message);
        let mut error = problem.help.into_iter().fold(error, Error::with_help);
        let spans: Vec<Span> = problem.span.into_iter().chain(problem.more_spans).collect();
        let mut lines: Vec<&Span> = spans.iter().collect();
        lines.sort_by_key(|span| span.line);
        lines.dedup_by_key(|span| span.line);
        let (mut text, mut starts) = (String::new(), Vec::new());
        for (at, span) in lines.iter().enumerate() {
            text += &"\n".repeat((span.line - lines[at.saturating_sub(1)].line).min(MAX_GAP));
            starts.push(text.len());
            text += &span.excerpt;
        }
        if let Some(first) = lines.first() {
            let source = Source::excerpt(&first.source, text, first.line.max(1));
            for span in &spans {
                let at = lines.partition_point(|line| line.line < span.line);
                let moved = |offset: u32| {
                    starts[at]
                        + (offset.saturating_sub(lines[at].excerpt_start) as usize)
                            .min(lines[at].excerpt.len())
                };
                error =
                    error.at(Place::new(&source, (moved(span.start)..moved(span.end)).into()), &span.label);
            }
        }
        problem.related.into_iter().map(Error::from).fold(error, Error::and)
    }
}

pub fn status_of(code: Code) -> StatusCode {
    use Code::*;
    match code {
        Unauthorized => StatusCode::UNAUTHORIZED,
        ReadOnly | Foreign => StatusCode::FORBIDDEN,
        Violation | Contradiction | InUse | NotStated => StatusCode::CONFLICT,
        TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
        Fault | WrongType | NoProof | Endless | TooManyCases | BadData | BadEncoding | CannotLearn => {
            StatusCode::UNPROCESSABLE_ENTITY
        }
        Disagreement | StoreLocked | StoreDamaged | StoreVersion | StoreIo | CannotServe => {
            StatusCode::INTERNAL_SERVER_ERROR
        }
        Busy | Cancelled => StatusCode::SERVICE_UNAVAILABLE,
        TimedOut => StatusCode::GATEWAY_TIMEOUT,
        OutOfMemory => StatusCode::INSUFFICIENT_STORAGE,
        _ => StatusCode::BAD_REQUEST,
    }
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        let mut response =
            (status_of(self.code()), Json(Refusal { error: Problem::from(&self) })).into_response();
        match self.code() {
            Code::Unauthorized => {
                response.headers_mut().insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"))
            }
            Code::Busy => response.headers_mut().insert(RETRY_AFTER, HeaderValue::from(1)),
            _ => None,
        };
        response
    }
}
