//! Enfolds rows onto the memory. The response to a row is 1 for its class, and -1 for the others.
//!
//! A complex number is two reals here: the real part of `S X` is `Re S · Re X - Im S · Im X`.

use super::{Complex, Holographic, Term};
use crate::learn::effort::Effort;
use crate::learn::table::Table;
use std::ops::Range;

const ROWS_AT_ONCE: usize = 512;
/// How strongly each cell is drawn towards 0, in rows for each term.
const DAMPING: f64 = 0.2;

/// In four lanes, whatever the machine has, so that every machine rounds alike.
pub fn dot(one: &[f64], other: &[f64]) -> f64 {
    let ((ones, one_rest), (others, other_rest)) = (one.as_chunks::<4>(), other.as_chunks::<4>());
    let mut lanes = [0.0; 4];
    for (a, b) in ones.iter().zip(others) {
        lanes =
            [lanes[0] + a[0] * b[0], lanes[1] + a[1] * b[1], lanes[2] + a[2] * b[2], lanes[3] + a[3] * b[3]];
    }
    lanes.iter().sum::<f64>() + one_rest.iter().zip(other_rest).map(|(a, b)| a * b).sum::<f64>()
}

pub fn response(table: &Table, row: usize, class: usize) -> f64 {
    if table.labels[row] as usize == class { 1.0 } else { -1.0 }
}

impl Holographic {
    /// The two parts of a term's conjugate in each row, times the root of the row's weight.
    pub(super) fn parts(&self, term: &Term, table: &Table, rows: Range<usize>) -> [Vec<f64>; 2] {
        let point = |row| term.at(&self.elements, table, row) * f64::from(table.cost(row)).sqrt();
        rows.map(point).map(|point| (point.re, -point.im)).unzip::<_, _, Vec<_>, Vec<_>>().into()
    }

    /// The first epoch adds each row's conjugate stimulus times its response. Each later one adds the stimuli times
    /// what is still wrong with the responses, in the steps of the conjugate gradient method. Those depend on the
    /// rows only through the products of the terms, so one pass serves all epochs.
    pub(super) fn enfold(&self, table: &Table, epochs: usize, effort: &Effort) -> Vec<Vec<Complex>> {
        let (width, workers) = (2 * self.terms.len(), effort.job.workers());
        let mut sums = vec![vec![0.0; width]; table.classes.len()];
        let mut products = vec![vec![0.0; width]; if epochs > 1 { width } else { 0 }];
        for start in (0..table.len()).step_by(ROWS_AT_ONCE).take_while(|_| effort.goes_on()) {
            let rows = start..table.len().min(start + ROWS_AT_ONCE);
            let parts: Vec<Vec<f64>> =
                self.terms.iter().flat_map(|term| self.parts(term, table, rows.clone())).collect();
            workers.map(sums.iter_mut().enumerate().collect(), |(class, sums)| {
                let weighted = |row| response(table, row, class) * f64::from(table.cost(row)).sqrt();
                let responses: Vec<f64> = rows.clone().map(weighted).collect();
                sums.iter_mut().zip(&parts).for_each(|(sum, part)| *sum += dot(part, &responses));
            });
            workers.map(products.iter_mut().enumerate().collect(), |(at, products)| {
                products.iter_mut().zip(&parts[..=at]).for_each(|(sum, part)| *sum += dot(part, &parts[at]));
            });
        }
        for at in 0..products.len() {
            let (above, own) = products.split_at_mut(at);
            above.iter_mut().zip(&own[0]).for_each(|(row, &product)| row[at] = product);
            own[0][at] += (DAMPING * self.terms.len() as f64).min(table.len() as f64 / 20.0);
        }
        workers.map(sums, |sums| {
            // A response is divided by the number of terms.
            let (cells, scale) = match epochs {
                1 => (sums, 1.0),
                _ => (corrected(&products, sums, epochs, effort), self.terms.len() as f64),
            };
            cells.chunks(2).map(|cell| Complex::new(cell[0], cell[1]) * scale).collect()
        })
    }
}

/// Approaches the cells that `products` takes to `errors`.
fn corrected(products: &[Vec<f64>], mut errors: Vec<f64>, epochs: usize, effort: &Effort) -> Vec<f64> {
    let (mut cells, mut direction, mut size) =
        (vec![0.0; errors.len()], errors.clone(), dot(&errors, &errors));
    let enough = size * 1e-20;
    for _ in 0..epochs {
        if size <= enough || !effort.goes_on() {
            break;
        }
        let effect: Vec<f64> = products.iter().map(|row| dot(row, &direction)).collect();
        let step = size / dot(&direction, &effect);
        cells.iter_mut().zip(&direction).for_each(|(cell, way)| *cell += step * way);
        errors.iter_mut().zip(&effect).for_each(|(error, effect)| *error -= step * effect);
        let before = std::mem::replace(&mut size, dot(&errors, &errors));
        direction.iter_mut().zip(&errors).for_each(|(way, error)| *way = error + size / before * *way);
    }
    cells
}
