//! Multiple alignment: encodes a new pattern in terms of stored ones.

mod alignment;
mod draw;
mod hits;
mod joins;
mod openings;
mod overlap;
mod score;
mod search;
mod store;

pub use alignment::Alignment;
pub use draw::{Drawing, Layout};
pub use store::Store;

use super::{Symbol, budget::Budget};
use score::Score;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Copy)]
pub struct Bounds {
    /// How many alignments are given.
    pub best: usize,
    /// How many are extended for each number of matched symbols.
    pub beam: usize,
    /// The most stored patterns in one.
    pub rows: usize,
    pub steps: usize,
}

impl Default for Bounds {
    fn default() -> Self {
        Bounds { best: 5, beam: 64, rows: 500, steps: 1_000_000_000 }
    }
}

/// A bound that may have kept a better alignment from being found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Bound {
    Beam,
    Rows,
    Steps,
}

pub struct Ranked {
    pub alignment: Alignment,
    /// The bits by which the new pattern is compressed.
    pub saved: f64,
    pub absolute: f64,
    /// Its share among the rivals of the best alignment, or 0 if it is not one.
    pub relative: f64,
}

pub struct Found {
    pub best: Vec<Ranked>,
    /// Each symbol that a rival infers, with the share of those that do.
    pub inferred: BTreeMap<Symbol, f64>,
    pub reached: BTreeSet<Bound>,
}

/// A symbol of `new` need not occur in the store.
pub fn align(new: &[Symbol], store: &Store, bounds: Bounds, goes_on: &dyn Fn() -> bool) -> Found {
    let (found, reached) = search::run(new, store, bounds, &Budget::new(bounds.steps, goes_on));
    let shares = shares(&found);
    let mut inferred = BTreeMap::new();
    for ((alignment, _), &share) in found.iter().zip(&shares).filter(|&(_, &share)| share > 0.0) {
        for symbol in BTreeSet::from_iter(alignment.inferred()) {
            *inferred.entry(symbol).or_default() += share;
        }
    }
    let ranked = |((alignment, score), relative): ((Alignment, Score), f64)| Ranked {
        alignment,
        saved: score.saved,
        absolute: libm::exp2(-score.code),
        relative,
    };
    Found { best: found.into_iter().zip(shares).take(bounds.best).map(ranked).collect(), inferred, reached }
}

/// The rivals match the same symbols as the best. One that is only a part of a better one is no alternative to it.
fn shares(found: &[(Alignment, Score)]) -> Vec<f64> {
    let Some((best, best_score)) = found.first() else { return Vec::new() };
    let mut rivals: Vec<(&Alignment, Vec<usize>)> = Vec::new();
    let mut weights = vec![0.0; found.len()];
    for ((alignment, score), weight) in found.iter().zip(&mut weights) {
        let patterns = alignment.sorted_patterns();
        let is_part = |(whole, its_patterns): &(&Alignment, Vec<usize>)| {
            is_subsequence(&patterns, its_patterns) && is_subsequence(alignment.unified(), whole.unified())
        };
        if alignment.hits().eq(best.hits()) && !rivals.iter().any(is_part) {
            *weight = libm::exp2(best_score.code - score.code);
            rivals.push((alignment, patterns));
        }
    }
    let total: f64 = weights.iter().sum();
    weights.iter().map(|weight| weight / total).collect()
}

fn is_subsequence<T: PartialEq>(
    part: impl IntoIterator<Item = T>,
    whole: impl IntoIterator<Item = T>,
) -> bool {
    let mut whole = whole.into_iter();
    part.into_iter().all(|wanted| whole.any(|item| item == wanted))
}
