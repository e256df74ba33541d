//! The ways to read a column's cells. A column takes the first that fits all of them.

use super::json;
use crate::files::dress::{Dress, is_in_threes, undress};
use crate::files::spelling::{self, Codes, doubtful_mark, is_missing_mark, local_number, plain_number};
use crate::value::{Kind, Number, Value};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reading {
    /// Nothing but nulls so far.
    #[default]
    Nulls,
    /// Only `NA`, its kin and empty text, which are text until a number turns up.
    Marks,
    /// Only the likes of `555 123 456`, which are codes until another number turns up.
    Groups,
    Bool,
    Number(Dress, Notation),
    List,
    /// Text that looks like another kind, behind a `'`.
    Guarded,
    Text,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Notation {
    /// Numbers without a decimal mark.
    Whole,
    /// `1.234`, taken as decimals.
    DoubtfulPoint,
    /// `2.5` and `1e-3`.
    Plain,
    /// `1,234`, taken as decimals.
    DoubtfulComma,
    /// `1,234.5`.
    LocalPoint,
    /// `2,5` and `1.234,5`.
    LocalComma,
}

/// What a file's format says about its cells.
#[derive(Clone, Copy, Default)]
pub(super) struct Style<'a> {
    /// Cells are as a program wrote them: no nulls, no guards, and only plain numbers.
    pub is_literal: bool,
    pub guards_formulas: bool,
    /// Every cell is in quotes, so that quotes say nothing.
    pub quotes_all: bool,
    pub decimal: Option<u8>,
    pub missing: &'a [String],
}

pub(super) enum Read<'a> {
    Text(&'a str),
    Other(Value),
}

impl Reading {
    /// In order, those that may fit a cell which has refuted this one.
    pub fn successors(self, text: &str) -> impl Iterator<Item = Reading> {
        use Notation::*;
        let dress =
            if let Reading::Number(dress, _) = self { dress } else { Dress::Bare }.max(undress(text).0);
        let numbers = [Whole, DoubtfulPoint, Plain, DoubtfulComma, LocalPoint, LocalComma];
        [Reading::Marks, Reading::Groups, Reading::Bool]
            .into_iter()
            .chain(numbers.map(|notation| Reading::Number(dress, notation)))
            .chain([Reading::List, Reading::Guarded, Reading::Text])
            .filter(move |&reading| reading > self)
    }

    pub fn kind(self) -> Kind {
        match self {
            Reading::Nulls => Kind::Null,
            Reading::Bool => Kind::Bool,
            Reading::List => Kind::List,
            Reading::Marks | Reading::Groups | Reading::Guarded | Reading::Text => Kind::Text,
            Reading::Number(..) => Kind::Number,
        }
    }

    /// Whether cells that were read this way have the same values when read the `later` way.
    pub fn holds_under(self, later: Reading) -> bool {
        match (self, later) {
            (Reading::Nulls, _) => true,
            (Reading::Number(dress, notation), Reading::Number(later_dress, later)) => {
                let is_alike = (notation, later) == (Notation::DoubtfulPoint, Notation::Plain);
                later_dress.admits(dress) && (notation == Notation::Whole || notation == later || is_alike)
            }
            (Reading::Marks, Reading::Groups) | (Reading::Marks | Reading::Groups, Reading::Text) => true,
            _ => self == later,
        }
    }

    /// The value of a cell that is not null, or `None` if it refutes this reading. If the column's kind
    /// `is_given`, more spellings are allowed.
    pub fn read<'a>(self, text: &'a str, is_given: bool, style: &Style) -> Option<Read<'a>> {
        let is_mark = || !style.is_literal && (text.is_empty() || is_missing_mark(text));
        let other = match self {
            Reading::Text => {
                let guarded = text.strip_prefix('\'').filter(|_| style.guards_formulas);
                return Some(Read::Text(
                    guarded.filter(|rest| spelling::needs_formula_guard(rest)).unwrap_or(text),
                ));
            }
            Reading::Guarded if style.is_literal => return None,
            Reading::Guarded if text.is_empty() => return Some(Read::Text(text)),
            Reading::Guarded => {
                return text.strip_prefix('\'').filter(|rest| spelling::is_lookalike(rest)).map(Read::Text);
            }
            Reading::Marks => return is_mark().then_some(Read::Text(text)),
            Reading::Groups => {
                let fits = is_mark() || !style.is_literal && is_in_threes(text);
                return fits.then_some(Read::Text(text));
            }
            Reading::Nulls => None,
            Reading::Bool => spelling::boolean(text).map(Value::Bool),
            Reading::List if is_given || !style.is_literal && spelling::is_padded_list(text) => {
                json::list(text)
            }
            Reading::List => None,
            Reading::Number(dress, notation) => {
                let codes = if is_given { Codes::AreNumbers } else { Codes::AreText };
                number(text, dress, notation, codes, style).map(Value::Number)
            }
        };
        let takes_marks = self.kind() == Kind::Number || is_given && self != Reading::Nulls;
        other.or_else(|| (takes_marks && is_mark()).then_some(Value::Null)).map(Read::Other)
    }
}

fn number(text: &str, dress: Dress, notation: Notation, codes: Codes, style: &Style) -> Option<Number> {
    // Nearly all numbers have nothing around them.
    if dress == Dress::Bare
        && let Some(number) = notation.read(text, codes, style)
    {
        return Some(number);
    }
    let (worn, digits) = Some(undress(text)).filter(|(worn, _)| !style.is_literal && dress.admits(*worn))?;
    if notation == Notation::DoubtfulComma && dress.has_decimal_points() {
        return None;
    }
    worn.value_of(notation.read(&digits, codes, style)?)
}

impl Notation {
    fn read(self, text: &str, codes: Codes, style: &Style) -> Option<Number> {
        let allows = |mark| style.decimal.map_or(!style.is_literal, |given| given == mark);
        let is_open = style.decimal.is_none() && !style.is_literal;
        let is_whole = || text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'-' | b'+'));
        match self {
            Notation::Plain if style.decimal != Some(b',') => plain_number(text, codes),
            Notation::LocalPoint if allows(b'.') => {
                plain_number(text, codes).or_else(|| local_number(text, b'.', codes))
            }
            _ if is_whole() => plain_number(text, codes),
            Notation::DoubtfulPoint if is_open && doubtful_mark(text) == Some(b'.') => {
                plain_number(text, codes)
            }
            Notation::DoubtfulComma if is_open && doubtful_mark(text).is_some() => {
                local_number(text, b',', codes)
            }
            Notation::LocalComma if allows(b',') => local_number(text, b',', codes),
            _ => None,
        }
    }
}
