//! Where to cut an ordered column. A cut is the first code above it.

use crate::learn::effort::Effort;
use crate::learn::table::{Attribute, Class, Code, NULL, Table};
use std::collections::VecDeque;

/// With no more values than this, each gets an interval.
const FEW: usize = 3;
/// The most intervals, or two a class if that is more. Rows that repeat would otherwise get one each.
const MANY: usize = 64;

/// At most this many intervals, with about as many rows in each.
pub fn equally_full(attribute: &Attribute, intervals: usize) -> Vec<Code> {
    let present: Vec<(Code, usize)> =
        (0..).zip(attribute.frequencies()).filter(|&(code, rows)| code != NULL && rows > 0).collect();
    let (mut cuts, mut left, mut filled) = (Vec::new(), present.iter().map(|it| it.1).sum::<usize>(), 0);
    for &(code, rows) in &present {
        let is_full = (2 * filled + rows) * (intervals - cuts.len()) > 2 * left;
        if filled > 0 && (is_full || present.len() <= intervals) && cuts.len() + 1 < intervals {
            cuts.push(code);
            left -= std::mem::take(&mut filled);
        }
        filled += rows;
    }
    cuts
}

/// Fayyad and Irani's cuts: each lowers the entropy of the class by more than it takes to describe. A column that
/// has none is halved, as it may still tell something when it is joined with another.
pub fn telling(table: &Table, at: usize, effort: &Effort) -> Vec<Code> {
    let attribute = &table.attributes[at];
    if attribute.frequencies().iter().skip(1).filter(|&&rows| rows > 0).count() <= FEW {
        return equally_full(attribute, FEW);
    }
    let cells = attribute.codes.iter().copied().zip(table.labels.iter().copied());
    let mut cells: Vec<(Code, Class)> = cells.filter(|&(code, _)| code != NULL).collect();
    cells.sort_unstable();
    let n_log_n: Vec<f64> = (0..=cells.len()).map(|n| n as f64 * libm::log2(n.max(1) as f64)).collect();
    let (mut cuts, mut waiting) = (Vec::new(), VecDeque::from([&cells[..]]));
    let most = MANY.max(2 * table.classes.len());
    while let Some(cells) = waiting.pop_front().filter(|_| cuts.len() + 1 < most && effort.goes_on()) {
        if let Some(at) = best_cut(cells, table.classes.len(), &n_log_n) {
            cuts.push(cells[at].0);
            waiting.extend([&cells[..at], &cells[at..]]);
        }
    }
    cuts.sort_unstable();
    if cuts.is_empty() { equally_full(attribute, 2) } else { cuts }
}

/// The classes of some rows.
#[derive(Clone)]
struct Tally<'a> {
    counts: Vec<usize>,
    rows: usize,
    classes: usize,
    /// Of `n log n` over the counts.
    sum: f64,
    n_log_n: &'a [f64],
}

impl Tally<'_> {
    fn change(&mut self, class: Class, by: isize) {
        let old = self.counts[class as usize];
        let new = old.wrapping_add_signed(by);
        self.counts[class as usize] = new;
        self.rows = self.rows.wrapping_add_signed(by);
        self.classes = self.classes + usize::from(new > 0) - usize::from(old > 0);
        self.sum += self.n_log_n[new] - self.n_log_n[old];
    }

    /// The entropy, times the rows.
    fn bits(&self) -> f64 {
        self.n_log_n[self.rows] - self.sum
    }

    fn description(&self) -> f64 {
        self.classes as f64 * self.bits() / self.rows as f64
    }
}

fn best_cut(cells: &[(Code, Class)], classes: usize, n_log_n: &[f64]) -> Option<usize> {
    let mut below = Tally { counts: vec![0; classes], rows: 0, classes: 0, sum: 0.0, n_log_n };
    let mut above = below.clone();
    cells.iter().for_each(|&(_, class)| above.change(class, 1));
    let (whole, mut best) = (above.clone(), None::<(f64, f64, usize)>);
    for (at, pair) in (1..).zip(cells.windows(2)) {
        below.change(pair[0].1, 1);
        above.change(pair[0].1, -1);
        let bits = below.bits() + above.bits();
        if pair[0].0 != pair[1].0 && best.is_none_or(|(least, ..)| bits < least - 1e-9) {
            best = Some((bits, below.description() + above.description(), at));
        }
    }
    let (bits, description, at) = best.filter(|_| whole.classes > 1)?;
    let labelling = libm::log2(libm::pow(3.0, whole.classes.min(600) as f64) - 2.0);
    let cost = libm::log2((cells.len() - 1) as f64) + labelling - whole.description() + description;
    (whole.bits() - bits > cost).then_some(at)
}
