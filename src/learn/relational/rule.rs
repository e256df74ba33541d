//! Rules, as conjunctions of patterns that share only the head's variables, and sets of rules.

use super::cost;
use super::pattern::{HeadVars, Pattern};
use super::sample::{Sample, Set, Tally};
use std::sync::Arc;

/// An exact theory with no constants and no more literals than this beats any other.
pub const SHORT: usize = 4;

/// Something that holds of some examples.
#[derive(Debug)]
pub struct Feature {
    pub pattern: Arc<Pattern>,
    /// How many matches it takes, if one is not enough, and the examples that have them.
    pub count: Option<(usize, Set)>,
    pub cost: f32,
}

#[derive(Clone, Debug)]
pub struct Condition {
    pub feature: Arc<Feature>,
    pub is_negated: bool,
}

#[derive(Clone, Debug)]
pub struct Rule {
    pub conditions: Vec<Condition>,
    pub cover: Set,
}

#[derive(Clone, Debug)]
pub struct Theory {
    pub rules: Vec<Rule>,
    pub covered: Tally,
    pub mistakes: usize,
    /// The bits for the rules and their mistakes.
    pub cost: f32,
}

impl Feature {
    pub fn exists(pattern: &Arc<Pattern>) -> Feature {
        Feature { pattern: Arc::clone(pattern), count: None, cost: pattern.cost }
    }

    #[inline]
    pub fn cover(&self) -> &Set {
        self.count.as_ref().map_or(&self.pattern.cover, |(_, cover)| cover)
    }

    pub fn binds(&self) -> HeadVars {
        if self.count.is_some() { 0 } else { self.pattern.binds }
    }

    pub fn has_constants(&self) -> bool {
        self.count.is_some() || self.pattern.has_constants
    }
}

impl Condition {
    pub fn cost(&self) -> f32 {
        self.feature.cost + if self.is_negated { cost::NEGATION } else { 0.0 }
    }
}

impl Rule {
    pub fn new(conditions: impl IntoIterator<Item = Condition>, sample: &Sample) -> Rule {
        let always = Rule { conditions: Vec::new(), cover: sample.all.clone() };
        conditions.into_iter().fold(always, Rule::and)
    }

    pub fn of(feature: &Arc<Feature>, sample: &Sample) -> Rule {
        Rule::new([Condition { feature: Arc::clone(feature), is_negated: false }], sample)
    }

    pub fn and(mut self, condition: Condition) -> Rule {
        match condition.is_negated {
            true => self.cover.difference_with(condition.feature.cover()),
            false => self.cover.intersect_with(condition.feature.cover()),
        }
        self.conditions.push(condition);
        self
    }

    /// The rules that lack one of its conditions.
    pub fn loosened<'a>(&'a self, sample: &'a Sample) -> impl Iterator<Item = Rule> + 'a {
        (0..self.conditions.len()).map(|at| Rule::new(without(&self.conditions, at), sample))
    }

    pub fn cost(&self) -> f32 {
        cost::RULE + self.conditions.iter().map(Condition::cost).sum::<f32>()
    }

    pub fn binds(&self) -> HeadVars {
        self.conditions.iter().filter(|it| !it.is_negated).fold(0, |all, it| all | it.feature.binds())
    }

    pub fn is_recursive(&self) -> bool {
        self.conditions.iter().any(|it| it.feature.pattern.is_recursive)
    }
}

impl Theory {
    /// For rules that are not recursive.
    pub fn new(rules: Vec<Rule>, sample: &Sample) -> Theory {
        let covered = sample.tally(&union(&rules, sample), &sample.all);
        Theory::covering(rules, covered, sample)
    }

    pub fn covering(rules: Vec<Rule>, covered: Tally, sample: &Sample) -> Theory {
        let cost = rules.iter().map(Rule::cost).sum::<f32>() + sample.prices.mistakes(covered);
        Theory { rules, covered, mistakes: covered.mistakes(sample.size), cost }
    }

    pub fn conditions(&self) -> impl Iterator<Item = &Condition> {
        self.rules.iter().flat_map(|rule| &rule.conditions)
    }

    pub fn is_short_and_exact(&self) -> bool {
        self.mistakes == 0
            && self.conditions().all(|it| !it.feature.has_constants())
            && self.conditions().map(|it| it.feature.pattern.outline.size).sum::<usize>() <= SHORT
    }

    /// Becomes the other if that is better, and tells whether it was.
    pub fn improve(&mut self, other: Theory) -> bool {
        // Sums in another order differ in their last bits.
        let is_better =
            (!other.is_short_and_exact(), other.cost + 0.01) < (!self.is_short_and_exact(), self.cost);
        if is_better {
            *self = other;
        }
        is_better
    }
}

pub fn union<'a>(rules: impl IntoIterator<Item = &'a Rule>, sample: &Sample) -> Set {
    let mut all = sample.none();
    rules.into_iter().for_each(|rule| all.union_with(&rule.cover));
    all
}

pub fn without<T: Clone>(items: &[T], at: usize) -> Vec<T> {
    [&items[..at], &items[at + 1..]].concat()
}
