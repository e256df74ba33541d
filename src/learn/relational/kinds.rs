//! Which columns hold the same kind of thing, judged by the values that they share.

use crate::value::{Dictionary, Id, Value};
use hashbrown::{HashMap, HashSet};
use std::cmp::Reverse;

/// Sets of numbers that share this much of their union are of one kind.
const ALIKE: f64 = 0.4;
/// With more values than this, a column is more likely to number things than to count them.
const MOST_COUNTS: usize = 32;

pub type Kind = usize;

/// How well a variable of one kind suits a column of another.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fit {
    Sure,
    /// They share only numbers, and perhaps by chance.
    Doubtful,
}

pub struct Column {
    /// Without null.
    pub values: HashSet<Id>,
    /// Whether it only picks among things that other columns describe, as examples and one-column relations do.
    pub is_selection: bool,
}

#[derive(Default)]
pub struct Kinds {
    values: Vec<HashSet<Id>>,
    holders: HashMap<Id, Vec<Kind>>,
    doubtful: HashSet<(Kind, Kind)>,
    is_quantity: Vec<bool>,
}

impl Kinds {
    /// Also gives the kind of each column.
    pub fn infer(columns: &[Column], dictionary: &Dictionary) -> (Kinds, Vec<Kind>) {
        let is_number = |id: Id| matches!(*dictionary.value(id), Value::Number(_));
        let (mut kinds, mut of_column) = (Kinds::default(), vec![0; columns.len()]);
        let mut order: Vec<usize> = (0..columns.len()).collect();
        order.sort_by_key(|&at| (columns[at].is_selection, Reverse(columns[at].values.len())));
        for at in order {
            let column = &columns[at];
            let overlaps = kinds.overlaps(column, is_number);
            let likeness = |it: &Overlap| {
                it.shared as f64 / (column.values.len() + kinds.values[it.kind].len() - it.shared) as f64
            };
            let is_sure = |it: &&Overlap| {
                let is_within = 2 * it.shared >= column.values.len();
                let is_picked = || column.is_selection || !kinds.starts_with(it.kind, column);
                it.has_names || likeness(it) >= ALIKE || (is_within && is_picked())
            };
            let rank = |it: &Overlap| (it.has_names, likeness(it).to_bits(), Reverse(it.kind));
            let is_same: Vec<_> = overlaps.iter().map(|it| it.has_names || likeness(it) >= ALIKE).collect();
            let kind = match overlaps.iter().filter(is_sure).max_by_key(|it| rank(it)) {
                Some(best) => best.kind,
                None => kinds.add(),
            };
            for (other, is_same) in overlaps.iter().zip(is_same).filter(|(it, _)| it.kind != kind) {
                // A column that is of two kinds shows that they are one.
                match is_same {
                    true => kinds.merge(other.kind, kind, &mut of_column),
                    false => kinds.doubtful.extend([(kind, other.kind), (other.kind, kind)]),
                }
            }
            kinds.extend(kind, column.values.iter().copied());
            of_column[at] = kind;
        }
        let is_numeric = |values: &HashSet<Id>| !values.is_empty() && values.iter().all(|&id| is_number(id));
        kinds.is_quantity = kinds.values.iter().map(is_numeric).collect();
        kinds.holders = HashMap::new();
        (kinds, of_column)
    }

    pub fn values(&self, kind: Kind) -> &HashSet<Id> {
        &self.values[kind]
    }

    pub fn fit(&self, variable: Kind, column: Kind) -> Option<Fit> {
        match variable == column {
            true => Some(Fit::Sure),
            false => self.doubtful.contains(&(variable, column)).then_some(Fit::Doubtful),
        }
    }

    /// Whether its values are numbers whose order means something.
    pub fn is_quantity(&self, kind: Kind) -> bool {
        self.is_quantity[kind]
    }

    /// Notes that its values only name things, so that no rule depends on how those were numbered.
    pub fn mark_as_names(&mut self, kind: Kind) {
        self.is_quantity[kind] = false;
    }

    fn overlaps(&self, column: &Column, is_number: impl Fn(Id) -> bool) -> Vec<Overlap> {
        let mut overlaps = std::collections::BTreeMap::new();
        for &id in &column.values {
            for &kind in self.holders.get(&id).into_iter().flatten() {
                let overlap = overlaps.entry(kind).or_insert(Overlap { kind, shared: 0, has_names: false });
                overlap.shared += 1;
                overlap.has_names |= !is_number(id);
            }
        }
        overlaps.into_values().collect()
    }

    /// Small counts lie at the start of any numbering, so sharing that start is no evidence.
    fn starts_with(&self, kind: Kind, column: &Column) -> bool {
        let Some(last) = column.values.iter().filter_map(|id| id.as_inline()).max() else { return true };
        let earlier = self.values[kind].iter().filter(|id| id.as_inline().is_some_and(|it| it <= last));
        column.values.len() <= MOST_COUNTS && earlier.count() <= 4 * column.values.len()
    }

    fn add(&mut self) -> Kind {
        self.values.push(HashSet::new());
        self.values.len() - 1
    }

    fn extend(&mut self, kind: Kind, values: impl Iterator<Item = Id>) {
        for id in values.filter(|&id| self.values[kind].insert(id)) {
            self.holders.entry(id).or_default().push(kind);
        }
    }

    fn merge(&mut self, from: Kind, into: Kind, of_column: &mut [Kind]) {
        let moved = std::mem::take(&mut self.values[from]);
        for id in &moved {
            self.holders.entry(*id).or_default().retain(|&kind| kind != from);
        }
        self.extend(into, moved.into_iter());
        of_column.iter_mut().filter(|kind| **kind == from).for_each(|kind| *kind = into);
    }
}

struct Overlap {
    kind: Kind,
    shared: usize,
    /// Whether a shared value is no number.
    has_names: bool,
}
