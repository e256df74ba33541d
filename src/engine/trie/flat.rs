//! Searching a flat array of rows.

use super::View;
use crate::value::Id;
use std::borrow::Cow;

/// Sorted rows that lie `stride` ids apart. `data` starts at the first row's next column.
#[derive(Clone, Copy)]
pub struct Flat<'a> {
    pub(super) data: &'a [Id],
    pub(super) stride: u32,
    pub(super) count: u32,
}

impl<'a> Flat<'a> {
    #[inline]
    pub fn len(self) -> usize {
        self.count as usize
    }

    #[inline]
    pub fn row(self, at: usize, width: usize) -> &'a [Id] {
        &self.data[at * self.stride as usize..][..width]
    }

    #[inline]
    pub(super) fn packed(self, width: usize) -> Cow<'a, [Id]> {
        if self.stride as usize == width || self.count <= 1 {
            return Cow::Borrowed(&self.data[..self.len() * width]);
        }
        (0..self.len()).flat_map(|at| self.row(at, width)).copied().collect()
    }

    #[inline]
    pub(super) fn key(self, at: usize) -> Id {
        self.data[at * self.stride as usize]
    }

    #[inline]
    pub(super) fn below(self, start: usize, end: usize) -> View<'a> {
        View::strided(&self.data[start * self.stride as usize + 1..], self.stride as usize, end - start)
    }

    #[inline(always)]
    pub(super) fn child(self, key: Id) -> Option<View<'a>> {
        if self.stride == 1 {
            return self.data[..self.len()].binary_search(&key).is_ok().then_some(View::END);
        }
        let start = self.partition(0, self.len(), |other| other < key);
        if start == self.len() || self.key(start) != key {
            return None;
        }
        Some(self.below(start, self.end_of_run(start)))
    }

    /// The first row in `start..end` whose key is not `before`.
    #[inline]
    pub(super) fn partition(self, mut start: usize, end: usize, before: impl Fn(Id) -> bool) -> usize {
        let mut len = end - start;
        while len > 1 {
            let half = len / 2;
            start = std::hint::select_unpredictable(before(self.key(start + half)), start + half, start);
            len -= half;
        }
        start + usize::from(len == 1 && before(self.key(start)))
    }

    /// The first row after `start` with another key.
    #[inline(always)]
    pub(super) fn end_of_run(self, start: usize) -> usize {
        let is_alone = self.stride == 1 || start + 1 == self.len() || self.key(start + 1) != self.key(start);
        if is_alone { start + 1 } else { self.end_of_long_run(start) }
    }

    fn end_of_long_run(self, start: usize) -> usize {
        let (key, mut step) = (self.key(start), 2);
        while start + step < self.len() && self.key(start + step) == key {
            step *= 2;
        }
        self.partition(start + step / 2, self.len().min(start + step), |other| other == key)
    }
}
