//! Where small commits wait for sled. Sled hands each flush to another thread and waits for the drive before
//! the sync can even start, which doubles a commit's time on a fast disk. Here it is one write and one sync.

use super::{Chunk, LogName};
use crate::store::folder::sync_folder;
use std::fs::{self, File};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::Path;

/// The file always has this length, so that a sync has no change of length to record.
const LEN: usize = 64 << 10;

/// Each of its chunks is a whole commit. They follow those that sled has safely, and lie over older ones.
pub struct Tail {
    file: File,
    /// The chunks that sled does not have yet.
    waiting: Vec<Vec<u8>>,
    used: usize,
}

impl Tail {
    /// The `waiting` chunks end at `used`.
    pub fn open(store: &Path, log: LogName, waiting: Vec<Vec<u8>>, used: usize) -> io::Result<Tail> {
        let mut file = File::options().write(true).create(true).truncate(false).open(log.tail(store))?;
        let len = file.seek(SeekFrom::End(0))? as usize;
        if len < LEN {
            // Page by page, as the system may otherwise cache the file as one piece, and write all of it each time.
            (len..LEN).step_by(4096).try_for_each(|at| file.write_all(&[0; 4096][..4096.min(LEN - at)]))?;
            file.sync_data()?;
            sync_folder(&log.folder(store))?;
        }
        Ok(Tail { file, waiting, used })
    }

    pub fn has_room(&self, chunk: &[u8]) -> bool {
        self.used + chunk.len() <= LEN
    }

    pub fn waiting(&self) -> &[Vec<u8>] {
        &self.waiting
    }

    pub fn push(&mut self, chunk: Vec<u8>) -> io::Result<()> {
        self.file.seek(SeekFrom::Start(self.used as u64))?;
        self.file.write_all(&chunk)?;
        self.used += chunk.len();
        self.waiting.push(chunk);
        Ok(())
    }

    pub fn sync(&self) -> io::Result<()> {
        self.file.sync_data()
    }

    /// Nothing may be pushed until sled has synced these.
    pub fn take(&mut self) -> Vec<Vec<u8>> {
        self.used = 0;
        std::mem::take(&mut self.waiting)
    }
}

/// The first of the `acknowledged` chunks from which on the tail's `chunks` have them all.
pub fn covered_from(chunks: &[Chunk], acknowledged: u64) -> u64 {
    let held: hashbrown::HashSet<u64> = chunks.iter().map(|chunk| chunk.index).collect();
    (0..acknowledged).rev().find(|index| !held.contains(index)).map_or(0, |lacking| lacking + 1)
}

/// A lost file holds nothing.
pub fn read_if_there(file: &Path) -> io::Result<Vec<u8>> {
    match fs::read(file) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        read => read,
    }
}
