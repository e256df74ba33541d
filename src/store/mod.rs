//! Named tables of rows that outlast the process: a checkpoint, and a log of the rows removed and added since.
//!
//! The store does not know what its tables mean, so a new kind of statement is only a new table.

mod folder;
mod head;
mod lock;
mod log;
mod record;
mod replay;
mod salvage;
mod trouble;
mod waste;

pub use salvage::{Saved, salvage};
pub use trouble::{damaged, unknown};

use crate::engine::Relation;
use crate::error::{Code, Error, Result};
use crate::job::Job;
use crate::value::{Dictionary, Value};
use folder::{HEAD, sync_folder};
use head::Head;
use lock::Lock;
use log::{Log, LogName};
use record::Side;
use replay::Replay;
use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use trouble::{failed, in_store};
use waste::Waste;

pub type Name = Vec<Value>;

/// A table exists for as long as it has rows.
pub type Tables = BTreeMap<Name, Relation>;

/// Some rows of a table.
pub struct Table {
    pub name: Name,
    pub rows: Relation,
}

/// The removals come first.
#[derive(Default)]
pub struct Change {
    pub removed: Vec<Table>,
    pub added: Vec<Table>,
}

/// What a store holds after a commit.
#[derive(Default)]
pub struct Contents {
    pub tables: Tables,
    pub commit: u64,
}

pub struct Store {
    /// As the user wrote it, for messages.
    name: PathBuf,
    path: PathBuf,
    dictionary: Arc<Dictionary>,
    /// None before the first commit.
    current: Option<Current>,
    /// None until the folder exists. It comes last, so that it is the last to be dropped.
    lock: Option<Lock>,
}

struct Current {
    log: Log,
    head: File,
    waste: Waste,
}

impl Store {
    /// Reads the store at `name`. If there is none, the first commit creates it.
    pub fn open(name: &Path, dictionary: Arc<Dictionary>, job: &Job) -> Result<(Store, Contents)> {
        let path = std::path::absolute(name).map_err(|error| in_store(name, "open", failed(error)))?;
        let mut store = Store { name: name.into(), path, dictionary, current: None, lock: None };
        match store.load(job).map_err(|error| in_store(name, "open", error)) {
            Ok(contents) => Ok((store, contents)),
            Err(error) if error.code() == Code::StoreDamaged => Err(salvage::advise(name, error, job)),
            Err(error) => Err(error),
        }
    }

    pub fn exists(name: &Path) -> Result<bool> {
        folder::holds_store(name).map_err(|error| in_store(name, "open", error))
    }

    /// Returns once the disk holds the change. `everything` lists what the store holds after it.
    pub fn commit(
        &mut self,
        commit: u64,
        change: &Change,
        everything: impl FnOnce() -> Result<Vec<Table>>,
        job: &Job,
    ) -> Result<()> {
        self.check_writable()?;
        let Some(current) = &mut self.current else { return self.compact(commit, &change.added, job) };
        current
            .commit(commit, change, &self.dictionary, job)
            .map_err(|error| in_store(&self.name, "write to", error))?;
        // The commit stands even if this fails or is interrupted.
        if current.waste.is_excessive() {
            current.waste.bear_more();
            everything().and_then(|tables| self.compact(commit, &tables, job)).ok();
        }
        Ok(())
    }

    /// Replaces the log by a checkpoint of `tables`, in one step.
    pub fn compact(&mut self, commit: u64, tables: &[Table], job: &Job) -> Result<()> {
        self.check_writable()?;
        self.checkpoint(commit, tables, job).map_err(|error| in_store(&self.name, "write to", error))
    }

    fn load(&mut self, job: &Job) -> Result<Contents> {
        if !folder::holds_store(&self.name)? {
            return Ok(Contents::default());
        }
        // A newer format is refused before even the lock is touched. Its holder may be writing the rest.
        if let Err(error) = Head::read(&self.name)
            && error.code() == Code::StoreVersion
        {
            return Err(error);
        }
        self.lock = Some(Lock::take(&self.name)?);
        let head = Head::read(&self.name)?;
        let mut replay = Replay::default();
        let read = |chunk: log::Chunk| replay.read(chunk, &self.dictionary, job);
        let log = head.log.map(|log| Log::open(&self.path, log, head.chunks, job, read)).transpose()?;
        let chunks = replay.chunks;
        let (contents, waste) = replay.finish();
        if chunks < head.chunks {
            return Err(damaged("the end of its log is missing"));
        }
        if let Some(mut log) = log {
            let file = File::options().write(true).open(self.path.join(HEAD)).map_err(failed)?;
            // A commit that was written but not yet acknowledged is about to be seen, so it must stay.
            if chunks > head.chunks {
                log.sync()?;
                Head { commit: contents.commit, chunks, ..head }.rewrite(&file).map_err(failed)?;
            }
            self.current = Some(Current { log, head: file, waste });
        }
        if folder::logs(&self.path).len() > usize::from(head.log.is_some()) {
            // The swap that left another log behind may not be safe yet.
            sync_folder(&self.path).map_err(failed)?;
            folder::remove_other_logs(&self.path, head.log);
        }
        Ok(contents)
    }

    fn checkpoint(&mut self, commit: u64, tables: &[Table], job: &Job) -> Result<()> {
        let frames = record::encode(Side::Added, tables, &self.dictionary, job)?;
        let mut waste = Waste::default();
        waste.count_commit(0, size(&frames));
        if self.lock.is_none() {
            self.lock = Some(self.create()?);
        }
        let name = LogName::fresh();
        let written = Log::create(&self.path, name, commit, frames, job).and_then(|log| {
            let head =
                Head { log: Some(name), commit, chunks: log.chunks }.replace(&self.path).map_err(failed)?;
            Ok(Current { log, head, waste })
        });
        let swapped = match written {
            Ok(current) => {
                let current = self.current.insert(current);
                // Until this has worked, a crash may bring back the old head, which needs the old log.
                sync_folder(&self.path).map_err(|error| current.log.fail(failed(error)))?;
                Ok(())
            }
            Err(error) => Err(error),
        };
        folder::remove_other_logs(&self.path, self.current.as_ref().map(|current| current.log.name));
        swapped
    }

    /// Gives the folder a head before any log, so that a log without a head is always damage.
    fn create(&self) -> Result<Lock> {
        folder::holds_store(&self.path)?;
        folder::create(&self.path).map_err(failed)?;
        let lock = Lock::take(&self.path)?;
        if folder::holds_store(&self.path)? && Head::read(&self.path)?.log.is_some() {
            let message =
                format!("the store {} was created by another process meanwhile", self.name.display());
            return Err(
                Error::new(Code::StoreLocked, message).with_help("open it again, and repeat the change")
            );
        }
        Head::default().replace(&self.path).and_then(|_| sync_folder(&self.path)).map_err(failed)?;
        Ok(lock)
    }

    fn check_writable(&self) -> Result<()> {
        let Some(cause) = self.current.as_ref().and_then(|current| current.log.failure.as_ref()) else {
            return Ok(());
        };
        let message = format!("the store {} is read-only since a write failed: {cause}", self.name.display());
        Err(Error::new(Code::ReadOnly, message).with_help("mend the cause, and start the program again"))
    }
}

impl Current {
    fn commit(&mut self, commit: u64, change: &Change, dictionary: &Dictionary, job: &Job) -> Result<()> {
        let mut frames = record::encode(Side::Removed, &change.removed, dictionary, job)?;
        let removed = size(&frames);
        frames.extend(record::encode(Side::Added, &change.added, dictionary, job)?);
        let (added, start) = (size(&frames) - removed, self.log.chunks);
        if let Err(error) = self.log.append(commit, frames, job) {
            self.waste.count_unfinished((self.log.chunks - start) as usize * log::PAYLOAD);
            return Err(error);
        }
        self.waste.count_commit(removed, added);
        self.acknowledge(commit).map_err(|error| {
            error.with_help("the store is now read-only; when it is opened again, this commit is there whole or not at all")
        })
    }

    /// One call covers every commit that was appended since the last.
    fn acknowledge(&mut self, commit: u64) -> Result<()> {
        self.log.sync()?;
        let head = Head { log: Some(self.log.name), commit, chunks: self.log.chunks };
        head.rewrite(&self.head).map_err(|error| self.log.fail(failed(error)))
    }
}

fn size(frames: &[Vec<u8>]) -> usize {
    frames.iter().map(Vec::len).sum()
}
