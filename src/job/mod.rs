//! What one statement may use and how it reports: limits, cancellation, threads, progress.

pub mod memory;
mod monitor;
mod turns;
mod workers;

pub use monitor::{Activity, Monitor, RuleProfile};
pub use workers::Workers;

use crate::error::{Code, Error, Result};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

/// Reading the process's size is a system call, so it is done at most this often.
const MEMORY_POLL_MICROS: u64 = 1_000;
const LEAST_TO_SPECULATE_WITH: u64 = 128 << 20;

/// Bounds on one statement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// How long it may run. The default is no limit.
    pub timeout: Option<Duration>,
    /// How many bytes the process may hold meanwhile. The default is half of the machine's memory.
    pub max_memory: Option<u64>,
    /// How many steps deep a recursion that computes new values may go.
    pub max_rounds: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Limits { timeout: None, max_memory: None, max_rounds: 5_000_000 }
    }
}

/// Stops running statements from another thread. Clones share one flag.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    /// Stops the statements that are running, and any that start before [`reset`](Cancel::reset).
    pub fn cancel(&self) {
        self.0.store(true, Relaxed);
    }

    /// Lets statements run again.
    pub fn reset(&self) {
        self.0.store(false, Relaxed);
    }

    /// Whether it is set.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Relaxed)
    }
}

/// What outlives a statement and is lent to each.
#[derive(Default)]
pub struct Resources {
    pub limits: Limits,
    pub workers: Workers,
    pub monitor: Arc<Monitor>,
    /// Whether statements are only attempts, which are made again at leisure if their time runs out.
    pub is_hurried: bool,
}

impl Resources {
    /// For short work that nothing may stop.
    pub fn unlimited() -> Resources {
        let limits = Limits { max_memory: Some(u64::MAX), ..Limits::default() };
        Resources { limits, workers: Workers::new(1), ..Resources::default() }
    }
}

/// One statement's budget. Every long loop calls [`check`](Job::check) about once a millisecond.
pub struct Job<'a> {
    resources: &'a Resources,
    cancel: &'a Cancel,
    started: Instant,
    next_memory_poll: AtomicU64,
    /// When, in microseconds from the start, an attempt is given up.
    patience: AtomicU64,
    /// For speculation: the size of the process at which it is given up, once that has first been measured.
    ceiling: Option<OnceLock<u64>>,
}

impl<'a> Job<'a> {
    pub fn new(resources: &'a Resources, cancel: &'a Cancel) -> Self {
        Job {
            resources,
            cancel,
            started: Instant::now(),
            next_memory_poll: MEMORY_POLL_MICROS.into(),
            patience: u64::MAX.into(),
            ceiling: None,
        }
    }

    pub fn limits(&self) -> &Limits {
        &self.resources.limits
    }

    pub fn workers(&self) -> &Workers {
        &self.resources.workers
    }

    pub fn monitor(&self) -> &Monitor {
        &self.resources.monitor
    }

    /// Fails if the statement is a hurried attempt. Call it before long work that is tried only once.
    pub fn require_leisure(&self) -> Result<()> {
        if self.resources.is_hurried { Err(given_up()) } else { Ok(()) }
    }

    /// Fails if the statement has to stop.
    pub fn check(&self) -> Result<()> {
        if self.cancel.is_cancelled() {
            return Err(Error::new(Code::Cancelled, "interrupted").with_help("nothing was changed"));
        }
        let elapsed = self.started.elapsed();
        if let Some(timeout) = self.limits().timeout.filter(|&timeout| elapsed > timeout) {
            return Err(Error::new(Code::TimedOut, format!("the time limit of {timeout:?} was reached"))
                .with_help("narrow the question, or raise the limit with `--timeout`"));
        }
        let now = elapsed.as_micros() as u64;
        if now > self.patience.load(Relaxed) {
            return Err(given_up());
        }
        if now < self.next_memory_poll.load(Relaxed) {
            return Ok(());
        }
        self.reserve(0)?;
        self.next_memory_poll.store(now + MEMORY_POLL_MICROS, Relaxed);
        Ok(())
    }

    /// Tries one way of doing something, and gives `None` if that takes longer than `patience`.
    pub fn within<T>(
        &self,
        patience: Duration,
        attempt: impl FnOnce(&Job) -> Result<T>,
    ) -> Result<Option<T>> {
        let end = (self.started.elapsed() + patience).as_micros() as u64;
        match attempt(&self.with_patience(end.min(self.patience.load(Relaxed)))) {
            Err(error) if error.code() == Code::TimedOut => self.check().map(|()| None),
            outcome => outcome.map(Some),
        }
    }

    /// Like [`within`](Self::within), for work that nobody has asked for: it may take only a share of memory.
    pub fn speculate<T>(
        &self,
        patience: Duration,
        attempt: impl FnOnce(&Job) -> Result<T>,
    ) -> Result<Option<T>> {
        let ceiling = Some(OnceLock::new());
        self.within(patience, |job| {
            attempt(&Job { ceiling, ..job.with_patience(job.patience.load(Relaxed)) })
        })
    }

    /// Does work of lasting use, which does not count against an attempt's patience.
    pub fn invest<T>(&self, work: impl FnOnce(&Job) -> T) -> T {
        let started = Instant::now();
        let outcome = work(&self.with_patience(u64::MAX));
        self.patience
            .store(self.patience.load(Relaxed).saturating_add(started.elapsed().as_micros() as u64), Relaxed);
        outcome
    }

    fn with_patience(&self, end: u64) -> Job<'a> {
        Job {
            ceiling: self.ceiling.clone(),
            next_memory_poll: self.next_memory_poll.load(Relaxed).into(),
            patience: end.into(),
            ..*self
        }
    }

    /// Fails if `bytes` more would pass the memory limit. Call it before one large allocation.
    pub fn reserve(&self, bytes: usize) -> Result<()> {
        if bytes > 0 && bytes < 1 << 20 {
            return Ok(());
        }
        let (held, extra) = (memory::held(), bytes as u64);
        let ceiling =
            self.ceiling.as_ref().map(|it| *it.get_or_init(|| held + LEAST_TO_SPECULATE_WITH.max(held / 2)));
        if ceiling.is_some_and(|ceiling| held.saturating_add(extra) > ceiling) {
            return Err(given_up());
        }
        memory::check(held, extra, self.limits().max_memory)
    }

    /// Runs `task` on each item, on all threads, and keeps the order. The first failure in that order wins.
    pub fn map<T: Send, R: Send>(
        &self,
        items: Vec<T>,
        task: impl Fn(T) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        self.workers().map(items, |item| self.check().and_then(|()| task(item))).into_iter().collect()
    }
}

fn given_up() -> Error {
    Error::new(Code::TimedOut, "an attempt was given up")
}

#[cfg(test)]
impl Job<'static> {
    /// A job with the default limits.
    pub fn for_test(threads: usize) -> Self {
        let resources = Resources { workers: Workers::new(threads), ..Resources::default() };
        Job::new(Box::leak(Box::new(resources)), Box::leak(Box::default()))
    }
}
