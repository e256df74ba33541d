//! The values and relations that a random program is about.

use crate::case::Fact;
use fastrand::Rng;

/// What a column or variable holds. Joins mostly keep to one sort, so that they find matches.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sort {
    Whole,
    Text,
    List,
    /// Any kind of value, null included.
    Mixed,
}

#[derive(Clone)]
pub struct Relation {
    pub name: String,
    pub columns: Vec<Sort>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Size {
    /// A handful of values and facts, and any shape of rule.
    Tiny,
    /// Hundreds or thousands of facts, and only rules without products.
    Large,
}

pub struct World {
    pub rng: Rng,
    pub size: Size,
    /// Values are made from the numbers below this one.
    nodes: usize,
    /// How many facts a relation of two columns starts with.
    facts: usize,
    /// The values of one fact are mostly from one run of this many nodes, which keeps closures small.
    cluster: usize,
    /// The share of facts that have a hub in one column.
    hubs: f64,
    /// The whole number of a node is `first + stride * node`.
    first: i64,
    stride: i64,
}

/// Each value is written in just one way, so that facts can be compared as text.
const MIXED: [&str; 14] = [
    "0",
    "1",
    "2",
    "null",
    "t0",
    "-1",
    "2.5",
    "true",
    "\"1\"",
    "[1]",
    "t1",
    "[]",
    "0.1",
    "9223372036854775807",
];
const LISTS: [&str; 8] = ["[]", "[1]", "[0, 1]", "[2]", "[1, 2, 3]", "[1, 1]", "[0]", "[3, 0]"];

impl World {
    pub fn new(seed: u64, size: Size) -> World {
        let mut rng = Rng::with_seed(seed);
        let (nodes, facts, cluster, hubs) = match (size, rng.u8(..5)) {
            (Size::Tiny, _) => (rng.usize(3..8), rng.usize(5..16), 8, 0.0),
            (_, 0) => (rng.usize(40..90), 500, 90, 0.0),
            (_, 1) => (rng.usize(300..900), 1_200, 8, 0.0),
            (_, 2) => (3_000, 2_000, 3_000, 0.1),
            (_, 3) => (400, 500, 400, 0.5),
            _ => (12_000, 7_000, 4, 0.0),
        };
        // Numbers run on from zero, are far apart, or cross an end of the range that needs no dictionary.
        let layouts =
            [(0, 1), (0, 1), (0, 1), (-(nodes as i64) / 2, 1), (0, 4_099), ((1 << 26) - 3, 1), (0, 1 << 33)];
        let (first, stride) = layouts[rng.usize(..if size == Size::Tiny { 4 } else { layouts.len() })];
        World { rng, size, nodes, facts, cluster, hubs, first, stride }
    }

    pub fn chance(&mut self, percent: u32) -> bool {
        self.rng.u32(..100) < percent
    }

    pub fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.rng.usize(..items.len())].clone()
    }

    pub fn constant(&mut self, sort: Sort) -> String {
        let node = if self.chance(30) { self.hub() } else { self.rng.usize(..self.nodes) };
        self.value(sort, node)
    }

    pub fn first_facts(&mut self, relation: &Relation) -> Vec<Fact> {
        let count = match relation.columns.len() {
            _ if self.chance(4) => 0,
            0 => 1,
            1 => self.nodes.min(self.facts),
            arity if self.size == Size::Tiny => self.facts * (arity - 1),
            _ => self.facts,
        };
        (0..count).map(|_| self.fact(relation)).collect()
    }

    pub fn fact(&mut self, relation: &Relation) -> Fact {
        let start = self.rng.usize(..self.nodes) / self.cluster * self.cluster;
        let end = self.nodes.min(start + self.cluster);
        let mut nodes: Vec<_> = relation.columns.iter().map(|_| self.rng.usize(start..end)).collect();
        // A hub keeps to its own column, or nearly everything would reach nearly everything.
        if !nodes.is_empty() && self.rng.f64() < self.hubs {
            let column = self.rng.usize(..nodes.len());
            nodes[column] = column;
        }
        let values = relation.columns.iter().zip(nodes).map(|(&sort, node)| self.value(sort, node)).collect();
        Fact { relation: relation.name.clone(), values }
    }

    fn hub(&mut self) -> usize {
        self.rng.usize(..3)
    }

    fn value(&mut self, sort: Sort, node: usize) -> String {
        match sort {
            Sort::Whole => (self.first + self.stride * node as i64).to_string(),
            Sort::Text => format!("t{node}"),
            Sort::List => self.pick(&LISTS).into(),
            Sort::Mixed if self.chance(50) => self.pick(&MIXED[..5]).into(),
            Sort::Mixed => self.pick(&MIXED).into(),
        }
    }
}
