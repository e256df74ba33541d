//! The binary operators: exact on whole numbers, in floats otherwise.

use super::Function;
use crate::value::{Brief, Fault, Number, Value};
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::Zero;

pub(super) fn apply(operator: &Function, left: &Value, right: &Value) -> Result<Value, Fault> {
    let fault =
        |cause: &str| Fault::new(format!("`{} {} {}` {cause}", Brief(left), operator.name(), Brief(right)));
    let (a, b) = match (left, right) {
        (Value::Null, _) | (_, Value::Null) => return Ok(Value::Null),
        (Value::Number(a), Value::Number(b)) => (a, b),
        _ => return Err(fault("needs two numbers")),
    };
    if let Some(small) = a.as_i64().zip(b.as_i64()).and_then(|(a, b)| operator.apply_to_ints(a, b)) {
        return Ok(small.into());
    }
    if b.as_i64() == Some(0)
        && matches!(operator, Function::Divide | Function::FloorDivide | Function::Modulo)
    {
        return Err(fault("divides by zero"));
    }
    let whole = if a.is_whole() && b.is_whole() { a.to_big().zip(b.to_big()) } else { None };
    match whole.and_then(|(a, b)| exactly(operator, a, b)) {
        Some(result) => Number::from_big(result).ok_or_else(|| {
            Fault::new(format!(
                "the result of `{}` has more than {} digits",
                operator.name(),
                Number::MAX_DIGITS
            ))
        }),
        None => Number::from_f64(in_floats(operator, a.to_f64(), b.to_f64()))
            .ok_or_else(|| fault("is not finite")),
    }
    .map(Value::Number)
}

fn exactly(operator: &Function, a: BigInt, b: BigInt) -> Option<BigInt> {
    match operator {
        Function::Add => Some(a + b),
        Function::Subtract => Some(a - b),
        Function::Multiply => Some(a * b),
        Function::FloorDivide => Some(a.div_floor(&b)),
        Function::Modulo => Some(a.mod_floor(&b)),
        _ => Some(a.div_rem(&b)).filter(|(_, rest)| rest.is_zero()).map(|(quotient, _)| quotient),
    }
}

fn in_floats(operator: &Function, a: f64, b: f64) -> f64 {
    let floored_rest = || Some(a % b).map_or(0.0, |rest| if rest * b < 0.0 { rest + b } else { rest });
    match operator {
        Function::Add => a + b,
        Function::Subtract => a - b,
        Function::Multiply => a * b,
        Function::FloorDivide => ((a - floored_rest()) / b).round(),
        Function::Modulo => floored_rest(),
        _ => a / b,
    }
}
