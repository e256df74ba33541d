//! A star: the most general rules that cover one row, the seed, and no counter-example.

use crate::learn::effort::Effort;
use crate::learn::options::{Criterion, Options};
use crate::learn::rule::{Condition, Rule, Test};
use crate::learn::table::{Attribute, Class, Code, NULL, Rows, Table};

pub struct Stars<'a> {
    pub table: &'a Table,
    pub options: &'a Options,
    pub effort: &'a Effort<'a>,
}

/// A conjunction, with the examples and counter-examples that it covers.
#[derive(Clone)]
struct Complex {
    conditions: Vec<Condition>,
    wanted: Rows,
    unwanted: Rows,
    /// One for each criterion; lower is better.
    scores: Vec<f64>,
}

impl Stars<'_> {
    /// Rules for all of `wanted` but the rows that equal an `unwanted` one. Each is `adapted` to its seed.
    pub fn cover(
        &self,
        class: Class,
        mut wanted: Rows,
        unwanted: &Rows,
        adapt: impl Fn(&mut Rule, usize, &Rows),
    ) -> Vec<Rule> {
        let mut rules = Vec::new();
        while let Some(seed) = wanted.minimum().filter(|_| self.effort.goes_on()) {
            let Some(conditions) = self.best(seed, &wanted, unwanted) else {
                wanted.remove(seed);
                continue;
            };
            let mut rule = Rule { conditions, class };
            rule.drop_idle_conditions(self.table, unwanted);
            rule.merge_conditions(self.table);
            adapt(&mut rule, seed, &wanted);
            let covered = rule.rows_among(self.table, wanted.clone());
            self.effort.advance(covered.count_ones(..) as f32 / self.table.len() as f32);
            wanted.difference_with(&covered);
            rules.push(rule);
        }
        self.drop_needless(&mut rules, unwanted);
        rules
    }

    /// Later rules may have covered all that an earlier one does.
    fn drop_needless(&self, rules: &mut Vec<Rule>, unwanted: &Rows) {
        let Some(class) = rules.first().map(|rule| rule.class) else { return };
        let members = crate::learn::table::without(self.table.rows_of(class), unwanted);
        let mut times = vec![0; self.table.len()];
        for rule in rules.iter().take_while(|_| self.effort.goes_on()) {
            rule.rows_among(self.table, members.clone()).ones().for_each(|row| times[row] += 1);
        }
        rules.retain(|rule| {
            let rows = self.effort.goes_on().then(|| rule.rows_among(self.table, members.clone()));
            let needless = rows.filter(|rows| rows.ones().all(|row| times[row] > 1));
            needless.inspect(|rows| rows.ones().for_each(|row| times[row] -= 1)).is_none()
        });
    }

    /// The star is built against one counter-example after another, and kept to its bound throughout. The nearest
    /// come first, as they show what matters.
    fn best(&self, seed: usize, wanted: &Rows, unwanted: &Rows) -> Option<Vec<Condition>> {
        let distances = distances(self.table, seed);
        let (wanted, unwanted) = (wanted.clone(), unwanted.clone());
        let mut star =
            vec![self.scored(Complex { conditions: Vec::new(), wanted, unwanted, scores: Vec::new() })];
        loop {
            let covered = star.iter().fold(Rows::new(), |all, complex| &all | &complex.unwanted);
            let Some(other) = covered.ones().min_by(|&a, &b| distances[a].total_cmp(&distances[b])) else {
                break;
            };
            let (stale, mut next): (Vec<_>, Vec<_>) =
                star.into_iter().partition(|complex| complex.unwanted.contains(other));
            for (at, attribute) in self.table.attributes.iter().enumerate() {
                let Some(test) = extend_against(attribute, attribute.codes[seed], attribute.codes[other])
                else {
                    continue;
                };
                let condition = Condition { attribute: at, test };
                let rows = condition.rows(self.table);
                next.extend(stale.iter().map(|complex| self.narrowed(complex, &condition, &rows)));
            }
            star = Vec::new();
            while star.len() < self.options.star
                && self.effort.goes_on()
                && let Some(at) = self.preferred(&next)
            {
                let chosen = next.swap_remove(at);
                next.retain(|other| other.wanted != chosen.wanted || other.unwanted != chosen.unwanted);
                star.push(chosen);
            }
        }
        self.preferred(&star).map(|at| star.swap_remove(at).conditions)
    }

    fn narrowed(&self, complex: &Complex, condition: &Condition, rows: &Rows) -> Complex {
        let mut narrower = complex.clone();
        narrower.conditions.push(condition.clone());
        narrower.wanted.intersect_with(rows);
        narrower.unwanted.intersect_with(rows);
        self.scored(narrower)
    }

    fn scored(&self, mut complex: Complex) -> Complex {
        let conditions = &complex.conditions;
        let is_first =
            |&at: &usize| conditions[..at].iter().all(|it| it.attribute != conditions[at].attribute);
        let score = |&(criterion, _): &(Criterion, f64)| match criterion {
            Criterion::Coverage => -(complex.wanted.count_ones(..) as f64),
            Criterion::Conditions => (0..conditions.len()).filter(is_first).count() as f64,
            Criterion::Exclusion => complex.unwanted.count_ones(..) as f64,
        };
        complex.scores = self.options.criteria.iter().map(score).collect();
        complex
    }

    /// Each criterion in turn keeps the complexes that are within its tolerance of the best.
    fn preferred(&self, complexes: &[Complex]) -> Option<usize> {
        let mut left: Vec<usize> = (0..complexes.len()).collect();
        for (criterion, (_, tolerance)) in self.options.criteria.iter().enumerate() {
            let best = left.iter().map(|&at| complexes[at].scores[criterion]).fold(f64::MAX, f64::min);
            left.retain(|&at| complexes[at].scores[criterion] <= best + tolerance * best.abs());
        }
        left.into_iter().min_by_key(|&at| complexes[at].unwanted.count_ones(..))
    }
}

/// The most general test that passes `own` and not `other`.
fn extend_against(attribute: &Attribute, own: Code, other: Code) -> Option<Test> {
    let separates = |&group: &usize| {
        Test::Under(group).passes(own, attribute) && !Test::Under(group).passes(other, attribute)
    };
    Some(match (own, other) {
        _ if own == other => return None,
        (NULL, _) => Test::Null,
        (_, NULL) => Test::Known,
        _ if attribute.is_ordered() && own < other => Test::Below(other),
        _ if attribute.is_ordered() => Test::From(other + 1),
        _ if attribute.groups().is_empty() => Test::Except(other),
        _ => (0..attribute.groups().len()).rfind(separates).map_or(Test::Among(vec![own]), Test::Under),
    })
}

/// How far each row is from this one: the sum over the attributes, each of which adds at most 1.
pub fn distances(table: &Table, from: usize) -> Vec<f32> {
    let mut distances = vec![0.0; table.len()];
    for attribute in &table.attributes {
        let own = attribute.codes[from];
        let step = if attribute.is_ordered() { 1.0 / attribute.values.len() as f32 } else { 1.0 };
        for (distance, &code) in distances.iter_mut().zip(&attribute.codes) {
            *distance += (code.abs_diff(own) as f32 * step).min(1.0);
        }
    }
    distances
}
