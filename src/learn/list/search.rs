//! The search for one rule: grown greedily from several starts, and then changed one condition at a time.

use crate::learn::binned::{Binned, Item, Split, Tally};
use crate::learn::table::Rows;

/// A condition is chosen on no more rows than this for the rule, and as many against.
const MOST_LOOKED_AT: usize = 1_000;

/// What a rule should take and leave.
pub struct Search<'a, F> {
    pub binned: &'a Binned<'a>,
    /// The rows that matter. Those of them that are `wanted` count for a rule, and the others against.
    pub rows: Rows,
    pub wanted: &'a Rows,
    pub max_conditions: usize,
    /// The worth of a rule, from its tally and its length.
    pub worth: F,
}

#[derive(Clone)]
pub struct Candidate {
    pub splits: Vec<Split>,
    pub worth: f32,
}

impl<F: Fn(Tally, f32) -> f32> Search<'_, F> {
    /// The best of `width` attempts, each of which starts with another feature.
    pub fn find(&self, width: usize) -> Candidate {
        let (items, features) = (self.items(&[]), self.features());
        let mut starts: Vec<_> =
            self.binned.best_splits(&thinned(&items), &features, promise(Tally::of(&items))).collect();
        starts.sort_by(|a, b| b.score.total_cmp(&a.score));
        let mut best = Candidate { splits: Vec::new(), worth: (self.worth)(Tally::of(&items), 0.0) };
        for start in starts.into_iter().take(width) {
            let candidate = self.polish(self.grow(start.split));
            if candidate.worth > best.worth {
                best = candidate;
            }
        }
        best
    }

    /// Adds conditions until nothing counts against the rule, and keeps those up to where it was best.
    fn grow(&self, first: Split) -> Vec<Split> {
        let (mut splits, mut items, features) = (vec![first], self.items(&[first]), self.features());
        let mut best = (f32::MIN, 0);
        loop {
            let tally = Tally::of(&items);
            let worth = (self.worth)(tally, self.binned.length(&splits));
            if worth > best.0 {
                best = (worth, splits.len());
            }
            let is_hopeless = (self.worth)(Tally(tally.0, 0.0), self.binned.length(&splits) + 1.0) <= best.0;
            if is_hopeless || splits.len() >= self.max_conditions {
                break;
            }
            let Some(found) = self.binned.best_split(&thinned(&items), &features, promise(tally)) else {
                break;
            };
            self.binned.keep_passing(&mut items, found.split);
            splits.push(found.split);
        }
        splits.truncate(best.1);
        splits
    }

    /// Drops, replaces and adds conditions for as long as that helps.
    pub fn polish(&self, mut splits: Vec<Split>) -> Candidate {
        let features = self.features();
        let mut worth = (self.worth)(Tally::of(&self.items(&splits)), self.binned.length(&splits));
        let (mut at, mut unchanged) = (0, 0);
        while unchanged <= splits.len() {
            at %= splits.len() + 1;
            let mut changed = splits.clone();
            if at < splits.len() {
                changed.remove(at);
            }
            let (items, length) = (self.items(&changed), self.binned.length(&changed));
            let mut best = (self.worth)(Tally::of(&items), length);
            if changed.len() < self.max_conditions
                && let Some(found) =
                    self.binned.best_split(&items, &features, |tally, own| (self.worth)(tally, length + own))
                && found.score > best
            {
                changed.insert(at, found.split);
                best = found.score;
            }
            // The margin is above rounding errors, so that this ends.
            if best > worth + 1e-5 * worth.abs() && changed != splits {
                (splits, worth, unchanged) = (changed, best, 0);
            }
            unchanged += 1;
            at += 1;
        }
        Candidate { splits, worth }
    }

    fn items(&self, splits: &[Split]) -> Vec<Item> {
        let rows = self.binned.matching(splits, self.rows.clone());
        let mut items = Vec::with_capacity(rows.count_ones(..));
        let weights = &self.binned.weights;
        items.extend(rows.intersection(self.wanted).map(|row| Item { row, tally: Tally(weights[row], 0.0) }));
        items.extend(rows.difference(self.wanted).map(|row| Item { row, tally: Tally(0.0, weights[row]) }));
        items
    }

    fn features(&self) -> Vec<usize> {
        (0..self.binned.features.len()).collect()
    }
}

/// How far a condition raises precision, times what it keeps: like information gain, but without a logarithm.
fn promise(before: Tally) -> impl Fn(Tally, f32) -> f32 {
    let precision = before.0 / (before.0 + before.1);
    move |after, length| (after.0 - (precision * after.0 * (after.0 + after.1)).sqrt()) / (0.8 + 0.2 * length)
}

/// Enough of the rows for and of those against to choose a condition by.
fn thinned(items: &[Item]) -> Vec<Item> {
    let (wanted, unwanted) = items.split_at(items.partition_point(|item| item.tally.0 > 0.0));
    let mut kept = Vec::new();
    for side in [wanted, unwanted] {
        let step = side.len().div_ceil(MOST_LOOKED_AT).max(1);
        let heavier = |&Item { row, tally }: &Item| Item {
            row,
            tally: Tally(tally.0 * step as f32, tally.1 * step as f32),
        };
        kept.extend(side.iter().step_by(step).map(heavier));
    }
    kept
}
