//! Bitmaps over a span of ids.

use super::ones;
use crate::value::Id;
use std::ops::{Range, RangeInclusive};

/// Words of bits that start anywhere in the range of ids.
#[derive(Clone, Default)]
pub(super) struct Span {
    first: u32,
    pub words: Vec<u64>,
}

impl Span {
    #[inline]
    pub fn word(&self, at: u32) -> u64 {
        self.words.get(at.wrapping_sub(self.first) as usize).copied().unwrap_or(0)
    }

    pub fn range(&self) -> Range<u32> {
        self.first..self.first + self.words.len() as u32
    }

    #[inline]
    pub fn cover(&mut self, words: Range<u32>, slack: u32) {
        if words.start < self.first || words.end > self.range().end {
            self.grow(words, slack);
        }
    }

    /// Leaves room to grow, as suits scratch.
    #[inline]
    pub fn cover_amply(&mut self, words: Range<u32>) {
        self.cover(words, self.words.len() as u32 / 4);
    }

    /// How many words it would have if it covered these too.
    #[inline]
    pub fn words_with(&self, other: Range<u32>) -> usize {
        let own = if self.words.is_empty() { other.clone() } else { self.range() };
        (own.end.max(other.end) - own.start.min(other.start)) as usize
    }

    /// Sets the bit of a covered id, and tells whether it was clear.
    #[inline(always)]
    pub fn marker(&mut self) -> impl FnMut(Id) -> bool {
        let (first, words) = (self.first, self.words.as_mut_slice());
        move |id| {
            let word = &mut words[(word_of(id) - first) as usize];
            std::mem::replace(word, *word | bit_of(id)) & bit_of(id) == 0
        }
    }

    #[inline]
    pub fn remove(&mut self, id: Id) {
        if let Some(word) = self.words.get_mut(word_of(id).wrapping_sub(self.first) as usize) {
            *word &= !bit_of(id);
        }
    }

    #[cold]
    fn grow(&mut self, wanted: Range<u32>, slack: u32) {
        let old = if self.words.is_empty() { wanted.start..wanted.start } else { self.range() };
        let start = if wanted.start < old.start { wanted.start.saturating_sub(slack) } else { old.start };
        let end = if wanted.end > old.end { wanted.end + slack } else { old.end };
        let mut words = vec![0; (end - start) as usize];
        words[(old.start - start) as usize..][..old.len()].copy_from_slice(&self.words);
        *self = Span { first: start, words };
    }

    pub fn slice_mut(&mut self, words: Range<u32>) -> &mut [u64] {
        &mut self.words[(words.start - self.first) as usize..(words.end - self.first) as usize]
    }

    #[inline]
    pub fn word_mut(&mut self, id: Id) -> &mut u64 {
        &mut self.words[(word_of(id) - self.first) as usize]
    }
}

#[inline]
pub(super) fn word_of(id: Id) -> u32 {
    id.0 >> 6
}

#[inline]
pub(super) fn bit_of(id: Id) -> u64 {
    1 << (id.0 & 63)
}

#[inline]
pub(super) fn words_of(first: Id, last: Id) -> Range<u32> {
    word_of(first)..word_of(last) + 1
}

#[inline]
pub(super) fn ids_of(word: u32, bits: u64) -> impl Iterator<Item = Id> {
    ones(bits).map(move |bit| Id(word << 6 | bit))
}

/// A dense set.
#[derive(Clone)]
pub struct Bits {
    pub(super) span: Span,
    len: usize,
}

impl Bits {
    /// A bitmap is chosen where it is smaller than an array and, as it changes in place, for a long array
    /// where it is not much larger.
    pub(super) fn suits(len: usize, first: Id, last: Id) -> bool {
        Bits::suits_words(len, words_of(first, last).len())
    }

    fn suits_words(len: usize, words: usize) -> bool {
        (len > 32 && len >= 2 * words) || (len > 4096 && 4 * len >= words)
    }

    /// How many ids both have.
    pub fn count_shared(&self, other: &Bits) -> usize {
        let words = self.span.range().zip(&self.span.words);
        words.map(|(at, word)| (word & other.span.word(at)).count_ones() as usize).sum()
    }

    pub(super) fn from_sorted(ids: &[Id]) -> Bits {
        let mut bits = Bits { span: Span::default(), len: 0 };
        bits.insert_sorted(ids);
        bits
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn contains(&self, id: Id) -> bool {
        self.span.word(word_of(id)) & bit_of(id) != 0
    }

    /// The ids from `start` on.
    #[inline]
    pub fn iter_from(&self, start: Id) -> impl Iterator<Item = Id> + '_ {
        let mut at = word_of(start).max(self.span.first);
        let mut bits =
            self.span.word(at) & if at == word_of(start) { !(bit_of(start) - 1) } else { u64::MAX };
        std::iter::from_fn(move || {
            while bits == 0 {
                at += 1;
                bits = *self.span.words.get((at - self.span.first) as usize)?;
            }
            let id = Id(at << 6 | bits.trailing_zeros());
            bits &= bits - 1;
            Some(id)
        })
    }

    /// Whether it stays dense enough with `more` ids in this range. The slack keeps a set from flapping.
    pub(super) fn has_room(&self, more: usize, ids: Option<RangeInclusive<Id>>) -> bool {
        let other = ids.map_or(self.span.range(), |ids| words_of(*ids.start(), *ids.end()));
        Bits::suits_words(2 * (self.len + more), self.span.words_with(other))
    }

    /// Moves scratch marks into a bitmap, if that is the form for them.
    pub(super) fn take_if_dense(marks: &mut Span) -> Option<Bits> {
        let is_set = |&word: &u64| word != 0;
        let (start, end) = (marks.words.iter().position(is_set)?, marks.words.iter().rposition(is_set)?);
        let words = &mut marks.words[start..=end];
        let len = words.iter().map(|word| word.count_ones() as usize).sum();
        Bits::suits_words(len, words.len()).then_some(())?;
        let span = Span { first: marks.first + start as u32, words: words.to_vec() };
        words.fill(0);
        Some(Bits { span, len })
    }

    pub(super) fn bounds(&self) -> RangeInclusive<Id> {
        let words = self.span.range();
        Id(words.start << 6)..=Id((words.end << 6) - 1)
    }

    pub(super) fn insert_sorted(&mut self, ids: &[Id]) {
        let (Some(&first), Some(&last)) = (ids.first(), ids.last()) else { return };
        self.span.cover(words_of(first, last), self.span.words.len() as u32 / 16);
        let mut mark = self.span.marker();
        self.len += ids.iter().filter(|&&id| mark(id)).count();
    }

    pub(super) fn remove_each(&mut self, ids: &[Id]) {
        for &id in ids {
            if self.contains(id) {
                *self.span.word_mut(id) &= !bit_of(id);
                self.len -= 1;
            }
        }
    }

    pub(super) fn insert_all(&mut self, other: &Bits) {
        self.span.cover(other.span.range(), 0);
        for (word, bits) in self.span.slice_mut(other.span.range()).iter_mut().zip(&other.span.words) {
            self.len += (bits & !*word).count_ones() as usize;
            *word |= bits;
        }
    }

    pub(super) fn remove_all(&mut self, other: &Bits) {
        for (at, word) in self.span.range().zip(&mut self.span.words) {
            self.len -= (*word & other.span.word(at)).count_ones() as usize;
            *word &= !other.span.word(at);
        }
    }
}
