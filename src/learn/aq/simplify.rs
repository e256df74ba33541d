//! Makes rules fewer and shorter (AQ9), without changing what they say of any row of the table.

use super::standing::{Standing, verdict};
use crate::learn::effort::Effort;
use crate::learn::rule::{Condition, Rule, Test};
use crate::learn::table::{Class, Table};

struct Simplifier<'a> {
    table: &'a Table,
    effort: &'a Effort<'a>,
    rules: Vec<Standing>,
    verdicts: Vec<Vec<Class>>,
}

pub fn simplify(rules: Vec<Standing>, table: &Table, effort: &Effort) -> Vec<Standing> {
    let rows = (0..table.len()).take_while(|row| row % 256 != 0 || effort.goes_on());
    let verdicts = rows.map(|row| verdict(&rules, row)).collect();
    let mut simplifier = Simplifier { table, effort, rules, verdicts };
    let mut is_changed = true;
    while std::mem::take(&mut is_changed) {
        for at in (0..simplifier.rules.len()).rev().take_while(|_| effort.goes_on()) {
            is_changed |= simplifier.simplify(at);
        }
    }
    simplifier.rules
}

impl Simplifier<'_> {
    /// A rule that no row matches stays, as the table tells nothing about it, and so does a last resort.
    fn simplify(&mut self, at: usize) -> bool {
        let standing = self.rules[at].clone();
        let is_tried = |rule: &&Rule| !rule.conditions.is_empty() && !standing.rows().is_clear();
        let Some(rule) = standing.rule.as_ref().filter(is_tried) else { return false };
        if self.replace(at, None) {
            return true;
        }
        let shorter = |left_out: usize| {
            let mut shorter = rule.clone();
            shorter.conditions.remove(left_out);
            shorter
        };
        // A rule that takes in another's rows makes that one needless.
        let joined: Vec<Rule> =
            self.rules.iter().filter_map(|other| joined(rule, other.rule.as_ref()?)).collect();
        let mut candidates = (0..rule.conditions.len()).map(shorter).chain(joined);
        candidates.any(|rule| self.replace(at, Some(standing.reworded(rule, self.table))))
    }

    fn replace(&mut self, at: usize, new: Option<Standing>) -> bool {
        let changed = &self.rules[at].rows() ^ &new.as_ref().map(Standing::rows).unwrap_or_default();
        let end = at + usize::from(new.is_some());
        let old: Vec<_> = self.rules.splice(at..=at, new).collect();
        let is_same = self.effort.goes_on()
            && changed.ones().all(|row| verdict(&self.rules, row) == self.verdicts[row]);
        if !is_same {
            self.rules.splice(at..end, old);
        }
        is_same
    }
}

/// One rule for two that differ only in the values that they allow in one column, if it is wider than `own`.
fn joined(own: &Rule, other: &Rule) -> Option<Rule> {
    let apart = |a: &'_ Rule, b: &'_ Rule| -> Vec<usize> {
        (0..a.conditions.len()).filter(|&at| !b.conditions.contains(&a.conditions[at])).collect()
    };
    let ([at], [other_at]) =
        (<[usize; 1]>::try_from(apart(own, other)).ok()?, <[usize; 1]>::try_from(apart(other, own)).ok()?);
    let (
        Condition { attribute, test: Test::Among(codes) },
        Condition { attribute: same, test: Test::Among(more) },
    ) = (&own.conditions[at], &other.conditions[other_at])
    else {
        return None;
    };
    let mut all = [&codes[..], more].concat();
    all.sort_unstable();
    all.dedup();
    let mut joined =
        (own.class == other.class && attribute == same && all.len() > codes.len()).then(|| own.clone())?;
    joined.conditions[at].test = Test::Among(all);
    Some(joined)
}
