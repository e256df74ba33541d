//! Gathers all that speaks for and against each candidate of a question, without the fact that is asked for.

use super::choose::Tried;
use super::constants::Constants;
use super::graph::{End, Entity, Graph, Step};
use super::walk::{Question, Routes};
use super::weigh::{Contest, Evidence, Sign, Weight};
use indexmap::IndexSet;

/// How fast each kind of weight learns: the fewer there are of a kind, the less they can fit by chance.
const RATE_OF_STEP: f32 = 1.0;
const RATE_OF_PATH: f32 = 0.1;
const RATE_OF_CONSTANTS: f32 = 0.1;
const RATE_OF_TRAIT: f32 = 0.2;
/// Where weights start, so that a rule that never meets a rival still counts.
const START_OF_PATH: f32 = 1.0;
const START_OF_CONSTANTS: f32 = 0.05;

/// The entity at one end of a link has at least so many edges of a kind.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Trait {
    pub end: End,
    pub step: Step,
    pub at_least: u32,
}

/// What is weighed for one relation. The weights are those of the paths, one that scales all rules with
/// constants, and those of the traits.
pub struct Factors<'a> {
    graph: &'a Graph,
    paths: &'a [Tried],
    routes: [Routes; 2],
    constants: &'a Constants,
    pub traits: IndexSet<Trait, foldhash::fast::RandomState>,
}

impl<'a> Factors<'a> {
    pub fn new(graph: &'a Graph, paths: &'a [Tried], constants: &'a Constants) -> Self {
        let routes = End::BOTH.map(|end| Routes::new(graph, paths.iter().map(|tried| &tried.path), end));
        Factors { graph, paths, routes, constants, traits: IndexSet::default() }
    }

    pub fn first_weights(&self) -> Vec<Weight> {
        let of_path = |tried: &Tried| Weight {
            value: START_OF_PATH * tried.confidence() * tried.confidence(),
            sign: if tried.right > 0 { Sign::For } else { Sign::Against },
            rate: if tried.path.len() == 1 { RATE_OF_STEP } else { RATE_OF_PATH },
        };
        let of_constants = Weight { value: START_OF_CONSTANTS, sign: Sign::For, rate: RATE_OF_CONSTANTS };
        let of_trait = Weight { value: 0.0, sign: Sign::Either, rate: RATE_OF_TRAIT };
        self.paths
            .iter()
            .map(of_path)
            .chain([of_constants])
            .chain(self.traits.iter().map(|_| of_trait))
            .collect()
    }

    /// `None` if no rule suggests the answer, as no weights could then help it.
    pub fn contest(&mut self, question: &Question) -> Option<Contest> {
        let reached = self.routes[question.given as usize].walk(self.graph, question).into_iter();
        let mut found: Vec<(Entity, Evidence)> = reached
            .filter(|&(entity, path)| entity != question.answer() || !self.paths[path as usize].is_fragile())
            .map(|(entity, weight)| (entity, Evidence { weight, amount: 1.0 }))
            .collect();
        self.add_constants(question, &mut found);
        found.sort_by_key(|&(entity, _)| entity);
        let (mut contest, mut winner) = (Contest::default(), None);
        for same in found.chunk_by(|a, b| a.0 == b.0) {
            let (candidate, evidence) = (same[0].0, same.iter().map(|&(_, evidence)| evidence));
            let suggests =
                |it: Evidence| self.paths.get(it.weight as usize).is_none_or(|path| path.right > 0);
            if !evidence.clone().any(suggests) || question.is_also_right(self.graph, candidate) {
                continue;
            }
            winner = winner.or((candidate == question.answer()).then_some(contest.ends.len()));
            contest.evidence.extend(evidence);
            self.add_traits(question, candidate, &mut contest.evidence);
            contest.ends.push(contest.evidence.len() as u32);
        }
        contest.evidence.shrink_to_fit();
        Some(Contest { winner: winner?, ..contest })
    }

    /// A rule is as strong as it would be without the fact that is asked for.
    fn add_constants(&self, question: &Question, found: &mut Vec<(Entity, Evidence)>) {
        let (graph, start, answer) = (self.graph, question.start(), question.answer());
        let mut add = |entity, strength: Option<f32>| {
            let evidence = strength.map(|amount| Evidence { weight: self.paths.len() as u32, amount });
            found.extend(evidence.filter(|_| entity != start).map(|evidence| (entity, evidence)));
        };
        let hidden = question.hidden(graph, start);
        for &clue in graph.edges(start).iter().filter(|&&clue| Some(clue) != hidden) {
            for rule in self.constants.following_from(question.given.other(), clue) {
                add(rule.entity, rule.strength(rule.support - u32::from(rule.entity == answer)));
            }
        }
        for rule in self.constants.naming(question.given, start) {
            let strength = rule.strength(rule.support - u32::from(graph.has_edge(answer, rule.clue)));
            graph
                .along(rule.clue.to, graph.reverse(rule.clue.step))
                .iter()
                .for_each(|holder| add(holder.to, strength));
        }
    }

    /// The traits of the given end are the same for all candidates, and so decide nothing.
    fn add_traits(&mut self, question: &Question, candidate: Entity, evidence: &mut Vec<Evidence>) {
        let (end, hidden) = (question.given.other(), question.hidden(self.graph, candidate));
        for (step, count) in self.graph.degrees(candidate) {
            let count = count - usize::from(hidden.is_some_and(|edge| edge.step == step));
            for at_least in
                (0..u32::BITS).map(|power| 1 << power).take_while(|&least| least as usize <= count)
            {
                let (at, _) = self.traits.insert_full(Trait { end, step, at_least });
                evidence.push(Evidence { weight: (self.paths.len() + 1 + at) as u32, amount: 1.0 });
            }
        }
    }
}
