//! Functions of text. Those that take lists too are in `sequence`.

use super::builtin::{Builtin, Call, MAX_TEXT, Outcome};
use crate::value::Value;
use std::fmt::Write;

/// How many pairs of characters `levenshtein` may compare, which keeps it well under a second.
const MAX_PAIRS: usize = 100_000_000;

pub(super) static FUNCTIONS: &[Builtin] = &[
    Builtin::new("upper", 1..=1, |call| call.text_of(&call.text(0)?.to_uppercase())),
    Builtin::new("lower", 1..=1, |call| call.text_of(&call.text(0)?.to_lowercase())),
    Builtin::new("trim", 1..=2, |call| Ok(call.text(0)?.trim_matches(unwanted(call)?).into())),
    Builtin::new("ltrim", 1..=2, |call| Ok(call.text(0)?.trim_start_matches(unwanted(call)?).into())),
    Builtin::new("rtrim", 1..=2, |call| Ok(call.text(0)?.trim_end_matches(unwanted(call)?).into())),
    Builtin::new("lpad", 2..=3, |call| call.text_of(&(padding(call)? + call.text(0)?))),
    Builtin::new("rpad", 2..=3, |call| call.text_of(&[call.text(0)?, &padding(call)?].concat())),
    Builtin::new("substr", 2..=3, substr),
    Builtin::new("replace", 3..=3, replace),
    Builtin::new("repeat", 2..=2, |call| Ok(repeat(call, call.text(0)?, call.count(1)?)?.as_str().into())),
    Builtin::new("split", 1..=2, split),
    Builtin::new("join", 2..=2, join),
    Builtin::new("levenshtein", 2..=2, levenshtein),
    Builtin::new("ord", 1..=1, |call| Ok(i64::from(u32::from(character(call, 0)?)).into())),
    Builtin::new("chr", 1..=1, chr),
];

fn character(call: &Call, at: usize) -> Outcome<char> {
    call.text(at)?.parse().map_err(|_| call.needs(at, "one character"))
}

fn unwanted(call: &Call) -> Outcome<impl Fn(char) -> bool> {
    let listed = call.optional(1, Call::text)?.map(|text| text.chars().collect::<foldhash::HashSet<_>>());
    Ok(move |c: char| listed.as_ref().map_or(c.is_whitespace(), |listed| listed.contains(&c)))
}

fn padding(call: &Call) -> Outcome<String> {
    let missing = call.count(1)?.saturating_sub(call.text(0)?.chars().count());
    repeat(call, &call.optional(2, character)?.unwrap_or(' ').to_string(), missing)
}

fn repeat(call: &Call, text: &str, times: usize) -> Outcome<String> {
    if text.len().saturating_mul(times) > MAX_TEXT { Err(call.too_long()) } else { Ok(text.repeat(times)) }
}

fn substr(call: &Call) -> Outcome {
    let text = call.text(0)?;
    let start = super::sequence::clamp(call.int(1)?, text.chars().count());
    Ok(characters(text, start, call.optional(2, Call::count)?.unwrap_or(usize::MAX)).into())
}

/// Up to `count` characters, from the one at `start`.
pub(super) fn characters(text: &str, start: usize, count: usize) -> &str {
    let offset = |text: &str, at| text.char_indices().nth(at).map_or(text.len(), |(offset, _)| offset);
    let rest = &text[offset(text, start)..];
    &rest[..offset(rest, count)]
}

fn replace(call: &Call) -> Outcome {
    let (text, old, new) = (call.text(0)?, call.text(1)?, call.text(2)?);
    if old.is_empty() {
        return Ok(text.into());
    }
    call.text_from(|out| {
        let mut pieces = text.split(old);
        out.write_str(pieces.next().unwrap_or_default())?;
        pieces.try_for_each(|piece| write!(out, "{new}{piece}"))
    })
}

fn split(call: &Call) -> Outcome {
    let text = call.text(0)?;
    match call.optional(1, Call::text)? {
        None => call.list_of(text.split_whitespace().map(Value::from)),
        Some("") => call.list_of(text.matches(|_| true).map(Value::from)),
        Some(separator) => call.list_of(text.split(separator).map(Value::from)),
    }
}

fn join(call: &Call) -> Outcome {
    let (items, separator) = (call.list(0)?, call.text(1)?);
    call.text_from(|out| {
        for (at, item) in items.iter().filter(|item| **item != Value::Null).enumerate() {
            out.write_str(if at == 0 { "" } else { separator })?;
            out.write_value(item)?;
        }
        Ok(())
    })
}

fn levenshtein(call: &Call) -> Outcome {
    let (a, b) = (call.text(0)?, call.text(1)?);
    if a.chars().count().saturating_mul(b.chars().count()) > MAX_PAIRS {
        return Err(call.fault(format_args!("would compare more than {MAX_PAIRS} pairs of characters")));
    }
    Ok((strsim::levenshtein(a, b) as i64).into())
}

fn chr(call: &Call) -> Outcome {
    let character = u32::try_from(call.int(0)?).ok().and_then(char::from_u32);
    Ok(character.ok_or_else(|| call.needs(0, "a Unicode code point"))?.to_string().as_str().into())
}
