//! Statements as they were written. Spans take no part in equality.

mod expr;
mod statement;

pub use expr::{Argument, Expr, ExprKind, Operator};
pub use statement::{
    Align, Column, Consult, Cover, Import, Layout, Learn, Order, Query, Rough, Rule, Setting, Statement,
    StatementKind,
};

use crate::error::Span;
use arcstr::ArcStr;

/// The name of a relation, column, function, label, variable or option, without quotes or `@`.
#[derive(Clone, Debug)]
pub struct Name {
    pub text: ArcStr,
    pub span: Span,
}

impl PartialEq for Name {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

/// `p` or `~p`, where a statement names a relation.
#[derive(Clone, Debug, PartialEq)]
pub struct RelationName {
    pub name: Name,
    pub denied: bool,
}
