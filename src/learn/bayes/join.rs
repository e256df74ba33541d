//! The semi-naive classifier joins values that do not tell the class independently.

use super::{Bayes, Finding};
use crate::learn::effort::Effort;
use crate::learn::table::Table;
use std::collections::BTreeMap;

/// Chebyshev's bound `1 - 1 / (4 ε² N)` must reach one half, and so `ε² N` must.
const LEAST_MERIT: f64 = 0.5;
/// Among the pairs of more columns than this, chance meets that bound too often. The best pair of `n` columns of
/// noise has a merit of about `ln n`.
const FEW_COLUMNS: usize = 100;
/// In each round, a joined finding may be joined again.
const ROUNDS: usize = 3;
/// A finding offers no more partners than this.
const MOST_OFFERS: usize = 256;

struct Candidate {
    halves: [usize; 2],
    counts: Vec<f64>,
    merit: f64,
}

impl Bayes {
    /// All partners of a finding are in the same columns, so that no row has two, and no value counts twice.
    pub(super) fn join(&mut self, table: &Table, effort: &Effort) {
        let mut rows_of = vec![Vec::new(); self.findings.len()];
        for row in (0..table.len()).take_while(|row| row % 4096 > 0 || effort.goes_on()) {
            self.singles(table, row).for_each(|finding| rows_of[finding].push(row as u32));
        }
        for _ in 0..ROUNDS {
            let mut candidates = self.candidates(&rows_of, table, effort);
            candidates.sort_by(|a, b| b.merit.total_cmp(&a.merit));
            let mut partners = BTreeMap::<usize, Vec<usize>>::new();
            for Candidate { halves: [one, other], counts, .. } in candidates {
                let columns = |at: usize| Vec::from_iter(self.findings[at].values.iter().map(|it| it.0));
                let pairs = [(one, columns(other)), (other, columns(one))];
                if pairs.iter().all(|(half, columns)| partners.get(half).is_none_or(|it| it == columns)) {
                    partners.extend(pairs);
                    let shared = rows_of[one].iter().filter(|row| rows_of[other].binary_search(row).is_ok());
                    rows_of.push(shared.copied().collect());
                    self.add_join([one, other], counts);
                }
            }
            if partners.is_empty() || !effort.goes_on() {
                return;
            }
            partners.into_keys().for_each(|half| rows_of[half].clear());
            effort.advance(1.0 / ROUNDS as f32);
        }
    }

    fn add_join(&mut self, halves: [usize; 2], counts: Vec<f64>) {
        let mut values = halves.map(|half| self.findings[half].values.clone()).concat();
        values.sort_unstable();
        let mut join = self.estimator.finding(values, counts);
        for half in halves {
            let factors = self.estimator.factors(&self.findings[half].counts);
            join.bits.iter_mut().zip(factors).for_each(|(bits, factor)| *bits -= libm::log2(factor));
        }
        // The later half holds the join, so that a pass over a row's findings has met the other by then.
        let at = self.findings.len();
        self.findings[halves[1]].joins.push((at, halves[0]));
        self.findings.push(join);
    }

    /// The pairs that are worth joining, among the findings that still have their rows.
    fn candidates(&self, rows_of: &[Vec<u32>], table: &Table, effort: &Effort) -> Vec<Candidate> {
        let mut findings_of = vec![Vec::new(); table.len()];
        for (finding, rows) in (0..).zip(rows_of) {
            rows.iter().for_each(|&row| findings_of[row as usize].push(finding));
        }
        let columns = self.columns.len();
        let least = if columns > FEW_COLUMNS { libm::log(columns as f64) } else { LEAST_MERIT };
        let offers = |one: usize| {
            if !effort.goes_on() {
                return Vec::new();
            }
            let mut counts = hashbrown::HashMap::<u32, Vec<f64>>::new();
            for row in rows_of[one].iter().map(|&row| row as usize) {
                let (class, cost) = (table.labels[row] as usize, f64::from(table.cost(row)));
                for &other in findings_of[row].iter().rev().take_while(|&&other| other as usize > one) {
                    counts.entry(other).or_insert_with(|| vec![0.0; table.classes.len()])[class] += cost;
                }
            }
            let candidate = |(other, counts): (u32, Vec<f64>)| {
                let merit = self.merit([&self.findings[one], &self.findings[other as usize]], &counts);
                (merit >= least).then_some(Candidate { halves: [one, other as usize], counts, merit })
            };
            let mut offers: Vec<Candidate> = counts.into_iter().filter_map(candidate).collect();
            offers.sort_unstable_by(|a, b| b.merit.total_cmp(&a.merit).then(a.halves.cmp(&b.halves)));
            offers.truncate(MOST_OFFERS);
            offers
        };
        effort.job.workers().map((0..rows_of.len()).collect(), offers).into_iter().flatten().collect()
    }

    /// `ε² N`, where `ε` is the mean error of taking the halves as independent, and `N` rows have both.
    fn merit(&self, halves: [&Finding; 2], counts: &[f64]) -> f64 {
        let [one, other] = halves.map(|half| self.estimator.factors(&half.counts));
        let apart = one.zip(other).map(|(one, other)| one * other);
        let gaps = self.estimator.factors(counts).zip(apart).map(|(joint, apart)| (joint - apart).abs());
        let error: f64 = gaps.zip(&self.estimator.priors).map(|(gap, prior)| prior * prior * gap).sum();
        error * error * counts.iter().sum::<f64>()
    }
}
