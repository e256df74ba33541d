//! Functions that take text or a list alike. Positions count characters or items, from 0.

use super::builtin::{Builtin, Call, MANY, Outcome};
use super::text::characters;
use crate::value::Value;

pub(super) static FUNCTIONS: &[Builtin] = &[
    Builtin::new("length", 1..=1, |call| Ok((Sequence::of(call)?.len() as i64).into())),
    Builtin::new("concat", 1..=MANY, concat),
    Builtin::new("contains", 2..=2, |call| Ok(position(call)?.is_some().into())),
    Builtin::new("index_of", 2..=2, |call| Ok(position(call)?.map_or(Value::Null, |at| (at as i64).into()))),
    Builtin::new("starts_with", 2..=2, |call| match Sequence::of(call)? {
        Sequence::Text(text) => Ok(text.starts_with(call.text(1)?).into()),
        Sequence::List(items) => Ok(items.starts_with(call.list(1)?).into()),
    }),
    Builtin::new("ends_with", 2..=2, |call| match Sequence::of(call)? {
        Sequence::Text(text) => Ok(text.ends_with(call.text(1)?).into()),
        Sequence::List(items) => Ok(items.ends_with(call.list(1)?).into()),
    }),
    Builtin::new("reverse", 1..=1, |call| match Sequence::of(call)? {
        Sequence::Text(text) => call.text_of(&text.chars().rev().collect::<String>()),
        Sequence::List(items) => call.list_of(items.iter().rev().cloned()),
    }),
    Builtin::new("slice", 2..=3, slice),
    Builtin::new("nth", 2..=2, |call| Ok(Sequence::of(call)?.nth(call.int(1)?))),
    Builtin::new("first", 1..=1, |call| Ok(Sequence::of(call)?.nth(0))),
    Builtin::new("last", 1..=1, |call| Ok(Sequence::of(call)?.nth(-1))),
];

#[derive(Clone, Copy)]
enum Sequence<'a> {
    Text(&'a str),
    List(&'a [Value]),
}

impl<'a> Sequence<'a> {
    /// The first argument.
    fn of(call: &Call<'a>) -> Outcome<Self> {
        match &call.arguments[0] {
            Value::Text(text) => Ok(Sequence::Text(text)),
            Value::List(items) => Ok(Sequence::List(items)),
            _ => Err(call.needs(0, "text or a list")),
        }
    }

    fn len(self) -> usize {
        match self {
            Sequence::Text(text) => text.chars().count(),
            Sequence::List(items) => items.len(),
        }
    }

    fn nth(self, position: i64) -> Value {
        let len = self.len() as i64;
        if !(-len..len).contains(&position) {
            return Value::Null;
        }
        let at = position.rem_euclid(len) as usize;
        match self {
            Sequence::Text(text) => characters(text, at, 1).into(),
            Sequence::List(items) => items[at].clone(),
        }
    }
}

/// The nearest place in `0..=len`. A negative position counts from the end.
pub(super) fn clamp(position: i64, len: usize) -> usize {
    let len = len as i64;
    (if position < 0 { position + len } else { position }).clamp(0, len) as usize
}

fn slice(call: &Call) -> Outcome {
    let sequence = Sequence::of(call)?;
    let len = sequence.len();
    let start = clamp(call.int(1)?, len);
    let end = call.optional(2, Call::int)?.map_or(len, |end| clamp(end, len)).max(start);
    match sequence {
        Sequence::Text(text) => Ok(characters(text, start, end - start).into()),
        Sequence::List(items) => call.list_of(items[start..end].iter().cloned()),
    }
}

fn position(call: &Call) -> Outcome<Option<usize>> {
    Ok(match Sequence::of(call)? {
        Sequence::Text(text) => text.find(call.text(1)?).map(|offset| text[..offset].chars().count()),
        Sequence::List(items) => items.iter().position(|item| *item == call.arguments[1]),
    })
}

fn concat(call: &Call) -> Outcome {
    if call.arguments.iter().any(|argument| matches!(argument, Value::List(_))) {
        let lists = (0..call.arguments.len()).map(|at| call.list(at)).collect::<Outcome<Vec<_>>>()?;
        return call.list_of(lists.into_iter().flatten().cloned());
    }
    call.text_from(|out| call.arguments.iter().try_for_each(|argument| out.write_value(argument)))
}
