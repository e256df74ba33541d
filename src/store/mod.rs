//! Named tables of rows that outlast the process: a checkpoint, and a log of the rows removed and added since.
//!
//! The store does not know what its tables mean, so a new kind of statement is only a new table.

mod current;
mod folder;
mod head;
mod lock;
mod log;
mod record;
mod replay;
mod salvage;
mod trouble;
mod waste;

#[cfg(feature = "cluster")]
pub use record::{Reader, Run};
pub use salvage::{Saved, salvage};
pub use trouble::{damaged, unknown};

use crate::engine::Relation;
use crate::error::{Code, Error, Result};
use crate::job::Job;
use crate::value::{Dictionary, Value};
use current::Current;
use folder::sync_folder;
use head::Head;
use lock::Lock;
use record::Side;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use trouble::{failed, in_store};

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
    /// That of the rows which it is given.
    pub dictionary: Arc<Dictionary>,
    /// Why it could only be opened for reading.
    unwritable: Option<Error>,
    /// None before the first commit.
    current: Option<Current>,
    /// None until the folder exists. It comes last, so that it is the last to be dropped.
    lock: Option<Lock>,
}

impl Store {
    /// Reads the store at `name`. If there is none, the first commit creates it.
    pub fn open(name: &Path, dictionary: Arc<Dictionary>, job: &Job) -> Result<(Store, Contents)> {
        let path = std::path::absolute(name).map_err(|error| in_store(name, "open", failed(error)))?;
        let mut store =
            Store { name: name.into(), path, dictionary, unwritable: None, current: None, lock: None };
        let contents = match store.load(job) {
            Err(error) if error.code() == Code::StoreDamaged => Err(salvage::advise(name, error, job)),
            // Sled cannot open without writing, but a store on a full or read-only disk must still answer.
            Err(cause) if cause.code() == Code::StoreIo => match salvage(name, &store.dictionary, job) {
                Ok((contents, saved)) if saved.is_everything() => {
                    store.unwritable = Some(in_store(name, "write to", cause));
                    Ok(contents)
                }
                _ => Err(cause),
            },
            loaded => loaded,
        };
        Ok((store, contents.map_err(|error| in_store(name, "open", error))?))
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
        if current.waste.calls_for_checkpoint() {
            everything().and_then(|tables| self.compact(commit, &tables, job)).ok();
        }
        Ok(())
    }

    /// Creates it if it is not there, and so locks it.
    pub fn claim(&mut self) -> Result<()> {
        if self.lock.is_none() && self.unwritable.is_none() {
            self.lock = Some(self.create().map_err(|error| in_store(&self.name, "create", error))?);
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
        let contents;
        (self.current, contents) = Current::open(&self.path, head, &self.dictionary, job)?;
        // The last holder may have died before its swap was safe.
        sync_folder(&self.path).map_err(failed)?;
        folder::remove_leftovers(&self.path, head.log);
        Ok(contents)
    }

    fn checkpoint(&mut self, commit: u64, tables: &[Table], job: &Job) -> Result<()> {
        let frames = record::encode(Side::Added, tables, &self.dictionary, job)?;
        if self.lock.is_none() {
            self.lock = Some(self.create()?);
        }
        let swapped = match Current::create(&self.path, commit, frames, job) {
            Ok(current) => {
                let current = self.current.insert(current);
                // Until this has worked, a crash may bring back the old head, which needs the old log.
                sync_folder(&self.path).map_err(|error| current.log.fail(failed(error)))?;
                Ok(())
            }
            Err(error) => Err(error),
        };
        folder::remove_leftovers(&self.path, self.current.as_ref().map(|current| current.log.name));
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
        self.unwritable.clone().map_or(Ok(()), Err)?;
        let Some(cause) = self.current.as_ref().and_then(|current| current.log.failure.as_ref()) else {
            return Ok(());
        };
        let message = format!("the store {} is read-only since a write failed: {cause}", self.name.display());
        Err(Error::new(Code::ReadOnly, message).with_help("mend the cause, and start the program again"))
    }
}
