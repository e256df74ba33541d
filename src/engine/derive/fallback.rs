//! `else` rules: each tier gives only the keys that the tiers before it have left open.

use crate::engine::scope::atom;
use crate::program::plain::{Definition, Merge, Part, Rule, Term, Var, VarSet};

/// A rule's body with, for an `else`, the condition that its own relation has no fact with its key as yet.
pub fn guarded_body(rule: &Rule, definition: &Definition) -> Vec<Part> {
    let mut body = rule.body.clone();
    if definition.merge == Merge::Fallback && rule.tier > 0 {
        let mut terms = rule.head.terms.clone();
        let any_value = terms.pop().map(|_| Term::Var(Var(rule.variables.len() as u32)));
        let outer = terms.iter().filter_map(Term::var).collect::<VarSet>().iter().collect();
        body.push(Part::Not {
            outer,
            body: vec![atom(&rule.head.predicate, terms.into_iter().chain(any_value))],
        });
    }
    body
}
