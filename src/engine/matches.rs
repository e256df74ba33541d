//! Joins and index probes over loose relations, for callers that try many bodies once each.

use super::Relation;
use super::plan::{Plan, Start};
use super::relation::natural_order;
use super::run::Faults;
use super::scope::{Context, Scope};
use super::trie::View;
use crate::error::Result;
use crate::job::Job;
use crate::program::plain::{Part, Term};
use crate::value::{Dictionary, Id};

/// Plans count on this many runs, as an index that one body builds serves the next.
const EXPECTED_RUNS: u32 = 256;

/// The distinct values of `output` over the matches of `body`. A match that faults is left out.
pub fn matches(
    body: &[Part],
    output: &[Term],
    scope: &dyn Scope,
    dictionary: &Dictionary,
    job: &Job,
) -> Result<Relation> {
    let plan = Plan::new(body, output, Start::Cheapest { runs: EXPECTED_RUNS }, scope);
    let rows = plan.run(scope, None, Context::new(dictionary, job), &mut Faults::default())?;
    Ok(Relation::in_natural_order(output.len(), rows))
}

/// Counts the rows of a relation that have given values in some of its columns.
pub struct Counter<'a>(View<'a>);

impl Relation {
    pub fn counter(&self, columns: &[u32], job: &Job) -> Result<Counter<'_>> {
        let others = natural_order(self.arity()).into_iter().filter(|column| !columns.contains(column));
        let order: Vec<u32> = columns.iter().copied().chain(others).collect();
        Ok(Counter(self.index(&order, job)?.view()))
    }
}

impl Counter<'_> {
    #[inline]
    pub fn count(&self, values: &[Id]) -> usize {
        self.0.descend(values).map_or(0, View::len)
    }
}
