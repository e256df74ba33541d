//! The most specific rule that covers some rows.

use super::rule::{Condition, Test};
use super::table::{Attribute, Code, NULL, Table};

/// For each attribute, the values that the rows have, sorted. Of an ordered one, null and the two ends are enough.
#[derive(Clone)]
pub struct Hull(Vec<Vec<Code>>);

impl Hull {
    pub fn of(table: &Table, rows: impl IntoIterator<Item = usize>) -> Hull {
        let mut hull = Hull(vec![Vec::new(); table.attributes.len()]);
        rows.into_iter().for_each(|row| hull.add(table, row));
        hull
    }

    pub fn add(&mut self, table: &Table, row: usize) {
        for (codes, attribute) in self.0.iter_mut().zip(&table.attributes) {
            if let Err(at) = codes.binary_search(&attribute.codes[row]) {
                codes.insert(at, attribute.codes[row]);
            }
            if attribute.is_ordered() && codes.len() > 2 {
                codes.remove(1);
            }
        }
    }

    pub fn contains(&self, table: &Table, row: usize) -> bool {
        self.0.iter().zip(&table.attributes).all(|(codes, attribute)| match codes[..] {
            [NULL, _, ..] => true,
            [low, high] if attribute.is_ordered() => (low..=high).contains(&attribute.codes[row]),
            _ => codes.binary_search(&attribute.codes[row]).is_ok(),
        })
    }

    /// The logarithm of how many combinations of the table's values it covers.
    pub fn log_volume(&self, table: &Table) -> f64 {
        let width = |(codes, attribute): (&Vec<Code>, &Attribute)| match codes[..] {
            [NULL, _, ..] => attribute.values.len(),
            [low, high] if attribute.is_ordered() => (high - low + 1) as usize,
            _ => codes.len(),
        };
        self.0.iter().zip(&table.attributes).map(|side| libm::log(width(side) as f64)).sum()
    }

    /// No selector passes both null and a value, so an attribute with both has none.
    pub fn conditions(&self, table: &Table) -> Vec<Condition> {
        let tests = |codes: &[Code], attribute: &Attribute| match *codes {
            [NULL] => vec![Test::Null],
            [] | [NULL, ..] => Vec::new(),
            [low, ..] if attribute.is_ordered() => {
                let end = codes[codes.len() - 1] + 1;
                let ends = [
                    (low > 1).then_some(Test::From(low)),
                    (end < attribute.values.len() as Code).then_some(Test::Below(end)),
                ];
                if ends == [None, None] { vec![Test::Known] } else { ends.into_iter().flatten().collect() }
            }
            _ if codes.len() + 1 == attribute.values.len() => vec![Test::Known],
            _ => vec![Test::Among(codes.to_vec())],
        };
        let conditions = |attribute: usize| {
            tests(&self.0[attribute], &table.attributes[attribute])
                .into_iter()
                .map(move |test| Condition { attribute, test })
        };
        (0..self.0.len()).flat_map(conditions).collect()
    }
}
