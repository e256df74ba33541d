//! Regular expressions.

use super::builtin::{Builtin, Call, MAX_TEXT, Outcome};
use crate::value::Value;
use indexmap::IndexMap;
use regex::{Captures, Regex};
use std::cell::RefCell;
use std::fmt::{self, Write};
use std::rc::Rc;

/// How many compiled patterns each thread keeps.
const CACHED: usize = 1024;

pub(super) static FUNCTIONS: &[Builtin] = &[
    Builtin::new("matches", 2..=2, |call| Ok(compiled(call)?.is_match(call.text(0)?).into())),
    Builtin::new("regex_extract", 2..=3, |call| {
        let regex = compiled(call)?;
        let group = group(call, &regex)?;
        Ok(regex.captures(call.text(0)?).map_or(Value::Null, group))
    }),
    Builtin::new("regex_extract_all", 2..=3, |call| {
        let regex = compiled(call)?;
        call.list_of(regex.captures_iter(call.text(0)?).map(group(call, &regex)?))
    }),
    Builtin::new("regex_replace", 3..=3, replace),
    Builtin::new("regex_split", 2..=2, |call| {
        call.list_of(compiled(call)?.split(call.text(0)?).map(Value::from))
    }),
];

type Cache = IndexMap<Box<str>, Result<Rc<Regex>, regex::Error>, foldhash::fast::RandomState>;

thread_local! {
    static CACHE: RefCell<Cache> = RefCell::default();
}

/// The second argument, as a pattern.
fn compiled(call: &Call) -> Outcome<Rc<Regex>> {
    let pattern = call.text(1)?;
    let compiled = CACHE.with_borrow_mut(|cache| {
        if let Some(known) = cache.get(pattern) {
            return known.clone();
        }
        // Dropping the oldest would miss every time when a join cycles through too many patterns.
        if cache.len() == CACHED {
            cache.swap_remove_index(fastrand::usize(..CACHED));
        }
        cache.entry(pattern.into()).or_insert(Regex::new(pattern).map(Rc::new)).clone()
    });
    compiled.map_err(|error| {
        // The lines before the last draw the whole pattern.
        let message = error.to_string();
        let cause = message.lines().next_back().unwrap_or_default().trim_start_matches("error: ");
        call.fault(format_args!("has a bad pattern: {cause}"))
    })
}

/// Picks from a match the group that the third argument numbers or names.
fn group(call: &Call, regex: &Regex) -> Outcome<impl Fn(Captures) -> Value + use<>> {
    let number = match call.arguments.get(2) {
        None => Some(usize::from(regex.captures_len() > 1)),
        Some(Value::Text(name)) => regex.capture_names().position(|known| known == Some(name)),
        Some(_) => Some(call.count(2)?).filter(|&number| number < regex.captures_len()),
    };
    let number = number.ok_or_else(|| call.needs(2, "a group of the pattern"))?;
    Ok(move |captures: Captures| captures.get(number).map_or(Value::Null, |found| found.as_str().into()))
}

fn replace(call: &Call) -> Outcome {
    let (text, regex, template) = (call.text(0)?, compiled(call)?, call.text(2)?);
    let references = template.matches('$').count();
    call.text_from(|out| {
        let (mut done, mut replacement) = (0, String::new());
        for captures in regex.captures_iter(text) {
            let found = captures.get_match();
            if references.saturating_mul(found.len()) > MAX_TEXT {
                return Err(fmt::Error);
            }
            replacement.clear();
            captures.expand(template, &mut replacement);
            write!(out, "{}{replacement}", &text[done..found.start()])?;
            done = found.end();
        }
        out.write_str(&text[done..])
    })
}
