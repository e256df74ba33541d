//! Finds the paths that join the two ends of known facts.

use super::graph::{End, Entity, Graph, Step, Triple};
use crate::learn::effort::Effort;
use foldhash::HashMap;
use smallvec::SmallVec;

pub const LONGEST: usize = 5;

/// The steps from a subject to an object. No entity is visited twice.
pub type Path = SmallVec<[Step; LONGEST]>;

/// How many edges are looked at for one fact.
const WORK_FOR_A_FACT: usize = 60_000;
/// With more distinct paths than this between any two entities, most of them are there by chance.
const PATHS_FOR_A_FACT: usize = 300;

/// The greatest length at which the paths of most facts can be listed, and are not too many to weigh.
pub fn affordable_length(graph: &Graph, facts: &[Triple], longest: usize, effort: &Effort) -> usize {
    let is_affordable = |&length: &usize| {
        let mut search = Search::new(graph, length);
        let is_easy = |&&fact: &&Triple| {
            effort.goes_on() && search.run(fact).len() <= PATHS_FOR_A_FACT && search.work < WORK_FOR_A_FACT
        };
        4 * facts.iter().filter(is_easy).count() >= 3 * facts.len()
    };
    (3..=longest).take_while(is_affordable).last().unwrap_or(longest.min(2))
}

/// Each path with the number of facts whose ends it joins.
pub fn supports(graph: &Graph, facts: &[Triple], length: usize, effort: &Effort) -> Vec<(Path, u32)> {
    let mut search = Search::new(graph, length);
    let mut counts = HashMap::<Path, u32>::default();
    for &fact in facts.iter().take_while(|_| effort.goes_on()) {
        search.run(fact).into_iter().for_each(|path| *counts.entry(path).or_default() += 1);
    }
    counts.into_iter().collect()
}

struct Search<'a> {
    graph: &'a Graph,
    length: usize,
    /// The entities within half the length of the goal, and how far from it they are.
    near: HashMap<Entity, usize>,
    visited: Vec<Entity>,
    path: Path,
    found: Vec<Path>,
    work: usize,
}

impl<'a> Search<'a> {
    fn new(graph: &'a Graph, length: usize) -> Self {
        let (near, visited, path, found) = Default::default();
        Search { graph, length, near, visited, path, found, work: 0 }
    }

    /// The distinct paths of a fact, other than the fact itself.
    fn run(&mut self, fact: Triple) -> Vec<Path> {
        self.work = 0;
        self.surround(fact.object);
        self.extend(fact.subject, fact.object);
        let mut found = std::mem::take(&mut self.found);
        if self.graph.rests_on(fact) {
            let own = self.graph.step(fact.relation, End::Subject);
            found.retain(|path| path[..] != [own]);
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    fn surround(&mut self, goal: Entity) {
        self.near.clear();
        self.near.insert(goal, 0);
        let mut ring = vec![goal];
        for distance in 1..=self.length / 2 {
            let edges = ring.iter().flat_map(|&entity| self.graph.edges(entity)).take(WORK_FOR_A_FACT / 2);
            let is_new = |&entity: &Entity| {
                self.work += 1;
                !self.near.contains_key(&entity) && self.near.insert(entity, distance).is_none()
            };
            ring = edges.map(|edge| edge.to).filter(is_new).collect();
        }
    }

    fn extend(&mut self, from: Entity, goal: Entity) {
        let left = self.length - self.path.len() - 1;
        let edges = self.graph.edges(from);
        self.work += edges.len().min(WORK_FOR_A_FACT / 8);
        self.visited.push(from);
        for edge in edges.iter().take(WORK_FOR_A_FACT) {
            let is_in_reach = || {
                left > self.length / 2 || self.near.get(&edge.to).is_some_and(|&distance| distance <= left)
            };
            if edge.to == goal {
                self.found.push(self.path.iter().copied().chain([edge.step]).collect());
            } else if left > 0
                && self.work < WORK_FOR_A_FACT
                && is_in_reach()
                && !self.visited.contains(&edge.to)
            {
                self.path.push(edge.step);
                self.extend(edge.to, goal);
                self.path.pop();
            }
        }
        self.visited.pop();
    }
}
