//! Mistakes within one token.

use super::Attempt;
use crate::error::{Code, Error, Place, Span, closest};
use crate::syntax::token::{Keyword, Token};

impl Attempt<'_> {
    pub(super) fn unclosed_token(self, at: usize) -> Option<Error> {
        let start = self.span(at).start;
        let unclosed_quote = self.lexemes.iter().position(|lexeme| lexeme.token == Token::UnclosedQuote);
        if self.token(at) == Some(Token::UnclosedComment) {
            return Some(self.error(
                Span { start, end: start + 2 },
                "this comment is never closed",
                "end it with `*/`",
            ));
        }
        // An odd quote pairs up with the next one, so the fault shows later on its line.
        let quote = unclosed_quote
            .filter(|&quote| quote == at || self.token(at.wrapping_sub(1)) == Some(Token::Quoted))?;
        let start = self.span(quote).start;
        let error = Error::new(Code::BadLiteral, "a quote is not closed on its line")
            .at(Place::new(self.source, Span { start, end: start + 1 }), "this one has no partner");
        Some(error.with_help(r#"close it; inside quotes, write `\"` or `\'` for a quote, `\\` for a backslash and `\n` for a line break"#))
    }

    pub(super) fn stray_character(self, at: usize) -> Option<Error> {
        let character = self.text(at).chars().next().filter(|_| self.token(at) == Some(Token::Stray))?;
        let message = match character {
            '@' => "`@` starts a label, such as `@step`".into(),
            '$' => "`$` starts a parameter, such as `$name`".into(),
            _ => format!("`{}` has no meaning outside quotes", character.escape_debug()),
        };
        Some(self.error(self.span(at), message, "remove it, or put the text that holds it in quotes"))
    }

    /// `2nd`, `.5`, `2.9.1`, `12:30`, `a.csv` and `a@b`.
    pub(super) fn malformed_value(self, at: usize) -> Option<Error> {
        let glued_to_number =
            self.gap(at).is_empty() && self.token(at.checked_sub(1)?) == Some(Token::Number);
        let glued_to = |class: fn(char) -> bool| self.after(at).starts_with(class);
        let (message, help) = match self.token(at)? {
            Token::Stop if !self.follows_operand(at) && glued_to(|c| c.is_ascii_digit()) => {
                return Some(self.error(
                    self.span(at),
                    "a number starts with a digit",
                    "write `0.5`, not `.5`",
                ));
            }
            Token::Stop if self.open_bracket(at).is_some() && glued_to(char::is_alphanumeric) => (
                "a `.` ends the statement here",
                r#"put text with a dot in quotes, such as "2.9.1" or "a.csv""#,
            ),
            Token::Label if self.gap(at).is_empty() && self.follows_operand(at) => {
                ("`@` starts a label", r#"put text with an `@` in quotes, such as "ann@example.com""#)
            }
            Token::Word | Token::Link(_) | Token::Variable | Token::Colon if glued_to_number => (
                "this starts as a number, but is none",
                r#"numbers look like `7`, `2.5` or `1e-3`; put text in quotes, such as "2nd" or "12:30""#,
            ),
            _ => return None,
        };
        Some(self.error(self.span(at - 1).to(self.span(at)), message, help))
    }

    pub(super) fn capitalised_name(self, at: usize) -> Option<Error> {
        let in_declaration = self.token(0) == Some(Token::Keyword(Keyword::Relation));
        let name = match self.token(at)? {
            Token::OpenParen | Token::OpenBrace | Token::Colon => at.checked_sub(1)?,
            _ if in_declaration => at,
            _ => return None,
        };
        (self.token(name)? == Token::Variable && self.gap(name + 1).is_empty()).then(|| {
            let message = format!(
                "{} is a variable, so it cannot name a relation, function or column",
                self.shown(name)
            );
            let lower = self.shown(name).to_lowercase().replace("`_", "`");
            self.error(
                self.span(name),
                message,
                format!("start a name with a lower-case letter, as in {lower}, or put it in quotes"),
            )
        })
    }

    pub(super) fn misspelt_keyword(self, at: usize) -> Option<Error> {
        let first = self.start();
        if at != first + 1 || self.token(at).is_none() || self.gap(at).contains('\n') {
            return None;
        }
        let meant = closest(self.text(first), Keyword::WORDS.iter().copied())
            .filter(|_| matches!(self.token(first), Some(Token::Word | Token::Variable)))?;
        let message = format!("no statement starts with {}", self.shown(first));
        Some(self.error(self.span(first), message, format!("did you mean `{meant}`?")))
    }
}
