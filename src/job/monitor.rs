use crate::error::Place;
use indexmap::IndexMap;
use parking_lot::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

/// Lets another thread see what is being done, and collects a profile if asked to.
#[derive(Default)]
pub struct Monitor {
    doing: Mutex<String>,
    facts: AtomicU64,
    /// In billionths.
    done: AtomicU64,
    /// How many steps of a larger task are running, whose own activities are not told.
    asides: AtomicU64,
    profile: Option<Mutex<IndexMap<String, RuleProfile>>>,
}

/// The work under way.
#[derive(Clone, Debug)]
pub struct Activity {
    /// Such as "deriving path".
    pub doing: String,
    /// How many facts that has given so far.
    pub facts: u64,
    /// About which share of it is done, if that is known.
    pub done: Option<f32>,
}

/// What one rule has cost.
#[derive(Clone, Debug)]
pub struct RuleProfile {
    /// The rule's label, or "the query".
    pub rule: String,
    /// Where it is written.
    pub place: Place,
    /// The time spent in it.
    pub time: Duration,
    /// How many facts it gave that were new at the time.
    pub facts: u64,
    /// The plans that it was run by.
    pub plans: Vec<String>,
}

impl Monitor {
    /// A monitor that also collects a profile.
    pub fn profiling() -> Self {
        Monitor { profile: Some(Mutex::default()), ..Monitor::default() }
    }

    /// The work under way.
    pub fn activity(&self) -> Activity {
        let done =
            Some(self.done.load(Relaxed) as f32 / 1e9).filter(|&done| done > 0.0).map(|done| done.min(1.0));
        Activity { doing: self.doing.lock().clone(), facts: self.facts.load(Relaxed), done }
    }

    /// The cost of each rule since the last call, in the order that they first ran.
    pub fn take_profile(&self) -> Vec<RuleProfile> {
        let take =
            |profile: &Mutex<IndexMap<_, _>>| std::mem::take(&mut *profile.lock()).into_values().collect();
        self.profile.as_ref().map(take).unwrap_or_default()
    }

    /// Runs a step of the work under way, which stays the activity.
    pub(crate) fn aside<T>(&self, step: impl FnOnce() -> T) -> T {
        self.asides.fetch_add(1, Relaxed);
        let outcome = step();
        self.asides.fetch_sub(1, Relaxed);
        outcome
    }

    pub(crate) fn begin(&self, doing: String) {
        if self.asides.load(Relaxed) > 0 {
            return;
        }
        *self.doing.lock() = doing;
        self.facts.store(0, Relaxed);
        self.done.store(0, Relaxed);
    }

    pub(crate) fn advance(&self, share: f32) {
        self.done.fetch_add((share * 1e9) as u64, Relaxed);
    }

    pub(crate) fn add_facts(&self, facts: usize) {
        self.facts.fetch_add(facts as u64, Relaxed);
    }

    pub(crate) fn is_profiling(&self) -> bool {
        self.profile.is_some()
    }

    pub(crate) fn record(&self, run: RuleProfile) {
        let Some(profile) = &self.profile else { return };
        let mut profile = profile.lock();
        let key = format!("{} {} {}", run.rule, run.place, run.place.span.start);
        let Some(total) = profile.get_mut(&key) else {
            profile.insert(key, run);
            return;
        };
        total.time += run.time;
        total.facts += run.facts;
        for plan in run.plans {
            if !total.plans.contains(&plan) {
                total.plans.push(plan);
            }
        }
    }
}
