//! Keeps many statements from doing the very same long work at once: one does it, and the others find it done.

use super::Job;
use crate::error::Result;
use parking_lot::{Condvar, Mutex};
use std::hash::{BuildHasher, Hash};
use std::time::Duration;

const POLL: Duration = Duration::from_millis(20);

static UNDER_WAY: Mutex<Vec<u64>> = Mutex::new(Vec::new());
static DONE: Condvar = Condvar::new();

/// Others that want the same work wait until it is dropped.
pub struct Turn(u64);

impl Job<'_> {
    /// Waits for whoever is doing `work`. The caller then has to look whether anything is left to do.
    pub fn take_turn(&self, work: impl Hash) -> Result<Option<Turn>> {
        // A helper might wait for the statement that it helps, and a hurried attempt must not wait at all.
        if rayon::current_thread_index().is_some() || self.resources.is_hurried {
            return Ok(None);
        }
        let (key, mut under_way) =
            (foldhash::quality::FixedState::default().hash_one(work), UNDER_WAY.lock());
        while under_way.contains(&key) {
            DONE.wait_for(&mut under_way, POLL);
            self.check()?;
        }
        under_way.push(key);
        Ok(Some(Turn(key)))
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        UNDER_WAY.lock().retain(|&key| key != self.0);
        DONE.notify_all();
    }
}
