//! Finds a table's header among its first rows.

use super::sample::{Row, Sample};
use crate::files::import::flaw::Flaw;
use crate::files::spelling::is_missing_mark;

impl Sample<'_> {
    /// How many rows above the header are plainly a title or notes.
    pub fn title_rows(&self) -> usize {
        let rows = &self.rows;
        let widest = rows.iter().map(|row| row.filled().count()).max().unwrap_or(0);
        if widest == 1 {
            return usize::from(rows.get(1).is_some_and(|row| row.follows_blank) && self.heads_numbers(1));
        }
        let is_comment = |row: &Row| row.cells[0].text.starts_with('#');
        let width = rows.last().map_or(0, |row| row.cells.len());
        let is_note = |row: &Row| row.filled().count() <= 1 || is_comment(row) && row.cells.len() != width;
        // Notes of several cells, such as `Exported:,2026-03-01`, need a blank row below them.
        let below_notes = (1..rows.len()).find(|&at| rows[at].follows_blank).filter(|&at| {
            rows[..at]
                .iter()
                .all(|note| note.filled().count() < rows[at].filled().count() && self.is_narrow(note, at))
        });
        let start = below_notes.unwrap_or(0);
        let Some(top) = (start..rows.len()).find(|&at| !is_note(&rows[at])).filter(|&top| top > 0) else {
            return 0;
        };

        let (notes, header) = (&rows[..top], &rows[top]);
        let first = header.filled().next().map_or(0, |(column, _)| column);
        // `,name` is a header whose first column has no name.
        let lacks_first_name = header.cells.len() == 2 && notes[0].filled().any(|(column, _)| column > first);
        let is_even = rows[top..].iter().all(|row| row.cells.len() == header.cells.len());
        let is_set_apart = header.follows_blank
            || header.filled().count() > 2 && is_even
            || notes.iter().any(|note| is_comment(note) || note.filled().any(|(_, text)| text.contains(' ')));
        let is_header = !header.is_number(first) && !lacks_first_name;
        if is_header && (is_set_apart && !self.is_like_next(top) || self.heads_numbers(top)) {
            top
        } else {
            0
        }
    }

    /// Refuses a header that is only the upper of two.
    pub fn check_header(&self, top: usize) -> Result<(), Flaw> {
        let (header, Some(next)) = (&self.rows[top], self.rows.get(top + 1)) else { return Ok(()) };
        let is_unnamed = |column: usize| header.cells.get(column).is_some_and(|cell| cell.text.is_empty());
        let is_title =
            header.filled().count() == 1 && next.filled().all(|(column, _)| !next.is_number(column));
        if next.filled().any(|(column, _)| column > 0 && is_unnamed(column))
            && (is_title || self.heads_numbers(top + 1))
        {
            return Err(Flaw::new(
                header.at,
                "the header is ambiguous: this row has gaps, and the next looks like a header too",
                "name each column in one row, or pass over the lines above the header, as in `with skip: 1`",
            ));
        }
        Ok(())
    }

    /// Whether `note` stops short of the last column of the row `at`.
    fn is_narrow(&self, note: &Row, at: usize) -> bool {
        let last = |row: &Row| row.filled().last().map(|(column, _)| column);
        last(note) < last(&self.rows[at])
    }

    /// Whether the row `at` is all words, and one of them has numbers below it.
    pub fn heads_numbers(&self, at: usize) -> bool {
        let Some(row) = self.rows.get(at) else { return false };
        row.filled().all(|(column, text)| !row.is_number(column) && !is_missing_mark(text))
            && row.filled().any(|(column, _)| self.is_mostly_numbers(column, at + 1))
    }

    /// Whether most cells of `column` are numbers, from the row `from` on.
    pub fn is_mostly_numbers(&self, column: usize, from: usize) -> bool {
        let rows = &self.rows[from..];
        2 * rows.iter().filter(|row| row.is_number(column)).count() > rows.len()
    }

    /// Whether the row `at` repeats a cell of the one below it, as data does and a header does not.
    fn is_like_next(&self, at: usize) -> bool {
        let Some(next) = self.rows.get(at + 1) else { return !self.rows[at].follows_blank };
        self.rows[at]
            .filled()
            .any(|(column, text)| next.cells.get(column).is_some_and(|cell| cell.text == text))
    }
}
