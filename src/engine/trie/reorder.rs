//! The same rows with their columns in another order.

use super::branch::Branch;
use super::sort::counts_to_starts;
use super::writer::Paged;
use super::{Edit, Node, Trie, View, WORTH_SHARING};
use crate::error::Result;
use crate::job::Job;
use crate::value::Id;
use std::ops::Range;

/// How many ids are copied out at a time, by one thread and by all.
const PIECE: usize = 1 << 17;
const PIECES_IN_A_BATCH: usize = 64;

impl Trie {
    /// Column `n` of the result is column `places[n]`.
    pub fn reordered(&self, places: &[usize], job: &Job) -> Result<Trie> {
        if let Some(seconds) = self.seconds_if_crowded().filter(|_| places == [1, 0]) {
            return self.transposed(seconds, job);
        }
        let (width, view) = (self.width, self.view());
        let copy_out = |keys: Range<Id>| {
            let (mut rows, mut stored) = (Vec::new(), Vec::new());
            view.each_between(keys, |key, rest| {
                stored.clear();
                rest.append_rows(width - 1, &[key], &mut stored);
                stored
                    .chunks_exact(width)
                    .for_each(|row| rows.extend(places.iter().map(|&place| row[place])));
                Ok(())
            })?;
            Ok(rows)
        };
        let mut all = Trie::empty(width);
        for batch in view.ranges(self.len() * width / PIECE + 1).chunks(PIECES_IN_A_BATCH) {
            all.apply(Edit::Insert, &Trie::from_rows(width, job.map(batch.to_vec(), copy_out)?, job)?, job)?;
        }
        Ok(all)
    }

    /// For many pairs: the lowest second id, and from that one on how many pairs each id is the second of.
    pub fn counts_of_seconds(&self, job: &Job) -> Result<Option<(Id, Vec<u32>)>> {
        let Some(seconds) = self.seconds_if_crowded() else { return Ok(None) };
        let parts = job.map(self.view().ranges(job.workers().threads().min(4)), |firsts| {
            let (mut counts, mut spare) = (vec![0; seconds.len()], Vec::new());
            self.view().each_between(firsts, |_, set| {
                set.keys(&mut spare).iter().for_each(|id| counts[(id.0 - seconds.start) as usize] += 1);
                Ok(())
            })?;
            Ok(counts)
        })?;
        let add =
            |sum: Vec<u32>, part: Vec<u32>| sum.iter().zip(part).map(|(sum, count)| sum + count).collect();
        Ok(parts.into_iter().reduce(add).map(|counts| (Id(seconds.start), counts)))
    }

    /// The span of the second column, if there are several pairs for each id of either column.
    fn seconds_if_crowded(&self) -> Option<Range<u32>> {
        (self.width == 2 && self.len() >= WORTH_SHARING).then_some(())?;
        let (mut keys, mut low, mut high) = (0, u32::MAX, 0);
        self.view().for_each(|_, set| {
            let ends = match set {
                View::Bits(bits) => Some(bits.bounds().into_inner()),
                _ => set.as_slice().and_then(|ids| Some((*ids.first()?, *ids.last()?))),
            };
            let (Id(first), Id(last)) = ends.unwrap_or((Id(0), Id(u32::MAX - 1)));
            (keys, low, high) = (keys + 1, low.min(first), high.max(last));
        });
        (self.len() >= 4 * keys && self.len() >= (high - low) as usize).then_some(low & !63..high + 1)
    }

    /// Counts the pairs of each second id and then puts each in its place, where they come out sorted.
    fn transposed(&self, seconds: Range<u32>, job: &Job) -> Result<Trie> {
        let parts = (self.len() / (8 * PIECE)).clamp(job.workers().threads().min(4), 8);
        let share = seconds.len().div_ceil(parts).next_multiple_of(64);
        let pages = job.map(seconds.step_by(share).collect(), |low| {
            let part = Id(low)..Id(low + share as u32);
            let mut next = vec![0; share + 1];
            self.each_pair(&part, |_, second| next[(second.0 - low) as usize] += 1);
            counts_to_starts(&mut next);
            job.reserve(next[share] * size_of::<Id>())?;
            let mut firsts = vec![Id(0); next[share]];
            self.each_pair(&part, |first, second| {
                let next = &mut next[(second.0 - low) as usize];
                firsts[*next] = first;
                *next += 1;
            });
            let (mut paged, mut start) = (Paged::of(&[], 2), 0);
            for (key, &end) in (low..).zip(&next[..share]) {
                paged.push(Id(key), View::of_rows(&firsts[std::mem::replace(&mut start, end)..end], 1));
            }
            Ok(paged.finish())
        })?;
        Ok(Trie {
            width: 2,
            root: Branch::from_pages(pages.into_iter().flatten().collect(), 2).map(Node::from),
        })
    }

    #[inline]
    fn each_pair(&self, seconds: &Range<Id>, mut visit: impl FnMut(Id, Id)) {
        self.view().for_each(|first, set| match (set, set.as_slice()) {
            (View::Bits(bits), _) => {
                bits.iter_from(seconds.start)
                    .take_while(|&id| id < seconds.end)
                    .for_each(|second| visit(first, second));
            }
            (_, ids) => {
                let ids = ids.unwrap_or_default();
                let from = &ids[ids.partition_point(|&id| id < seconds.start)..];
                from.iter().take_while(|&&id| id < seconds.end).for_each(|&second| visit(first, second));
            }
        });
    }
}
