//! A scratch set that unites many others. Emptying it costs what it holds, not what it spans.

use super::bits::{Span, bit_of, ids_of, word_of, words_of};
use super::sort::bounds;
use super::{Bits, View, retain};
use crate::value::Id;

/// A set of up to this many ids is copied as one block, with no loop whose length has to be guessed.
const BLOCK: usize = 12;
/// Ids wait until there are this many, and are then marked in one tight loop.
const MOST_WAITING: usize = 1024;

#[derive(Default)]
pub struct Pool {
    marks: Span,
    /// The first `marked` are distinct and marked, those up to `len` are waiting, and the rest is room.
    ids: Vec<Id>,
    marked: usize,
    len: usize,
    /// Whether some marks are not among the ids.
    has_unlisted: bool,
}

impl Pool {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len == 0 && !self.has_unlisted
    }

    #[inline]
    pub fn insert(&mut self, id: Id) {
        self.room(1)[0] = id;
        self.len += 1;
    }

    /// Adds the ids that come next in `set`.
    #[inline(always)]
    pub fn insert_all(&mut self, set: View) {
        match set.as_block::<BLOCK>() {
            Some(block) => {
                self.room(BLOCK).copy_from_slice(block);
                self.len += set.len();
            }
            None => self.insert_many(set),
        }
    }

    /// Like [`insert_all`](Self::insert_all), but [`listed`](Self::listed) may then miss the ids.
    #[inline(always)]
    pub fn insert_unlisted(&mut self, set: View) {
        match set {
            // Finding them again means reading all the marks, which must cost little more than this did.
            View::Bits(bits) if self.marks.words_with(bits.span.range()) <= 4 * bits.span.words.len() => {
                self.overlay(bits)
            }
            _ => self.insert_all(set),
        }
    }

    /// The distinct ids, in the order that they came.
    #[inline]
    pub fn listed(&mut self) -> &[Id] {
        self.mark_waiting();
        &self.ids[..self.len]
    }

    /// Empties it, and gives `take` the ids that do not come next in `except`.
    pub fn drain(&mut self, except: View, take: impl FnOnce(View)) {
        let is_sorted =
            self.marked == 0 && !self.has_unlisted && self.ids[..self.len].is_sorted_by(|a, b| a < b);
        if is_sorted {
            self.len = except.sift(&mut self.ids[..self.len], false);
        } else {
            self.mark_waiting();
            self.subtract(except);
            if self.has_unlisted || self.len * 8 >= self.marks.words.len() {
                if let Some(bits) = Bits::take_if_dense(&mut self.marks) {
                    (self.marked, self.len, self.has_unlisted) = (0, 0, false);
                    return take(View::Bits(&bits));
                }
                self.list_marks();
            } else {
                self.ids[..self.len].iter().for_each(|&id| *self.marks.word_mut(id) = 0);
                self.ids[..self.len].sort_unstable();
            }
        }
        take(View::of_rows(&self.ids[..self.len], 1));
        (self.marked, self.len, self.has_unlisted) = (0, 0, false);
    }

    #[inline(always)]
    fn room(&mut self, wanted: usize) -> &mut [Id] {
        if self.len + wanted > self.ids.len().min(self.marked + MOST_WAITING) {
            self.make_room(wanted);
        }
        &mut self.ids[self.len..self.len + wanted]
    }

    #[inline(never)]
    fn make_room(&mut self, wanted: usize) {
        if self.len + BLOCK > self.marked + MOST_WAITING {
            self.mark_waiting();
        }
        if self.len + wanted > self.ids.len() {
            self.ids.resize(self.len + wanted + self.len.min(MOST_WAITING), Id(0));
        }
    }

    #[inline(never)]
    fn insert_many(&mut self, set: View) {
        match (set, set.as_slice()) {
            (_, Some(ids)) if self.len == 0 || ids.len() <= BLOCK => {
                self.room(ids.len()).copy_from_slice(ids);
                self.len += ids.len();
            }
            (_, Some(ids @ &[first, .., last])) => {
                self.mark_waiting();
                self.marks.cover_amply(words_of(first, last));
                self.room(ids.len());
                let (mut len, mut marks, slots) = (self.len, self.marks.marker(), self.ids.as_mut_slice());
                for &id in ids {
                    slots[len] = id;
                    len += usize::from(marks(id));
                }
                (self.marked, self.len) = (len, len);
            }
            (View::Bits(bits), _) => {
                self.mark_waiting();
                self.room(bits.len());
                let range = bits.span.range();
                self.marks.cover_amply(range.clone());
                for ((at, word), bits) in range.clone().zip(self.marks.slice_mut(range)).zip(&bits.span.words)
                {
                    for id in ids_of(at, bits & !*word) {
                        self.ids[self.len] = id;
                        self.len += 1;
                    }
                    *word |= bits;
                }
                self.marked = self.len;
            }
            _ => set.for_each(|id, _| self.insert(id)),
        }
    }

    #[inline(never)]
    fn overlay(&mut self, bits: &Bits) {
        self.marks.cover(bits.span.range(), 0);
        self.marks
            .slice_mut(bits.span.range())
            .iter_mut()
            .zip(&bits.span.words)
            .for_each(|(word, bits)| *word |= bits);
        self.has_unlisted = true;
    }

    #[inline]
    fn mark_waiting(&mut self) {
        if self.marked == self.len {
            return;
        }
        let waiting = &mut self.ids[self.marked..self.len];
        let (low, high) = bounds(waiting.iter().copied());
        self.marks.cover_amply(words_of(Id(low), Id(high)));
        self.len = self.marked + retain(waiting, self.marks.marker());
        self.marked = self.len;
    }

    fn subtract(&mut self, except: View) {
        let Pool { marks, ids, len, .. } = self;
        match (except, except.as_slice()) {
            (_, Some([])) => return,
            (_, Some(ids)) if self.has_unlisted || ids.len() <= 16 * *len => {
                ids.iter().for_each(|&id| marks.remove(id))
            }
            (View::Bits(bits), _) if self.has_unlisted || marks.words.len() <= *len => {
                marks.range().zip(&mut marks.words).for_each(|(at, word)| *word &= !bits.span.word(at));
            }
            _ if self.has_unlisted => except.for_each(|id, _| marks.remove(id)),
            _ => {
                ids[..*len].iter().filter(|&&id| except.child(id).is_some()).for_each(|&id| marks.remove(id))
            }
        }
        *len = retain(&mut ids[..*len], |id| marks.word(word_of(id)) & bit_of(id) != 0);
    }

    /// Moves the marks into `ids`, in order.
    fn list_marks(&mut self) {
        self.ids.clear();
        for (at, word) in self.marks.range().zip(&mut self.marks.words).filter(|(_, word)| **word != 0) {
            ids_of(at, std::mem::take(word)).for_each(|id| self.ids.push(id));
        }
        self.len = self.ids.len();
    }
}
