//! A dictionary only grows. To be rid of its waste, a state is built again over a new one.

use super::{Share, State};
use crate::engine::Database;
use crate::error::Result;
use crate::job::Job;
use crate::program::plain::Predicate;
use crate::value::Dictionary;
use fixedbitset::FixedBitSet;
use std::sync::Arc;

/// What the stated facts and the kept derived ones need.
pub struct Usage {
    /// Of their values in the dictionary.
    pub weight: usize,
    pub cells: usize,
}

impl State {
    pub fn usage(&self, job: &Job) -> Result<Usage> {
        let (mut usage, mut used) = (Usage { weight: 0, cells: 0 }, FixedBitSet::new());
        for facts in self.database.all_stated().map(|(_, facts)| facts.clone()).chain(self.database.kept()) {
            usage.cells += facts.len() * facts.arity();
            facts.for_each_row(job, |row| {
                row.iter().filter_map(|id| id.as_entry()).for_each(|entry| used.grow_and_insert(entry))
            })?;
        }
        usage.weight = used.ones().map(|entry| self.dictionary().weight_of(entry)).sum();
        Ok(usage)
    }

    /// The same knowledge, over a dictionary of just its values. Nothing derived is carried over.
    pub fn renumbered(&self, job: &Job) -> Result<State> {
        let (old, new) = (self.dictionary(), Arc::new(Dictionary::default()));
        let (mut database, mut ledger) = (Database::new(Arc::clone(&new)), self.ledger.clone());
        database.remote = self.database.remote.clone();
        database.set_program(self.database.program().clone());
        for (predicate, facts) in self.database.all_stated() {
            database.set_stated(predicate.clone(), facts.renumbered(old, &new, job)?);
        }
        for ((name, owner), Share(share)) in self.ledger.shares() {
            let whole = database.stated(&Predicate::named(name)).filter(|all| all.len() == share.len());
            let share = whole.cloned().map_or_else(|| share.renumbered(old, &new, job), Ok)?;
            ledger.set_share(name, owner, share);
        }
        ledger.note_committed();
        Ok(State { database, ledger, ..self.clone() })
    }
}
