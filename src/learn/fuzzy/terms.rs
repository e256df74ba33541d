//! A column's terms. Each peaks at one knot and falls to 0 at the next, so a number's degrees sum to 1.

use crate::learn::table::{Attribute, NULL, Scale};
use crate::learn::tidy::roundest;
use crate::value::Value;

pub const MOST_TERMS: usize = 7;

/// The names of two terms, of three, and so on.
const NAMES: [&[&str]; MOST_TERMS - 1] = [
    &["low", "high"],
    &["low", "medium", "high"],
    &["very_low", "low", "high", "very_high"],
    &["very_low", "low", "medium", "high", "very_high"],
    &["very_low", "low", "fairly_low", "fairly_high", "high", "very_high"],
    &["very_low", "low", "fairly_low", "medium", "fairly_high", "high", "very_high"],
];

/// Knots stay below this, so that their differences are finite.
const LARGEST_KNOT: f64 = 1e300;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Partition {
    /// None, or at least two in ascending order.
    pub knots: Vec<f64>,
}

/// It holds fully from its first knot to its last: one knot, or all of them up to an end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Term {
    pub first: usize,
    pub last: usize,
}

impl Partition {
    pub fn of(attribute: &Attribute, terms: usize) -> Partition {
        if !matches!(attribute.scale, Scale::Numeric) {
            return Partition::default();
        }
        let mut codes: Vec<_> = attribute.codes.iter().copied().filter(|&code| code != NULL).collect();
        codes.sort_unstable();
        let sorted: Vec<&Value> = codes.iter().map(|&code| &attribute.values[code as usize]).collect();
        let mut distinct: Vec<f64> = sorted.iter().map(|value| number(value)).collect();
        distinct.dedup();
        let mut knots = quantiles(&sorted, terms);
        if distinct.len() <= terms {
            knots = distinct;
        } else if knots.len() == 1 {
            // Nearly all rows have the greatest value.
            knots.insert(0, distinct[0]);
        }
        Partition { knots: if knots.len() < 2 { Vec::new() } else { knots } }
    }

    pub fn terms(&self) -> impl Iterator<Item = Term> {
        let end = self.knots.len().saturating_sub(1);
        let single = (0..self.knots.len()).map(|at| Term { first: at, last: at });
        single
            .chain((1..end).flat_map(move |at| [Term { first: 0, last: at }, Term { first: at, last: end }]))
    }

    pub fn name(&self, Term { first, last }: Term) -> String {
        let names = NAMES[self.knots.len() - 2];
        match first {
            _ if first == last => names[first].into(),
            0 => format!("at_most_{}", names[last]),
            _ => format!("at_least_{}", names[first]),
        }
    }

    /// The knots between which a term rises, and those between which it falls.
    pub fn sides(&self, Term { first, last }: Term) -> [Option<[f64; 2]>; 2] {
        let from = |at: usize| self.knots.get(at..)?.first_chunk().copied();
        [first.checked_sub(1).and_then(from), from(last)]
    }

    /// The same arithmetic as in the printed rules.
    pub fn degree(&self, term: Term, x: f64) -> f64 {
        let [rise, fall] = self.sides(term);
        let risen = rise.map_or(1.0, |[from, to]| (x.min(to) - from) / (to - from));
        risen.min(fall.map_or(1.0, |[from, to]| (to - x.max(from)) / (to - from))).max(0.0)
    }

    /// The knot at which a number's stretch starts, and how much of the way to the next it has gone.
    pub fn place(&self, x: f64) -> (usize, f64) {
        let at = self.knots[1..self.knots.len() - 1].partition_point(|&knot| knot <= x);
        (at, self.degree(Term { first: at + 1, last: self.knots.len() - 1 }, x))
    }
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_default().clamp(-LARGEST_KNOT, LARGEST_KNOT)
}

/// The middles of equal shares of the rows, as round numbers. A value that fills several shares counts once.
fn quantiles(mut rest: &[&Value], terms: usize) -> Vec<f64> {
    let (mut knots, slack) = (Vec::new(), rest.len() / 50);
    while knots.len() < terms && !rest.is_empty() {
        let halves = if knots.is_empty() { 4 * terms } else { 2 * (terms - knots.len()) + 1 };
        let at = 2 * rest.len() / halves;
        let [low, middle, high] =
            [at.saturating_sub(slack), at, (at + slack).min(rest.len() - 1)].map(|at| rest[at]);
        let knot = if low < middle && middle < high { number(&roundest(low, high)) } else { number(middle) };
        knots.push(knot);
        rest = &rest[rest.partition_point(|value| number(value) <= knot)..];
    }
    knots
}
