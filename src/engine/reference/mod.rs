//! A second evaluator, written to be plainly right rather than fast. It shares only the plain rules and
//! the values with the main one, which is checked against it.

mod binding;
mod body;
mod faults;
mod stratum;
mod table;

pub use faults::Faults;

use super::Database;
use crate::error::Result;
use crate::job::Job;
use crate::program::plain::{Predicate, Query, Role};
use crate::value::Value;
use foldhash::HashMap;
use std::cell::Cell;
use table::{Row, Table};

pub struct Answer {
    /// Sorted by value; the query's `order` and `limit` are not applied. A match that faults gives no row.
    pub rows: Vec<Vec<Value>>,
    pub faults: Faults,
}

/// Computes every relation that the query depends on, afresh and in full.
pub fn answer(database: &Database, query: &Query, parameters: &[Value], job: &Job) -> Result<Answer> {
    let mut evaluator = Evaluator {
        database,
        query,
        parameters,
        job,
        tables: HashMap::default(),
        faults: Faults::None,
        steps: Cell::new(0),
    };
    for definition in query.helpers.iter().chain([&query.answer]) {
        let parts = definition.rules.iter().flat_map(|rule| &rule.body);
        let reads = parts.flat_map(|part| part.atoms()).map(|atom| &atom.predicate);
        evaluator.compute(reads.collect())?;
        evaluator.derive(std::slice::from_ref(definition))?;
    }
    let rows = evaluator.tables[&query.answer.predicate].rows();
    let rows = datafrog::Relation::from_iter(rows.iter().map(|row| row.to_vec())).elements;
    Ok(Answer { rows, faults: evaluator.faults })
}

struct Evaluator<'a> {
    database: &'a Database,
    query: &'a Query,
    parameters: &'a [Value],
    job: &'a Job<'a>,
    tables: HashMap<Predicate, Table>,
    faults: Faults,
    steps: Cell<u64>,
}

impl<'a> Evaluator<'a> {
    /// Fills the tables of these relations, and first those of all that they read.
    fn compute(&mut self, mut wanted: Vec<&'a Predicate>) -> Result<()> {
        while let Some(predicate) = wanted.pop() {
            if self.tables.contains_key(predicate) {
                continue;
            }
            let Some(stratum) = self.database.program().stratum_of(predicate) else {
                let mut table = Table::default();
                table.add(self.stated(predicate)?);
                self.tables.insert(predicate.clone(), table);
                continue;
            };
            let is_missing =
                |read: &&Predicate| stratum.position(read).is_none() && !self.tables.contains_key(read);
            let missing: Vec<_> = stratum.reads().filter(is_missing).collect();
            if missing.is_empty() {
                self.derive(&stratum.definitions)?;
            } else {
                wanted.push(predicate);
                wanted.extend(missing);
            }
        }
        Ok(())
    }

    fn stated(&self, predicate: &Predicate) -> Result<Vec<Row>> {
        let mut stated = Vec::new();
        let role = if predicate.role == Role::Stated { Role::Named } else { predicate.role };
        if let Some(relation) = self.database.stated(&Predicate { role, ..predicate.clone() }) {
            let mut rows = relation.rows();
            while let Some(row) = rows.next_row() {
                self.step()?;
                stated
                    .push(row.iter().map(|&id| self.database.dictionary().value(id).into_owned()).collect());
            }
        }
        Ok(stated)
    }

    /// Counts a small piece of work, and now and then checks the job.
    fn step(&self) -> Result<()> {
        let steps = self.steps.replace(self.steps.get() + 1);
        if steps.is_multiple_of(64) { self.job.check() } else { Ok(()) }
    }
}
