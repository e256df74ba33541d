//! Cuts tokens into statements, and settles the two things that depend on a token's position:
//! whether a word is a keyword, and whether `:-` is a colon and a minus.

use super::token::{Keyword, Lexeme, Lexemes, Token};
use crate::error::Span;

pub(crate) struct Reader<'a> {
    text: &'a str,
    lexemes: Lexemes<'a>,
}

impl<'a> Reader<'a> {
    pub fn new(text: &'a str) -> Self {
        Reader { text, lexemes: Lexemes::new(text) }
    }

    /// Fills `statement` with the tokens up to the next `.` or the end, less comments. False if there are none.
    pub fn read(&mut self, statement: &mut Vec<Lexeme>) -> bool {
        statement.clear();
        let mut depth = 0;
        for lexeme in self.lexemes.by_ref().filter(|lexeme| !lexeme.token.is_comment()) {
            depth += lexeme.token.nesting();
            let in_arguments_or_options = || {
                let takes_options = |first: &Lexeme| matches!(first.token, Token::Keyword(keyword) if keyword != Keyword::Else);
                depth > 0 || statement.first().is_some_and(takes_options)
            };
            if lexeme.token == Token::If && in_arguments_or_options() {
                let Span { start, end } = lexeme.span;
                statement.push(Lexeme { token: Token::Colon, span: Span { start, end: start + 1 } });
                statement.push(Lexeme { token: Token::Minus, span: Span { start: start + 1, end } });
                continue;
            }
            if let [first] | [Lexeme { token: Token::Label, .. }, first] = statement.as_mut_slice()
                && let Some(keyword) = keyword(self.text, *first, lexeme)
            {
                first.token = Token::Keyword(keyword);
            }
            statement.push(lexeme);
            if lexeme.token == Token::Stop {
                break;
            }
        }
        !statement.is_empty()
    }

    /// The tokens after the last `.`.
    #[cfg(feature = "cli")]
    pub fn last_statement(mut self) -> Vec<Lexeme> {
        let mut statement = Vec::new();
        while self.read(&mut statement) && statement.last().is_some_and(|last| last.token == Token::Stop) {}
        statement
    }
}

/// The keyword that `first` is, where it starts a statement and `next` follows it.
pub(super) fn keyword(text: &str, first: Lexeme, next: Lexeme) -> Option<Keyword> {
    use Keyword::{Begin, Commit, Rollback, Show, Unwatch};
    let keyword = Keyword::named(first.text(text))?;
    let is_keyword = match next.token {
        Token::OpenParen => !first.touches(next),
        Token::Stop => matches!(keyword, Show | Begin | Commit | Rollback | Unwatch),
        Token::Star | Token::Minus => true,
        other => other != Token::If && !other.is_infix(),
    };
    is_keyword.then_some(keyword)
}
