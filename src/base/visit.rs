//! One request of a client. Whatever outlasts it, an open transaction or a watch, is kept by the client and
//! run again, so that nobody can hold the writer by going quiet.

use super::outcome::{Listener, Outcome, Reply};
use super::run::{Entry, Work};
use super::state::State;
use super::writer::{Turn, Writer};
use super::{Kb, Script};
use crate::error::{Code, Error, Result};
use std::collections::BTreeMap;
use std::sync::Arc;

pub struct Visit {
    /// The entries of an open transaction, the first of them from its `begin.` on.
    earlier: Vec<Entry>,
    entry: Entry,
    /// A `watch` statement for each number.
    watches: BTreeMap<usize, Entry>,
    last_watch: usize,
    may_stay_open: bool,
    /// The state that it leaves as it is, unless it may commit a change. On a later one, it might not.
    snapshot: Option<Arc<State>>,
}

/// What a client that keeps a session has kept.
#[derive(Default)]
pub struct Kept {
    pub earlier: Vec<Script>,
    pub watches: BTreeMap<usize, Script>,
    /// The highest number that a watch has had.
    pub last_watch: usize,
    pub may_stay_open: bool,
}

/// What it has to keep from here on.
pub struct Visited {
    pub commit: u64,
    pub open: Option<Open>,
    pub watches: BTreeMap<usize, String>,
}

pub struct Open {
    pub depth: usize,
    /// Where the outermost `begin.` stands: in which entry, the new one counting last, and at which byte.
    pub entry: usize,
    pub offset: usize,
}

impl Kb {
    pub(crate) fn visit(&self, script: Script, kept: Kept) -> Result<Visit> {
        let read = |script| Entry::read(script, &self.context);
        let earlier = kept.earlier.into_iter().map(read).collect::<Result<Vec<_>>>()?;
        let watches = kept.watches.into_iter().map(|(number, script)| Ok((number, read(script)?)));
        let (entry, watches) = (read(script)?, watches.collect::<Result<_>>()?);
        let snapshot =
            Some(self.state()).filter(|state| !Entry::commit_changes(earlier.iter().chain([&entry]), state));
        let Kept { last_watch, may_stay_open, .. } = kept;
        Ok(Visit { earlier, entry, watches, last_watch, may_stay_open, snapshot })
    }
}

impl Visit {
    /// Whether it may commit a change.
    pub fn writes(&self) -> bool {
        self.snapshot.is_none()
    }

    pub fn run(&self, kb: &Kb, listener: &mut dyn Listener) -> Result<Visited> {
        let (start, mut writer) = match &self.snapshot {
            Some(state) => (State::clone(state), None),
            None => Writer::new(kb).map(|writer| (State::clone(&writer.start), Some(writer)))?,
        };
        let mut work = self.catch_up(Work::new(start), kb, listener)?;
        (work, _) = work.run(&self.entry, &kb.context, listener)?;
        work.require_closed(if self.may_stay_open { usize::MAX } else { 0 })?;
        let lasting = work.lasting();
        match &mut writer {
            Some(writer) => writer.commit(lasting, Turn::Pass).map_err(store_failure)?,
            None if lasting.ledger.is_changed() => return Err(read_only()),
            None => {}
        }
        let commit = lasting.commit;
        drop(writer);
        let open = work.savepoints.first().map(|(_, begin)| Open {
            depth: work.savepoints.len(),
            entry: self.earlier.iter().position(|entry| entry.holds(begin)).unwrap_or(self.earlier.len()),
            offset: begin.span.range().start,
        });
        if open.is_none() {
            // The commit stands, whatever becomes of this.
            let _ = work.watches.report(&work.state, &kb.context, listener);
        }
        Ok(Visited { commit, open, watches: work.watches.statements() })
    }

    /// Brings back the client's watches and its open transaction.
    fn catch_up(&self, mut work: Work, kb: &Kb, listener: &mut dyn Listener) -> Result<Work> {
        let mut failed = Vec::new();
        for (&number, watch) in &self.watches {
            failed.extend(resume(&mut work, number, watch, kb, listener)?.map(|_| (number, watch)));
        }
        for entry in &self.earlier {
            (work, _) = work
                .run(entry, &kb.context, &mut Replay { listener, tells_watches: false })
                .map_err(outdated)?;
        }
        // They may be about what the transaction has made.
        for (number, watch) in failed {
            if let Some(error) = resume(&mut work, number, watch, kb, listener)? {
                listener.receive(Outcome::Notice(format!("watch {number} has ended: {error}")))?;
            }
        }
        let last = self.watches.keys().copied().fold(self.last_watch, usize::max);
        Ok(Work { watches: work.watches.going_on_at(last.saturating_add(1)), ..work })
    }
}

/// Starts a watch again, or gives the reason why it has no answer.
fn resume(
    work: &mut Work,
    number: usize,
    watch: &Entry,
    kb: &Kb,
    listener: &mut dyn Listener,
) -> Result<Option<Error>> {
    let resumed = Work { watches: work.watches.clone().going_on_at(number), ..work.clone() };
    match resumed.run(watch, &kb.context, &mut Replay { listener, tells_watches: true }) {
        Ok((resumed, _)) => work.watches = resumed.watches,
        Err(error) if error.code().is_interruption() => return Err(error),
        Err(error) => return Ok(Some(error)),
    }
    Ok(None)
}

/// A store that takes no more changes has failed. The request is not to blame.
fn store_failure(error: Error) -> Error {
    if error.code() == Code::ReadOnly { error.with_code(Code::StoreIo) } else { error }
}

pub fn read_only() -> Error {
    Error::new(Code::ReadOnly, "this request can only read").with_help(
        "send changes to /v1/run, with a token that may write; to ask \"what if?\", use `begin.` and `rollback.`",
    )
}

fn outdated(error: Error) -> Error {
    if error.code().is_interruption() {
        return error;
    }
    error.with_help("this is an earlier part of the open transaction, which others' commits have overtaken: `rollback.` gives it up")
}

/// Runs again what has been told before.
struct Replay<'a> {
    listener: &'a mut dyn Listener,
    tells_watches: bool,
}

impl Listener for Replay<'_> {
    fn receive(&mut self, outcome: Outcome) -> Result<()> {
        if matches!(outcome, Outcome::Watched { .. }) { self.listener.receive(outcome) } else { Ok(()) }
    }

    fn wants_results(&self) -> bool {
        self.tells_watches
    }

    fn ask(&mut self, question: &str, choices: &[String]) -> Result<Option<Reply>> {
        self.listener.ask(question, choices)
    }
}
