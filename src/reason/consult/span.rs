//! Bounds on a value, and on what gates make of such bounds.

use crate::value::{Aggregator, Comparison, Function, Value};
use std::cmp::Ordering;
use std::f64::consts::{FRAC_PI_2, PI, TAU};

/// From here on, a float may stand for several whole numbers.
const INEXACT: f64 = 9e15;
/// A sum of floats is off by no more than this share of the sizes of its parts.
pub const ROUNDING: f64 = 1e-13;

/// A condition is `true`, `false` or anything.
#[derive(Clone, PartialEq)]
pub enum Span {
    Is(Value),
    /// Some number, both ends included. They may be infinite.
    Between(f64, f64),
    /// Any value, or a fault.
    Anything,
}

impl Span {
    pub fn between(low: f64, high: f64) -> Span {
        let low = if low.abs() < INEXACT { low } else { low.next_down() };
        let high = if high.abs() < INEXACT { high } else { high.next_up() };
        if low <= high { Span::Between(low, high) } else { Span::Anything }
    }

    pub fn of_truth(holds: Option<bool>) -> Span {
        holds.map_or(Span::Anything, |holds| Span::Is(holds.into()))
    }

    pub fn truth(&self) -> Option<bool> {
        if let Span::Is(Value::Bool(holds)) = self { Some(*holds) } else { None }
    }

    pub fn exact(&self) -> Option<&Value> {
        if let Span::Is(value) = self { Some(value) } else { None }
    }

    /// `None` unless it is surely a number.
    pub fn ends(&self) -> Option<(f64, f64)> {
        match self {
            Span::Is(value) => value.as_f64().and_then(|number| Span::between(number, number).ends()),
            Span::Between(low, high) => Some((*low, *high)),
            Span::Anything => None,
        }
    }

    pub fn or(self, other: &Span) -> Span {
        if self == *other {
            return self;
        }
        self.ends()
            .zip(other.ends())
            .map_or(Span::Anything, |(a, b)| Span::Between(a.0.min(b.0), a.1.max(b.1)))
    }

    pub fn compare(comparison: Comparison, left: &Span, right: &Span) -> Option<bool> {
        match (left, right, left.ends().zip(right.ends())) {
            (Span::Is(left), Span::Is(right), _) => comparison.holds(left, right).ok(),
            (.., Some((left, right))) => {
                let possible = [
                    (left.0 < right.1, Ordering::Less),
                    (left.0 <= right.1 && right.0 <= left.1, Ordering::Equal),
                    (left.1 > right.0, Ordering::Greater),
                ];
                let mut truths = possible.into_iter().filter(|it| it.0).map(|it| comparison.accepts(it.1));
                truths.next().filter(|&first| truths.all(|truth| truth == first))
            }
            // Every number compares alike with what is none.
            (Span::Is(other), Span::Between(..), _) | (Span::Between(..), Span::Is(other), _) => {
                comparison.holds(other, &0.into()).ok()
            }
            _ => None,
        }
    }

    pub fn call(function: &Function, arguments: &[Span]) -> Span {
        if let Some(values) = arguments.iter().map(|it| it.exact().cloned()).collect::<Option<Vec<_>>>() {
            return function.apply(&values).map_or(Span::Anything, Span::Is);
        }
        if function.name() == "coalesce" {
            let first = arguments.iter().find(|it| **it != Span::Is(Value::Null));
            return first.cloned().unwrap_or(Span::Anything);
        }
        let ends = arguments.iter().map(Span::ends).collect::<Option<Vec<_>>>();
        ends.and_then(|ends| of_numbers(function.name(), &ends)).unwrap_or(Span::Anything)
    }

    /// Each item has whether it is there, if that is known.
    pub fn reduce(aggregator: Aggregator, items: impl Iterator<Item = (Option<bool>, Span)>) -> Span {
        let items: Vec<_> = items.filter(|(is_there, _)| *is_there != Some(false)).collect();
        let exact = |(is_there, span): &(Option<bool>, Span)| is_there.and(span.exact().cloned());
        if let Some(values) = items.iter().map(exact).collect() {
            return aggregator.apply(values).ok().flatten().map_or(Span::Anything, Span::Is);
        }
        let (mut sum, mut sizes, mut is_whole) = ([0.0; 2], [0.0; 2], true);
        for (is_there, span) in &items {
            let Some(ends) = share(*is_there, span).filter(|_| aggregator == Aggregator::Sum) else {
                return Span::Anything;
            };
            for (side, end) in [ends.0, ends.1].into_iter().enumerate() {
                sum[side] += end;
                sizes[side] += end.abs();
                is_whole &= end.fract() == 0.0;
            }
        }
        let slack = sizes.map(|size| if is_whole && size < INEXACT { 0.0 } else { size * ROUNDING });
        Span::between(sum[0] - slack[0], sum[1] + slack[1])
    }
}

/// The least and the most that a number adds to a sum, if it may not be there.
pub fn share(is_there: Option<bool>, span: &Span) -> Option<(f64, f64)> {
    match is_there {
        Some(false) => Some((0.0, 0.0)),
        Some(true) => span.ends(),
        None => span.ends().map(|(low, high)| (low.min(0.0), high.max(0.0))),
    }
}

/// An infinite end stands for finite numbers, whose product with 0 is 0.
pub fn product(a: (f64, f64), b: (f64, f64)) -> (f64, f64) {
    corners(a, b, |a, b| if a == 0.0 || b == 0.0 { 0.0 } else { a * b })
}

fn corners(a: (f64, f64), b: (f64, f64), combine: impl Fn(f64, f64) -> f64) -> (f64, f64) {
    let all = [combine(a.0, b.0), combine(a.0, b.1), combine(a.1, b.0), combine(a.1, b.1)];
    (all.into_iter().fold(f64::INFINITY, f64::min), all.into_iter().fold(f64::NEG_INFINITY, f64::max))
}

/// Rounding keeps the order of numbers, so arithmetic on the ends bounds that on whatever lies between.
fn of_numbers(function: &str, arguments: &[(f64, f64)]) -> Option<Span> {
    let rising = |function: fn(f64) -> f64, (low, high): (f64, f64)| (function(low), function(high));
    // These may be off by a last digit.
    let loosely = |(low, high): (f64, f64)| (low.next_down(), high.next_up());
    let (low, high) = match (function, arguments) {
        ("is_null", _) => return Some(Span::Is(false.into())),
        ("is_number", _) => return Some(Span::Is(true.into())),
        ("-", &[a]) => (-a.1, -a.0),
        ("+", &[a, b]) => (a.0 + b.0, a.1 + b.1),
        ("-", &[a, b]) => (a.0 - b.1, a.1 - b.0),
        ("*", &[a, b]) => product(a, b),
        ("/", &[a, b]) if b.0 > 0.0 || b.1 < 0.0 => corners(a, b, |a, b| a / b),
        ("div", &[a, b]) if b.0 > 0.0 || b.1 < 0.0 => {
            rising(libm::floor, loosely(corners(a, b, |a, b| a / b)))
        }
        ("min", _) => arguments.iter().copied().reduce(|a, b| (a.0.min(b.0), a.1.min(b.1)))?,
        ("max", _) => arguments.iter().copied().reduce(|a, b| (a.0.max(b.0), a.1.max(b.1)))?,
        ("abs", &[a]) => (a.0.max(-a.1).max(0.0), a.1.max(-a.0)),
        ("floor", &[a]) => rising(libm::floor, a),
        ("ceil", &[a]) => rising(libm::ceil, a),
        ("trunc", &[a]) => rising(libm::trunc, a),
        ("round", &[a]) => rising(libm::round, a),
        ("round", &[a, places]) if places.0 >= 0.0 => {
            let step = libm::pow(10.0, -places.0.floor());
            loosely((a.0 - step, a.1 + step))
        }
        ("sqrt", &[a]) if a.0 >= 0.0 => loosely(rising(libm::sqrt, a)),
        ("exp", &[a]) => (libm::exp(a.0).next_down().max(0.0), libm::exp(a.1).next_up()),
        ("ln", &[a]) if a.0 > 0.0 => loosely(rising(libm::log, a)),
        ("log2", &[a]) if a.0 > 0.0 => loosely(rising(libm::log2, a)),
        ("log10", &[a]) if a.0 > 0.0 => loosely(rising(libm::log10, a)),
        ("atan", &[a]) => loosely(rising(libm::atan, a)),
        ("pow", &[a, b]) if a.0 > 0.0 => loosely(corners(a, b, libm::pow)),
        ("cos", &[a]) => cosine(a),
        ("sin", &[a]) => cosine((a.0 - FRAC_PI_2, a.1 - FRAC_PI_2)),
        _ => return None,
    };
    Some(Span::between(low, high))
}

fn cosine((low, high): (f64, f64)) -> (f64, f64) {
    const SLACK: f64 = 1e-9;
    if low.abs().max(high.abs()) > 1e4 {
        return (-1.0, 1.0);
    }
    let passes = |angle: f64| ((low - angle) / TAU).ceil() <= ((high - angle) / TAU).floor();
    let ends = (libm::cos(low), libm::cos(high));
    let least = if passes(PI) { -1.0 } else { ends.0.min(ends.1) - SLACK };
    (least, if passes(0.0) { 1.0 } else { ends.0.max(ends.1) + SLACK })
}
