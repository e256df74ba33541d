//! What the grammar does with the pieces that it has recognised.

use super::ast::{Argument, Expr, ExprKind, Layout, Name, Operator, Rule, StatementKind};
use super::literal;
use super::token::{Lexeme, Token};
use crate::error::{Code, Error, Place, Result, Source, Span, closest};
use crate::value::{BaseType, ColumnType, Function, Value};
use std::sync::Arc;

#[derive(Clone, Copy)]
pub(super) struct Builder<'a>(pub &'a Arc<Source>);

impl Builder<'_> {
    fn place(self, span: Span) -> Place {
        Place::new(self.0, span)
    }

    pub fn name(self, word: Lexeme) -> Name {
        Name { text: word.text(self.0.text()).into(), span: word.span }
    }

    /// A label or a parameter, without its `@` or `$`.
    pub fn name_after_sign(self, word: Lexeme) -> Name {
        Name { text: word.text(self.0.text())[1..].into(), span: word.span }
    }

    pub fn quoted_name(self, quoted: Lexeme) -> Result<Name> {
        Ok(Name { text: literal::text(self.0, quoted.span)?, span: quoted.span })
    }

    /// An expression of one token.
    pub fn leaf(self, lexeme: Lexeme) -> Result<Expr> {
        let kind = match (lexeme.token, lexeme.text(self.0.text())) {
            (Token::Number, _) => ExprKind::Value(Value::Number(literal::number(self.0, lexeme.span)?)),
            (Token::Quoted, _) => ExprKind::Value(Value::Text(literal::text(self.0, lexeme.span)?)),
            (Token::Constant, "null") => ExprKind::Value(Value::Null),
            (Token::Constant, word) => ExprKind::Value(Value::Bool(word == "true")),
            (Token::Variable, "_") => ExprKind::Wildcard,
            (Token::Variable, name) => ExprKind::Variable(name.into()),
            (Token::Parameter, _) => ExprKind::Parameter(self.name_after_sign(lexeme).text),
            (Token::Star, _) => ExprKind::Open,
            (_, word) => ExprKind::Value(word.into()),
        };
        Ok(Expr::new(kind, lexeme.span))
    }

    pub fn count(self, number: Lexeme) -> Result<Expr> {
        match literal::number(self.0, number.span)? {
            count if count.is_whole() => self.leaf(number),
            count => Err(Error::new(Code::BadLiteral, format!("{count} is not a whole number"))
                .at(self.place(number.span), "a count")
                .with_help("write a whole number, such as 10")),
        }
    }

    /// Every inner node is made here, so no tree that is too deep to walk or to drop ever exists.
    pub fn node(self, span: Span, kind: ExprKind) -> Result<Expr> {
        let expr = Expr::new(kind, span);
        if expr.depth() <= Expr::MAX_DEPTH {
            return Ok(expr);
        }
        let start = span.start as usize;
        let first_character = start..self.0.text().ceil_char_boundary(start + 1);
        Err(Error::new(Code::TooComplex, format!("an expression nests more than {} deep", Expr::MAX_DEPTH))
            .at(self.place(first_character.into()), "it starts here")
            .with_help("name its parts with variables or with relations of their own"))
    }

    pub fn infix(self, left: Expr, operator: Operator, right: Expr) -> Result<Expr> {
        self.node(left.span.to(right.span), ExprKind::Infix(operator, Box::new(left), Box::new(right)))
    }

    pub fn prefix(self, sign: Lexeme, inner: Expr, kind: impl Fn(Box<Expr>) -> ExprKind) -> Result<Expr> {
        self.node(sign.span.to(inner.span), kind(Box::new(inner)))
    }

    pub fn minus(self, sign: Lexeme, inner: Expr) -> Result<Expr> {
        if let ExprKind::Value(number @ Value::Number(_)) = &inner.kind
            && let Ok(negative) = Function::Negate.apply(std::slice::from_ref(number))
        {
            return self.node(sign.span.to(inner.span), ExprKind::Value(negative));
        }
        self.prefix(sign, inner, ExprKind::Minus)
    }

    pub fn chain(self, parts: Vec<Expr>, kind: fn(Vec<Expr>) -> ExprKind) -> Result<Expr> {
        match <[Expr; 1]>::try_from(parts) {
            Ok([only]) => Ok(only),
            Err(parts) => {
                let span = parts.iter().map(|part| part.span).reduce(Span::to).unwrap_or_default();
                self.node(span, kind(parts))
            }
        }
    }

    pub fn layout(self, word: &Name) -> Result<Layout> {
        Layout::ALL.into_iter().find(|layout| layout.name() == word.text).ok_or_else(|| {
            Error::new(Code::Syntax, "`import` is followed by `facts`, `table` or `json`")
                .at(self.place(word.span), "one of them goes here")
                .with_help("use `table` for a file with a header, `facts` for one without, and `json` for nested JSON")
        })
    }

    pub fn column_type(self, word: &Name, nullable: bool) -> Result<ColumnType> {
        if let Some(base) = BaseType::ALL.into_iter().find(|base| base.name() == word.text) {
            return Ok(ColumnType { base, nullable });
        }
        let meant = match word.text.as_str() {
            "symbol" | "string" | "str" | "varchar" | "date" => Some("text"),
            "integer" | "unsigned" | "long" => Some("int"),
            "float" | "real" | "double" | "decimal" => Some("number"),
            "boolean" => Some("bool"),
            other => closest(other, BaseType::ALL.map(BaseType::name)),
        };
        Err(Error::new(Code::BadDeclaration, format!("there is no type `{}`", word.text))
            .at(
                self.place(word.span),
                meant.map_or("unknown".into(), |meant| format!("did you mean `{meant}`?")),
            )
            .with_help(
                "the types are `text`, `int`, `number`, `share`, `bool` and `list`; a `?` after one allows null",
            ))
    }

    /// Reads `name(value, …).` without the grammar, whose ladder of operators is slow for files of facts.
    pub fn plain_fact(self, statement: &[Lexeme]) -> Option<StatementKind> {
        let [name, open, inside @ .., close, stop] = statement else { return None };
        let frame = [name, open, close, stop].map(|lexeme| lexeme.token);
        if !matches!(frame, [Token::Word | Token::Link(_), Token::OpenParen, Token::CloseParen, Token::Stop])
        {
            return None;
        }
        let mut arguments = Vec::with_capacity(inside.len().div_ceil(2));
        for argument in inside.split(|lexeme| lexeme.token == Token::Comma) {
            let value = match *argument {
                [only] if only.token.is_operand() => self.leaf(only),
                [sign @ Lexeme { token: Token::Minus, .. }, only] if only.token.is_operand() => {
                    self.minus(sign, self.leaf(only).ok()?)
                }
                _ => return None,
            };
            arguments.push(Argument { column: None, value: value.ok()? });
        }
        let call = ExprKind::Call { name: self.name(*name), arguments };
        Some(StatementKind::Fact(Expr::new(call, name.span.to(close.span))))
    }
}

pub(super) fn text(name: Name) -> Expr {
    Expr::new(ExprKind::Value(Value::Text(name.text)), name.span)
}

pub(super) fn parenthesised(open: Lexeme, mut inner: Expr, close: Lexeme) -> Expr {
    inner.span = open.span.to(close.span);
    inner
}

pub(super) fn rule(label: Option<Name>, fallback: bool, head: Expr, body: Option<Expr>) -> StatementKind {
    StatementKind::Rule(Box::new(Rule { label, fallback, head, body }))
}

/// An expression that stands alone.
pub(super) fn assertion(label: Option<Name>, formula: Expr) -> StatementKind {
    match label {
        _ if formula.is_law() => StatementKind::Law { label, formula },
        Some(_) => rule(label, false, formula, None),
        None => StatementKind::Fact(formula),
    }
}

pub(super) fn why(goal: Expr) -> StatementKind {
    match goal.kind {
        ExprKind::Not(missing) => StatementKind::WhyNot(*missing),
        _ => StatementKind::Why(goal),
    }
}
