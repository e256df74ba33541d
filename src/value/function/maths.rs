//! Functions of numbers. Floats go through libm, which gives the same bits on every machine.

use super::Function;
use super::builtin::{Builtin, Call, MANY, Outcome};
use crate::value::{Fault, Number, Value};
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{Signed, ToPrimitive};
use std::cmp::Ordering;

pub(super) static FUNCTIONS: &[Builtin] = &[
    Builtin::new("abs", 1..=1, |call| match sign(call)? {
        Ordering::Less => Function::Negate.apply(call.arguments),
        _ => Ok(call.arguments[0].clone()),
    }),
    Builtin::new("sign", 1..=1, |call| Ok((sign(call)? as i64).into())),
    Builtin::new("min", 2..=MANY, |call| extreme(call, Ord::min)),
    Builtin::new("max", 2..=MANY, |call| extreme(call, Ord::max)),
    Builtin::new("floor", 1..=1, |call| made_whole(call, libm::floor)),
    Builtin::new("ceil", 1..=1, |call| made_whole(call, libm::ceil)),
    Builtin::new("trunc", 1..=1, |call| made_whole(call, libm::trunc)),
    Builtin::new("round", 1..=2, round),
    Builtin::new("pow", 2..=2, pow),
    Builtin::new("sqrt", 1..=1, |call| unary(call, libm::sqrt)),
    Builtin::new("exp", 1..=1, |call| unary(call, libm::exp)),
    Builtin::new("ln", 1..=1, |call| unary(call, libm::log)),
    Builtin::new("log2", 1..=1, |call| unary(call, libm::log2)),
    Builtin::new("log10", 1..=1, |call| unary(call, libm::log10)),
    Builtin::new("sin", 1..=1, |call| unary(call, libm::sin)),
    Builtin::new("cos", 1..=1, |call| unary(call, libm::cos)),
    Builtin::new("tan", 1..=1, |call| unary(call, libm::tan)),
    Builtin::new("asin", 1..=1, |call| unary(call, libm::asin)),
    Builtin::new("acos", 1..=1, |call| unary(call, libm::acos)),
    Builtin::new("atan", 1..=1, |call| unary(call, libm::atan)),
    Builtin::new("atan2", 2..=2, |call| call.float_of(libm::atan2(float(call, 0)?, float(call, 1)?))),
    Builtin::new("radians", 1..=1, |call| unary(call, f64::to_radians)),
    Builtin::new("degrees", 1..=1, |call| unary(call, f64::to_degrees)),
    Builtin::new("gcd", 2..=2, |call| exact(call, whole(call, 0)?.gcd(&whole(call, 1)?))),
    Builtin::new("bit_and", 2..=2, |call| exact(call, whole(call, 0)? & whole(call, 1)?)),
    Builtin::new("bit_or", 2..=2, |call| exact(call, whole(call, 0)? | whole(call, 1)?)),
    Builtin::new("bit_xor", 2..=2, |call| exact(call, whole(call, 0)? ^ whole(call, 1)?)),
];

fn float(call: &Call, at: usize) -> Outcome<f64> {
    let float = call.number(at)?.to_f64();
    if float.is_finite() { Ok(float) } else { Err(call.needs(at, "a number that fits a 64-bit float")) }
}

fn whole(call: &Call, at: usize) -> Outcome<BigInt> {
    call.number(at).ok().and_then(Number::to_big).ok_or_else(|| call.needs(at, "a whole number"))
}

fn exact(call: &Call, result: BigInt) -> Outcome {
    Number::from_big(result).map(Value::Number).ok_or_else(|| too_many_digits(call))
}

fn too_many_digits(call: &Call) -> Fault {
    call.fault(format_args!("has more than {} digits", Number::MAX_DIGITS))
}

fn unary(call: &Call, function: fn(f64) -> f64) -> Outcome {
    call.float_of(function(float(call, 0)?))
}

fn sign(call: &Call) -> Outcome<Ordering> {
    Ok(call.number(0)?.cmp(&Number::from(0)))
}

fn extreme<'a>(call: &Call<'a>, pick: fn(&'a Value, &'a Value) -> &'a Value) -> Outcome {
    let first = &call.arguments[0];
    if call.arguments.iter().any(|argument| argument.kind() != first.kind()) {
        return Err(call.fault("compares different kinds of value"));
    }
    Ok(call.arguments.iter().fold(first, pick).clone())
}

fn made_whole(call: &Call, function: fn(f64) -> f64) -> Outcome {
    if call.number(0)?.is_whole() { Ok(call.arguments[0].clone()) } else { unary(call, function) }
}

/// Rounds the digits that the number prints as, so that 2.675 gives 2.68 though its float is a little less.
fn round(call: &Call) -> Outcome {
    let Some(places) = call.optional(1, Call::int)? else { return made_whole(call, libm::round) };
    let number = call.number(0)?;
    let beyond_all_digits = Number::MAX_DIGITS as i64 + 1;
    let places = places.clamp(-beyond_all_digits, beyond_all_digits);
    let (digits, exponent) = decimal(number).ok_or_else(|| call.needs(0, "a number"))?;
    let Ok(dropped @ 1..) = u32::try_from(-places - exponent) else { return Ok(call.arguments[0].clone()) };
    let unit = BigInt::from(10).pow(dropped);
    let kept: BigInt = (&digits + &unit / 2 * digits.signum()) / &unit;
    if number.is_whole() {
        return exact(call, kept * unit);
    }
    call.float_of(format!("{kept}e{}", -places).parse().unwrap_or(f64::NAN))
}

/// The number as its digits and a power of ten.
fn decimal(number: &Number) -> Option<(BigInt, i64)> {
    let written = number.to_string();
    let (mantissa, exponent) = written.split_once('e').unwrap_or((&written, "0"));
    let (before, after) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    Some(([before, after].concat().parse().ok()?, exponent.parse::<i64>().ok()? - after.len() as i64))
}

fn pow(call: &Call) -> Outcome {
    match (call.number(0)?.to_big(), call.number(1)?.to_big()) {
        (Some(base), Some(exponent)) if !exponent.is_negative() => {
            // The powers of -1, 0 and 1 repeat, so any exponent will do for them.
            let repeats = base.bits() <= 1 && exponent.bits() > 1;
            let exponent = if repeats { Some(2 + u32::from(exponent.is_odd())) } else { exponent.to_u32() };
            let least_bits = |exponent: u32| base.bits().saturating_sub(1) * u64::from(exponent);
            let exponent = exponent.filter(|&exponent| least_bits(exponent) <= 4 * Number::MAX_DIGITS as u64);
            exact(call, base.pow(exponent.ok_or_else(|| too_many_digits(call))?))
        }
        _ => call.float_of(libm::pow(float(call, 0)?, float(call, 1)?)),
    }
}
