//! The line of commits on their way to the disk. Those that wait together are recorded as one, with one sync.

use super::journal::Journal;
use super::state::State;
use super::subscription::Feeds;
use crate::error::Result;
use crate::job::{Cancel, Job, Resources};
use arc_swap::ArcSwap;
use parking_lot::{Condvar, Mutex, MutexGuard};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

/// How often a waiting commit looks whether the recorder has panicked.
const POLL: Duration = Duration::from_millis(100);

pub(super) struct Commits {
    /// What readers see: the latest state that is safe.
    current: ArcSwap<State>,
    /// Each was made from the one before it, and the first from `current`.
    waiting: Mutex<Vec<Arc<Staged>>>,
    recorded: Condvar,
    journal: Mutex<Option<Box<dyn Journal>>>,
    pub feeds: Feeds,
}

/// A commit that the next writer may build on, though it may yet fail.
pub(super) struct Staged {
    state: Arc<State>,
    fate: OnceLock<Result<()>>,
}

impl Commits {
    pub fn new(state: State, journal: Option<Box<dyn Journal>>) -> Commits {
        let (waiting, recorded, feeds) = Default::default();
        Commits { current: ArcSwap::from_pointee(state), waiting, recorded, journal: journal.into(), feeds }
    }

    pub fn current(&self) -> Arc<State> {
        self.current.load_full()
    }

    /// The state that the next commit must be made from, and the commit that gave it, if that still waits.
    pub fn tip(&self) -> (Arc<State>, Option<Arc<Staged>>) {
        let waiting = self.waiting.lock();
        let last = waiting.last().cloned();
        (last.as_ref().map_or_else(|| self.current(), |last| Arc::clone(&last.state)), last)
    }

    /// Puts `state` in line, unless `base`, which it was made from, has failed.
    pub fn stage(&self, state: &mut State, base: Option<&Staged>) -> Result<Arc<Staged>> {
        let mut waiting = self.waiting.lock();
        base.and_then(|base| base.fate.get().cloned()).unwrap_or(Ok(()))?;
        state.commit =
            1 + waiting.last().map_or_else(|| self.current.load().commit, |last| last.state.commit);
        state.ledger.note_committed();
        let staged = Arc::new(Staged { state: Arc::new(state.clone()), fate: OnceLock::new() });
        waiting.push(Arc::clone(&staged));
        Ok(staged)
    }

    /// Returns once readers see the commit. `job` is given if no other commit can be made from it meanwhile.
    pub fn settle(&self, staged: &Staged, job: Option<&Job>) -> Result<()> {
        let mut waiting = self.waiting.lock();
        loop {
            if let Some(fate) = staged.fate.get() {
                return fate.clone();
            }
            let Some(mut journal) = self.journal.try_lock() else {
                self.recorded.wait_for(&mut waiting, POLL);
                continue;
            };
            let batch = waiting.clone();
            // One writer's limits and Ctrl-C must not fail another's commit.
            let (unlimited, never) = (Resources::unlimited(), Cancel::default());
            let shared = Job::new(&unlimited, &never);
            let job = job.filter(|_| batch.len() == 1).unwrap_or(&shared);
            let fate = MutexGuard::unlocked(&mut waiting, || self.record(&mut journal, &batch, job));
            // Whatever was made from a failed commit fails with it.
            let settled = if fate.is_ok() { batch.len() } else { waiting.len() };
            waiting.drain(..settled).for_each(|staged| _ = staged.fate.set(fate.clone()));
            drop(journal);
            self.recorded.notify_all();
        }
    }

    fn record(&self, journal: &mut Option<Box<dyn Journal>>, batch: &[Arc<Staged>], job: &Job) -> Result<()> {
        if let (Some(journal), Some(last)) = (journal, batch.last()) {
            journal.record(&self.current(), &last.state, job)?;
        }
        for staged in batch {
            let old = self.current.swap(Arc::clone(&staged.state));
            self.feeds.publish(&old, &staged.state, job);
        }
        Ok(())
    }

    pub fn claim(&self) -> Result<()> {
        self.journal.lock().as_mut().map_or(Ok(()), |journal| journal.claim())
    }

    /// No commit may be waiting, or be made meanwhile.
    pub fn compact(&self, job: &Job) -> Result<()> {
        self.journal.lock().as_mut().map_or(Ok(()), |journal| journal.compact(&self.current(), job))
    }

    /// Swaps in the same knowledge under other ids. No commit may be waiting, or be made meanwhile.
    pub fn renumber(&self, job: &Job) -> Result<()> {
        let old = self.current();
        let new = old.renumbered(job)?;
        if let Some(journal) = self.journal.lock().as_mut() {
            journal.renumber(old.dictionary(), new.dictionary(), job)?;
        }
        let new = Arc::new(new);
        self.current.store(Arc::clone(&new));
        // Subscribers hold the old dictionary until they have seen the new.
        self.feeds.publish(&new, &new, job);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::{Code, Error};
    use crate::value::Dictionary;

    /// Notes the commits that it is asked to step between, and refuses to reach commit 5.
    struct Steps(Arc<Mutex<Vec<(u64, u64)>>>);

    impl Journal for Steps {
        fn record(&mut self, old: &State, new: &State, _: &Job) -> Result<()> {
            self.0.lock().push((old.commit, new.commit));
            if new.commit == 5 { Err(Error::new(Code::StoreIo, "the disk is full")) } else { Ok(()) }
        }

        fn claim(&mut self) -> Result<()> {
            Ok(())
        }

        fn compact(&mut self, _: &State, _: &Job) -> Result<()> {
            Ok(())
        }

        fn renumber(&mut self, _: &Dictionary, _: &Arc<Dictionary>, _: &Job) -> Result<()> {
            Ok(())
        }
    }

    #[test]
    fn waiting_commits_share_a_record_and_a_failure() {
        let steps = Arc::default();
        let commits = Commits::new(State::default(), Some(Box::new(Steps(Arc::clone(&steps)))));
        let stage = || commits.stage(&mut State::default(), commits.tip().1.as_deref()).unwrap();
        let [first, _, third] = [stage(), stage(), stage()];
        assert_eq!(commits.current().commit, 0);
        commits.settle(&first, None).and(commits.settle(&third, None)).unwrap();
        assert_eq!(commits.current().commit, 3);

        let [fourth, fifth] = [stage(), stage()];
        assert!(commits.settle(&fifth, None).is_err() && commits.settle(&fourth, None).is_err());
        assert!(commits.stage(&mut State::default(), Some(&fifth)).is_err());
        commits.settle(&stage(), None).unwrap();
        assert_eq!(*steps.lock(), [(0, 3), (3, 5), (3, 4)]);
    }
}
