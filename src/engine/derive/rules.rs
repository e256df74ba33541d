//! A stratum, made ready to run.

use super::Join;
use super::layout::{Layout, recursive_atoms};
use crate::engine::Relation;
use crate::engine::scope::{SEED, atom};
use crate::engine::trie::Trie;
use crate::program::plain::{Definition, Merge, Part, Predicate, Rule, Stratum};
use crate::value::Comparison;
use std::{ops::Range, sync::Arc};

/// Relations are numbered by their positions in the stratum.
pub struct Rules {
    pub stratum: Arc<Stratum>,
    /// The relations of other strata that it reads.
    pub inputs: Vec<Predicate>,
    pub layouts: Vec<Layout>,
    /// For each relation, the joins of its rules that read no relation of the stratum.
    pub bases: Vec<Vec<Join>>,
    /// For each relation, the joins that start from a change to it, each with the relation that it gives.
    pub steps: Vec<Vec<(usize, Join)>>,
    /// The same joins, in the groups that run together.
    pub waves: Vec<Wave>,
    /// For each relation, the waves that start from a change to it.
    pub waves_from: Vec<Range<usize>>,
    /// A recursive rule that makes new values, and so may never end.
    pub inventive: Option<Arc<Rule>>,
}

/// Joins that start from a change to the same relation, and are as urgent.
pub struct Wave {
    pub from: usize,
    pub urgency: Urgency,
    /// Positions in the relation's [`steps`](Rules::steps).
    pub steps: Range<usize>,
}

/// A cheap loop runs to its end before the rest see what it gave, so that they run seldom and on large sets.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Urgency {
    LinearLoop,
    Loop,
    Onward,
}

impl Rules {
    pub fn new(stratum: &Arc<Stratum>) -> Rules {
        let definitions = &stratum.definitions;
        let layouts: Vec<Layout> =
            definitions.iter().map(|definition| Layout::of(definition, stratum)).collect();
        let mut bases: Vec<Vec<Join>> = definitions.iter().map(|_| Vec::new()).collect();
        let mut steps: Vec<Vec<(usize, Join)>> = definitions.iter().map(|_| Vec::new()).collect();
        let mut inventive = None;
        for (head, definition) in definitions.iter().enumerate() {
            for rule in &definition.rules {
                let output = || layouts[head].arrange(&rule.head);
                let mut is_base = true;
                for (at, read) in recursive_atoms(rule, stratum) {
                    let from = stratum.position(&read.predicate).unwrap_or_default();
                    steps[from].push((head, Join::new(rule, from_change(&rule.body, at), output())));
                    is_base = false;
                }
                if is_base {
                    bases[head].push(Join::new(
                        rule,
                        super::fallback::guarded_body(rule, definition),
                        output(),
                    ));
                } else if inventive.is_none() && rule.body.iter().any(invents) {
                    inventive = Some(Arc::clone(rule));
                }
            }
        }
        let mut inputs: Vec<Predicate> =
            stratum.reads().filter(|read| stratum.position(read).is_none()).cloned().collect();
        inputs.sort_unstable();
        inputs.dedup();
        let (mut waves, mut waves_from) = (Vec::new(), Vec::new());
        for (from, steps) in steps.iter_mut().enumerate() {
            let urgency = |(head, join): &(usize, Join)| match recursive_atoms(&join.rule, stratum).count() {
                // Best values settle in the fewest rounds if all rules keep in step.
                _ if *head != from || definitions[from].merge != Merge::Union => Urgency::Onward,
                1 => Urgency::LinearLoop,
                _ => Urgency::Loop,
            };
            steps.sort_by_cached_key(urgency);
            let (first, mut start) = (waves.len(), 0);
            for run in steps.chunk_by(|a, b| urgency(a) == urgency(b)) {
                waves.push(Wave { from, urgency: urgency(&run[0]), steps: start..start + run.len() });
                start += run.len();
            }
            waves_from.push(first..waves.len());
        }
        Rules { stratum: Arc::clone(stratum), inputs, layouts, bases, steps, waves, waves_from, inventive }
    }

    pub fn definition(&self, relation: usize) -> &Definition {
        &self.stratum.definitions[relation]
    }

    pub fn is_recursive(&self) -> bool {
        self.steps.iter().any(|steps| !steps.is_empty())
    }

    /// Rows in the order of a relation's layout, as facts of it.
    pub fn facts(&self, relation: usize, rows: Trie) -> Relation {
        Relation::from_trie(self.definition(relation).arity, self.layouts[relation].order.clone(), rows)
    }

    pub fn no_rows(&self, relation: usize) -> Trie {
        Trie::empty(self.layouts[relation].order.len())
    }
}

/// The body, with the atom at this position reading [`SEED`] instead.
pub fn from_change(body: &[Part], at: usize) -> Vec<Part> {
    let mut body = body.to_vec();
    if let Part::Atom(changed) = &body[at] {
        body[at] = atom(&SEED, changed.terms.clone());
    }
    body
}

fn invents(part: &Part) -> bool {
    match part {
        Part::Atom(_) | Part::Not { .. } => false,
        Part::Compare(comparison, ..) => *comparison == Comparison::Equal,
        Part::Match(..) | Part::Member(..) | Part::Aggregate(_) => true,
    }
}
