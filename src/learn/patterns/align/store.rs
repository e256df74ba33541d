//! The stored patterns, and what each symbol tells about them.

use super::super::{Patterns, Symbol};

/// What a symbol of the new pattern takes when nothing encodes it.
pub const RAW_BITS: f64 = 32.0;
/// What a symbol adds to a code for each doubling of its occurrences.
const BITS_PER_DOUBLING: f64 = 1.5;
/// One missing letter is cheaper than a wrong one, and two are dearer.
const LETTER_BITS: f64 = 21.0;

pub struct Store<'a> {
    pub patterns: &'a Patterns,
    /// For each symbol, the patterns that have it.
    holders: Vec<Vec<u32>>,
    pub(super) prices: Vec<Price>,
    /// For each pattern, the logarithm of its frequency.
    pub(super) frequency_bits: Vec<f64>,
}

/// In bits.
pub(super) struct Price {
    /// The logarithm of the summed frequencies of the patterns that have the symbol.
    pub holders: f64,
    /// For leaving it unmatched. One that occurs once comes free with its pattern.
    pub unmatched: f64,
    /// For tying two rows by it. Letters meet by chance and are dear; the ends of a slot are free.
    pub link: f64,
    /// For each further use of it to tie rows: the same for a letter, and nothing for any other.
    pub chance: f64,
}

#[derive(Clone, Default)]
struct Census {
    frequency: f64,
    occurrences: usize,
    /// The occurrences between two other symbols, and those neighbours, as sets of their numbers modulo 64.
    inner: usize,
    before: u64,
    after: u64,
}

impl Census {
    fn price(&self, holders: usize, variety: u32) -> Price {
        let link = log(variety as usize) * log(self.inner);
        // A symbol that recurs within patterns is a letter, not an attribute, and is missed however few they are.
        let chance = if self.occurrences > holders { link } else { 0.0 };
        let unmatched = chance.min(LETTER_BITS).max(BITS_PER_DOUBLING * log(self.occurrences));
        Price { holders: libm::log2(self.frequency), unmatched, link, chance }
    }

    /// Among a few words a letter may keep the same neighbours by chance, and is a letter all the same.
    fn letter_price(&self) -> Price {
        let unmatched = LETTER_BITS.max(BITS_PER_DOUBLING * log(self.occurrences));
        Price { holders: libm::log2(self.frequency), unmatched, link: RAW_BITS, chance: RAW_BITS }
    }
}

fn log(count: usize) -> f64 {
    libm::log2(count.max(1) as f64)
}

/// For each symbol, how freely it mixes with the neighbour that it is most bound to. The two ends of a slot have
/// only each other, while `q` has `u`, which follows anything.
fn varieties(patterns: &Patterns, census: &[Census]) -> Vec<u32> {
    let sides: Vec<_> = census.iter().map(|it| (it.before.count_ones(), it.after.count_ones())).collect();
    let mut varieties = vec![u64::BITS; census.len()];
    for &[before, symbol, after] in patterns.iter().flat_map(|(symbols, _)| symbols.array_windows()) {
        let mixing = |first: Symbol, second: Symbol| sides[first as usize].1.max(sides[second as usize].0);
        let variety = &mut varieties[symbol as usize];
        *variety = mixing(before, symbol).min(mixing(symbol, after)).min(*variety);
    }
    varieties
}

/// Whether patterns of letters are plain words: some letter recurs in one, and most fill no slot.
fn are_words(patterns: &Patterns, census: &[Census], holders: &[Vec<u32>]) -> bool {
    let fills_slot = |symbols: &[Symbol]| {
        let &[first, .., last] = symbols else { return false };
        let (start, end) = (&census[first as usize], &census[last as usize]);
        start.after == bit(last) && end.before == bit(first)
    };
    census.iter().zip(holders).any(|(census, holders)| census.occurrences > holders.len())
        && 2 * patterns.iter().filter(|(symbols, _)| fills_slot(symbols)).count() < patterns.len()
}

fn bit(symbol: Symbol) -> u64 {
    1 << (symbol % u64::BITS)
}

impl<'a> Store<'a> {
    pub fn new(patterns: &'a Patterns, are_letters: bool) -> Self {
        let mut holders = vec![Vec::new(); patterns.alphabet()];
        let mut census = vec![Census::default(); holders.len()];
        for (pattern, (symbols, frequency)) in (0..).zip(patterns.iter()) {
            for &symbol in symbols {
                let (holders, census) = (&mut holders[symbol as usize], &mut census[symbol as usize]);
                census.occurrences += 1;
                if holders.last() != Some(&pattern) {
                    holders.push(pattern);
                    census.frequency += frequency;
                }
            }
            for &[before, symbol, after] in symbols.array_windows() {
                let census = &mut census[symbol as usize];
                census.inner += 1;
                census.before |= bit(before);
                census.after |= bit(after);
            }
        }
        let frequency_bits = patterns.iter().map(|(_, frequency)| libm::log2(frequency)).collect();
        let prices = if are_letters && are_words(patterns, &census, &holders) {
            census.iter().map(Census::letter_price).collect()
        } else {
            let facts = census.iter().zip(&holders).zip(varieties(patterns, &census));
            facts.map(|((census, holders), variety)| census.price(holders.len(), variety)).collect()
        };
        Store { patterns, holders, prices, frequency_bits }
    }

    pub fn holders(&self, symbol: Symbol) -> &[u32] {
        self.holders.get(symbol as usize).map_or(&[], Vec::as_slice)
    }

    pub(super) fn price(&self, symbol: Symbol) -> &Price {
        &self.prices[symbol as usize]
    }

    /// Both rows pay for a link, so one that is dearer than this cannot pay for itself by matching a symbol.
    pub(super) fn can_link(&self, symbol: Symbol) -> bool {
        self.price(symbol).link <= RAW_BITS / 2.0
    }
}
