//! Aggregates. One in a head becomes the braced form, over the matches of the rule's body.

use super::{Branches, Draft, Lowering, size, union, vars_of};
use crate::error::{Code, Error, Result, Span, closest};
use crate::program::plain::{Aggregate, Part, Term, Var, VarSet};
use crate::syntax::ast::{self, Argument, ExprKind, Name};
use crate::value::{Aggregator, Function, Word};

/// What an aggregate ranges over.
#[derive(Clone)]
pub(super) struct Matches {
    pub branches: Branches,
    /// The variables that tell matches apart, and any of the group.
    pub columns: Vec<Var>,
    /// The variables that it shares with its surroundings, if it uses them.
    pub outside: VarSet,
}

/// The aggregator, and its arguments, if `expr` is written as an aggregate in a head.
pub(super) fn in_head(expr: &ast::Expr) -> Option<(Aggregator, &[Argument])> {
    let ExprKind::Call { name, arguments } = &expr.kind else { return None };
    Some((Aggregator::named(&name.text).filter(|_| arguments.len() <= 1)?, arguments))
}

/// Whether an argument of a head has an aggregate without braces.
pub(super) fn reduces(expr: &ast::Expr) -> bool {
    in_head(expr).is_some()
        || (!matches!(expr.kind, ExprKind::Aggregate { .. }) && expr.children().any(reduces))
}

impl Lowering<'_> {
    pub(super) fn braced_aggregate(
        &mut self,
        name: &Name,
        arguments: &[Argument],
        body: &ast::Expr,
        result: Term,
        draft: &mut Draft,
    ) -> Result<()> {
        let aggregator = Aggregator::named(&name.text).ok_or_else(|| self.unknown_aggregate(name))?;
        let value = self.aggregated(aggregator, arguments, name.span)?;
        let visible = union(draft.visible.clone(), &self.exposed(value));
        let branches =
            self.counting(aggregator.counts_repeats(), |lowering| lowering.body(body, &visible))?;
        let matches =
            Matches { columns: self.common_variables(&branches), branches, outside: draft.visible.clone() };
        let inner = union(visible, &self.exposed([body]));
        draft.parts.push(self.reduce(aggregator, value, matches, result, inner)?);
        Ok(())
    }

    /// The result of `expr`, if it is an aggregate in the head that `draft` is for.
    pub(super) fn head_aggregate(&mut self, expr: &ast::Expr, draft: &mut Draft) -> Result<Option<Term>> {
        let Some(matches) = draft.matches else { return Ok(None) };
        if let ExprKind::Variable(name) = &expr.kind
            && !matches.outside.contains(self.named(name, expr.span))
        {
            return Err(Error::new(Code::BadAggregate, format!("`{name}` has no one value for a group"))
                .at(self.place(expr.span), "beside an aggregate, but not in the group")
                .with_help(format!(
                    "make `{name}` an argument of the head too, or move it into the aggregate"
                )));
        }
        let Some((aggregator, arguments)) = in_head(expr) else { return Ok(None) };
        let value = self.aggregated(aggregator, arguments, expr.span)?;
        let result = Term::Var(self.fresh(expr.span));
        self.spend(matches.branches.iter().map(|branch| size(branch)).sum())?;
        let inner = union(draft.visible.clone(), &matches.columns.iter().copied().collect());
        draft.parts.push(self.reduce(aggregator, value, matches.clone(), result.clone(), inner)?);
        Ok(Some(result))
    }

    /// What is aggregated; `None` where matches are only counted.
    pub(super) fn aggregated<'e>(
        &self,
        aggregator: Aggregator,
        arguments: &'e [Argument],
        span: Span,
    ) -> Result<Option<&'e ast::Expr>> {
        let is_any = |value: &ast::Expr| matches!(value.kind, ExprKind::Wildcard | ExprKind::Open);
        match (aggregator, arguments) {
            (_, [Argument { column: None, value }]) if !is_any(value) => Ok(Some(value)),
            (Aggregator::Count, [] | [Argument { column: None, .. }]) => Ok(None),
            _ => {
                let name = aggregator.name();
                Err(Error::new(Code::BadAggregate, format!("`{name}` takes one value from each match"))
                    .at(self.place(span), "of what?")
                    .with_help(format!("write `{name}(X)`, or `{name}([X, Y])` for several values as one")))
            }
        }
    }

    /// `inner` are the variables that an aggregate within `value` can see.
    fn reduce(
        &mut self,
        aggregator: Aggregator,
        value: Option<&ast::Expr>,
        Matches { mut branches, columns, outside }: Matches,
        result: Term,
        inner: VarSet,
    ) -> Result<Part> {
        let mut computing = Draft::new(inner);
        let value = value.map_or(Ok(Term::Value(1.into())), |value| self.term(value, &mut computing))?;
        self.spend(size(&computing.parts) * branches.len())?;
        branches.iter_mut().for_each(|branch| branch.extend_from_slice(&computing.parts));

        let used: VarSet = branches.iter().flat_map(|branch| vars_of(branch)).chain(value.var()).collect();
        let group = used.iter().filter(|&var| outside.contains(var)).collect();
        let matched: VarSet =
            columns.into_iter().chain(value.var()).filter(|&var| !outside.contains(var)).collect();
        let matched = matched.into_iter().collect();
        Ok(Part::Aggregate(Aggregate { aggregator, value, group, matched, branches, result }))
    }

    fn unknown_aggregate(&self, name: &Name) -> Error {
        let all = Aggregator::ALL.map(Aggregator::name);
        let help = match Function::known_elsewhere_as(&name.text)
            .filter(|meant| all.contains(meant))
            .or_else(|| closest(&name.text, all))
        {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => format!("the aggregates are {}", all.join(", ")),
        };
        Error::new(Code::UnknownFunction, format!("unknown aggregate `{}`", Word(&name.text)))
            .at(self.place(name.span), "no such aggregate")
            .with_help(help)
    }
}
