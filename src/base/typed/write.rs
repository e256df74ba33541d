//! From Rust types to values and rows.

use crate::error::{Error, Result};
use crate::value::{List, Number, Value};
use serde::ser::{self, Error as _, Impossible, Serialize, Serializer};
use std::borrow::Cow;

/// The cells of one row. Its buffers serve for many.
#[derive(Default)]
pub struct Cells {
    /// A struct's fields or a map's keys.
    pub names: Vec<Cow<'static, str>>,
    pub values: Vec<Value>,
}

impl Cells {
    /// Takes apart a tuple, a sequence, a struct or a map. Anything else is one cell.
    pub fn fill(&mut self, row: &(impl Serialize + ?Sized)) -> Result<()> {
        self.names.clear();
        self.values.clear();
        let single = row.serialize(&mut *self)?;
        self.values.extend(single);
        Ok(())
    }

    /// Where the cell for `column` is.
    pub fn position(&self, column: &str) -> Option<usize> {
        let find = |is_it: fn(&str, &str) -> bool| self.names.iter().position(|name| is_it(name, column));
        find(|a, b| a == b).or_else(|| find(super::named_alike))
    }
}

pub fn to_value(value: &(impl Serialize + ?Sized)) -> Result<Value> {
    let mut items = Cells::default();
    match value.serialize(&mut items)? {
        Some(single) => Ok(single),
        None if items.names.is_empty() => List::new(items.values).map(Value::List).map_err(Error::custom),
        None => Err(Error::custom("a struct or a map can be a row, but not a value in one")
            .with_help("use a tuple, `#[serde(flatten)]`, or a relation of its own")),
    }
}

fn variant_with_data<T>(name: &str, variant: &str) -> Result<T> {
    Err(Error::custom(format!("`{name}::{variant}` holds data, so it is no value"))
        .with_help("mark the enum `#[serde(untagged)]`, or give the data columns of its own"))
}

macro_rules! scalars {
    ($($($method:ident: $type:ty),* => $convert:expr;)*) => {$($(
        fn $method(self, value: $type) -> Result<Option<Value>> {
            ($convert)(value).map(Some)
        }
    )*)*};
}

fn small(value: impl Into<i64>) -> Result<Value> {
    Ok(Value::from(value.into()))
}

fn large(value: impl Into<num_bigint::BigInt> + TryInto<i64> + Copy) -> Result<Value> {
    let number = value.try_into().ok().map(Number::from).or_else(|| Number::from_big(value.into()));
    number.map(Value::Number).ok_or_else(|| Error::custom("the number is too large"))
}

fn float(value: f64) -> Result<Value> {
    Number::from_f64(value).map(Value::Number).ok_or_else(|| {
        Error::custom(format!("{value} is not a finite number")).with_help("use `None` for a missing value")
    })
}

/// Gives a plain value, or else `None` and leaves the parts in the cells.
impl Serializer for &mut Cells {
    type Ok = Option<Value>;
    type Error = Error;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeTupleVariant = Impossible<Self::Ok, Error>;
    type SerializeStructVariant = Impossible<Self::Ok, Error>;

    scalars! {
        serialize_i8: i8, serialize_i16: i16, serialize_i32: i32, serialize_i64: i64,
        serialize_u8: u8, serialize_u16: u16, serialize_u32: u32 => small;
        serialize_u64: u64, serialize_i128: i128, serialize_u128: u128 => large;
        serialize_f64: f64 => float;
        // By way of its digits, `0.1f32` is the 0.1 that a rule would write.
        serialize_f32: f32 => |value: f32| float(value.to_string().parse().unwrap_or(f64::NAN));
        serialize_bool: bool => |value| Ok(Value::Bool(value));
        serialize_char: char => |value: char| to_value(&value.to_string());
        serialize_str: &str => |value| Ok(Value::from(value));
        serialize_bytes: &[u8] => to_value;
    }

    fn serialize_none(self) -> Result<Self::Ok> {
        Ok(Some(Value::Null))
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<Self::Ok> {
        value.serialize(self)
    }

    fn serialize_unit(self) -> Result<Self::Ok> {
        self.serialize_none()
    }

    fn serialize_unit_struct(self, _: &'static str) -> Result<Self::Ok> {
        self.serialize_none()
    }

    fn serialize_unit_variant(self, _: &'static str, _: u32, variant: &'static str) -> Result<Self::Ok> {
        self.serialize_str(variant)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &'static str, value: &T) -> Result<Self::Ok> {
        value.serialize(self)
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Self> {
        Ok(self)
    }

    fn serialize_tuple(self, _: usize) -> Result<Self> {
        Ok(self)
    }

    fn serialize_tuple_struct(self, _: &'static str, _: usize) -> Result<Self> {
        Ok(self)
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Self> {
        Ok(self)
    }

    fn serialize_struct(self, _: &'static str, _: usize) -> Result<Self> {
        Ok(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        name: &'static str,
        _: u32,
        variant: &'static str,
        _: &T,
    ) -> Result<Self::Ok> {
        variant_with_data(name, variant)
    }

    fn serialize_tuple_variant(
        self,
        name: &'static str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Self::SerializeTupleVariant> {
        variant_with_data(name, variant)
    }

    fn serialize_struct_variant(
        self,
        name: &'static str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Self::SerializeStructVariant> {
        variant_with_data(name, variant)
    }
}

macro_rules! compounds {
    ($($trait:ident::$method:ident($($name:ident)?) $({ $($more:item)* })?)*) => {$(
        impl ser::$trait for &mut Cells {
            type Ok = Option<Value>;
            type Error = Error;

            fn $method<T: Serialize + ?Sized>(&mut self, $($name: &'static str,)? value: &T) -> Result<()> {
                $(self.names.push($name.into());)?
                self.values.push(to_value(value)?);
                Ok(())
            }

            fn end(self) -> Result<Self::Ok> {
                Ok(None)
            }

            $($($more)*)?
        }
    )*};
}

compounds! {
    SerializeSeq::serialize_element()
    SerializeTuple::serialize_element()
    SerializeTupleStruct::serialize_field()
    SerializeStruct::serialize_field(name) {
        fn skip_field(&mut self, name: &'static str) -> Result<()> {
            self.serialize_field(name, &())
        }
    }
    SerializeMap::serialize_value() {
        fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<()> {
            let Value::Text(key) = to_value(key)? else { return Err(Error::custom("a map's keys must be text")) };
            self.names.push(key.to_string().into());
            Ok(())
        }
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Value::Null => serializer.serialize_unit(),
            Value::Bool(value) => serializer.serialize_bool(*value),
            Value::Text(text) => serializer.serialize_str(text),
            Value::Formula(formula) => serializer.collect_map([("formula", formula.to_string())]),
            Value::List(items) => serializer.collect_seq(items.iter()),
            Value::Number(number) if let Some(small) = number.as_i64() => serializer.serialize_i64(small),
            Value::Number(number) => {
                match number.to_big().map(|big| (i128::try_from(&big), u128::try_from(&big))) {
                    None => serializer.serialize_f64(number.to_f64()),
                    Some((Ok(value), _)) => serializer.serialize_i128(value),
                    Some((_, Ok(value))) => serializer.serialize_u128(value),
                    Some(_) => Err(S::Error::custom("a whole number needs more than 128 bits")),
                }
            }
        }
    }
}
