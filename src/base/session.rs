use super::outcome::Listener;
use super::run::{Entry, Watches, Work};
use super::state::State;
use super::writer::{Turn, Writer};
use super::{Kb, Script, Snapshot};
use crate::error::Result;

/// A series of runs across which a `begin.` can stay open, as at a prompt. Other writers wait while one is,
/// and dropping the session rolls it back.
///
/// ```
/// let kb = sorites::Kb::in_memory();
/// let (mut session, mut outcomes) = (kb.session(), Vec::new());
/// session.run("relation guest(name). begin. guest(ann).", &mut outcomes)?;
/// assert!(kb.ask("?- guest(ann).")?.is_empty());
/// session.run("commit.", &mut outcomes)?;
/// assert!(!kb.ask("?- guest(ann).")?.is_empty());
/// # Ok::<(), sorites::Error>(())
/// ```
pub struct Session<'a> {
    kb: &'a Kb,
    open: Option<(Writer<'a>, Work)>,
    watches: Watches,
}

impl<'a> Session<'a> {
    pub(super) fn new(kb: &'a Kb) -> Self {
        Session { kb, open: None, watches: Watches::default() }
    }

    /// Runs all of the statements, or none: after a failure, the session is as it was before.
    pub fn run(&mut self, script: impl Into<Script>, listener: &mut dyn Listener) -> Result<()> {
        self.run_leaving(script.into(), true, listener)
    }

    /// How many `begin.`s are open.
    pub fn depth(&self) -> usize {
        self.open.as_ref().map_or(0, |(_, work)| work.savepoints.len())
    }

    /// What the next run would see, uncommitted changes included.
    pub fn snapshot(&self) -> Snapshot {
        match &self.open {
            Some((_, work)) => Snapshot::new(work.state.clone().into(), self.kb.context.clone()),
            None => self.kb.snapshot(),
        }
    }

    /// Unless it `may_stay_open`, each `begin` must be closed.
    pub(crate) fn run_leaving(
        &mut self,
        script: Script,
        may_stay_open: bool,
        listener: &mut dyn Listener,
    ) -> Result<()> {
        let context = &self.kb.context;
        let entry = Entry::read(script, context)?;
        let attempt = |writer: &mut Writer, work: Work, is_fresh: bool, listener: &mut dyn Listener| {
            let (mut work, exports) =
                Work { watches: self.watches.clone(), ..work }.run(&entry, context, listener)?;
            work.require_closed(if may_stay_open { usize::MAX } else { 0 })?;
            // If the commit fails, a transaction that was open goes on.
            let turn = if is_fresh && work.savepoints.is_empty() { Turn::Pass } else { Turn::Keep };
            writer.commit(work.lasting(), turn)?;
            exports.keep();
            Ok::<_, crate::error::Error>(work)
        };
        match &mut self.open {
            Some((writer, work)) => *work = attempt(writer, work.clone(), false, listener)?,
            None => {
                let state = self.kb.state();
                if entry.only_asks(&state) {
                    let work = Work { watches: self.watches.clone(), ..Work::new((*state).clone()) };
                    let (work, exports) = work.run(&entry, context, listener)?;
                    exports.keep();
                    self.watches = work.watches;
                    self.report(&work.state, listener);
                    return Ok(());
                }
                drop(state);
                let mut writer = Writer::new(self.kb)?;
                let work = Work::new((*writer.start).clone());
                let work = attempt(&mut writer, work, true, listener)?;
                self.open = Some((writer, work));
            }
        }
        self.open.iter_mut().for_each(|(_, work)| self.watches = std::mem::take(&mut work.watches));
        if let Some((writer, work)) = self.open.take_if(|(_, work)| work.savepoints.is_empty()) {
            drop(writer);
            self.report(&work.state, listener);
        }
        Ok(())
    }

    /// Tells the listener how the watched queries have changed. The commit stands, whatever becomes of that.
    fn report(&mut self, committed: &State, listener: &mut dyn Listener) {
        let _ = self.watches.report(committed, &self.kb.context, listener);
    }
}
