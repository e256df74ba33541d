//! Rules with constants: whatever has an edge to one entity tends to be linked to another.

use super::graph::{Edge, End, Entity, Graph, Triple, run_of};
use crate::learn::effort::Effort;

/// One relation's search ends after looking at this many edges.
const MOST_WORK: usize = 4_000_000;
const LEAST_SUPPORT: u32 = 3;
const LEAST_CONFIDENCE: f32 = 0.05;
/// So many unseen cases are taken to go against each rule.
const DOUBT: f32 = 5.0;

#[derive(Clone, Copy)]
pub struct Constant {
    /// The end of the link that is fixed, and the entity there.
    pub end: End,
    pub entity: Entity,
    /// What the other end must have.
    pub clue: Edge,
    /// How many entities have the clue, and how many of those have the link.
    pub holders: u32,
    pub support: u32,
}

impl Constant {
    /// How much it counts for if so many facts bear it out; `None` if it would not have been kept.
    pub fn strength(&self, support: u32) -> Option<f32> {
        let confidence = support as f32 / (self.holders as f32 + DOUBT);
        (support >= LEAST_SUPPORT && confidence >= LEAST_CONFIDENCE).then(|| confidence.sqrt())
    }

    /// Whether it seldom fails although links are few, or is right too often to be the luckiest of all such rules.
    pub fn beats_chance(&self, graph: &Graph, relation: u32) -> bool {
        let entities = graph.entities() as f32;
        let links_each = (graph.facts(relation).len() as f32 / entities).max(1.0);
        let choices = entities * graph.all_facts().len() as f32;
        (self.support > LEAST_SUPPORT && 5 * self.support >= 4 * self.holders && links_each < 2.0)
            || graph.is_no_luck(self.support as f32, self.holders as f32 * links_each, choices)
    }
}

/// The rules of one relation.
pub struct Constants {
    by_entity: Vec<Constant>,
    by_clue: Vec<Constant>,
}

impl Constants {
    pub fn mine(graph: &Graph, relation: u32, effort: &Effort) -> Constants {
        let mut by_entity = Vec::new();
        for end in End::BOTH {
            let mut facts = graph.facts(relation).to_vec();
            facts.sort_by_key(|fact| fact.at(end));
            let mut work = 0;
            for group in facts.chunk_by(|a, b| a.at(end) == b.at(end)).filter(|group| group.len() > 1) {
                if work > MOST_WORK || !effort.goes_on() {
                    break;
                }
                work += shared_clues(graph, group, end, &mut by_entity);
            }
        }
        let mut by_clue = by_entity.clone();
        by_clue.sort_by_key(|rule| (rule.end, rule.clue));
        Constants { by_entity, by_clue }
    }

    pub fn all(&self) -> &[Constant] {
        &self.by_entity
    }

    pub fn naming(&self, end: End, entity: Entity) -> &[Constant] {
        run_of(&self.by_entity, (end, entity), |rule| (rule.end, rule.entity))
    }

    pub fn following_from(&self, end: End, clue: Edge) -> &[Constant] {
        run_of(&self.by_clue, (end, clue), |rule| (rule.end, rule.clue))
    }
}

/// Adds the rules for facts that have the same entity at `end`, and tells how many edges that took.
fn shared_clues(graph: &Graph, facts: &[Triple], end: End, rules: &mut Vec<Constant>) -> usize {
    let entity = facts[0].at(end);
    let edges = facts.iter().flat_map(|fact| graph.edges(fact.at(end.other())));
    let mut clues: Vec<Edge> = edges.copied().filter(|clue| clue.to != entity).collect();
    clues.sort_unstable();
    for same in clues.chunk_by(|a, b| a == b).filter(|same| same.len() > 1) {
        let (clue, support) = (same[0], same.len() as u32);
        let holders = graph.along(clue.to, graph.reverse(clue.step)).len() as u32;
        let rule = Constant { end, entity, clue, holders, support };
        rules.extend(rule.strength(support).map(|_| rule));
    }
    clues.len()
}
