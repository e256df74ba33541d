//! Says what a statement that cannot be read was probably meant to be.

mod forms;
mod habits;

use super::token::{Keyword, Lexeme, Link, Token};
use crate::error::{Code, Error, Place, Result, Source, Span, closest};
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
        let mut depth = 0;
        self.lexemes[..at].iter().rposition(|lexeme| {
            depth += lexeme.token.nesting();
            depth > 0
        })
    }

    fn follows_operand(self, at: usize) -> bool {
        let before = at.checked_sub(1).and_then(|before| self.token(before));
        before.is_some_and(|token| token.is_operand() || token.nesting() < 0)
    }

    fn error(self, span: Span, message: impl Into<String>, help: impl Into<String>) -> Error {
        self.labelled(span, "here", message, help)
    }

    fn labelled(self, span: Span, label: &str, message: impl Into<String>, help: impl Into<String>) -> Error {
        Error::new(Code::Syntax, message).at(Place::new(self.source, span), label).with_help(help)
    }

    fn unclosed_token(self, at: usize) -> Option<Error> {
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

    fn stray_character(self, at: usize) -> Option<Error> {
        let character = self.text(at).chars().next().filter(|_| self.token(at) == Some(Token::Stray))?;
        let message = match character {
            '@' => "`@` starts a label, such as `@step`".into(),
            '$' => "`$` starts a parameter, such as `$name`".into(),
            _ => format!("`{}` has no meaning outside quotes", character.escape_debug()),
        };
        Some(self.error(self.span(at), message, "remove it, or put the text that holds it in quotes"))
    }

    /// `2nd`, `.5`, `2.9.1`, `12:30` and `a.csv`.
    fn malformed_value(self, at: usize) -> Option<Error> {
        let glued_to_number =
            self.gap(at).is_empty() && self.token(at.checked_sub(1)?) == Some(Token::Number);
        let glued_to = |class: fn(char) -> bool| self.after(at).starts_with(class);
        let (message, help) = match self.token(at)? {
            Token::Stop if !self.follows_operand(at) && glued_to(|c| c.is_ascii_digit()) => {
                ("a number starts with a digit", "write `0.5`, not `.5`")
            }
            Token::Stop if self.open_bracket(at).is_some() && glued_to(char::is_alphanumeric) => (
                "a `.` ends the statement here",
                r#"put text with a dot in quotes, such as "2.9.1" or "a.csv""#,
            ),
            Token::Word | Token::Link(_) | Token::Variable | Token::Colon if glued_to_number => (
                "this starts as a number, but is none",
                r#"numbers look like `7`, `2.5` or `1e-3`; put text in quotes, such as "2nd" or "12:30""#,
            ),
            _ => return None,
        };
        Some(self.error(self.span(at - 1).to(self.span(at)), message, help))
    }

    fn capitalised_name(self, at: usize) -> Option<Error> {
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

    fn misspelt_keyword(self, at: usize) -> Option<Error> {
        let first = self.start();
        if at != first + 1 || self.token(at).is_none() || self.gap(at).contains('\n') {
            return None;
        }
        let meant = closest(self.text(first), Keyword::WORDS.iter().copied())
            .filter(|_| matches!(self.token(first), Some(Token::Word | Token::Variable)))?;
        let message = format!("no statement starts with {}", self.shown(first));
        Some(self.error(self.span(first), message, format!("did you mean `{meant}`?")))
    }

    fn unbalanced(self, at: usize) -> Option<Error> {
        let closes = self.token(at).is_some_and(|token| token.nesting() < 0);
        let Some(open) = self.open_bracket(at) else {
            let message = format!("this {} closes nothing", self.shown(at));
            return closes
                .then(|| self.error(self.span(at), message, "remove it, or add the bracket that opens it"));
        };
        let closer = match self.token(open)? {
            Token::OpenParen => ")",
            Token::OpenBracket => "]",
            _ => "}",
        };
        let never_closed = self.lexemes.iter().map(|lexeme| lexeme.token.nesting()).sum::<isize>() > 0
            && (matches!(self.token(at), None | Some(Token::Stop))
                || self.after(at).starts_with('-')
                || self.gap(at).contains('\n'));
        (never_closed || (closes && self.text(at) != closer)).then(|| {
            let message = format!("this {} is not closed", self.shown(open));
            self.labelled(self.span(open), "opened here", message, format!("add the `{closer}`"))
        })
    }

    fn forgotten_stop(self, at: usize) -> Option<Error> {
        let before = at.checked_sub(1)?;
        let ends_well = self.follows_operand(at)
            || matches!(self.token(before)?, Token::Keyword(_) | Token::Star | Token::Label);
        let on_new_line = self.gap(at).contains('\n');
        let indented = on_new_line && !self.gap(at).ends_with('\n');
        let in_body = self.lexemes[..at].iter().any(|lexeme| matches!(lexeme.token, Token::If | Token::Ask));
        let starts_statement = match self.token(at) {
            None | Some(Token::Ask | Token::Label) => true,
            Some(Token::If) => on_new_line,
            Some(token) if token.is_name() || token == Token::Tilde => {
                let after_fact =
                    self.token(before)? == Token::CloseParen && self.token(at + 1) == Some(Token::OpenParen);
                if in_body { on_new_line && !indented } else { on_new_line || after_fact }
            }
            _ => false,
        };
        (ends_well && starts_statement && self.open_bracket(at).is_none()).then(|| {
            let message = "this statement does not end with `.`";
            self.labelled(
                self.span(before),
                "a `.` is missing after this",
                message,
                "end every statement with a full stop",
            )
        })
    }

    fn misplaced_operator(self, at: usize) -> Option<Error> {
        let token = self.token(at)?;
        let is_word =
            token != Token::Constant && !token.is_operand() && self.text(at).starts_with(char::is_lowercase);
        let used_as_name = |at| {
            matches!(
                self.token(at + 1),
                Some(Token::Comma | Token::Colon | Token::CloseParen | Token::CloseBracket | Token::Stop)
            )
        };
        let reserved = match at.checked_sub(1).and_then(|before| self.token(before)) {
            Some(Token::Not | Token::Possibly) if used_as_name(at - 1) && token != Token::Stop => {
                Some(at - 1)
            }
            _ if is_word && !matches!(token, Token::Keyword(_)) && !self.follows_operand(at) => {
                (used_as_name(at) || self.after(at).starts_with('(')).then_some(at)
            }
            _ => None,
        };
        if let Some(word) = reserved {
            let help = format!("to use it as text or as a name, write \"{}\" in quotes", self.text(word));
            return Some(self.error(
                self.span(word),
                format!("{} is a reserved word", self.shown(word)),
                help,
            ));
        }
        let in_statement_form = matches!(self.token(self.start()), Some(Token::Keyword(keyword)) if !forms::takes_formula(keyword));
        let (message, help) = match token {
            _ if in_statement_form || !self.follows_operand(at) => return None,
            _ if token.is_test() => {
                ("comparisons do not chain".into(), "write `A < B, B < C` for `A < B < C`")
            }
            Token::Equivalent | Token::Through
                if self.open_bracket(at).is_none() && !self.after(at).starts_with('\n') =>
            {
                (format!("{} does not chain", self.shown(at)), "add parentheses to say which comes first")
            }
            Token::And | Token::Or | Token::Implies | Token::Equivalent => (
                format!("{} needs parentheses inside arguments, lists and sets", self.shown(at)),
                "write `p((a or b))` for a formula, or `p({a, b})` to match either value",
            ),
            Token::If => (
                "a statement has at most one `:-`, and a query has none".into(),
                "end the statement before it with `.`, or join conditions with `,`",
            ),
            Token::Link(Link::Where) => (
                "only `retract` and `insert` take `where`".into(),
                "join conditions with `,`, as in `?- age(P, A), A > 30.`",
            ),
            _ => return None,
        };
        Some(self.error(self.span(at), message, help))
    }

    fn missing_part(self, at: usize) -> Option<Error> {
        let before = at.checked_sub(1);
        let starts_part = self.token(at).is_some_and(|token| {
            token.is_operand()
                || token.nesting() > 0
                || matches!(token, Token::Not | Token::Tilde | Token::Possibly)
        });
        if self.follows_operand(at) {
            let help = match self.open_bracket(at) {
                Some(_) => {
                    r#"separate the parts with `,`, and put text with spaces in quotes, such as "Ann Lee""#
                }
                None => {
                    "join the parts with `,`, or end the statement with `.`; a fact is written `likes(ann, bob).`"
                }
            };
            let message = format!("nothing joins {} to what is before it", self.shown(at));
            return starts_part.then(|| self.error(self.span(at), message, help));
        }
        let Some(before) = before else {
            let help = "remove it; if it belongs to the statement before, that one ends too early";
            return Some(self.error(
                self.span(at),
                format!("a statement cannot start with {}", self.shown(at)),
                help,
            ));
        };
        let help = match self.token(before)? {
            Token::Comma => "remove the `,`, or add what should follow it",
            Token::If | Token::Ask => "add a condition, such as `parent(X, Y)`",
            Token::Label => "a label goes before a rule, a law or a constraint",
            _ if starts_part => "put what follows it in parentheses",
            _ => "add a value, a variable or a condition",
        };
        Some(self.error(
            self.span(before),
            format!("something is missing after {}", self.shown(before)),
            help,
        ))
    }
}
