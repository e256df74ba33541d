//! The examples that one search looks at, numbered so that any set of them is a bit set.

use super::cost::Prices;
use crate::engine::Relation;
use crate::error::Result;
use crate::job::Job;
use crate::value::Id;
use fixedbitset::FixedBitSet;
use std::ops::{Add, Sub};

/// The share of all that could still be gained which a pattern is credited with.
const HOPE: f32 = 0.3;

pub type Set = FixedBitSet;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub positive: usize,
    pub negative: usize,
}

pub struct Sample {
    /// Each example after its number. The positive ones come first.
    pub numbered: Relation,
    pub size: Tally,
    pub all: Set,
    pub prices: Prices,
}

/// Some examples that are still to be told apart.
#[derive(Clone)]
pub struct Focus {
    pub examples: Set,
    size: Tally,
    /// Whether the negative ones are to be covered, by a condition that will be negated.
    is_reversed: bool,
}

impl Sample {
    pub fn new(arity: usize, positive: &[Vec<Id>], negative: &[Vec<Id>], job: &Job) -> Result<Sample> {
        let number = |at: usize| Id::inline(at as i64).into_iter();
        let rows = positive.iter().chain(negative).enumerate();
        let rows = rows.flat_map(|(at, row)| number(at).chain(row.iter().copied())).collect();
        let size = Tally { positive: positive.len(), negative: negative.len() };
        let mut all = Set::with_capacity(size.sum());
        all.insert_range(..);
        Ok(Sample {
            numbered: Relation::from_rows(arity + 1, vec![rows], job)?,
            size,
            all,
            prices: Prices::new(size),
        })
    }

    pub fn none(&self) -> Set {
        Set::with_capacity(self.size.sum())
    }

    /// The work of one [`tally`](Self::tally).
    pub fn tally_work(&self) -> u64 {
        12 + 2 * self.all.as_slice().len() as u64
    }

    /// Counts the examples that are in both.
    #[inline]
    pub fn tally(&self, one: &Set, other: &Set) -> Tally {
        let (one, other) = (one.as_slice(), other.as_slice());
        let count = |one: &[usize], other: &[usize]| -> usize {
            one.iter().zip(other).map(|(one, other)| (one & other).count_ones() as usize).sum()
        };
        let (word, bit) =
            (self.size.positive / usize::BITS as usize, self.size.positive as u32 % usize::BITS);
        let border =
            one.get(word).map_or(0, |one| (one & other[word] & ((1 << bit) - 1)).count_ones() as usize);
        Tally {
            positive: count(&one[..word], &other[..word]) + border,
            negative: count(&one[word..], &other[word..]) - border,
        }
    }

    pub fn focus(&self, examples: Set, is_reversed: bool) -> Option<Focus> {
        let size = self.tally(&examples, &examples);
        (size.positive > 0 && size.negative > 0).then_some(Focus { examples, size, is_reversed })
    }
}

impl Focus {
    /// How well a condition that covers these of its examples tells them apart, as it is or negated.
    #[inline]
    pub fn gain(&self, covered: Tally, prices: &Prices) -> f32 {
        prices.gain(covered, self.size).max(prices.gain(self.size - covered, self.size))
    }

    /// What a narrower condition may gain. It can only lose examples, so keeping many counts as well.
    #[inline]
    pub fn promise(&self, covered: Tally, prices: &Prices) -> Option<f32> {
        let turn = |it: Tally| {
            if self.is_reversed { Tally { positive: it.negative, negative: it.positive } } else { it }
        };
        let (part, whole) = (turn(covered), turn(self.size));
        let hope = HOPE * part.positive as f32 * prices.surprise(whole);
        (part.positive > 0).then(|| prices.gain(part, whole) + hope)
    }
}

impl Tally {
    pub fn sum(self) -> usize {
        self.positive + self.negative
    }

    /// Of the examples that should be covered and those that should not, how many are wrong if these are.
    pub fn mistakes(self, all: Tally) -> usize {
        all.positive - self.positive + self.negative
    }
}

impl Add for Tally {
    type Output = Tally;

    fn add(self, other: Tally) -> Tally {
        Tally { positive: self.positive + other.positive, negative: self.negative + other.negative }
    }
}

impl Sub for Tally {
    type Output = Tally;

    fn sub(self, other: Tally) -> Tally {
        Tally { positive: self.positive - other.positive, negative: self.negative - other.negative }
    }
}
