//! Whether one rule gives all that another does.

use super::idle::{bound, positions};
use crate::program::plain::{Collection, Expr, Part, Rule, Term, Var};
use std::collections::{HashMap, HashSet};

/// How many pairs of parts are tried for one pair of rules.
const MAX_TRIALS: usize = 10_000;
/// Longer bodies are not looked at.
const MAX_PARTS: usize = 100;

/// A term of the special rule for each variable of the general one.
#[derive(Clone, Default)]
struct Substitution<'a>(HashMap<Var, &'a Term>);

/// Whether some substitution makes the heads equal, and each part of `general` follow from one of `special`.
pub(in crate::program) fn subsumes(general: &Rule, special: &Rule) -> bool {
    let mut start = Substitution::default();
    let mut parts: Vec<&Part> = general.body.iter().collect();
    parts.sort_by_key(|part| !matches!(part, Part::Atom(_)));
    parts.len() <= MAX_PARTS
        && start.terms(&general.head.terms, &special.head.terms)
        && start.extends(&parts, &special.body, &mut { MAX_TRIALS })
}

impl<'a> Substitution<'a> {
    fn extends(&self, general: &[&Part], special: &'a [Part], trials: &mut usize) -> bool {
        let Some((first, rest)) = general.split_first() else { return true };
        special.iter().any(|part| {
            let mut next = self.clone();
            *trials = trials.saturating_sub(1);
            *trials > 0 && next.follows(first, part) && next.extends(rest, special, trials)
        })
    }

    fn follows(&mut self, general: &Part, special: &'a Part) -> bool {
        if let (Some(wide), Some(narrow)) = (bound(general), bound(special)) {
            let is_wider =
                positions(wide.2, narrow.2).all(|[a, b]| wide.1.accepts(a) || !narrow.1.accepts(b));
            return is_wider && wide.2.kind() == narrow.2.kind() && self.term(wide.0, narrow.0);
        }
        match (general, special) {
            (Part::Atom(a), Part::Atom(b)) => a.predicate == b.predicate && self.terms(&a.terms, &b.terms),
            (Part::Compare(one, a, b), Part::Compare(other, c, d)) => {
                one == other && self.expr(a, c) && self.expr(b, d)
            }
            (Part::Member(a, Collection::List(b)), Part::Member(c, Collection::List(d))) => {
                self.term(a, c) && self.expr(b, d)
            }
            (Part::Not { outer, body }, Part::Not { outer: shared, body: other }) => {
                let ([one @ Part::Atom(atom)], [other]) = (&body[..], &other[..]) else { return false };
                let locals: HashSet<Var> = atom.vars().filter(|var| !outer.contains(var)).collect();
                self.follows(one, other) && {
                    // Its own variables must be as free as before.
                    let images =
                        locals.iter().filter_map(|var| self.0[var].var()).filter(|var| !shared.contains(var));
                    images.collect::<HashSet<_>>().len() == locals.len()
                }
            }
            _ => false,
        }
    }

    fn expr(&mut self, general: &Expr, special: &'a Expr) -> bool {
        match (general, special) {
            (Expr::Term(a), Expr::Term(b)) => self.term(a, b),
            (Expr::Call(one, a), Expr::Call(other, b)) => {
                one == other && a.len() == b.len() && a.iter().zip(b).all(|(a, b)| self.expr(a, b))
            }
            _ => false,
        }
    }

    fn terms(&mut self, general: &[Term], special: &'a [Term]) -> bool {
        general.iter().zip(special).all(|(a, b)| self.term(a, b))
    }

    fn term(&mut self, general: &Term, special: &'a Term) -> bool {
        general.var().map_or(general == special, |var| *self.0.entry(var).or_insert(special) == special)
    }
}
