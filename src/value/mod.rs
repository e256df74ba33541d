//! Values, the ids that stand for them, and the functions over them.

mod aggregator;
mod brief;
mod comparison;
mod dictionary;
mod fault;
mod formula;
mod function;
mod key;
mod list;
mod number;
mod print;

pub use aggregator::Aggregator;
pub use brief::Brief;
pub use comparison::Comparison;
pub use dictionary::{Dictionary, Id, Interner};
pub use fault::Fault;
pub use formula::{Connective, Formula};
pub use function::{Function, Guard};
pub use list::List;
pub use number::Number;
pub use print::{Word, is_plain_word};

use arcstr::ArcStr;

/// Anything that a column can hold. Values sort in the order of the variants, and print as source.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Value {
    /// A missing value.
    Null,
    /// `true` or `false`.
    Bool(bool),
    /// A whole number or a fraction.
    Number(Number),
    /// Text, written as a lower-case word or in quotes.
    Text(ArcStr),
    /// A sequence of values.
    List(List),
    /// A statement of inclusion, such as `(a within b)`.
    Formula(Formula),
}

/// Which variant a [`Value`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Kind {
    Null,
    Bool,
    Number,
    Text,
    List,
    Formula,
}

impl Value {
    /// The text, if it is text.
    pub fn as_str(&self) -> Option<&str> {
        if let Value::Text(text) = self { Some(text) } else { None }
    }

    /// The number, if it is whole and fits.
    pub fn as_i64(&self) -> Option<i64> {
        if let Value::Number(number) = self { number.as_i64() } else { None }
    }

    /// The nearest float, if it is a number.
    pub fn as_f64(&self) -> Option<f64> {
        if let Value::Number(number) = self { Some(number.to_f64()) } else { None }
    }

    pub(crate) fn is_negative(&self) -> bool {
        matches!(self, Value::Number(_)) && *self < Value::from(0)
    }

    pub(crate) fn kind(&self) -> Kind {
        match self {
            Value::Null => Kind::Null,
            Value::Bool(_) => Kind::Bool,
            Value::Number(_) => Kind::Number,
            Value::Text(_) => Kind::Text,
            Value::List(_) => Kind::List,
            Value::Formula(_) => Kind::Formula,
        }
    }
}

impl From<bool> for Value {
    fn from(value: bool) -> Self {
        Value::Bool(value)
    }
}

impl From<i64> for Value {
    fn from(value: i64) -> Self {
        Value::Number(value.into())
    }
}

impl From<i32> for Value {
    fn from(value: i32) -> Self {
        i64::from(value).into()
    }
}

impl From<u32> for Value {
    fn from(value: u32) -> Self {
        i64::from(value).into()
    }
}

impl TryFrom<f64> for Value {
    type Error = Fault;

    fn try_from(value: f64) -> Result<Self, Fault> {
        Number::from_f64(value)
            .map(Value::Number)
            .ok_or_else(|| Fault::new(format!("{value} is not a finite number")))
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Value::Null, Into::into)
    }
}

impl From<String> for Value {
    fn from(value: String) -> Self {
        Value::Text(value.into())
    }
}

impl From<&str> for Value {
    fn from(value: &str) -> Self {
        Value::Text(value.into())
    }
}

/// What a typed column accepts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ColumnType {
    pub base: BaseType,
    /// Written with `?`.
    pub nullable: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BaseType {
    Text,
    Int,
    Number,
    /// A number from 0 to 1.
    Share,
    Bool,
    List,
}

impl BaseType {
    pub const ALL: [BaseType; 6] = [Self::Text, Self::Int, Self::Number, Self::Share, Self::Bool, Self::List];

    pub fn name(self) -> &'static str {
        match self {
            BaseType::Text => "text",
            BaseType::Int => "int",
            BaseType::Number => "number",
            BaseType::Share => "share",
            BaseType::Bool => "bool",
            BaseType::List => "list",
        }
    }
}

impl ColumnType {
    pub fn accepts(self, value: &Value) -> bool {
        match (self.base, value) {
            (_, Value::Null) => self.nullable,
            (BaseType::Int, Value::Number(number)) => number.is_whole(),
            (BaseType::Share, _) => value.as_f64().is_some_and(|share| (0.0..=1.0).contains(&share)),
            (BaseType::Text, Value::Text(_))
            | (BaseType::Number, Value::Number(_))
            | (BaseType::Bool, Value::Bool(_))
            | (BaseType::List, Value::List(_)) => true,
            _ => false,
        }
    }
}

impl std::fmt::Display for ColumnType {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}{}", self.base.name(), if self.nullable { "?" } else { "" })
    }
}
