//! Reading, printing and formatting source.

mod errors;
mod format;
mod generate;
mod limits;
mod reading;

use crate::error::{Error, Source};
use crate::syntax::{self, Statement};

fn parse(text: &str) -> Result<Vec<Statement>, Error> {
    syntax::parse(&Source::new("test.kb", text))
}

#[track_caller]
fn statements(text: &str) -> Vec<Statement> {
    parse(text).unwrap_or_else(|error| panic!("{error}, in:\n{text}"))
}

#[track_caller]
fn printed(text: &str) -> String {
    statements(text).iter().map(Statement::to_string).collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn formatted(text: &str) -> String {
    syntax::format(&Source::new("test.kb", text)).unwrap_or_else(|error| panic!("{error}, in:\n{text}"))
}
