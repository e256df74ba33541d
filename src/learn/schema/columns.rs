//! Sets of columns, and the dependencies between them.

use std::cmp::Reverse;
use std::ops::{BitAnd, BitOr, Sub};

/// The most columns that a table may have.
pub const WIDEST: usize = 120;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Columns(u128);

/// Rows that agree on the determinant agree on the column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dependency {
    pub determinant: Columns,
    pub column: usize,
}

impl Columns {
    pub const NONE: Columns = Columns(0);
    /// Stands for a column on which no two rows agree, so that a key is whatever determines it.
    pub(super) const IDENTITY: Columns = Columns(1 << WIDEST);

    pub fn one(column: usize) -> Columns {
        Columns(1 << column)
    }

    pub fn first_of(width: usize) -> Columns {
        Columns((1 << width) - 1)
    }

    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn has(self, column: usize) -> bool {
        self.includes(Columns::one(column))
    }

    pub fn includes(self, other: Columns) -> bool {
        other.0 & !self.0 == 0
    }

    pub fn with(self, column: usize) -> Columns {
        self | Columns::one(column)
    }

    pub fn without(self, column: usize) -> Columns {
        self - Columns::one(column)
    }

    /// The set of its first column alone, or the empty one.
    pub(super) fn head(self) -> Columns {
        Columns(self.0 & self.0.wrapping_neg())
    }

    /// The position after its last column.
    pub(super) fn end(self) -> usize {
        (u128::BITS - self.0.leading_zeros()) as usize
    }

    pub fn iter(mut self) -> impl Iterator<Item = usize> + Clone {
        std::iter::from_fn(move || {
            let column = (!self.is_empty()).then(|| self.0.trailing_zeros() as usize);
            self = self - self.head();
            column
        })
    }

    /// Puts sets that start with the same columns side by side, those with earlier columns first.
    pub(super) fn alphabetical(self) -> impl Ord {
        Reverse(self.0.reverse_bits())
    }

    /// Small sets first, and then those with earlier columns.
    pub(super) fn preference(self) -> impl Ord {
        (self.len(), self.alphabetical())
    }

    /// What is left once each column that `is_enough` can do without has been dropped, the last one first.
    pub(super) fn reduced(self, mut is_enough: impl FnMut(Columns) -> bool) -> Columns {
        let fewer =
            |kept: Columns, column| Some(kept.without(column)).filter(|&it| is_enough(it)).unwrap_or(kept);
        (0..self.end()).rev().filter(|&column| self.has(column)).fold(self, fewer)
    }

    /// These columns, and all that they determine.
    pub(super) fn closure(mut self, dependencies: &[Dependency]) -> Columns {
        loop {
            let before = self;
            for dependency in dependencies {
                if self.includes(dependency.determinant) {
                    self = self.with(dependency.column);
                }
            }
            if self == before {
                return self;
            }
        }
    }
}

impl Dependency {
    pub fn each(determinant: Columns, columns: Columns) -> impl Iterator<Item = Dependency> {
        (columns - determinant).iter().map(move |column| Dependency { determinant, column })
    }

    pub(super) fn follows_from(self, dependencies: &[Dependency]) -> bool {
        self.determinant.closure(dependencies).has(self.column)
    }

    pub(super) fn preference(&self) -> impl Ord + use<> {
        (self.determinant.preference(), self.column)
    }

    /// Each determinant with all of its columns. Those with the same determinant are side by side.
    pub fn grouped(dependencies: &[Dependency]) -> impl Iterator<Item = (Columns, Columns)> {
        let groups = dependencies.chunk_by(|a, b| a.determinant == b.determinant);
        groups.map(|group| (group[0].determinant, group.iter().map(|it| it.column).collect()))
    }
}

impl FromIterator<usize> for Columns {
    fn from_iter<I: IntoIterator<Item = usize>>(columns: I) -> Columns {
        columns.into_iter().fold(Columns::NONE, Columns::with)
    }
}

impl BitOr for Columns {
    type Output = Columns;

    fn bitor(self, other: Columns) -> Columns {
        Columns(self.0 | other.0)
    }
}

impl BitAnd for Columns {
    type Output = Columns;

    fn bitand(self, other: Columns) -> Columns {
        Columns(self.0 & other.0)
    }
}

impl Sub for Columns {
    type Output = Columns;

    fn sub(self, other: Columns) -> Columns {
        Columns(self.0 & !other.0)
    }
}
