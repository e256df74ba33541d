//! Chooses the higher-order terms: in each round, the products that best match what the memory gets wrong.

use super::memory::{dot, response};
use super::{Complex, Holographic, Term};
use crate::learn::binned::shuffle;
use crate::learn::effort::Effort;
use crate::learn::scoring::Scoring;
use crate::learn::table::Table;
use std::collections::BTreeSet;

const TERMS: usize = 100;
const ROUNDS: usize = 10;
const ROWS_PER_TERM: usize = 20;
/// With no response further off than this, more terms would only fit the rows at hand.
const CLOSE_ENOUGH: f64 = 0.5;
const MOST_ROWS: usize = 3_000;
/// A round tries about so many products of a candidate, a row and a class.
const WORK: usize = 30_000_000;
/// With no more factors than this, all pairs of them are multiplied further, even those that tell nothing.
const FEW_FACTORS: usize = 24;
/// A term that explains this share of the errors is taken, however few the rows.
const PLAIN_SHARE: f64 = 0.3;

impl Holographic {
    pub(super) fn grow(&mut self, table: &Table, options: Scoring, effort: &Effort) {
        let (mut random, mut rows) = (fastrand::Rng::with_seed(1), Vec::from_iter(0..table.len()));
        shuffle(&mut rows, &mut random);
        let sample = table.with_rows(&rows[..rows.len().min(MOST_ROWS)]);
        let wanted = options.terms.unwrap_or(TERMS);
        // A few rows are soon fitted, and so they get their terms a few at a time.
        let at_once = if options.terms.is_some() { wanted } else { sample.len().div_ceil(ROWS_PER_TERM) };
        let batch = wanted.div_ceil(ROUNDS).min(at_once);
        let most = self.terms.len() + wanted;
        while self.terms.len() < most && !self.elements.is_empty() && effort.goes_on() {
            let errors = self.errors(&sample, effort);
            if options.terms.is_none() && errors.iter().flatten().all(|error| error.abs() < CLOSE_ENOUGH) {
                return;
            }
            let tried = (WORK / (sample.len() * (errors.len() + 4))).max(wanted);
            let mut candidates = self.candidates(options.degree, tried, &mut random);
            shuffle(&mut candidates, &mut random);
            candidates.truncate(tried);

            // The best of many candidates matches noise about this well.
            let chance =
                2.0 * libm::log(candidates.len() as f64 + 1.0) / (sample.len() * errors.len()) as f64;
            let total: f64 = errors.iter().map(|errors| dot(errors, errors)).sum();
            let least = (chance + 1.0 / sample.len() as f64).min(PLAIN_SHARE) * total;
            let mut ranked = effort.job.workers().map(candidates, |term| {
                (if effort.goes_on() { self.explained(&term, &sample, &errors) } else { 0.0 }, term)
            });
            ranked.retain(|&(explained, _)| options.terms.is_some() || explained > least.max(1e-9));
            ranked.sort_by(|a, b| b.0.total_cmp(&a.0).then_with(|| a.1.cmp(&b.1)));
            ranked.truncate(batch.min(most - self.terms.len()));
            if ranked.is_empty() {
                return;
            }
            effort.advance(0.5 * ranked.len() as f32 / wanted as f32);
            self.terms.extend(ranked.into_iter().map(|(_, term)| term));
        }
    }

    /// For each class, what the response to each row lacks. The second of two classes only mirrors the first.
    fn errors(&self, table: &Table, effort: &Effort) -> Vec<Vec<f64>> {
        let mut memory = self.enfold(table, Scoring::default().epochs, effort);
        memory.truncate(if memory.len() == 2 { 1 } else { memory.len() });
        let mut errors = vec![Vec::new(); memory.len()];
        for row in 0..table.len() {
            let stimulus: Vec<Complex> =
                self.terms.iter().map(|it| it.at(&self.elements, table, row)).collect();
            for (class, cells) in memory.iter().enumerate() {
                let sum: f64 = stimulus.iter().zip(cells).map(|(term, cell)| (term * cell).re).sum();
                let error = response(table, row, class) - sum / self.terms.len() as f64;
                errors[class].push(error * f64::from(table.cost(row)).sqrt());
            }
        }
        errors
    }

    /// Each a term that is there already times one more factor. There are not many more than `most`.
    fn candidates(&self, degree: usize, most: usize, random: &mut fastrand::Rng) -> Vec<Term> {
        let plain = Term::plain(&self.elements);
        let factors: Vec<(usize, i32)> = plain
            .iter()
            .flat_map(|term| &term.0)
            .flat_map(|&(at, power)| [(at, power), (at, -power)])
            .collect();
        let products =
            |parent: &Term| Vec::from_iter(factors.iter().map(|&it| parent.times(it, &self.elements)));
        let mut parents = self.terms.clone();
        if factors.len() <= FEW_FACTORS {
            parents.extend(plain.iter().flat_map(products));
        }
        shuffle(&mut parents, random);
        let mut candidates = BTreeSet::new();
        for parent in &parents {
            if candidates.len() < 8 * most {
                let fits = |term: &Term| (2..=degree).contains(&term.degree(&self.elements));
                candidates.extend(products(parent).into_iter().filter(fits));
            }
        }
        self.terms.iter().for_each(|term| _ = candidates.remove(term));
        candidates.into_iter().collect()
    }

    /// About how much of the squared errors the term alone could take away.
    fn explained(&self, term: &Term, table: &Table, errors: &[Vec<f64>]) -> f64 {
        let of_part = |part: &Vec<f64>| {
            let matched: f64 = errors.iter().map(|errors| dot(part, errors)).map(|sum| sum * sum).sum();
            matched / (dot(part, part) + 1e-6)
        };
        self.parts(term, table, 0..table.len()).iter().map(of_part).sum()
    }
}
