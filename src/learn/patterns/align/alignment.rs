//! Stored patterns, arranged so that they merge into one sequence.

use super::super::{Patterns, Symbol};
use std::hash::BuildHasher;

#[derive(Clone, Copy, Hash)]
pub struct Column {
    pub symbol: Symbol,
    /// The position in the new pattern that it matches.
    pub hit: Option<u32>,
    /// How many stored patterns have a symbol here.
    pub rows: u32,
}

impl Column {
    pub fn is_unmatched(&self) -> bool {
        self.rows == 1 && self.hit.is_none()
    }
}

/// Any two neighbouring columns are in one row, so the rows allow no other order.
#[derive(Clone, Default)]
pub struct Alignment {
    pub columns: Vec<Column>,
    /// The pattern in each row.
    pub patterns: Vec<usize>,
    /// The column of each symbol, row after row.
    cells: Vec<usize>,
}

/// Two neighbouring hits, or a hit and an end, and what lies between them.
pub struct Gap {
    pub columns: std::ops::Range<usize>,
    pub new: std::ops::Range<usize>,
}

impl Alignment {
    /// Each row's pattern and columns.
    pub fn rows<'a>(&'a self, stored: &'a Patterns) -> impl Iterator<Item = (usize, &'a [usize])> {
        self.patterns.iter().scan(&self.cells[..], |rest, &pattern| {
            Some((pattern, rest.split_off(..stored.get(pattern).len())?))
        })
    }

    /// Adds a row, whose symbols each join a column or get one of their own. Also gives those fresh columns.
    pub fn with_row(
        &self,
        pattern: usize,
        symbols: &[Symbol],
        joins: &[Option<usize>],
    ) -> (Self, Vec<usize>) {
        let mut columns = Vec::with_capacity(self.columns.len() + symbols.len());
        let (mut moved, mut row, mut fresh) =
            (Vec::with_capacity(self.columns.len()), Vec::new(), Vec::new());
        let mut copy_until = |end: usize, columns: &mut Vec<Column>| {
            let start = moved.len();
            moved.extend(columns.len()..columns.len() + end - start);
            columns.extend(&self.columns[start..end]);
        };
        for (&symbol, join) in symbols.iter().zip(joins) {
            if let Some(column) = join {
                copy_until(column + 1, &mut columns);
            } else {
                fresh.push(columns.len());
                columns.push(Column { symbol, hit: None, rows: 0 });
            }
            let last = columns.len() - 1;
            columns[last].rows += 1;
            row.push(last);
        }
        copy_until(self.columns.len(), &mut columns);
        let cells = self.cells.iter().map(|&column| moved[column]).chain(row).collect();
        (Alignment { columns, patterns: [&self.patterns[..], &[pattern]].concat(), cells }, fresh)
    }

    /// Puts the narrowest rows first, so that words come before the phrases that hold them.
    pub fn with_rows_sorted(&self, stored: &Patterns) -> Self {
        let mut rows: Vec<_> = self.rows(stored).collect();
        rows.sort_by_key(|&(pattern, cells)| (cells[cells.len() - 1] - cells[0], cells, pattern));
        let (patterns, cells): (_, Vec<_>) = rows.into_iter().unzip();
        Alignment { columns: self.columns.clone(), patterns, cells: cells.concat() }
    }

    /// One more than there are hits, for a new pattern of this length.
    pub fn gaps(&self, length: usize) -> impl Iterator<Item = Gap> {
        let hits = self.columns.iter().enumerate().filter_map(|(at, it)| Some((at, it.hit? as usize)));
        hits.chain([(self.columns.len(), length)]).scan((0, 0), |start, (column, position)| {
            let gap = Gap { columns: start.0..column, new: start.1..position };
            *start = (column + 1, position + 1);
            Some(gap)
        })
    }

    /// The positions in the new pattern that are matched.
    pub fn hits(&self) -> impl Iterator<Item = u32> {
        self.columns.iter().filter_map(|column| column.hit)
    }

    pub fn unified(&self) -> impl Iterator<Item = Symbol> {
        self.columns.iter().map(|column| column.symbol)
    }

    pub fn code(&self) -> impl Iterator<Item = Symbol> {
        self.columns.iter().filter(|column| column.is_unmatched()).map(|column| column.symbol)
    }

    pub fn inferred(&self) -> impl Iterator<Item = Symbol> {
        self.columns.iter().filter(|column| column.hit.is_none()).map(|column| column.symbol)
    }

    pub fn sorted_patterns(&self) -> Vec<usize> {
        let mut patterns = self.patterns.clone();
        patterns.sort_unstable();
        patterns
    }

    /// The same in whatever order the rows were added.
    pub fn digest(&self) -> u64 {
        foldhash::quality::FixedState::default().hash_one((&self.columns, self.sorted_patterns()))
    }
}
