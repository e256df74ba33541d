//! From text to statements, and back.

mod advice;
pub mod ast;
mod build;
mod format;
mod literal;
mod print;
pub(crate) mod reader;
pub(crate) mod token;

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all, unused_imports)]
    grammar,
    "/sorites.rs"
);

pub use ast::Statement;
pub use format::format;

use crate::error::{Code, Error, Place, Result, Source, Span};
use advice::Attempt;
use build::Builder;
use lalrpop_util::ParseError;
use reader::Reader;
use std::sync::Arc;
use token::Lexeme;

/// How many syntax errors are reported at once.
const MAX_ERRORS: usize = 10;

/// Reads all statements. The error carries further syntax errors as [related](Error::related) ones.
pub fn parse(source: &Arc<Source>) -> Result<Vec<Statement>> {
    statements(source).collect()
}

/// Reads one statement at a time, so that a long file is never in memory as trees. An error ends it.
pub fn statements(source: &Arc<Source>) -> impl Iterator<Item = Result<Statement>> {
    let fits = u32::try_from(source.text().len()).is_ok();
    let refusal = (!fits).then(|| {
        Error::new(Code::TooComplex, format!("{} is larger than 4 GiB", source.name()))
            .at(Place::new(source, Span::default()), "")
            .with_help("split it, or keep the facts in a data file and `import` that")
    });
    let parser = fits.then(|| Parser { source, reader: Reader::new(source.text()), lexemes: Vec::new() });
    refusal.map(Err).into_iter().chain(parser.into_iter().flatten())
}

/// Whether `text` stops within a statement that is right so far, so that more text could complete it.
#[cfg(feature = "cli")]
pub(crate) fn is_unfinished(text: &str) -> bool {
    let last = Reader::new(text).last_statement();
    matches!(recognise(&Source::new("", text), &last), Err(ParseError::UnrecognizedEof { .. }))
        && !last.is_empty()
}

fn recognise(
    source: &Arc<Source>,
    statement: &[Lexeme],
) -> Result<ast::StatementKind, ParseError<usize, Lexeme, Error>> {
    let numbered = statement.iter().enumerate().map(|(at, lexeme)| Ok((at, *lexeme, at + 1)));
    grammar::StatementParser::new().parse(Builder(source), numbered)
}

struct Parser<'a> {
    source: &'a Arc<Source>,
    reader: Reader<'a>,
    lexemes: Vec<Lexeme>,
}

impl Iterator for Parser<'_> {
    type Item = Result<Statement>;

    fn next(&mut self) -> Option<Result<Statement>> {
        Some(self.statement()?.map_err(|first| self.with_later_errors(first)))
    }
}

impl Parser<'_> {
    fn statement(&mut self) -> Option<Result<Statement>> {
        self.reader.read(&mut self.lexemes);
        let span = self.lexemes.first()?.span.to(self.lexemes.last()?.span);
        let kind = Builder(self.source).plain_fact(&self.lexemes).map_or_else(|| self.by_grammar(), Ok);
        Some(kind.map(|kind| Statement { kind, span }))
    }

    fn by_grammar(&self) -> Result<ast::StatementKind> {
        let attempt = Attempt { source: self.source, lexemes: &self.lexemes };
        attempt.refuse_lookalikes()?;
        recognise(self.source, &self.lexemes).map_err(|error| match error {
            ParseError::User { error } => error,
            ParseError::UnrecognizedToken { token: (at, ..), .. }
            | ParseError::ExtraToken { token: (at, ..) }
            | ParseError::InvalidToken { location: at }
            | ParseError::UnrecognizedEof { location: at, .. } => attempt.explain(at),
        })
    }

    fn with_later_errors(&mut self, mut error: Error) -> Error {
        self.skip_rest();
        while error.related().len() + 1 < MAX_ERRORS
            && let Some(statement) = self.statement()
        {
            if let Err(another) = statement {
                error = error.and(another);
                self.skip_rest();
            }
        }
        self.reader = Reader::new("");
        error
    }

    /// A faulty statement runs on to a `.` with space after it: the one in `a.csv` ends nothing.
    fn skip_rest(&mut self) {
        let text = self.source.text();
        let ends = |last: &Lexeme| text[last.span.end as usize..].starts_with(char::is_whitespace);
        while !self.lexemes.last().is_some_and(ends) && self.reader.read(&mut self.lexemes) {}
    }
}

#[cfg(test)]
mod tests;
