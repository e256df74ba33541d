//! Tries for rules that make no mistake, among all short conjunctions of simple features.
//!
//! A beam ranks a rule by what its first conditions gain. So it misses one that holds of a few examples, and whose
//! conditions are of use only all together, as the cases of a game's rules are.

use super::Problem;
use super::grow::{Aim, Grower, PURE_EXAMPLE};
use super::rule::{Condition, Feature, Rule, Theory, union};
use super::sample::{Sample, Set};
use super::select::simplest;
use crate::error::Result;
use std::sync::Arc;

const MOST_CONDITIONS: usize = 3;
const MOST_RULES: usize = 32;

/// Gives up once the rules are on course to cost more than `ceiling`.
pub fn exact_theory(features: &[Arc<Feature>], ceiling: f32, problem: &Problem) -> Result<Option<Theory>> {
    let (sample, simple) = (problem.sample, simplest(features));
    let both_ways = |feature: &Arc<Feature>| {
        [false, true]
            .map(|is_negated| Rule::new([Condition { feature: Arc::clone(feature), is_negated }], sample))
    };
    let (units, grower) = (Vec::from_iter(simple.iter().flat_map(both_ways)), Grower::new(problem, &simple));
    let (mut negative, mut theory) = (sample.none(), Theory::new(Vec::new(), sample));
    negative.insert_range(sample.size.positive..);
    while theory.mistakes > 0 {
        problem.job.check()?;
        let mut open = union(&theory.rules, sample);
        open.toggle_range(..);
        let mut search = Search { sample, negative: &negative, record: 0.0, best: None };
        search.extend(&Rule { conditions: Vec::new(), cover: open }, &units);
        let seed = search.best.map(|conditions| vec![Rule::new(conditions, sample)]);
        let Some((_, rule)) = seed.and_then(|seed| grower.grow(seed, &theory.rules, Aim::Purity)) else {
            return Ok(None);
        };
        let (before, cost) = (theory.covered.positive, rule.cost());
        theory.rules.push(rule);
        theory = Theory::new(theory.rules, sample);
        let to_come = theory.mistakes as f32 * cost / (theory.covered.positive - before) as f32;
        let foreseen = theory.rules.iter().map(Rule::cost).sum::<f32>() + to_come;
        if theory.covered.negative > 0 || foreseen > ceiling || theory.rules.len() > MOST_RULES {
            return Ok(None);
        }
    }
    Ok(Some(theory))
}

/// For the conjunction that is worth most, of those that cover no negative example.
struct Search<'a> {
    sample: &'a Sample,
    negative: &'a Set,
    record: f32,
    best: Option<Vec<Condition>>,
}

impl Search<'_> {
    /// Each of the `units` has one condition.
    fn extend(&mut self, rule: &Rule, units: &[Rule]) {
        let (wrong, cost) = (&rule.cover & self.negative, rule.cost());
        for (at, unit) in units.iter().enumerate() {
            let is_pure = wrong.is_disjoint(&unit.cover);
            if !is_pure && rule.conditions.len() + 1 == MOST_CONDITIONS {
                continue;
            }
            let (condition, covered) = (&unit.conditions[0], self.sample.tally(&rule.cover, &unit.cover));
            let worth = PURE_EXAMPLE * covered.positive as f32 - cost - condition.cost();
            if worth <= self.record {
                continue;
            }
            let longer = rule.clone().and(condition.clone());
            if is_pure {
                (self.record, self.best) = (worth, Some(longer.conditions));
            } else {
                self.extend(&longer, &units[at + 1..]);
            }
        }
    }
}
