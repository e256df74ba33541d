//! Multiplies out `or`, and folds an `or` into plain parts where that would give too many rules.

use super::terms::call;
use super::{Branches, Lowering, absent, size, union, vars_of};
use crate::error::Result;
use crate::program::plain::{
    Aggregate, Collection, Expr, Part, Pattern, Predicate, Term, Var, VarSet, evaluable,
};
use crate::value::{Aggregator, Comparison, Function};
use std::cmp::Reverse;

/// Several `or`s in one conjunction are multiplied out only as long as that gives this many rules.
const MAX_ALTERNATIVES: usize = 32;

/// An `or` among the parts of a conjunction.
struct Choice {
    branches: Branches,
    /// The variables that matter outside it.
    shared: Vec<Var>,
    /// Whether it reads the relation that is being defined, so that it cannot stand under `not`.
    is_recursive: bool,
    is_kept: bool,
}

impl Lowering<'_> {
    /// The alternatives of the conjunction of `factors`. `visible` are the variables around it.
    pub(super) fn conjoin(&mut self, factors: Vec<Branches>, visible: &VarSet) -> Result<Branches> {
        let (mut choices, certain): (Vec<_>, Vec<_>) =
            factors.into_iter().partition(|factor| factor.len() > 1);
        let mut common: Vec<Part> = certain.into_iter().flatten().flatten().collect();
        let product = choices.iter().fold(1, |product: usize, choice| product.saturating_mul(choice.len()));
        if choices.len() > 1 && product > MAX_ALTERNATIVES {
            self.depends_on_cycle = true;
            let ranked = self.rank(choices, union(vars_of(&common), visible));
            choices = self.fold(ranked, &mut common, visible)?;
        }
        choices.iter().try_fold(vec![common], |branches, choice| self.multiply(&branches, choice))
    }

    fn multiply(&mut self, left: &Branches, right: &Branches) -> Result<Branches> {
        let total = |branches: &Branches| branches.iter().map(|branch| size(branch)).sum::<usize>();
        self.spend(total(left) * (right.len() - 1) + total(right) * (left.len() - 1))?;
        Ok(left.iter().flat_map(|start| right.iter().map(move |end| [&start[..], end].concat())).collect())
    }

    /// Keeps the choices that gain most from being multiplied out: the recursive ones, then the widest.
    fn rank(&self, choices: Vec<Branches>, around: VarSet) -> Vec<Choice> {
        let vars: Vec<VarSet> =
            choices.iter().map(|choice| choice.iter().flat_map(|b| vars_of(b)).collect()).collect();
        let (mut seen, mut shared) = (around.clone(), around);
        for own in &vars {
            shared.extend(own.iter().filter(|&var| seen.contains(var)));
            seen.extend(own.iter());
        }
        let choice = |(branches, own): (Branches, VarSet)| {
            let mut atoms = branches.iter().flatten().flat_map(Part::atoms);
            let is_recursive = atoms.any(|atom| self.is_in_cycle(&atom.predicate));
            let matters =
                own.into_iter().filter(|&var| shared.contains(var)).chain(self.common_variables(&branches));
            Choice {
                shared: matters.collect::<VarSet>().into_iter().collect(),
                branches,
                is_recursive,
                is_kept: false,
            }
        };
        let mut ranked: Vec<Choice> = choices.into_iter().zip(vars).map(choice).collect();
        ranked.sort_by_key(|choice| Reverse((choice.is_recursive, choice.branches.len())));
        let mut product = 1;
        for choice in &mut ranked {
            choice.is_kept = product == 1 || product * choice.branches.len() <= MAX_ALTERNATIVES;
            product *= if choice.is_kept { choice.branches.len() } else { 1 };
        }
        ranked
    }

    fn is_in_cycle(&self, predicate: &Predicate) -> bool {
        let own_helper = self.helpers.iter().find(|helper| helper.predicate == *predicate);
        let mut reads = own_helper.into_iter().flat_map(|helper| &helper.rules).flat_map(|rule| &rule.body);
        self.cycle.binary_search(predicate).is_ok()
            || reads.any(|part| part.atoms().iter().any(|atom| self.is_in_cycle(&atom.predicate)))
    }

    /// Adds parts to `common` in place of the choices that are not kept, and gives the others.
    fn fold(
        &mut self,
        choices: Vec<Choice>,
        common: &mut Vec<Part>,
        visible: &VarSet,
    ) -> Result<Vec<Branches>> {
        let context = common.clone();
        let given = needed_from_outside(&choices, &context, visible);
        let inputs = schedule(&choices, &context, given);
        let mut kept = Vec::new();
        for (choice, inputs) in choices.into_iter().zip(inputs) {
            // If it can never run, this leaves a variable unbound, which is reported later.
            let inputs = inputs.unwrap_or_else(|| choice.shared.iter().copied().collect());
            if choice.is_kept {
                kept.push(choice.branches);
            } else if choice.is_recursive {
                match self.in_context(&choice, &context)? {
                    Some(part) => common.push(part),
                    None => kept.push(choice.branches),
                }
            } else {
                common.extend(self.folded(choice, &inputs)?);
            }
        }
        Ok(kept)
    }

    fn folded(&mut self, choice: Choice, inputs: &VarSet) -> Result<Vec<Part>> {
        let outputs: Vec<Var> = choice.shared.iter().copied().filter(|&var| !inputs.contains(var)).collect();
        if outputs.is_empty() {
            let neither = choice.branches.into_iter().map(|branch| absent(branch, inputs)).collect();
            return Ok(vec![absent(neither, inputs)]);
        }
        if choice.stands_alone() {
            return Ok(vec![Part::Atom(self.helper(&choice.shared, &choice.branches)?)]);
        }
        Ok(self.listed(choice.branches, inputs, &outputs))
    }

    /// A helper relation for the choice, which repeats the parts around it if it needs their values.
    fn in_context(&mut self, choice: &Choice, context: &[Part]) -> Result<Option<Part>> {
        let context = if choice.stands_alone() { &[] } else { context };
        let mut bound = VarSet::default();
        let context: Vec<Part> =
            evaluable(context, &mut bound).into_iter().map(|at| context[at].clone()).collect();
        if !choice.runs(&bound) {
            return Ok(None);
        }
        let branches = self.multiply(&vec![context], &choice.branches)?;
        Ok(Some(Part::Atom(self.helper(&choice.shared, &branches)?)))
    }

    /// `Rows = list([outputs]) { branches }, [outputs] in Rows`
    fn listed(&mut self, mut branches: Branches, inputs: &VarSet, outputs: &[Var]) -> Vec<Part> {
        let span = self.origin.place.span;
        let [made, rows, row] = [(); 3].map(|()| self.fresh(span));
        let terms = || outputs.iter().copied().map(Term::Var);
        let list = call(Function::List, terms().map(Expr::Term).collect());
        for branch in &mut branches {
            branch.push(Part::Compare(Comparison::Equal, Expr::Term(Term::Var(made)), list.clone()));
        }
        let aggregate = Aggregate {
            aggregator: Aggregator::List,
            value: Term::Var(made),
            group: inputs.iter().collect(),
            matched: vec![made],
            branches,
            result: Term::Var(rows),
        };
        vec![
            Part::Aggregate(aggregate),
            Part::Member(Term::Var(row), Collection::List(Expr::Term(Term::Var(rows)))),
            Part::Match(
                Term::Var(row),
                Pattern::List { items: terms().map(Pattern::Term).collect(), tail: None },
            ),
        ]
    }
}

/// A folded choice binds its variables in one direction only. This finds an order in which the choices can
/// run, and gives for each the shared variables that are known by then.
fn schedule(choices: &[Choice], context: &[Part], mut bound: VarSet) -> Vec<Option<VarSet>> {
    let mut inputs = vec![None; choices.len()];
    let mut has_advanced = true;
    while std::mem::take(&mut has_advanced) {
        evaluable(context, &mut bound);
        for (choice, inputs) in choices.iter().zip(&mut inputs) {
            if inputs.is_none() && choice.runs(&bound) {
                *inputs = Some(choice.shared.iter().copied().filter(|&var| bound.contains(var)).collect());
                bound.extend(choice.shared.iter().copied());
                has_advanced = true;
            }
        }
    }
    inputs
}

/// As few of the `visible` variables as let all choices run. Those that were met first are the likeliest to
/// be bound outside.
fn needed_from_outside(choices: &[Choice], context: &[Part], visible: &VarSet) -> VarSet {
    let suffices = |given: &VarSet| schedule(choices, context, given.clone()).iter().all(Option::is_some);
    if suffices(&VarSet::default()) {
        return VarSet::default();
    }
    visible.iter().collect::<Vec<_>>().into_iter().rfold(visible.clone(), |given, var| {
        let fewer = given.iter().filter(|&other| other != var).collect();
        if suffices(&fewer) { fewer } else { given }
    })
}

impl Choice {
    /// Whether every branch can run, and binds all that is shared, once `given` are known.
    fn runs(&self, given: &VarSet) -> bool {
        self.branches.iter().all(|branch| {
            let mut bound = given.clone();
            evaluable(branch, &mut bound).len() == branch.len()
                && self.shared.iter().all(|&var| bound.contains(var))
        })
    }

    /// Whether it needs no values from the rest of the body, and has no fault for the rest to guard against.
    fn stands_alone(&self) -> bool {
        let is_faultless = |part: &Part| match part {
            Part::Atom(_) | Part::Match(..) => true,
            Part::Compare(comparison, Expr::Term(_), Expr::Term(_)) => !comparison.is_ordering(),
            _ => false,
        };
        self.branches.iter().flatten().all(is_faultless) && self.runs(&VarSet::default())
    }
}
