//! Follows many paths at once, sharing their beginnings.

use super::graph::{Edge, End, Entity, Graph, Step, Triple};
use super::search::Path;

/// How many edges one walk follows.
const MOST_WORK: usize = 100_000;

/// One end of a link is given, and the other is asked for.
#[derive(Clone, Copy)]
pub struct Question {
    /// The right answer. It is no evidence for itself.
    pub fact: Triple,
    pub given: End,
    /// Whether its edges are to be passed over.
    hides_edges: bool,
}

impl Question {
    pub fn new(graph: &Graph, fact: Triple, given: End) -> Question {
        Question { fact, given, hides_edges: graph.rests_on(fact) }
    }

    pub fn start(&self) -> Entity {
        self.fact.at(self.given)
    }

    pub fn answer(&self) -> Entity {
        self.fact.at(self.given.other())
    }

    /// The edge of an entity that would give the answer away.
    pub fn hidden(&self, graph: &Graph, from: Entity) -> Option<Edge> {
        let end = End::BOTH.into_iter().find(|&end| self.hides_edges && self.fact.at(end) == from)?;
        Some(graph.edge(self.fact, end))
    }

    /// Whether a candidate is another right answer, and so no rival.
    pub fn is_also_right(&self, graph: &Graph, candidate: Entity) -> bool {
        let edge = Edge { to: candidate, ..graph.edge(self.fact, self.given) };
        let fact = match self.given {
            End::Subject => Triple { object: candidate, ..self.fact },
            End::Object => Triple { subject: candidate, ..self.fact },
        };
        candidate != self.answer() && graph.has_edge(self.start(), edge) && graph.has(fact)
    }
}

/// A tree of paths, as they are walked from one end.
#[derive(Default)]
pub struct Routes {
    /// The number of the path that ends here.
    path: Option<u32>,
    /// Sorted.
    onward: Vec<(Step, Routes)>,
}

impl Routes {
    pub fn new<'a>(graph: &Graph, paths: impl Iterator<Item = &'a Path>, from: End) -> Routes {
        let mut root = Routes::default();
        for (number, path) in paths.enumerate() {
            let last = match from {
                End::Subject => path.iter().fold(&mut root, |node, &step| node.after(step)),
                End::Object => path.iter().rfold(&mut root, |node, &step| node.after(graph.reverse(step))),
            };
            last.path = Some(number as u32);
        }
        root
    }

    fn after(&mut self, step: Step) -> &mut Routes {
        let at = self.onward.binary_search_by_key(&step, |next| next.0).unwrap_or_else(|at| {
            self.onward.insert(at, (step, Routes::default()));
            at
        });
        &mut self.onward[at].1
    }

    /// Each entity that is reached with each path that reaches it, sorted. Among hubs it may end early.
    pub fn walk(&self, graph: &Graph, question: &Question) -> Vec<(Entity, u32)> {
        let mut walk = Walk { graph, visited: Vec::new(), reached: Vec::new(), work: 0 };
        walk.go_on(self, question.start(), question.hidden(graph, question.start()));
        walk.reached.sort_unstable_by_key(|&(entity, path)| u64::from(entity) << 32 | u64::from(path));
        walk.reached.dedup();
        walk.reached
    }
}

struct Walk<'a> {
    graph: &'a Graph,
    visited: Vec<Entity>,
    reached: Vec<(Entity, u32)>,
    work: usize,
}

impl Walk<'_> {
    fn go_on(&mut self, routes: &Routes, from: Entity, hidden: Option<Edge>) -> Option<()> {
        self.visited.push(from);
        let mut rest = self.graph.edges(from);
        for (step, next) in &routes.onward {
            let Some(first) = rest.first() else { break };
            if first.step > *step {
                continue;
            }
            rest = &rest[rest.partition_point(|edge| edge.step < *step)..];
            for &edge in rest.iter().take_while(|edge| edge.step == *step) {
                self.work = Some(self.work + 1).filter(|&work| work < MOST_WORK)?;
                if Some(edge) == hidden || self.visited.contains(&edge.to) {
                    continue;
                }
                self.reached.extend(next.path.map(|path| (edge.to, path)));
                if !next.onward.is_empty() {
                    self.go_on(next, edge.to, None)?;
                }
            }
        }
        self.visited.pop();
        Some(())
    }
}
