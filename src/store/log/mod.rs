//! One checkpoint and the commits after it, as numbered chunks: in sled, but for the latest small commits.

mod chunk;
mod name;
mod segments;
mod tail;
mod tree;

pub use chunk::{Chunk, PAYLOAD};
pub use name::LogName;
pub use tail::read_if_there;

use super::folder::sync_folder;
use super::trouble::{damaged, failed};
use crate::error::{Error, Result};
use crate::job::Job;
use chunk::Marks;
use segments::SEGMENT;
use std::path::Path;
use tail::Tail;
use tree::Tree;

pub struct Log {
    pub name: LogName,
    /// Why nothing more may be written. After a failed write or sync, nobody knows what the disk holds.
    pub failure: Option<Error>,
    tree: Tree,
    tail: Tail,
}

impl Log {
    /// Writes a checkpoint as a new log, and syncs all of it.
    pub fn create(store: &Path, name: LogName, commit: u64, frames: Vec<Vec<u8>>, job: &Job) -> Result<Log> {
        let mut tree = Tree::start(store, name)?;
        for chunk in chunks(name, 0, commit, chunk::cut(frames)) {
            job.check()?;
            tree.put(chunk)?;
        }
        tree.sync()?;
        // Creating the tail syncs the log's folder.
        let tail = Tail::open(store, name, Vec::new(), 0).map_err(failed)?;
        sync_folder(store).map_err(failed)?;
        Ok(Log { name, failure: None, tree, tail })
    }

    /// Passes each chunk to `read`, in order. There must be at least `acknowledged`.
    pub fn open(
        store: &Path,
        name: LogName,
        acknowledged: u64,
        job: &Job,
        mut read: impl FnMut(Chunk) -> Result<()>,
    ) -> Result<Log> {
        let bytes = read_if_there(&name.tail(store)).map_err(failed)?;
        let in_tail = Chunk::find_all(&bytes, name);
        let tree = Tree::open(store, name, tail::covered_from(&in_tail, acknowledged), job, &mut read)?;
        let (mut waiting, mut used) = (Vec::new(), 0);
        for chunk in in_tail {
            let next = tree.chunks + waiting.len() as u64;
            if chunk.index > next {
                return Err(damaged("its log has a gap"));
            } else if chunk.index == next {
                read(chunk)?;
                waiting.push(chunk.to_bytes(name));
                used = chunk.end_in(&bytes);
            }
        }
        let tail = Tail::open(store, name, waiting, used).map_err(failed)?;
        Ok(Log { name, failure: None, tree, tail })
    }

    /// How many chunks it holds.
    pub fn chunks(&self) -> u64 {
        self.tree.chunks + self.tail.waiting().len() as u64
    }

    /// Writes a commit, which is safe only after [`sync`](Log::sync). One that fails midway is never read.
    pub fn append(&mut self, commit: u64, frames: Vec<Vec<u8>>, job: &Job) -> Result<()> {
        let mut chunks: Vec<_> = chunks(self.name, self.chunks(), commit, chunk::cut(frames)).collect();
        let is_small = chunks.len() == 1 && self.tree.unsynced == 0;
        if let Some(chunk) = chunks.pop_if(|chunk| is_small && self.tail.has_room(chunk)) {
            return self.tail.push(chunk).map_err(|error| self.fail(failed(error)));
        }
        self.tree.make_room(self.tail.waiting().iter().chain(&chunks).map(Vec::len))?;
        for chunk in self.tail.take() {
            self.put(chunk)?;
        }
        chunks.into_iter().try_for_each(|chunk| job.check().and_then(|()| self.put(chunk)))
    }

    /// Waits until the disk holds all that was appended.
    pub fn sync(&mut self) -> Result<()> {
        let synced = if self.tree.unsynced > 0 { self.tree.sync() } else { self.tail.sync().map_err(failed) };
        synced.map_err(|error| self.fail(error))
    }

    pub fn fail(&mut self, error: Error) -> Error {
        self.failure.insert(error).clone()
    }

    fn put(&mut self, chunk: Vec<u8>) -> Result<()> {
        // Sled overwrites a segment two after it has moved that one's pages, and takes the copies for safe.
        if self.tree.unsynced >= SEGMENT {
            self.sync()?;
        }
        self.tree.put(chunk).map_err(|error| self.fail(error))
    }
}

/// Those of one commit, numbered from `first`. A log's first commit is its checkpoint.
fn chunks(
    log: LogName,
    first: u64,
    commit: u64,
    payloads: Vec<(bool, Vec<u8>)>,
) -> impl Iterator<Item = Vec<u8>> {
    let end = first + payloads.len() as u64;
    (first..).zip(payloads).map(move |(index, (starts_frame, payload))| {
        let (starts_commit, ends_commit) = (index == first, index + 1 == end);
        let marks = Marks { starts_commit, ends_commit, starts_frame, in_checkpoint: first == 0 };
        Chunk { index, commit, marks, payload: &payload }.to_bytes(log)
    })
}
