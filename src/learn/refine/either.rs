//! Ourston and Mooney's EITHER: abduction finds the rules at fault, and induction mends them.
//!
//! Each step makes the one repair that gains the most. A bit of change has a price in rows, which falls until the
//! theory fits, or until repairs only fit noise.

use super::change::{Assumptions, Given, Slot, taken_by_others};
use crate::learn::effort::Effort;
use crate::learn::table::{Rows, both};
use crate::learn::theory::rules::{Literal, Rule, Theory, Truth};
use std::collections::BTreeMap;

/// At this price, any one change pays if it puts one row right.
const LEAST_PRICE: f64 = 0.03;
/// The search ends when the description has grown this many bits past its least.
const PATIENCE: f64 = 48.0;
/// So many of the commonest explanations of a rule's failures are tried.
const MOST_EXPLANATIONS: usize = 6;
const MOST_ADDED: usize = 8;
/// A smaller gain may be rounding.
const LEAST_GAIN: f64 = 1e-6;

/// Which repair comes first.
#[derive(Clone, Copy, PartialEq)]
enum Order {
    Greatest,
    /// The one that gains the most for each bit of change.
    Smallest,
    /// The greatest of those that add no rule, and at most one condition.
    Modest,
}

/// An early repair can hide a simpler one, so several orders are tried, and the shortest description wins.
pub fn refine(given: &Given, effort: &Effort) -> Theory {
    let mut best = (given.theory.clone(), given.description_length(given.theory));
    for order in [Order::Modest, Order::Smallest, Order::Greatest] {
        let found = search(order, given, effort);
        if found.1 < best.1 {
            best = found;
        }
    }
    best.0
}

/// The theory with the shortest description on the way, and its length.
fn search(order: Order, given: &Given, effort: &Effort) -> (Theory, f64) {
    let mut theory = given.theory.clone();
    let mut best = (theory.clone(), given.description_length(&theory));
    let levels = libm::log2(given.cases.len() as f64 / 4.0).max(1.0) as u32;
    for level in (0..levels).rev() {
        let price = LEAST_PRICE * f64::from(1u32 << level);
        while let Some(better) = repaired(&theory, order, price, given, effort) {
            theory = better;
            let length = given.description_length(&theory);
            if length <= best.1 {
                best = (theory.clone(), length);
            } else if length > best.1 + PATIENCE && level + 3 < levels {
                return best;
            }
        }
        effort.advance(1.0 / (3 * levels) as f32);
    }
    best
}

/// The theory with its best repair, if any pays.
fn repaired(theory: &Theory, order: Order, price: f64, given: &Given, effort: &Effort) -> Option<Theory> {
    let (assumptions, mut repairs) = (Assumptions::new(theory, given.cases), Vec::new());
    let (never, most_added) = (Rule::never(), if order == Order::Modest { 1 } else { MOST_ADDED });
    for (concept, rules) in theory.concepts.iter().enumerate() {
        let (stakes, offered) = (assumptions.stakes(concept), theory.offered(concept, given.cases));
        for (at, rule) in rules.iter().chain((order != Order::Modest).then_some(&never)).enumerate() {
            effort.goes_on().then_some(())?;
            let (slot, truth) = ((concept, at), &assumptions.truth);
            let stakes = Stakes::new(&stakes, &taken_by_others(theory, slot, truth));
            let mender = Mender { given, slot, truth, stakes, offered: &offered, price, most_added };
            let (mended, worth) = mender.best(rule);
            let (gain, bits) =
                (worth - mender.worth(rule), given.bits(slot, &mended) - given.bits(slot, rule));
            let rank = match order {
                Order::Greatest | Order::Modest => gain,
                Order::Smallest => gain / bits.max(1.0),
            };
            repairs.extend((gain > LEAST_GAIN).then_some((rank, slot, mended)));
        }
    }
    repairs.sort_by(|a, b| b.0.total_cmp(&a.0));
    let cost = assumptions.loss() + price * given.all_bits(theory);
    repairs.into_iter().take_while(|_| effort.goes_on()).find_map(|(_, (concept, at), rule)| {
        let mut repaired = theory.clone();
        let rules = &mut repaired.concepts[concept];
        rules.resize(rules.len().max(at + 1), Rule::never());
        rules[at] = rule;
        // The stakes take no account of rows that only come nearer, or go further.
        let now = Assumptions::new(&repaired, given.cases).loss() + price * given.all_bits(&repaired);
        (now < cost - LEAST_GAIN).then_some(repaired)
    })
}

/// The rows on which a rule decides, by what it gains to fire on them.
struct Stakes(Vec<(f64, Rows)>);

impl Stakes {
    fn new(stakes: &[f64], taken: &Rows) -> Stakes {
        let mut groups = BTreeMap::new();
        for row in taken.zeroes().filter(|&row| stakes[row] != 0.0) {
            groups
                .entry(stakes[row].to_bits())
                .or_insert_with(|| Rows::with_capacity(stakes.len()))
                .insert(row);
        }
        Stakes(groups.into_iter().map(|(stake, rows)| (f64::from_bits(stake), rows)).collect())
    }

    fn among(&self, rows: &Rows) -> Stakes {
        let groups = self.0.iter().map(|(stake, own)| (*stake, both(own.clone(), rows)));
        Stakes(groups.filter(|(_, rows)| !rows.is_clear()).collect())
    }

    /// What is won, and what is lost, by firing on these rows.
    fn of(&self, rows: &Rows) -> (f64, f64) {
        self.0.iter().fold((0.0, 0.0), |(won, lost), (stake, own)| {
            let sum = stake * own.intersection_count(rows) as f64;
            if *stake > 0.0 { (won + sum, lost) } else { (won, lost - sum) }
        })
    }
}

/// Looks for the best rule in one slot.
struct Mender<'a> {
    given: &'a Given<'a>,
    slot: Slot,
    truth: &'a Truth<'a>,
    stakes: Stakes,
    offered: &'a [Literal],
    price: f64,
    most_added: usize,
}

impl Mender<'_> {
    fn worth(&self, rule: &Rule) -> f64 {
        let (won, lost) = self.stakes.of(&self.truth.rule(rule));
        won - lost - self.price * self.given.bits(self.slot, rule)
    }

    fn best(&self, rule: &Rule) -> (Rule, f64) {
        let original = self.given.rule(self.slot);
        let start = if rule.is_never() { original.cloned().unwrap_or_default() } else { rule.clone() };
        let mut candidates = vec![Rule::never()];
        for base in [start.clone()].into_iter().chain(self.generalizations(&start)) {
            self.specialize(base, &mut candidates);
        }
        // An earlier repair may have become needless.
        let lost = original.iter().flat_map(|it| &it.all).filter(|it| !start.all.contains(it));
        candidates.extend(lost.map(|&literal| Rule::of([&start.all[..], &[literal]].concat())));
        candidates
            .extend(start.all.iter().map(|literal| without(&start, &[*literal])).chain(original.cloned()));
        let better = |best: (Rule, f64), rule: Rule| {
            let worth = self.worth(&rule);
            if worth > best.1 { (rule, worth) } else { best }
        };
        candidates.into_iter().fold((rule.clone(), self.worth(rule)), better)
    }

    /// The rule less the conditions that would have to be assumed for it to fire on a row that needs it.
    fn generalizations(&self, rule: &Rule) -> Vec<Rule> {
        let mut explanations = BTreeMap::<Vec<Literal>, f64>::new();
        for (stake, rows) in self.stakes.0.iter().filter(|(stake, _)| *stake > 0.0) {
            for row in rows.difference(&self.truth.rule(rule)) {
                let assumed = rule.all.iter().copied().filter(|&it| !self.truth.holds(it, row));
                *explanations.entry(assumed.collect()).or_default() += stake;
            }
        }
        let mut explanations = Vec::from_iter(explanations);
        explanations.sort_by(|a, b| (b.1 / b.0.len() as f64).total_cmp(&(a.1 / a.0.len() as f64)));
        explanations.iter().take(MOST_EXPLANATIONS).map(|(assumed, _)| without(rule, assumed)).collect()
    }

    /// Adds conditions by their information gain, as ID3 would on one path, and gives each stage on the way.
    fn specialize(&self, mut rule: Rule, candidates: &mut Vec<Rule>) {
        candidates.push(rule.clone());
        for _ in 0..self.most_added {
            let rows = self.truth.rule(&rule);
            let stakes = self.stakes.among(&rows);
            let (won, lost) = stakes.of(&rows);
            if won == 0.0 || lost == 0.0 {
                return;
            }
            let [mut informative, mut gainful] = [(None, 0.0); 2];
            for &literal in self.offered {
                let (kept, left) = stakes.of(self.truth.atom(literal.atom));
                if kept == 0.0 || left == lost {
                    continue;
                }
                let information = kept * libm::log2(kept / (kept + left) * (won + lost) / won);
                for (best, score) in
                    [(&mut informative, information), (&mut gainful, kept - left - won + lost)]
                {
                    if score > best.1 {
                        *best = (Some(literal), score);
                    }
                }
            }
            candidates.extend(gainful.0.map(|literal| Rule::of([&rule.all[..], &[literal]].concat())));
            let Some(literal) = informative.0 else { return };
            rule.all.push(literal);
            candidates.push(rule.clone());
        }
    }
}

fn without(rule: &Rule, dropped: &[Literal]) -> Rule {
    Rule::of(rule.all.iter().copied().filter(|literal| !dropped.contains(literal)).collect())
}
