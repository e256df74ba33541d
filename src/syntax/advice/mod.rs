//! Says what a statement that cannot be read was probably meant to be.

mod forms;
mod habits;
mod joints;
mod words;

use super::token::{Lexeme, Token, open_bracket};
use crate::error::{Code, Error, Place, Result, Source, Span};
use std::sync::Arc;

/// The tokens of one statement. There is at least one.
#[derive(Clone, Copy)]
pub(super) struct Attempt<'a> {
    pub source: &'a Arc<Source>,
    pub lexemes: &'a [Lexeme],
}

impl<'a> Attempt<'a> {
    /// Refuses what fits the grammar only by accident.
    pub fn refuse_lookalikes(self) -> Result<()> {
        self.arrow_for_if().or_else(|| self.unquoted_file()).map_or(Ok(()), Err)
    }

    /// The error for a statement that went wrong at the token `at`, or at its end.
    pub fn explain(self, at: usize) -> Error {
        let guesses = [
            Self::unclosed_token,
            Self::other_language,
            Self::foreign_symbol,
            Self::foreign_word,
            Self::stray_character,
            Self::malformed_value,
            Self::capitalised_name,
            Self::misspelt_keyword,
            Self::comment_for_operator,
            Self::unbalanced,
            Self::forgotten_stop,
            Self::misplaced_operator,
            Self::wrong_form,
            Self::missing_part,
        ];
        guesses.into_iter().find_map(|guess| guess(self, at)).unwrap_or_else(|| {
            let help = "a fact is `p(a, 1).`, a rule is `p(X) :- q(X), not r(X).` and a query is `?- p(X).`";
            self.error(self.span(at), format!("{} cannot stand here", self.shown(at)), help)
        })
    }

    fn token(self, at: usize) -> Option<Token> {
        Some(self.lexemes.get(at)?.token)
    }

    fn text(self, at: usize) -> &'a str {
        self.lexemes.get(at).map_or("", |lexeme| lexeme.text(self.source.text()))
    }

    /// A token's span; past the end, the last one's.
    fn span(self, at: usize) -> Span {
        self.lexemes.get(at).or(self.lexemes.last()).map(|lexeme| lexeme.span).unwrap_or_default()
    }

    /// All the source after a token.
    fn after(self, at: usize) -> &'a str {
        &self.source.text()[self.span(at).end as usize..]
    }

    /// The space and comments before a token.
    fn gap(self, at: usize) -> &'a str {
        let Some(before) = at.checked_sub(1) else { return "" };
        let end = self.lexemes.get(at).map_or(self.source.text().len(), |lexeme| lexeme.span.start as usize);
        &self.source.text()[self.span(before).end as usize..end]
    }

    /// A token for a message: short, and harmless on a terminal.
    fn shown(self, at: usize) -> String {
        let text = self.text(at);
        let start = &text[..text.floor_char_boundary(40)];
        format!("`{}{}`", start.replace(char::is_control, "?"), if start == text { "" } else { "…" })
    }

    /// Where the statement starts, after any label.
    fn start(self) -> usize {
        usize::from(self.token(0) == Some(Token::Label))
    }

    /// The innermost bracket that is open before a token.
    fn open_bracket(self, at: usize) -> Option<usize> {
        open_bracket(&self.lexemes[..at])
    }

    fn follows_operand(self, at: usize) -> bool {
        let before = at.checked_sub(1).and_then(|before| self.token(before));
        before.is_some_and(Token::ends_operand)
    }

    fn error(self, span: Span, message: impl Into<String>, help: impl Into<String>) -> Error {
        self.labelled(span, "here", message, help)
    }

    fn labelled(self, span: Span, label: &str, message: impl Into<String>, help: impl Into<String>) -> Error {
        Error::new(Code::Syntax, message).at(Place::new(self.source, span), label).with_help(help)
    }
}
