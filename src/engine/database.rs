//! One version of all facts and rules, and the relations that follow from them.

use super::cache::Cache;
use super::maintain::{Compiled, Derived};
use super::scope::{Context, Relations};
use super::{Prepared, Relation, Remote};
use crate::error::{Code, Result};
use crate::job::Job;
use crate::program::plain::{Predicate, PredicateMap, Program, Query, Role, Stratum};
use crate::value::{Dictionary, Value};
use arc_swap::ArcSwap;
use std::{sync::Arc, time::Duration};

const SHORT_TEXT: usize = 4 << 10;

/// Clones share their contents, so a snapshot or a savepoint is a clone.
#[derive(Clone)]
pub struct Database {
    dictionary: Arc<Dictionary>,
    program: Program,
    stated: PredicateMap<Relation>,
    /// The derived relations that are known to be right for this very version.
    pub(super) settled: Arc<ArcSwap<PredicateMap<Relation>>>,
    pub(super) cache: Arc<Cache>,
    version: u64,
    /// If it is set, it derives in place of this process.
    pub remote: Option<Arc<dyn Remote>>,
}

impl Database {
    pub fn new(dictionary: Arc<Dictionary>) -> Database {
        let (program, stated, settled, cache) = Default::default();
        Database { dictionary, program, stated, settled, cache, version: 0, remote: None }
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
            self.cache.prune(&self.program, self.version);
        }
    }

    pub fn stated(&self, predicate: &Predicate) -> Option<&Relation> {
        self.stated.get(predicate)
    }

    pub fn all_stated(&self) -> impl Iterator<Item = (&Predicate, &Relation)> {
        self.stated.iter()
    }

    /// The derived relations that are kept from one question to the next.
    pub fn kept(&self) -> Vec<Relation> {
        self.cache.all().iter().flat_map(|derived| derived.own().cloned()).collect()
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
        self.version = self.cache.next_version();
    }

    /// All of a relation's facts, stated and derived.
    pub fn relation(&self, predicate: &Predicate, arity: usize, job: &Job) -> Result<Relation> {
        if let Some(remote) = self.remote_for(predicate) {
            return remote.relation(self, predicate, arity, job);
        }
        Ok(self.facts(predicate, job)?.unwrap_or_else(|| Relation::empty(arity)))
    }

    pub fn answer(&self, query: &Query, parameters: &[Value], job: &Job) -> Result<Relation> {
        if let Some(remote) = &self.remote {
            return remote.answer(self, query, parameters, job);
        }
        let afresh = || Prepared::new(query.clone()).answer(self, parameters, job);
        // Kept plans hold on to the text that their query stood in.
        let is_short =
            query.answer.rules.iter().all(|rule| rule.origin.place.source.text().len() <= SHORT_TEXT);
        if parameters.is_empty() || !is_short || job.monitor().is_profiling() {
            return afresh();
        }
        // An error has to point at this text, and not at that one.
        self.cache.prepared(query).answer(self, parameters, job).or_else(|error| match error.code() {
            Code::Fault | Code::WrongType => afresh(),
            _ => Err(error.without_place()),
        })
    }

    /// Who derives a relation, unless that is this process or it has no rules.
    pub fn remote_for(&self, predicate: &Predicate) -> Option<&dyn Remote> {
        self.remote.as_deref().filter(|_| self.program.stratum_of(predicate).is_some())
    }

    /// `None` if the relation has neither facts nor rules.
    pub(super) fn facts(&self, predicate: &Predicate, job: &Job) -> Result<Option<Relation>> {
        // Each stratum is visited twice: to ask for its inputs, and then, compiled, to be settled.
        let mut wanted: Vec<(&Arc<Stratum>, Option<Arc<Compiled>>)> = Vec::new();
        wanted.extend(self.unsettled(predicate).map(|stratum| (stratum, None)));
        while let Some((stratum, compiled)) = wanted.pop() {
            match compiled {
                _ if self.unsettled(&stratum.definitions[0].predicate).is_none() => {}
                Some(compiled) => self.settle(&compiled, job).inspect_err(|error| {
                    let failed =
                        wanted.iter().filter(|(_, compiled)| compiled.is_some()).map(|(above, _)| *above);
                    let is_lasting = !error.code().is_interruption();
                    failed
                        .chain([stratum])
                        .filter(|_| is_lasting)
                        .for_each(|stratum| self.cache.evict(stratum));
                })?,
                None => {
                    let compiled = self.compiled(stratum);
                    wanted.push((stratum, Some(Arc::clone(&compiled))));
                    wanted.extend(
                        compiled.rules.inputs.iter().filter_map(|input| Some((self.unsettled(input)?, None))),
                    );
                }
            }
        }
        Ok(self.known(&self.settled.load(), predicate).cloned())
    }

    /// Notes that parts of these relations took so long, and computes whole those that have earned it.
    pub(super) fn note_demand(&self, demanded: &[Predicate], spent: Duration, job: &Job) -> Result<()> {
        for predicate in demanded {
            if let Some(patience) = self.cache.note_demand(predicate, spent, job)? {
                // What was asked for stands, whatever stops this.
                let _ = job.speculate(patience, |job| self.facts(predicate, job));
            }
        }
        Ok(())
    }

    fn unsettled(&self, predicate: &Predicate) -> Option<&Arc<Stratum>> {
        self.program.stratum_of(predicate).filter(|_| !self.settled.load().contains_key(predicate))
    }

    /// The facts of a relation that is settled, or that has no rules.
    pub(super) fn known<'a>(
        &'a self,
        settled: &'a PredicateMap<Relation>,
        predicate: &Predicate,
    ) -> Option<&'a Relation> {
        match predicate.role {
            Role::Stated => self.stated(&Predicate { role: Role::Named, ..predicate.clone() }),
            _ => settled.get(predicate).or_else(|| self.stated(predicate)),
        }
    }

    /// For each relation of a stratum, whether facts have been stated for it.
    pub(super) fn has_stated(&self, stratum: &Stratum) -> Vec<bool> {
        stratum.definitions.iter().map(|definition| self.stated.contains_key(&definition.predicate)).collect()
    }

    fn compiled(&self, stratum: &Arc<Stratum>) -> Arc<Compiled> {
        let has_stated = self.has_stated(stratum);
        let cached = self.cache.get(stratum).map(|derived| Arc::clone(&derived.compiled));
        let fits = |compiled: &Arc<Compiled>| {
            Arc::ptr_eq(&compiled.source, stratum) && compiled.has_stated == has_stated
        };
        cached.filter(fits).unwrap_or_else(|| Arc::new(Compiled::new(stratum, has_stated)))
    }

    fn settle(&self, compiled: &Arc<Compiled>, job: &Job) -> Result<()> {
        let settled = self.settled.load_full();
        let input = |input: &Predicate| Some((input.clone(), self.known(&settled, input)?.clone()));
        let inputs: Relations = compiled.rules.inputs.iter().filter_map(input).collect();
        let addresses = compiled.rules.inputs.iter().map(|input| inputs.get(input).map(Relation::address));
        let _turn = job.take_turn((Arc::as_ptr(&compiled.source).addr(), addresses.collect::<Vec<_>>()))?;
        if self.unsettled(&compiled.source.definitions[0].predicate).is_none() {
            return Ok(());
        }
        let context = Context::new(&self.dictionary, job);
        job.monitor().begin(format!("deriving {}", compiled.rules.definition(0).predicate.name));
        let derived = match self.cache.get(&compiled.source) {
            Some(old) => old.updated(compiled, inputs, context)?,
            None => Arc::new(Derived::fresh(compiled, inputs, context)?),
        };
        self.cache.put(&derived, self.version);
        self.settled.rcu(|settled| {
            let mut settled = PredicateMap::clone(settled);
            let own = compiled.source.definitions.iter().map(|definition| &definition.predicate);
            settled.extend(own.map(|own| (own.clone(), derived.scope[own].clone())));
            settled
        });
        Ok(())
    }
}
