//! Tokens, each with the space and the line break that may come before it.

use crate::syntax::token::{Lexeme, Lexemes, Link, Token};
use unicode_width::UnicodeWidthStr;

/// The kinds of place where a line may end, from the first to be used to the last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Break {
    Body,
    Clause,
    Arrow,
    Or,
    And,
    Sum,
}

pub(super) struct Piece<'a> {
    pub token: Token,
    pub text: &'a str,
    /// The space and comments that stood before it.
    pub gap: &'a str,
    pub spaced: bool,
    pub break_before: Option<Break>,
    /// How many pairs of brackets are around it.
    pub depth: isize,
}

impl Piece<'_> {
    /// Its width with its gap, or `None` if it must start a line: after a comment that ends one, or as
    /// a body that its author put below the head.
    pub fn flat_width(&self) -> Option<usize> {
        let comments: usize = Lexemes::new(self.gap).map(|comment| comment.text(self.gap).width() + 1).sum();
        let keeps_break = comments > 0 || self.break_before == Some(Break::Body);
        let space = usize::from(self.spaced || comments > 0);
        (!(keeps_break && self.gap.contains(['\n', '\r']))).then(|| comments + space + self.text.width())
    }
}

/// What a token does where it stands.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// Ends an expression.
    Operand,
    /// Touches what follows.
    Prefix,
    Other,
}

pub(super) fn pieces<'a>(text: &'a str, statement: &[Lexeme]) -> Vec<Piece<'a>> {
    let mut pieces: Vec<Piece> = Vec::with_capacity(statement.len());
    let (mut role, mut depth, mut end) = (Role::Other, 0, statement[0].span.start as usize);
    // For each open brace, whether it is an aggregate's, which has spaces inside.
    let mut braces = Vec::new();
    for lexeme in statement {
        let (token, after_operand) = (lexeme.token, role == Role::Operand);
        let previous = pieces.last().map(|piece| piece.token);
        let spaced = match token {
            Token::CloseBrace => braces.pop() == Some(true),
            Token::OpenParen if after_operand => false,
            Token::CloseParen | Token::CloseBracket | Token::Through => false,
            Token::Comma | Token::Stop | Token::Colon | Token::Question => false,
            _ => role != Role::Prefix,
        };
        let break_before = match (previous, token) {
            (Some(Token::If), _) if pieces.len() > 1 => Some(Break::Body),
            (Some(Token::Comma), _) | (_, Token::And | Token::Bar) => Some(Break::And),
            (_, Token::Link(Link::With | Link::Where | Link::Order | Link::Limit | Link::Over))
                if after_operand =>
            {
                Some(Break::Clause)
            }
            (_, Token::Implies | Token::Equivalent) => Some(Break::Arrow),
            (_, Token::Or) => Some(Break::Or),
            (_, Token::Plus | Token::Minus) if after_operand => Some(Break::Sum),
            _ => None,
        };
        if token == Token::OpenBrace {
            braces.push(after_operand);
        }
        role = match token {
            Token::Link(link) if after_operand && !matches!(link, Link::Asc | Link::Desc) => Role::Other,
            Token::OpenBrace | Token::Minus | Token::Star if after_operand => Role::Other,
            Token::Minus | Token::Tilde | Token::Through => Role::Prefix,
            _ if token.nesting() > 0 => Role::Prefix,
            _ if token.ends_operand() || token == Token::Star => Role::Operand,
            _ => Role::Other,
        };
        depth += token.nesting().min(0);
        let gap = &text[end..lexeme.span.start as usize];
        pieces.push(Piece { token, text: lexeme.text(text), gap, spaced, break_before, depth });
        depth += token.nesting().max(0);
        end = lexeme.span.end as usize;
    }
    pieces
}
