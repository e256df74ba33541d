//! Checks a list against the whole table: thresholds move off the edges of bins, and idle parts go.

use crate::learn::binned::Feature;
use crate::learn::effort::Effort;
use crate::learn::rule::{Rule, Test};
use crate::learn::table::{Rows, Table, both, without};

#[derive(Default)]
pub struct Finished {
    pub rules: Vec<Rule>,
    /// The weight of the rows that it gets wrong.
    pub mistakes: f64,
}

impl Finished {
    pub fn length(&self) -> usize {
        self.rules.iter().map(|rule| 1 + rule.conditions.len()).sum()
    }
}

/// The last rule has no conditions.
pub fn finish(mut rules: Vec<Rule>, table: &Table, features: &[Feature], effort: &Effort) -> Finished {
    let mut right = Rows::new();
    // One threshold's best place depends on the others'.
    for _ in 0..2 {
        let mut open = table.all_rows();
        let reach = |rule: &Rule| {
            let next = without(open.clone(), &rule.rows_among(table, open.clone()));
            std::mem::replace(&mut open, next)
        };
        let reached: Vec<Rows> = rules.iter().take_while(|_| effort.goes_on()).map(reach).collect();
        right = Rows::with_capacity(table.len());
        for (at, reached) in reached.into_iter().enumerate().rev().take_while(|_| effort.goes_on()) {
            let members = table.rows_of(rules[at].class);
            let at_stake = both(&members ^ &right, &reached);
            let gain =
                |row: usize| f64::from(table.cost(row)) * if members.contains(row) { 1.0 } else { -1.0 };
            refit(&mut rules[at], table, features, &at_stake, gain);
            let rows = rules[at].rows_among(table, table.all_rows());
            if at + 1 < rules.len() && rows.intersection(&at_stake).map(gain).sum::<f64>() <= 0.0 {
                rules.remove(at);
            } else {
                right = &without(right, &rows) | &both(rows, &members);
            }
        }
    }
    Finished { rules, mistakes: table.tally(right.zeroes()).iter().sum() }
}

fn refit(rule: &mut Rule, table: &Table, features: &[Feature], at_stake: &Rows, gain: impl Fn(usize) -> f64) {
    for at in (0..rule.conditions.len()).rev() {
        let rows = rule.rows_but_for(at, table, at_stake.clone());
        let condition = &rule.conditions[at];
        let barred = without(rows.clone(), &condition.rows(table));
        if rule.conditions.len() > 1 && barred.ones().map(&gain).sum::<f64>() >= 0.0 {
            rule.conditions.remove(at);
            continue;
        }
        let attribute = rule.conditions[at].attribute;
        let (sign, threshold) = match &mut rule.conditions[at].test {
            Test::Below(threshold) => (1.0, threshold),
            Test::From(threshold) => (-1.0, threshold),
            _ => continue,
        };
        let near =
            features[features.partition_point(|feature| feature.attribute < attribute)].around(*threshold);
        // What each threshold gains over the one before it.
        let mut steps = vec![0.0; near.len()];
        for row in rows.ones() {
            let passed = (table.attributes[attribute].codes[row] + 1).checked_sub(near.start);
            if let Some(step) = passed.and_then(|at| steps.get_mut(at as usize)) {
                *step += sign * gain(row);
            }
        }
        let (mut sum, mut best) = (0.0, (f64::MIN, *threshold));
        for (code, step) in near.zip(steps) {
            sum += step;
            if sum > best.0 || (sum == best.0 && code <= *threshold) {
                best = (sum, code);
            }
        }
        *threshold = best.1;
    }
}
