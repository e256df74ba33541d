//! A join on a computed value, such as `lower(A) = lower(B)`, reads a copy of one side that has that value
//! as a column. Without it, every pair of rows would be tried.

use super::Join;
use crate::engine::Relation;
use crate::engine::run::Faults;
use crate::engine::scope::{Context, SEED, Scope, With, atom, temporary};
use crate::engine::trie::Trie;
use crate::error::Result;
use crate::program::plain::{Atom, Expr, Part, Predicate, Rule, Term, Var, VarSet};
use crate::value::Comparison;
use parking_lot::Mutex;
use std::sync::Arc;

/// With fewer rows than these on the two sides, trying every pair is as quick.
const FEWEST_TO_COPY: usize = 128;
const FEWEST_SEEDS: usize = 16;

pub struct Keyed {
    source: Predicate,
    name: Predicate,
    /// Gives the copy.
    copy: Join,
    /// The whole join, reading the copy.
    join: Join,
    /// The last copy, after the version of the source that it is of.
    kept: Mutex<Option<(Relation, Relation)>>,
}

impl Keyed {
    pub fn of(rule: &Arc<Rule>, body: &[Part], output: &[Term], scope: &dyn Scope) -> Option<Keyed> {
        has_computed_equation(body).then_some(())?;
        let key = Var(body.iter().map(Part::variables_end).max()?);
        let name = temporary(arcstr::literal!("keyed"), key.0);
        let mut body = body.to_vec();
        let (source, value) = redirect(&mut body, &VarSet::default(), (&name, key), scope)?;
        let columns = columns(key, &source);
        let computed = Part::Compare(Comparison::Equal, Expr::Term(Term::Var(key)), value);
        Some(Keyed {
            source: source.predicate.clone(),
            name,
            copy: Join::new(rule, vec![Part::Atom(source), computed], columns),
            join: Join::new(rule, body, output.to_vec()),
            kept: Mutex::default(),
        })
    }

    /// `None` if it meets a fault, which only the body as it was written can judge.
    pub fn run(&self, scope: &dyn Scope, known: Option<&Trie>, context: Context) -> Result<Option<Trie>> {
        let (Some(source), mut faults) = (scope.get(&self.source), Faults::default()) else {
            return Ok(None);
        };
        let kept = self.kept.lock().clone().filter(|(of, _)| of.is_same(source));
        let copy = match kept {
            Some((_, copy)) => copy,
            None => {
                let rows = self.copy.run(scope, None, context, &mut faults)?;
                Relation::in_natural_order(rows.width(), rows)
            }
        };
        if !faults.is_empty() {
            return Ok(None);
        }
        *self.kept.lock() = Some((source.clone(), copy.clone()));
        let rows = self.join.run(&With(scope, &self.name, &copy), known, context, &mut faults)?;
        Ok(faults.is_empty().then_some(rows))
    }
}

fn has_computed_equation(body: &[Part]) -> bool {
    body.iter().any(|part| match part {
        Part::Compare(Comparison::Equal, left, right) => {
            [left, right].iter().any(|side| matches!(side, Expr::Call(..)))
        }
        _ => part.nested().iter().any(|body| has_computed_equation(body)),
    })
}

fn columns(key: Var, source: &Atom) -> Vec<Term> {
    std::iter::once(key).chain(source.vars().collect::<VarSet>()).map(Term::Var).collect()
}

/// Makes one atom, at any depth, read the copy. Gives that atom as it was, and the value to compute.
fn redirect(
    body: &mut [Part],
    given: &VarSet,
    copy: (&Predicate, Var),
    scope: &dyn Scope,
) -> Option<(Atom, Expr)> {
    for at in 0..body.len() {
        let Part::Compare(Comparison::Equal, left, right) = body[at].clone() else { continue };
        for (known, value) in [(&left, &right), (&right, &left)] {
            if let Some((position, source)) = source_of(value, known, body, given, scope) {
                body[position] = atom(copy.0, columns(copy.1, &source));
                body[at] = Part::Compare(Comparison::Equal, Expr::Term(Term::Var(copy.1)), known.clone());
                return Some((source, value.clone()));
            }
        }
    }
    body.iter_mut().find_map(|part| {
        let (outer, bodies) = match part {
            Part::Not { outer, body } => (&*outer, std::slice::from_mut(body)),
            Part::Aggregate(aggregate) => (&aggregate.group, &mut aggregate.branches[..]),
            _ => return None,
        };
        bodies.iter_mut().find_map(|body| redirect(body, &outer.iter().copied().collect(), copy, scope))
    })
}

/// The atom that `value` is computed from, if only its equation with `known` leads to that atom.
fn source_of(
    value: &Expr,
    known: &Expr,
    body: &[Part],
    given: &VarSet,
    scope: &dyn Scope,
) -> Option<(usize, Atom)> {
    let atoms = || body.iter().enumerate().filter_map(|(at, part)| Some((at, part.as_atom()?)));
    // A lone variable can be computed and then looked up, unless the join has to start from it.
    let is_seed =
        |var| atoms().any(|(_, atom)| atom.predicate == SEED && atom.terms.contains(&Term::Var(var)));
    let is_needed = match known.var() {
        Some(var) => given.contains(var) || (is_seed(var) && scope.len(&SEED) >= FEWEST_SEEDS),
        None => known.vars().iter().next().is_some(),
    };
    let inputs = value.vars();
    (is_needed && matches!(value, Expr::Call(..)) && inputs.iter().next().is_some() && !has_parameter(value))
        .then_some(())?;
    let is_general = |atom: &Atom| atom.predicate != SEED && !atom.terms.iter().any(Term::is_parameter);
    let (at, source) =
        atoms().find(|(_, atom)| is_general(atom) && inputs.is_subset(&atom.vars().collect()))?;
    let mut linked: VarSet = source.vars().collect();
    for (_, atom) in atoms().chain(atoms()) {
        if atom.vars().any(|var| linked.contains(var)) {
            linked.extend(atom.vars());
        }
    }
    let is_apart = !known.vars().iter().chain(given.iter()).any(|var| linked.contains(var));
    (is_apart && scope.len(&source.predicate) >= FEWEST_TO_COPY).then(|| (at, source.clone()))
}

fn has_parameter(expr: &Expr) -> bool {
    match expr {
        Expr::Term(term) => term.is_parameter(),
        Expr::Call(_, arguments) => arguments.iter().any(has_parameter),
    }
}
