//! Chooses the paths that are worth weighing for one relation.

use super::graph::{End, Graph, Step, Triple};
use super::search::{self, Path};
use super::walk::{Question, Routes};
use crate::learn::effort::Effort;
use std::cmp::Reverse;
use std::collections::BTreeSet;

/// So many of the commonest paths are tried, on so many facts, and so many are kept.
const MOST_TRIED: usize = 2_000;
const TRIAL_FACTS: usize = 300;
const MOST_KEPT: usize = 1_000;
/// Longer paths are so many that two facts often share one by chance.
const SHORT: usize = 2;
/// A path has to be right this often, and this much more often than a guess.
const LEAST_CONFIDENCE: f32 = 0.002;
const LEAST_LIFT: f32 = 2.0;
/// So many unseen cases are taken to go against each path.
const DOUBT: f32 = 10.0;

pub struct Tried {
    pub path: Path,
    /// How many facts it leads to. One that leads to none can only count against a link.
    pub right: u32,
    /// About how many other links it suggests to the questions of those facts.
    wrong: f32,
}

impl Tried {
    fn precision(&self) -> f32 {
        self.right as f32 / (self.right as f32 + self.wrong)
    }

    pub fn confidence(&self) -> f32 {
        self.right as f32 / (self.right as f32 + self.wrong + DOUBT)
    }

    /// Whether it would have been tried with only so many facts to bear it out.
    pub fn is_common(&self, support: u32) -> bool {
        support >= if self.path.len() <= SHORT { 2 } else { 3 }
    }

    /// Whether it owes its place to each one of its facts, so that it says too little about any.
    pub fn is_fragile(&self) -> bool {
        self.path.len() > SHORT && !self.is_common(self.right - 1)
    }
}

/// `facts` are those of one relation, in no order.
pub fn paths(graph: &Graph, facts: &[Triple], length: usize, effort: &Effort) -> Vec<Tried> {
    let found = search::supports(graph, facts, length, effort);
    let mut paths: Vec<Tried> =
        found.into_iter().map(|(path, right)| Tried { path, right, wrong: 0.0 }).collect();
    paths.retain(|tried| tried.is_common(tried.right));
    paths.sort_by_cached_key(|tried| (tried.path.len() > SHORT, Reverse(tried.right), tried.path.clone()));
    paths.truncate(MOST_TRIED);
    count_mistakes(graph, facts, &mut paths, effort);
    let guess = 1.0 / graph.entities() as f32;
    paths.retain(|tried| {
        tried.path.len() == 1
            || (tried.confidence() >= LEAST_CONFIDENCE && tried.precision() >= (LEAST_LIFT * guess).min(0.5))
    });
    let merit = |tried: &Tried| tried.right as f32 * tried.confidence();
    paths.sort_by(|a, b| merit(b).total_cmp(&merit(a)));
    paths.truncate(MOST_KEPT);
    paths
}

fn count_mistakes(graph: &Graph, facts: &[Triple], paths: &mut [Tried], effort: &Effort) {
    let trial = &facts[..facts.len().min(TRIAL_FACTS)];
    let each = facts.len() as f32 / (2 * trial.len()) as f32;
    for given in End::BOTH {
        let routes = Routes::new(graph, paths.iter().map(|tried| &tried.path), given);
        for &fact in trial.iter().take_while(|_| effort.goes_on()) {
            let question = Question::new(graph, fact, given);
            let reached = routes.walk(graph, &question);
            for same in reached.chunk_by(|a, b| a.0 == b.0) {
                if same[0].0 != question.answer() && !question.is_also_right(graph, same[0].0) {
                    same.iter().for_each(|&(_, path)| paths[path as usize].wrong += each);
                }
            }
        }
    }
}

/// The single steps that are no reason for a link, and may be a reason against it.
pub fn objections(graph: &Graph, relation: u32, chosen: &[Tried]) -> Vec<Tried> {
    let mut steps: BTreeSet<Step> =
        graph.relations().flat_map(|other| End::BOTH.map(|end| graph.step(other, end))).collect();
    steps.remove(&graph.step(relation, End::Subject));
    chosen.iter().filter(|tried| tried.path.len() == 1).for_each(|tried| _ = steps.remove(&tried.path[0]));
    steps.into_iter().map(|step| Tried { path: Path::from_slice(&[step]), right: 0, wrong: 0.0 }).collect()
}

/// Whether a path is right more often than not, or too often to be the luckiest of those tried.
pub fn beats_chance(graph: &Graph, tried: &Tried) -> bool {
    let (right, steps) = (tried.right as f32, 2.0 * graph.relations().len() as f32);
    let choices = libm::powf(steps, (tried.path.len() + 1) as f32);
    right > tried.wrong || graph.is_no_luck(right, right + tried.wrong, choices)
}
