//! Statements that ask.

use super::Runner;
use crate::base::outcome::{Answers, Outcome, RelationSummary, count};
use crate::base::state::Owner;
use crate::engine::reference::{self, Faults};
use crate::engine::{Database, Relation};
use crate::error::{Code, Error, Place, Result};
use crate::job::Job;
use crate::program::plain::{Predicate, Query, Title};
use crate::program::{Schema, relation_name};
use crate::syntax::ast::{self, RelationName};
use crate::value::{Brief, Value};
use arcstr::ArcStr;
use std::collections::BTreeSet;
use std::sync::Arc;

/// The value of each of a query's parameters.
pub fn bind(names: &[ArcStr], given: impl Fn(&str) -> Option<Value>) -> Result<Vec<Value>> {
    names.iter().map(|name| given(name).ok_or_else(|| unset(name))).collect()
}

pub fn unset(name: &str) -> Error {
    Error::new(Code::BadParameter, format!("the parameter `${name}` has no value"))
        .with_help(format!("pass one, as with `--set {name}=VALUE`"))
}

/// Fails unless the reference evaluator gives the same rows, or meets a fault too.
pub fn verify(
    answer: &Result<Relation>,
    database: &Database,
    query: &Query,
    parameters: &[Value],
    job: &Job,
) -> Result<()> {
    if answer.as_ref().is_err_and(|error| !matches!(error.code(), Code::Fault | Code::WrongType)) {
        return Ok(());
    }
    let disagreement = |message: String| {
        Error::new(Code::Disagreement, message)
            .with_help("this is a bug in sorites: please report it with the program")
    };
    let expected = reference::answer(database, query, parameters, job)?;
    let (rows, expected) = match (answer, expected.faults) {
        (Err(error), Faults::None) => return Err(disagreement(format!("only the engine fails: {error}"))),
        (Err(_), _) => return Ok(()),
        (Ok(_), Faults::Needed(cause)) => {
            return Err(disagreement(format!("only the reference evaluator fails: {cause}")));
        }
        (Ok(rows), _) => (rows, BTreeSet::from_iter(expected.rows)),
    };
    let (mut actual, mut each) = (BTreeSet::new(), rows.rows());
    while let Some(row) = each.next_row() {
        actual.insert(
            row[..rows.arity()].iter().map(|&id| database.dictionary().value(id).into_owned()).collect(),
        );
    }
    let Some(row) = expected.symmetric_difference(&actual).next() else { return Ok(()) };
    let finder = if expected.contains(row) { "the reference evaluator" } else { "the engine" };
    let row = row.iter().map(|value| Brief(value).to_string()).collect::<Vec<_>>().join(", ");
    let (actual, expected) = (count(actual.len(), "row"), expected.len());
    Err(disagreement(format!(
        "the engine gives {actual} and the reference evaluator {expected}; only {finder} gives ({row})"
    )))
}

impl Runner<'_> {
    pub(super) fn query(&mut self, query: &ast::Query, place: &Place, job: &Job) -> Result<()> {
        self.compile()?;
        self.work.state.require_counter_examples()?;
        let query = self.work.state.catalog.query(query, place, &self.parameter())?;
        self.warn_of_kinds(Some(&query))?;
        let state = &self.work.state;
        let rows = self.evaluate(&state.database, &query, place, job)?;
        let ids = rows.sorted(&query.order, query.limit, state.dictionary(), job)?;
        drop(rows);
        self.give(Outcome::Answers(Answers::new(query.columns, ids, Arc::clone(state.dictionary()))))
    }

    /// No rows if statements are only checked.
    pub(super) fn evaluate(
        &self,
        database: &Database,
        query: &Query,
        place: &Place,
        job: &Job,
    ) -> Result<Relation> {
        if self.faults.is_some() {
            return Ok(Relation::empty(query.answer.arity));
        }
        let parameters: Vec<_> =
            bind(&query.parameters, self.parameter()).map_err(|error| error.at(place.clone(), ""))?;
        if !self.context.settings.verify {
            return database.answer(query, &parameters, job);
        }
        let rows = database.answer(&Query { limit: None, ..query.clone() }, &parameters, job);
        verify(&rows, database, query, &parameters, job)?;
        rows
    }

    /// Warns of kinds that never meet, in a query and in the rules that were stated since the last call.
    pub(super) fn warn_of_kinds(&mut self, query: Option<&Query>) -> Result<()> {
        let state = &self.work.state;
        let stated = |predicate: &Predicate, column| state.stated_kinds(predicate, column);
        let labels = self.unexamined.drain(..);
        let mut warnings: Vec<_> =
            labels.flat_map(|label| state.catalog.clause_mismatches(&label, &stated)).collect();
        warnings.extend(query.into_iter().flat_map(|query| state.catalog.query_mismatches(query, &stated)));
        self.warn(warnings)
    }

    pub(super) fn show(&mut self, relation: Option<&RelationName>, job: &Job) -> Result<()> {
        self.compile()?;
        let outcome = match relation {
            Some(relation) => Outcome::Source(self.source_of(relation, job)?),
            None => {
                let catalog = &self.work.state.catalog;
                let summary = |name| Some(self.summary(&name, catalog.schema(&name)?));
                Outcome::Relations(catalog.listed().into_iter().filter_map(summary).collect())
            }
        };
        self.give(outcome)
    }

    pub(super) fn give(&mut self, result: Outcome) -> Result<()> {
        if self.faults.is_none() { self.listener.receive(result) } else { Ok(()) }
    }

    fn summary(&self, name: &ArcStr, schema: &Schema) -> RelationSummary {
        RelationSummary {
            name: name.to_string(),
            arity: schema.arity,
            columns: schema.column_names().map(ArcStr::to_string).collect(),
            facts: self.work.state.stated(name).map_or(0, Relation::len),
            rules: self.work.state.catalog.written_rules(name).count(),
        }
    }

    /// The declaration, the rules and the facts. Those that were imported are only counted.
    fn source_of(&self, relation: &RelationName, job: &Job) -> Result<String> {
        let (name, state) = (&relation_name(relation), &self.work.state);
        state.catalog.known(name, &Place::new(self.source(), relation.name.span))?;
        let mut text = state.source_with_parts(name);
        for part in state.record(name).map_or_else(|| vec![name.clone()], |record| record.parts().to_vec()) {
            text += &self.facts_text(&part, job)?;
        }
        Ok(if text.is_empty() { format!("% {} has no facts or rules\n", Title(name)) } else { text })
    }

    fn facts_text(&self, name: &ArcStr, job: &Job) -> Result<String> {
        let state = &self.work.state;
        let arity = state.catalog.schema(name).map_or(1, |schema| schema.arity);
        let (mut text, mut written) = (String::new(), Relation::empty(arity));
        for (owner, share) in state.ledger.shares_of(name).filter(|(_, share)| !share.is_empty()) {
            match owner {
                Owner::Data { path, .. } => {
                    text += &format!(
                        "% {} imported from {}\n",
                        count(share.len(), "fact"),
                        Value::Text(path.clone())
                    )
                }
                _ => written.insert_all(share, job)?,
            }
        }
        for (at, row) in written.sorted(&[], None, state.dictionary(), job)?.chunks(arity.max(1)).enumerate()
        {
            if at.is_multiple_of(1024) {
                job.check()?;
            }
            text += &state.fact_text(name, arity, row);
            text += ".\n";
        }
        Ok(text)
    }
}
