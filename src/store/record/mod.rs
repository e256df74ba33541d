//! A change as bytes. It is a series of frames, which are made and read in parallel, and which can be
//! read when their neighbours are lost. Each holds either some values, or some rows of one table.

mod bytes;
mod numbering;
mod read;
mod rows;
mod values;
mod write;

pub use read::{Frames, replay};
pub use write::encode;
#[cfg(feature = "cluster")]
pub use {bytes::Reader, values::Run};

use crate::error::Result;
use crate::job::Job;

/// The half of a change that a frame belongs to. Each half numbers its own values.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Removed = 0,
    Added = 1,
}

/// A frame's first byte is its side plus one of these.
const VALUES: u8 = 0;
const ROWS: u8 = 2;

/// The few frames of a small commit take less time than waking a thread does.
fn share<T: Send, R: Send>(items: Vec<T>, job: &Job, task: impl Fn(T) -> Result<R> + Sync) -> Result<Vec<R>> {
    if items.len() < 8 { items.into_iter().map(task).collect() } else { job.map(items, task) }
}

#[cfg(test)]
mod tests;
