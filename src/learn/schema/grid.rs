//! A table's distinct rows, with a small code for each value.

use super::columns::{Columns, Dependency};
use crate::error::Result;
use crate::job::Job;
use crate::value::Id;
use hashbrown::{HashMap, HashSet};
use indexmap::IndexSet;

const ROWS_PER_POLL: usize = 8192;

/// Codes count up in the order of the rows, so nothing depends on ids.
pub struct Grid {
    /// Row after row.
    cells: Vec<u32>,
    columns: Vec<Column>,
}

struct Column {
    /// By code.
    values: Vec<Id>,
    /// The share of the pairs of rows that agree on it.
    agreement: f64,
}

impl Grid {
    /// The `chosen` columns, of which there is at least one, of rows of this arity.
    pub fn new(ids: &[Id], arity: usize, chosen: &[usize], job: &Job) -> Result<Grid> {
        let (width, rows) = (chosen.len(), ids.len() / arity);
        job.reserve(3 * rows * width * size_of::<u32>())?;
        let coded = job.map(chosen.to_vec(), |column| {
            let mut values = IndexSet::<Id, foldhash::fast::RandomState>::default();
            let codes: Vec<u32> =
                ids.chunks(arity).map(|row| values.insert_full(row[column]).0 as u32).collect();
            Ok((codes, Vec::from_iter(values)))
        })?;
        let mut cells = Vec::with_capacity(rows * width);
        for row in 0..rows {
            poll(row, job)?;
            cells.extend(coded.iter().map(|(codes, _)| codes[row]));
        }
        if width < arity && coded.iter().all(|(_, values)| values.len() < rows) {
            cells = distinct(&cells, width, job)?;
        }
        let columns = job.map(coded.into_iter().enumerate().collect(), |(at, (_, values))| {
            let mut counts = vec![0; values.len()];
            cells.chunks(width).for_each(|row| counts[row[at] as usize] += 1);
            let agreement = counts.into_iter().map(pairs).sum::<f64>() / pairs(cells.len() / width).max(1.0);
            Ok(Column { values, agreement })
        })?;
        Ok(Grid { cells, columns })
    }

    pub fn len(&self) -> usize {
        self.cells.len() / self.width()
    }

    pub fn width(&self) -> usize {
        self.columns.len()
    }

    #[inline]
    pub(super) fn code(&self, row: u32, column: usize) -> u32 {
        self.cells[row as usize * self.width() + column]
    }

    pub fn value(&self, row: u32, column: usize) -> Id {
        self.columns[column].values[self.code(row, column) as usize]
    }

    /// How many values a column has.
    pub(super) fn variety(&self, column: usize) -> usize {
        self.columns[column].values.len()
    }

    /// The share of the pairs of rows that agree on a column.
    pub(super) fn agreement(&self, column: usize) -> f64 {
        self.columns[column].agreement
    }

    /// Two rows that agree on the determinant, and not on the column.
    pub fn counter_example(&self, dependency: Dependency, job: &Job) -> Result<Option<[u32; 2]>> {
        let mut firsts = HashMap::<Vec<u32>, u32>::new();
        for row in 0..self.len() as u32 {
            poll(row as usize, job)?;
            let codes = Columns::iter(dependency.determinant).map(|column| self.code(row, column));
            let first = *firsts.entry(codes.collect()).or_insert(row);
            if self.code(first, dependency.column) != self.code(row, dependency.column) {
                return Ok(Some([first, row]));
            }
        }
        Ok(None)
    }
}

pub(super) fn pairs(things: usize) -> f64 {
    (things * things.saturating_sub(1) / 2) as f64
}

fn poll(row: usize, job: &Job) -> Result<()> {
    if row.is_multiple_of(ROWS_PER_POLL) { job.check() } else { Ok(()) }
}

fn distinct(cells: &[u32], width: usize, job: &Job) -> Result<Vec<u32>> {
    let (mut seen, mut kept) = (HashSet::with_capacity(cells.len() / width), Vec::with_capacity(cells.len()));
    for (at, row) in cells.chunks(width).enumerate() {
        poll(at, job)?;
        if seen.insert(row) {
            kept.extend(row);
        }
    }
    Ok(kept)
}
