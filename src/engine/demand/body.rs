//! Passes bindings through a body, from part to part, and redirects its calls on the way.

use super::Rewriter;
use super::calls::Served;
use super::recursion::Recursion;
use crate::program::plain::{Atom, Expr, Part, Rule, Term, Var, VarSet};
use std::sync::Arc;

/// A stated relation of at most this many facts is as good a start as a constant.
const FEW_FACTS: usize = 64;

/// What narrows the matches of a body so far.
#[derive(Clone, Default)]
pub struct Known {
    pub parts: Vec<Part>,
    pub bound: VarSet,
    pub served: Vec<Served>,
}

/// Where a body stands.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub rule: &'a Arc<Rule>,
    /// Whether what it asks for may come to depend on what it is given.
    pub in_cycle: bool,
    /// Whether a copy that joined that cycle could read values that are not final.
    pub has_best: bool,
    pub is_query: bool,
    pub is_nested: bool,
}

impl Known {
    pub fn starting_from(part: Part) -> Known {
        Known { bound: part.vars(), parts: vec![part], served: Vec::new() }
    }

    pub fn has(&self, term: &Term) -> bool {
        term.var().is_none_or(|var| self.bound.contains(var))
    }

    fn add(&mut self, part: &Part) {
        self.bound.extend(part.vars());
        self.parts.push(part.clone());
    }
}

impl Rewriter<'_> {
    pub(super) fn query_rule(&mut self, rule: &Arc<Rule>) -> Arc<Rule> {
        if !rule.body.iter().flat_map(Part::atoms).any(|atom| self.may_copy(&atom.predicate).is_some()) {
            return Arc::clone(rule);
        }
        let setting = Setting { rule, in_cycle: false, has_best: false, is_query: true, is_nested: false };
        Arc::new(Rule { body: self.body(&rule.body, Known::default(), setting, None), ..Rule::clone(rule) })
    }

    /// The same parts, with the calls that can be narrowed reading copies.
    pub(super) fn body(
        &mut self,
        parts: &[Part],
        mut known: Known,
        setting: Setting,
        mut recursion: Option<&mut Recursion>,
    ) -> Vec<Part> {
        let mut parts = parts.to_vec();
        let mut waiting: Vec<usize> = (0..parts.len()).filter(|&at| parts[at].nested().is_empty()).collect();
        // Which facts are computed decides which faults are met, so the written order must play no part.
        waiting.sort_by_cached_key(|&at| spelling(&parts[at], setting.rule));
        while let Some(at) = self.most_urgent(&parts, &waiting, &known, setting) {
            waiting.retain(|&other| other != at);
            let Part::Atom(atom) = &mut parts[at] else {
                known.add(&parts[at]);
                continue;
            };
            let narrows = atom.terms.iter().any(|term| known.has(term)) || self.is_a_start(atom, setting);
            match recursion.as_deref_mut().filter(|recursion| recursion.has(&atom.predicate)) {
                Some(recursion) => self.call_within(atom, &known, setting, recursion),
                None => self.call(atom, &mut known, setting),
            }
            if narrows {
                known.add(&parts[at]);
            }
        }
        let setting = Setting { is_nested: true, is_query: false, ..setting };
        for part in &mut parts {
            let bodies = match part {
                Part::Not { body, .. } => std::slice::from_mut(body),
                Part::Aggregate(aggregate) => &mut aggregate.branches[..],
                _ => continue,
            };
            bodies.iter_mut().for_each(|body| *body = self.body(body, known.clone(), setting, None));
        }
        parts
    }

    fn most_urgent(
        &self,
        parts: &[Part],
        waiting: &[usize],
        known: &Known,
        setting: Setting,
    ) -> Option<usize> {
        let ready = waiting.iter().filter_map(|&at| Some((self.urgency(&parts[at], known, setting)?, at)));
        ready.min_by_key(|&(urgency, _)| urgency).map(|(_, at)| at)
    }

    /// The lower, the sooner a part is taken; `None` if it is not taken, for now.
    fn urgency(&self, part: &Part, known: &Known, setting: Setting) -> Option<(u8, usize)> {
        let Part::Atom(atom) = part else {
            // In a cycle, new values could be asked for without end.
            let is_copy = matches!(part, Part::Compare(comparison, Expr::Term(_), Expr::Term(_)) if !comparison.is_ordering());
            let has_computed = known.parts.iter().any(|part| !matches!(part, Part::Atom(_)));
            let is_test = part.vars().is_subset(&known.bound);
            let is_safe = is_copy || (!setting.in_cycle && (!is_test || has_computed));
            return (is_safe && part.binds(&known.bound)).then_some((if is_test { 0 } else { 2 }, 0));
        };
        let free = atom.terms.iter().filter(|term| !known.has(term)).count();
        let is_ready = self.may_copy(&atom.predicate).is_none();
        Some(match (free < atom.terms.len(), is_ready) {
            (true, true) if free == 0 => (0, 0),
            (true, true) => (1, self.spread(atom, known)),
            (true, false) => (3, free),
            (false, _) if self.is_a_start(atom, setting) => {
                (4, self.database.stated(&atom.predicate).map_or(0, |facts| facts.len()))
            }
            (false, _) => (5, 0),
        })
    }

    /// About how many facts an atom has for each binding.
    fn spread(&self, atom: &Atom, known: &Known) -> usize {
        let Some(facts) = self.database.stated(&atom.predicate) else { return 0 };
        let bound = (0..atom.terms.len()).filter(|&column| known.has(&atom.terms[column]));
        bound.map(|column| facts.fan_out(column) as usize).min().unwrap_or(0)
    }

    /// Whether an atom narrows what follows, although nothing narrows it.
    fn is_a_start(&self, atom: &Atom, setting: Setting) -> bool {
        let is_few = || self.database.stated(&atom.predicate).is_some_and(|facts| facts.len() <= FEW_FACTS);
        let has_rules = self.database.program().stratum_of(&atom.predicate).is_some();
        !has_rules && !setting.in_cycle && !setting.is_nested && (setting.is_query || is_few())
    }
}

/// What tells a part from others, wherever in its body it stands.
fn spelling<'a>(part: &Part, rule: &'a Rule) -> impl Ord + use<'a> {
    let name = |var: Var| rule.variables.get(var.0 as usize);
    let Part::Atom(atom) = part else {
        let mut names: Vec<_> = part.vars().iter().map(|var| (name(var), None)).collect();
        names.sort_unstable();
        return (None, names);
    };
    let term = |term: &Term| match term {
        Term::Value(value) => (None, Some(value.clone())),
        _ => (term.var().and_then(name), None),
    };
    (Some(atom.predicate.clone()), atom.terms.iter().map(term).collect())
}
