//! The knowledge base: one writer at a time, and readers that never wait.

use super::commits::Commits;
use super::journal::Journal;
use super::live::Live;
use super::outcome::{Answers, Listener, Outcome};
use super::paths::{Reach, Root};
use super::state::State;
use super::subscription::Subscription;
use super::writer::{Turns, Writer};
use super::{Options, Prepared, Script, Session, Snapshot, Transaction};
use crate::error::Result;
use crate::files::Attached;
use crate::job::{Cancel, Job, Limits, Monitor, Resources};
use crate::value::Value;
use serde::Serialize;
use std::{fmt, path::Path, sync::Arc, time::Duration};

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
    pub(super) shared: Arc<Shared>,
    pub(super) context: Context,
}

pub(super) struct Shared {
    pub commits: Commits,
    pub turns: Turns,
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

    pub fn reach<'a>(&'a self, attached: Option<&'a Attached>) -> Reach<'a> {
        Reach { root: &self.settings.root, attached }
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
        state.database.remote = options.remote.clone();
        let shared = Shared { commits: Commits::new(state, journal), turns: Turns::default() };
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
        self.session().run_leaving(script.into(), false, listener)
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
        Ok(Transaction::new(Writer::new(self)?))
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
        let (feed, state) = (self.shared.commits.feeds.open(), self.state());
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
        self.shared.commits.current()
    }

    /// A handle whose statements run on one thread, and stop after `limit`.
    pub(crate) fn with_time_limit(&self, limit: Duration) -> Kb {
        self.restricted(limit, false)
    }

    /// The same for attempts, which start nothing that cannot be tried again.
    pub(crate) fn hurried(&self, patience: Duration) -> Kb {
        self.restricted(patience, true)
    }

    fn restricted(&self, timeout: Duration, is_hurried: bool) -> Kb {
        let Settings { resources, root, verify } = &*self.context.settings;
        let limits = Limits { timeout: Some(timeout), ..resources.limits };
        let resources = Resources { limits, is_hurried, ..Resources::unlimited() };
        let settings = Arc::new(Settings { resources, root: root.clone(), verify: *verify });
        Kb { shared: Arc::clone(&self.shared), context: Context { settings, cancel: Cancel::default() } }
    }

    /// Creates and locks the store now, rather than at the first change.
    pub(crate) fn claim_store(&self) -> Result<()> {
        self.shared.commits.claim()
    }

    /// Does what a commit would about the values that questions have left in the dictionary.
    pub(crate) fn tidy(&self) {
        Writer::at_once(self).iter_mut().for_each(Writer::tidy);
    }
}

impl fmt::Debug for Kb {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Kb").field("commit", &self.state().commit).finish_non_exhaustive()
    }
}
