//! From rows and values to Rust types.

use super::named_alike;
use crate::base::outcome::{Row, count};
use crate::error::{Error, Result};
use crate::value::{List, Number, Value};
use serde::de::value::{BorrowedStrDeserializer, MapDeserializer, SeqDeserializer};
use serde::de::{self, Deserialize, Deserializer, Error as _, IntoDeserializer, Visitor};
use serde::forward_to_deserialize_any;
use std::{borrow::Cow, fmt};

pub fn read_row<'a, T: Deserialize<'a>>(row: &Row<'a>) -> Result<T> {
    T::deserialize(Whole(row)).map_err(|error| {
        let message = format!("cannot read {row:?} as `{}`: {error}", std::any::type_name::<T>());
        error
            .with_message(message)
            .with_help("use `Option` for a column that may be null, and `Value` for any")
    })
}

struct Whole<'r, 'a>(&'r Row<'a>);

impl<'a> Whole<'_, 'a> {
    fn only_cell(&self) -> Result<Cell<'a>> {
        let mut cells = self.0.cells();
        match (cells.len(), cells.next()) {
            (1, Some((_, value))) => Ok(Cell(value)),
            (columns, _) => Err(Error::custom(format!("the row has {}, not one", count(columns, "column")))),
        }
    }
}

macro_rules! from_only_cell {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
            self.only_cell()?.$method(visitor)
        }
    )*};
}

impl<'a> Deserializer<'a> for Whole<'_, 'a> {
    type Error = Error;

    from_only_cell! {
        deserialize_bool deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_i128
        deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128 deserialize_f32
        deserialize_f64 deserialize_char deserialize_str deserialize_string deserialize_bytes
        deserialize_byte_buf deserialize_option
    }

    forward_to_deserialize_any! { <V: Visitor<'a>> identifier ignored_any unit_struct }

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        if self.0.cells().len() == 1 {
            self.only_cell()?.deserialize_any(visitor)
        } else {
            self.deserialize_seq(visitor)
        }
    }

    fn deserialize_unit<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_unit()
    }

    fn deserialize_newtype_struct<V: Visitor<'a>>(self, _: &'static str, visitor: V) -> Result<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    #[inline]
    fn deserialize_seq<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        SeqDeserializer::new(self.0.cells().map(|(_, value)| Cell(value))).deserialize_any(visitor)
    }

    fn deserialize_tuple<V: Visitor<'a>>(self, _: usize, visitor: V) -> Result<V::Value> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_tuple_struct<V: Visitor<'a>>(
        self,
        _: &'static str,
        _: usize,
        visitor: V,
    ) -> Result<V::Value> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_map<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        self.deserialize_struct("", &[], visitor)
    }

    fn deserialize_struct<V: Visitor<'a>>(
        self,
        _: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        let entry = |(column, value)| {
            let field = fields.iter().copied().find(|field| named_alike(field, column));
            (BorrowedStrDeserializer::new(field.unwrap_or(column)), Cell(value))
        };
        MapDeserializer::new(self.0.cells().map(entry)).deserialize_any(visitor)
    }

    fn deserialize_enum<V: Visitor<'a>>(
        self,
        name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        self.only_cell()?.deserialize_enum(name, variants, visitor)
    }
}

struct Cell<'a>(Cow<'a, Value>);

impl<'a> IntoDeserializer<'a, Error> for Cell<'a> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'a> Deserializer<'a> for Cell<'a> {
    type Error = Error;

    forward_to_deserialize_any! {
        <V: Visitor<'a>> bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 char str string bytes byte_buf unit
        unit_struct seq tuple tuple_struct map struct identifier
    }

    #[inline]
    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        match (&self.0, &*self.0) {
            (_, Value::Null) => visitor.visit_unit(),
            (_, Value::Bool(value)) => visitor.visit_bool(*value),
            (_, Value::Formula(formula)) => visitor.visit_string(formula.to_string()),
            (_, Value::Number(number)) => visit_number(number, visitor),
            (Cow::Borrowed(Value::Text(text)), _) => visitor.visit_borrowed_str(text),
            (Cow::Borrowed(Value::List(items)), _) => {
                SeqDeserializer::new(items.iter().map(|item| Cell(Cow::Borrowed(item))))
                    .deserialize_any(visitor)
            }
            (_, value) => Err(Error::custom(format!("{value} has no Rust form"))),
        }
    }

    fn deserialize_f32<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        self.deserialize_f64(visitor)
    }

    fn deserialize_f64<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        match &*self.0 {
            Value::Number(number) if number.to_f64().is_finite() => visitor.visit_f64(number.to_f64()),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        if *self.0 == Value::Null { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'a>>(self, _: &'static str, visitor: V) -> Result<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'a>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        match &*self.0 {
            Value::Text(text) => visitor.visit_enum(text.as_str().into_deserializer()),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_unit()
    }
}

fn visit_number<'a, V: Visitor<'a>>(number: &Number, visitor: V) -> Result<V::Value> {
    if let Some(small) = number.as_i64() {
        return visitor.visit_i64(small);
    }
    let Some(big) = number.to_big() else { return visitor.visit_f64(number.to_f64()) };
    match (u64::try_from(&big), u128::try_from(&big), i128::try_from(&big)) {
        (Ok(value), ..) => visitor.visit_u64(value),
        (_, Ok(value), _) => visitor.visit_u128(value),
        (.., Ok(value)) => visitor.visit_i128(value),
        _ => Err(Error::custom("a whole number needs more than 128 bits; take it from `Row::values`")),
    }
}

impl<'a> Deserialize<'a> for Value {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Value, D::Error> {
        deserializer.deserialize_any(AnyValue)
    }
}

struct AnyValue;

macro_rules! visit_scalars {
    ($($method:ident: $type:ty,)*) => {$(
        fn $method<E: de::Error>(self, value: $type) -> Result<Value, E> {
            super::write::to_value(&value).map_err(E::custom)
        }
    )*};
}

impl<'a> Visitor<'a> for AnyValue {
    type Value = Value;

    visit_scalars! {
        visit_bool: bool, visit_i64: i64, visit_i128: i128, visit_u64: u64, visit_u128: u128, visit_f64: f64,
        visit_str: &str,
    }

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("null, a boolean, a number, text or a list")
    }

    fn visit_unit<E: de::Error>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_seq<A: de::SeqAccess<'a>>(self, mut seq: A) -> Result<Value, A::Error> {
        let items = std::iter::from_fn(|| seq.next_element().transpose()).collect::<Result<_, _>>()?;
        List::new(items).map(Value::List).map_err(A::Error::custom)
    }
}
