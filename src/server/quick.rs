//! Answers a short query on the thread that read it. Handing it to another would take longer than answering.

use super::wire::Request;
use crate::base::{Answers, Kb, Prepared};
use foldhash::fast::RandomState;
use hashbrown::HashMap;
use parking_lot::RwLock;
use std::hash::BuildHasher;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// Other connections of the thread wait meanwhile.
pub const PATIENCE: Duration = Duration::from_millis(1);
const LONGEST_QUERY: usize = 1 << 10;
const MOST_PREPARED: usize = 1 << 10;
const REMEMBERED: usize = 1 << 8;

pub struct Quick {
    kb: Kb,
    prepared: RwLock<HashMap<String, Arc<Prepared>>>,
    /// Only a query that comes twice in quick succession keeps its plans.
    seen: Recent,
    slow: Recent,
    hasher: RandomState,
}

/// The hashes of a few queries.
struct Recent([AtomicU64; REMEMBERED]);

impl Recent {
    fn slot(&self, hash: u64) -> &AtomicU64 {
        &self.0[hash as usize % REMEMBERED]
    }
}

impl Quick {
    pub fn new(kb: &Kb) -> Quick {
        let [seen, slow] = [(); 2].map(|()| Recent(std::array::from_fn(|_| AtomicU64::new(0))));
        Quick {
            kb: kb.hurried(PATIENCE),
            prepared: RwLock::default(),
            seen,
            slow,
            hasher: RandomState::default(),
        }
    }

    /// The rows and their commit. `None` leaves the request, and any error in it, to the general way.
    pub fn answer(&self, request: &Request) -> Option<(Answers, u64)> {
        let hash = self.hash(request)?;
        if self.slow.slot(hash).load(Relaxed) == hash {
            return None;
        }
        let started = Instant::now();
        let answer = self.attempt(request, hash);
        // One step, such as making a very long text, can outlast the time limit.
        if started.elapsed() > 10 * PATIENCE {
            self.slow.slot(hash).store(hash, Relaxed);
        }
        answer
    }

    fn attempt(&self, request: &Request, hash: u64) -> Option<(Answers, u64)> {
        let (source, snapshot) = (&request.source, self.kb.snapshot());
        let kept = self.prepared.read().get(source).cloned();
        let query = kept.or_else(|| {
            let query = Arc::new(Prepared::if_plain(source, snapshot.state())?);
            if self.seen.slot(hash).swap(hash, Relaxed) == hash {
                self.keep(source, &query);
            }
            Some(query)
        })?;
        let rows = snapshot.query(&query, request.parameters().ok()?).ok()?;
        Some((rows.into_answers(snapshot.state().dictionary()), snapshot.commit()))
    }

    /// `None` if the request is not of the kind that can be answered here.
    pub fn hash(&self, request: &Request) -> Option<u64> {
        let is_short = request.source.len() <= LONGEST_QUERY && request.source.trim_start().starts_with("?-");
        (is_short && request.is_plain()).then(|| self.hasher.hash_one(&request.source))
    }

    /// Notes how long the general way took, so that a slow query is not tried in vain each time.
    pub fn note(&self, hash: u64, taken: Duration) {
        self.slow.slot(hash).store(if taken > 2 * PATIENCE { hash } else { 0 }, Relaxed);
    }

    fn keep(&self, source: &str, query: &Arc<Prepared>) {
        let mut prepared = self.prepared.write();
        if prepared.len() >= MOST_PREPARED {
            prepared.clear();
        }
        prepared.insert(source.into(), Arc::clone(query));
    }
}
