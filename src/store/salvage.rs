//! Reads a damaged store by searching its log for intact chunks. Nothing is written, and sled is not run.
//!
//! Reading stops before the first commit that has a gap, as that commit may have removed facts. Only a
//! checkpoint, which removes nothing, is read in part. So every fact saved was there after one commit.

use super::head::Head;
use super::log::{Chunk, LogName, read_if_there};
use super::replay::Replay;
use super::trouble::{failed, in_store};
use super::{Contents, folder};
use crate::error::{Code, Error, Result};
use crate::job::Job;
use crate::value::Dictionary;
use std::{fmt, fs, path::Path};

/// How much of a store can be saved. It prints as a sentence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Saved {
    /// The commit that was reached, if any could be read.
    pub commit: Option<u64>,
    /// Whether that commit left nothing but what was read.
    pub whole: bool,
    /// The last acknowledged commit, unless the record of that is lost.
    pub acknowledged: Option<u64>,
}

pub fn salvage(store: &Path, dictionary: &Dictionary, job: &Job) -> Result<(Contents, Saved)> {
    let read = || {
        let remains = Remains::find(store, job)?;
        let chunks = remains.usable();
        let mut replay = Replay::default();
        for (at, &chunk) in chunks.iter().enumerate() {
            job.check()?;
            replay.gather(chunk);
            if chunk.marks.ends_commit || at + 1 == chunks.len() {
                replay.apply(chunk, dictionary, job)?;
            }
        }
        Ok((replay.contents, remains.saved()))
    };
    read().map_err(|error| in_store(store, "read", error))
}

/// Adds to a report of damage what can be saved, and how.
pub(super) fn advise(store: &Path, damage: Error, job: &Job) -> Error {
    let Ok(saved) = Remains::find(store, job).map(|remains| remains.saved()) else { return damage };
    damage.with_help(match saved.commit {
        None => format!("{saved}: restore the folder from a backup"),
        Some(_) => format!(
            "{saved}: run `sorites dump --salvage --db {} > saved.kb`, then `sorites run --db NEW saved.kb`; \
             or restore the folder from a backup",
            store.display()
        ),
    })
}

struct Remains {
    log: LogName,
    bytes: Vec<u8>,
    acknowledged: Option<u64>,
}

impl Remains {
    /// Those of the log that the head names or, without a head, of the log that gives most.
    fn find(store: &Path, job: &Job) -> Result<Remains> {
        folder::holds_store(store)?;
        let head = match Head::read(store) {
            Err(error) if error.code() == Code::StoreDamaged => None,
            head => Some(head?),
        };
        let acknowledged = head.map(|head| head.commit);
        let mut found = Vec::new();
        for log in folder::logs(store) {
            let file = log.file(store);
            job.reserve(fs::metadata(&file).map_or(0, |file| file.len() as usize))?;
            let mut bytes = read_if_there(&file).map_err(failed)?;
            bytes.extend(read_if_there(&log.tail(store)).map_err(failed)?);
            found.push(Remains { log, bytes, acknowledged });
        }
        let best = found.into_iter().max_by_key(|remains| {
            let Saved { whole, commit, .. } = remains.saved();
            (head.is_some_and(|head| head.log == Some(remains.log)), whole, commit)
        });
        Ok(best.unwrap_or(Remains { log: LogName(0), bytes: Vec::new(), acknowledged }))
    }

    /// What is left of the checkpoint and, if its end is, the commits before the next gap.
    fn usable(&self) -> Vec<Chunk<'_>> {
        let mut chunks = Chunk::find_all(&self.bytes, self.log);
        chunks.sort_by_key(|chunk| chunk.index);
        chunks.dedup_by_key(|chunk| chunk.index);
        let checkpoint = chunks.partition_point(|chunk| chunk.marks.in_checkpoint);
        let Some(before) = checkpoint.checked_sub(1) else { return Vec::new() };
        let unbroken =
            chunks[before..].windows(2).take_while(|pair| pair[0].index + 1 == pair[1].index).count();
        let later = chunks[checkpoint..][..unbroken].iter().rposition(|chunk| chunk.marks.ends_commit);
        chunks.truncate(later.map_or(checkpoint, |last| checkpoint + last + 1));
        chunks
    }

    fn saved(&self) -> Saved {
        let chunks = self.usable();
        let whole =
            chunks.last().is_some_and(|last| last.marks.ends_commit && last.index + 1 == chunks.len() as u64);
        Saved { commit: chunks.last().map(|last| last.commit), whole, acknowledged: self.acknowledged }
    }
}

impl Saved {
    /// Whether it is known that nothing was lost.
    pub fn is_everything(self) -> bool {
        self.whole && self.acknowledged.is_some() && self.commit >= self.acknowledged
    }
}

impl fmt::Display for Saved {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(commit) = self.commit else { return f.write_str("nothing can be saved") };
        let amount = if self.whole { "all" } else { "part" };
        write!(f, "{amount} of what it held after commit {commit} can be saved")?;
        match self.acknowledged {
            Some(last) if last > commit => write!(f, " (the last commit was {last})"),
            Some(_) => f.write_str(" (that was the last commit)"),
            None => f.write_str(" (whether there were later commits is not known)"),
        }
    }
}
