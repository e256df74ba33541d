use super::kb::Context;
use super::outcome::{Answers, Listener, Outcome, Rows};
use super::run::{self, Entry, Work};
use super::state::State;
use super::{Prepared, Script};
use crate::error::{Code, Error, Result};
use crate::job::Cancel;
use crate::value::Value;
use std::{fmt, sync::Arc};

/// One state of a knowledge base, which later commits leave as it is. It is cheap to take and to clone, any
/// number of threads can ask it at once, and it never waits for a writer or holds one up.
///
/// ```
/// let kb = sorites::Kb::in_memory();
/// kb.run("open(door).")?;
/// let before = kb.snapshot();
/// kb.run("retract open(door).")?;
/// let count = std::thread::spawn(move || before.ask("?- open(X).").map(|answers| answers.len()));
/// assert_eq!(count.join().unwrap()?, 1);
/// # Ok::<(), sorites::Error>(())
/// ```
#[derive(Clone)]
pub struct Snapshot {
    state: Arc<State>,
    context: Context,
}

impl Snapshot {
    pub(super) fn new(state: Arc<State>, context: Context) -> Snapshot {
        Snapshot { state, context }
    }

    /// Runs statements that ask. They may make changes only between `begin.` and `rollback.`
    pub fn run(&self, script: impl Into<Script>) -> Result<Vec<Outcome>> {
        let (entry, mut outcomes) = (Entry::read(script.into().append(true), &self.context)?, Vec::new());
        let mut state = (*self.state).clone();
        state.ledger.note_committed();
        let (work, exports) = Work::new(state).run(&entry, &self.context, &mut outcomes)?;
        work.require_closed(0)?;
        if work.state.ledger.is_changed() {
            return Err(Error::new(Code::ReadOnly, "a snapshot cannot be changed")
                .with_help("run this on the `Kb`, or ask \"what if?\" between `begin.` and `rollback.`"));
        }
        exports.keep();
        Ok(outcomes)
    }

    /// Runs statements, and gives the answers to the last query among them.
    pub fn ask(&self, script: impl Into<Script>) -> Result<Answers> {
        Answers::last_of(self.run(script)?)
    }

    /// Answers a prepared query, given a value for each `$name` in it.
    pub fn query<'a, 'n>(
        &'a self,
        query: &'a Prepared,
        parameters: impl IntoIterator<Item = (&'n str, Value)>,
    ) -> Result<Rows<'a>> {
        query.answer(&self.state, parameters.into_iter(), &self.context)
    }

    /// Finds the faults that running these scripts in turn would meet, short of computing any answer or
    /// writing any file. Warnings go to the listener, and further faults are [related](Error::related) errors.
    pub fn check(
        &self,
        scripts: impl IntoIterator<Item = Script>,
        listener: &mut dyn Listener,
    ) -> Result<()> {
        let entries = scripts.into_iter().map(|script| Entry::read(script, &self.context));
        run::check((*self.state).clone(), &entries.collect::<Result<Vec<_>>>()?, &self.context, listener)
    }

    /// How many commits have led to it.
    pub fn commit(&self) -> u64 {
        self.state.commit
    }

    /// The same state, obeying `cancel` instead of its knowledge base's flag.
    pub fn with_canceller(mut self, cancel: Cancel) -> Snapshot {
        self.context.cancel = cancel;
        self
    }

    pub(crate) fn state(&self) -> &State {
        &self.state
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Snapshot").field("commit", &self.commit()).finish_non_exhaustive()
    }
}
