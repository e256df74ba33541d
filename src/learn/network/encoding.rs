//! A table's columns as the inputs of a network.

use super::layers::Active;
use crate::learn::table::{Attribute, Scale, Table};
use crate::value::Value;
use arcstr::ArcStr;

/// Rarer values of a nominal column get no input.
const MOST_VALUES: usize = 256;

/// Each cell of a row sets at most one input.
#[derive(Clone, Default)]
pub struct Encoding {
    pub columns: Vec<Column>,
}

#[derive(Clone)]
pub struct Column {
    pub name: ArcStr,
    /// The position of its first input.
    pub first: usize,
    /// If it has this, its first input is for numbers.
    pub scaling: Option<Scaling>,
    /// Sorted. Each has an input that is 1 where the cell has it. Null may be one.
    pub values: Vec<Value>,
}

/// A number outside `low..=high` counts as the nearer end, so that every input is bounded.
#[derive(Clone, Copy)]
pub struct Scaling {
    pub low: f64,
    pub high: f64,
    pub centre: f64,
    pub spread: f64,
}

/// The rows of a table, as inputs.
pub struct Inputs<'a> {
    /// For each column, its rows' codes, and the input that each code sets.
    columns: Vec<(&'a [u32], Vec<Option<Active>>)>,
}

impl Scaling {
    /// The mean and the standard deviation of numbers, each with its frequency. They are sorted, and not all alike.
    fn of(numbers: &[(f64, f64)]) -> Option<Scaling> {
        let (low, high) = (numbers.first()?.0, numbers.last()?.0);
        let (range, rows) = (high - low, numbers.iter().map(|(_, rows)| rows).sum::<f64>());
        // As shares of the range, their squares cannot overflow.
        let mean = |of: &dyn Fn(f64) -> f64| {
            numbers.iter().map(|(number, rows)| of((number - low) / range) * rows).sum::<f64>() / rows
        };
        let middle = mean(&|share| share);
        let spread = range * mean(&|share| (share - middle) * (share - middle)).sqrt();
        let places = 3 - libm::log10(spread).floor().clamp(-400.0, 400.0) as i32;
        let centre = rounded(low + range * middle, places);
        spread.is_normal().then(|| Scaling { low, high, centre, spread: rounded(spread, places) })
    }

    pub fn level(&self, number: f64) -> f64 {
        (number.max(self.low).min(self.high) - self.centre) / self.spread
    }
}

/// To a number of decimal places, but to no more than whole numbers.
fn rounded(number: f64, places: i32) -> f64 {
    format!("{number:.*}", places.max(0) as usize).parse().unwrap_or(number)
}

impl Column {
    pub fn input(&self, cell: &Value) -> Option<Active> {
        match self.scaling.zip(cell.as_f64()) {
            Some((scaling, number)) => Some((self.first, scaling.level(number))),
            None => Some((self.first_value() + self.values.binary_search(cell).ok()?, 1.0)),
        }
    }

    fn first_value(&self) -> usize {
        self.first + usize::from(self.scaling.is_some())
    }
}

impl Encoding {
    /// It rests on the table's rows alone, and not on values that only other folds have.
    pub fn of(table: &Table) -> Encoding {
        let mut encoding = Encoding::default();
        table.attributes.iter().for_each(|attribute| encoding.take(attribute));
        encoding
    }

    fn take(&mut self, attribute: &Attribute) {
        let mut seen: Vec<(&Value, usize)> =
            attribute.values.iter().zip(attribute.frequencies()).filter(|&(_, rows)| rows > 0).collect();
        if seen.len() < 2 {
            return;
        }
        let mut scaling = None;
        if matches!(attribute.scale, Scale::Numeric) {
            let numbers = seen.iter().filter_map(|&(value, rows)| Some((value.as_f64()?, rows as f64)));
            scaling = Scaling::of(&Vec::from_iter(numbers));
            seen.retain(|(value, _)| scaling.is_none() || **value == Value::Null);
        }
        seen.sort_by_key(|&(_, rows)| std::cmp::Reverse(rows));
        let values = seen.into_iter().take(MOST_VALUES).map(|(value, _)| value.clone()).collect();
        self.push(attribute.name.clone(), scaling, values);
    }

    pub fn push(&mut self, name: ArcStr, scaling: Option<Scaling>, mut values: Vec<Value>) {
        values.sort();
        self.columns.push(Column { name, first: self.width(), scaling, values });
    }

    /// How many inputs there are.
    pub fn width(&self) -> usize {
        self.columns.last().map_or(0, |last| last.first_value() + last.values.len())
    }

    /// Columns are matched by name.
    pub fn inputs<'a>(&self, table: &'a Table) -> Inputs<'a> {
        let coded = |column: &Column| {
            let attribute = table.attributes.iter().find(|attribute| attribute.name == column.name)?;
            Some((&attribute.codes[..], attribute.values.iter().map(|value| column.input(value)).collect()))
        };
        Inputs { columns: self.columns.iter().filter_map(coded).collect() }
    }
}

impl Inputs<'_> {
    /// The inputs that a row sets. The others are 0.
    pub fn row(&self, at: usize) -> impl Iterator<Item = Active> {
        self.columns.iter().filter_map(move |(codes, inputs)| inputs[codes[at] as usize])
    }
}
