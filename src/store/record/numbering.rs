//! Numbers the values that a commit mentions, so that each is written once and no dictionary id is.

use crate::value::Id;
use hashbrown::HashMap;

/// Which of 64 neighbouring dictionary entries occur, and how many occur before them.
#[derive(Clone, Copy, Default)]
struct Word {
    occurring: u64,
    before: u32,
}

/// A sparse bitmap with ranks: its size follows the commit and not the dictionary.
#[derive(Default)]
pub struct Numbering {
    words: HashMap<u32, Word>,
}

impl Numbering {
    pub fn add(&mut self, ids: &[Id]) {
        for entry in ids.iter().filter_map(|id| id.as_entry()) {
            self.words.entry((entry / 64) as u32).or_default().occurring |= 1 << (entry % 64);
        }
    }

    /// Ends the adding, and lists the values by number.
    pub fn finish(&mut self) -> Vec<Id> {
        let mut words: Vec<_> = self.words.iter_mut().collect();
        words.sort_unstable_by_key(|(at, _)| **at);
        let mut listed = Vec::new();
        for (&at, word) in words {
            word.before = listed.len() as u32;
            let bits = (0..64).filter(|bit| word.occurring >> bit & 1 == 1);
            listed.extend(bits.map(|bit| Id::entry(at as usize * 64 + bit)));
        }
        listed
    }

    /// A small whole number is its own cell; -1, -2, … are the listed values. Cells sort as ids do.
    #[inline]
    pub fn cell(&self, id: Id) -> i64 {
        let Some(entry) = id.as_entry() else { return id.as_inline().unwrap_or_default().into() };
        let word = self.words[&((entry / 64) as u32)];
        -1 - i64::from(word.before + (word.occurring & ((1 << (entry % 64)) - 1)).count_ones())
    }
}
