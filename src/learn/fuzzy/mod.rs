//! Fuzzy rules. Each column of numbers is covered by overlapping terms, such as `low` and `high`. A rule gives its
//! class its weight times the product of its terms' degrees, and the class with the most wins.

mod fit;
mod grow;
mod source;
mod terms;

pub use terms::MOST_TERMS;

use super::effort::Effort;
use super::options::Options;
use super::rule::{Condition, Coverage};
use super::table::{Class, Table, heaviest};
use terms::{Partition, Term};

/// The search sees no more rows than this.
const MOST_ROWS: usize = 20_000;
/// What the user gets who sets no bounds.
const USUAL_CONDITIONS: usize = 3;
const USUAL_RULES_A_CLASS: usize = 15;
const USUAL_MOST_RULES: usize = 400;

#[derive(Clone, Debug, PartialEq)]
enum Premise {
    Graded { attribute: usize, term: Term },
    Crisp(Condition),
}

struct Rule {
    premises: Vec<Premise>,
    class: Class,
    /// Votes are whole numbers, so that a sum is the same in whatever order it is added.
    points: u32,
}

pub struct Model {
    /// One for each attribute. Only a column of numbers has terms.
    partitions: Vec<Partition>,
    /// The last has no premises.
    rules: Vec<Rule>,
}

impl Premise {
    fn attribute(&self) -> usize {
        let (Premise::Graded { attribute, .. } | Premise::Crisp(Condition { attribute, .. })) = self;
        *attribute
    }

    /// Multiplies each row's strength by its degree, and drops the rows that have none.
    fn narrow(&self, strengths: &mut Vec<(usize, f64)>, table: &Table, partitions: &[Partition]) {
        match self {
            Premise::Crisp(condition) => strengths.retain(|&(row, _)| condition.holds(table, row)),
            Premise::Graded { attribute, term } => {
                let (column, partition) = (&table.attributes[*attribute], &partitions[*attribute]);
                strengths.retain_mut(|(row, strength)| {
                    let number = column.values[column.codes[*row] as usize].as_f64();
                    let degree = number.map_or(0.0, |number| partition.degree(*term, number));
                    *strength *= degree;
                    degree > 0.0
                });
            }
        }
    }
}

impl Model {
    pub fn learn(table: &Table, options: &Options, effort: &Effort) -> Model {
        let sample = table.with_rows(&sample(table));
        let partitions: Vec<_> =
            sample.attributes.iter().map(|it| Partition::of(it, options.terms)).collect();
        let given_or = |given: usize, usual: usize| if given == usize::MAX { usual } else { given };
        let most_rules =
            given_or(options.size.rules, (USUAL_RULES_A_CLASS * table.classes.len()).min(USUAL_MOST_RULES));
        let grower =
            grow::Grower::new(&sample, &partitions, given_or(options.size.conditions, USUAL_CONDITIONS));
        let rules = fit::rules(&sample, &grower, most_rules, effort);
        Model { partitions, rules }
    }

    pub fn rule_count(&self) -> usize {
        self.rules.len()
    }

    /// The class of each row, and each rule's coverage: the rows for which it holds to some degree.
    pub fn run(&self, table: &Table, effort: &Effort) -> (Vec<Option<Class>>, Vec<Coverage>) {
        let (width, mut coverage) = (table.classes.len(), vec![Coverage::default(); self.rules.len()]);
        let mut verdicts = Vec::with_capacity(table.len());
        for start in (0..table.len()).step_by(1024).take_while(|_| effort.goes_on()) {
            let rows = start..table.len().min(start + 1024);
            let mut scores = vec![0; rows.len() * width];
            for (rule, coverage) in self.rules.iter().zip(&mut coverage) {
                let mut votes = rows.clone().map(|row| (row, f64::from(rule.points))).collect();
                rule.premises.iter().for_each(|premise| premise.narrow(&mut votes, table, &self.partitions));
                for (row, points) in votes {
                    scores[(row - start) * width + rule.class as usize] += libm::round(points) as u64;
                    coverage.rows += 1;
                    coverage.right += usize::from(table.labels[row] == rule.class);
                }
            }
            verdicts.extend(scores.chunks(width).map(|scores| Some(heaviest(scores))));
        }
        verdicts.resize(table.len(), None);
        (verdicts, coverage)
    }
}

/// Rows at random, and fewer where each needs a score for many classes.
fn sample(table: &Table) -> Vec<usize> {
    let mut rows = Vec::from_iter(0..table.len());
    super::binned::shuffle(&mut rows, &mut fastrand::Rng::with_seed(1));
    rows.truncate(MOST_ROWS.min(400 * MOST_ROWS / table.classes.len().max(1)));
    rows.sort_unstable();
    rows
}
