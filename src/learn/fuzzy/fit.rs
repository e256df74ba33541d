//! Chooses rules and their weights by boosting: the classes' summed votes are fitted as their log odds.

use super::Rule;
use super::grow::{Grower, Grown, RIDGE, Slope};
use crate::learn::effort::Effort;
use crate::learn::table::{Class, Table};

const POINTS_A_NAT: f64 = 100.0;
/// Newton's step overshoots where the loss is nearly straight.
const LONGEST_STEP: f64 = 2.0;
const LAST_SWEEPS: usize = 10;

struct Voter {
    grown: Grown,
    class: Class,
    weight: f64,
}

struct Odds<'a> {
    table: &'a Table,
    /// For each class and row, the exponential of its votes.
    by_class: Vec<Vec<f64>>,
    /// For each row, their sum.
    totals: Vec<f64>,
}

/// The heaviest first, and then one without premises for the commonest class.
pub fn rules(table: &Table, grower: &Grower, most_rules: usize, effort: &Effort) -> Vec<Rule> {
    let (mut odds, classes) = (Odds::even(table), table.rarest_first());
    let always = Grown { premises: Vec::new(), strengths: (0..table.len()).map(|row| (row, 1.0)).collect() };
    let mut voters = vec![Voter { grown: always, class: table.majority(0..table.len()), weight: 0.0 }];
    // With room for only a few rules, they go to the common classes; but the commonest has its vote already.
    let mut turns: Vec<Class> = classes.into_iter().rev().collect();
    turns.rotate_left(1.min(table.len()));
    let mut tried = 0;
    while tried < voters.len() && voters.len() < most_rules && turns.len() > 1 {
        odds.sweep(&mut voters, effort);
        tried = voters.len();
        for &class in turns.iter().take_while(|_| effort.goes_on()) {
            let slopes: Vec<_> = (0..table.len()).map(|row| odds.slope(row, class)).collect();
            let is_new = |grown: &Grown| {
                voters.iter().all(|it| it.class != class || it.grown.premises != grown.premises)
            };
            let Some(grown) = grower.grow(&slopes, effort).filter(is_new) else { continue };
            let mut voter = Voter { grown, class, weight: 0.0 };
            (0..2).for_each(|_| odds.adjust(&mut voter));
            voters.push(voter);
            effort.advance(1.0 / most_rules as f32);
            if voters.len() == most_rules {
                break;
            }
        }
    }
    (0..LAST_SWEEPS).for_each(|_| odds.sweep(&mut voters, effort));

    let rule = |Voter { grown, class, weight }| {
        let points = libm::round(weight * POINTS_A_NAT) as u32;
        // So that every row gets a class.
        Rule { points: points.max(grown.premises.is_empty().into()), premises: grown.premises, class }
    };
    let mut rules: Vec<Rule> = voters.into_iter().map(rule).filter(|rule| rule.points > 0).collect();
    rules.sort_by_key(|rule| (rule.premises.is_empty(), std::cmp::Reverse(rule.points)));
    rules
}

impl<'a> Odds<'a> {
    fn even(table: &'a Table) -> Self {
        let classes = table.classes.len();
        Odds {
            table,
            by_class: vec![vec![1.0; table.len()]; classes],
            totals: vec![classes as f64; table.len()],
        }
    }

    fn slope(&self, row: usize, class: Class) -> Slope {
        let chance = (self.by_class[class as usize][row] / self.totals[row]).clamp(0.0, 1.0);
        let (cost, truth) = (f64::from(self.table.cost(row)), f64::from(self.table.labels[row] == class));
        Slope { pull: cost * (truth - chance), curve: cost * chance * (1.0 - chance) }
    }

    /// One step of Newton's method for one weight, which stays positive.
    fn adjust(&mut self, Voter { grown, class, weight }: &mut Voter) {
        let held_back = Slope { pull: -RIDGE * *weight, curve: RIDGE };
        let slopes = grown.strengths.iter().map(|&(row, strength)| self.slope(row, *class).scaled(strength));
        let Slope { pull, curve } = slopes.fold(held_back, |sum, slope| sum + slope);
        let step = (pull / curve).clamp(-weight.min(LONGEST_STEP), LONGEST_STEP);
        *weight += step;
        for &(row, strength) in &grown.strengths {
            let own = &mut self.by_class[*class as usize][row];
            let growth = *own * libm::expm1(step * strength);
            *own += growth;
            self.totals[row] += growth;
        }
    }

    fn sweep(&mut self, voters: &mut [Voter], effort: &Effort) {
        voters.iter_mut().take_while(|_| effort.goes_on()).for_each(|voter| self.adjust(voter));
    }
}
