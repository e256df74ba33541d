//! Proposes recursive rules by taking the examples for the model, and judges them by running them.

use super::grow::{Aim, Grower};
use super::miner::Miner;
use super::rule::{Feature, Rule, Theory, without};
use super::select::shortlist;
use super::trial::Trial;
use super::{Problem, cost};
use crate::error::Result;
use std::sync::Arc;

const SHARE: u64 = 4_000_000;
const MOST_STEPS: usize = 12;
const MOST_BASES: usize = 3;
/// So many theories are run, however large the data.
const LEAST_TRIALS: u64 = 16;

pub struct Recursion<'a> {
    problem: &'a Problem<'a>,
    /// Each recursive rule, with the rule for the examples that it does not lead to.
    steps: Vec<(Rule, Option<Rule>)>,
}

impl<'a> Recursion<'a> {
    /// Whether the least that a base and a step take could be better.
    pub fn may_beat(best: &Theory, problem: &Problem) -> bool {
        !best.is_short_and_exact()
            || best.cost > 2.0 * (cost::RULE + problem.background.atom) + problem.background.atom
    }

    pub fn new(problem: &'a Problem<'a>, work: &mut u64) -> Result<Self> {
        let sample = problem.sample;
        let foci = Vec::from_iter(sample.focus(sample.all.clone(), false));
        let mut miner = Miner::new(problem, true);
        *work += miner.dig(&foci, SHARE)?;
        let (mut recursive, plain): (Vec<_>, Vec<_>) =
            miner.features.values().partition(|it| it.pattern.is_recursive);
        let gain = |it: &Feature| sample.prices.gain(sample.tally(it.cover(), &sample.all), sample.size);
        recursive.retain(|it| gain(it) > 0.0);
        // Half are the most telling, and half the most telling for their length.
        recursive.sort_by_cached_key(|it| (-64.0 * gain(it) / it.cost) as i64);
        if let Some(rest) = recursive.get_mut(MOST_STEPS / 2..) {
            rest.sort_by_cached_key(|it| (64.0 * (it.cost - gain(it))) as i64);
        }
        let plain = shortlist(&plain, &foci, problem)?;
        let grower = Grower::new(problem, &plain);
        let step = |feature: &&Arc<Feature>| {
            let (_, step) = grower.grow(vec![Rule::of(feature, sample)], &[], Aim::Brevity)?;
            let base = grower.grow(vec![Rule::new([], sample)], std::slice::from_ref(&step), Aim::Purity);
            Some((step, base.map(|(_, base)| base)))
        };
        let steps = recursive.iter().take(MOST_STEPS).filter_map(step).collect();
        *work += grower.work.get();
        Ok(Recursion { problem, steps })
    }

    /// Tries the steps on simple bases and on the best rules without recursion. Tells whether `best` changed.
    pub fn improve(
        &self,
        best: &mut Theory,
        plain: &Theory,
        features: &[Arc<Feature>],
        allowance: u64,
        work: &mut u64,
    ) -> Result<bool> {
        if self.steps.is_empty() {
            return Ok(false);
        }
        let Problem { background, sample, job } = *self.problem;
        let trial = Trial::new(background, &sample.numbered)?;
        let facts: usize = background.tables.iter().map(|table| table.facts.len()).sum();
        let trial_work = 500_000 + 500 * (facts + sample.size.sum()) as u64;
        let mut trials_left = (allowance / trial_work).max(LEAST_TRIALS) as usize;
        let mut try_all = |found: &mut Theory, mut theories: Vec<Vec<Rule>>, most: usize| {
            theories.retain(|rules| rules.iter().map(Rule::cost).sum::<f32>() < found.cost);
            theories.truncate(most.min(trials_left));
            trials_left -= theories.len();
            *work += trial_work * theories.len() as u64;
            let mut is_better = false;
            for rules in theories {
                let covered = sample.tally(&trial.run(&rules, job)?, &sample.all);
                is_better |= found.improve(Theory::covering(rules, covered, sample));
            }
            Ok(is_better) as Result<bool>
        };

        let bases = self.bases(features);
        let on_all_bases = |(step, _): &(Rule, _)| [&bases[..], std::slice::from_ref(step)].concat();
        let mut pairs: Vec<_> = self.steps.iter().take(MOST_STEPS / 2).map(on_all_bases).collect();
        for (step, own_base) in &self.steps {
            pairs.extend(own_base.iter().chain(&bases).map(|base| vec![base.clone(), step.clone()]));
            pairs.push([&plain.rules[..], std::slice::from_ref(step)].concat());
        }
        let mut found = Theory::new(Vec::new(), sample);
        try_all(&mut found, pairs, ((allowance / trial_work).max(LEAST_TRIALS) * 2 / 3) as usize)?;
        let own = self.steps.iter().flat_map(|(step, base)| base.iter().chain([step]));
        let spare: Vec<_> = bases.iter().chain(own).chain(&plain.rules).collect();
        while found.rules.iter().any(Rule::is_recursive) {
            let fewer = (0..found.rules.len()).map(|at| without(&found.rules, at));
            let more = spare.iter().map(|&rule| [&found.rules[..], std::slice::from_ref(rule)].concat());
            let neighbours = fewer.chain(more).collect();
            if !try_all(&mut found, neighbours, usize::MAX)? {
                break;
            }
        }
        Ok(found.rules.iter().any(Rule::is_recursive) && best.improve(found))
    }

    /// The simplest rules that are nearly always right.
    fn bases(&self, features: &[Arc<Feature>]) -> Vec<Rule> {
        let Problem { background, sample, .. } = self.problem;
        let covered = |it: &Feature| sample.tally(it.cover(), &sample.all);
        let is_base = |it: &&Arc<Feature>| {
            it.binds().count_ones() as usize == background.head().len()
                && covered(it).positive > 8 * covered(it).negative
        };
        let mut bases: Vec<_> = features.iter().filter(is_base).collect();
        bases.sort_by_cached_key(|it| (it.cost as u32, std::cmp::Reverse(covered(it).positive)));
        bases.into_iter().take(MOST_BASES).map(|it| Rule::of(it, sample)).collect()
    }
}
