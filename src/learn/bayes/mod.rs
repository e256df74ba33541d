//! Kononenko's naive and semi-naive Bayesian classifiers, and his Bayesian network.

mod column;
mod intervals;
mod join;
pub mod network;

use super::effort::Effort;
use super::print::{Printer, SCORES};
use super::scoring::{Scorer, Scoring, Tables, list, number};
use super::table::{Class, Table};
use crate::error::Result;
use crate::value::Value;
use column::Column;

/// The relations of a model, by what their names end in.
pub const BITS: &str = "_bits";
pub const PROBABILITIES: &str = "_probability";
const PRIORS: &str = "_prior";
pub const VALUES: &str = "_value";
const WEIGHTS: &str = "_weight";

pub struct Bayes {
    columns: Vec<Column>,
    estimator: Estimator,
    /// Those of each column in turn, and then the joined ones.
    findings: Vec<Finding>,
    /// Where the findings of each column start.
    starts: Vec<usize>,
}

/// That a column has a value, or that several have theirs.
struct Finding {
    /// Each a column and one of its bins, in order.
    values: Vec<(usize, usize)>,
    /// The weight of each class among the rows that have it.
    counts: Vec<f64>,
    /// For each class. Those of a join are what it adds to the bits of its two halves.
    bits: Vec<f64>,
    /// The joins of which it is the first half, each with the other half. Sorted.
    joins: Vec<(usize, usize)>,
}

/// Cestnik's m-estimate: the relative frequency, after adding `m` rows that follow the prior.
fn m_estimate(part: f64, whole: f64, prior: f64, m: f64) -> f64 {
    (part + m * prior) / (whole + m)
}

struct Estimator {
    priors: Vec<f64>,
    m: f64,
}

impl Estimator {
    /// For each class, how many times likelier a finding makes it.
    fn factors<'a>(&'a self, counts: &'a [f64]) -> impl Iterator<Item = f64> + 'a {
        let whole: f64 = counts.iter().sum();
        let factor = move |(&part, &prior): (&f64, &f64)| match prior > 0.0 {
            true => m_estimate(part, whole, prior, self.m) / prior,
            false => 1.0,
        };
        counts.iter().zip(&self.priors).map(factor)
    }

    fn finding(&self, values: Vec<(usize, usize)>, counts: Vec<f64>) -> Finding {
        let bits = self.factors(&counts).map(libm::log2).collect();
        Finding { values, counts, bits, joins: Vec::new() }
    }
}

impl Bayes {
    pub fn learn(table: &Table, options: Scoring, effort: &Effort) -> Result<Bayes> {
        let (job, classes) = (effort.job, table.classes.len());
        let columns = job.map(table.all_attributes(), |at| {
            let cuts = || match options.intervals {
                Some(intervals) => intervals::equally_full(&table.attributes[at], intervals),
                None => intervals::telling(table, at, effort),
            };
            Ok(Column::new(table, at, cuts))
        })?;
        job.reserve(columns.iter().map(|column| column.bins.len()).sum::<usize>() * classes * 64)?;
        let weights = table.tally(0..table.len());
        let total: f64 = weights.iter().sum();
        let estimator = Estimator { priors: weights.iter().map(|it| it / total).collect(), m: options.m };
        let (mut findings, mut starts) = (Vec::new(), Vec::new());
        for (at, column) in columns.iter().enumerate() {
            job.check()?;
            let mut counts = vec![vec![0.0; classes]; column.bins.len()];
            for (row, bin) in (0..table.len()).filter_map(|row| Some((row, column.bin(table, row)?))) {
                counts[bin][table.labels[row] as usize] += f64::from(table.cost(row));
            }
            starts.push(findings.len());
            let finding = |(bin, counts)| estimator.finding(vec![(at, bin)], counts);
            findings.extend(counts.into_iter().enumerate().map(finding));
        }
        let mut model = Bayes { columns, estimator, findings, starts };
        if !options.is_naive {
            model.join(table, effort);
        }
        Ok(model)
    }

    /// The findings of single columns that a row has.
    fn singles<'a>(&'a self, rows: &'a Table, row: usize) -> impl Iterator<Item = usize> + 'a {
        let columns = self.columns.iter().zip(&self.starts);
        columns.filter_map(move |(column, start)| Some(start + column.bin(rows, row)?))
    }

    /// The names of its columns, and their values.
    fn label(&self, finding: &Finding) -> Result<[Value; 2]> {
        let name = |&(column, _): &(usize, usize)| self.columns[column].name();
        let value = |&(column, bin): &(usize, usize)| self.columns[column].bins[bin].label.clone();
        Ok(match &finding.values[..] {
            [only] => [name(only), value(only)],
            all => [list(all.iter().map(name).collect())?, list(all.iter().map(value).collect())?],
        })
    }

    fn joins(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.values.len() > 1)
    }
}

impl Scorer for Bayes {
    fn scores(&self, rows: &Table, row: usize) -> Vec<f64> {
        let mut scores: Vec<f64> = self.estimator.priors.iter().copied().map(libm::log2).collect();
        // It stays sorted, as joins come after their halves.
        let (mut held, mut next): (Vec<usize>, _) = (self.singles(rows, row).collect(), 0);
        while let Some(finding) = held.get(next).map(|&at| &self.findings[at]) {
            scores.iter_mut().zip(&finding.bits).for_each(|(score, bits)| *score += bits);
            let fitting = finding.joins.iter().find(|(_, other)| held.binary_search(other).is_ok());
            if let Some(&(join, _)) = fitting {
                held.insert(held.partition_point(|&at| at < join), join);
            }
            next += 1;
        }
        scores
    }

    fn probability(&self, scores: &[f64], class: Class) -> Option<f64> {
        let top = scores.iter().copied().fold(f64::MIN, f64::max);
        let odds = |score: &f64| libm::exp2(score - top);
        Some(odds(&scores[class as usize]) / scores.iter().map(odds).sum::<f64>())
    }

    fn size(&self) -> Vec<(usize, &'static str)> {
        let joins = self.joins().count();
        vec![(self.findings.len() - joins, "value"), (joins, "join")]
    }

    fn is_constant(&self) -> bool {
        self.estimator.priors.len() < 2 || self.columns.iter().all(|column| column.bins.len() < 2)
    }

    fn rules(&self, printer: &Printer) -> Result<Vec<String>> {
        let [scores, probabilities, bits, values, priors, weights] =
            [SCORES, PROBABILITIES, BITS, VALUES, PRIORS, WEIGHTS].map(|ending| printer.helper(ending));
        let (row, evidence) = (
            printer.row(&[]),
            format!("{values}(Row, Column, Value), {weights}(Column, Value, Class, Bits)"),
        );
        let mut rules = vec![
            format!(
                "{scores}(Row, Class, Score) :- {row}, {priors}(Class, Prior), \
                 Score = log2(Prior) + sum(Bits) {{ {evidence} }}."
            ),
            format!(
                "{probabilities}(Row, Class, pow(2, Score - Top) / Total) :- {row}, \
                 Top = max(Other) {{ {scores}(Row, _, Other) }}, \
                 Total = sum(pow(2, Other - Top)) {{ {scores}(Row, _, Other) }}, {scores}(Row, Class, Score)."
            ),
            format!("{bits}(Row, Class, Column, Value, Bits) :- {evidence}."),
        ];
        rules.extend(self.columns.iter().flat_map(|column| column.rules(printer)));
        rules.extend(self.findings.is_empty().then(|| printer.nothing(VALUES, "Column, Value")));
        for join in self.joins() {
            let selectors = |&(column, bin): &(usize, usize)| self.columns[column].selectors(bin);
            let selectors: Vec<String> = join.values.iter().flat_map(selectors).collect();
            let [columns, labels] = self.label(join)?;
            rules.push(format!("{values}(Row, {columns}, {labels}) :- {}.", printer.row(&selectors)));
        }
        Ok(rules)
    }

    fn tables(&self, printer: &Printer) -> Result<Tables> {
        let (mut priors, mut weights) = (Vec::new(), Vec::new());
        let classes = printer.table.classes.iter().zip(&self.estimator.priors).enumerate();
        for (at, (class, &prior)) in classes.filter(|(_, (_, prior))| **prior > 0.0) {
            priors.extend([class.clone(), number(prior)?]);
            for finding in &self.findings {
                weights.extend(self.label(finding)?);
                weights.extend([class.clone(), number(finding.bits[at])?]);
            }
        }
        Ok(Tables::from([
            printer.facts(PRIORS, &["class", "probability"], priors),
            printer.facts(WEIGHTS, &["column", "value", "class", "bits"], weights),
        ]))
    }
}
