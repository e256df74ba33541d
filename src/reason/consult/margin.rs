//! Bounds on the difference of two sums. They are far closer than those of each sum, as what one column adds to
//! either side is taken together, cell by cell.

use super::circuit::{Budget, Circuit, Gate, Guarded, Node, Reads, YES};
use super::judge::{Judge, Region};
use super::span::{ROUNDING, Span, product, share};
use crate::error::Result;
use crate::value::{Aggregator, Function};
use indexmap::IndexMap;
use std::collections::BTreeMap;

/// Sums that share parts could unfold into very many.
const MOST_PARTS: usize = 100_000;
const UNBOUNDED: (f64, f64) = (f64::NEG_INFINITY, f64::INFINITY);

#[derive(Default)]
pub struct Margin {
    /// For each cell of a column, the least and the most that the parts which read only that column add.
    by_column: BTreeMap<usize, Vec<(f64, f64)>>,
    /// The other parts, each with its factor.
    others: Vec<(Guarded, f64)>,
    /// The sum of the sizes of the constants, which rounding errors grow with.
    size: f64,
}

impl Margin {
    /// Of `left` over `right`.
    pub fn new(left: Node, right: Node, judge: &Judge, budget: &Budget) -> Result<Option<Margin>> {
        let Some((parts, size)) = unfold(left, right, &judge.circuit) else { return Ok(None) };
        let mut margin = Margin { size, ..Margin::default() };
        for (part, factor) in parts {
            let Reads::One(column) = judge.circuit.reads(part.guard).and(judge.circuit.reads(part.value))
            else {
                margin.others.push((part, factor));
                continue;
            };
            let sums =
                margin.by_column.entry(column).or_insert_with(|| vec![(0.0, 0.0); judge.cells[column].len()]);
            budget.spend(sums.len() + 4)?;
            for (cell, sum) in sums.iter_mut().enumerate() {
                add(sum, part, factor, |node| judge.span_in(node, cell));
            }
        }
        Ok(Some(margin))
    }

    pub fn cost(&self) -> usize {
        self.others.len() + self.by_column.values().map(Vec::len).sum::<usize>() / 4
    }

    /// The least and the most that each column adds on its own.
    pub fn shares<'a>(&'a self, region: &'a Region) -> impl Iterator<Item = (usize, (f64, f64))> + 'a {
        self.by_column.iter().filter_map(|(&column, sums)| {
            let hull =
                sums[region[column].clone()].iter().copied().reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
            Some((column, hull?))
        })
    }

    /// `sides` are the bounds of the two numbers, and `span` gives those of their parts.
    pub fn span(&self, region: &Region, sides: [(f64, f64); 2], span: impl Fn(Node) -> Span) -> Span {
        let mut sum =
            self.shares(region).fold((0.0, 0.0), |sum, (_, share)| (sum.0 + share.0, sum.1 + share.1));
        self.others.iter().for_each(|&(part, factor)| add(&mut sum, part, factor, &span));
        let size = self.size + sides.iter().map(|side| side.0.abs().max(side.1.abs())).sum::<f64>();
        Span::between(sum.0 - size * ROUNDING, sum.1 + size * ROUNDING)
    }
}

fn add(sum: &mut (f64, f64), part: Guarded, factor: f64, span: impl Fn(Node) -> Span) {
    let ends = share(span(part.guard).truth(), &span(part.value));
    let (low, high) = ends.map_or(UNBOUNDED, |ends| product(ends, (factor, factor)));
    *sum = (sum.0 + low, sum.1 + high);
}

/// The difference as parts with factors, and the size of the constants in it.
fn unfold(left: Node, right: Node, circuit: &Circuit) -> Option<(IndexMap<Guarded, f64>, f64)> {
    let (number, one) = (|node: Node| circuit.value(node)?.as_f64(), circuit.known(&1.into()));
    let sure = |value: Node, factor: f64| (Guarded { guard: YES, value }, factor);
    let (mut parts, mut size, mut waiting) = (IndexMap::new(), 0.0, vec![sure(left, 1.0), sure(right, -1.0)]);
    for _ in 0..MOST_PARTS {
        let Some((part, factor)) = waiting.pop() else { return Some((parts, size)) };
        if let Some(constant) = number(part.value) {
            *parts.entry(Guarded { value: one, ..part }).or_default() += factor * constant;
            size += (factor * constant).abs();
            continue;
        }
        let gate = part.value.gate().filter(|_| part.guard == YES).map(|at| &circuit.gates[at]);
        let call = if let Some(Gate::Call(function, arguments)) = gate {
            Some((function, &arguments[..]))
        } else {
            None
        };
        match (gate, call) {
            (Some(Gate::Reduce(Aggregator::Sum, items)), _) => {
                waiting.extend(items.iter().map(|&it| (it, factor)))
            }
            (_, Some((Function::Add, &[a, b]))) => waiting.extend([sure(a, factor), sure(b, factor)]),
            (_, Some((Function::Subtract, &[a, b]))) => waiting.extend([sure(a, factor), sure(b, -factor)]),
            (_, Some((Function::Negate, &[a]))) => waiting.push(sure(a, -factor)),
            (_, Some((Function::Multiply, &[a, b]))) if number(a).is_some() => {
                waiting.push(sure(b, factor * number(a)?))
            }
            (_, Some((Function::Multiply, &[a, b]))) if number(b).is_some() => {
                waiting.push(sure(a, factor * number(b)?))
            }
            _ => *parts.entry(part).or_default() += factor,
        }
    }
    None
}
