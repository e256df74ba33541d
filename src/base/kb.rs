//! The knowledge base: one writer at a time, and readers that never wait.

use super::journal::Journal;
use super::live::Live;
use super::outcome::{Answers, Listener, Outcome};
use super::paths::Root;
use super::state::State;
use super::subscription::{Feeds, Subscription};
use super::{Options, Prepared, Script, Session, Snapshot, Transaction};
use crate::error::{Code, Error, Result};
use crate::job::{Cancel, Job, Monitor, Resources};
use crate::value::Value;
use arc_swap::ArcSwap;
use parking_lot::{ReentrantMutex, ReentrantMutexGuard};
use serde::Serialize;
use std::{cell::RefCell, fmt, path::Path, sync::Arc, time::Duration};

/// A knowledge base. Clones are handles to the same one, for any number of threads.
///
/// ```
/// let kb = sorites::Kb::in_memory();
/// kb.insert("parent", [("ann", "bob"), ("bob", "cy")])?;
/// kb.run("ancestor(X, Y) :- parent(X, Y).  ancestor(X, Z) :- ancestor(X, Y), parent(Y, Z).")?;
/// assert_eq!(kb.ask("?- ancestor(ann, Who).")?.to_vec::<String>()?, ["bob", "cy"]);
/// # Ok::<(), sorites::Error>(())
/// ```
#[derive(Clone)]
pub struct Kb {
    shared: Arc<Shared>,
    pub(super) context: Context,
}

struct Shared {
    current: ArcSwap<State>,
    /// Reentrant only so that it can tell a thread that it would wait for itself.
    writer: ReentrantMutex<RefCell<Option<Box<dyn Journal>>>>,
    feeds: Feeds,
}

/// What statements run with, besides a state.
#[derive(Clone)]
pub(super) struct Context {
    pub settings: Arc<Settings>,
    pub cancel: Cancel,
}

pub(super) struct Settings {
    pub resources: Resources,
    pub root: Root,
    pub verify: bool,
}

impl Context {
    pub fn job(&self) -> Job<'_> {
        Job::new(&self.settings.resources, &self.cancel)
    }
}

impl Kb {
    /// An empty one that keeps nothing on disk.
    pub fn in_memory() -> Kb {
        Kb::new(State::default(), None, Path::new("."), &Options::new())
    }

    /// [`in_memory`](Self::in_memory), with options. It fails if a function takes a built-in one's name.
    pub fn in_memory_with(options: Options) -> Result<Kb> {
        Ok(Kb::new(State::new(&options.functions)?, None, Path::new("."), &options))
    }

    /// `state` is compiled. Owners' paths start in `root`.
    pub(super) fn new(
        mut state: State,
        journal: Option<Box<dyn Journal>>,
        root: &Path,
        options: &Options,
    ) -> Kb {
        state.ledger.note_committed();
        let shared = Shared {
            current: ArcSwap::from_pointee(state),
            writer: RefCell::new(journal).into(),
            feeds: Feeds::default(),
        };
        let settings =
            Settings { resources: options.resources(), root: Root::new(root), verify: options.verify };
        Kb {
            shared: Arc::new(shared),
            context: Context { settings: Arc::new(settings), cancel: Cancel::default() },
        }
    }

    /// Runs statements in order, as one transaction. If they only ask, they do not wait for a writer.
    pub fn run(&self, script: impl Into<Script>) -> Result<Vec<Outcome>> {
        let mut outcomes = Vec::new();
        self.run_with(script, &mut outcomes)?;
        Ok(outcomes)
    }

    /// Like [`run`](Self::run), but hands over each outcome as it happens, before the commit.
    pub fn run_with(&self, script: impl Into<Script>, listener: &mut dyn Listener) -> Result<()> {
        self.session().run_leaving(script.into(), 0, listener)
    }

    /// Runs statements, and gives the answers to the last query among them.
    pub fn ask(&self, script: impl Into<Script>) -> Result<Answers> {
        Answers::last_of(self.run(script)?)
    }

    /// States `rows` in a transaction of their own. See [`Transaction::insert`].
    pub fn insert<T: Serialize>(&self, relation: &str, rows: impl IntoIterator<Item = T>) -> Result<usize> {
        let mut transaction = self.transaction()?;
        let added = transaction.insert(relation, rows)?;
        transaction.commit()?;
        Ok(added)
    }

    /// Starts a transaction, once any other has ended.
    pub fn transaction(&self) -> Result<Transaction<'_>> {
        Ok(Transaction::new(self.writer()?))
    }

    /// The latest commit, as it will stay whatever is committed later.
    pub fn snapshot(&self) -> Snapshot {
        Snapshot::new(self.state(), self.context.clone())
    }

    /// Checks and plans one query, to be [asked](Snapshot::query) many times. The `?-` and `.` are optional.
    pub fn prepare(&self, query: &str) -> Result<Prepared> {
        Prepared::new(query, &self.state())
    }

    /// Follows a query from the latest commit on, given a value for each `$name` in it. The `?-` and `.` are
    /// optional.
    pub fn subscribe<'n>(
        &self,
        query: &str,
        parameters: impl IntoIterator<Item = (&'n str, Value)>,
    ) -> Result<Subscription> {
        let (query, place) = super::prepared::parse(query)?;
        let parameters = parameters.into_iter().map(|(name, value)| (name.into(), value)).collect();
        let (feed, state) = (self.shared.feeds.open(), self.state());
        Subscription::new(feed, Live::new(query, place, parameters, &state)?, &state, self.context.clone())
    }

    /// A series of runs across which a `begin.` can stay open, as at a prompt.
    pub fn session(&self) -> Session<'_> {
        Session::new(self)
    }

    /// The flag that stops what runs through this handle, its clones and its snapshots.
    pub fn canceller(&self) -> Cancel {
        self.context.cancel.clone()
    }

    /// A handle to the same knowledge base that obeys `cancel` instead.
    pub fn with_canceller(&self, cancel: Cancel) -> Kb {
        Kb { shared: Arc::clone(&self.shared), context: Context { cancel, ..self.context.clone() } }
    }

    /// Tells what is being done, and what each rule has cost.
    pub fn monitor(&self) -> &Arc<Monitor> {
        &self.context.settings.resources.monitor
    }

    pub(crate) fn state(&self) -> Arc<State> {
        self.shared.current.load_full()
    }

    pub(super) fn writer(&self) -> Result<Writer<'_>> {
        if self.shared.writer.is_owned_by_current_thread() {
            return Err(Error::new(Code::Transaction, "this thread has a transaction open already")
                .with_help("make the change through that transaction, or end it first"));
        }
        let job = self.context.job();
        loop {
            match self.shared.writer.try_lock_for(Duration::from_millis(20)) {
                Some(journal) => return Ok(Writer { kb: self, journal }),
                None => job.check()?,
            }
        }
    }
}

impl fmt::Debug for Kb {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Kb").field("commit", &self.state().commit).finish_non_exhaustive()
    }
}

/// The right to commit.
pub(super) struct Writer<'a> {
    pub kb: &'a Kb,
    journal: ReentrantMutexGuard<'a, RefCell<Option<Box<dyn Journal>>>>,
}

impl Writer<'_> {
    pub fn compact(&self) -> Result<()> {
        let mut journal = self.journal.borrow_mut();
        journal.as_mut().map_or(Ok(()), |journal| journal.compact(&self.kb.state(), &self.kb.context.job()))
    }

    /// Checks the constraints, records the state, and only then lets readers see it.
    pub fn commit(&self, state: &mut State) -> Result<()> {
        if !state.ledger.is_changed() {
            return Ok(());
        }
        let (old, job) = (self.kb.state(), self.kb.context.job());
        state.check_constraints(&job)?;
        job.check()?;
        state.commit = old.commit + 1;
        if let Some(journal) = self.journal.borrow_mut().as_mut() {
            journal.record(&old, state, &job)?;
        }
        state.ledger.note_committed();
        self.kb.shared.current.store(Arc::new(state.clone()));
        self.kb.shared.feeds.publish(&old, state, &job);
        Ok(())
    }
}
