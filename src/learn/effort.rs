//! Lets a learner be stopped, and still give the rules that it has.

use crate::error::{Error, Result};
use crate::job::Job;
use std::sync::OnceLock;

pub struct Effort<'a> {
    pub job: &'a Job<'a>,
    stopped: OnceLock<Error>,
}

impl<'a> Effort<'a> {
    pub fn new(job: &'a Job<'a>, doing: String) -> Self {
        job.monitor().begin(doing);
        Effort { job, stopped: OnceLock::new() }
    }

    /// Every long loop ends once this is false.
    pub fn goes_on(&self) -> bool {
        self.stopped.get().is_none() && self.job.check().map_err(|error| self.stopped.set(error)).is_ok()
    }

    /// Tells that about this share of the whole has just been done.
    pub fn advance(&self, share: f32) {
        self.job.monitor().advance(share);
    }

    /// Fails if the work was cut short.
    pub fn finish(self) -> Result<()> {
        self.stopped.into_inner().map_or(Ok(()), Err)
    }
}
