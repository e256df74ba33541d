//! Users' text, made safe and short enough for a terminal.

use crate::value::{Number, Value};
use std::borrow::Cow;
use std::fmt::Write;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// Whether a terminal would obey `c` rather than show it.
pub fn is_harmful(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Writes harmful characters, line breaks and tabs aside, as the language's escapes.
pub fn harmless(text: &str) -> Cow<'_, str> {
    let escapes = |c: char| !matches!(c, '\n' | '\t') && is_harmful(c);
    if !text.contains(escapes) {
        return text.into();
    }
    let mut safe = String::with_capacity(text.len() + 8);
    for c in text.chars() {
        if escapes(c) { safe.extend(c.escape_default()) } else { safe.push(c) }
    }
    safe.into()
}

/// A value as a table shows it, in `buffer` if need be. Text has quotes only where it could be misread.
pub fn cell<'a>(value: &'a Value, buffer: &'a mut String) -> Cow<'a, str> {
    match value {
        Value::Text(text) if reads_plainly(text) => text.as_str().into(),
        _ => {
            buffer.clear();
            let _ = write!(buffer, "{value}");
            harmless(buffer)
        }
    }
}

fn reads_plainly(text: &str) -> bool {
    let is_number =
        || text.starts_with(|c: char| c.is_ascii_digit() || c == '-') && Number::parse(text).is_some();
    !(matches!(text, "" | "null" | "true" | "false")
        || text.starts_with(['"', '['])
        || text.trim().len() < text.len()
        || text.contains(is_harmful)
        || is_number())
}

/// How many columns of a terminal it takes.
pub fn width(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.width() }
}

/// At most `room` columns of it, ending in `…` if that is not all.
pub fn clip(text: &str, room: usize) -> Cow<'_, str> {
    if width(text) <= room {
        return text.into();
    }
    let mut used = 1;
    let fits = |c: &char| {
        used += c.width().unwrap_or(0);
        used <= room
    };
    text.chars().take_while(fits).chain(['…']).collect::<String>().into()
}
