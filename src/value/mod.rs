//! Values, the ids that stand for them, and the functions over them.

mod aggregator;
mod brief;
mod comparison;
mod dictionary;
mod fault;
mod function;
mod list;
mod number;
mod print;

pub use aggregator::Aggregator;
pub use brief::Brief;
pub use comparison::Comparison;
pub use dictionary::{Dictionary, Id};
pub use fault::Fault;
pub use function::Function;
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
}

/// Which variant a [`Value`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Kind {
    Null,
    Bool,
    Number,
    Text,
    List,
}

impl Value {
    pub(crate) fn kind(&self) -> Kind {
        match self {
            Value::Null => Kind::Null,
            Value::Bool(_) => Kind::Bool,
            Value::Number(_) => Kind::Number,
            Value::Text(_) => Kind::Text,
            Value::List(_) => Kind::List,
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
    Bool,
    List,
}

impl BaseType {
    pub const ALL: [BaseType; 5] = [Self::Text, Self::Int, Self::Number, Self::Bool, Self::List];

    pub fn name(self) -> &'static str {
        match self {
            BaseType::Text => "text",
            BaseType::Int => "int",
            BaseType::Number => "number",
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
