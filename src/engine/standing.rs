//! A query whose answer is kept, and brought up to date from one version of the database to the next.

use super::maintain::{Compiled, Derived};
use super::scope::{Context, Relations};
use super::{Database, Prepared, Relation};
use crate::error::Result;
use crate::job::Job;
use crate::program::plain::{Query, Stratum};
use crate::value::{Id, Value};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// Maintenance reads whole relations, which can be far larger than a bound query needs. So it gets this long,
/// or half as long as asking has taken since. After each failure, the query is just asked for twice as many versions.
const LEAST_PATIENCE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: u32 = 256;

#[derive(Clone)]
pub struct Standing {
    prepared: Arc<Prepared>,
    parameters: Vec<Value>,
    /// For each helper and then the answer. Empty until they are maintained.
    kept: Vec<Arc<Derived>>,
    patience: Duration,
    pause: u32,
    /// How much of the pause is left.
    resting: u32,
}

impl Standing {
    pub fn new(query: Query, parameters: Vec<Value>) -> Standing {
        let prepared = Arc::new(Prepared::new(query));
        Standing { prepared, parameters, kept: Vec::new(), patience: LEAST_PATIENCE, pause: 0, resting: 0 }
    }

    pub fn query(&self) -> &Query {
        self.prepared.query()
    }

    /// While it is maintained, each answer shares with the last all that has not changed.
    pub fn answer(&mut self, database: &Database, job: &Job) -> Result<Relation> {
        if self.resting > 0 {
            self.resting -= 1;
        } else if let Ok(Some((kept, answer))) =
            job.speculate(self.patience, |job| self.maintained(database, job))
        {
            (self.kept, self.pause) = (kept, 0);
            return Ok(answer);
        } else {
            (self.kept, self.resting) = (Vec::new(), self.pause);
            self.pause = (2 * self.pause).clamp(1, LONGEST_PAUSE);
        }
        let started = Instant::now();
        let answer = self.prepared.answer(database, &self.parameters, job);
        self.patience = self.patience.max((2 + self.pause / 2) * started.elapsed());
        answer
    }

    fn maintained(&self, database: &Database, job: &Job) -> Result<(Vec<Arc<Derived>>, Relation)> {
        let (query, dictionary) = (self.query(), database.dictionary());
        let parameters: Vec<Id> = self.parameters.iter().map(|value| dictionary.intern(value)).collect();
        let context = Context { parameters: &parameters, ..Context::new(dictionary, job) };
        let (mut kept, mut own) = (Vec::new(), Relations::new());
        for (at, definition) in query.helpers.iter().chain([&query.answer]).enumerate() {
            let compile = || {
                let stratum = Arc::new(Stratum { definitions: vec![Arc::clone(definition)] });
                Arc::new(Compiled::new(&stratum, vec![false]))
            };
            let compiled = self.kept.get(at).map_or_else(compile, |old| Arc::clone(&old.compiled));
            let mut inputs = Relations::new();
            for input in &compiled.rules.inputs {
                let facts = database.facts(input, job)?.or_else(|| own.get(input).cloned());
                inputs.extend(facts.map(|facts| (input.clone(), facts)));
            }
            let derived = match self.kept.get(at) {
                Some(old) => old.updated(&compiled, inputs, context)?,
                None => Arc::new(Derived::fresh(&compiled, inputs, context)?),
            };
            own.insert(definition.predicate.clone(), derived.scope[&definition.predicate].clone());
            kept.push(derived);
        }
        Ok((kept, own[&query.answer.predicate].clone()))
    }
}

impl Database {
    /// The same version, without holding on to what is derived from it.
    pub fn detached(&self) -> Database {
        let mut detached = self.clone();
        detached.settled = Arc::default();
        detached
    }
}
