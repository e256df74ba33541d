//! Triples as lists of neighbours, which can be walked in both directions.

use std::ops::Range;

/// Entities and relations are numbered in value order, so that the same facts give the same rules.
pub type Entity = u32;

/// A relation is read both ways once this share of its facts is also stated in reverse.
const SYMMETRIC_SHARE: f64 = 0.6;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Triple {
    pub relation: u32,
    pub subject: Entity,
    pub object: Entity,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum End {
    Subject,
    Object,
}

impl End {
    pub const BOTH: [End; 2] = [End::Subject, End::Object];

    pub fn other(self) -> End {
        if self == End::Subject { End::Object } else { End::Subject }
    }
}

impl Triple {
    pub fn at(self, end: End) -> Entity {
        if end == End::Subject { self.subject } else { self.object }
    }
}

/// A relation, and the direction in which it is followed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Step(u32);

impl Step {
    pub fn relation(self) -> u32 {
        self.0 / 2
    }

    pub fn is_backward(self) -> bool {
        self.0 % 2 == 1
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Edge {
    pub step: Step,
    pub to: Entity,
}

pub struct Graph {
    /// Sorted.
    triples: Vec<Triple>,
    /// By relation. One that is symmetric has a single step, which goes both ways.
    symmetric: Vec<bool>,
    /// By entity, and sorted.
    edges: Vec<Edge>,
    starts: Vec<usize>,
}

impl Graph {
    /// A triple that links an entity to itself lies on no path, and is left out.
    pub fn new(mut triples: Vec<Triple>, entities: usize, relations: usize) -> Graph {
        triples.retain(|triple| triple.subject != triple.object);
        triples.sort_unstable();
        let mut graph = Graph { triples, symmetric: Vec::new(), edges: Vec::new(), starts: Vec::new() };
        graph.symmetric = (0..relations as u32)
            .map(|relation| {
                let facts = graph.facts(relation);
                let mirrored = facts.iter().filter(|&&fact| graph.is_mirrored(fact)).count();
                mirrored as f64 > SYMMETRIC_SHARE * facts.len() as f64
            })
            .collect();
        let from_both_ends = |&fact: &Triple| End::BOTH.map(|end| (fact.at(end), graph.edge(fact, end)));
        let mut edges: Vec<(Entity, Edge)> = graph.triples.iter().flat_map(from_both_ends).collect();
        edges.sort_unstable();
        edges.dedup();
        graph.starts =
            (0..=entities).map(|at| edges.partition_point(|edge| (edge.0 as usize) < at)).collect();
        graph.edges = edges.into_iter().map(|(_, edge)| edge).collect();
        graph
    }

    pub fn entities(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn relations(&self) -> Range<u32> {
        0..self.symmetric.len() as u32
    }

    pub fn all_facts(&self) -> &[Triple] {
        &self.triples
    }

    pub fn facts(&self, relation: u32) -> &[Triple] {
        run_of(&self.triples, relation, |fact| fact.relation)
    }

    pub fn has(&self, fact: Triple) -> bool {
        self.triples.binary_search(&fact).is_ok()
    }

    fn is_mirrored(&self, fact: Triple) -> bool {
        self.has(Triple { subject: fact.object, object: fact.subject, ..fact })
    }

    pub fn is_symmetric(&self, relation: u32) -> bool {
        self.symmetric[relation as usize]
    }

    /// The step that follows a relation from one of its ends.
    pub fn step(&self, relation: u32, from: End) -> Step {
        Step(2 * relation + u32::from(from == End::Object && !self.is_symmetric(relation)))
    }

    pub fn reverse(&self, step: Step) -> Step {
        self.step(step.relation(), if step.is_backward() { End::Subject } else { End::Object })
    }

    pub fn edge(&self, fact: Triple, from: End) -> Edge {
        Edge { step: self.step(fact.relation, from), to: fact.at(from.other()) }
    }

    /// Whether the edges of a fact would be gone without it.
    pub fn rests_on(&self, fact: Triple) -> bool {
        !(self.is_symmetric(fact.relation) && self.is_mirrored(fact))
    }

    pub fn edges(&self, from: Entity) -> &[Edge] {
        &self.edges[self.starts[from as usize]..self.starts[from as usize + 1]]
    }

    pub fn along(&self, from: Entity, step: Step) -> &[Edge] {
        run_of(self.edges(from), step, |edge| edge.step)
    }

    /// How many edges of each kind an entity has.
    pub fn degrees(&self, from: Entity) -> impl Iterator<Item = (Step, usize)> {
        let mut rest = self.edges(from);
        std::iter::from_fn(move || {
            let step = rest.first()?.step;
            Some((step, rest.split_off(..rest.partition_point(|edge| edge.step == step))?.len()))
        })
    }

    /// Whether so many right guesses, of so many, are too many to be the luck of the best of `choices` rules.
    pub fn is_no_luck(&self, right: f32, guesses: f32, choices: f32) -> bool {
        let expected = guesses / self.entities() as f32;
        let surprise = right * libm::logf(right / expected) - (right - expected);
        right > expected && surprise > libm::logf(choices) + 3.0
    }

    pub fn has_edge(&self, from: Entity, edge: Edge) -> bool {
        self.edges(from).binary_search(&edge).is_ok()
    }
}

/// The items with some key, among items that are sorted by it.
pub fn run_of<T, K: Ord>(items: &[T], key: K, key_of: impl Fn(&T) -> K) -> &[T] {
    let rest = &items[items.partition_point(|item| key_of(item) < key)..];
    &rest[..rest.partition_point(|item| key_of(item) == key)]
}
