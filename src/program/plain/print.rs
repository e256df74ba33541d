//! Atoms as source.

use super::{Predicate, Role};
use crate::error::Span;
use crate::syntax::ast::{Expr, ExprKind, StatementKind};

impl Predicate {
    /// Whether a lowering made it, so that users know nothing of it.
    pub fn is_hidden(&self) -> bool {
        matches!(self.role, Role::Helper(_) | Role::Query(_))
    }

    /// Its atom, given the source of each argument. Every fact that users see is written here.
    pub fn atom_text(&self, arguments: &[String]) -> String {
        if arguments.is_empty() {
            // The printer knows which words would be read as statements.
            let word = Expr::new(ExprKind::Value(self.name.as_str().into()), Span::default());
            return StatementKind::Fact(word).to_string().trim_end_matches('.').into();
        }
        format!("{self}({})", arguments.join(", "))
    }
}
