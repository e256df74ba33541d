//! Splits definitions into strata, and refuses recursion through `not`, `else` and aggregates.

use super::monotone;
use crate::error::{Code, Error, Result};
use crate::program::plain::{Definition, Merge, Part, Predicate, Program, Rule, Stratum};
use petgraph::{Graph, algo::kosaraju_scc, graph::NodeIndex};
use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

/// How many relations of a cycle a message names.
const MAX_NAMED: usize = 20;

/// The strongly connected components of a graph, each after those that it has edges to.
pub fn components(nodes: usize, edges: Vec<(usize, usize)>) -> impl Iterator<Item = Vec<usize>> {
    let mut graph = Graph::<(), ()>::with_capacity(nodes, edges.len());
    (0..nodes).for_each(|_| _ = graph.add_node(()));
    graph.extend_with_edges(edges.into_iter().map(|(from, to)| (NodeIndex::new(from), NodeIndex::new(to))));
    // Unlike petgraph's Tarjan, this does not recurse, so chains may be of any length.
    kosaraju_scc(&graph).into_iter().map(|component| component.into_iter().map(NodeIndex::index).collect())
}

/// `program` with more definitions, which none of its own read.
pub fn stratified(program: &Program, more: Vec<Arc<Definition>>) -> Result<Program> {
    let mut program = program.clone();
    for stratum in stratify(more) {
        program.insert(Arc::new(stratum?));
    }
    Ok(program)
}

pub fn stratify(mut definitions: Vec<Arc<Definition>>) -> Vec<Result<Stratum>> {
    definitions.sort_unstable_by(|a, b| a.predicate.cmp(&b.predicate));
    let all = Stratum { definitions };
    let edges =
        (0..all.definitions.len()).flat_map(|from| reads(&all, from).map(move |to| (from, to))).collect();
    let stratum = |mut members: Vec<usize>| {
        members.sort_unstable();
        let stratum =
            Stratum { definitions: members.into_iter().map(|at| Arc::clone(&all.definitions[at])).collect() };
        require_positive(&stratum)?;
        monotone::checked(stratum)
    };
    components(all.definitions.len(), edges).map(stratum).collect()
}

/// The positions of the definitions that the one at `from` reads.
fn reads(stratum: &Stratum, from: usize) -> impl Iterator<Item = usize> {
    let parts = stratum.definitions[from].rules.iter().flat_map(|rule| &rule.body);
    parts.flat_map(Part::atoms).filter_map(|atom| stratum.position(&atom.predicate))
}

fn require_positive(stratum: &Stratum) -> Result<()> {
    for (at, definition) in stratum.definitions.iter().enumerate() {
        for (rule, part) in
            definition.rules.iter().flat_map(|rule| rule.body.iter().map(move |part| (rule, part)))
        {
            let barrier = match part {
                Part::Not { .. } => Barrier::Not,
                Part::Aggregate(_) => Barrier::Aggregate,
                _ if definition.merge == Merge::Fallback => Barrier::Else,
                _ => continue,
            };
            if let Some(read) = part.atoms().iter().find_map(|atom| stratum.position(&atom.predicate)) {
                let cycle = cycle(stratum, at, read);
                return Err(blame_backward_step(barrier.refusal(rule, &cycle), stratum, &cycle));
            }
        }
    }
    Ok(())
}

/// Nobody wrote a law's backward steps, so one that lies on the cycle has to be pointed out.
fn blame_backward_step(error: Error, stratum: &Stratum, cycle: &[&Predicate]) -> Error {
    let links = |rule: &Rule, pair: &[&Predicate]| {
        rule.head.predicate == *pair[0]
            && rule
                .body
                .iter()
                .flat_map(Part::atoms)
                .any(|atom| atom.predicate == *pair[1] || atom.predicate.is_hidden())
    };
    let mut backward = stratum.rules().filter(|rule| rule.origin.is_backward());
    let Some(step) = backward.find(|rule| cycle.windows(2).any(|pair| links(rule, pair))) else {
        return error;
    };
    let (title, concluded) = (step.origin.title(), &step.head.predicate);
    let message = format!("{}; {title} closes the cycle", error.message());
    let error = match error.place().is_some_and(|at| at.span == step.origin.place.span) {
        true => error,
        false => error.at(step.origin.place.clone(), format!("run backwards, it gives `{concluded}`")),
    };
    error.with_message(message).with_help(
        "write the law as a rule, with `:-`, which runs only forwards; or use `~` in place of `not`",
    )
}

/// A shortest way from `start` through `next` and back, without the helpers on it.
fn cycle(stratum: &Stratum, start: usize, next: usize) -> Vec<&Predicate> {
    let mut reached_from = HashMap::from([(next, next)]);
    let mut frontier = VecDeque::from([next]);
    while let Some(at) = frontier.pop_front() {
        for read in reads(stratum, at) {
            reached_from.entry(read).or_insert_with(|| {
                frontier.push_back(read);
                at
            });
        }
    }
    let backwards = std::iter::successors(Some(start), |&at| (at != next).then(|| reached_from[&at]));
    let predicates = backwards.map(|at| &stratum.definitions[at].predicate);
    let mut cycle: Vec<_> = predicates.filter(|predicate| !predicate.is_hidden()).collect();
    cycle.extend(cycle.first().copied());
    cycle.reverse();
    cycle
}

#[derive(Clone, Copy)]
enum Barrier {
    Not,
    Else,
    Aggregate,
}

impl Barrier {
    fn refusal(self, rule: &Rule, cycle: &[&Predicate]) -> Error {
        let (through, help) = match self {
            Barrier::Not => {
                ("`not`", "what `not` asks about must be complete first, so it cannot depend on this rule")
            }
            Barrier::Else => {
                ("`else`", "do the recursion in a relation without `else`, and choose the fallback from that")
            }
            Barrier::Aggregate => (
                "an aggregate",
                "only a lone `min` or `max` in a head may be recursive: recurse first, then aggregate",
            ),
        };
        let mut names: Vec<String> = cycle.iter().map(ToString::to_string).collect();
        if names.len() > MAX_NAMED {
            let skipped = MAX_NAMED / 2..names.len() - MAX_NAMED / 2;
            let gap = format!("({} more)", skipped.len());
            names.splice(skipped, [gap]);
        }
        let relation = names.first().map_or("", String::as_str);
        let message = format!("`{relation}` depends on itself through {through}: {}", names.join(" -> "));
        Error::new(Code::Unstratified, message)
            .at(rule.origin.place.clone(), format!("{} closes the cycle", rule.origin.title()))
            .with_help(help)
    }
}
