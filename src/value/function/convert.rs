//! Type tests, conversions, and the functions that deal with null.

use super::builtin::{Builtin, Call, MANY, Outcome};
use crate::value::{Kind, Number, Value};
use num_bigint::BigInt;
use num_traits::FromPrimitive;

pub(super) static FUNCTIONS: &[Builtin] = &[
    Builtin::seeing_null("is_null", 1..=1, |call| is(call, Kind::Null)),
    Builtin::seeing_null("is_bool", 1..=1, |call| is(call, Kind::Bool)),
    Builtin::seeing_null("is_number", 1..=1, |call| is(call, Kind::Number)),
    Builtin::seeing_null("is_text", 1..=1, |call| is(call, Kind::Text)),
    Builtin::seeing_null("is_list", 1..=1, |call| is(call, Kind::List)),
    Builtin::seeing_null("is_int", 1..=1, |call| {
        Ok(matches!(&call.arguments[0], Value::Number(number) if number.is_whole()).into())
    }),
    Builtin::seeing_null("is_numeric", 1..=1, |call| Ok(numeric(&call.arguments[0]).is_some().into())),
    Builtin::seeing_null("type_of", 1..=1, |call| Ok(type_of(&call.arguments[0]).into())),
    Builtin::seeing_null("coalesce", 1..=MANY, |call| {
        Ok(call.arguments.iter().find(|argument| **argument != Value::Null).cloned().unwrap_or(Value::Null))
    }),
    Builtin::seeing_null("nullif", 2..=2, |call| {
        Ok(if call.arguments[0] == call.arguments[1] { Value::Null } else { call.arguments[0].clone() })
    }),
    Builtin::new("to_string", 1..=1, |call| call.text_from(|out| out.write_value(&call.arguments[0]))),
    Builtin::new("to_number", 1..=1, |call| to_number(call).map(Value::Number)),
    Builtin::new("to_int", 1..=1, to_int),
    Builtin::new("to_bool", 1..=1, to_bool),
];

fn is(call: &Call, kind: Kind) -> Outcome {
    Ok((call.arguments[0].kind() == kind).into())
}

fn type_of(value: &Value) -> &'static str {
    match value.kind() {
        Kind::Null => "null",
        Kind::Bool => "bool",
        Kind::Number => "number",
        Kind::Text => "text",
        Kind::List => "list",
        Kind::Formula => "formula",
    }
}

fn numeric(value: &Value) -> Option<Number> {
    match value {
        Value::Number(number) => Some(number.clone()),
        Value::Text(text) => Number::parse(text.trim()),
        _ => None,
    }
}

fn to_number(call: &Call) -> Outcome<Number> {
    match &call.arguments[0] {
        Value::Bool(value) => Ok(i64::from(*value).into()),
        value => {
            numeric(value).ok_or_else(|| call.needs(0, "a number, a boolean, or text that spells a number"))
        }
    }
}

fn to_int(call: &Call) -> Outcome {
    let number = to_number(call)?;
    let whole = number.to_big().or_else(|| BigInt::from_f64(number.to_f64())).and_then(Number::from_big);
    Ok(Value::Number(whole.unwrap_or(number)))
}

fn to_bool(call: &Call) -> Outcome {
    let meaning = match &call.arguments[0] {
        Value::Bool(value) => Some(*value),
        Value::Number(number) => Some(number.as_i64() != Some(0)),
        Value::Text(text) => match text.trim().to_ascii_lowercase().as_str() {
            "true" | "yes" | "1" => Some(true),
            "false" | "no" | "0" => Some(false),
            _ => None,
        },
        _ => None,
    };
    meaning.map(Value::from).ok_or_else(|| call.needs(0, "a number, or one of true, false, yes and no"))
}
