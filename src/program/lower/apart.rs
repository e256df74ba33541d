//! Tells apart the matches of an `or` whose matches are counted.
//!
//! An aggregate compares matches by the variables that all branches have. So each branch copies what only it
//! knows, the rows in which its `_`s and locals stand, into variables that they all share.

use super::{Branches, Lowering, equal, union};
use crate::error::Span;
use crate::program::plain::{Atom, Part, Predicate, Term, Var, VarSet};
use crate::value::Value;
use indexmap::IndexSet;

/// Where a branch finds its own variables. Branches with equal origins can find one and the same match.
#[derive(PartialEq, Eq, Hash)]
struct Origins {
    relations: Vec<Predicate>,
    members: Vec<Var>,
}

impl Lowering<'_> {
    /// Runs `lower` with the matches of its `or`s told apart, or not.
    pub(super) fn counting<T>(&mut self, is_counted: bool, lower: impl FnOnce(&mut Self) -> T) -> T {
        let before = std::mem::replace(&mut self.is_counted, is_counted);
        let lowered = lower(self);
        self.is_counted = before;
        lowered
    }

    pub(super) fn tell_apart(&mut self, branches: &mut Branches, visible: &VarSet, span: Span) {
        let shared = union(self.common_variables(branches).into_iter().collect(), visible);
        let is_own = |var: &Var| self.variable(*var).is_written && !shared.contains(*var);
        let told: IndexSet<&Predicate> = (branches.iter().flat_map(|branch| atoms(branch)))
            .filter(|atom| atom.vars().any(|var| is_own(&var)))
            .map(|atom| &atom.predicate)
            .collect();
        // The locals of an inlined rule are no part of a match.
        let cell = |term: &Term| match term.var() {
            Some(var) if !self.variable(var).is_written => Term::Value(Value::Null),
            _ => term.clone(),
        };
        let mut seen = IndexSet::new();
        let key = |branch: &Vec<Part>| -> Vec<Term> {
            let mut rows: Vec<&Atom> = atoms(branch).filter(|atom| told.contains(&atom.predicate)).collect();
            rows.sort_by_key(|atom| &atom.predicate);
            let member = |part: &Part| if let Part::Member(item, _) = part { item.var() } else { None };
            let in_rows: VarSet = rows.iter().flat_map(|atom| atom.vars()).collect();
            let members: Vec<Var> = branch
                .iter()
                .filter_map(member)
                .filter(|var| is_own(var) && !in_rows.contains(*var))
                .collect();
            let relations = rows.iter().map(|atom| atom.predicate.clone()).collect();
            let (number, _) = seen.insert_full(Origins { relations, members: members.clone() });
            let cells = rows.iter().flat_map(|atom| &atom.terms).map(cell);
            let number = Term::Value((number as i64).into());
            [number].into_iter().chain(cells).chain(members.into_iter().map(Term::Var)).collect()
        };
        let keys: Vec<Vec<Term>> = branches.iter().map(key).collect();
        let Some(width) = keys.iter().map(Vec::len).max().filter(|&width| width > 1) else { return };
        // They stand last, so that an unbound variable is blamed rather than its copy.
        let copies: Vec<Var> = (0..width).map(|_| self.anonymous(Span { start: span.end, ..span })).collect();
        for (branch, key) in branches.iter_mut().zip(keys) {
            let padded = key.into_iter().chain(std::iter::repeat(Term::Value(Value::Null)));
            branch.extend(copies.iter().zip(padded).map(|(&copy, term)| equal(Term::Var(copy), term)));
        }
    }
}

fn atoms(branch: &[Part]) -> impl Iterator<Item = &Atom> {
    branch.iter().filter_map(|part| if let Part::Atom(atom) = part { Some(atom) } else { None })
}
