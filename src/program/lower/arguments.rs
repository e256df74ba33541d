//! The arguments of a body's atom: named columns and selectors.

use super::{Draft, Lowering, equal};
use crate::error::Result;
use crate::program::atom::Written;
use crate::program::plain::{Expr, Part, Term};
use crate::syntax::ast::{self, ExprKind, Operator};
use crate::value::{Comparison, Value};

impl Lowering<'_> {
    /// One term for each column.
    pub(super) fn arguments(&mut self, atom: Written, draft: &mut Draft) -> Result<Vec<Term>> {
        let (arity, columns) = atom.columns(self.names.schema(atom.name), &self.origin.place.source)?;
        let values = atom.arguments.iter().map(|argument| &argument.value);
        let (selectors, plain): (Vec<_>, Vec<_>) =
            values.zip(columns).partition(|(value, _)| is_selector(value));

        let mut given: Vec<Option<Term>> = vec![None; arity];
        for (value, column) in plain {
            let term = self.term(value, draft)?;
            match &given[column] {
                Some(first) => draft.parts.push(equal(first.clone(), term)),
                None => given[column] = Some(term),
            }
        }
        let terms: Vec<Term> = given
            .into_iter()
            .map(|term| term.unwrap_or_else(|| Term::Var(self.anonymous(atom.span))))
            .collect();
        for (selector, column) in selectors {
            self.select(&terms[column], selector, draft)?;
        }
        Ok(terms)
    }

    fn select(&mut self, cell: &Term, selector: &ast::Expr, draft: &mut Draft) -> Result<()> {
        let compare = |comparison, other| Part::Compare(comparison, Expr::Term(cell.clone()), other);
        let tests = match &selector.kind {
            ExprKind::Selector(comparison, bound) => vec![compare(*comparison, self.expr(bound, draft)?)],
            ExprKind::Infix(Operator::Range, low, high) => vec![
                compare(Comparison::GreaterOrEqual, self.expr(low, draft)?),
                compare(Comparison::LessOrEqual, self.expr(high, draft)?),
            ],
            _ => vec![Part::Member(cell.clone(), self.collection(selector, draft)?)],
        };
        if !tests.iter().any(|test| matches!(test, Part::Compare(comparison, ..) if comparison.is_ordering()))
        {
            draft.parts.push(compare(Comparison::NotEqual, Expr::Term(Term::Value(Value::Null))));
        }
        draft.parts.extend(tests);
        Ok(())
    }
}

fn is_selector(argument: &ast::Expr) -> bool {
    matches!(argument.kind, ExprKind::Selector(..) | ExprKind::Set(_) | ExprKind::Infix(Operator::Range, ..))
}
