//! Subscriptions. A commit only queues its state; each subscriber works out its own changes, on its own thread.

use super::kb::Context;
use super::live::Live;
use super::outcome::Answers;
use super::state::State;
use crate::engine::{Database, Relation};
use crate::error::{Code, Result};
use crate::job::Job;
use crate::value::Dictionary;
use parking_lot::{Condvar, Mutex};
use std::collections::VecDeque;
use std::fmt;
use std::sync::{Arc, OnceLock, Weak};
use std::time::{Duration, Instant};

/// Once so many commits wait for a subscriber, or so many new facts, the newest are merged.
const MOST_COMMITS: usize = 1024;
const MOST_FACTS: usize = 1 << 22;
/// How often a waiting subscriber looks whether it was cancelled.
const POLL: Duration = Duration::from_millis(250);

/// The changes to a query's answer, commit by commit. Dropping it unsubscribes.
///
/// Commits never wait for it, and never fail because of it. If it falls more than 1,024 commits or about four
/// million new facts behind, the later commits come as one [`Update`]. As an iterator it waits for each
/// update, and ends once the knowledge base is dropped.
///
/// ```
/// let kb = sorites::Kb::in_memory();
/// kb.run("stock(bolt, 40). stock(nut, 2).")?;
/// let mut low = kb.subscribe("stock(Item, _N), _N < $least", [("least", 5.into())])?;
/// assert_eq!(low.answers()?.to_vec::<&str>()?, ["nut"]);
///
/// kb.run("retract stock(_, _). stock(bolt, 1). stock(nut, 90).")?;
/// let update = low.try_next()?.unwrap();
/// assert_eq!(update.added.to_vec::<&str>()?, ["bolt"]);
/// assert_eq!(update.removed.to_vec::<&str>()?, ["nut"]);
/// # Ok::<(), sorites::Error>(())
/// ```
#[must_use = "dropping a subscription ends it"]
pub struct Subscription {
    feed: Arc<Feed>,
    live: Live,
    commit: u64,
    /// That of the state which it looked at last. A commit comes again when its values are renumbered.
    dictionary: Weak<Dictionary>,
    context: Context,
}

/// How a commit changed the answer to a query.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Update {
    /// The [number](crate::Snapshot::commit) of the commit.
    pub commit: u64,
    /// The rows that the answer gained.
    pub added: Answers,
    /// The rows that it lost.
    pub removed: Answers,
}

#[derive(Default)]
pub(super) struct Feed {
    queue: Mutex<Queue>,
    arrival: Condvar,
    bell: OnceLock<Box<dyn Fn() + Send + Sync>>,
}

impl Feed {
    fn ring(&self) {
        self.arrival.notify_one();
        self.bell.get().inspect(|bell| bell());
    }
}

#[derive(Default)]
struct Queue {
    /// Each with how many facts it added.
    states: VecDeque<(Arc<State>, usize)>,
    facts: usize,
    is_closed: bool,
}

impl Subscription {
    /// `feed` was opened before `state` was taken, so that no commit falls between them.
    pub(super) fn new(
        feed: Arc<Feed>,
        mut live: Live,
        state: &State,
        context: Context,
    ) -> Result<Subscription> {
        live.advance(state, &context.job())?;
        let dictionary = Arc::downgrade(state.dictionary());
        Ok(Subscription { feed, live, commit: state.commit, dictionary, context })
    }

    /// The whole answer, as of the last update that was taken or, before any, as of subscribing.
    pub fn answers(&self) -> Result<Answers> {
        self.live.answers(self.live.rows(), &self.context.job())
    }

    /// The [number](crate::Snapshot::commit) of the latest commit that it has looked at.
    pub fn commit(&self) -> u64 {
        self.commit
    }

    /// Has `bell` called whenever there may be an update, on the thread that commits.
    pub(crate) fn on_commit(&self, bell: impl Fn() + Send + Sync + 'static) {
        let _ = self.feed.bell.set(Box::new(bell));
    }

    /// The next update, if its commit has been made.
    pub fn try_next(&mut self) -> Result<Option<Update>> {
        self.wait(Duration::ZERO)
    }

    /// The next update, if its commit is made within `timeout`.
    ///
    /// An error means that the query has no answer at some commit, as when a relation was dropped. The
    /// subscription goes on, and its next update starts from the last answer that it had.
    pub fn wait(&mut self, timeout: Duration) -> Result<Option<Update>> {
        let started = Instant::now();
        while let Some(state) = self.next_state(timeout.saturating_sub(started.elapsed()))? {
            let changes = self.live.changes(&state, &self.context.job());
            // An interrupted commit stays in the queue, to be tried again.
            if !changes.as_ref().is_err_and(|error| error.code() == Code::Cancelled) {
                (self.commit, self.dictionary) = (state.commit, Arc::downgrade(state.dictionary()));
            }
            if let Some((added, removed)) = changes? {
                return Ok(Some(Update { commit: state.commit, added, removed }));
            }
        }
        Ok(None)
    }

    fn has_seen(&self, state: &State) -> bool {
        let is_renumbered = Arc::as_ptr(state.dictionary()) != self.dictionary.as_ptr();
        state.commit < self.commit || (state.commit == self.commit && !is_renumbered)
    }

    fn next_state(&self, timeout: Duration) -> Result<Option<Arc<State>>> {
        let (started, mut queue) = (Instant::now(), self.feed.queue.lock());
        loop {
            while let Some((_, facts)) = queue.states.pop_front_if(|(state, _)| self.has_seen(state)) {
                queue.facts -= facts;
            }
            let left = timeout.saturating_sub(started.elapsed());
            if !queue.states.is_empty() || queue.is_closed || left.is_zero() {
                return Ok(queue.states.front().map(|(state, _)| Arc::clone(state)));
            }
            self.feed.arrival.wait_for(&mut queue, left.min(POLL));
            if self.context.cancel.is_cancelled() {
                self.context.job().check()?;
            }
        }
    }
}

impl Iterator for Subscription {
    type Item = Result<Update>;

    fn next(&mut self) -> Option<Result<Update>> {
        self.wait(Duration::MAX).transpose()
    }
}

impl fmt::Debug for Subscription {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Subscription").field("commit", &self.commit).finish_non_exhaustive()
    }
}

/// The subscriptions to one knowledge base.
#[derive(Default)]
pub(super) struct Feeds(Mutex<Vec<Weak<Feed>>>);

impl Feeds {
    pub fn open(&self) -> Arc<Feed> {
        let (feed, mut all) = (Arc::default(), self.0.lock());
        if all.len() == all.capacity() {
            all.retain(|feed| feed.strong_count() > 0);
        }
        all.push(Arc::downgrade(&feed));
        feed
    }

    /// Readers see `new` already.
    pub fn publish(&self, old: &State, new: &State, job: &Job) {
        let feeds = self.live();
        if feeds.is_empty() {
            return;
        }
        let facts = added_facts(&old.database, &new.database, job).unwrap_or(MOST_FACTS);
        let state = Arc::new(State { database: new.database.detached(), ..new.clone() });
        for feed in feeds {
            let mut queue = feed.queue.lock();
            // The first may be in the subscriber's hands.
            let is_full =
                queue.states.len() > MOST_COMMITS || (queue.states.len() > 1 && queue.facts > MOST_FACTS);
            let merged = queue.states.pop_back_if(|_| is_full).map_or(0, |(_, facts)| facts);
            queue.states.push_back((Arc::clone(&state), merged + facts));
            queue.facts += facts;
            feed.ring();
        }
    }

    fn live(&self) -> Vec<Arc<Feed>> {
        let mut all = self.0.lock();
        all.retain(|feed| feed.strong_count() > 0);
        all.iter().filter_map(Weak::upgrade).collect()
    }
}

impl Drop for Feeds {
    fn drop(&mut self) {
        for feed in self.live() {
            feed.queue.lock().is_closed = true;
            feed.ring();
        }
    }
}

/// What a queued state holds on to that the one before it does not.
fn added_facts(old: &Database, new: &Database, job: &Job) -> Result<usize> {
    let added = |(predicate, facts): (_, &Relation)| match old.stated(predicate) {
        Some(old) if old.is_same(facts) => Ok(0),
        Some(old) if old.arity() == facts.arity() => Ok(facts.minus(old, job)?.len()),
        _ => Ok(facts.len()),
    };
    new.all_stated().map(added).sum()
}
