//! Refuses a body in which nothing gives some variable its value.

use super::Lowering;
use crate::error::{Code, Error, Result};
use crate::program::plain::{Expr, Part, Var, VarSet, evaluable};
use crate::value::Comparison;

impl Lowering<'_> {
    /// Fails unless all of `body` can run once `bound` are known, and binds `needed`.
    pub(super) fn require_bound(
        &self,
        body: &[Part],
        mut bound: VarSet,
        needed: impl IntoIterator<Item = Var>,
    ) -> Result<()> {
        evaluable(body, &mut bound);
        let stuck: Vec<&Part> = body.iter().filter(|part| !part.binds(&bound)).collect();
        let outputs: VarSet = stuck.iter().filter_map(|part| output(part)).collect();
        let unbound =
            stuck.iter().flat_map(|part| part.vars()).chain(needed).filter(|&var| !bound.contains(var));
        // The cause is a variable that the user wrote, and that nothing even tries to bind.
        let blame = |&var: &Var| {
            let variable = self.variable(var);
            (variable.needed_by.is_none(), !variable.is_written, outputs.contains(var), variable.span.start)
        };
        if let Some(var) = unbound.min_by_key(blame) {
            return Err(self.unbound(var, body));
        }
        body.iter().try_for_each(|part| match part {
            Part::Not { outer, body } => self.require_bound(body, outer.iter().copied().collect(), []),
            Part::Aggregate(aggregate) => aggregate.branches.iter().try_for_each(|branch| {
                let group = aggregate.group.iter().copied().collect();
                self.require_bound(branch, group, aggregate.matched.iter().copied())
            }),
            _ => Ok(()),
        })
    }

    pub(super) fn unbound(&self, var: Var, body: &[Part]) -> Error {
        let variable = self.variable(var);
        let name = &variable.name;
        let uses = || body.iter().filter(|part| part.vars().contains(var));
        let error = Error::new(Code::Unbound, format!("nothing binds `{name}` in {}", self.origin.title()))
            .at(self.place(variable.span), "has no value");
        if let Some(template) = &variable.needed_by {
            return template.explain(error);
        }
        error.with_help(if name == "_" && uses().next().is_none() {
            "write a variable, and bind it in the body; to leave it to callers, only test it, as in `X != null`".into()
        } else if name == "_" {
            "`_` matches anything in an atom of the body, but is no value to compute with or to state".into()
        } else if uses().any(|part| matches!(part, Part::Aggregate(_))) {
            format!("it also stands outside the aggregate, so it is a group: bind `{name}` outside the braces")
        } else if uses().any(|part| matches!(part, Part::Not { .. })) {
            format!("`not` only tests: bind `{name}` by an atom outside it")
        } else if uses().next().is_some() {
            format!("tests and arithmetic do not bind: use `{name}` in an atom, or alone on one side of `=`")
        } else {
            format!("use `{name}` in an atom of the body, in every branch of an `or`; for text, write `\"{name}\"`")
        })
    }
}

/// The variable that a part would bind, if it could run.
fn output(part: &Part) -> Option<Var> {
    match part {
        Part::Compare(Comparison::Equal, side, Expr::Call(..))
        | Part::Compare(Comparison::Equal, Expr::Call(..), side) => side.var(),
        Part::Match(term, _) | Part::Member(term, _) => term.var(),
        Part::Aggregate(aggregate) => aggregate.result.var(),
        _ => None,
    }
}
