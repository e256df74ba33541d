//! What all versions of a database share: the latest computed state of each stratum.

use super::Prepared;
use super::maintain::Derived;
use crate::error::Result;
use crate::job::Job;
use crate::program::plain::{Definition, Predicate, Program, Query, Stratum};
use hashbrown::HashMap;
use parking_lot::Mutex;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

/// A relation is computed whole, if that is quick enough, after so many bound questions.
const ASKS_BEFORE_PROMOTION: u64 = 16;
const LEAST_FOR_PROMOTION: Duration = Duration::from_millis(250);
const MOST_FOR_PROMOTION: Duration = Duration::from_secs(4);
const MOST_PREPARED: usize = 256;

/// No lock is held while anything is computed.
#[derive(Default)]
pub struct Cache {
    /// By the first relation of the stratum.
    entries: Mutex<HashMap<Predicate, Entry>>,
    interest: Mutex<HashMap<Predicate, Interest>>,
    /// Queries with parameters, by their helpers and answer.
    prepared: Mutex<HashMap<Vec<Arc<Definition>>, Arc<Prepared>>>,
    versions: AtomicU64,
    generation: AtomicU64,
}

struct Entry {
    derived: Arc<Derived>,
    version: u64,
}

/// What has been spent on parts of a relation.
#[derive(Default)]
struct Interest {
    asks: u64,
    spent: Duration,
    /// How long it was last given to be computed whole.
    granted: Duration,
}

fn key(stratum: &Stratum) -> &Predicate {
    &stratum.definitions[0].predicate
}

impl Cache {
    pub fn next_version(&self) -> u64 {
        self.versions.fetch_add(1, Relaxed) + 1
    }

    /// Changes whenever a stratum enters or leaves.
    pub fn generation(&self) -> u64 {
        self.generation.load(Relaxed)
    }

    /// With the plans of the last query that had the same rules.
    pub fn prepared(&self, query: &Query) -> Arc<Prepared> {
        let (rules, mut all) =
            (query.helpers.iter().chain([&query.answer]).cloned().collect(), self.prepared.lock());
        if all.len() >= MOST_PREPARED {
            all.clear();
        }
        Arc::clone(all.entry(rules).or_insert_with(|| Prepared::new(query.clone()).into()))
    }

    pub fn get(&self, stratum: &Stratum) -> Option<Arc<Derived>> {
        self.entries.lock().get(key(stratum)).map(|entry| Arc::clone(&entry.derived))
    }

    /// A reader of an old snapshot does not displace what is newer.
    pub fn put(&self, derived: &Arc<Derived>, version: u64) {
        let (mut entries, key) = (self.entries.lock(), key(&derived.compiled.source));
        if entries.get(key).is_some_and(|entry| entry.version > version) {
            return;
        }
        let displaced = entries.insert(key.clone(), Entry { derived: Arc::clone(derived), version });
        drop(entries);
        self.generation.fetch_add(u64::from(displaced.is_none()), Relaxed);
    }

    pub fn evict(&self, stratum: &Stratum) {
        let evicted = self.entries.lock().remove(key(stratum));
        self.generation.fetch_add(u64::from(evicted.is_some()), Relaxed);
    }

    pub fn clear(&self) {
        let evicted = std::mem::take(&mut *self.entries.lock());
        self.generation.fetch_add(u64::from(!evicted.is_empty()), Relaxed);
    }

    pub fn all(&self) -> Vec<Arc<Derived>> {
        self.entries.lock().values().map(|entry| Arc::clone(&entry.derived)).collect()
    }

    /// How many facts it holds.
    pub fn size(&self) -> usize {
        self.all().iter().map(|derived| derived.size()).sum()
    }

    /// Drops the strata that `program` no longer has. With many, it looks only now and then.
    pub fn prune(&self, program: &Program, version: u64) {
        let mut entries = self.entries.lock();
        if version.is_multiple_of(entries.len() as u64 / 64 + 1) {
            let before = entries.len();
            entries.retain(|first, _| program.stratum_of(first).is_some_and(|stratum| key(stratum) == first));
            self.generation.fetch_add(u64::from(entries.len() < before), Relaxed);
        }
    }

    /// Notes a bound question. Gives how long to try for the whole relation, if the time for that has come:
    /// never much longer than the parts have taken, so that at most a fixed share of all time is lost.
    pub fn note_demand(&self, predicate: &Predicate, spent: Duration, job: &Job) -> Result<Option<Duration>> {
        let mut all = self.interest.lock();
        let interest = all.entry(predicate.clone()).or_default();
        interest.asks += 1;
        interest.spent += spent;
        let is_due = interest.asks >= ASKS_BEFORE_PROMOTION && interest.spent >= 4 * interest.granted;
        if !is_due || interest.granted >= MOST_FOR_PROMOTION {
            return Ok(None);
        }
        job.require_leisure()?;
        interest.granted = interest.spent.clamp(LEAST_FOR_PROMOTION, MOST_FOR_PROMOTION);
        Ok(Some(interest.granted))
    }
}
