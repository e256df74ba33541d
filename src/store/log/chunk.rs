//! The unit that sled holds. A chunk says what it is, so that it can be found and trusted without sled.

use super::LogName;

/// Sled moves a page of over a quarter of a segment to a file that it never syncs. A page has up to 17 values.
pub const PAYLOAD: usize = 3584;

const HEADER: usize = 8 + 8 + 8 + 1 + 2;
const CHECKSUM: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Chunk<'a> {
    /// Its place in the log. No place is written twice.
    pub index: u64,
    pub commit: u64,
    pub marks: Marks,
    pub payload: &'a [u8],
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Marks {
    pub starts_commit: bool,
    /// A commit that lacks such a chunk never happened.
    pub ends_commit: bool,
    pub starts_frame: bool,
    pub in_checkpoint: bool,
}

impl<'a> Chunk<'a> {
    pub fn to_bytes(self, log: LogName) -> Vec<u8> {
        let Marks { starts_commit, ends_commit, starts_frame, in_checkpoint } = self.marks;
        let marks = [in_checkpoint, starts_frame, ends_commit, starts_commit];
        let mut bytes = Vec::with_capacity(HEADER + self.payload.len() + CHECKSUM);
        bytes.extend([log.0, self.index, self.commit].map(u64::to_le_bytes).as_flattened());
        bytes.push(marks.iter().fold(0, |bits, &mark| bits << 1 | u8::from(mark)));
        bytes.extend((self.payload.len() as u16).to_le_bytes());
        bytes.extend(self.payload);
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    /// The chunk that `bytes` start with, if it is intact and of this log.
    pub fn parse(bytes: &'a [u8], log: LogName) -> Option<Self> {
        let (index, rest) = bytes.strip_prefix(&log.0.to_le_bytes())?.split_first_chunk()?;
        let (commit, rest) = rest.split_first_chunk()?;
        let (&[bits, low, high], rest) = rest.split_first_chunk()?;
        let (payload, rest) = rest.split_at_checked(u16::from_le_bytes([low, high]).into())?;
        let [starts_commit, ends_commit, starts_frame, in_checkpoint] =
            [1, 2, 4, 8].map(|bit| bits & bit != 0);
        let marks = Marks { starts_commit, ends_commit, starts_frame, in_checkpoint };
        let intact =
            crc32fast::hash(&bytes[..HEADER + payload.len()]).to_le_bytes() == *rest.first_chunk()?;
        let (index, commit) = (u64::from_le_bytes(*index), u64::from_le_bytes(*commit));
        intact.then_some(Chunk { index, commit, marks, payload })
    }

    /// Where it ends in the `bytes` that it was found in.
    pub fn end_in(self, bytes: &[u8]) -> usize {
        self.payload.as_ptr_range().end.addr() - bytes.as_ptr().addr() + CHECKSUM
    }

    /// Every intact chunk of this log that lies anywhere in `bytes`.
    pub fn find_all(bytes: &'a [u8], log: LogName) -> Vec<Self> {
        let name = log.0.to_le_bytes();
        memchr::memmem::find_iter(bytes, &name).filter_map(|at| Chunk::parse(&bytes[at..], log)).collect()
    }
}

/// Cuts frames into payloads, at least one, and says of each whether it starts with a frame.
pub fn cut(frames: Vec<Vec<u8>>) -> Vec<(bool, Vec<u8>)> {
    let mut payloads = vec![(true, Vec::new())];
    for frame in frames {
        match payloads.last_mut() {
            Some((_, last)) if last.len() + frame.len() <= PAYLOAD => last.extend(frame),
            _ => payloads.extend(frame.chunks(PAYLOAD).enumerate().map(|(at, part)| (at == 0, part.into()))),
        }
    }
    payloads
}
