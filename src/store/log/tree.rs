//! Chunks in sled, by number.

use super::segments::{self, SEGMENT};
use super::{Chunk, LogName};
use crate::error::{Error, Result};
use crate::job::Job;
use crate::store::trouble::{damaged, failed};
use std::fs::{self, File};
use std::path::Path;
use std::time::{Duration, Instant};

/// Sled rewrites a page when it splits, and on every tenth write to it. Keys that are made this far ahead,
/// and empty, have done their splitting when they are filled, nine to a page. So a chunk is written once.
const KEYS_AHEAD: u64 = 20;
/// A chunk's share of sled's own records.
const ROOM_PER_CHUNK: u64 = 320;
const CACHE_BYTES: u64 = 4 << 20;

pub struct Tree {
    tree: sled::Db,
    /// Sled's own file. Its `flush` stops at the drive's cache, so the file is synced through this.
    file: File,
    pub chunks: u64,
    keys: u64,
    /// How many bytes were put since the last sync.
    pub unsynced: u64,
}

impl Tree {
    /// Passes each chunk to `read`, in order. There must be at least `expected`.
    pub fn open(
        store: &Path,
        name: LogName,
        expected: u64,
        job: &Job,
        mut read: impl FnMut(Chunk) -> Result<()>,
    ) -> Result<Tree> {
        let path = name.file(store);
        if !path.try_exists().map_err(failed)? {
            return Err(damaged("its log is missing"));
        }
        segments::inspect(&File::open(&path).map_err(failed)?, name, expected, job)?;
        // Sled makes its other files anew. It does not sync them all, and half-written ones stop it.
        for other in fs::read_dir(name.folder(store)).map_err(failed)?.flatten().map(|entry| entry.path()) {
            if other != path && other != name.tail(store) && other.is_file() {
                fs::remove_file(other).map_err(failed)?;
            }
        }
        let mut opened = Tree::start(store, name)?;
        for entry in opened.tree.iter() {
            job.check()?;
            let (key, bytes) = entry.map_err(sled_error)?;
            if !bytes.is_empty() {
                let chunk = Chunk::parse(&bytes, name).filter(|chunk| chunk.index == opened.chunks);
                read(chunk.ok_or_else(|| damaged("its log has a gap"))?)?;
                opened.chunks += 1;
            }
            opened.keys = key.iter().fold(0, |index, &byte| index << 8 | u64::from(byte)) + 1;
        }
        // The last holder may have died before its sync.
        opened.sync()?;
        Ok(opened)
    }

    pub fn start(store: &Path, name: LogName) -> Result<Tree> {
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
        Ok(Tree { tree, file, chunks: 0, keys: 0, unsynced: 0 })
    }

    /// Makes sure that chunks of these lengths will fit. A failure here spoils nothing.
    pub fn make_room(&self, lengths: impl Iterator<Item = usize>) -> Result<()> {
        segments::make_room(&self.file, lengths.map(|len| len as u64 + ROOM_PER_CHUNK).sum()).map_err(failed)
    }

    pub fn put(&mut self, chunk: Vec<u8>) -> Result<()> {
        while self.keys <= self.chunks + KEYS_AHEAD {
            self.tree.insert(self.keys.to_be_bytes(), &[]).map_err(sled_error)?;
            self.keys += 1;
        }
        self.unsynced += chunk.len() as u64 + ROOM_PER_CHUNK;
        self.tree.insert(self.chunks.to_be_bytes(), chunk).map_err(sled_error)?;
        self.chunks += 1;
        Ok(())
    }

    pub fn sync(&mut self) -> Result<()> {
        self.tree.flush().map_err(sled_error)?;
        self.file.sync_data().map_err(|error| {
            // Closing, sled would sync too, and panic at the same failure.
            std::mem::forget(self.tree.clone());
            failed(error)
        })?;
        self.unsynced = 0;
        Ok(())
    }
}

fn sled_error(error: sled::Error) -> Error {
    match error {
        sled::Error::Io(error) => failed(error),
        other => damaged(format!("its log cannot be read ({other})")),
    }
}
