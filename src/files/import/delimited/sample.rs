//! A file's first rows, and the separator that they show.

use super::scan::{Dialect, Halt, Scanner, is_break};
use crate::files::import::cells::Cell;
use crate::files::spelling::{SEPARATORS, is_number};

/// How many rows the layout of a file is judged by.
pub(super) const SAMPLE_ROWS: usize = 40;

pub(super) struct Row<'a> {
    pub at: usize,
    pub end: usize,
    pub cells: Vec<Cell<'a>>,
    pub follows_blank: bool,
}

impl Row<'_> {
    /// The cells that are not empty, with their positions.
    pub fn filled(&self) -> impl Iterator<Item = (usize, &str)> {
        self.cells.iter().map(|cell| &*cell.text).enumerate().filter(|(_, text)| !text.is_empty())
    }

    pub fn is_number(&self, column: usize) -> bool {
        self.cells.get(column).is_some_and(|cell| is_number(&cell.text))
    }
}

/// The first rows that are not blank, and what stopped them short, if anything did.
pub(super) struct Sample<'a> {
    pub dialect: Dialect,
    pub rows: Vec<Row<'a>>,
    pub halt: Option<Halt>,
}

impl<'a> Sample<'a> {
    pub fn new(text: &'a str, at: usize, dialect: Dialect) -> Self {
        let mut scanner = Scanner { text, at, dialect };
        let (mut rows, mut follows_blank) = (Vec::new(), false);
        while scanner.at < text.len() && rows.len() < SAMPLE_ROWS {
            let at = scanner.at;
            if is_break(scanner.byte(at)) {
                follows_blank |= !text.as_bytes()[..=at].ends_with(b"\r\n");
                scanner.at += 1;
                continue;
            }
            let cells = match scanner.row() {
                Ok(cells) => cells,
                Err(halt) => return Sample { dialect, rows, halt: Some(halt) },
            };
            let is_blank = match &cells[..] {
                [_, _, ..] if dialect.keeps_spaces => false,
                _ => cells.iter().all(|cell| cell.text.is_empty() && !cell.is_quoted),
            };
            if is_blank {
                follows_blank = true;
            } else {
                let follows_blank = std::mem::take(&mut follows_blank);
                rows.push(Row { at, end: scanner.at.min(text.len()), cells, follows_blank });
            }
        }
        Sample { dialect, rows, halt: None }
    }

    /// The sample by the separator that splits the rows most evenly. The extension's has the benefit of doubt.
    pub fn sniff(self, text: &'a str, at: usize, has_header: bool) -> Self {
        let usual = self.dialect.delimiter;
        if usual == b'\t' && self.rows.iter().any(|row| row.cells.len() > 1) {
            return self;
        }
        let mut best = self;
        for delimiter in
            SEPARATORS.into_iter().filter(|&other| other != usual && text.contains(char::from(other)))
        {
            let rival = Sample::new(text, at, Dialect { delimiter, ..best.dialect });
            let (even, to_beat) = (rival.even_rows(), best.even_rows());
            let wins = match delimiter {
                _ if rival.has_stray_quotes() && !best.has_stray_quotes() => false,
                _ if even != to_beat => even > to_beat,
                b'\t' => !rival.rows.iter().all(|row| row.cells[0].text.ends_with(',')),
                b';' => {
                    best.dialect.delimiter == b','
                        && (best.has_stray_quotes() || rival.has_only_decimal_commas())
                }
                _ => false,
            };
            if wins && rival.is_table(has_header) {
                best = rival;
            }
        }
        best
    }

    /// The word behind each of a column's numbers from the row `first` on, and where it starts to be so.
    pub fn unit_of(&self, column: usize, first: usize) -> Option<(usize, &str)> {
        let cells = self.rows.iter().skip(first).filter_map(|row| row.cells.get(column));
        let mut units = cells.filter(|cell| !cell.text.is_empty()).map(|cell| {
            let number = cell.text.trim_end_matches(|c: char| c.is_alphabetic() || "°²³/".contains(c));
            (cell.at, Some(&cell.text[number.len()..]).filter(|unit| !unit.is_empty() && is_number(number)))
        });
        let ((at, unit), (_, second)) = (units.next()?, units.next()?);
        (unit == second && units.all(|(_, other)| other == unit)).then_some((at, unit?))
    }

    /// How many rows have the commonest width above one.
    fn even_rows(&self) -> usize {
        let widths = || self.rows.iter().map(|row| row.cells.len()).filter(|&width| width > 1);
        widths().map(|width| widths().filter(|&other| other == width).count()).max().unwrap_or(0)
    }

    /// Whether this is more likely a table than one column of text that holds the separator.
    fn is_table(&self, has_header: bool) -> bool {
        let top = if has_header { self.title_rows() } else { 0 };
        let rows = &self.rows[top..];
        let split = rows.iter().filter(|row| row.cells.len() > 1).count();
        let is_prose = !has_header
            && self.dialect.delimiter == b','
            && rows.iter().all(|row| {
                row.cells.get(1).is_some_and(|next| next.at > row.at + row.cells[0].text.len() + 1)
            });
        rows.first().is_some_and(|row| row.cells.len() > 1) && 2 * split > rows.len() && !is_prose
    }

    fn cells(&self) -> impl Iterator<Item = &Cell<'a>> {
        self.rows.iter().flat_map(|row| &row.cells)
    }

    fn has_stray_quotes(&self) -> bool {
        self.halt.is_some() && self.rows.is_empty()
            || self.cells().any(|cell| !cell.is_quoted && cell.text.contains('"'))
    }

    fn has_only_decimal_commas(&self) -> bool {
        let body = self.rows.iter().skip(usize::from(self.rows.len() > 1)).flat_map(|row| &row.cells);
        body.filter(|cell| cell.text.contains(',')).all(|cell| is_number(&cell.text))
    }
}
