//! One version of all facts and rules, and the relations that follow from them.

use super::derive::{Fixpoint, Rules};
use super::scope::{Context, Relations};
use super::{Prepared, Relation};
use crate::error::Result;
use crate::job::Job;
use crate::program::plain::{Predicate, Program, Query, Stratum};
use crate::value::{Dictionary, Value};
use arc_swap::ArcSwap;
use std::sync::Arc;

type Map<T> =
    imbl::GenericHashMap<Predicate, T, foldhash::fast::RandomState, imbl::shared_ptr::DefaultSharedPtr>;

/// Clones share their contents, so a snapshot or a savepoint is a clone.
#[derive(Clone)]
pub struct Database {
    dictionary: Arc<Dictionary>,
    program: Program,
    stated: Map<Relation>,
    /// The derived relations that are known to be right for this very version.
    settled: Arc<ArcSwap<Map<Relation>>>,
}

impl Database {
    pub fn new(dictionary: Arc<Dictionary>) -> Database {
        Database { dictionary, program: Program::default(), stated: Map::default(), settled: Arc::default() }
    }

    pub fn dictionary(&self) -> &Arc<Dictionary> {
        &self.dictionary
    }

    pub fn program(&self) -> &Program {
        &self.program
    }

    pub fn set_program(&mut self, program: Program) {
        if !program.is_same(&self.program) {
            self.program = program;
            self.begin_version();
        }
    }

    pub fn stated(&self, predicate: &Predicate) -> Option<&Relation> {
        self.stated.get(predicate)
    }

    pub fn all_stated(&self) -> impl Iterator<Item = (&Predicate, &Relation)> {
        self.stated.iter()
    }

    pub fn set_stated(&mut self, predicate: Predicate, facts: Relation) {
        self.stated.insert(predicate, facts);
        self.begin_version();
    }

    pub fn remove_stated(&mut self, predicate: &Predicate) -> Option<Relation> {
        self.begin_version();
        self.stated.remove(predicate)
    }

    fn begin_version(&mut self) {
        self.settled = Arc::default();
    }

    /// All of a relation's facts, stated and derived.
    pub fn relation(&self, predicate: &Predicate, arity: usize, job: &Job) -> Result<Relation> {
        Ok(self.facts(predicate, job)?.unwrap_or_else(|| Relation::empty(arity)))
    }

    pub fn answer(&self, query: &Query, parameters: &[Value], job: &Job) -> Result<Relation> {
        Prepared::new(query.clone()).answer(self, parameters, job)
    }

    /// `None` if the relation has neither facts nor rules.
    pub(super) fn facts(&self, predicate: &Predicate, job: &Job) -> Result<Option<Relation>> {
        let mut wanted: Vec<(&Arc<Stratum>, bool)> =
            self.unsettled(predicate).map(|stratum| (stratum, false)).into_iter().collect();
        while let Some((stratum, has_inputs)) = wanted.pop() {
            if self.unsettled(&stratum.definitions[0].predicate).is_none() {
                continue;
            }
            if has_inputs {
                self.settle(stratum, job)?;
                continue;
            }
            wanted.push((stratum, true));
            let inputs = stratum.reads().filter(|read| stratum.position(read).is_none());
            wanted.extend(inputs.filter_map(|input| Some((self.unsettled(input)?, false))));
        }
        Ok(self.known(predicate))
    }

    fn unsettled(&self, predicate: &Predicate) -> Option<&Arc<Stratum>> {
        self.program.stratum_of(predicate).filter(|_| !self.settled.load().contains_key(predicate))
    }

    fn known(&self, predicate: &Predicate) -> Option<Relation> {
        self.settled.load().get(predicate).or_else(|| self.stated(predicate)).cloned()
    }

    fn settle(&self, stratum: &Arc<Stratum>, job: &Job) -> Result<()> {
        let rules = Rules::new(stratum);
        let inputs: Relations =
            rules.inputs.iter().filter_map(|input| Some((input.clone(), self.known(input)?))).collect();
        let stated: Vec<_> = stratum
            .definitions
            .iter()
            .map(|definition| self.stated(&definition.predicate).cloned())
            .collect();
        job.monitor().begin(format!("deriving {}", stratum.definitions[0].predicate.name));
        let mut fixpoint =
            Fixpoint::new(&rules, inputs, Context { dictionary: &self.dictionary, job, parameters: &[] });
        fixpoint.derive_all(&stated)?;
        for (at, definition) in stratum.definitions.iter().enumerate() {
            super::derive::diagnose::types(
                definition,
                fixpoint.relation(at),
                &fixpoint.scope,
                fixpoint.context,
            )?;
        }
        for (at, definition) in stratum.definitions.iter().enumerate() {
            self.settled
                .rcu(|settled| settled.update(definition.predicate.clone(), fixpoint.relation(at).clone()));
        }
        Ok(())
    }
}
