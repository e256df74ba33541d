//! Learns rules for a relation from examples of it and from other relations.
//!
//! The [`miner`] finds linked conjunctions by joins, and notes which examples each covers. Rules are conjunctions
//! of those, so [`select`] chooses them by bit operations alone, for the least description length.

mod atoms;
mod background;
mod comparisons;
mod cost;
mod exact;
mod examples;
mod grow;
mod kinds;
mod matches;
mod miner;
mod pattern;
mod recursion;
mod rule;
mod sample;
mod search;
mod select;
mod source;
mod trial;

use crate::engine::Relation;
use crate::error::{Error, Result};
use crate::job::Job;
use crate::value::Dictionary;
use background::Background;
use examples::Examples;
use rule::{Rule, Theory};
use sample::Sample;
use std::sync::Arc;
use std::time::Duration;

/// The most columns that examples may have.
pub const WIDEST: usize = pattern::HeadVars::BITS as usize;
/// The default budget. A unit of work takes about a nanosecond.
const WORK: f64 = 4e9;
/// How often the rules may be learned, each time with the examples that they got wrong the time before.
const ATTEMPTS: usize = 5;

pub struct Task {
    background: Background,
    /// If there are no negative ones, the other tuples of the same kinds count against.
    examples: [Relation; 2],
}

#[derive(Clone, Copy)]
pub struct Budget {
    /// A multiple of the default amount of work.
    pub effort: f64,
    pub time: Option<Duration>,
}

pub struct Found {
    rules: Vec<Rule>,
    pub ending: Ending,
}

pub enum Ending {
    /// Nothing better is in sight.
    Settled,
    OutOfWork,
    OutOfTime,
    Stopped(Error),
}

/// The tuples that count against.
pub struct Against {
    pub tuples: Relation,
    /// Whether there were too many to list them all.
    pub are_drawn: bool,
}

/// What all parts of one search share.
#[derive(Clone, Copy)]
struct Problem<'a> {
    background: &'a Background,
    sample: &'a Sample,
    job: &'a Job<'a>,
}

impl Task {
    /// There is a positive example, and every relation has a column.
    pub fn new(
        examples: [Relation; 2],
        background: &[Relation],
        dictionary: &Arc<Dictionary>,
        job: &Job,
    ) -> Result<Task> {
        Ok(Task { background: Background::new(background, examples.each_ref(), dictionary, job)?, examples })
    }

    /// Whether the background speaks of anything that the examples do.
    pub fn is_connected(&self) -> bool {
        self.background.is_connected()
    }

    pub fn against(&self, job: &Job) -> Result<Against> {
        if !self.examples[1].is_empty() {
            return Ok(Against { tuples: self.examples[1].clone(), are_drawn: false });
        }
        let examples = Examples::new(self.examples.each_ref(), &self.background, job)?;
        let tuples = Relation::from_rows(self.examples[0].arity(), vec![examples.negative().concat()], job)?;
        Ok(Against { tuples, are_drawn: !examples.are_listed })
    }

    /// Finds no rule if none does better than a guess. Something counts against. `doing` is for the progress line.
    pub fn learn(&self, budget: Budget, doing: &str, job: &Job) -> Found {
        let mut rules = Vec::new();
        let mut learn = |job: &Job| self.attempts((WORK * budget.effort) as u64, &mut rules, doing, job);
        let ending = match budget.time {
            Some(time) => job.within(time, learn).map(|ending| ending.unwrap_or(Ending::OutOfTime)),
            None => learn(job),
        };
        Found { rules, ending: ending.unwrap_or_else(Ending::Stopped) }
    }

    /// The rules as source. `atom` writes one of the background by its position; the model comes after the last.
    pub fn sources(&self, found: &Found, atom: source::AtomWriter) -> Vec<String> {
        found.rules.iter().map(|rule| source::rule_source(rule, &self.background, atom)).collect()
    }

    fn attempts(&self, budget: u64, rules: &mut Vec<Rule>, doing: &str, job: &Job) -> Result<Ending> {
        let mut examples = Examples::new(self.examples.each_ref(), &self.background, job)?;
        let (mut spent, mut ending) = (0, Ending::Settled);
        for _ in 0..ATTEMPTS {
            let sample = examples.sample(job)?;
            let mut best = Theory::new(Vec::new(), &sample);
            let progress = |best: &Theory, work: u64| {
                let wrong = format!("{} of {} examples wrong", best.mistakes, sample.size.sum());
                job.monitor().begin(format!("{doing}: {wrong} so far"));
                job.monitor().advance(((spent + work) as f32 / budget as f32).min(1.0));
            };
            let allowance = budget.saturating_sub(spent).max(budget / 4);
            let problem = Problem { background: &self.background, sample: &sample, job };
            let outcome = search::search(&problem, allowance, &mut best, &progress);
            let length = best.rules.iter().map(Rule::cost).sum();
            if best.mistakes > 0 && !sample.prices.beats_guess(length, best.covered) {
                best.rules.clear();
            }
            if outcome.is_ok() || rules.is_empty() {
                best.rules.sort_by_cached_key(|it| (it.is_recursive(), it.cover.count_zeroes(..)));
                *rules = best.rules;
            }
            let work;
            (work, ending) = outcome?;
            spent += work;
            // Where the sample has noise, the other examples' mistakes are mostly noise too.
            if rules.is_empty()
                || 100 * best.mistakes > sample.size.sum()
                || !examples.add_mistakes(rules, job)?
            {
                break;
            }
        }
        Ok(ending)
    }
}

impl Found {
    pub fn rule_count(&self) -> usize {
        self.rules.len()
    }
}
