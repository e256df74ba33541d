//! Which stored patterns are worth trying: first on their own, and then in each place of an alignment.

use super::super::{Symbol, budget::Budget, rank};
use super::score::{REPLACED, discount};
use super::store::RAW_BITS;
use super::{Store, overlap::overlaps};
use foldhash::HashMap;
use std::rc::Rc;

/// The symbols on either side of a place. An end of the alignment has none.
pub type Sides = (Option<Symbol>, Option<Symbol>);

pub struct Openings<'a> {
    store: &'a Store<'a>,
    budget: &'a Budget<'a>,
    length: usize,
    overlaps: Vec<usize>,
    /// The most patterns to try in one place.
    most: usize,
    is_open: HashMap<Sides, bool>,
    fillers: HashMap<Sides, Rc<[usize]>>,
    /// Whether a pattern that might have matched more was left untried.
    pub is_narrowed: bool,
}

impl<'a> Openings<'a> {
    pub fn new(new: &[Symbol], store: &'a Store, most: usize, budget: &'a Budget) -> Self {
        let (overlaps, (is_open, fillers)) = (overlaps(new, store, budget), Default::default());
        Openings { store, budget, length: new.len(), overlaps, most, is_open, fillers, is_narrowed: false }
    }

    /// The patterns that promise most alone, and for each size of overlap the best that others can be tied to.
    pub fn seeds(&mut self) -> Vec<usize> {
        let (store, longest) =
            (self.store, self.store.patterns.iter().map(|it| it.0.len()).max().unwrap_or(0));
        let occurrences = |symbol| store.holders(symbol as Symbol).len() as f64;
        let weighed = |(sum, weight), (symbol, price): (usize, &super::store::Price)| {
            (sum + price.unmatched * occurrences(symbol), weight + occurrences(symbol))
        };
        let (sum, weight) = store.prices.iter().enumerate().fold((0.0, 0.0), weighed);
        // The usual price of leaving 0, 1, 2 … symbols of a row unmatched.
        let mut prices = vec![0.0];
        (0..longest).for_each(|place| prices.push(prices[place] + discount(place) * sum / weight));

        let (mut alone, mut tied) = (Vec::new(), vec![Vec::new(); self.length + 1]);
        for (pattern, (symbols, _)) in store.patterns.iter().enumerate() {
            let overlap = self.overlaps[pattern];
            if overlap == 0 {
                continue;
            }
            let (extra, missing) = (self.length - overlap, symbols.len() - overlap);
            let unmatched =
                prices[missing.saturating_sub(extra)] * (1.0 - REPLACED) + prices[missing] * REPLACED;
            let key = (rank(RAW_BITS * extra as f64 + unmatched - store.frequency_bits[pattern]), pattern);
            alone.push(key);
            if places(symbols).any(|sides| self.is_open(sides)) {
                tied[overlap].push((rank(prices[missing] - store.frequency_bits[pattern]), pattern));
            }
        }
        let mut seeds = least(alone, self.most);
        seeds.extend(tied.into_iter().rev().flat_map(|keys| least(keys, self.most / 4)));
        let mut seen = foldhash::HashSet::default();
        seeds.retain(|&pattern| seen.insert(pattern));
        seeds
    }

    /// Whether some pattern could put symbols there.
    pub fn is_open(&mut self, sides: Sides) -> bool {
        if ![sides.0, sides.1].into_iter().flatten().all(|symbol| self.store.can_link(symbol)) {
            return false;
        }
        let (store, budget) = (self.store, self.budget);
        *self.is_open.entry(sides).or_insert_with(|| fitting(sides, store, budget).next().is_some())
    }

    /// Those patterns. Of too many, it keeps the ones with slots, then the ones most like the new pattern.
    pub fn fillers(&mut self, sides: Sides) -> Rc<[usize]> {
        if let Some(known) = self.fillers.get(&sides) {
            return Rc::clone(known);
        }
        let (store, mut keys) = (self.store, Vec::new());
        for pattern in fitting(sides, store, self.budget) {
            let (symbols, overlap) = (store.patterns.get(pattern), self.overlaps[pattern]);
            let has_slot = symbols.array_windows().any(|&[a, b]| self.is_open((Some(a), Some(b))));
            let (is_idle, rarity) = (overlap == 0 && !has_slot, rank(-store.frequency_bits[pattern]));
            keys.push(((is_idle, !has_slot, symbols.len() - overlap, rarity), pattern));
        }
        self.is_narrowed |= keys.iter().filter(|((is_idle, ..), _)| !is_idle).count() > self.most;
        Rc::clone(self.fillers.entry(sides).or_insert(least(keys, self.most).into()))
    }
}

/// The places before, between and after some symbols.
pub fn places(symbols: &[Symbol]) -> impl Iterator<Item = Sides> {
    (0..=symbols.len()).map(|at| (at.checked_sub(1).map(|before| symbols[before]), symbols.get(at).copied()))
}

/// The patterns that have both sides, with something between them.
fn fitting<'a>((left, right): Sides, store: &'a Store, budget: &'a Budget) -> impl Iterator<Item = usize> {
    let holders = [left, right].into_iter().flatten().map(|symbol| store.holders(symbol));
    let holders = holders.min_by_key(|holders| holders.len()).unwrap_or_default();
    holders.iter().map(|&pattern| pattern as usize).filter(move |&pattern| {
        let symbols = store.patterns.get(pattern);
        let start = left.map_or(Some(0), |left| Some(symbols.iter().position(|&it| it == left)? + 1));
        let end = right.map_or(Some(symbols.len()), |right| symbols.iter().rposition(|&it| it == right));
        budget.spend(symbols.len()) && start.zip(end).is_some_and(|(start, end)| start < end)
    })
}

/// The patterns with the least keys, in their order.
fn least<Key: Ord>(mut keys: Vec<(Key, usize)>, most: usize) -> Vec<usize> {
    if keys.len() > most {
        keys.select_nth_unstable(most);
        keys.truncate(most);
    }
    keys.sort_unstable();
    keys.into_iter().map(|(_, pattern)| pattern).collect()
}
