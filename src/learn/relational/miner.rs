//! Finds the patterns that rules are made of, growing the most promising of each outline first.

use super::matches::{Matches, Step};
use super::pattern::{HeadVars, Literal, Outline, Pattern, hash};
use super::rule::Feature;
use super::sample::Focus;
use super::{Problem, cost};
use crate::error::Result;
use crate::value::Comparison;
use hashbrown::HashSet;
use indexmap::IndexMap;
use std::collections::BTreeMap;
use std::sync::Arc;

const LONGEST: usize = 7;
const LONGEST_RECURSIVE: usize = 4;
const LONGEST_COUNTED: usize = 4;
const MOST_COUNTS: usize = 24;
/// Of the ornate steps from a longer pattern, only so many are kept.
const MOST_ORNATE: usize = 16;
/// A pattern is not grown if it has more matches for each example, unless one table is that large.
const MOST_MATCHES_EACH: usize = 48;
const MOST_MATCHES: usize = 1 << 21;

pub struct Miner<'a> {
    problem: &'a Problem<'a>,
    /// Whether patterns may use the model itself.
    is_recursive: bool,
    waiting: BTreeMap<Outline, Queue>,
    seen: HashSet<u64>,
    /// The cheapest of those that cover the same examples and can play the same part.
    pub features: IndexMap<u64, Arc<Feature>, foldhash::fast::RandomState>,
}

#[derive(Default)]
struct Queue {
    patterns: Vec<Arc<Pattern>>,
    /// The work that it may still use, or has used too much.
    credit: i64,
}

/// What growing one pattern has given.
struct Growth {
    children: Vec<(u64, Arc<Pattern>)>,
    counts: Vec<Feature>,
    work: u64,
}

impl<'a> Miner<'a> {
    pub fn new(problem: &'a Problem<'a>, is_recursive: bool) -> Self {
        let sample = problem.sample;
        let root = Pattern { cover: sample.all.clone(), matches: sample.size.sum(), ..Pattern::default() };
        let waiting = [(Outline::default(), Queue { patterns: vec![Arc::new(root)], credit: 0 })].into();
        Miner { problem, is_recursive, waiting, seen: HashSet::new(), features: IndexMap::default() }
    }

    /// Forgets the patterns that are not worth growing, and tells whether any are left.
    pub fn retain(&mut self, is_wanted: impl Fn(&Pattern) -> bool) -> bool {
        self.waiting.values_mut().for_each(|queue| queue.patterns.retain(|pattern| is_wanted(pattern)));
        self.waiting.values().any(|queue| !queue.patterns.is_empty())
    }

    /// Gives each outline about `share` of work, aimed at the first of the foci. Tells the work done.
    pub fn dig(&mut self, foci: &[Focus], share: u64) -> Result<u64> {
        let (mut work, sample) = (0, self.problem.sample);
        for size in 0..LONGEST {
            let mut batch = Vec::new();
            for (outline, queue) in self.waiting.iter_mut().filter(|(outline, _)| outline.size == size) {
                let weight = [32, 32, 16, 8, 4, 3, 1][size] * if outline.is_ornate { 1 } else { 3 };
                queue.credit = queue.credit.min(0) + (share * weight / 12) as i64;
                if let Some(focus) = foci.first().filter(|_| queue.credit > 0) {
                    work += queue.patterns.len() as u64 * (20 + sample.tally_work());
                    queue.take_best(focus, self.problem, &mut batch);
                }
            }
            work += self.grow_all(batch, foci)?;
        }
        Ok(work)
    }

    /// Grows patterns, even for a second time: other foci call for other constants and thresholds.
    pub fn grow_all(&mut self, batch: Vec<Arc<Pattern>>, foci: &[Focus]) -> Result<u64> {
        let mut work = 0;
        for growth in self.problem.job.map(batch, |pattern| self.grow(&pattern, foci))? {
            work += growth.work;
            growth.counts.into_iter().for_each(|feature| self.note(feature));
            for (fingerprint, child) in growth.children {
                if !self.seen.insert(fingerprint) {
                    continue;
                }
                if child.loose.is_none() {
                    self.note(Feature::exists(&child));
                }
                if self.can_grow(&child) {
                    self.waiting.entry(child.outline).or_default().patterns.push(child);
                }
            }
        }
        Ok(work)
    }

    fn note(&mut self, feature: Feature) {
        let pattern = &feature.pattern;
        let key = hash((
            feature.cover().as_slice(),
            feature.binds(),
            feature.has_constants(),
            pattern.is_recursive,
        ));
        if self.features.get(&key).is_none_or(|known| known.cost > feature.cost) {
            self.features.insert(key, Arc::new(feature));
        }
    }

    fn can_grow(&self, pattern: &Pattern) -> bool {
        let Problem { background, sample, .. } = self.problem;
        let Some((parent, literal)) = &pattern.step else { return true };
        let longest = if self.is_recursive { LONGEST_RECURSIVE } else { LONGEST };
        let has_locals = parent.step.is_some()
            || literal.vars().iter().any(|&var| var as usize >= background.head().len());
        let table =
            if let Literal::Atom(table, _) = literal { background.tables[*table].facts.len() } else { 0 };
        let most = (MOST_MATCHES_EACH * sample.size.sum()).max(2 * table).max(parent.matches).max(2000);
        has_locals
            && pattern.outline.size + usize::from(pattern.loose.is_some() && pattern.outline.is_ornate)
                < longest
            && pattern.matches <= most.min(MOST_MATCHES)
    }

    fn grow(&self, pattern: &Arc<Pattern>, foci: &[Focus]) -> Result<Growth> {
        let Problem { background, sample, .. } = self.problem;
        let matches = Matches::of(pattern, self.problem)?;
        let (mut steps, size) = (Vec::new(), pattern.outline.size);
        let mut work = join_work(pattern)
            + matches.atoms(background.model() + usize::from(self.is_recursive), &mut steps)?;
        // A constant that holds of one example only names it, which is of use just to start a recursion.
        if !self.is_recursive || size == 0 {
            work += matches.comparisons(foci, if self.is_recursive { 1 } else { 2 }, &mut steps);
        }

        steps.sort_by(|a, b| {
            (has_constant(a), a.cost)
                .partial_cmp(&(has_constant(b), b.cost))
                .unwrap_or(std::cmp::Ordering::Equal)
        });
        let mut tested = HashSet::new();
        steps.retain(|step| {
            let is_test = size > 0 && step.literal.vars().iter().all(|var| matches.vars().contains(var));
            let mut narrows = || step.matches < matches.len() && tested.insert(hash(step.rows.as_slice()));
            step.matches > 0 && (!is_test || narrows())
        });
        work += steps.iter().map(|step| 300 + 2 * step.matches.min(matches.len()) as u64).sum::<u64>();
        let mut children: Vec<_> = steps.into_iter().map(|step| child(pattern, &matches, step)).collect();
        if let Some(focus) = foci.first().filter(|_| size > 1) {
            let worth =
                |it: &Pattern| focus.gain(sample.tally(&it.cover, &focus.examples), &sample.prices) - it.cost;
            let rank =
                |it: &Pattern| if it.outline.is_ornate { (-64.0 * worth(it)) as i64 } else { i64::MIN };
            children.sort_by_cached_key(rank);
            children.truncate(children.partition_point(|it| !it.outline.is_ornate) + MOST_ORNATE);
        }
        work += children.len() as u64 * 1200;
        let children = children.into_iter().map(|child| (child.fingerprint(background.head().len()), child));
        let children =
            children.filter(|(it, _)| !self.seen.contains(it)).map(|(it, child)| (it, Arc::new(child)));

        let is_counted = !self.is_recursive && pattern.loose.is_none() && size <= LONGEST_COUNTED;
        let counts = if is_counted { matches.counts(MOST_COUNTS) } else { Vec::new() };
        let cost = pattern.cost + cost::COUNT + libm::log2f(counts.len() as f32 + 1.0);
        let counts = counts.into_iter().map(|count| Feature {
            pattern: Arc::clone(pattern),
            count: Some(count),
            cost,
        });
        Ok(Growth { children: children.collect(), counts: counts.collect(), work })
    }
}

impl Queue {
    fn take_best(&mut self, focus: &Focus, problem: &Problem, batch: &mut Vec<Arc<Pattern>>) {
        let sample = problem.sample;
        let rank = |(at, pattern): (usize, &Arc<Pattern>)| {
            let promise = focus.promise(sample.tally(&pattern.cover, &focus.examples), &sample.prices)?;
            let burden = pattern.cost / 2.0 + (pattern.matches / sample.size.sum() + 1).ilog2() as f32;
            Some(((64.0 * (promise - burden)) as i64, std::cmp::Reverse(at)))
        };
        let mut ranked: std::collections::BinaryHeap<_> =
            self.patterns.iter().enumerate().filter_map(rank).collect();
        let mut taken = Vec::new();
        while let Some((_, std::cmp::Reverse(at))) = ranked.pop().filter(|_| self.credit > 0) {
            self.credit -= 3 * join_work(&self.patterns[at]) as i64;
            batch.push(Arc::clone(&self.patterns[at]));
            taken.push(at);
        }
        taken.sort_unstable();
        taken.into_iter().rev().for_each(|at| _ = self.patterns.swap_remove(at));
    }
}

fn join_work(pattern: &Pattern) -> u64 {
    (pattern.outline.size as u64 + 1) * (10_000 + 20 * pattern.matches as u64)
}

fn has_constant(step: &Step) -> bool {
    matches!(step.literal, Literal::Constant(..))
}

fn child(parent: &Arc<Pattern>, matches: &Matches, step: Step) -> Pattern {
    let vars = step.literal.vars();
    let given: Vec<_> = vars.iter().copied().filter(|var| matches.vars().contains(var)).collect();
    let gives_values = matches!(step.literal, Literal::Atom(..) | Literal::Constant(Comparison::Equal, ..));
    let bound = vars.iter().filter(|&&var| gives_values && !matches.is_local(var));
    let model = matches.problem.background.model();
    Pattern {
        outline: Outline {
            size: parent.outline.size + 1,
            tests: parent.outline.tests + usize::from(vars.len() == 1),
            is_ornate: parent.outline.is_ornate || step.is_ornate,
        },
        cost: parent.cost + step.cost,
        cover: matches.cover(step.rows.ones()),
        matches: step.matches,
        binds: bound.fold(parent.binds, |all: HeadVars, var| all | 1 << var),
        has_constants: parent.has_constants || has_constant(&step),
        is_recursive: parent.is_recursive
            || matches!(step.literal, Literal::Atom(table, _) if table == model),
        loose: (!matches.may_test(&given)).then(|| parent.loose.unwrap_or(matches.vars().end)),
        step: Some((Arc::clone(parent), step.literal)),
    }
}
