//! Learns the rules of each relation on its own.

use super::choose;
use super::constants::{Constant, Constants};
use super::evidence::{Factors, Trait};
use super::graph::{End, Graph, Triple};
use super::search::{self, Path};
use super::walk::Question;
use super::weigh;
use crate::learn::binned::shuffle;
use crate::learn::effort::Effort;

/// How many facts of one relation are learned from, and how many decide the length of the paths.
const MOST_FACTS: usize = 3_000;
const FACTS_FOR_LENGTH: usize = 100;
/// How much evidence is held for one relation.
const MOST_EVIDENCE: usize = 12_000_000;
/// A lead of so many points makes a link e times as likely.
const POINTS: f32 = 100.0;

/// The rules of one relation, each with its points.
#[derive(Default)]
pub struct Rules {
    pub paths: Vec<(Path, i32)>,
    pub constants: Vec<(Constant, i32)>,
    pub traits: Vec<(Trait, i32)>,
    /// Whether any of them is better than a guess.
    pub beats_chance: bool,
}

impl Rules {
    pub fn suggests_links(&self) -> bool {
        !self.constants.is_empty() || self.paths.iter().any(|&(_, points)| points > 0)
    }
}

fn sample(facts: &[Triple], most: usize) -> Vec<Triple> {
    let mut facts = facts.to_vec();
    shuffle(&mut facts, &mut fastrand::Rng::with_seed(0));
    facts.truncate(most);
    facts
}

/// How long paths can be in this graph, up to `longest`.
pub fn length(graph: &Graph, longest: usize, effort: &Effort) -> usize {
    search::affordable_length(graph, &sample(graph.all_facts(), FACTS_FOR_LENGTH), longest, effort)
}

pub fn rules(graph: &Graph, relation: u32, length: usize, effort: &Effort) -> Rules {
    let facts = sample(graph.facts(relation), MOST_FACTS);
    let mut paths = choose::paths(graph, &facts, length, effort);
    let constants = Constants::mine(graph, relation, effort);
    if paths.is_empty() && constants.all().is_empty() {
        return Rules::default();
    }
    let beats_chance = paths.iter().any(|tried| choose::beats_chance(graph, tried))
        || constants.all().iter().any(|rule| rule.beats_chance(graph, relation));
    paths.extend(choose::objections(graph, relation, &paths));

    let mut factors = Factors::new(graph, &paths, &constants);
    let (mut contests, mut held) = (Vec::new(), 0);
    for question in facts.iter().flat_map(|&fact| End::BOTH.map(|given| Question::new(graph, fact, given))) {
        if held > MOST_EVIDENCE || !effort.goes_on() {
            break;
        }
        contests.extend(factors.contest(&question).inspect(|contest| held += contest.evidence.len()));
    }
    let mut weights = factors.first_weights();
    weigh::fit(&mut contests, &mut weights, effort);

    let (of_paths, scale, of_traits) =
        (&weights[..paths.len()], weights[paths.len()].value, &weights[paths.len() + 1..]);
    let strength = |rule: &Constant| scale * rule.strength(rule.support).unwrap_or_default();
    Rules {
        paths: in_points(
            paths.iter().map(|tried| tried.path.clone()).zip(of_paths.iter().map(|it| it.value)),
        ),
        constants: in_points(constants.all().iter().map(|rule| (*rule, strength(rule)))),
        traits: in_points(factors.traits.into_iter().zip(of_traits.iter().map(|it| it.value))),
        beats_chance,
    }
}

/// Those that count for anything, the weightiest first. Whole numbers add up fast, and alike in any order.
fn in_points<T>(weighed: impl Iterator<Item = (T, f32)>) -> Vec<(T, i32)> {
    let rounded = weighed.map(|(rule, weight)| (rule, (weight * POINTS).round() as i32));
    let mut rules: Vec<(T, i32)> = rounded.filter(|&(_, points)| points != 0).collect();
    rules.sort_by_key(|&(_, points)| -points);
    rules
}
