//! Cuts the values that a column may have into cells, in each of which every test against a constant is the same.

use super::circuit::{Budget, beyond_reach};
use super::span::Span;
use super::{Attribute, Known};
use crate::error::Result;
use crate::value::{Comparison, Function, Kind, Value};

/// A column that rules compute with is also cut at so many of its values in the table.
const EXTRA_CUTS: usize = 12;

pub struct Cell {
    /// One of its values.
    pub sample: Value,
    pub span: Span,
    /// How many of the values that were seen lie in it.
    pub seen: usize,
}

/// What the rules do with a column.
#[derive(Clone, Default)]
pub struct Uses {
    /// The comparisons with a constant, and whether the column stands on the left.
    pub tests: Vec<(Comparison, Value, bool)>,
    pub is_computed_with: bool,
}

impl Uses {
    fn truths<'a>(&'a self, value: &'a Value) -> impl Iterator<Item = Option<bool>> + 'a {
        self.tests.iter().map(move |(comparison, constant, is_left)| {
            let (left, right) = if *is_left { (value, constant) } else { (constant, value) };
            comparison.holds(left, right).ok()
        })
    }
}

/// There is at least one.
pub fn cells(column: &Attribute, uses: &Uses, budget: &Budget) -> Result<Vec<Cell>> {
    let seen_below =
        |value: &Value, or_at: bool| column.seen.partition_point(|it| it < value || or_at && it == value);
    let point = |value: &Value| Cell {
        sample: value.clone(),
        span: Span::Is(value.clone()),
        seen: seen_below(value, true) - seen_below(value, false),
    };
    let mut cuts: Vec<Value> = uses.tests.iter().map(|test| test.1.clone()).collect();
    let mut kinds = column.kinds.clone();
    kinds.extend(cuts.iter().map(Value::kind).filter(|&kind| !column.is_declared && kind != Kind::Null));
    match &column.known {
        Known::Among(values) => return Ok(values.iter().map(point).collect()),
        Known::Between(low, high) => {
            cuts.extend([low.clone(), high.clone()]);
            kinds = [Kind::Number].into();
        }
        Known::Nothing if kinds.is_empty() => kinds.extend([Kind::Bool, Kind::Number, Kind::Text]),
        Known::Nothing => {}
    }
    if uses.is_computed_with {
        cuts.extend(column.seen.iter().step_by(column.seen.len().div_ceil(EXTRA_CUTS).max(1)).cloned());
    }
    cuts.sort_unstable();
    cuts.dedup();
    budget.spend(2 * cuts.len() * uses.tests.len())?;

    let mut cells = Vec::<Cell>::new();
    for kind in kinds {
        let cuts: Vec<&Value> = cuts.iter().filter(|cut| cut.kind() == kind).collect();
        let gap = match kind {
            Kind::Number => number_between,
            Kind::Text => text_between,
            Kind::Bool => {
                cells.extend([false, true].map(|truth| point(&truth.into())));
                continue;
            }
            _ => return Err(beyond_reach()),
        };
        // Words that no test orders are all alike, wherever they lie between those that are named.
        let is_ordered = kind == Kind::Number || uses.tests.iter().any(|test| test.0.is_ordering());
        let mut first_gap = None::<usize>;
        for at in 0..=cuts.len() {
            let (low, high) = (at.checked_sub(1).map(|at| cuts[at]), cuts.get(at).copied());
            let start = low.map_or_else(
                || column.seen.partition_point(|it| it.kind() < kind),
                |it| seen_below(it, true),
            );
            let end = high.map_or_else(
                || column.seen.partition_point(|it| it.kind() <= kind),
                |it| seen_below(it, false),
            );
            match (gap(low, high, column.is_whole), first_gap.filter(|_| !is_ordered)) {
                (Some(_), Some(first)) => cells[first].seen += end - start,
                (Some((sample, span)), None) => {
                    first_gap = Some(cells.len());
                    cells.push(Cell { sample, span, seen: end - start });
                }
                (None, _) => {}
            }
            let fits = |cut: &&Value| !column.is_whole || matches!(cut, Value::Number(it) if it.is_whole());
            cells.extend(high.filter(fits).map(point));
        }
    }
    if let Known::Between(low, high) = &column.known {
        cells.retain(|cell| (low..=high).contains(&&cell.sample));
    }
    cells.dedup_by(|cell, before| {
        let is_alike = !uses.is_computed_with
            && [&cell, &before].iter().all(|it| it.sample.kind() == Kind::Number)
            && uses.truths(&cell.sample).eq(uses.truths(&before.sample));
        if is_alike {
            before.span = before.span.clone().or(&cell.span);
            before.seen += cell.seen;
        }
        is_alike
    });
    if cells.is_empty() { Err(beyond_reach()) } else { Ok(cells) }
}

fn lies_between(value: &Value, low: Option<&Value>, high: Option<&Value>) -> bool {
    low.is_none_or(|low| low < value) && high.is_none_or(|high| value < high)
}

/// A number strictly between two, and bounds on all such, if there is any.
fn number_between(low: Option<&Value>, high: Option<&Value>, is_whole: bool) -> Option<(Value, Span)> {
    let from = low.and_then(Value::as_f64).unwrap_or(f64::NEG_INFINITY);
    let to = high.and_then(Value::as_f64).unwrap_or(f64::INFINITY);
    let next_whole = |end: Option<&Value>, rounding: &str, step: i64| {
        let whole = Function::builtin(rounding)?.apply(std::slice::from_ref(end?)).ok()?;
        Function::Add.apply(&[whole, step.into()]).ok()
    };
    let floats =
        [0.0, from / 2.0 + to / 2.0, from.next_up(), to.next_down()].map(|it| Value::try_from(it).ok());
    let mut samples =
        [next_whole(low, "floor", 1), next_whole(high, "ceil", -1)].into_iter().chain(floats).flatten();
    let is_allowed = |value: &Value| !is_whole || value.as_f64().is_some_and(|number| number.fract() == 0.0);
    let sample = samples.find(|value| is_allowed(value) && lies_between(value, low, high))?;
    let span = match is_whole {
        true => Span::between(from.floor() + 1.0, to.ceil() - 1.0),
        false => Span::between(from.next_up(), to.next_down()),
    };
    let is_alone = span.ends().is_some_and(|(low, high)| low == high);
    Some((sample.clone(), if is_alone { Span::Is(sample) } else { span }))
}

fn text_between(low: Option<&Value>, high: Option<&Value>, _: bool) -> Option<(Value, Span)> {
    let least = Value::from(low.and_then(Value::as_str).map_or(String::new(), |low| format!("{low}\0")));
    lies_between(&least, low, high).then_some((least, Span::Anything))
}
