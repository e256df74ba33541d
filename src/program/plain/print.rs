//! Atoms as source.

use super::{Predicate, Role, name};
use crate::error::Span;
use crate::syntax::ast::{Expr, ExprKind, StatementKind};

impl Predicate {
    /// Whether a lowering made it for a part of one statement.
    pub fn is_helper(&self) -> bool {
        matches!(self.role, Role::Helper(_) | Role::Query(_))
    }

    /// Whether users know nothing of it, so that proofs pass it over.
    pub fn is_hidden(&self) -> bool {
        self.is_helper() || name::public(&self.name).starts_with(name::PRIVATE)
    }

    /// Its atom, given the source of each argument. Every fact that users see is written here.
    pub fn atom_text(&self, arguments: &[String]) -> String {
        let positive = name::positive(name::public(&self.name));
        if let Some(operator) = name::operator(positive) {
            let atom = operator.spell(arguments);
            return if name::is_denied(&self.name) { format!("~({atom})") } else { atom };
        }
        if arguments.is_empty() && name::is_denied(&self.name) {
            return self.to_string();
        }
        if arguments.is_empty() {
            // The printer knows which words would be read as statements.
            let word = Expr::new(ExprKind::Value(self.name.as_str().into()), Span::default());
            return StatementKind::Fact(word).to_string().trim_end_matches('.').into();
        }
        format!("{self}({})", arguments.join(", "))
    }
}
