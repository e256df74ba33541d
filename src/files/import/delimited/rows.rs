//! The inner loop: from rows of text to rows of ids.

use super::Layout;
use super::scan::{Halt, Scanner, is_break, small_number};
use crate::files::import::cells::Cells;
use crate::files::import::flaw::{Flaw, counted, shown};
use crate::files::spelling::NULL_ROW;
use crate::value::{Id, Value};

/// What a run of rows held besides facts.
#[derive(Clone, Copy, Default)]
pub(super) struct Blanks {
    /// How many rows had separators and nothing else.
    pub count: usize,
    pub first: Option<usize>,
}

impl Layout<'_> {
    /// Appends the rows that start before the offset `end`.
    pub(super) fn read_rows(
        &self,
        scanner: &mut Scanner,
        end: usize,
        cells: &mut Cells,
        ids: &mut Vec<Id>,
    ) -> Result<Blanks, Halt> {
        let (arity, mut blanks, mut filled) = (cells.guesses.len(), Blanks::default(), 0);
        // A mark such as `missing: 99` makes digits a null.
        let trusts_digits = !self.style.missing.iter().any(|mark| mark.parse::<u32>().is_ok());
        while scanner.at < end {
            if ids.len() < filled + arity {
                ids.resize(filled + arity.max(1024), Id::NULL);
            }
            let (start, row) = (scanner.at, &mut ids[filled..filled + arity]);
            let first = scanner.byte(start);
            if is_break(first) {
                scanner.at += 1;
            } else if first.is_ascii_alphanumeric() || self.dialect.keeps_spaces {
                self.read_row(scanner, trusts_digits, cells, row)?;
                filled += arity;
            } else if let Some(width) = self.skip_empty(scanner, start) {
                blanks.count += usize::from(width > 1);
                blanks.first = blanks.first.or((width > 1).then_some(cells.start + start));
            } else if scanner.text[start..].starts_with(NULL_ROW)
                && self.skip_empty(scanner, start + NULL_ROW.len()).is_some()
            {
                for &slot in self.slots.iter().flatten() {
                    row[slot] = cells.store(slot, &Value::Null, start)?;
                }
                filled += arity;
            } else {
                self.read_row(scanner, trusts_digits, cells, row)?;
                filled += arity;
            }
        }
        ids.truncate(filled);
        Ok(blanks)
    }

    #[inline(always)]
    fn read_row(
        &self,
        scanner: &mut Scanner,
        trusts_digits: bool,
        cells: &mut Cells,
        row: &mut [Id],
    ) -> Result<(), Halt> {
        let (bytes, start, delimiter) = (scanner.text.as_bytes(), scanner.at, self.dialect.delimiter);
        let (mut at, mut goes_on) = (start, true);
        for (count, &slot) in self.slots.iter().enumerate() {
            if !goes_on {
                return Err(self.ragged(start, count).into());
            }
            if let Some(slot) = slot
                && trusts_digits
                && cells.takes_digits(slot)
                && let Some((id, end)) = small_number(bytes, at)
                && let Some(&next) = bytes.get(end)
                && (next == delimiter || is_break(next))
            {
                (row[slot], at, goes_on) = (id, end + 1, next == delimiter);
                continue;
            }
            scanner.at = at;
            goes_on = read_cell(scanner, slot, cells, row)?;
            at = scanner.at;
        }
        scanner.at = at;
        if goes_on {
            let surplus = scanner.row()?;
            if surplus.iter().any(|cell| !cell.text.is_empty()) {
                return Err(self.ragged(start, self.slots.len() + surplus.len()).into());
            }
        }
        Ok(())
    }

    /// Passes over a row that is empty from the offset `at` on, and gives its width.
    fn skip_empty(&self, scanner: &mut Scanner, mut at: usize) -> Option<usize> {
        let mut width = 1;
        while !is_break(scanner.byte(at)) {
            match scanner.byte(at) {
                byte if byte == self.dialect.delimiter => width += 1,
                b' ' | b'\t' => {}
                b'"' if self.style.quotes_all
                    && self.slots.len() > 1
                    && scanner.byte(at + 1) == b'"'
                    && scanner.byte(at + 2) != b'"' =>
                {
                    at += 1
                }
                _ => return None,
            }
            at += 1;
        }
        scanner.at = at + 1;
        Some(width)
    }

    #[cold]
    fn ragged(&self, at: usize, count: usize) -> Flaw {
        let (model, width) = (if self.has_header { "the header" } else { "the first row" }, self.slots.len());
        let help = match (width, count > width) {
            (1, _) => {
                "pass over a title with `with skip: 1`, or put a cell that holds the separator in quotes"
            }
            (_, true) => {
                "put a cell that holds the separator in quotes, or name the separator with `with delimiter:`"
            }
            (_, false) => {
                "give each row all of its cells, even empty ones, and remove lines that are not data"
            }
        };
        Flaw::new(at, format!("this row has {}, but {model} has {width}", counted(count, "cell")), help)
    }
}

/// Tells whether the row goes on.
#[inline(never)]
fn read_cell(
    scanner: &mut Scanner,
    slot: Option<usize>,
    cells: &mut Cells,
    row: &mut [Id],
) -> Result<bool, Halt> {
    let (cell, goes_on) = scanner.cell()?;
    match slot {
        Some(slot) => row[slot] = cells.read(slot, &cell)?,
        None if cell.text.is_empty() => {}
        None => {
            let cause = format!("{} is in a column that has no name", shown(&cell.text));
            return Err(Flaw::new(cell.at, cause, "name the column in the header").into());
        }
    }
    Ok(goes_on)
}
