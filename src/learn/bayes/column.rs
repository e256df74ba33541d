//! A column as a few bins: its values, or intervals of them.

use super::VALUES;
use crate::learn::print::{Printer, selector};
use crate::learn::rule::{Condition, Test};
use crate::learn::table::{Code, Scale, Table};
use crate::value::{Value, Word};
use arcstr::ArcStr;

pub struct Column {
    attribute: usize,
    name: ArcStr,
    is_ordered: bool,
    pub bins: Vec<Bin>,
    /// For each code. Null has none, nor has a word that no row had.
    bin_of: Vec<Option<u32>>,
}

pub struct Bin {
    /// The value, or text such as "> 3 and <= 5".
    pub label: Value,
    /// The value, or the median of the interval.
    pub typical: Value,
    pub rows: usize,
    tests: Vec<String>,
}

impl Column {
    /// If the column is ordered, `cuts` gives the first code of each interval but the lowest, ascending.
    pub fn new(table: &Table, at: usize, cuts: impl FnOnce() -> Vec<Code>) -> Column {
        let attribute = &table.attributes[at];
        let (frequencies, end) = (attribute.frequencies(), attribute.values.len() as Code);
        let condition = |test| Condition { attribute: at, test };
        let ranges: Vec<_> = if attribute.is_ordered() {
            let rounded = |cut: Code| {
                let mut condition = condition(Test::From(cut));
                condition.round_among(&table.all_rows(), table);
                if let Test::From(code) = condition.test { code } else { cut }
            };
            let bounds: Vec<Code> =
                [1].into_iter().chain(cuts().into_iter().map(rounded)).chain([end]).collect();
            bounds.windows(2).map(|pair| pair[0]..pair[1]).collect()
        } else {
            (1..end).map(|code| code..code + 1).collect()
        };

        let (mut bins, mut bin_of) = (Vec::new(), vec![None; end as usize]);
        for range in ranges {
            let (rows, mut below) = (range.clone().map(|code| frequencies[code as usize]).sum::<usize>(), 0);
            let median = range.clone().find(|&code| {
                below += frequencies[code as usize];
                rows > 0 && 2 * below >= rows
            });
            let Some(typical) = median.map(|code| attribute.values[code as usize].clone()) else { continue };
            let tests = match (&attribute.scale, range.start > 1, range.end < end) {
                (Scale::Numeric, false, false) => vec![Test::Known],
                (Scale::Numeric, false, true) => vec![Test::Below(range.end)],
                (Scale::Numeric, true, false) => vec![Test::From(range.start)],
                (Scale::Numeric, true, true) => vec![Test::From(range.start), Test::Below(range.end)],
                _ => vec![Test::Among(range.clone().collect())],
            };
            let tests: Vec<String> =
                tests.into_iter().map(|test| selector(&condition(test), table)).collect();
            let label = if attribute.is_ordered() { tests.join(" and ").into() } else { typical.clone() };
            bin_of[range.start as usize..range.end as usize].fill(Some(bins.len() as u32));
            bins.push(Bin { label, typical, rows, tests });
        }
        Column {
            attribute: at,
            name: attribute.name.clone(),
            is_ordered: attribute.is_ordered(),
            bins,
            bin_of,
        }
    }

    pub fn name(&self) -> Value {
        Value::Text(self.name.clone())
    }

    pub fn bin(&self, rows: &Table, row: usize) -> Option<usize> {
        self.bin_of[rows.attributes[self.attribute].codes[row] as usize].map(|bin| bin as usize)
    }

    pub fn selectors(&self, bin: usize) -> Vec<String> {
        self.bins[bin].tests.iter().map(|test| format!("{}: {test}", Word(&self.name))).collect()
    }

    /// They give each row the label of its bin.
    pub fn rules(&self, printer: &Printer) -> Vec<String> {
        let rule = |label: &str, selectors: &[String]| {
            format!(
                "{}(Row, {}, {label}) :- {}.",
                printer.helper(VALUES),
                self.name(),
                printer.row(selectors)
            )
        };
        if !self.is_ordered {
            let name = Word(&self.name);
            return vec![rule("Value", &[format!("{name}: Value"), format!("{name}: != null")])];
        }
        let bins = self.bins.iter().enumerate();
        bins.map(|(at, bin)| rule(&bin.label.to_string(), &self.selectors(at))).collect()
    }
}
