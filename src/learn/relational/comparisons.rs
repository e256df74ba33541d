//! The constants, thresholds and comparisons that can be added to a pattern.

use super::cost;
use super::matches::{Matches, Step};
use super::pattern::{Literal, Var};
use super::sample::{Focus, Set, Tally};
use crate::value::{Comparison, Id, Value};
use std::collections::BTreeSet;

const MOST_CONSTANTS: usize = 24;
/// With more values than this, being unlike one of them says next to nothing.
const MOST_FOR_UNLIKE: usize = 8;
/// Thresholds at even steps, beside those that suit the examples best.
const EVEN_CUTS: usize = 6;

impl Matches<'_> {
    /// Adds the steps, and gives the work that this took. A constant must occur in `support` examples.
    pub fn comparisons(&self, foci: &[Focus], support: usize, steps: &mut Vec<Step>) -> u64 {
        let numbers: Vec<_> = self.vars().map(|var| self.numbers(var)).collect();
        let mut passes = 0;
        for var in self.vars() {
            let uses =
                self.literals.iter().flat_map(|literal| literal.vars()).filter(|&it| it == var).count();
            if self.may_test(&[var]) && uses <= 1 {
                passes += 10 + self.constants(var, foci, support, steps);
            }
            if let Some(numbers) = numbers[var as usize].as_ref().filter(|_| self.may_test(&[var])) {
                passes += 10 + self.thresholds(var, numbers, foci, steps);
            }
            for other in (0..var).filter(|&other| self.may_test(&[other, var])) {
                passes += self.pairs([other, var], &numbers, steps);
            }
        }
        2 * (passes * self.len()) as u64
    }

    /// Null is NaN, which passes no comparison either.
    fn numbers(&self, var: Var) -> Option<Vec<f64>> {
        let background = self.problem.background;
        let number = |&id: &Id| match id.as_inline() {
            Some(small) => small.into(),
            None => background.dictionary.value(id).as_f64().unwrap_or(f64::NAN),
        };
        let is_quantity = background.kinds.is_quantity(self.kinds[var as usize]);
        is_quantity.then(|| self.columns[var as usize].iter().map(number).collect())
    }

    fn pairs(&self, vars: [Var; 2], numbers: &[Option<Vec<f64>>], steps: &mut Vec<Step>) -> usize {
        let ([one, other], before) = (vars.map(|var| var as usize), steps.len());
        let is_alike = self.kinds[one] == self.kinds[other];
        let cost = cost::COMPARISON + if is_alike { 0.0 } else { cost::DOUBT };
        let mut add = |comparison, [left, right]: [Var; 2], rows| {
            steps.push(Step::test(Literal::Compare(comparison, left, right), rows, cost));
        };
        if is_alike {
            let (left, right) = (&self.columns[one], &self.columns[other]);
            // Elsewhere one variable would be used twice instead, and here a condition can be negated.
            match self.literals.is_empty() {
                true => add(Comparison::Equal, vars, self.rows_where(|row| left[row] == right[row])),
                false => add(Comparison::NotEqual, vars, self.rows_where(|row| left[row] != right[row])),
            }
        }
        for [left, right] in [vars, [vars[1], vars[0]]] {
            if let (Some(low), Some(high)) = (&numbers[left as usize], &numbers[right as usize]) {
                add(Comparison::Less, [left, right], self.rows_where(|row| low[row] < high[row]));
                add(Comparison::LessOrEqual, [left, right], self.rows_where(|row| low[row] <= high[row]));
            }
        }
        steps.len() - before
    }

    fn constants(&self, var: Var, foci: &[Focus], support: usize, steps: &mut Vec<Step>) -> usize {
        let (sample, dictionary) = (self.problem.sample, &self.problem.background.dictionary);
        let column = &self.columns[var as usize];
        let mut sorted: Vec<u64> = (0..).zip(column).map(|(row, id)| u64::from(id.0) << 32 | row).collect();
        sorted.sort_unstable();
        let row = |entry: &u64| *entry as u32 as usize;
        let groups = sorted.chunk_by(|a, b| a >> 32 == b >> 32);
        let distinct = groups.clone().count();
        let example = |entry: Option<&u64>| entry.map(|entry| self.examples[row(entry)]);
        let is_supported = |group: &&[u64]| support < 2 || example(group.first()) != example(group.last());
        let mut groups: Vec<_> = groups.filter(is_supported).map(|group| (0.0, group)).collect();
        if let Some(focus) = foci.first().filter(|_| groups.len() > MOST_CONSTANTS) {
            for (gain, group) in &mut groups {
                let covered = sample.tally(&self.cover(group.iter().map(row)), &focus.examples);
                *gain = focus.gain(covered, &sample.prices);
            }
        }
        let id = |group: &[u64]| column[row(&group[0])];
        groups.sort_by(|a, b| b.0.total_cmp(&a.0).then_with(|| dictionary.compare(id(a.1), id(b.1))));
        for (_, group) in groups.iter().take(MOST_CONSTANTS) {
            let mut rows = Set::with_capacity(self.len());
            rows.extend(group.iter().map(row));
            let literal =
                |comparison| Literal::Constant(comparison, var, dictionary.value(id(group)).into_owned());
            if (3..=MOST_FOR_UNLIKE).contains(&distinct) && self.is_local(var) {
                let mut others = rows.clone();
                others.toggle_range(..);
                steps.push(Step::test(
                    literal(Comparison::NotEqual),
                    others,
                    cost::choice(distinct) + cost::NEGATION,
                ));
            }
            steps.push(Step::test(literal(Comparison::Equal), rows, cost::choice(distinct)));
        }
        if groups.len() > MOST_CONSTANTS { 20 } else { 0 }
    }

    fn thresholds(&self, var: Var, numbers: &[f64], foci: &[Focus], steps: &mut Vec<Step>) -> usize {
        let mut sorted: Vec<_> = numbers.iter().zip(&self.examples).filter(|(it, _)| !it.is_nan()).collect();
        sorted.sort_unstable_by(|a, b| a.0.total_cmp(b.0));
        let levels: Vec<_> = sorted.chunk_by(|a, b| a.0 == b.0).collect();
        // A cut is the first level that lies above it.
        let is_coarse = levels.len() <= 2 * EVEN_CUTS;
        let stride = if is_coarse { 1 } else { levels.len() / EVEN_CUTS };
        let mut cuts: BTreeSet<usize> = (stride..levels.len()).step_by(stride).collect();
        let foci = if is_coarse { &[] } else { foci };
        for focus in foci {
            cuts.extend(self.best_run(levels.iter().copied(), focus));
            cuts.extend(
                self.best_run(levels.iter().copied().rev(), focus).map(|length| levels.len() - length),
            );
        }
        for &cut in cuts.range(1..levels.len().max(1)) {
            let threshold = roundest(*levels[cut - 1][0].0, *levels[cut][0].0);
            let Ok(value) = Value::try_from(threshold) else { continue };
            let mut add = |comparison, rows| {
                let literal = Literal::Constant(comparison, var, value.clone());
                steps.push(Step::test(literal, rows, cost::choice(levels.len())));
            };
            add(Comparison::GreaterOrEqual, self.rows_where(|row| numbers[row] >= threshold));
            add(Comparison::Less, self.rows_where(|row| numbers[row] < threshold));
        }
        2 * cuts.len() + 5 * foci.len()
    }

    /// How many of the first levels tell the examples apart best.
    fn best_run<'l>(
        &self,
        levels: impl Iterator<Item = &'l [(&'l f64, &'l u32)]>,
        focus: &Focus,
    ) -> Option<usize> {
        let sample = self.problem.sample;
        let (mut open, mut covered, mut best) = (focus.examples.clone(), Tally::default(), (0.0, None));
        for (level, length) in levels.zip(1..) {
            for example in level.iter().map(|&(_, &example)| example as usize) {
                let side = if example < sample.size.positive {
                    &mut covered.positive
                } else {
                    &mut covered.negative
                };
                *side += usize::from(open.contains(example));
                open.remove(example);
            }
            let gain = focus.gain(covered, &sample.prices);
            if gain > best.0 {
                best = (gain, Some(length));
            }
        }
        best.1
    }
}

/// The number near the middle with the fewest digits that is above `low` and not above `high`.
fn roundest(low: f64, high: f64) -> f64 {
    if high - low == 1.0 && high.fract() == 0.0 {
        return high;
    }
    let middle = low / 2.0 + high / 2.0;
    let rounded = (0..17).filter_map(|digits| format!("{middle:.digits$e}").parse().ok());
    rounded.into_iter().find(|&number| low < number && number <= high).unwrap_or(high)
}
