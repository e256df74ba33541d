//! Properties of the lowering and of incremental compilation. `tests/golden` has the single cases.

mod bodies;
mod changes;

use super::Catalog;
use crate::engine::{Database, Relation, reference};
use crate::error::{Place, Result, Source};
use crate::job::Job;
use crate::program::plain::Predicate;
use crate::syntax::{self, ast::StatementKind};
use crate::value::{Dictionary, Value};
use std::{collections::HashMap, sync::Arc};

/// Runs facts, rules and removals against a catalog, and queries with the reference evaluator.
#[derive(Clone, Default)]
struct Bench {
    catalog: Catalog,
    facts: HashMap<Predicate, Vec<Vec<Value>>>,
}

impl Bench {
    /// Gives the rows of the last query.
    fn run(&mut self, text: &str) -> Result<Vec<Vec<Value>>> {
        let source = Source::new("test", text);
        let mut rows = Vec::new();
        for statement in syntax::parse(&source)? {
            let place = Place::new(&source, statement.span);
            match &statement.kind {
                StatementKind::Fact(fact) => {
                    let fact = self.catalog.fact(fact, &source, &|_| None)?;
                    self.facts.entry(Predicate::named(fact.relation)).or_default().push(fact.values);
                }
                StatementKind::Rule(rule) => _ = self.catalog.add_rule(rule, &place)?,
                StatementKind::RetractRule(label) => _ = self.catalog.remove(&label.text, &place)?,
                StatementKind::Query(query) => {
                    let (database, job) = (self.database()?, Job::for_test(1));
                    rows = reference::answer(
                        &database,
                        &self.catalog.query(query, &place, &|_| None)?,
                        &[],
                        &job,
                    )?
                    .rows;
                }
                other => panic!("the bench cannot run {other:?}"),
            }
        }
        Ok(rows)
    }

    fn database(&mut self) -> Result<Database> {
        let (dictionary, job) = (Arc::new(Dictionary::default()), Job::for_test(1));
        let mut database = Database::new(Arc::clone(&dictionary));
        database.set_program(self.catalog.compile()?.clone());
        for (predicate, rows) in &self.facts {
            let ids = rows.iter().flatten().map(|value| dictionary.intern(value)).collect();
            database.set_stated(predicate.clone(), Relation::from_rows(rows[0].len(), vec![ids], &job)?);
        }
        Ok(database)
    }
}
