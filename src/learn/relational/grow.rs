//! Puts features together into the one rule that adds most to some others.

use super::rule::{Condition, Feature, Rule, union};
use super::sample::{Set, Tally};
use super::{Problem, cost};
use hashbrown::HashSet;
use std::cell::Cell;
use std::sync::Arc;

/// How many rules are extended at once, unless the features are few.
const BEAM: usize = 4;
const MOST_CONDITIONS: usize = 8;
const MOST_GUARDS: usize = 16;
/// The bits that covering a positive example is worth, under [`Aim::Purity`].
pub const PURE_EXAMPLE: f32 = 16.0;

/// How covering examples is rewarded.
#[derive(Clone, Copy)]
pub enum Aim {
    /// By the bits that it saves.
    Brevity,
    /// At a fixed rate, with a heavy price on mistakes. One broad and sloppy rule then cannot hide several
    /// exact ones.
    Purity,
}

pub struct Grower<'a> {
    pub problem: &'a Problem<'a>,
    features: &'a [Arc<Feature>],
    /// For each of the head's variables, simple features that give it a value.
    guards: Vec<Vec<&'a Arc<Feature>>>,
    width: usize,
    pub work: Cell<u64>,
}

/// What other rules have left.
struct Opening {
    open: Set,
    size: Tally,
    taken: Tally,
    aim: Aim,
}

/// A rule of the beam with one more condition.
#[derive(Clone, Copy)]
struct Extension {
    score: f32,
    covered: Tally,
    rule: usize,
    feature: usize,
    is_negated: bool,
}

impl<'a> Grower<'a> {
    pub fn new(problem: &'a Problem<'a>, features: &'a [Arc<Feature>]) -> Self {
        let guards_of = |var: usize| {
            let is_guard = |it: &&Arc<Feature>| {
                it.binds() >> var & 1 == 1 && it.pattern.outline.size == 1 && !it.pattern.is_recursive
            };
            let mut guards: Vec<_> = features.iter().filter(is_guard).collect();
            guards.sort_by_cached_key(|it| it.cover().count_zeroes(..));
            guards.truncate(MOST_GUARDS);
            guards
        };
        let guards = (0..problem.background.head().len()).map(guards_of).collect();
        Grower { problem, features, guards, width: BEAM, work: Cell::new(0) }
    }

    pub fn with_width(self, width: usize) -> Self {
        Grower { width, ..self }
    }

    /// The best rule that extends one of `beam`, and what it is worth beyond its cost.
    pub fn grow(&self, mut beam: Vec<Rule>, others: &[Rule], aim: Aim) -> Option<(f32, Rule)> {
        let sample = self.problem.sample;
        let mut open = union(others, sample);
        open.toggle_range(..);
        let size = sample.tally(&open, &open);
        let opening = Opening { open, size, taken: sample.size - size, aim };
        let mut best = None;
        beam.iter().for_each(|rule| self.offer(rule.clone(), &opening, &mut best));
        while !beam.is_empty() && size.positive > 0 {
            let (finished, promising) =
                self.extensions(&beam, &opening, best.as_ref().map(|(worth, _)| *worth));
            let build = |it: &Extension| {
                let feature = Arc::clone(&self.features[it.feature]);
                beam[it.rule].clone().and(Condition { feature, is_negated: it.is_negated })
            };
            finished.iter().for_each(|it| self.offer(build(it), &opening, &mut best));
            let mut seen = HashSet::new();
            let is_new = |rule: &Rule| {
                rule.conditions.len() < MOST_CONDITIONS && seen.insert(&rule.cover & &opening.open)
            };
            beam = promising.iter().map(build).filter(is_new).collect();
        }
        // Later conditions can make an earlier one needless.
        while let Some((worth, rule)) = best.clone() {
            let looser = rule.loosened(sample).filter(|looser| looser.is_recursive() == rule.is_recursive());
            looser.for_each(|looser| self.offer(looser, &opening, &mut best));
            if best.as_ref().is_some_and(|(now, _)| *now == worth) {
                break;
            }
        }
        best
    }

    /// Those that are best as they are, and those that may become better than `record`.
    fn extensions(
        &self,
        beam: &[Rule],
        opening: &Opening,
        record: Option<f32>,
    ) -> (Vec<Extension>, Vec<Extension>) {
        let Problem { sample, background, .. } = self.problem;
        let (mut finished, mut promising, record) = (Vec::new(), Vec::new(), record.unwrap_or(f32::MIN));
        for (at, rule) in beam.iter().enumerate() {
            let cover = &rule.cover & &opening.open;
            let (whole, cost, binds) = (sample.tally(&cover, &cover), rule.cost(), rule.binds());
            for (number, feature) in self.features.iter().enumerate() {
                let inside = sample.tally(feature.cover(), &cover);
                for (is_negated, covered) in [(false, inside), (true, whole - inside)] {
                    let is_useless = covered.positive == 0 || covered.negative == whole.negative;
                    if is_useless || (is_negated && feature.pattern.is_recursive) {
                        continue;
                    }
                    let cost = cost + feature.cost + if is_negated { cost::NEGATION } else { 0.0 };
                    if self.reward(Tally { negative: 0, ..covered }, opening) - cost <= record {
                        continue;
                    }
                    let bound = binds | if is_negated { 0 } else { feature.binds() };
                    let guards = (self.guards.len() as u32 - bound.count_ones()) as f32 * background.atom;
                    let extension =
                        |score| Extension { score, covered, rule: at, feature: number, is_negated };
                    keep(&mut finished, BEAM, extension(self.reward(covered, opening) - cost - guards));
                    if covered.negative > 0 {
                        keep(
                            &mut promising,
                            self.width,
                            extension(sample.prices.gain(covered, opening.size) - cost / 2.0),
                        );
                    }
                }
            }
        }
        self.work.set(
            self.work.get() + (beam.len() * self.features.len()) as u64 * (15 + sample.tally_work()) + 20_000,
        );
        (finished, promising)
    }

    #[inline]
    fn reward(&self, covered: Tally, opening: &Opening) -> f32 {
        let prices = &self.problem.sample.prices;
        match opening.aim {
            Aim::Brevity => prices.mistakes(opening.taken) - prices.mistakes(opening.taken + covered),
            Aim::Purity => PURE_EXAMPLE * (covered.positive as f32 - 4.0 * covered.negative as f32),
        }
    }

    /// Gives a value to each of the head's variables, and keeps the rule if it is then the best.
    fn offer(&self, mut rule: Rule, opening: &Opening, best: &mut Option<(f32, Rule)>) {
        let sample = self.problem.sample;
        let worth =
            |rule: &Rule| self.reward(sample.tally(&rule.cover, &opening.open), opening) - rule.cost();
        for (var, guards) in self.guards.iter().enumerate() {
            if rule.binds() >> var & 1 == 0 {
                let guarded = guards.iter().map(|&guard| {
                    let rule = rule.clone().and(Condition { feature: Arc::clone(guard), is_negated: false });
                    (worth(&rule) + rule.binds().count_ones() as f32 * self.problem.background.atom, rule)
                });
                let Some((_, guarded)) = guarded.min_by(|a, b| b.0.total_cmp(&a.0)) else { return };
                rule = guarded;
            }
        }
        let worth = worth(&rule);
        let is_of_use = sample.tally(&rule.cover, &opening.open).positive > 0;
        if is_of_use && best.as_ref().is_none_or(|(record, _)| worth > *record) {
            *best = Some((worth, rule));
        }
    }
}

/// Keeps the best few, and only one of those that seem to cover the same.
#[inline]
fn keep(best: &mut Vec<Extension>, width: usize, new: Extension) {
    if best.get(width - 1).is_some_and(|worst| worst.score >= new.score) {
        return;
    }
    match best.iter().position(|old| old.covered == new.covered && (width == BEAM || old.score == new.score))
    {
        Some(at) if best[at].score >= new.score => return,
        Some(at) => _ = best.remove(at),
        None => best.truncate(width - 1),
    }
    best.insert(best.partition_point(|old| old.score >= new.score), new);
}
