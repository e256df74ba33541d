//! The right to change a knowledge base, which one thread has at a time.

use super::Kb;
use super::commits::Staged;
use super::state::State;
use crate::error::{Code, Error, Result};
use crate::job::{Job, Resources, memory};
use parking_lot::{ReentrantMutex, ReentrantMutexGuard};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

/// A dictionary may hold this much waste, however little is in use.
const ALWAYS_BORNE: usize = 1 << 18;

#[derive(Default)]
pub(super) struct Turns {
    /// Reentrant only so that it can tell a thread that it would wait for itself.
    lock: ReentrantMutex<()>,
    queued: AtomicUsize,
    /// The weight that the dictionary may reach before its waste is looked for again.
    next_look: AtomicUsize,
    /// Whether the last look was interrupted. Writers leave the next to a quiet moment.
    is_look_owed: AtomicBool,
}

pub(super) struct Writer<'a> {
    pub kb: &'a Kb,
    turn: Option<ReentrantMutexGuard<'a, ()>>,
    /// What its changes start from.
    pub start: Arc<State>,
    /// The commit that gave `start`, if that was not yet safe.
    base: Option<Arc<Staged>>,
}

/// What becomes of the right to write when a commit has been checked.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Turn {
    Keep,
    /// The next writer may start while the commit waits for the disk.
    Pass,
}

impl<'a> Writer<'a> {
    /// Waits for the writers before it.
    pub fn new(kb: &'a Kb) -> Result<Writer<'a>> {
        let turns = &kb.shared.turns;
        if turns.lock.is_owned_by_current_thread() {
            return Err(Error::new(Code::Transaction, "this thread has a transaction open already")
                .with_help("make the change through that transaction, or end it first"));
        }
        let job = kb.context.job();
        turns.queued.fetch_add(1, Relaxed);
        let attempt = || turns.lock.try_lock_for(Duration::from_millis(20)).map(Ok);
        let turn = loop {
            if let Some(end) = attempt().or_else(|| job.check().err().map(Err)) {
                break end;
            }
        };
        turns.queued.fetch_sub(1, Relaxed);
        let mut writer = Writer::having(kb, turn?);
        writer.reclaim_if_due();
        Ok(writer)
    }

    /// `None` if another is at work.
    pub fn at_once(kb: &'a Kb) -> Option<Writer<'a>> {
        let lock = &kb.shared.turns.lock;
        if lock.is_locked() { None } else { Some(Writer::having(kb, lock.try_lock()?)) }
    }

    fn having(kb: &'a Kb, turn: ReentrantMutexGuard<'a, ()>) -> Writer<'a> {
        let (start, base) = kb.shared.commits.tip();
        Writer { kb, turn: Some(turn), start, base }
    }

    /// Checks the constraints, records the state, and only then lets readers see it.
    pub fn commit(&mut self, state: &mut State, turn: Turn) -> Result<()> {
        let (shared, job) = (&self.kb.shared, self.kb.context.job());
        let staged = if state.ledger.is_changed() {
            state.check_constraints(&job)?;
            job.check()?;
            Some(shared.commits.stage(state, self.base.as_deref())?)
        } else {
            None
        };
        self.turn.take_if(|_| turn == Turn::Pass && shared.turns.queued.load(Relaxed) > 0);
        let own_job = Some(&job).filter(|_| staged.is_some() && self.turn.is_some());
        // "Nothing new" is true only once the commit that made it so is safe.
        staged.as_ref().or(self.base.as_ref()).map_or(Ok(()), |last| shared.commits.settle(last, own_job))
    }

    pub fn compact(&mut self) -> Result<()> {
        self.reclaim(&self.kb.context.job())?;
        self.kb.shared.commits.compact(&self.kb.context.job())
    }

    /// For a moment at which nobody waits.
    pub fn tidy(&mut self) {
        let turns = &self.kb.shared.turns;
        if turns.is_look_owed.swap(false, Relaxed) {
            turns.next_look.store(0, Relaxed);
        }
        self.reclaim_if_due();
    }

    /// Looking takes as long as the facts are many, so the dictionary has to grow in proportion first.
    /// Whatever stops it, nothing has changed.
    fn reclaim_if_due(&mut self) {
        let Kb { shared, context } = self.kb;
        if self.start.dictionary().weight() <= shared.turns.next_look.load(Relaxed).max(ALWAYS_BORNE) {
            return;
        }
        let mut outcome = self.reclaim(&context.job()).map_err(|error| error.code());
        // The waste may be what fills the memory, and then only going over the limit can end that.
        if outcome == Err(Code::OutOfMemory) {
            let mut roomy = Resources::unlimited();
            roomy.limits.max_memory = Some(memory::held() / 2 * 3);
            outcome = self.reclaim(&Job::new(&roomy, &context.cancel)).map_err(|error| error.code());
        }
        shared.turns.is_look_owed.store(outcome == Err(Code::Cancelled), Relaxed);
    }

    /// Forgets the values that no fact holds any longer, if they are most of the dictionary.
    fn reclaim(&mut self, job: &Job) -> Result<()> {
        let shared = &self.kb.shared;
        if let Some(base) = self.base.take() {
            // If it fails, its own writer says so.
            let _ = shared.commits.settle(&base, None);
            self.start = shared.commits.current();
        }
        let weight = self.start.dictionary().weight();
        shared.turns.next_look.store(2 * weight, Relaxed);
        let usage = self.start.usage(job)?;
        if weight > 2 * usage.weight + ALWAYS_BORNE / 2 {
            shared.commits.renumber(job)?;
            self.start = shared.commits.current();
        }
        let room = usage.weight.max(usage.cells / 8).max(ALWAYS_BORNE);
        shared.turns.next_look.store(self.start.dictionary().weight() + room, Relaxed);
        Ok(())
    }
}

/// A refusal may rest on a commit that still waits, and whoever hears of it must be able to see that commit.
impl Drop for Writer<'_> {
    fn drop(&mut self) {
        self.turn = None;
        if let Some(base) = self.base.as_ref().filter(|_| !std::thread::panicking()) {
            let _ = self.kb.shared.commits.settle(base, None);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refusal_comes_only_once_its_cause_can_be_seen() {
        let (kb, ahead) = (Kb::in_memory(), Kb::in_memory());
        ahead.run("p(1). :- p(1), p(2).").unwrap();
        kb.shared.commits.stage(&mut (*ahead.state()).clone(), None).unwrap();
        assert_eq!(kb.snapshot().commit(), 0);
        assert_eq!(kb.run("p(2).").unwrap_err().code(), Code::Violation);
        assert_eq!(kb.snapshot().commit(), 1);
    }
}
