//! What is given of a row: a test of one cell, or a stated fact about its key.

use super::rules::{Atom, Cases, Literal};
use crate::error::{self, Error, Result};
use crate::learn::table::{Attribute, Code, NULL, Rows, rows_where};
use crate::learn::tidy::roundest;
use crate::value::{Comparison, Value, Word};
use arcstr::ArcStr;
use indexmap::IndexSet;
use std::fmt;

/// Of one column, no more thresholds, or values, are offered as conditions.
const MOST_OFFERED: usize = 64;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Selector {
    Is(Value),
    /// Null is not among them.
    Among(Vec<Value>),
    /// Null fails it.
    Compare(Comparison, Value),
}

/// A relation, and its arguments after the key.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Head {
    pub relation: ArcStr,
    pub constants: Vec<Value>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Feature {
    Cell(ArcStr, Selector),
    Fact(Head),
}

/// Features by their positions, and the rows that have each.
#[derive(Default)]
pub struct Features {
    pub known: IndexSet<Feature>,
    pub cases: Cases,
}

impl Selector {
    pub fn among(values: Vec<Value>) -> Selector {
        match <[Value; 1]>::try_from(values) {
            Ok([only]) => Selector::Is(only),
            Err(values) => Selector::Among(values),
        }
    }

    /// The numbers from the one with this code, or those before it.
    fn threshold(attribute: &Attribute, code: Code, is_above: bool) -> Selector {
        let (below, first) = (&attribute.values[code as usize - 1], &attribute.values[code as usize]);
        let number = roundest(below, first);
        let comparison = match (is_above, number == *first) {
            (true, true) => Comparison::GreaterOrEqual,
            (true, false) => Comparison::Greater,
            (false, true) => Comparison::Less,
            (false, false) => Comparison::LessOrEqual,
        };
        Selector::Compare(comparison, number)
    }

    pub fn passes(&self, cell: &Value) -> bool {
        match self {
            Selector::Is(value) => cell == value,
            Selector::Among(values) => values.contains(cell),
            Selector::Compare(comparison, bound) => {
                *cell != Value::Null && comparison.holds(cell, bound).unwrap_or(false)
            }
        }
    }

    /// Whether every cell that passes it is sure to pass the other.
    fn implies(&self, other: &Selector) -> bool {
        use Comparison::{Greater, GreaterOrEqual, Less, LessOrEqual};
        let is_bounded_by_constants = matches!(
            (self, other),
            (Selector::Is(_) | Selector::Among(_), _)
                | (Selector::Compare(Less | LessOrEqual, _), Selector::Compare(Less | LessOrEqual, _))
                | (
                    Selector::Compare(Greater | GreaterOrEqual, _),
                    Selector::Compare(Greater | GreaterOrEqual, _)
                )
        );
        is_bounded_by_constants && self.constants().iter().all(|constant| other.passes(constant))
    }

    /// Fails if it compares the column with another kind of value.
    pub fn comparable(&self, attribute: &Attribute) -> Result<()> {
        let Selector::Compare(comparison, bound) = self else { return Ok(()) };
        attribute.values.iter().try_for_each(|cell| comparison.holds(cell, bound).map(drop)).map_err(
            |fault| {
                Error::new(
                    error::Code::WrongType,
                    format!("a rule cannot test `{}`: {fault}", Word(&attribute.name)),
                )
                .with_help("correct the rule, or the cell")
            },
        )
    }

    pub fn constants(&self) -> &[Value] {
        match self {
            Selector::Is(value) | Selector::Compare(_, value) => std::slice::from_ref(value),
            Selector::Among(values) => values,
        }
    }

    pub fn rows(&self, attribute: &Attribute) -> Rows {
        let passing = rows_where(&attribute.values, |value| self.passes(value));
        rows_where(&attribute.codes, |&code| passing.contains(code as usize))
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Selector::Is(value) => write!(f, "{value}"),
            Selector::Among(values) => {
                write!(f, "{{{}}}", values.iter().map(Value::to_string).collect::<Vec<_>>().join(", "))
            }
            Selector::Compare(comparison, bound) => write!(f, "{} {bound}", comparison.symbol()),
        }
    }
}

impl Features {
    /// Takes out each test of a cell that another makes needless, as `> 10` does `> 4`.
    pub fn drop_implied(&self, all: &mut Vec<Literal>) {
        let cell = |literal: Literal| match (literal.atom, literal.is_negated) {
            (Atom::Feature(at), false) => match &self.known[at] {
                Feature::Cell(column, selector) => Some((column, selector)),
                Feature::Fact(_) => None,
            },
            _ => None,
        };
        for at in (0..all.len()).rev() {
            let Some((column, selector)) = cell(all[at]) else { continue };
            let mut others = all.iter().enumerate().filter(|it| it.0 != at).filter_map(|it| cell(*it.1));
            if others.any(|other| other.0 == column && other.1.implies(selector)) {
                all.remove(at);
            }
        }
    }

    /// The position of a test of this column.
    pub fn cell(&mut self, attribute: &Attribute, selector: Selector) -> usize {
        let (at, is_new) = self.known.insert_full(Feature::Cell(attribute.name.clone(), selector.clone()));
        self.cases.features.extend(is_new.then(|| selector.rows(attribute)));
        at
    }

    /// Lets rules gain tests of this column. They are chosen without a look at the classes.
    pub fn offer(&mut self, attribute: &Attribute) {
        let (frequencies, mut selectors) = (attribute.frequencies(), Vec::new());
        let mut codes =
            Vec::from_iter((1..frequencies.len() as Code).filter(|&code| frequencies[code as usize] > 0));
        if attribute.is_ordered() {
            if codes.len() > MOST_OFFERED {
                codes = [&codes[..1], &quantiles(attribute.codes.clone(), MOST_OFFERED)].concat();
            }
            // The first of equally good ones is taken. In the order of halving, that is seldom at the edge of a gap.
            let mut order = Vec::from_iter(1..codes.len());
            order.sort_by_key(|at| std::cmp::Reverse(at.trailing_zeros()));
            for at in order {
                selectors.extend(
                    [true, false].map(|is_above| Selector::threshold(attribute, codes[at], is_above)),
                );
            }
        } else {
            codes.sort_by_key(|&code| std::cmp::Reverse(frequencies[code as usize]));
            let values =
                || codes.iter().take(MOST_OFFERED).map(|&code| attribute.values[code as usize].clone());
            selectors.extend(values().map(Selector::Is));
            selectors.extend(
                values().filter(|_| codes.len() > 2).map(|it| Selector::Compare(Comparison::NotEqual, it)),
            );
        }
        if frequencies[NULL as usize] > 0 {
            selectors
                .extend([Selector::Is(Value::Null), Selector::Compare(Comparison::NotEqual, Value::Null)]);
        }
        for selector in selectors {
            let at = self.cell(attribute, selector);
            self.cases.offered.push(at);
        }
    }
}

/// Up to `count` codes, in order, from which thresholds part these cells evenly. None is the least of them.
pub fn quantiles(mut codes: Vec<Code>, count: usize) -> Vec<Code> {
    codes.retain(|&code| code != NULL);
    codes.sort_unstable();
    let second = codes.iter().find(|&&code| code > codes[0]);
    let at = |part: usize| second.map(|&second| codes[part * codes.len() / (count + 1)].max(second));
    let mut quantiles: Vec<Code> = (1..=count).filter_map(at).collect();
    quantiles.dedup();
    quantiles
}
