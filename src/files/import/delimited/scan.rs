//! Splits text into rows and cells.

use crate::files::import::cells::Cell;
use crate::files::import::flaw::Flaw;
use crate::value::Id;

const ONES: u64 = u64::MAX / 0xff;
const MAX_CELLS: usize = 100_000;

#[derive(Clone, Copy)]
pub(super) struct Dialect {
    pub delimiter: u8,
    pub has_quotes: bool,
    /// Whether spaces around a cell, and rows of nothing else, belong to the data.
    pub keeps_spaces: bool,
}

/// Why a row could not be read.
pub(super) enum Halt {
    /// The text ends in the quotes that open at this offset.
    OpenQuote(usize),
    Flaw(Flaw),
}

impl From<Flaw> for Halt {
    fn from(flaw: Flaw) -> Halt {
        Halt::Flaw(flaw)
    }
}

impl From<Halt> for Flaw {
    fn from(halt: Halt) -> Flaw {
        match halt {
            Halt::Flaw(flaw) => flaw,
            Halt::OpenQuote(at) => Flaw::new(
                at,
                "the quote that opens here is never closed",
                "close it, and double each quote inside; if quotes are plain text here, add `with quotes: false`",
            ),
        }
    }
}

/// CR and LF each end a row, so CRLF is a row's end and then an empty row.
#[inline]
pub(super) fn is_break(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

pub(super) struct Scanner<'a> {
    pub text: &'a str,
    pub at: usize,
    pub dialect: Dialect,
}

impl<'a> Scanner<'a> {
    /// Reads a cell and what ends it, and tells whether the row goes on.
    #[inline]
    pub fn cell(&mut self) -> Result<(Cell<'a>, bool), Halt> {
        let start = self.skip_spaces(self.at);
        if self.dialect.has_quotes
            && self.byte(start) == b'"'
            && let Some(cell) = self.quoted(start)?
        {
            return Ok((cell, self.pass_end(self.at)));
        }
        let end = self.cell_end(start);
        let text = &self.text[start..end];
        let text = if self.dialect.keeps_spaces { text } else { text.trim_ascii_end() };
        Ok((Cell { text: text.into(), is_quoted: false, at: start }, self.pass_end(end)))
    }

    /// The rest of the row.
    pub fn row(&mut self) -> Result<Vec<Cell<'a>>, Halt> {
        let (start, mut cells) = (self.at, Vec::new());
        while cells.len() < MAX_CELLS {
            let (cell, goes_on) = self.cell()?;
            cells.push(cell);
            if !goes_on {
                return Ok(cells);
            }
        }
        let cause = format!("this row has more than {MAX_CELLS} cells");
        Err(Flaw::new(start, cause, "put each fact on a line of its own").into())
    }

    /// The end of the text counts as a line's.
    #[inline]
    pub fn byte(&self, at: usize) -> u8 {
        self.text.as_bytes().get(at).copied().unwrap_or(b'\n')
    }

    #[inline]
    fn pass_end(&mut self, end: usize) -> bool {
        self.at = end + 1;
        !is_break(self.byte(end))
    }

    #[inline]
    fn skip_spaces(&self, mut at: usize) -> usize {
        let Dialect { delimiter, keeps_spaces, .. } = self.dialect;
        // Columns that are aligned with spaces have runs of them as their separator.
        while !keeps_spaces && (self.byte(at) == b' ' || self.byte(at) == b'\t' && delimiter != b'\t') {
            at += 1;
        }
        at
    }

    /// Looks at eight bytes at a time, which beats a call to `memchr` on cells of the usual length.
    #[inline]
    fn cell_end(&self, mut at: usize) -> usize {
        while let Some(word) = word_at(self.text.as_bytes(), at) {
            let has = |byte: u8| {
                let zeroed = word ^ (ONES * u64::from(byte));
                zeroed.wrapping_sub(ONES) & !zeroed & (ONES << 7)
            };
            let found = has(self.dialect.delimiter) | has(b'\n') | has(b'\r');
            if found != 0 {
                return at + found.trailing_zeros() as usize / 8;
            }
            at += 8;
        }
        while !self.ends_cell(at) {
            at += 1;
        }
        at
    }

    fn ends_cell(&self, at: usize) -> bool {
        self.byte(at) == self.dialect.delimiter || is_break(self.byte(at))
    }

    /// `None` for a cell like `"Big" Ben`, whose quotes are part of its text.
    fn quoted(&mut self, open: usize) -> Result<Option<Cell<'a>>, Halt> {
        let (mut after, mut has_escapes) = (open + 1, false);
        loop {
            after += 1 + memchr::memchr(b'"', &self.text.as_bytes()[after..]).ok_or(Halt::OpenQuote(open))?;
            if self.byte(after) != b'"' {
                break;
            }
            (after, has_escapes) = (after + 1, true);
        }
        let inner = &self.text[open + 1..after - 1];
        let end = if self.ends_cell(after) { after } else { self.skip_spaces(after) };
        if !self.ends_cell(end) {
            return if self.cell_end(open) < after {
                Err(Flaw::from(Halt::OpenQuote(open)).into())
            } else {
                Ok(None)
            };
        }
        self.at = end;
        let text = if has_escapes { inner.replace("\"\"", "\"").into() } else { inner.into() };
        Ok(Some(Cell { text, is_quoted: true, at: open }))
    }
}

#[inline]
fn word_at(bytes: &[u8], at: usize) -> Option<u64> {
    Some(u64::from_le_bytes(*bytes.get(at..)?.first_chunk()?))
}

/// The whole number of up to eight digits at `at`, if it needs no dictionary and has no leading zero, and
/// the offset after it. There is no branch on its length, which is hard to predict.
#[inline]
pub(super) fn small_number(bytes: &[u8], at: usize) -> Option<(Id, usize)> {
    let digits = word_at(bytes, at)? ^ (ONES * u64::from(b'0'));
    let others = (digits.wrapping_add(ONES * 0x76) | digits) & (ONES << 7);
    let length = others.trailing_zeros() / 8;
    if length == 0 || digits & 0xff == 0 && length > 1 {
        return None;
    }
    let ones = digits << (64 - 8 * length);
    let twos = (ones.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (twos.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    let number = fours.wrapping_mul(10_000 << 32 | 1) >> 32;
    Some((Id::inline(number as i64)?, at + length as usize))
}
