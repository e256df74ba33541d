use num_bigint::BigInt;
use num_traits::{FromPrimitive, ToPrimitive};
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

/// Up to here, every whole number is a float too.
const EXACT_FLOATS: f64 = (1u64 << 53) as f64;

/// An exact whole number, or a finite 64-bit float. `1.0` is `1`.
#[derive(Clone, Debug)]
pub struct Number(Repr);

/// Each number has just one form.
#[derive(Clone, Debug)]
enum Repr {
    Int(i64),
    Big(Arc<BigInt>),
    Float(f64),
}

impl Number {
    /// How many digits a whole number may have.
    pub const MAX_DIGITS: usize = 10_000;

    /// `None` for NaN and the infinities.
    pub fn from_f64(value: f64) -> Option<Number> {
        let whole = value.fract() == 0.0 && value.abs() <= EXACT_FLOATS;
        value.is_finite().then_some(Number(if whole { Repr::Int(value as i64) } else { Repr::Float(value) }))
    }

    /// `None` past [`MAX_DIGITS`](Self::MAX_DIGITS).
    pub(crate) fn from_big(value: BigInt) -> Option<Number> {
        if let Some(small) = value.to_i64() {
            return Some(small.into());
        }
        let surely_fits = value.bits() <= 3 * Number::MAX_DIGITS as u64;
        let fits = surely_fits
            || *value.magnitude() < num_bigint::BigUint::from(10u8).pow(Number::MAX_DIGITS as u32);
        fits.then(|| Number(Repr::Big(Arc::new(value))))
    }

    /// Reads `-7`, `2.5` or `1e-3`. `None` if the text is no number, or one out of range.
    pub fn parse(text: &str) -> Option<Number> {
        if let Ok(small) = text.parse::<i64>() {
            return Some(small.into());
        }
        let digits = text.strip_prefix(['-', '+']).unwrap_or(text);
        if digits.bytes().all(|byte| byte.is_ascii_digit()) {
            return (digits.len() <= Number::MAX_DIGITS).then(|| Number::from_big(text.parse().ok()?))?;
        }
        Number::from_f64(text.parse().ok()?)
    }

    /// Whether it is an exact whole number.
    pub fn is_whole(&self) -> bool {
        !matches!(self.0, Repr::Float(_))
    }

    /// `None` unless it is a whole number that fits.
    #[inline]
    pub fn as_i64(&self) -> Option<i64> {
        if let Repr::Int(value) = self.0 { Some(value) } else { None }
    }

    /// `None` unless it is whole.
    pub(crate) fn to_big(&self) -> Option<BigInt> {
        match &self.0 {
            Repr::Int(value) => Some((*value).into()),
            Repr::Big(value) => Some((**value).clone()),
            Repr::Float(_) => None,
        }
    }

    /// The nearest float, which is infinite for a whole number of over 308 digits.
    pub fn to_f64(&self) -> f64 {
        match &self.0 {
            Repr::Int(value) => *value as f64,
            Repr::Big(value) => value.to_f64().unwrap_or(f64::INFINITY),
            Repr::Float(value) => *value,
        }
    }

    /// Which is larger. A float past 2^53 can be as large as a whole number, and yet another value.
    #[inline]
    pub(super) fn cmp_size(&self, other: &Number) -> Ordering {
        match (&self.0, &other.0) {
            (Repr::Int(a), Repr::Int(b)) => a.cmp(b),
            (Repr::Float(a), Repr::Float(b)) => a.total_cmp(b),
            (_, Repr::Float(b)) => self.cmp_float(*b),
            (Repr::Float(a), _) => other.cmp_float(*a).reverse(),
            _ => self.to_big().cmp(&other.to_big()),
        }
    }

    /// Compares a whole number with a float.
    fn cmp_float(&self, float: f64) -> Ordering {
        self.to_f64().total_cmp(&float).then_with(|| self.to_big().cmp(&BigInt::from_f64(float)))
    }
}

impl From<i64> for Number {
    #[inline]
    fn from(value: i64) -> Self {
        Number(Repr::Int(value))
    }
}

impl Ord for Number {
    /// Of two that are as large, the whole one comes first.
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        self.cmp_size(other).then_with(|| other.is_whole().cmp(&self.is_whole()))
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Number {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Number {}

impl Hash for Number {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match &self.0 {
            Repr::Int(value) => value.hash(state),
            Repr::Big(value) => value.hash(state),
            Repr::Float(value) => value.to_bits().hash(state),
        }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Repr::Int(value) => value.fmt(f),
            Repr::Big(value) => value.fmt(f),
            // Without the exponent, a large float would read back as a whole number.
            Repr::Float(value) if !(1e-5..EXACT_FLOATS).contains(&value.abs()) => write!(f, "{value:e}"),
            Repr::Float(value) => value.fmt(f),
        }
    }
}
