//! Expressions and patterns. Whatever is not a plain term gets a fresh variable and a part of its own.

use super::{Draft, Lowering, equal};
use crate::error::{Code, Error, Result, Span};
use crate::program::literal::{formula, operands};
use crate::program::plain::{Expr, Part, Pattern, Term};
use crate::syntax::ast::{self, ExprKind};
use crate::value::{Comparison, Function, Value};
use arcstr::ArcStr;

impl Lowering<'_> {
    pub(super) fn term(&mut self, expr: &ast::Expr, draft: &mut Draft) -> Result<Term> {
        match self.pattern(expr, draft)? {
            Pattern::Term(term) => Ok(term),
            pattern => {
                let whole = Term::Var(self.fresh(expr.span));
                draft.parts.push(Part::Match(whole.clone(), pattern));
                Ok(whole)
            }
        }
    }

    pub(super) fn pattern(&mut self, expr: &ast::Expr, draft: &mut Draft) -> Result<Pattern> {
        if let Some((connective, operands)) = formula(expr) {
            let operands =
                operands.into_iter().map(|it| self.pattern(it, draft)).collect::<Result<Vec<_>>>()?;
            return Ok(folded(&Function::Formula(connective), &operands)
                .unwrap_or(Pattern::Formula(connective, operands)));
        }
        let ExprKind::List { items, tail } = &expr.kind else {
            return Ok(Pattern::Term(match self.expr(expr, draft)? {
                Expr::Term(term) => term,
                computed => {
                    let result = Term::Var(self.fresh(expr.span));
                    draft.parts.push(Part::Compare(Comparison::Equal, Expr::Term(result.clone()), computed));
                    result
                }
            }));
        };
        let items = items.iter().map(|item| self.pattern(item, draft)).collect::<Result<Vec<_>>>()?;
        let tail = tail.as_ref().map(|tail| self.term(tail, draft)).transpose()?;
        Ok(folded(&Function::List, &items)
            .filter(|_| tail.is_none())
            .unwrap_or(Pattern::List { items, tail }))
    }

    /// Equates two lists item by item where it can, so that each may bind variables of the other.
    pub(super) fn unify(&mut self, left: Pattern, right: Pattern, span: Span, draft: &mut Draft) {
        match (left, right) {
            (Pattern::Term(left), Pattern::Term(right)) => draft.parts.push(equal(left, right)),
            (Pattern::Term(whole), pattern) | (pattern, Pattern::Term(whole)) => {
                draft.parts.push(Part::Match(whole, pattern));
            }
            (
                Pattern::List { items: mut left, tail: left_tail },
                Pattern::List { items: mut right, tail: right_tail },
            ) => {
                let paired = left.len().min(right.len());
                for (left, right) in left.drain(..paired).zip(right.drain(..paired)) {
                    self.unify(left, right, span, draft);
                }
                let rest = Term::Var(self.fresh(span));
                for (items, tail) in [(left, left_tail), (right, right_tail)] {
                    draft.parts.push(Part::Match(rest.clone(), Pattern::List { items, tail }));
                }
            }
            (Pattern::Formula(one, left), Pattern::Formula(other, right))
                if (one, left.len()) == (other, right.len()) =>
            {
                left.into_iter().zip(right).for_each(|(left, right)| self.unify(left, right, span, draft));
            }
            (left, right) => {
                let whole = Term::Var(self.fresh(span));
                draft.parts.extend([left, right].map(|pattern| Part::Match(whole.clone(), pattern)));
            }
        }
    }

    pub(super) fn expr(&mut self, expr: &ast::Expr, draft: &mut Draft) -> Result<Expr> {
        if let Some(result) = self.head_aggregate(expr, draft)? {
            return Ok(Expr::Term(result));
        }
        Ok(Expr::Term(match &expr.kind {
            ExprKind::Value(value) => Term::Value(value.clone()),
            ExprKind::Variable(name) => Term::Var(self.named(name, expr.span)),
            ExprKind::Wildcard => Term::Var(self.anonymous(expr.span)),
            ExprKind::Parameter(name) => self.parameter(name, expr.span)?,
            ExprKind::Aggregate { name, arguments, body } => {
                let result = Term::Var(self.fresh(expr.span));
                self.braced_aggregate(name, arguments, body, result.clone(), draft)?;
                result
            }
            _ => {
                let function = self.names.operation(expr, &self.origin.place.source)?;
                return Ok(call(function, self.exprs(operands(expr), draft)?));
            }
        }))
    }

    pub(super) fn exprs<'e>(
        &mut self,
        exprs: impl IntoIterator<Item = &'e ast::Expr>,
        draft: &mut Draft,
    ) -> Result<Vec<Expr>> {
        exprs.into_iter().map(|expr| self.expr(expr, draft)).collect()
    }

    fn parameter(&mut self, name: &ArcStr, span: Span) -> Result<Term> {
        if self.origin.label.is_some() {
            return Err(Error::new(
                Code::BadParameter,
                format!("the parameter `${name}` cannot be stored in a rule"),
            )
            .at(self.place(span), "has a value only while one statement runs")
            .with_help(format!("state it as a fact, such as `setting({name}, ${name}).`, and read that")));
        }
        Ok(Term::Parameter(self.parameters.insert_full(name.clone()).0))
    }
}

/// Works out an operator over constants at once. A fault is left for a match to meet.
pub(super) fn call(function: Function, arguments: Vec<Expr>) -> Expr {
    let constant = |argument: &Expr| if let Expr::Term(term) = argument { value_of(term) } else { None };
    if !matches!(function, Function::Named(_))
        && let Some(values) = arguments.iter().map(constant).collect::<Option<Vec<_>>>()
        && let Ok(value) = function.apply(&values)
    {
        return Expr::Term(Term::Value(value));
    }
    Expr::Call(function, arguments)
}

/// The value that a pattern builds, if its items are constants.
fn folded(function: &Function, items: &[Pattern]) -> Option<Pattern> {
    let constant = |item: &Pattern| if let Pattern::Term(term) = item { value_of(term) } else { None };
    let values = items.iter().map(constant).collect::<Option<Vec<_>>>()?;
    Some(Pattern::Term(Term::Value(function.apply(&values).ok()?)))
}

fn value_of(term: &Term) -> Option<Value> {
    if let Term::Value(value) = term { Some(value.clone()) } else { None }
}
