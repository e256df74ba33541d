//! From a log's chunks to what the store holds.

use super::log::Chunk;
use super::record::{self, Frames, Side};
use super::trouble::damaged;
use super::{Contents, waste::Waste};
use crate::error::Result;
use crate::job::Job;
use crate::value::Dictionary;

#[derive(Default)]
pub struct Replay {
    pub contents: Contents,
    /// How many chunks there are up to the end of the last commit.
    pub chunks: u64,
    /// The commit being read, in stretches without a gap.
    stretches: Vec<Vec<u8>>,
    next_index: Option<u64>,
    waste: Waste,
}

impl Replay {
    /// Takes the next chunk of a sound log.
    pub fn read(&mut self, chunk: Chunk, dictionary: &Dictionary, job: &Job) -> Result<()> {
        self.gather(chunk);
        if chunk.marks.ends_commit && !self.apply(chunk, dictionary, job)? {
            return Err(damaged(format!("commit {} is incomplete", chunk.commit)));
        }
        Ok(())
    }

    /// Adds a chunk to the commit being read. After a gap, reading goes on where a frame starts.
    pub fn gather(&mut self, chunk: Chunk) {
        if chunk.marks.starts_commit {
            self.drop_unfinished();
        }
        match self.stretches.last_mut() {
            Some(stretch) if self.next_index == Some(chunk.index) => stretch.extend(chunk.payload),
            _ if chunk.marks.starts_frame => self.stretches.push(chunk.payload.into()),
            _ => return,
        }
        self.next_index = Some(chunk.index + 1);
    }

    /// Makes the change that was gathered, up to the chunk `last`, and says whether every frame could be used.
    pub fn apply(&mut self, last: Chunk, dictionary: &Dictionary, job: &Job) -> Result<bool> {
        let stretches = std::mem::take(&mut self.stretches);
        let frames = Frames::of(&stretches)?;
        self.waste.count_commit(frames.bytes(Side::Removed), frames.bytes(Side::Added));
        (self.contents.commit, self.chunks) = (last.commit, last.index + 1);
        record::replay(frames, &mut self.contents.tables, dictionary, job)
    }

    pub fn finish(mut self) -> (Contents, Waste) {
        self.drop_unfinished();
        (self.contents, self.waste)
    }

    fn drop_unfinished(&mut self) {
        self.waste.count_unfinished(self.stretches.drain(..).map(|stretch| stretch.len()).sum());
    }
}
