//! Sequences of symbols, explained by compression: multiple alignment and grammar induction, after Wolff's SP61 and
//! SP70.

pub mod align;
mod budget;
pub mod grammar;

/// Symbols and patterns are numbered in the order of their values, so their numbers may break ties.
pub type Symbol = u32;

/// The most symbols in a pattern.
pub const LONGEST: usize = 5_000;

/// Sequences, each with how often it occurs.
#[derive(Default)]
pub struct Patterns {
    symbols: Vec<Symbol>,
    ends: Vec<usize>,
    frequencies: Vec<f64>,
}

impl Patterns {
    pub fn push(&mut self, symbols: &[Symbol], frequency: f64) {
        self.symbols.extend(symbols);
        self.ends.push(self.symbols.len());
        self.frequencies.push(frequency);
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn get(&self, pattern: usize) -> &[Symbol] {
        &self.symbols[pattern.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[pattern]]
    }

    pub fn iter(&self) -> impl Iterator<Item = (&[Symbol], f64)> {
        (0..self.len()).map(|pattern| (self.get(pattern), self.frequencies[pattern]))
    }

    /// One more than the highest symbol.
    fn alphabet(&self) -> usize {
        self.symbols.iter().max().map_or(0, |&highest| highest as usize + 1)
    }
}

/// Bits as a key to sort by, in which sums that differ only by rounding are equal.
fn rank(bits: f64) -> i64 {
    (bits * 1e6).round() as i64
}

/// The term of an entropy: `n` things of which `k` are of each kind take `x_log_x(n) - Σ x_log_x(k)` bits.
fn x_log_x(x: f64) -> f64 {
    if x > 0.0 { x * libm::log2(x) } else { 0.0 }
}
