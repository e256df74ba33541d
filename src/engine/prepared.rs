//! A query that keeps its plans from one asking to the next.

use super::derive::{Fixpoint, Rules};
use super::scope::{Context, Relations};
use super::{Database, Relation};
use crate::error::Result;
use crate::job::Job;
use crate::program::plain::{Query, Stratum};
use crate::value::{Id, Value};
use smallvec::SmallVec;
use std::sync::Arc;

pub struct Prepared {
    query: Query,
    /// The helpers, and then the answer.
    strata: Vec<Rules>,
}

impl Prepared {
    pub fn new(query: Query) -> Prepared {
        let definitions = query.helpers.iter().chain([&query.answer]);
        let strata = definitions
            .map(|definition| Rules::new(&Arc::new(Stratum { definitions: vec![Arc::clone(definition)] })));
        Prepared { strata: strata.collect(), query }
    }

    pub fn query(&self) -> &Query {
        &self.query
    }

    pub fn answer(&self, database: &Database, parameters: &[Value], job: &Job) -> Result<Relation> {
        let dictionary = database.dictionary();
        let parameters: SmallVec<[Id; 4]> = parameters.iter().map(|value| dictionary.intern(value)).collect();
        let context = Context { dictionary, job, parameters: &parameters };
        let mut scope = Relations::new();
        for rules in &self.strata {
            for input in &rules.inputs {
                if !scope.contains_key(input)
                    && let Some(facts) = database.facts(input, job)?
                {
                    scope.insert(input.clone(), facts);
                }
            }
            let mut fixpoint = Fixpoint::new(rules, scope, context);
            fixpoint.derive_all(&[None])?;
            scope = fixpoint.scope;
        }
        Ok(scope
            .remove(&self.query.answer.predicate)
            .unwrap_or_else(|| Relation::empty(self.query.answer.arity)))
    }
}
