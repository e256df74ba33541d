//! The values of number and text tokens.

use crate::error::{Code, Error, Place, Result, Source, Span};
use crate::value::Number;
use arcstr::ArcStr;
use std::sync::Arc;

pub(super) fn number(source: &Arc<Source>, span: Span) -> Result<Number> {
    Number::parse(&source.text()[span.range()]).ok_or_else(|| {
        let start = Span { end: span.end.min(span.start + 20), ..span };
        Error::new(Code::BadLiteral, "this number is too large")
            .at(Place::new(source, start), "out of range")
            .with_help(format!(
                "a whole number may have {} digits, and any other may reach 1.7e308; in quotes, it is text",
                Number::MAX_DIGITS
            ))
    })
}

/// What stands between the quotes, with its escapes read.
pub(super) fn text(source: &Arc<Source>, span: Span) -> Result<ArcStr> {
    let end = span.end as usize - 1;
    let mut rest = &source.text()[span.start as usize + 1..end];
    if !rest.contains('\\') {
        return Ok(rest.into());
    }
    let mut text = String::with_capacity(rest.len());
    while let Some((plain, escaped)) = rest.split_once('\\') {
        let Some((character, after)) = escape(escaped) else {
            let at = end - escaped.len();
            let place = Place::new(source, (at - 1..source.text().ceil_char_boundary(at + 1)).into());
            return Err(bad_escape(place));
        };
        text.push_str(plain);
        text.push(character);
        rest = after;
    }
    Ok((text + rest).into())
}

/// The character that the text after a backslash stands for, and what is left.
fn escape(escaped: &str) -> Option<(char, &str)> {
    let (first, rest) = escaped.split_at_checked(1)?;
    match first {
        "\"" | "'" | "\\" => Some((first.chars().next()?, rest)),
        "n" => Some(('\n', rest)),
        "r" => Some(('\r', rest)),
        "t" => Some(('\t', rest)),
        "u" => {
            let (digits, rest) = rest.strip_prefix('{')?.split_once('}')?;
            let code = u32::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))?;
            Some((char::from_u32(code)?, rest))
        }
        _ => None,
    }
}

fn bad_escape(place: Place) -> Error {
    let help = if place.text() == r"\u" {
        r"write a Unicode character's number in braces, as in `\u{e9}`, or `\\` for a backslash"
    } else {
        r#"write `\\` for a backslash, in paths and regular expressions too; the other escapes are \" \' \n \r \t \u{e9}"#
    };
    Error::new(Code::BadLiteral, "this backslash starts no escape").at(place, "not an escape").with_help(help)
}
