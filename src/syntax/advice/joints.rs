//! Mistakes in what joins tokens: brackets, operators, commas and the full stop.

use super::{Attempt, forms};
use crate::error::Error;
use crate::syntax::token::{Keyword, Link, Token};

impl Attempt<'_> {
    pub(super) fn unbalanced(self, at: usize) -> Option<Error> {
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

    pub(super) fn forgotten_stop(self, at: usize) -> Option<Error> {
        let before = at.checked_sub(1).filter(|_| at > self.start())?;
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

    pub(super) fn misplaced_operator(self, at: usize) -> Option<Error> {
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
        let is_change =
            matches!(self.token(self.start()), Some(Token::Keyword(Keyword::Insert | Keyword::Retract)));
        let (message, help) = match token {
            _ if in_statement_form || !self.follows_operand(at) => return None,
            _ if token.is_test() => {
                ("comparisons do not chain".into(), "write `A < B, B < C` for `A < B < C`")
            }
            Token::Equivalent if self.open_bracket(at).is_none() => {
                ("`<=>` does not chain".into(), "add parentheses to say which comes first")
            }
            Token::And | Token::Or | Token::Implies | Token::Equivalent => (
                format!("{} needs parentheses inside arguments, lists and sets", self.shown(at)),
                "write `p((a or b))` for a formula, or `p({a, b})` to match either value",
            ),
            Token::Colon | Token::If if is_change && self.open_bracket(at).is_none() => (
                "`insert` and `retract` take their condition after `where`".into(),
                "write `insert adult(P) where age(P, >= 18).`; a rule is retracted by its label",
            ),
            Token::Colon if self.open_bracket(at).is_none() => {
                ("`:` does not make a rule".into(), "write `:-` between a rule's head and its body")
            }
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

    pub(super) fn missing_part(self, at: usize) -> Option<Error> {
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
            Token::Through => "end a statement with one `.`, or finish the range, as in `1..9`",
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
