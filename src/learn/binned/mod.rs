//! A table cut into at most 64 bins a column, where a condition is one word and a search is a histogram.

mod chance;
mod feature;
mod split;

pub use feature::{Feature, Split};
pub use split::{Item, Tally};

use super::rule::Condition;
use super::table::{Class, Rows, Table, all_rows};

/// Beyond this many rows, or cells, the fast learners search a sample.
const MOST_ROWS: usize = 150_000;
const MOST_CELLS: usize = 6_000_000;
const FEWEST_SAMPLED: usize = 5_000;

pub struct Binned<'a> {
    pub features: &'a [Feature],
    pub labels: Vec<Class>,
    pub weights: Vec<f32>,
    /// Each row's bins, side by side.
    cells: Vec<u8>,
    /// For each feature and bin, the rows in that bin or an earlier one.
    up_to: Vec<Vec<Rows>>,
}

impl<'a> Binned<'a> {
    /// All rows of the table or, if they are too many, a sample that spares the rare classes.
    pub fn of(table: &Table, features: &'a [Feature]) -> Binned<'a> {
        let mut room = MOST_ROWS.min(MOST_CELLS / features.len().max(1)).max(FEWEST_SAMPLED);
        let (mut classes, mut random) = (table.by_class(), fastrand::Rng::with_seed(1));
        classes.sort_by_key(Vec::len);
        let mut picked = Vec::new();
        for (at, rows) in classes.iter_mut().enumerate() {
            let kept = rows.len().min((room / (table.classes.len() - at)).max(1));
            room = room.saturating_sub(kept);
            if kept < rows.len() {
                shuffle(rows, &mut random);
            }
            let stands_for = rows.len() as f32 / kept as f32;
            picked.extend(rows[..kept].iter().map(|&row| (row, table.cost(row) * stands_for)));
        }
        picked.sort_unstable_by_key(|&(row, _)| row);
        let shrunk = picked.len() as f32 / table.len() as f32;
        let mut cells = Vec::with_capacity(picked.len() * features.len());
        for &(row, _) in &picked {
            cells.extend(features.iter().map(|feature| feature.bin(table, row)));
        }
        let (labels, weights) =
            picked.iter().map(|&(row, weight)| (table.labels[row], weight * shrunk)).unzip();
        Binned::new(features, cells, labels, weights)
    }

    pub fn new(features: &'a [Feature], cells: Vec<u8>, labels: Vec<Class>, weights: Vec<f32>) -> Binned<'a> {
        let empty = |feature: &Feature| vec![Rows::with_capacity(labels.len()); feature.bins];
        let mut up_to: Vec<_> = features.iter().map(empty).collect();
        for (row, cells) in cells.chunks(features.len().max(1)).enumerate() {
            up_to.iter_mut().zip(cells).for_each(|(bins, &bin)| bins[bin as usize].insert(row));
        }
        for bins in &mut up_to {
            for bin in 1..bins.len() {
                let (earlier, rest) = bins.split_at_mut(bin);
                rest[0].union_with(&earlier[bin - 1]);
            }
        }
        Binned { features, labels, weights, cells, up_to }
    }

    pub fn len(&self) -> usize {
        self.labels.len()
    }

    pub fn all_rows(&self) -> Rows {
        all_rows(self.len())
    }

    #[inline]
    pub fn row(&self, row: usize) -> &[u8] {
        &self.cells[row * self.features.len()..][..self.features.len()]
    }

    pub fn weight_of(&self, rows: impl Iterator<Item = usize>) -> f32 {
        rows.map(|row| f64::from(self.weights[row])).sum::<f64>() as f32
    }

    /// Those of `rows` that pass all of the splits.
    pub fn matching<'s>(&self, splits: impl IntoIterator<Item = &'s Split>, mut rows: Rows) -> Rows {
        for split in splits {
            let up_to = &self.up_to[split.feature];
            let mut barred = !split.bins & self.features[split.feature].all_bins();
            while barred != 0 {
                let first = barred.trailing_zeros() as usize;
                let last = first + (barred >> first).trailing_ones() as usize - 1;
                barred &= !(u64::MAX >> (63 - last));
                if first == 0 {
                    rows.difference_with(&up_to[last]);
                    continue;
                }
                let ends = up_to[first - 1].as_slice().iter().zip(up_to[last].as_slice());
                rows.as_mut_slice()
                    .iter_mut()
                    .zip(ends)
                    .for_each(|(rows, (before, end))| *rows &= before | !end);
            }
        }
        rows
    }

    pub fn length(&self, splits: &[Split]) -> f32 {
        splits.iter().map(|split| self.features[split.feature].length(split.bins)).sum()
    }

    pub fn conditions(&self, splits: &[Split]) -> Vec<Condition> {
        splits.iter().map(|split| self.features[split.feature].condition(split.bins)).collect()
    }
}

/// The library's own shuffle differs between 32 and 64 bits.
pub fn shuffle<T>(items: &mut [T], random: &mut fastrand::Rng) {
    (1..items.len()).for_each(|at| items.swap(at, random.u32(..=at as u32) as usize));
}
