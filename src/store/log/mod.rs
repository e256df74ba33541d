//! One checkpoint and the commits after it, as numbered chunks in one sled database.

mod chunk;
mod segments;

pub use chunk::{Chunk, PAYLOAD};

use super::folder::sync_folder;
use super::trouble::{damaged, failed};
use crate::error::{Error, Result};
use crate::job::Job;
use chunk::Marks;
use segments::SEGMENT;
use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// Sled rewrites a page when it splits, and on every tenth write to it. Keys that are made this far ahead,
/// and empty, have done their splitting when they are filled, nine to a page. So a chunk is written once.
const KEYS_AHEAD: u64 = 20;
const CACHE_BYTES: u64 = 4 << 20;

/// Random, so that nothing but a chunk of this log looks like one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LogName(pub u64);

impl LogName {
    pub fn fresh() -> Self {
        LogName(RandomState::new().hash_one(()).max(1))
    }

    pub fn parse(folder: &str) -> Option<Self> {
        let digits = folder.strip_prefix("log-").filter(|digits| digits.len() == 16)?;
        u64::from_str_radix(digits, 16).ok().map(LogName)
    }

    pub fn folder(self, store: &Path) -> PathBuf {
        store.join(format!("log-{:016x}", self.0))
    }

    pub fn file(self, store: &Path) -> PathBuf {
        self.folder(store).join("db")
    }
}

pub struct Log {
    pub name: LogName,
    /// How many chunks it holds.
    pub chunks: u64,
    /// Why nothing more may be written. After a failed write or sync, nobody knows what the disk holds.
    pub failure: Option<Error>,
    tree: sled::Db,
    /// Sled's own file. Its `flush` stops at the drive's cache, so the file is synced through this.
    file: File,
    keys: u64,
    unsynced: u64,
}

impl Log {
    /// Writes a checkpoint as a new log, and syncs all of it.
    pub fn create(store: &Path, name: LogName, commit: u64, frames: Vec<Vec<u8>>, job: &Job) -> Result<Log> {
        let mut log = Log::start(store, name)?;
        log.append(commit, frames, job)?;
        log.sync()?;
        sync_folder(&name.folder(store)).and_then(|()| sync_folder(store)).map_err(failed)?;
        Ok(log)
    }

    /// Passes each chunk to `read`, in order. There must be at least `acknowledged`.
    pub fn open(
        store: &Path,
        name: LogName,
        acknowledged: u64,
        job: &Job,
        mut read: impl FnMut(Chunk) -> Result<()>,
    ) -> Result<Log> {
        let path = name.file(store);
        if !path.try_exists().map_err(failed)? {
            return Err(damaged("its log is missing"));
        }
        segments::inspect(&File::open(&path).map_err(failed)?, name, acknowledged, job)?;
        // Sled makes its other files anew. It does not sync them all, and half-written ones stop it.
        for entry in fs::read_dir(name.folder(store)).map_err(failed)?.flatten() {
            if entry.path() != path && entry.path().is_file() {
                fs::remove_file(entry.path()).map_err(failed)?;
            }
        }
        let mut log = Log::start(store, name)?;
        for entry in log.tree.iter() {
            job.check()?;
            let (key, bytes) = entry.map_err(sled_error)?;
            if !bytes.is_empty() {
                let chunk = Chunk::parse(&bytes, name).filter(|chunk| chunk.index == log.chunks);
                read(chunk.ok_or_else(|| damaged("its log has a gap"))?)?;
                log.chunks += 1;
            }
            log.keys = key.iter().fold(0, |index, &byte| index << 8 | u64::from(byte)) + 1;
        }
        Ok(log)
    }

    /// Writes a commit, which is safe only after [`sync`](Log::sync). One that fails midway is never read.
    pub fn append(&mut self, commit: u64, frames: Vec<Vec<u8>>, job: &Job) -> Result<()> {
        let in_checkpoint = self.chunks == 0;
        let payloads = chunk::cut(frames);
        if !in_checkpoint {
            let bytes = payloads.iter().map(|(_, payload)| payload.len() as u64 + 256).sum();
            segments::make_room(&self.file, bytes).map_err(failed)?;
        }
        let last = payloads.len() - 1;
        for (at, (starts_frame, payload)) in payloads.into_iter().enumerate() {
            job.check()?;
            // Sled overwrites a segment two after it has moved that one's pages, and takes the copies for safe.
            if !in_checkpoint && self.unsynced >= SEGMENT {
                self.sync()?;
            }
            let marks =
                Marks { starts_commit: at == 0, ends_commit: at == last, starts_frame, in_checkpoint };
            let bytes = Chunk { index: self.chunks, commit, marks, payload: &payload }.to_bytes(self.name);
            self.put(bytes).map_err(|error| self.fail(sled_error(error)))?;
        }
        Ok(())
    }

    /// Waits until the disk holds all that was appended.
    pub fn sync(&mut self) -> Result<()> {
        self.tree.flush().map_err(|error| self.fail(sled_error(error)))?;
        self.file.sync_data().map_err(|error| {
            // Closing, sled would sync too, and panic at the same failure.
            std::mem::forget(self.tree.clone());
            self.fail(failed(error))
        })?;
        self.unsynced = 0;
        Ok(())
    }

    pub fn fail(&mut self, error: Error) -> Error {
        self.failure.insert(error).clone()
    }

    fn put(&mut self, chunk: Vec<u8>) -> sled::Result<()> {
        while self.keys <= self.chunks + KEYS_AHEAD {
            self.tree.insert(self.keys.to_be_bytes(), &[])?;
            self.keys += 1;
        }
        self.unsynced += chunk.len() as u64;
        self.tree.insert(self.chunks.to_be_bytes(), chunk)?;
        self.chunks += 1;
        Ok(())
    }

    fn start(store: &Path, name: LogName) -> Result<Log> {
        fs::create_dir_all(name.folder(store)).map_err(failed)?;
        let file = File::options().read(true).write(true).create(true).truncate(false).open(name.file(store));
        let file = file.map_err(failed)?;
        // Sled's threads hold its lock for a moment after it was closed.
        let deadline = Instant::now() + Duration::from_secs(5);
        while file.try_lock().is_err() && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(1));
        }
        file.unlock().map_err(failed)?;
        let config = sled::Config::new().path(name.folder(store)).segment_size(SEGMENT as usize);
        let config = config.cache_capacity(CACHE_BYTES).flush_every_ms(None);
        let opened = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| config.open()));
        let tree = opened.map_err(|_| damaged("the index of its log is broken"))?.map_err(sled_error)?;
        Ok(Log { name, chunks: 0, failure: None, tree, file, keys: 0, unsynced: 0 })
    }
}

fn sled_error(error: sled::Error) -> Error {
    match error {
        sled::Error::Io(error) => failed(error),
        other => damaged(format!("its log cannot be read ({other})")),
    }
}
