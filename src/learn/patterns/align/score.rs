//! How many bits an alignment saves.

use super::super::Symbol;
use super::store::RAW_BITS;
use super::{Alignment, Store};

/// For each stretch of the new pattern that is skipped between two hits.
const GAP_BITS: f64 = 1.0;
/// For each hit but one that a row shares with another. Such rows are alternatives rather than parts of one whole.
const SHARED_HIT_BITS: f64 = 6.0;
// An unmatched symbol of the new pattern saves these bits all the same, if what is around it gives it away.
const REPEATED_BITS: f64 = 14.0;
const SWAPPED_BITS: f64 = 14.0;
// An unmatched stored symbol costs these shares of its price, if another stands in its place or it is a repeat.
pub const REPLACED: f64 = 0.125;
const REPEATED: f64 = 0.7;

#[derive(Clone, Copy)]
pub struct Score {
    /// The size of the code.
    pub code: f64,
    pub saved: f64,
}

/// The share of its price that a row pays for its dearest unmatched symbol, its second dearest, and so on. It falls,
/// so that a few symbols can call up a long pattern.
pub fn discount(place: usize) -> f64 {
    if place < 2 { 1.0 - 0.2 * place as f64 } else { 1.0 / (place + 1) as f64 }
}

/// What an alignment leaves unmatched, on both sides.
pub struct Leftovers {
    /// The price of each column.
    pub prices: Vec<f64>,
    /// The bits of the new pattern that need not be spelt out.
    spared: f64,
}

impl Leftovers {
    pub fn of(alignment: &Alignment, new: &[Symbol], store: &Store) -> Self {
        let columns = &alignment.columns;
        let price = |at: usize| match columns[at] {
            column if !column.is_unmatched() => 0.0,
            column if is_repeat(at, |at| Some(columns.get(at)?.symbol)) => {
                store.price(column.symbol).unmatched * REPEATED
            }
            column => store.price(column.symbol).unmatched,
        };
        let mut prices: Vec<f64> = (0..columns.len()).map(price).collect();
        let mut spared = RAW_BITS * alignment.hits().count() as f64;
        for gap in alignment.gaps(new.len()).filter(|gap| !gap.new.is_empty()) {
            if gap.new.start > 0 && gap.new.end < new.len() {
                spared -= GAP_BITS;
            }
            let mut facing = gap.columns.clone().filter(|&at| columns[at].is_unmatched());
            for position in gap.new.clone() {
                // The columns just beyond the hits on either side.
                let beyond = [
                    gap.columns.start.checked_sub(2).filter(|_| position == gap.new.start),
                    Some(gap.columns.end + 1).filter(|_| position + 1 == gap.new.end),
                ];
                let is_its_own = |&at: &usize| {
                    columns.get(at).is_some_and(|it| it.symbol == new[position]) && prices[at] > 0.0
                };
                if let Some(at) = beyond.into_iter().flatten().find(is_its_own) {
                    prices[at] = 0.0;
                    spared += SWAPPED_BITS;
                } else if let Some(at) = facing.next() {
                    prices[at] *= REPLACED;
                } else if is_repeat(position, |at| new.get(at).copied()) {
                    spared += REPEATED_BITS;
                }
            }
        }
        Leftovers { prices, spared }
    }

    /// Each row pays to be chosen among the patterns that have its rarest matched symbol, for its cheapest link to
    /// another row, and for its unmatched symbols.
    pub fn score(&self, alignment: &Alignment, store: &Store) -> Score {
        // Rows that agree on a symbol spare only as much of its price as it is not one to meet by chance.
        let agreed = alignment.columns.iter().filter(|column| column.rows > 1 && column.hit.is_none());
        let mut code: f64 =
            agreed.map(|it| store.price(it.symbol)).map(|it| it.chance.min(it.unmatched)).sum();
        let mut unmatched = Vec::new();
        for (pattern, cells) in alignment.rows(store.patterns) {
            let (mut holders, mut link, mut shared) = (f64::INFINITY, None::<f64>, 0u32);
            for &at in cells {
                let (column, price) = (alignment.columns[at], store.price(alignment.columns[at].symbol));
                if column.is_unmatched() {
                    unmatched.push(self.prices[at]);
                } else {
                    holders = holders.min(price.holders);
                }
                if column.rows > 1 {
                    link = Some(link.map_or(price.link, |least| least.min(price.link)));
                }
                if column.rows > 1 && column.hit.is_some() {
                    (code, shared) = (code + price.chance, shared + 1);
                }
            }
            unmatched.sort_unstable_by(|a, b| b.total_cmp(a));
            code += holders - store.frequency_bits[pattern] + link.unwrap_or(0.0);
            code += SHARED_HIT_BITS * f64::from(shared.saturating_sub(1));
            code += unmatched.drain(..).enumerate().map(|(place, bits)| bits * discount(place)).sum::<f64>();
        }
        Score { code, saved: self.spared - code }
    }
}

fn is_repeat(at: usize, symbol: impl Fn(usize) -> Option<Symbol>) -> bool {
    symbol(at) == symbol(at + 1) || symbol(at) == at.checked_sub(1).and_then(&symbol)
}
