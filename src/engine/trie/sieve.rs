//! Intersects many sets with one that stays the same.

use super::View;
use super::bits::{Span, bit_of, word_of, words_of};
use crate::value::Id;

/// Testing an id's bit is about this many times quicker than searching for it.
const GAIN: usize = 12;

#[derive(Default)]
pub struct Sieve<'a> {
    ids: &'a [Id],
    /// They are marked the second time that they are used.
    is_marked: bool,
    marks: Span,
}

impl<'a> Sieve<'a> {
    /// Puts in `shared` the ids that both have next. False, and nothing is done, if another way is quicker.
    #[inline]
    pub fn intersect(&mut self, steady: View<'a>, other: View, shared: &mut Vec<Id>) -> bool {
        let (Some(ids @ [first, ..]), Some(other)) = (steady.as_slice(), other.as_slice()) else {
            return false;
        };
        if !std::ptr::eq(ids, self.ids) {
            if std::mem::take(&mut self.is_marked) {
                self.ids.iter().for_each(|&id| *self.marks.word_mut(id) = 0);
            }
            self.ids = ids;
            return false;
        }
        if other.len() > GAIN * ids.len() {
            return false;
        }
        if !std::mem::replace(&mut self.is_marked, true) {
            self.marks.cover_amply(words_of(*first, ids[ids.len() - 1]));
            ids.iter().for_each(|&id| *self.marks.word_mut(id) |= bit_of(id));
        }
        shared.extend(other.iter().filter(|&&id| self.marks.word(word_of(id)) & bit_of(id) != 0));
        true
    }
}
