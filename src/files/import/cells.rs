//! Turns cells into ids, and finds each column's kind on the way.
//!
//! A column is read by a guess. A cell that refutes the guess moves it on to the next reading that fits,
//! and rows that were read by a guess that no longer holds are read again.

use super::Load;
use super::flaw::{Flaw, counted, shown};
use super::reading::{Notation, Read, Reading, Style};
use super::schema::Column;
use crate::error::Code;
use crate::files::dress::{Dress, undress};
use crate::files::spelling::is_number;
use crate::value::{BaseType, Id, Interner, Kind, Value};
use std::borrow::Cow;

pub(super) struct Cell<'a> {
    pub text: Cow<'a, str>,
    pub is_quoted: bool,
    /// Its offset, for messages.
    pub at: usize,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Guess {
    pub reading: Reading,
    /// The offset of the cell that led to it, if that is in the file in hand.
    pub since: Option<usize>,
    /// Whether the cells before that one, or most of the first rows, were numbers.
    pub has_numbers: bool,
    /// Whether that cell is a number too, but one of another sort than those before it.
    is_mixed: bool,
}

/// Reads a run of rows. Each thread has its own.
pub(super) struct Cells<'a> {
    columns: &'a [Column],
    style: Style<'a>,
    interner: Interner<'a>,
    pub guesses: Vec<Guess>,
    /// Whether rows were read by a guess that no longer holds.
    pub is_stale: bool,
    /// The offset in the file that the cells' offsets count from.
    pub start: usize,
}

impl<'a> Cells<'a> {
    pub fn new(load: &'a Load, style: Style<'a>) -> Self {
        let (columns, guesses) = (&load.schema.columns, load.schema.guesses.clone());
        Cells { columns, style, interner: Interner::new(load.dictionary), guesses, is_stale: false, start: 0 }
    }

    /// Whether a run of digits in `column` is sure to be the whole number that it spells.
    #[inline]
    pub fn takes_digits(&self, column: usize) -> bool {
        matches!(self.guesses[column].reading, Reading::Number(dress, _) if dress != Dress::Percent)
    }

    #[inline]
    pub fn read(&mut self, column: usize, cell: &Cell) -> Result<Id, Flaw> {
        let Style { is_literal, quotes_all, missing, .. } = self.style;
        let text = &*cell.text;
        let may_be_null = !cell.is_quoted || quotes_all;
        if may_be_null && (text.is_empty() && !is_literal || missing.iter().any(|mark| mark == text)) {
            return self.store(column, &Value::Null, cell.at);
        }
        let is_given = self.columns[column].kind.is_some();
        let read = match self.guesses[column].reading.read(text, is_given, &self.style) {
            Some(read) => read,
            None => self.guess_again(column, cell)?,
        };
        match read {
            Read::Text(text) => Ok(self.interner.intern_text(text)),
            Read::Other(value) => self.store(column, &value, cell.at),
        }
    }

    /// For a value that came with its kind. A declared type still wins over that.
    pub fn read_value(
        &mut self,
        column: usize,
        value: &Value,
        spelling: &str,
        at: usize,
    ) -> Result<Id, Flaw> {
        match (self.columns[column].declared, value) {
            (Some(declared), _) if !declared.accepts(value) && *value != Value::Null => {
                let text = if let Value::Text(text) = value { text } else { spelling };
                self.read(column, &Cell { text: text.into(), is_quoted: true, at })
            }
            _ => self.store(column, value, at),
        }
    }

    pub fn store(&self, column: usize, value: &Value, at: usize) -> Result<Id, Flaw> {
        let column = &self.columns[column];
        let Some(declared) = column.declared.filter(|declared| !declared.accepts(value)) else {
            return Ok(self.interner.intern(value));
        };
        let (found, help) = match value {
            Value::Null => {
                ("has no value".into(), format!("fill it in, or declare the column as `{declared}?`"))
            }
            Value::Number(_) if declared.base == BaseType::Int => {
                (format!("holds {value}"), "correct it, or declare the column as `number`".into())
            }
            _ if declared.base == BaseType::Share => {
                (format!("holds {value}"), "correct it: a share is a number from 0 to 1".into())
            }
            _ => (format!("holds {value}"), "correct it, or declare the column with another type".into()),
        };
        let cause = format!("{} is declared as {declared}, but {found} here", column.title());
        Err(Flaw::coded(Code::WrongType, at, cause, help))
    }

    #[cold]
    fn guess_again<'c>(&mut self, at: usize, cell: &'c Cell) -> Result<Read<'c>, Flaw> {
        let (column, refuted) = (&self.columns[at], self.guesses[at].reading);
        let fitting = |reading: Reading| {
            let allowed = column.kind.is_none_or(|kind| kind == reading.kind());
            match allowed.then(|| reading.read(&cell.text, column.kind.is_some(), &self.style))?? {
                // `NA` is no sign of numbers.
                Read::Other(Value::Null) if column.kind.is_none() => None,
                read => Some((reading, read)),
            }
        };
        let (reading, read) =
            refuted.successors(&cell.text).find_map(fitting).ok_or_else(|| misfit(column, cell))?;
        self.is_stale |= !refuted.holds_under(reading);
        let has_numbers = self.guesses[at].has_numbers || refuted.kind() == Kind::Number;
        let is_mixed = refuted.kind() == Kind::Number && !self.style.is_literal && is_number(&cell.text);
        // Where a `$` or the like has turned up, the plain numbers that are read again are not the cause.
        let is_sequel = matches!(refuted, Reading::Number(dress, _) if dress > undress(&cell.text).0)
            && is_mixed
            && !matches!(reading, Reading::Number(_, Notation::DoubtfulPoint | Notation::DoubtfulComma));
        let since = self.guesses[at].since.filter(|_| is_sequel).or(Some(self.start + cell.at));
        self.guesses[at] = Guess { reading, since, has_numbers, is_mixed };
        Ok(read)
    }
}

fn misfit(column: &Column, cell: &Cell) -> Flaw {
    let (title, text) = (column.title(), shown(&cell.text));
    let wanted = match (column.declared, column.kind) {
        (_, Some(Kind::Number)) if is_number(&cell.text) => {
            let cause = format!("{text} has another decimal mark, currency or `%` than the rest of {title}");
            return Flaw::new(cell.at, cause, "write all of the column's numbers in one way");
        }
        (Some(declared), _) => format!("is declared as {declared}"),
        (_, Some(Kind::Number)) => "holds numbers".into(),
        (_, Some(Kind::Bool)) => "holds booleans".into(),
        _ => "holds lists".into(),
    };
    let help =
        format!("correct it, declare the column as text or, if it means null, add `with missing: {text}`");
    Flaw::coded(Code::WrongType, cell.at, format!("{title} {wanted}, but has {text} here"), help)
}

impl Load<'_> {
    /// Runs `pass` over all of a file's rows until no guess is refuted.
    pub(super) fn read_until_settled(
        &mut self,
        style: Style,
        pass: impl Fn(&mut Cells) -> Result<Vec<Id>, Flaw>,
    ) -> Result<Vec<Id>, Flaw> {
        let mut cells = Cells::new(self, style);
        loop {
            let ids = pass(&mut cells)?;
            if !std::mem::take(&mut cells.is_stale) {
                self.schema.guesses = cells.guesses;
                self.review_guesses(std::slice::from_ref(&ids), false)?;
                return Ok(ids);
            }
        }
    }

    /// Refuses numbers that could be read in two ways, and remarks on each column whose kind may be a surprise.
    pub(super) fn review_guesses(
        &mut self,
        chunks: &[Vec<Id>],
        expects_decimal_commas: bool,
    ) -> Result<(), Flaw> {
        let guesses = &self.schema.guesses;
        let shows_decimal_commas =
            guesses.iter().any(|guess| matches!(guess.reading, Reading::Number(_, Notation::LocalComma)));
        let mut spoilt = Vec::new();
        for (guess, column) in guesses.iter().zip(&self.schema.columns) {
            let Some(at) = guess.since else { continue };
            let mark = match guess.reading {
                Reading::Number(dress, Notation::DoubtfulPoint)
                    if shows_decimal_commas || dress.may_have_decimal_commas() =>
                {
                    "point"
                }
                Reading::Number(_, Notation::DoubtfulComma)
                    if !shows_decimal_commas && !expects_decimal_commas =>
                {
                    "comma"
                }
                _ if column.kind.is_some() => continue,
                Reading::Text if guess.has_numbers && !guess.is_mixed => {
                    spoilt.push((at, column));
                    continue;
                }
                _ => {
                    self.remarks.extend(guess.remark(&column.title()).map(|remark| (Some(at), remark)));
                    continue;
                }
            };
            return Err(Flaw::new(
                at,
                format!(
                    "the {mark} in {} is ambiguous: it may set off decimals or thousands",
                    column.title()
                ),
                r#"name the decimal mark, `with decimal: "."` or `with decimal: ","`, or declare the column as text"#,
            ));
        }
        if let [(at, column), others @ ..] = &spoilt[..] {
            let mut remark = format!("a cell that is no number makes all of {} text", column.title());
            if !others.is_empty() {
                remark += &format!(", as in {}", counted(others.len(), "other column"));
            }
            let columns: Vec<usize> = spoilt.iter().map(|(_, column)| column.position).collect();
            if let Some(option) = self.option_for_strays(chunks, &columns) {
                remark += &format!("; to take such cells for null, import it `{option}`");
            }
            self.remarks.push((Some(*at), remark));
        }
        Ok(())
    }
}

impl Guess {
    fn remark(&self, column: &str) -> Option<String> {
        let how = match self.reading {
            Reading::Number(Dress::Loose, _) => r#"where "1 200" is 1200 and "(2.50)" is -2.5"#.into(),
            Reading::Number(Dress::Currency(sign), _) => format!("without their `{sign}`"),
            Reading::Number(Dress::Percent, _) => "where 12% is 0.12".into(),
            Reading::Groups => {
                return Some(format!(
                    "{column} stays text, as digits in groups of three may be codes; declare it as `number` if not"
                ));
            }
            Reading::Text if self.is_mixed => {
                return Some(format!(
                    "{column} stays text, as its numbers differ in their currency, `%` or decimal mark"
                ));
            }
            _ => return None,
        };
        Some(format!("read {column} as numbers, {how}; declare it as `text` to keep it as written"))
    }
}
