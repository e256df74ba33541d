//! The batches that differential-dataflow keeps in an arrangement: flat, sorted rows.
//!
//! No row is ever taken back, so a row needs neither a time nor a difference, and costs four bytes a column.

use crate::cluster::packet::Rows;
use crate::cluster::plan::{Keep, Shape};
use crate::engine::kernel::sort_rows;
use crate::program::plain::Best;
use crate::value::{Dictionary, Id};
use differential_dataflow::trace::implementations::spine_fueled::{Merger, SpineBatch};
use std::{cmp::Ordering, rc::Rc, sync::Arc};
use timely::progress::frontier::AntichainRef;

/// The order of rows of one shape, which is that of their ids, and what becomes of rows with one key.
#[derive(Clone)]
pub struct Order {
    pub width: usize,
    pub keep: Keep,
    pub dictionary: Arc<Dictionary>,
}

impl Order {
    pub fn new(shape: Shape, dictionary: &Arc<Dictionary>) -> Order {
        Order { width: shape.columns.max(1), keep: shape.keep, dictionary: Arc::clone(dictionary) }
    }

    pub fn key(&self) -> usize {
        match self.keep {
            Keep::One => self.width,
            Keep::Best(_) => self.width - 1,
            Keep::Weight => self.width - 2,
        }
    }

    /// Whether `new` adds to `old`, which has its key.
    #[inline]
    pub fn improves(&self, new: &[Id], old: &[Id]) -> bool {
        let Keep::Best(best) = self.keep else { return false };
        let wanted = if best == Best::Min { Ordering::Less } else { Ordering::Greater };
        self.dictionary.compare(new[self.width - 1], old[self.width - 1]) == wanted
    }

    /// Sorts rows, and leaves one for each key.
    pub fn consolidate(&self, ids: &mut Vec<Id>) {
        if self.keep == Keep::One {
            return sort_rows(ids, self.width, &mut Vec::new());
        }
        let (key, mut kept) = (self.key(), Vec::new());
        let mut rows: Vec<&[Id]> = ids.chunks_exact(self.width).collect();
        rows.sort_unstable_by_key(|row| &row[..key]);
        for group in rows.chunk_by(|a, b| a[..key] == b[..key]) {
            kept.extend_from_slice(group[0]);
            group[1..].iter().for_each(|row| self.absorb(&mut kept, row));
        }
        *ids = kept;
    }

    pub fn merged(&self, left: &[Id], right: &[Id]) -> Vec<Id> {
        let (mut ids, mut fuel) = (Vec::with_capacity(left.len() + right.len()), isize::MAX);
        self.merge([left, right], &mut [0, 0], &mut ids, &mut fuel);
        ids
    }

    /// Goes on from the positions `at`, for about as many rows as there is `fuel`.
    fn merge(&self, sources: [&[Id]; 2], at: &mut [usize; 2], out: &mut Vec<Id>, fuel: &mut isize) {
        // Known widths let the compiler unroll.
        match (self.keep, self.width) {
            (Keep::One, 1) => self.merge_as(1, 1, sources, at, out, fuel),
            (Keep::One, 2) => self.merge_as(2, 2, sources, at, out, fuel),
            (Keep::One, 3) => self.merge_as(3, 3, sources, at, out, fuel),
            _ => self.merge_as(self.width, self.key(), sources, at, out, fuel),
        }
    }

    #[inline(always)]
    fn merge_as(
        &self,
        width: usize,
        key: usize,
        sources: [&[Id]; 2],
        at: &mut [usize; 2],
        out: &mut Vec<Id>,
        fuel: &mut isize,
    ) {
        while *fuel > 0 {
            let (Some(left), Some(right)) =
                (sources[0].get(at[0]..at[0] + width), sources[1].get(at[1]..at[1] + width))
            else {
                for (source, at) in sources.into_iter().zip(at) {
                    out.extend_from_slice(&source[std::mem::replace(at, source.len())..]);
                }
                return;
            };
            let ordering = left[..key].cmp(&right[..key]);
            out.extend_from_slice(if ordering.is_le() { left } else { right });
            if key < width && ordering.is_eq() {
                self.absorb(out, right);
            }
            at[0] += width * usize::from(ordering.is_le());
            at[1] += width * usize::from(ordering.is_ge());
            *fuel -= 1;
        }
    }

    /// Combines a row with the last of `ids`, which has its key.
    fn absorb(&self, ids: &mut [Id], row: &[Id]) {
        let start = ids.len() - self.width;
        let last = &mut ids[start..];
        if self.keep == Keep::Weight {
            let (sum, half) = (weight(last) + weight(row), u64::from(Id::INLINE_LIMIT));
            last[self.width - 2..].copy_from_slice(&[sum / half, sum % half].map(count_id));
        } else if self.improves(row, last) {
            last.copy_from_slice(row);
        }
    }
}

/// The id of a count, or of the greatest that needs no dictionary.
pub fn count_id(count: u64) -> Id {
    Id::inline(count.min(u64::from(Id::INLINE_LIMIT) - 1) as i64).unwrap_or(Id::NULL)
}

/// Of a row that keeps its [weight](Keep::Weight).
pub fn weight(row: &[Id]) -> u64 {
    let halves = row[row.len() - 2..].iter().map(|id| u64::from(id.as_inline().unwrap_or(0)));
    halves.fold(0, |high, low| high * u64::from(Id::INLINE_LIMIT) + low)
}

pub struct Batch {
    pub ids: Vec<Id>,
    pub order: Order,
    /// Whether it is of no use after its own slice of work, so that a merge drops it.
    pub is_fleeting: bool,
}

impl Batch {
    pub fn new(mut ids: Vec<Id>, order: Order) -> Batch {
        ids.shrink_to_fit();
        Batch { ids, order, is_fleeting: false }
    }

    /// One batch for all, if rows of several may have one key.
    pub fn settle(batches: &[Rc<Batch>]) -> Vec<Rc<Batch>> {
        if batches.len() < 2 || batches[0].order.keep == Keep::One {
            return batches.to_vec();
        }
        let (left, right) = batches.split_at(batches.len() / 2);
        let (left, right) = (&Batch::settle(left)[0], &Batch::settle(right)[0]);
        vec![Rc::new(Batch::new(left.order.merged(&left.ids, &right.ids), left.order.clone()))]
    }

    pub fn count(&self) -> usize {
        self.ids.len() / self.order.width
    }

    #[inline]
    pub fn row(&self, at: usize) -> &[Id] {
        &self.ids[at * self.order.width..][..self.order.width]
    }

    pub fn rows(&self, range: std::ops::Range<usize>) -> Rows {
        let width = self.order.width;
        Rows { width, ids: self.ids[range.start * width..range.end * width].to_vec() }
    }

    /// The first row from `start` on that is not `before` what is sought. Near ones are found soonest.
    #[inline]
    pub fn seek(&self, start: usize, before: impl Fn(&[Id]) -> bool) -> usize {
        let width = self.order.width;
        let is_before = |at: usize| self.ids.get(at * width..(at + 1) * width).is_some_and(&before);
        if !is_before(start) {
            return start;
        }
        let (mut at, mut step) = (start, 1);
        while is_before(at + step) {
            at += step;
            step *= 2;
        }
        while step > 1 {
            step /= 2;
            at += step * usize::from(is_before(at + step));
        }
        at + 1
    }
}

impl SpineBatch for Batch {
    type Time = u64;
    type Merger = BatchMerger;

    fn len(&self) -> usize {
        self.count()
    }
}

pub struct BatchMerger {
    /// `None` if nothing is to be kept.
    merged: Option<Batch>,
    at: [usize; 2],
}

impl Merger<Batch> for BatchMerger {
    fn new(left: &Batch, right: &Batch, _: AntichainRef<u64>) -> Self {
        let room = || Vec::with_capacity(left.ids.len() + right.ids.len());
        let merged =
            (!left.is_fleeting).then(|| Batch { ids: room(), order: left.order.clone(), is_fleeting: false });
        BatchMerger { merged, at: [0, 0] }
    }

    fn work(&mut self, left: &Batch, right: &Batch, fuel: &mut isize) {
        if let Some(Batch { ids, order, .. }) = &mut self.merged {
            order.merge([&left.ids, &right.ids], &mut self.at, ids, fuel);
        }
    }

    fn done(self) -> Option<Batch> {
        self.merged
    }
}
