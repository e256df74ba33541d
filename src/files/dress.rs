//! What spreadsheets and accountants put around a number: `$1,200.50`, `12%`, `(7.25)`, `1 200`.

use crate::value::Number;
use std::borrow::Cow;

/// A column's numbers have one. It may move on to a later one as more cells are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Dress {
    /// Nothing but spaces, if anything.
    Bare,
    /// Spaces between thousands, or brackets or a last `-` for a negative number.
    Loose,
    Currency(char),
    Percent,
}

impl Dress {
    /// Whether a cell in the `other` belongs in a column in this one. Among percentages, 5 might mean either.
    pub fn admits(self, other: Dress) -> bool {
        self == other || (other <= self.min(Dress::Loose) && self != Dress::Percent)
    }

    /// Whether `$1,200` can only be thousands.
    pub fn has_decimal_points(self) -> bool {
        matches!(self, Dress::Currency('$' | '£' | '¥' | '₹' | '₩'))
    }

    /// Whether `1.200 €` may well be thousands.
    pub fn may_have_decimal_commas(self) -> bool {
        matches!(self, Dress::Currency(_)) && !self.has_decimal_points()
    }

    pub fn value_of(self, written: Number) -> Option<Number> {
        // Dividing would round a second time: 0.07% is not 0.07 / 100.
        if self == Dress::Percent { Number::parse(&format!("{written}e-2")) } else { Some(written) }
    }
}

/// A cell's dress, and what is left without it, which need not be a number.
pub(super) fn undress(cell: &str) -> (Dress, Cow<'_, str>) {
    let whole = cell.trim();
    let (mut text, mut dress, mut minuses, mut is_bookish) = (whole, Dress::Bare, 0, false);
    // The sign may stand on either side of the currency, so there are up to two layers.
    for _ in 0..2 {
        let bracketed = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
        if let Some(rest) = bracketed.or_else(|| text.strip_suffix('-')) {
            (text, minuses, is_bookish) = (rest.trim(), minuses + 1, true);
        } else if let Some(rest) = text.strip_prefix(['-', '\u{2212}']) {
            (text, minuses) = (rest, minuses + 1);
        }
        if dress == Dress::Bare {
            (dress, text) = without_unit(text);
        }
    }
    let is_spaced = is_in_groups(text);
    if dress == Dress::Bare {
        // `(1)` and `2-` are more often labels or marks than amounts.
        if !(is_spaced || is_bookish && text.contains(['.', ','])) {
            return (dress, whole.into());
        }
        dress = Dress::Loose;
    }
    let digits = if is_spaced { text.replace(' ', "") } else { text.into() };
    (dress, ("-".repeat(minuses) + &digits).into())
}

/// Whether it is like `555 123 456`, which is as likely a code as a number.
pub(super) fn is_in_threes(text: &str) -> bool {
    text.find(' ') == Some(3) && is_in_groups(text)
}

fn is_in_groups(text: &str) -> bool {
    let is_digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    text.split_once(' ').is_some_and(|(first, rest)| {
        let starts_well = (1..=3).contains(&first.len()) && is_digits(first) && !first.starts_with('0');
        starts_well && rest.split(' ').all(|group| group.len() == 3 && is_digits(group))
    })
}

fn without_unit(text: &str) -> (Dress, &str) {
    let is_currency = |c: &char| matches!(c, '$' | '¢' | '£' | '¥' | '\u{20a0}'..='\u{20cf}');
    if let Some(sign) = text.chars().next().filter(is_currency) {
        (Dress::Currency(sign), text[sign.len_utf8()..].trim_start())
    } else if let Some(sign) = text.chars().next_back().filter(is_currency) {
        (Dress::Currency(sign), text[..text.len() - sign.len_utf8()].trim_end())
    } else {
        text.strip_suffix('%').map_or((Dress::Bare, text), |rest| (Dress::Percent, rest.trim_end()))
    }
}
