//! A borrowed position in a trie: the rows that remain once some leading columns are fixed.

use super::flat::Flat;
use super::{Bits, Branch, retain};
use crate::error::Result;
use crate::value::Id;
use std::borrow::Cow;
use std::ops::ControlFlow::{self, Break, Continue};
use std::ops::Range;

/// About how many rows a core keeps near at hand.
const FITS_IN_CACHE: usize = 1 << 17;

#[derive(Clone, Copy)]
pub enum View<'a> {
    Flat(Flat<'a>),
    Bits(&'a Bits),
    Branch(&'a Branch),
}

impl<'a> View<'a> {
    pub const EMPTY: View<'static> = View::Flat(Flat { data: &[], stride: 1, count: 0 });
    /// What remains of a row after its last column.
    pub const END: View<'static> = View::Flat(Flat { data: &[], stride: 0, count: 1 });

    /// `rows` are sorted and distinct.
    #[inline(always)]
    pub fn of_rows(rows: &'a [Id], width: usize) -> View<'a> {
        View::strided(rows, width, if width == 1 { rows.len() } else { rows.len() / width })
    }

    #[inline]
    pub(super) fn strided(data: &'a [Id], stride: usize, count: usize) -> View<'a> {
        View::Flat(Flat { data, stride: stride as u32, count: count as u32 })
    }

    /// How many rows.
    #[inline]
    pub fn len(self) -> usize {
        match self {
            View::Flat(flat) => flat.len(),
            View::Bits(bits) => bits.len(),
            View::Branch(branch) => branch.len,
        }
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        matches!(self, View::Flat(Flat { count: 0, .. }))
    }

    /// Together with its length, this tells it from every other position that is borrowed at the same time.
    pub fn address(self) -> usize {
        match self {
            View::Flat(flat) => flat.data.as_ptr().addr(),
            View::Bits(bits) => std::ptr::from_ref(bits).addr(),
            View::Branch(branch) => std::ptr::from_ref(branch).addr(),
        }
    }

    /// The ids of the next column, if they lie side by side.
    #[inline]
    pub fn as_slice(self) -> Option<&'a [Id]> {
        match self {
            View::Flat(Flat { data, stride: 1, count }) => data.get(..count as usize),
            _ => None,
        }
    }

    /// The next id and what follows it, if there is just one row.
    #[inline]
    pub fn as_single(self) -> Option<(Id, View<'a>)> {
        match self {
            View::Flat(flat @ Flat { count: 1, .. }) => Some((flat.key(0), flat.below(0, 1))),
            _ => None,
        }
    }

    /// The rows that go on with `key`.
    #[inline(always)]
    pub fn child(self, key: Id) -> Option<View<'a>> {
        match self {
            View::Branch(branch) => branch.child(key),
            View::Bits(bits) => bits.contains(key).then_some(View::END),
            View::Flat(flat) => flat.child(key),
        }
    }

    /// Visits the rows that go on with each of `keys`, and adds their number to `rows`.
    #[inline(always)]
    pub fn each_child(self, keys: &[Id], rows: &mut usize, mut visit: impl FnMut(View<'a>)) {
        if self.len() < FITS_IN_CACHE || keys.len() < 4 {
            for &key in keys {
                if let Some(child) = self.child(key) {
                    *rows += child.len();
                    visit(child);
                }
            }
            return;
        }
        // Finding and touching several first lets their cache misses overlap.
        let mut children = [View::EMPTY; 16];
        for keys in keys.chunks(children.len()) {
            let children = &mut children[..keys.len()];
            for (child, &key) in children.iter_mut().zip(keys) {
                *child = self.child(key).unwrap_or(View::EMPTY);
            }
            std::hint::black_box(children.iter().fold(0, |sum, child| sum ^ child.touch()));
            for &child in children.iter().filter(|child| !child.is_empty()) {
                *rows += child.len();
                visit(child);
            }
        }
    }

    #[inline(always)]
    fn touch(self) -> u32 {
        match self {
            View::Flat(flat) if flat.count > 0 && flat.stride > 0 => {
                let at = |row: usize| flat.data.get(row * flat.stride as usize).map_or(0, |id| id.0);
                at(0) ^ at(flat.len() / 2) ^ at(flat.len() - 1)
            }
            _ => 0,
        }
    }

    /// The rows that go on with all of `keys`.
    #[inline]
    pub fn descend(self, keys: &[Id]) -> Option<View<'a>> {
        keys.iter().try_fold(self, |view, &key| view.child(key)).filter(|view| !view.is_empty())
    }

    /// Visits each id of the next column, in order, with the rows that go on with it.
    #[inline]
    pub fn each<B>(self, visit: impl FnMut(Id, View<'a>) -> ControlFlow<B>) -> ControlFlow<B> {
        self.each_from(Id(0), visit)
    }

    #[inline]
    pub fn each_from<B>(
        self,
        start: Id,
        mut visit: impl FnMut(Id, View<'a>) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        match self {
            View::Flat(flat) => {
                let mut at =
                    if start == Id(0) { 0 } else { flat.partition(0, flat.len(), |key| key < start) };
                while at < flat.len() {
                    let end = flat.end_of_run(at);
                    visit(flat.key(at), flat.below(at, end))?;
                    at = end;
                }
                Continue(())
            }
            View::Bits(bits) => bits.iter_from(start).try_for_each(|id| visit(id, View::END)),
            View::Branch(branch) => branch.each_from(start, visit),
        }
    }

    #[inline]
    pub fn for_each(self, mut visit: impl FnMut(Id, View<'a>)) {
        let _ = self.each(|key, rest| {
            visit(key, rest);
            Continue::<()>(())
        });
    }

    /// Like [`each`](Self::each), for some ids and for work that can fail.
    pub fn each_between(
        self,
        ids: Range<Id>,
        mut visit: impl FnMut(Id, View<'a>) -> Result<()>,
    ) -> Result<()> {
        let flow = self.each_from(ids.start, |key, rest| match key < ids.end {
            true => visit(key, rest).map_or_else(|error| Break(Err(error)), Continue),
            false => Break(Ok(())),
        });
        flow.break_value().unwrap_or(Ok(()))
    }

    /// Visits each distinct run of the next `columns` ids, after those in `key`, with the rows that follow it.
    pub fn each_group(
        self,
        columns: usize,
        key: &mut Vec<Id>,
        visit: &mut impl FnMut(&[Id], View<'a>) -> Result<()>,
    ) -> Result<()> {
        if columns == 0 {
            return visit(key, self);
        }
        self.each_between(Id(0)..Id(u32::MAX), |id, rest| {
            key.push(id);
            rest.each_group(columns - 1, key, visit)?;
            key.pop();
            Ok(())
        })
    }

    /// Cuts the ids from `start` on into about this many pieces of like weight, and gives the first of each.
    pub fn cut(self, start: Id, pieces: usize) -> Vec<Id> {
        let (mut firsts, mut room) = (Vec::new(), 0);
        let _ = self.each_from(start, |key, rest| {
            if room == 0 {
                firsts.push(key);
                room = self.len() / pieces + 1;
            }
            room = room.saturating_sub(rest.len());
            Continue::<()>(())
        });
        firsts
    }

    /// Like [`cut`](Self::cut), for all of its ids and with the end of each piece.
    pub fn ranges(self, pieces: usize) -> Vec<Range<Id>> {
        let firsts = if pieces > 1 { self.cut(Id(0), pieces) } else { vec![Id(0)] };
        let ends = firsts.iter().skip(1).copied().chain([Id(u32::MAX)]);
        firsts.iter().zip(ends).map(|(&first, end)| first..end).collect()
    }

    /// Moves to the front those of the sorted `ids` that come next here, or those that do not, and counts them.
    #[inline]
    pub fn sift(self, ids: &mut [Id], keep_present: bool) -> usize {
        match (self, self.as_slice()) {
            (_, Some([])) if !keep_present => ids.len(),
            (_, Some(own)) if own.len() <= 4 * ids.len() && ids.len() <= 8 * own.len() => {
                sift_evenly(ids, own, keep_present)
            }
            (_, Some(own)) => retain(ids, |id| own.binary_search(&id).is_ok() == keep_present),
            (View::Bits(bits), _) => retain(ids, |id| bits.contains(id) == keep_present),
            (View::Branch(branch), _) => retain(ids, |id| branch.has_key(id) == keep_present),
            _ => retain(ids, |id| self.child(id).is_some() == keep_present),
        }
    }

    /// The distinct ids of the next column, which are copied into `spare` unless they lie side by side.
    #[inline]
    pub fn keys<'b>(self, spare: &'b mut Vec<Id>) -> &'b [Id]
    where
        'a: 'b,
    {
        self.as_slice().unwrap_or_else(|| {
            spare.clear();
            self.append_keys(spare);
            spare
        })
    }

    /// The ids of the next column and whatever lies behind them, if they lie side by side and fit in a block.
    #[inline(always)]
    pub(super) fn as_block<const LEN: usize>(self) -> Option<&'a [Id; LEN]> {
        match self {
            View::Flat(Flat { data, stride: 1, count }) if count as usize <= LEN => data.first_chunk(),
            _ => None,
        }
    }

    /// Appends the distinct ids of the next column.
    pub fn append_keys(self, out: &mut Vec<Id>) {
        match (self, self.as_slice()) {
            (_, Some(ids)) => out.extend_from_slice(ids),
            (View::Bits(bits), _) => bits.iter_from(Id(0)).for_each(|id| out.push(id)),
            _ => self.for_each(|key, _| out.push(key)),
        }
    }

    /// Visits each row of `width` more columns, after the ids that `row` holds already.
    pub fn each_row<B>(
        self,
        width: usize,
        row: &mut Vec<Id>,
        visit: &mut impl FnMut(&[Id]) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let prefix = row.len();
        row.resize(prefix + 1, Id(0));
        let flow = match self {
            _ if width == 1 => self.each(|key, _| {
                row[prefix] = key;
                visit(row)
            }),
            View::Flat(flat) => (0..flat.len()).try_for_each(|at| {
                row.truncate(prefix);
                row.extend(flat.row(at, width).iter().copied());
                visit(row)
            }),
            _ => self.each(|key, rest| {
                row[prefix] = key;
                rest.each_row(width - 1, row, visit)
            }),
        };
        row.truncate(prefix);
        flow
    }

    pub fn for_each_row(self, width: usize, prefix: &[Id], mut visit: impl FnMut(&[Id])) {
        let _ = self.each_row(width, &mut prefix.to_vec(), &mut |row| {
            visit(row);
            Continue::<()>(())
        });
    }

    /// Appends each row of `width` more columns, with `prefix` before it.
    pub fn append_rows(self, width: usize, prefix: &[Id], out: &mut Vec<Id>) {
        out.reserve(self.len() * (prefix.len() + width));
        match self {
            View::Flat(flat) if prefix.is_empty() => out.extend_from_slice(&flat.packed(width)),
            View::Flat(flat) => {
                (0..flat.len())
                    .for_each(|at| prefix.iter().chain(flat.row(at, width)).for_each(|&id| out.push(id)));
            }
            _ if width == 1 => {
                self.for_each(|key, _| prefix.iter().chain([&key]).for_each(|&id| out.push(id)))
            }
            _ => {
                let mut longer = [prefix, &[Id(0)]].concat();
                self.for_each(|key, rest| {
                    longer[prefix.len()] = key;
                    rest.append_rows(width - 1, &longer, out);
                });
            }
        }
    }

    /// The rows, side by side.
    pub fn packed(self, width: usize) -> Cow<'a, [Id]> {
        if let View::Flat(flat) = self {
            return flat.packed(width);
        }
        let mut rows = Vec::new();
        self.append_rows(width, &[], &mut rows);
        rows.into()
    }
}

/// Walks two sets of like size side by side, without a branch that depends on the ids.
fn sift_evenly(ids: &mut [Id], other: &[Id], keep_present: bool) -> usize {
    let (mut read, mut at, mut kept) = (0, 0, 0);
    while let (Some(&id), Some(&next)) = (ids.get(read), other.get(at)) {
        ids[kept] = id;
        kept += usize::from(if keep_present { id == next } else { id < next });
        read += usize::from(id <= next);
        at += usize::from(next <= id);
    }
    if keep_present {
        return kept;
    }
    ids.copy_within(read.., kept);
    kept + ids.len() - read
}
