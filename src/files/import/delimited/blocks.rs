//! Reads a file in blocks, on all threads, without ever holding the whole of it.
//!
//! A block has the rows that start in it. It assumes that the first does so after its first line break,
//! which is wrong inside quotes; so a block counts only once it starts where the one before it ended.

use super::rows::Blanks;
use super::scan::{Halt, Scanner, is_break};
use super::{Layout, whole_lines};
use crate::error::Result;
use crate::files::import::bytes::Bytes;
use crate::files::import::cells::{Cells, Guess};
use crate::files::import::flaw::{Flaw, counted};
use crate::files::import::reading::Reading;
use crate::files::import::{Chunks, Load};
use crate::value::Id;
use parking_lot::Mutex;
use std::ops::Range;

/// The first block is read alone, and gives the others their guesses. A file of this size starts no thread.
const FIRST_BLOCK: usize = 1 << 15;
/// How far a block's last row is expected to reach past its end.
const OVERHANG: usize = 1 << 12;

struct Block {
    /// The offset of its first row.
    start: usize,
    rows: Result<Rows, Flaw>,
}

struct Rows {
    ids: Vec<Id>,
    /// The offset of the next block's first row.
    end: usize,
    guesses: Vec<Guess>,
    blanks: Blanks,
}

/// Reused from block to block, as fresh memory costs page faults.
#[derive(Default)]
struct Scratch {
    bytes: Vec<u8>,
    ids: Vec<Id>,
}

struct Reader<'a> {
    bytes: &'a Bytes,
    layout: &'a Layout<'a>,
    spare: Mutex<Vec<Scratch>>,
}

pub(super) fn read(bytes: &Bytes, layout: &Layout, load: &mut Load) -> Result<Chunks, Flaw> {
    let reader = Reader { bytes, layout, spare: Mutex::default() };
    let size = (bytes.len() / 32).clamp(1 << 16, 1 << 18);
    let second = bytes.len().min(layout.start + FIRST_BLOCK);
    let mut spans = Vec::from_iter(std::iter::once(layout.start..second));
    spans.extend((second..bytes.len()).step_by(size).map(|start| start..bytes.len().min(start + size)));

    let mut done: Vec<Rows> = Vec::new();
    for wave in [&spans[..1], &spans[1..]] {
        let blocks = load.job.map(wave.to_vec(), |span| reader.block(span, load))?;
        for (mut block, span) in blocks.into_iter().zip(wave) {
            let start = done.last().map_or(layout.start, |before| before.end);
            if block.start != start {
                block = reader.block(start..span.end, load)?;
            }
            done.push(learn_from(block, load)?);
        }
    }
    loop {
        let readings = |rows: &Rows| rows.guesses.iter().map(|guess| guess.reading).collect::<Vec<Reading>>();
        let stale: Vec<usize> =
            (0..done.len()).filter(|&at| !load.schema.agrees_with(&readings(&done[at]))).collect();
        if stale.is_empty() {
            break;
        }
        stale.iter().for_each(|&at| done[at].ids = Vec::new());
        let start = |at: usize| at.checked_sub(1).map_or(layout.start, |before| done[before].end);
        let blocks = load.job.map(stale.clone(), |at| reader.block(start(at)..spans[at].end, load))?;
        for (at, block) in stale.into_iter().zip(blocks) {
            done[at] = learn_from(block, load)?;
        }
    }
    if let Some(first) = done.iter().find_map(|rows| rows.blanks.first) {
        let count = done.iter().map(|rows| rows.blanks.count).sum();
        load.remarks.push((Some(first), format!("skipped {} of empty cells", counted(count, "row"))));
    }
    Ok(done.into_iter().map(|rows| rows.ids).collect())
}

fn learn_from(block: Block, load: &mut Load) -> Result<Rows, Flaw> {
    let rows = block.rows?;
    for (known, found) in load.schema.guesses.iter_mut().zip(&rows.guesses) {
        if found.reading > known.reading {
            *known = *found;
        }
    }
    Ok(rows)
}

impl Reader<'_> {
    fn block(&self, span: Range<usize>, load: &Load) -> Result<Block> {
        let mut scratch = self.spare.lock().pop().unwrap_or_default();
        let mut overhang = OVERHANG;
        let block = loop {
            load.job.check()?;
            load.job.reserve(overhang)?;
            match self.try_block(span.clone(), overhang, &mut scratch, load)? {
                Some(block) => break block,
                None => overhang *= 4,
            }
        };
        self.spare.lock().push(scratch);
        Ok(block)
    }

    /// `None` if the last row reaches further than `overhang`.
    fn try_block(
        &self,
        span: Range<usize>,
        overhang: usize,
        scratch: &mut Scratch,
        load: &Load,
    ) -> Result<Option<Block>> {
        let from = span.start.saturating_sub(1);
        let bytes = self.bytes.read(from, span.len() + overhang, &mut scratch.bytes)?;
        let reaches_end = from + bytes.len() >= self.bytes.len();
        let skipped = if span.start == 0 {
            Some(0)
        } else {
            bytes.iter().position(|&byte| is_break(byte)).map(|at| at + 1)
        };
        let skipped = skipped.unwrap_or(bytes.len());
        let start = from + skipped;
        let mut cells = Cells::new(load, self.layout.style);
        cells.start = start;
        let wanted = span.end.saturating_sub(start);
        let text = match whole_lines(&bytes[skipped..], reaches_end, start) {
            Ok(text) if text.len() < wanted => return Ok(None),
            Ok(text) => text,
            Err(flaw) => return Ok(Some(Block { start, rows: Err(flaw) })),
        };
        let rows = loop {
            let mut scanner = Scanner { text, at: 0, dialect: self.layout.dialect };
            match self.layout.read_rows(&mut scanner, wanted, &mut cells, &mut scratch.ids) {
                Err(Halt::OpenQuote(_)) if !reaches_end => return Ok(None),
                Err(halt) => break Err(Flaw::from(halt).shifted(start)),
                Ok(_) if std::mem::take(&mut cells.is_stale) => {}
                Ok(blanks) => {
                    load.job.monitor().add_facts(scratch.ids.len() / cells.guesses.len().max(1));
                    let end = start + scanner.at.min(text.len());
                    break Ok(Rows { ids: scratch.ids.clone(), end, guesses: cells.guesses, blanks });
                }
            }
        };
        Ok(Some(Block { start, rows }))
    }
}
