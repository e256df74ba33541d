//! How much each stored pattern has in common with the new one.

use super::super::{Symbol, budget::Budget};
use super::Store;

/// For each pattern, the length of the longest subsequence that it shares with `new`, found 64 positions at a time.
pub fn overlaps(new: &[Symbol], store: &Store, budget: &Budget) -> Vec<usize> {
    let words = new.len().div_ceil(64);
    // Where each symbol's set of positions starts in `masks`. The first set is empty.
    let (mut starts, mut masks) = (vec![0; store.prices.len()], vec![0u64; words]);
    for (position, &symbol) in new.iter().enumerate() {
        let Some(start) = starts.get_mut(symbol as usize) else { continue };
        if *start == 0 {
            *start = masks.len();
            masks.resize(masks.len() + words, 0);
        }
        masks[*start + position / 64] |= 1 << (position % 64);
    }
    let mut unused = vec![0u64; words];
    let overlap = |(symbols, _): (&[Symbol], f64)| {
        if !budget.spend(symbols.len() * words) {
            return 0;
        }
        unused.fill(u64::MAX);
        for &symbol in symbols {
            let mut carry = false;
            for (unused, mask) in unused.iter_mut().zip(&masks[starts[symbol as usize]..]) {
                let sum;
                (sum, carry) = unused.carrying_add(*unused & mask, carry);
                *unused = sum | (*unused & !mask);
            }
        }
        unused.iter().map(|word| word.count_zeros() as usize).sum()
    };
    store.patterns.iter().map(overlap).collect()
}
