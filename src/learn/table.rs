//! The table that every learner reads: each cell is the rank of its value in its column.

use crate::value::Value;
use arcstr::ArcStr;
use fixedbitset::FixedBitSet;
use std::sync::Arc;

/// A position in [`Attribute::values`].
pub type Code = u32;
/// A position in [`Table::classes`].
pub type Class = u32;
pub type Rows = FixedBitSet;

pub const NULL: Code = 0;

/// Its rows are in the order of their keys, so nothing depends on how they were stored.
#[derive(Clone, Default)]
pub struct Table {
    pub attributes: Vec<Attribute>,
    pub classes: Vec<Value>,
    /// What a mistake on a row of each class costs. Over the rows, the mean is 1.
    pub costs: Vec<f32>,
    /// The class of each row.
    pub labels: Vec<Class>,
}

#[derive(Clone)]
pub struct Attribute {
    pub name: ArcStr,
    pub scale: Scale,
    /// Null, and then the distinct values in their order.
    pub values: Arc<[Value]>,
    /// One for each row.
    pub codes: Vec<Code>,
}

#[derive(Clone)]
pub enum Scale {
    Nominal,
    Numeric,
    /// Words in an order that the user gave.
    Ordinal,
    /// Nominal values that a taxonomy puts in groups, the smallest group first.
    Tree(Arc<[Group]>),
}

/// A node of a taxonomy.
pub struct Group {
    pub name: Value,
    /// The values at or below it, sorted.
    pub members: Vec<Code>,
}

impl Attribute {
    pub fn is_ordered(&self) -> bool {
        matches!(self.scale, Scale::Numeric | Scale::Ordinal)
    }

    pub fn groups(&self) -> &[Group] {
        if let Scale::Tree(groups) = &self.scale { groups } else { &[] }
    }

    /// How many rows have each value.
    pub fn frequencies(&self) -> Vec<usize> {
        let mut counts = vec![0; self.values.len()];
        self.codes.iter().for_each(|&code| counts[code as usize] += 1);
        counts
    }
}

impl Table {
    pub fn len(&self) -> usize {
        self.labels.len()
    }

    pub fn all_rows(&self) -> Rows {
        all_rows(self.len())
    }

    pub fn rows_of(&self, class: Class) -> Rows {
        rows_where(&self.labels, |&label| label == class)
    }

    pub fn cost(&self, row: usize) -> f32 {
        self.costs[self.labels[row] as usize]
    }

    /// The rows of each class.
    pub fn by_class(&self) -> Vec<Vec<usize>> {
        let mut rows = vec![Vec::new(); self.classes.len()];
        self.labels.iter().enumerate().for_each(|(row, &label)| rows[label as usize].push(row));
        rows
    }

    /// The weight of each class among `rows`.
    pub fn tally(&self, rows: impl IntoIterator<Item = usize>) -> Vec<f64> {
        let mut weights = vec![0.0; self.classes.len()];
        rows.into_iter().for_each(|row| weights[self.labels[row] as usize] += f64::from(self.cost(row)));
        weights
    }

    /// The heaviest class among `rows` or, if there are none, in the table.
    pub fn majority(&self, rows: impl IntoIterator<Item = usize>) -> Class {
        let weights = Some(self.tally(rows)).filter(|weights| weights.iter().any(|&weight| weight > 0.0));
        heaviest(&weights.unwrap_or_else(|| self.tally(0..self.len())))
    }

    /// The classes that have rows, the lightest first.
    pub fn rarest_first(&self) -> Vec<Class> {
        let weights = self.tally(0..self.len());
        let mut classes: Vec<Class> =
            (0..weights.len() as Class).filter(|&class| weights[class as usize] > 0.0).collect();
        classes.sort_by(|&a, &b| weights[a as usize].total_cmp(&weights[b as usize]));
        classes
    }

    pub fn all_attributes(&self) -> Vec<usize> {
        (0..self.attributes.len()).collect()
    }

    /// The sets of rows that these attributes do not tell apart.
    pub fn groups(&self, attributes: &[usize]) -> Vec<Vec<usize>> {
        let codes = |row: usize| attributes.iter().map(move |&at| self.attributes[at].codes[row]);
        let mut rows: Vec<usize> = (0..self.len()).collect();
        rows.sort_by(|&a, &b| codes(a).cmp(codes(b)));
        rows.chunk_by(|&a, &b| codes(a).eq(codes(b))).map(<[_]>::to_vec).collect()
    }

    /// The table made consistent: rows that are alike all get the heaviest of their classes.
    pub fn reconciled(&self) -> Table {
        let mut table = self.clone();
        for rows in self.groups(&self.all_attributes()).into_iter().filter(|rows| rows.len() > 1) {
            let class = self.majority(rows.iter().copied());
            rows.into_iter().for_each(|row| table.labels[row] = class);
        }
        table
    }

    pub fn with_rows(&self, rows: &[usize]) -> Table {
        self.select(rows, &self.all_attributes())
    }

    /// These rows and attributes alone. Codes and classes keep their meaning.
    pub fn select(&self, rows: &[usize], attributes: &[usize]) -> Table {
        let pick = |all: &[u32]| rows.iter().map(|&row| all[row]).collect();
        let attribute = |&at: &usize| {
            let Attribute { name, scale, values, codes } = &self.attributes[at];
            Attribute {
                name: name.clone(),
                scale: scale.clone(),
                values: Arc::clone(values),
                codes: pick(codes),
            }
        };
        Table {
            attributes: attributes.iter().map(attribute).collect(),
            classes: self.classes.clone(),
            costs: self.costs.clone(),
            labels: pick(&self.labels),
        }
    }
}

/// The position of the first of the greatest.
pub fn heaviest<T: PartialOrd>(weights: &[T]) -> Class {
    (0..weights.len()).reduce(|best, at| if weights[at] > weights[best] { at } else { best }).unwrap_or(0)
        as Class
}

pub fn all_rows(len: usize) -> Rows {
    let mut rows = Rows::with_capacity(len);
    rows.insert_range(..);
    rows
}

pub fn rows_where<T>(cells: &[T], holds: impl Fn(&T) -> bool) -> Rows {
    let block = |cells: &[T]| cells.iter().rev().fold(0, |block, cell| block << 1 | usize::from(holds(cell)));
    Rows::with_capacity_and_blocks(cells.len(), cells.chunks(usize::BITS as usize).map(block))
}

pub fn both(mut rows: Rows, others: &Rows) -> Rows {
    rows.intersect_with(others);
    rows
}

pub fn without(mut rows: Rows, others: &Rows) -> Rows {
    rows.difference_with(others);
    rows
}
