//! Sled's file, seen from outside. When sled opens a damaged file it may panic, or erase all that follows
//! the damage without a word. So its checksums are walked here first, with nothing written.

use super::{LogName, chunk::Chunk};
use crate::error::Result;
use crate::job::Job;
use crate::store::trouble::{damaged, failed};
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};

pub const SEGMENT: u64 = 256 << 10;

const SEGMENT_HEADER: usize = 20;
/// No message starts this close to a segment's end.
const MARGIN: usize = 32;
/// The kind of message that fills the rest of a segment.
const FILLER: u8 = 2;

struct Segment {
    /// Where it comes in the order of writing.
    turn: u64,
    /// The chunks before its first unreadable message.
    chunks: Vec<u64>,
    unbroken: bool,
}

/// Fails unless each of the first `acknowledged` chunks was written before anything unreadable.
/// What follows them may be torn by a crash, and is sled's to clear.
pub fn inspect(mut file: &File, log: LogName, acknowledged: u64, job: &Job) -> Result<()> {
    let (mut segments, mut bytes) = (Vec::new(), Vec::with_capacity(SEGMENT as usize));
    while (&mut file).take(SEGMENT).read_to_end(&mut bytes).map_err(failed)? > 0 {
        job.check()?;
        if let Some((header, messages)) = bytes.split_first_chunk::<SEGMENT_HEADER>()
            && *header != [0; SEGMENT_HEADER]
        {
            let turn = turn(header).ok_or_else(|| damaged("a header in its log fails its checksum"))?;
            segments.push(walk(turn, messages, log));
        }
        bytes.clear();
    }
    segments.sort_unstable_by_key(|segment| segment.turn);
    let usable = segments.iter().position(|segment| !segment.unbroken).map_or(segments.len(), |at| at + 1);
    let mut chunks: Vec<u64> = segments.drain(..usable).flat_map(|segment| segment.chunks).collect();
    chunks.sort_unstable();
    chunks.dedup();
    if (chunks.partition_point(|&index| index < acknowledged) as u64) < acknowledged {
        return Err(damaged("part of its log is missing, or fails its checksum"));
    }
    Ok(())
}

/// Fills the file with zeros until `bytes` more are sure to fit. A full disk then fails here, where it
/// spoils nothing, and a sync has no change of length to record.
pub fn make_room(mut file: &File, bytes: u64) -> io::Result<()> {
    let len = file.seek(SeekFrom::End(0))?;
    let mut used = len.next_multiple_of(SEGMENT);
    while used > SEGMENT && is_unused(file, used - SEGMENT)? {
        used -= SEGMENT;
    }
    let wanted = used + (bytes + bytes / 32).next_multiple_of(SEGMENT);
    if wanted <= len {
        return Ok(());
    }
    file.seek(SeekFrom::Start(len))?;
    let filled = io::copy(&mut io::repeat(0).take(wanted - len), &mut file);
    filled.map(drop).or_else(|error| file.set_len(len).and(Err(error)))
}

fn is_unused(mut file: &File, segment: u64) -> io::Result<bool> {
    let mut header = [0; SEGMENT_HEADER];
    file.seek(SeekFrom::Start(segment))?;
    Ok(file.read(&mut header)? == 0 || header == [0; SEGMENT_HEADER])
}

fn turn(header: &[u8; SEGMENT_HEADER]) -> Option<u64> {
    let (checksum, rest) = header.split_first_chunk()?;
    let position = u64::from_le_bytes(*rest.first_chunk()?) ^ i64::MAX as u64;
    (u32::from_le_bytes(*checksum) == !crc32fast::hash(rest)).then_some(position / SEGMENT)
}

fn walk(turn: u64, messages: &[u8], log: LogName) -> Segment {
    let (mut rest, mut filled) = (messages, false);
    let at_margin = |rest: &[u8]| SEGMENT_HEADER + messages.len() - rest.len() + MARGIN > SEGMENT as usize;
    while !filled && let Some((kind, after)) = message(rest, turn) {
        rest = after;
        filled = kind == FILLER || at_margin(rest);
    }
    let found = Chunk::find_all(&messages[..messages.len() - rest.len()], log);
    Segment { turn, chunks: found.iter().map(|chunk| chunk.index).collect(), unbroken: filled }
}

/// The kind of the intact message that `bytes` start with, and what follows it.
fn message(bytes: &[u8], turn: u64) -> Option<(u8, &[u8])> {
    let (checksum, header) = bytes.split_first_chunk()?;
    let (&kind, mut rest) = header.split_first()?;
    let (len, written_in, _page) = (number(&mut rest)?, number(&mut rest)?, number(&mut rest)?);
    let (body, after) = rest.split_at_checked(len.try_into().ok()?)?;
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(body);
    hasher.update(&header[..header.len() - rest.len()]);
    (written_in == turn && u32::from_le_bytes(*checksum) == !hasher.finalize()).then_some((kind, after))
}

fn number(bytes: &mut &[u8]) -> Option<u64> {
    let mut next = || bytes.split_off_first().map(|&byte| u64::from(byte));
    match next()? {
        first @ ..=240 => Some(first),
        first @ ..=248 => Some(240 + 256 * (first - 241) + next()?),
        249 => Some(2288 + 256 * next()? + next()?),
        first => (0..first - 247).map(|at| Some(next()? << (8 * at))).sum(),
    }
}
