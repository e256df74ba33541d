//! How well some truths about rows tell their classes, by Gini's measure.

use crate::learn::table::{Class, Rows};

/// The rows, in groups that the concepts so far do not tell apart.
pub struct Cells<'a> {
    of_row: Vec<usize>,
    labels: &'a [Class],
    classes: usize,
}

/// The classes of some rows.
#[derive(Clone)]
struct Tally {
    counts: Vec<f64>,
    rows: f64,
    squares: f64,
}

impl Tally {
    /// How many of the rows would get their class from another that is drawn at random.
    fn purity(&self) -> f64 {
        self.squares / self.rows.max(1.0)
    }

    /// Adds or takes a row, and gives the change in purity.
    fn add(&mut self, class: Class, change: f64) -> f64 {
        let (before, count) = (self.purity(), &mut self.counts[class as usize]);
        self.squares += change * (2.0 * *count + change);
        (*count, self.rows) = (*count + change, self.rows + change);
        self.purity() - before
    }
}

impl<'a> Cells<'a> {
    /// All rows in one.
    pub fn new(labels: &'a [Class], classes: usize) -> Cells<'a> {
        Cells { of_row: vec![0; labels.len()], labels, classes }
    }

    /// One for each cell, with its rows or empty.
    fn tallies(&self, is_filled: bool) -> Vec<Tally> {
        let empty = Tally { counts: vec![0.0; self.classes], rows: 0.0, squares: 0.0 };
        let mut tallies = vec![empty; self.of_row.iter().max().map_or(0, |last| last + 1)];
        for (&cell, &label) in self.of_row.iter().zip(self.labels).filter(|_| is_filled) {
            tallies[cell].add(label, 1.0);
        }
        tallies
    }

    pub fn purity(&self) -> f64 {
        self.tallies(true).iter().map(Tally::purity).sum()
    }

    pub fn split(&self, rows: &Rows) -> Cells<'a> {
        let mut cells = indexmap::IndexSet::new();
        let cell = |(row, &cell): (usize, &usize)| cells.insert_full((cell, rows.contains(row))).0;
        Cells { of_row: self.of_row.iter().enumerate().map(cell).collect(), ..*self }
    }

    /// The greatest purity that a cut of these sums gives, and the cut.
    pub fn best_cut(&self, sums: &[f64]) -> Option<(f64, f64)> {
        let mut order = Vec::from_iter(0..sums.len());
        order.sort_by(|&a, &b| sums[a].total_cmp(&sums[b]));
        let (mut below, mut above, mut purity) = (self.tallies(false), self.tallies(true), self.purity());
        let cut = |pair: &[usize]| {
            let (cell, label) = (self.of_row[pair[0]], self.labels[pair[0]]);
            purity += below[cell].add(label, 1.0) + above[cell].add(label, -1.0);
            (sums[pair[0]] < sums[pair[1]]).then(|| (purity, sums[pair[0]].midpoint(sums[pair[1]])))
        };
        order.windows(2).filter_map(cut).max_by(|a, b| a.0.total_cmp(&b.0))
    }
}
