//! Checking statements without running them: data is read, but nothing is written or committed, and only what the laws need is derived.

use super::{Entry, Runner, Work};
use crate::base::kb::Context;
use crate::base::outcome::{Listener, Outcome};
use crate::base::state::State;
use crate::error::{Code, Error, Result};
use indexmap::IndexMap;

#[derive(Default)]
pub(super) struct Faults {
    /// By message and place, so that each is told once.
    found: IndexMap<(String, Option<String>), Error>,
    /// Whether a statement was left out, which might have defined what later ones miss.
    pub has_gaps: bool,
    /// Whether a file that is missing might have been written by then.
    pub skipped_export: bool,
    /// Whether the facts may differ from those that a run would leave.
    pub skipped_change: bool,
}

impl Faults {
    pub fn extend(&mut self, errors: impl IntoIterator<Item = Error>) {
        for error in errors {
            self.found
                .entry((error.message().into(), error.place().map(ToString::to_string)))
                .or_insert(error);
        }
    }
}

impl Runner<'_> {
    /// Ends a run. A check goes on to the next statement.
    pub(super) fn fault(&mut self, error: Error) -> Result<()> {
        let Some(faults) = self.faults.as_mut().filter(|_| !error.code().is_interruption()) else {
            return Err(error);
        };
        let is_sure = match error.code() {
            Code::BadParameter => false,
            Code::Io => !faults.skipped_export,
            Code::UnknownRelation | Code::UnknownColumn | Code::UnknownName => !faults.has_gaps,
            _ => true,
        };
        faults.has_gaps |= !matches!(error.code(), Code::UnknownRelation | Code::UnknownColumn);
        faults.extend(is_sure.then_some(error));
        Ok(())
    }
}

/// Checks each entry with what those before it define. The error has all faults as related ones.
pub fn check(state: State, entries: &[Entry], context: &Context, listener: &mut dyn Listener) -> Result<()> {
    let (mut work, mut faults) = (Work::new(state), Faults::default());
    for entry in entries {
        let mut runner = Runner::new(work, entry, context, listener);
        runner.faults = Some(faults);
        let checked = runner.enter(entry).and_then(|()| runner.work.require_closed(0));
        let checked = checked.and_then(|()| runner.work.state.constraints_at_stake().map(drop));
        checked.or_else(|error| runner.fault(error))?;
        (work, faults) = (Work::new(runner.work.state), runner.faults.unwrap_or_default());
    }
    if !faults.has_gaps {
        for unknown in work.state.catalog.unknown_relations() {
            // Unless it looks like a typo, it may be stated elsewhere before anything is asked.
            if unknown.help().is_some_and(|help| help.starts_with("did you mean")) {
                faults.extend([unknown]);
            } else if !faults.found.keys().any(|(message, _)| message == unknown.message()) {
                listener.receive(Outcome::Warning(unknown.with_code(Code::NotYetKnown)))?;
            }
        }
    }
    if faults.found.is_empty() && !faults.has_gaps {
        work.state.compile()?;
        work.state
            .catalog
            .review()
            .into_iter()
            .try_for_each(|warning| listener.receive(Outcome::Warning(warning)))?;
        if !faults.skipped_change {
            faults.extend(contradiction(&work.state, context)?);
        }
    }
    faults.found.into_values().reduce(Error::and).map_or(Ok(()), Err)
}

/// Only a run meets the other faults that the search for one may.
fn contradiction(state: &State, context: &Context) -> Result<Option<Error>> {
    match state.knowledge(&context.job()).require_consistent() {
        Err(error) if error.code().is_interruption() => Err(error),
        outcome => Ok(outcome.err().filter(|error| error.code() == Code::Contradiction)),
    }
}
