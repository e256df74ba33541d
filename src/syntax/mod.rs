//! From text to statements, and back.

pub mod ast;

pub use ast::{Expr, Statement};

use crate::error::{Code, Error, Result, Source};
use std::sync::Arc;

/// Reads all statements. The error carries further syntax errors as [related](Error::related) ones.
pub fn parse(source: &Arc<Source>) -> Result<Vec<Statement>> {
    statements(source).collect()
}

/// Reads one statement at a time, so that a long file is never in memory as trees. An error ends it.
pub fn statements(source: &Arc<Source>) -> impl Iterator<Item = Result<Statement>> {
    std::iter::once(Err(Error::new(Code::Syntax, format!("{} cannot be read yet", source.name()))))
}
