//! Predicts the missing links of a knowledge graph.
//!
//! For each relation, [`search`] finds the paths that join the ends of its facts, [`choose`] keeps those that seldom
//! mislead, and [`constants`] adds rules that name entities. Each fact is then asked for from both ends, as if it were
//! missing: [`evidence`] gathers what the rules say of all candidates, and [`weigh`] fits the rules' points together.

mod choose;
mod constants;
mod evidence;
mod graph;
mod mine;
mod search;
mod source;
mod walk;
mod weigh;

pub use search::LONGEST;
pub use source::Weights;

use super::Effort;
use crate::engine::Relation;
use crate::error::Result;
use crate::job::Job;
use crate::value::{Dictionary, Id, Value};
use foldhash::{HashMap, HashSet};
use graph::{Graph, Triple};
use mine::Rules;

pub struct Model {
    graph: Graph,
    entities: Vec<Value>,
    relations: Vec<Value>,
    /// By relation.
    rules: Vec<Rules>,
}

impl Model {
    /// One without rules. `triples` has three columns; a row with a null in it is left out.
    pub fn new(triples: &Relation, dictionary: &Dictionary, job: &Job) -> Result<Model> {
        job.reserve(triples.len() * 64)?;
        let (mut rows, mut all) = (triples.rows(), Vec::with_capacity(triples.len()));
        while let Some(&[subject, relation, object]) = rows.next_row() {
            all.extend(Some([subject, relation, object]).filter(|row| !row.contains(&Id::NULL)));
        }
        let (entities, entity) = numbered(all.iter().flat_map(|row| [row[0], row[2]]), dictionary);
        let (relations, relation) = numbered(all.iter().map(|row| row[1]), dictionary);
        job.check()?;
        let triple =
            |[s, r, o]: [Id; 3]| Triple { relation: relation[&r], subject: entity[&s], object: entity[&o] };
        let graph = Graph::new(all.into_iter().map(triple).collect(), entities.len(), relations.len());
        Ok(Model { graph, entities, relations, rules: Vec::new() })
    }

    /// If the effort is stopped, the relations that were not finished get no rules.
    pub fn learn(&mut self, longest: usize, effort: &Effort) {
        let (graph, length) = (&self.graph, mine::length(&self.graph, longest, effort));
        self.rules = effort.job.workers().map(graph.relations().collect(), |relation| {
            let rules = mine::rules(graph, relation, length, effort);
            effort.advance(1.0 / self.relations.len() as f32);
            if effort.goes_on() { rules } else { Rules::default() }
        });
    }

    pub fn beats_chance(&self) -> bool {
        self.rules.iter().any(|rules| rules.beats_chance && rules.suggests_links())
    }

    /// How many paths, rules with constants and traits it has.
    pub fn sizes(&self) -> [usize; 3] {
        let total = |size: fn(&Rules) -> usize| self.rules.iter().map(size).sum();
        [total(|it| it.paths.len()), total(|it| it.constants.len()), total(|it| it.traits.len())]
    }
}

/// The distinct values in order, and the position of each.
fn numbered(ids: impl Iterator<Item = Id>, dictionary: &Dictionary) -> (Vec<Value>, HashMap<Id, u32>) {
    let mut ids = Vec::from_iter(HashSet::from_iter(ids));
    ids.sort_unstable_by(|&a, &b| dictionary.compare(a, b));
    (ids.iter().map(|&id| dictionary.value(id).into_owned()).collect(), ids.into_iter().zip(0..).collect())
}
