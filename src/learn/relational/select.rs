//! Chooses the set of rules that describes the examples most briefly, from the features found so far.

use super::Problem;
use super::grow::{Aim, Grower};
use super::rule::{Feature, Rule, Theory, union, without};
use super::sample::{Focus, Sample};
use crate::error::Result;
use std::sync::Arc;

const CHEAPEST: usize = 400;
const BEST_FOR_EACH_FOCUS: usize = 80;
const MOST_FOCI: usize = 24;
const MOST_SIMPLE: usize = 128;
const WIDE_BEAM: usize = 64;

/// Where a search for a theory starts.
enum Start {
    From(Theory),
    Afresh(Aim),
    WithoutConstants,
    /// With a wide beam over few features, for conditions that are of use only together.
    Simply,
}

/// Improves `theory` with about `allowance` of work for each start, and tells the work done.
pub fn select(
    theory: &mut Theory,
    features: &[Arc<Feature>],
    problem: &Problem,
    allowance: u64,
) -> Result<u64> {
    let starts = vec![
        Start::From(theory.clone()),
        Start::Afresh(Aim::Purity),
        Start::Afresh(Aim::Brevity),
        Start::WithoutConstants,
        Start::Simply,
    ];
    let plain: Vec<_> = features.iter().filter(|it| !it.has_constants()).cloned().collect();
    let simple = simplest(features);
    let found = problem.job.map(starts, |start| {
        let grower = match start {
            Start::WithoutConstants => Grower::new(problem, &plain),
            Start::Simply => Grower::new(problem, &simple).with_width(WIDE_BEAM),
            _ => Grower::new(problem, features),
        };
        let selector = Selector { grower, allowance };
        let theory = match start {
            Start::From(theory) => selector.revised(theory)?,
            Start::Afresh(aim) => selector.revised(selector.completed(Vec::new(), aim)?)?,
            Start::Simply => selector.revised(selector.completed(Vec::new(), Aim::Purity)?)?,
            Start::WithoutConstants => selector.completed(Vec::new(), Aim::Purity)?,
        };
        Ok((theory, selector.grower.work.get()))
    })?;
    let work = found.iter().map(|(_, work)| work).sum();
    found.into_iter().for_each(|(other, _)| _ = theory.improve(other));
    Ok(work)
}

/// The cheapest few of those that have one or two literals.
pub fn simplest(features: &[Arc<Feature>]) -> Vec<Arc<Feature>> {
    let mut simple = features.to_vec();
    simple.sort_by(|a, b| a.cost.total_cmp(&b.cost));
    simple.retain(|it| it.pattern.outline.size <= 2 && it.count.is_none());
    simple.truncate(MOST_SIMPLE);
    simple
}

struct Selector<'a> {
    grower: Grower<'a>,
    allowance: u64,
}

impl Selector<'_> {
    fn goes_on(&self) -> Result<bool> {
        self.grower.problem.job.check().map(|()| self.grower.work.get() < self.allowance)
    }

    /// Adds rules while they are worth their cost, and then drops those that no longer are.
    fn completed(&self, mut rules: Vec<Rule>, aim: Aim) -> Result<Theory> {
        let sample = self.grower.problem.sample;
        while self.goes_on()? {
            match self.grower.grow(vec![Rule::new([], sample)], &rules, aim) {
                Some((worth, rule)) if worth > 0.0 => rules.push(rule),
                _ => break,
            }
        }
        let whole = Theory::new(rules, sample);
        let mut theory = whole.clone();
        for at in (0..theory.rules.len()).rev() {
            theory.improve(Theory::new(without(&theory.rules, at), sample));
        }
        // Rules that pay only together would be lost one by one.
        theory.improve(whole);
        Ok(theory)
    }

    /// Grows each rule again in view of the others, until none changes.
    fn revised(&self, mut theory: Theory) -> Result<Theory> {
        let sample = self.grower.problem.sample;
        loop {
            let mut has_changed = theory.improve(self.completed(theory.rules.clone(), Aim::Brevity)?);
            for at in (0..theory.rules.len()).rev() {
                let Some(rule) = theory.rules.get(at).filter(|_| self.grower.work.get() < self.allowance)
                else {
                    continue;
                };
                self.grower.problem.job.check()?;
                let mut rules = without(&theory.rules, at);
                let beam = rule.loosened(sample).filter(|it| !it.conditions.is_empty());
                let beam = beam.chain([rule.clone(), Rule::new([], sample)]).collect();
                let found = self.grower.grow(beam, &rules, Aim::Brevity);
                rules.splice(at..at, found.filter(|(worth, _)| *worth > 0.0).map(|(_, rule)| rule));
                has_changed |= theory.improve(Theory::new(rules, sample));
            }
            if !has_changed {
                return Ok(theory);
            }
        }
    }
}

/// The examples that are left once none, one or more of the best rules are trusted.
pub fn remainders(theory: &Theory, sample: &Sample) -> Vec<Focus> {
    let mut rules: Vec<_> = theory.rules.iter().collect();
    rules.sort_by_cached_key(|rule| {
        let saved = sample.prices.guess() - sample.prices.mistakes(sample.tally(&rule.cover, &sample.all));
        (-64.0 * saved / rule.cost()) as i64
    });
    let remainder = |trusted: usize| {
        let mut left = union(rules[..trusted].iter().copied(), sample);
        left.toggle_range(..);
        sample.focus(left, false)
    };
    // The last is what no rule covers.
    (0..rules.len().min(MOST_FOCI / 4)).chain([rules.len()]).filter_map(remainder).collect()
}

/// The examples that would have to be told apart to narrow a rule, to replace it, or to replace a condition.
pub fn repairs(theory: &Theory, sample: &Sample) -> Vec<Focus> {
    let mut foci = Vec::new();
    for (at, rule) in theory.rules.iter().enumerate() {
        let others = union(&without(&theory.rules, at), sample);
        let own = |mut cover: super::sample::Set, is_reversed| {
            cover.difference_with(&others);
            sample.focus(cover, is_reversed)
        };
        foci.extend([own(rule.cover.clone(), true), own(sample.all.clone(), false)]);
        foci.extend(
            rule.loosened(sample).filter(|it| !it.conditions.is_empty()).map(|it| own(it.cover, false)),
        );
    }
    foci.push(sample.focus(sample.all.clone(), true));
    let foci: Vec<_> = foci.into_iter().flatten().collect();
    let stride = foci.len() / MOST_FOCI + 1;
    foci.into_iter().step_by(stride).collect()
}

/// The cheapest features, and those that do best in some focus.
pub fn shortlist(features: &[&Arc<Feature>], foci: &[Focus], problem: &Problem) -> Result<Vec<Arc<Feature>>> {
    let sample = problem.sample;
    let top = |most: usize, score: &dyn Fn(&Feature) -> f32| {
        let rank = |(at, feature): (usize, &&Arc<Feature>)| ((-64.0 * score(feature)) as i64, at);
        let mut ranked: Vec<_> = features.iter().enumerate().map(rank).collect();
        if ranked.len() > most {
            ranked.select_nth_unstable(most);
        }
        ranked.into_iter().take(most).map(|(_, at)| at).collect::<Vec<_>>()
    };
    let best = problem.job.map(foci.iter().collect(), |focus| {
        let gain = |it: &Feature| focus.gain(sample.tally(it.cover(), &focus.examples), &sample.prices);
        Ok(top(BEST_FOR_EACH_FOCUS, &|it| gain(it) - it.cost / 2.0))
    })?;
    let mut chosen = [top(CHEAPEST, &|it| -it.cost), best.concat()].concat();
    chosen.sort_unstable();
    chosen.dedup();
    Ok(chosen.into_iter().map(|at| Arc::clone(features[at])).collect())
}
