//! Rewrites a query so that it computes only the facts that its bound arguments need: magic sets.
//!
//! A call of a derived relation with bound arguments reads a copy of that relation, whose rules start from a
//! relation of the wanted arguments. Each call has a copy of its own, so that no recursion through `not` can
//! arise. The copies belong to the query, and are never maintained.

mod body;
mod calls;
mod recursion;

use super::Database;
use crate::program::plain::{Definition, Part, Predicate, Query, Role, Rule, Stratum};
use hashbrown::{HashMap, HashSet};
use petgraph::graph::{DiGraph, NodeIndex};
use std::sync::Arc;

/// A mere view of stated facts is computed whole rather than copied more often than this.
const MOST_COPIES_OF_A_VIEW: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Strategy {
    /// A relation that has been computed whole before is brought up to date.
    UseWhatIsKept,
    DemandAfresh,
    Whole,
}

pub struct Rewritten {
    /// In order. The last is the answer's.
    pub strata: Vec<Arc<Stratum>>,
    /// The relations that it has copies of.
    pub demanded: Vec<Predicate>,
    /// Those of them that have no stated facts.
    pub unstated: Vec<Predicate>,
}

/// Whether a relation is one of a rewritten query's own.
pub fn is_own(predicate: &Predicate) -> bool {
    matches!(predicate.role, Role::Query(_) | Role::Demanded(_))
}

struct Rewriter<'a> {
    database: &'a Database,
    strategy: Strategy,
    definitions: Vec<Definition>,
    /// The relation that each copy is of.
    copied: Vec<Predicate>,
    /// The relations that have to be computed whole in any case.
    whole: HashSet<Predicate>,
    /// How many calls deep it is, and how many it has looked into.
    depth: usize,
    calls: usize,
}

pub fn rewrite(query: &Query, database: &Database, strategy: Strategy) -> Rewritten {
    let mut rewriter = Rewriter {
        database,
        strategy,
        definitions: Vec::new(),
        copied: Vec::new(),
        whole: HashSet::new(),
        depth: 0,
        calls: 0,
    };
    loop {
        for definition in query.helpers.iter().chain([&query.answer]) {
            let rules = definition.rules.iter().map(|rule| rewriter.query_rule(rule)).collect();
            rewriter.definitions.push(Definition { rules, ..Definition::clone(definition) });
        }
        if rewriter.copied.is_empty() || !rewriter.note_whole() {
            break;
        }
        (rewriter.definitions, rewriter.copied, rewriter.calls) = Default::default();
    }
    let mut demanded = rewriter.copied;
    let mut seen = HashSet::new();
    demanded.retain(|predicate| seen.insert(predicate.clone()));
    let unstated =
        demanded.iter().filter(|predicate| database.stated(predicate).is_none()).cloned().collect();
    Rewritten { strata: stratify(rewriter.definitions), demanded, unstated }
}

impl Rewriter<'_> {
    /// Notes all that is read whole, and all that that reads. Tells whether a copy has become pointless.
    fn note_whole(&mut self) -> bool {
        let bodies =
            self.definitions.iter().flat_map(|definition| &definition.rules).flat_map(|rule| &rule.body);
        let mut waiting: Vec<&Predicate> =
            bodies.flat_map(|part| part.atoms()).map(|atom| &atom.predicate).collect();
        let mut copies = HashMap::<&Predicate, usize>::new();
        self.copied.iter().for_each(|copied| *copies.entry(copied).or_default() += 1);
        copies.retain(|copied, copies| *copies > MOST_COPIES_OF_A_VIEW && self.is_view(copied));
        waiting.extend(copies.into_keys());
        let known = self.whole.len();
        while let Some(predicate) = waiting.pop() {
            let stratum = self.database.program().stratum_of(predicate);
            if let Some(stratum) = stratum.filter(|_| !self.whole.contains(predicate)) {
                self.whole.extend(stratum.definitions.iter().map(|definition| definition.predicate.clone()));
                waiting.extend(stratum.reads());
            }
        }
        self.whole.len() > known && self.copied.iter().any(|copied| self.whole.contains(copied))
    }

    /// Whether each rule only filters and rearranges the facts of one stated relation, which cannot fault.
    fn is_view(&self, predicate: &Predicate) -> bool {
        let program = self.database.program();
        let is_plain = |part: &Part| {
            matches!(part, Part::Atom(_) | Part::Match(..))
                || matches!(part, Part::Not { body, .. } if matches!(body[..], [Part::Atom(_)]))
        };
        let is_view = |rule: &Arc<Rule>| {
            let atoms = || rule.body.iter().filter(|part| matches!(part, Part::Atom(_))).map(Part::vars);
            rule.body.iter().all(is_plain)
                && rule
                    .body
                    .iter()
                    .flat_map(Part::atoms)
                    .all(|it| program.stratum_of(&it.predicate).is_none())
                && atoms().any(|widest| atoms().all(|other| other.is_subset(&widest)))
        };
        self.strategy == Strategy::UseWhatIsKept
            && program
                .definition(predicate)
                .is_some_and(|it| it.types.is_empty() && it.rules.iter().all(is_view))
    }
}

/// The strata that the last definition needs, in order.
fn stratify(definitions: Vec<Definition>) -> Vec<Arc<Stratum>> {
    let definitions: Vec<Arc<Definition>> = definitions.into_iter().map(Arc::new).collect();
    if definitions.len() == 1 {
        return vec![Arc::new(Stratum { definitions })];
    }
    let mut graph = DiGraph::<(), ()>::new();
    let nodes: HashMap<&Predicate, NodeIndex> =
        definitions.iter().map(|it| (&it.predicate, graph.add_node(()))).collect();
    for definition in &definitions {
        let reads = definition.rules.iter().flat_map(|rule| &rule.body).flat_map(|part| part.atoms());
        for &read in reads.filter_map(|atom| nodes.get(&atom.predicate)) {
            graph.add_edge(nodes[&definition.predicate], read, ());
        }
    }
    let mut components = petgraph::algo::kosaraju_scc(&graph);
    let answer = NodeIndex::new(definitions.len() - 1);
    components.truncate(components.iter().position(|nodes| nodes.contains(&answer)).map_or(0, |at| at + 1));
    let stratum = |nodes: Vec<NodeIndex>| {
        let mut definitions: Vec<_> =
            nodes.iter().map(|node| Arc::clone(&definitions[node.index()])).collect();
        definitions.sort_by(|a, b| a.predicate.cmp(&b.predicate));
        Arc::new(Stratum { definitions })
    };
    components.into_iter().map(stratum).collect()
}
