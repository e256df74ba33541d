//! The log in use, together with the head that vouches for it.

use super::folder::HEAD;
use super::head::Head;
use super::log::{Chunk, Log, LogName, PAYLOAD};
use super::record::{self, Side};
use super::replay::Replay;
use super::trouble::{damaged, failed};
use super::{Change, Contents, waste::Waste};
use crate::error::Result;
use crate::job::Job;
use crate::value::Dictionary;
use std::{fs::File, path::Path};

pub struct Current {
    pub log: Log,
    head: File,
    pub waste: Waste,
}

impl Current {
    /// Writes a new log that starts with these frames, and makes the head name it.
    pub fn create(store: &Path, commit: u64, frames: Vec<Vec<u8>>, job: &Job) -> Result<Current> {
        let mut waste = Waste::default();
        waste.count_commit(0, size(&frames));
        let log = Log::create(store, LogName::fresh(), commit, frames, job)?;
        let head =
            Head { log: Some(log.name), commit, chunks: log.chunks() }.replace(store).map_err(failed)?;
        Ok(Current { log, head, waste })
    }

    /// There is none before the first commit.
    pub fn open(
        store: &Path,
        head: Head,
        dictionary: &Dictionary,
        job: &Job,
    ) -> Result<(Option<Current>, Contents)> {
        let Some(name) = head.log else { return Ok((None, Contents::default())) };
        let mut replay = Replay::default();
        let mut log =
            Log::open(store, name, head.chunks, job, |chunk: Chunk| replay.read(chunk, dictionary, job))?;
        let chunks = replay.chunks;
        if chunks < head.chunks {
            return Err(damaged("the end of its log is missing"));
        }
        let (contents, waste) = replay.finish();
        let file = File::options().write(true).open(store.join(HEAD)).map_err(failed)?;
        // A commit that was written but not yet acknowledged is about to be seen, so it must stay.
        if chunks > head.chunks {
            log.sync()?;
            Head { commit: contents.commit, chunks, ..head }.rewrite(&file).map_err(failed)?;
        }
        Ok((Some(Current { log, head: file, waste }), contents))
    }

    pub fn commit(&mut self, commit: u64, change: &Change, dictionary: &Dictionary, job: &Job) -> Result<()> {
        self.append(commit, change, dictionary, job)?;
        self.acknowledge(commit).map_err(|error| {
            error.with_help(
                "the store is now read-only; once reopened, it has this commit whole or not at all",
            )
        })
    }

    fn append(&mut self, commit: u64, change: &Change, dictionary: &Dictionary, job: &Job) -> Result<()> {
        let mut frames = record::encode(Side::Removed, &change.removed, dictionary, job)?;
        let removed = size(&frames);
        frames.extend(record::encode(Side::Added, &change.added, dictionary, job)?);
        let (added, start) = (size(&frames) - removed, self.log.chunks());
        let appended = self.log.append(commit, frames, job);
        match appended {
            Ok(()) => self.waste.count_commit(removed, added),
            Err(_) => self.waste.count_unfinished((self.log.chunks() - start) as usize * PAYLOAD),
        }
        appended
    }

    /// One call covers every commit that was appended since the last.
    fn acknowledge(&mut self, commit: u64) -> Result<()> {
        self.log.sync()?;
        let head = Head { log: Some(self.log.name), commit, chunks: self.log.chunks() };
        head.rewrite(&self.head).map_err(|error| self.log.fail(failed(error)))
    }
}

fn size(frames: &[Vec<u8>]) -> usize {
    frames.iter().map(Vec::len).sum()
}
