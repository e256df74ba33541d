//! Bitmaps over a span of ids: one form to store, and one to work in.

use super::{View, ones, retain};
use crate::value::Id;
use std::ops::{Range, RangeInclusive};

/// Words of bits that start anywhere in the range of ids.
#[derive(Clone, Default)]
struct Span {
    first: u32,
    words: Vec<u64>,
}

impl Span {
    #[inline]
    fn word(&self, at: u32) -> u64 {
        self.words.get(at.wrapping_sub(self.first) as usize).copied().unwrap_or(0)
    }

    fn range(&self) -> Range<u32> {
        self.first..self.first + self.words.len() as u32
    }

    #[inline]
    fn cover(&mut self, words: Range<u32>, slack: u32) {
        if words.start < self.first || words.end > self.range().end {
            self.grow(words, slack);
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

    fn slice_mut(&mut self, words: Range<u32>) -> &mut [u64] {
        &mut self.words[(words.start - self.first) as usize..(words.end - self.first) as usize]
    }

    #[inline]
    fn word_mut(&mut self, id: Id) -> &mut u64 {
        &mut self.words[(word_of(id) - self.first) as usize]
    }
}

#[inline]
fn word_of(id: Id) -> u32 {
    id.0 >> 6
}

#[inline]
fn bit_of(id: Id) -> u64 {
    1 << (id.0 & 63)
}

#[inline]
fn words_of(first: Id, last: Id) -> Range<u32> {
    word_of(first)..word_of(last) + 1
}

#[inline]
fn ids_of(word: u32, bits: u64) -> impl Iterator<Item = Id> {
    ones(bits).map(move |bit| Id(word << 6 | bit))
}

/// A dense set.
#[derive(Clone)]
pub struct Bits {
    span: Span,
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
        let skipped = word_of(start).saturating_sub(self.span.first) as usize;
        let words = self.span.range().zip(&self.span.words).skip(skipped);
        words.flat_map(move |(at, &bits)| {
            ids_of(at, if at == word_of(start) { bits & !(bit_of(start) - 1) } else { bits })
        })
    }

    /// Whether it stays dense enough with `more` ids in this range. The slack keeps a set from flapping.
    pub(super) fn has_room(&self, more: usize, ids: Option<RangeInclusive<Id>>) -> bool {
        let own = self.span.range();
        let other = ids.map_or(own.clone(), |ids| words_of(*ids.start(), *ids.end()));
        Bits::suits_words(
            2 * (self.len + more),
            (own.end.max(other.end) - own.start.min(other.start)) as usize,
        )
    }

    pub(super) fn bounds(&self) -> RangeInclusive<Id> {
        let words = self.span.range();
        Id(words.start << 6)..=Id((words.end << 6) - 1)
    }

    pub(super) fn insert_sorted(&mut self, ids: &[Id]) {
        let (Some(&first), Some(&last)) = (ids.first(), ids.last()) else { return };
        self.span.cover(words_of(first, last), self.span.words.len() as u32 / 16);
        for &id in ids {
            let word = self.span.word_mut(id);
            self.len += usize::from(*word & bit_of(id) == 0);
            *word |= bit_of(id);
        }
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

/// A scratch set. Emptying it costs what it holds, not what it spans.
#[derive(Default)]
pub struct Marks {
    span: Span,
}

impl Marks {
    #[inline]
    pub fn contains(&self, id: Id) -> bool {
        self.span.word(word_of(id)) & bit_of(id) != 0
    }

    /// Whether it was new.
    #[inline]
    pub fn insert(&mut self, id: Id) -> bool {
        self.cover(words_of(id, id));
        let word = self.span.word_mut(id);
        let is_new = *word & bit_of(id) == 0;
        *word |= bit_of(id);
        is_new
    }

    /// Marks the ids that come next in `set`, and appends those that were new to `fresh`.
    #[inline]
    pub fn insert_all(&mut self, set: View, fresh: &mut Vec<Id>) {
        match (set, set.as_slice()) {
            (_, Some(ids)) => self.insert_sorted(ids, fresh),
            (View::Bits(bits), _) => self.insert_bits(bits, fresh),
            _ => self.insert_keys(set, fresh),
        }
    }

    /// Takes what comes next in `set` out of itself and out of `ids`, which are all that it holds.
    pub fn subtract(&mut self, ids: &mut Vec<Id>, set: View) {
        match (set, set.as_slice()) {
            (_, Some([])) => return,
            (_, Some(others)) if others.len() <= 16 * ids.len() => {
                others.iter().for_each(|&id| self.remove(id))
            }
            (View::Bits(bits), _) if bits.span.words.len() <= ids.len() => {
                self.cover(bits.span.range());
                self.span
                    .slice_mut(bits.span.range())
                    .iter_mut()
                    .zip(&bits.span.words)
                    .for_each(|(word, bits)| *word &= !bits);
            }
            _ => ids.iter().filter(|&&id| set.child(id).is_some()).for_each(|&id| self.remove(id)),
        }
        retain(ids, |id| self.contains(id));
    }

    #[inline]
    fn remove(&mut self, id: Id) {
        if let Some(word) = self.span.words.get_mut(word_of(id).wrapping_sub(self.span.first) as usize) {
            *word &= !bit_of(id);
        }
    }

    #[inline(never)]
    fn insert_keys(&mut self, set: View, fresh: &mut Vec<Id>) {
        set.for_each(|id, _| fresh.extend(self.insert(id).then_some(id)));
    }

    #[inline]
    fn insert_sorted(&mut self, ids: &[Id], fresh: &mut Vec<Id>) {
        let (Some(&first), Some(&last)) = (ids.first(), ids.last()) else { return };
        self.cover(words_of(first, last));
        let mut len = fresh.len();
        fresh.resize(len + ids.len(), Id(0));
        let (Span { first, words }, slots) = (&mut self.span, fresh.as_mut_slice());
        // Whether an id is new is unpredictable, so this stores it either way rather than branch.
        for &id in ids {
            let word = &mut words[(word_of(id) - *first) as usize];
            slots[len] = id;
            len += usize::from(*word & bit_of(id) == 0);
            *word |= bit_of(id);
        }
        fresh.truncate(len);
    }

    #[inline(never)]
    fn insert_bits(&mut self, bits: &Bits, fresh: &mut Vec<Id>) {
        let range = bits.span.range();
        self.cover(range.clone());
        for ((at, word), bits) in range.clone().zip(self.span.slice_mut(range)).zip(&bits.span.words) {
            fresh.extend(ids_of(at, bits & !*word));
            *word |= bits;
        }
    }

    /// Unmarks all that is near these ids, which empties it if they are all that it holds.
    #[inline]
    fn wipe(&mut self, ids: &[Id]) {
        if ids.len() > self.span.words.len() / 4 {
            return self.span.words.fill(0);
        }
        ids.iter().for_each(|&id| *self.span.word_mut(id) = 0);
    }

    /// Empties it, and sorts `ids`, which are all that it holds.
    pub fn wipe_sorting(&mut self, ids: &mut Vec<Id>) {
        if ids.len() * 16 < self.span.words.len() {
            self.wipe(ids);
            return ids.sort_unstable();
        }
        ids.clear();
        for (at, word) in self.span.range().zip(&mut self.span.words) {
            ids.extend(ids_of(at, std::mem::take(word)));
        }
    }

    /// Empties it into a bitmap, if the `len` ids that it holds are dense in all that it spans.
    pub fn take_dense(&mut self, len: usize) -> Option<Bits> {
        Bits::suits_words(len, self.span.words.len()).then_some(())?;
        let words = &self.span.words;
        let (start, end) =
            (words.iter().position(|&word| word != 0)?, words.iter().rposition(|&word| word != 0)?);
        let span = Span { first: self.span.first + start as u32, words: words[start..=end].to_vec() };
        self.span.words.fill(0);
        Some(Bits { span, len })
    }

    #[inline]
    fn cover(&mut self, words: Range<u32>) {
        self.span.cover(words, self.span.words.len() as u32 / 4);
    }
}
