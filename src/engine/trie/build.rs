//! Builds a trie from rows in any order.

use super::branch::Branch;
use super::sort::{bounds, counts_to_starts, sort_rows};
use super::{Edit, Level, Node, Trie, WORTH_SHARING, writer};
use crate::error::Result;
use crate::job::Job;
use crate::value::Id;
use parking_lot::Mutex;

/// How many ids are sorted at a time, so that they and their scratch stay in a core's cache.
const IN_CACHE: usize = 1 << 16;
const MOST_PARTS: usize = 4096;

impl Trie {
    /// Each chunk holds whole rows. Repeats are dropped.
    pub fn from_rows(width: usize, mut chunks: Vec<Vec<Id>>, job: &Job) -> Result<Trie> {
        let ids: usize = chunks.iter().map(Vec::len).sum();
        if ids / width < WORTH_SHARING {
            let mut rows = if chunks.len() == 1 { chunks.swap_remove(0) } else { chunks.concat() };
            sort_rows(&mut rows, width, &mut Vec::new());
            return Ok(Trie { width, root: Node::from_sorted(&rows, width, Level::Root) });
        }
        let spares = Spares::default();
        let block_len = (2 * IN_CACHE).next_multiple_of(width);
        let blocks: Vec<&mut [Id]> =
            chunks.iter_mut().flat_map(|chunk| chunk.chunks_mut(block_len)).collect();
        let split = Split::new(&blocks, width, (ids / IN_CACHE).clamp(4, MOST_PARTS), job)?;
        let blocks = job.map(blocks, |block| Ok(spares.lend(|spare, _| split.group(block, spare))))?;
        let sort_part = |part: usize, rows: &mut Vec<Id>, spare: &mut Vec<Id>| {
            let pieces = blocks
                .iter()
                .map(|(block, ends)| &block[if part == 0 { 0 } else { ends[part - 1] }..ends[part]]);
            job.reserve(pieces.clone().map(size_of_val).sum::<usize>() * 3)?;
            rows.clear();
            pieces.for_each(|piece| rows.extend_from_slice(piece));
            sort_rows(rows, width, spare);
            Ok(())
        };
        let parts = (0..split.parts).collect();
        let root = if width == 1 {
            let ids = job.map(parts, |part| {
                spares.lend(|rows, spare| sort_part(part, rows, spare).map(|()| rows.clone()))
            })?;
            Node::from_sorted(&ids.concat(), width, Level::Root)
        } else {
            let pages = job.map(parts, |part| {
                spares
                    .lend(|rows, spare| sort_part(part, rows, spare).map(|()| writer::pages_of(rows, width)))
            })?;
            drop(chunks);
            Branch::from_pages(pages.into_iter().flatten().collect(), width).map(Node::from)
        };
        Ok(Trie { width, root })
    }
}

/// Divides the range of first ids into parts that share no page.
struct Split {
    width: usize,
    low: u32,
    shift: u32,
    parts: usize,
}

impl Split {
    fn new(blocks: &[&mut [Id]], width: usize, most_parts: usize, job: &Job) -> Result<Split> {
        let ranges =
            job.map(blocks.iter().collect(), |block| Ok(bounds(block.iter().step_by(width).copied())))?;
        let (low, high) = bounds(ranges.into_iter().flat_map(|(low, high)| [Id(low), Id(high)]));
        let low = low & !63;
        let shift = (6..u32::BITS).find(|shift| ((high - low) >> shift) < most_parts as u32).unwrap_or(31);
        Ok(Split { width, low, shift, parts: ((high - low) >> shift) as usize + 1 })
    }

    /// Brings each part's rows together, and gives where each ends.
    fn group<'a>(&self, block: &'a mut [Id], spare: &mut Vec<Id>) -> (&'a [Id], Vec<usize>) {
        spare.clear();
        spare.extend_from_slice(block);
        let ends = match self.width {
            1 => self.scatter(spare, block, 1),
            2 => self.scatter(spare, block, 2),
            3 => self.scatter(spare, block, 3),
            width => self.scatter(spare, block, width),
        };
        (block, ends)
    }

    /// Inlined, so that a constant width unrolls the copy.
    #[inline(always)]
    fn scatter(&self, from: &[Id], to: &mut [Id], width: usize) -> Vec<usize> {
        let part = |row: &[Id]| ((row[0].0 - self.low) >> self.shift) as usize;
        let mut next = vec![0; self.parts];
        from.chunks_exact(width).for_each(|row| next[part(row)] += width);
        counts_to_starts(&mut next);
        for row in from.chunks_exact(width) {
            let next = &mut next[part(row)];
            to[*next..*next + width].copy_from_slice(row);
            *next += width;
        }
        next
    }
}

/// Pairs of buffers that tasks hand on, so that each thread allocates just once.
#[derive(Default)]
struct Spares(Mutex<Vec<(Vec<Id>, Vec<Id>)>>);

impl Spares {
    fn lend<R>(&self, task: impl FnOnce(&mut Vec<Id>, &mut Vec<Id>) -> R) -> R {
        let mut pair = self.0.lock().pop().unwrap_or_default();
        let result = task(&mut pair.0, &mut pair.1);
        self.0.lock().push(pair);
        result
    }
}

/// Gathers rows in any order. It sorts them in batches, so that repeats cannot fill the memory.
pub struct Collector {
    /// Append whole rows here, and call [`tidy`](Self::tidy) now and then.
    pub rows: Vec<Id>,
    full: Vec<Vec<Id>>,
    sorted: Trie,
}

impl Collector {
    pub fn new(width: usize) -> Self {
        Collector { rows: Vec::new(), full: Vec::new(), sorted: Trie::empty(width) }
    }

    #[inline]
    pub fn tidy(&mut self, job: &Job) -> Result<()> {
        if self.rows.len() < IN_CACHE { Ok(()) } else { self.set_aside(job) }
    }

    fn set_aside(&mut self, job: &Job) -> Result<()> {
        self.full.push(self.rows.clone());
        self.rows.clear();
        if self.full.len() < 16.max(self.sorted.len() / IN_CACHE) {
            return job.check();
        }
        let batch = Trie::from_rows(self.sorted.width, std::mem::take(&mut self.full), job)?;
        self.sorted.apply(Edit::Insert, &batch, job)
    }

    /// Takes over another thread's rows.
    pub fn absorb(&mut self, mut other: Collector, job: &Job) -> Result<()> {
        self.full.append(&mut other.full);
        self.full.push(other.rows);
        self.sorted.apply(Edit::Insert, &other.sorted, job)
    }

    pub fn finish(mut self, job: &Job) -> Result<Trie> {
        self.full.push(self.rows);
        let batch = Trie::from_rows(self.sorted.width, self.full, job)?;
        self.sorted.apply(Edit::Insert, &batch, job)?;
        Ok(self.sorted)
    }
}
