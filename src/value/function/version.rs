//! Version numbers, as lists whose order is that of the versions.

use super::builtin::Builtin;
use crate::value::{List, Number, Value};

pub(super) static FUNCTIONS: &[Builtin] = &[
    Builtin::new("version", 1..=1, |call| {
        let key = call.text(0).ok().and_then(key);
        key.ok_or_else(|| call.needs(0, r#"text like "2.15.0" or "1.0.0-rc.1""#))
    }),
    Builtin::seeing_null("is_version", 1..=1, |call| {
        Ok(matches!(&call.arguments[0], Value::Text(text) if key(text).is_some()).into())
    }),
];

/// Where a version stands among those with the same numbers.
#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Development = -2,
    PreRelease = -1,
    Release = 0,
    Patch = 1,
}

/// `[numbers, stage, tags]`
fn key(text: &str) -> Option<Value> {
    let text = text.trim().to_ascii_lowercase();
    let text = text.strip_prefix('v').unwrap_or(&text);
    let text = text.split_once('+').map_or(text, |(version, _build)| version);
    let end = text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len());
    let (numbers, suffix) = text.split_at(text[..end].trim_end_matches('.').len());

    let mut numbers = numbers.split('.').map(number).collect::<Option<Vec<_>>>()?;
    while numbers.last() == Some(&0.into()) {
        numbers.pop();
    }
    let tags = tags(suffix)?;
    let stage = stage(suffix, &tags)?;
    let tags = if stage == Stage::Release { &[][..] } else { &tags };
    let tags = tags.iter().map(|&tag| number(tag).unwrap_or_else(|| tag.into()));
    list(vec![list(numbers)?, (stage as i64).into(), list(tags.collect())?])
}

fn list(items: Vec<Value>) -> Option<Value> {
    List::new(items).ok().map(Value::List)
}

fn number(digits: &str) -> Option<Value> {
    Number::parse(digits).map(Value::Number)
}

/// The runs of letters and of digits, so that `beta9` comes before `beta10`.
fn tags(suffix: &str) -> Option<Vec<&str>> {
    let mut tags = Vec::new();
    for word in suffix.split(['.', '-', '_', '~']) {
        if !word.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
            return None;
        }
        let runs = word.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
        tags.extend(runs.flat_map(str::from_utf8));
    }
    Some(tags)
}

fn stage(suffix: &str, tags: &[&str]) -> Option<Stage> {
    Some(match tags {
        [] if !suffix.is_empty() => return None,
        [] | ["final" | "ga" | "release"] => Stage::Release,
        _ if suffix.starts_with(['-', '~']) => Stage::PreRelease,
        ["dev", ..] => Stage::Development,
        ["post" | "patch" | "p" | "sp", ..] => Stage::Patch,
        // As in 1.1.1k and 1.8.0_292.
        _ if suffix.len() == 1 || suffix.strip_prefix('_').and_then(number).is_some() => Stage::Patch,
        _ => Stage::PreRelease,
    })
}
