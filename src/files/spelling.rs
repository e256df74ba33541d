//! How values are spelt in the cells of a text file. Import and export must agree on it.

use super::dress::undress;
use crate::value::Number;

/// Stands first in a row of nothing but nulls, which would otherwise be a blank row.
pub(super) const NULL_ROW: &str = "\\N";

/// The separators that import tries when it is not told one.
pub(super) const SEPARATORS: [u8; 4] = *b"\t,;|";

/// What people write for a missing number.
pub(super) fn is_missing_mark(text: &str) -> bool {
    matches!(text, "?" | "NA" | "N/A" | "n/a" | "#N/A")
}

pub(super) fn boolean(text: &str) -> Option<bool> {
    [false, true].into_iter().find(|&value| text.eq_ignore_ascii_case(if value { "true" } else { "false" }))
}

/// Export pads a list's brackets, so that text such as `[7,9]` is not taken for one. A formula goes as a list does.
pub(super) fn is_padded_list(text: &str) -> bool {
    (text.starts_with("[ ") && text.ends_with(" ]"))
        || (text.starts_with("{ \"formula\": ") && text.ends_with(" }"))
}

/// Whether a spreadsheet would run `text`, or would once its leading apostrophes were taken off.
#[inline]
pub(super) fn needs_formula_guard(text: &str) -> bool {
    let first = text.bytes().find(|byte| !matches!(byte, b'\'' | b' '));
    matches!(first, Some(b'=' | b'+' | b'-' | b'@' | b'\t' | b'\r'))
}

/// Whether `text`, less its leading apostrophes, could be a cell of a column that is not text.
pub(super) fn is_lookalike(text: &str) -> bool {
    let text = text.trim_start_matches('\'');
    is_missing_mark(text) || boolean(text).is_some() || is_padded_list(text) || is_number(text)
}

/// Whether it is a number in any dress and notation.
pub(super) fn is_number(text: &str) -> bool {
    let text = &*undress(text).1;
    plain_number(text, Codes::AreText).is_some()
        || [b'.', b','].into_iter().any(|mark| local_number(text, mark, Codes::AreText).is_some())
}

/// What to make of digits that look like a code: `007`, or the phone number `+4930123456`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Codes {
    AreText,
    AreNumbers,
}

/// Reads `-7`, `2.5` or `1e-3`.
pub(super) fn plain_number(text: &str, codes: Codes) -> Option<Number> {
    let digits = text.strip_prefix(['-', '+']).unwrap_or(text).as_bytes();
    let is_code = match digits {
        [b'0', b'0'..=b'9', ..] => true,
        [b'0'..=b'9' | b'.', ..] => {
            text.starts_with('+') && digits.len() >= 7 && digits.iter().all(u8::is_ascii_digit)
        }
        _ => return None,
    };
    if is_code && codes == Codes::AreText { None } else { Number::parse(text) }
}

/// Reads a number as it is printed for people, with the decimal `mark`: `1,234.5`, `1.234,5` or `1 234,5`.
pub(super) fn local_number(text: &str, mark: u8, codes: Codes) -> Option<Number> {
    let unsigned = text.strip_prefix(['-', '+', '\u{2212}']).unwrap_or(text);
    if !unsigned.starts_with(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let other = if mark == b'.' { ',' } else { '.' };
    let (whole, fraction) = unsigned.split_once(char::from(mark)).unzip();
    let whole = whole.unwrap_or(unsigned);
    let mut plain = text[..text.len() - unsigned.len()].replace('\u{2212}', "-");
    // Digits that are only set apart by spaces may be a code, so `undress` takes those.
    let is_gap = |c: char| c == other || matches!(c, '\u{a0}' | '\u{202f}') || c == ' ' && fraction.is_some();
    if whole.contains(is_gap) {
        for (at, group) in whole.split(is_gap).enumerate() {
            let fits = if at == 0 { group.len() <= 3 && !group.starts_with('0') } else { group.len() == 3 };
            (fits && group.bytes().all(|byte| byte.is_ascii_digit())).then(|| plain.push_str(group))?;
        }
    } else {
        plain.push_str(whole);
    }
    if let Some(fraction) = fraction {
        fraction.starts_with(|c: char| c.is_ascii_digit()).then(|| plain.extend([".", fraction]))?;
    }
    plain_number(&plain, codes)
}

/// The mark in `1.234` or `1,234`, which may set off either decimals or thousands.
pub(super) fn doubtful_mark(text: &str) -> Option<u8> {
    match text.strip_prefix(['-', '+']).unwrap_or(text).as_bytes() {
        [b'1'..=b'9', more @ .., mark @ (b'.' | b','), a, b, c]
            if more.len() <= 2 && more.iter().chain([a, b, c]).all(u8::is_ascii_digit) =>
        {
            Some(*mark)
        }
        _ => None,
    }
}

/// `Loan Amount` and `loanAmount` are `loan_amount`. A name without letters or digits stays as it is.
pub(super) fn snake_case(name: &str) -> String {
    let is_accent = |c: char| {
        unicode_width::UnicodeWidthChar::width(c) == Some(0)
            && !matches!(c, '\0' | '\u{ad}' | '\u{2000}'..='\u{206f}' | '\u{feff}')
    };
    let mut snake = String::new();
    for word in name.split(|c: char| !c.is_alphanumeric() && !is_accent(c)) {
        let letters: Vec<char> = word.chars().collect();
        for (at, letter) in letters.iter().enumerate() {
            let starts_word = at == 0
                || letter.is_uppercase()
                    && match letters[at + 1..] {
                        _ if letters[at - 1].is_lowercase() => true,
                        // The plural of `ID` is one word.
                        [] | ['s'] => false,
                        [next, ..] => next.is_lowercase(),
                    };
            if starts_word && !snake.is_empty() {
                snake.push('_');
            }
            snake.extend(letter.to_lowercase());
        }
    }
    if snake.is_empty() { name.trim().to_owned() } else { snake }
}
