use super::state::State;
use crate::error::Result;
use crate::job::Job;
use crate::value::Dictionary;
use std::sync::Arc;

/// Keeps commits beyond the life of the process.
pub trait Journal: Send {
    /// Records the step from `old`, the last state recorded, to `new`. Readers see `new` only if this succeeds.
    fn record(&mut self, old: &State, new: &State, job: &Job) -> Result<()>;

    /// Keeps other processes out from now on.
    fn claim(&mut self) -> Result<()>;

    /// Keeps `state`, the last one recorded, and nothing of how it came about.
    fn compact(&mut self, state: &State, job: &Job) -> Result<()>;

    /// From now on, the states that it is given have the dictionary `to`.
    fn renumber(&mut self, from: &Dictionary, to: &Arc<Dictionary>, job: &Job) -> Result<()>;
}
