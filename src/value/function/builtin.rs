//! How a built-in function is declared, and how it reads its arguments.

use super::Function;
use crate::value::{Brief, Fault, List, Number, Value};
use std::fmt::{self, Display, Write};
use std::ops::RangeInclusive;

/// How many bytes the text that a function makes may have.
pub(super) const MAX_TEXT: usize = 1 << 26;

/// The upper end of the arity of a function that takes any number of arguments.
pub(super) const MANY: usize = usize::MAX;

pub(super) type Outcome<T = Value> = Result<T, Fault>;

pub(super) struct Builtin {
    name: &'static str,
    arity: RangeInclusive<usize>,
    passes_null: bool,
    body: fn(&Call) -> Outcome,
}

impl Builtin {
    /// A function that gives null if any argument is null.
    pub const fn new(name: &'static str, arity: RangeInclusive<usize>, body: fn(&Call) -> Outcome) -> Self {
        Builtin { name, arity, passes_null: true, body }
    }

    /// A function whose body is given nulls too.
    pub const fn seeing_null(
        name: &'static str,
        arity: RangeInclusive<usize>,
        body: fn(&Call) -> Outcome,
    ) -> Self {
        Builtin { name, arity, passes_null: false, body }
    }

    pub fn function(&'static self) -> Function {
        Function::named(self.name, self.arity.clone(), |arguments| {
            if self.passes_null && arguments.contains(&Value::Null) {
                return Ok(Value::Null);
            }
            (self.body)(&Call { name: self.name, arguments })
        })
    }
}

/// One use of a function. Its arity has been checked.
pub(super) struct Call<'a> {
    name: &'static str,
    pub arguments: &'a [Value],
}

impl<'a> Call<'a> {
    pub fn fault(&self, cause: impl Display) -> Fault {
        const SHOWN: usize = 5;
        let mut shown: Vec<_> = self.arguments.iter().take(SHOWN).map(|it| Brief(it).to_string()).collect();
        shown.extend((self.arguments.len() > SHOWN).then(|| "…".to_owned()));
        Fault::new(format!("`{}({})` {cause}", self.name, shown.join(", ")))
    }

    /// The fault of an argument that is not what is `wanted`.
    pub fn needs(&self, at: usize, wanted: &str) -> Fault {
        match self.arguments.len() {
            1 => self.fault(format_args!("needs {wanted}")),
            _ => self.fault(format_args!("needs {wanted} as argument {}", at + 1)),
        }
    }

    pub fn text(&self, at: usize) -> Outcome<&'a str> {
        match &self.arguments[at] {
            Value::Text(text) => Ok(text),
            _ => Err(self.needs(at, "text")),
        }
    }

    pub fn list(&self, at: usize) -> Outcome<&'a [Value]> {
        match &self.arguments[at] {
            Value::List(items) => Ok(items),
            _ => Err(self.needs(at, "a list")),
        }
    }

    pub fn number(&self, at: usize) -> Outcome<&'a Number> {
        match &self.arguments[at] {
            Value::Number(number) => Ok(number),
            _ => Err(self.needs(at, "a number")),
        }
    }

    pub fn int(&self, at: usize) -> Outcome<i64> {
        match &self.arguments[at] {
            Value::Number(number) if number.is_whole() => {
                number.as_i64().ok_or_else(|| self.needs(at, "a number that fits 64 bits"))
            }
            _ => Err(self.needs(at, "a whole number")),
        }
    }

    pub fn count(&self, at: usize) -> Outcome<usize> {
        usize::try_from(self.int(at)?).map_err(|_| self.needs(at, "0 or more"))
    }

    /// Reads an argument that may be left out.
    pub fn optional<T>(&self, at: usize, read: fn(&Self, usize) -> Outcome<T>) -> Outcome<Option<T>> {
        (at < self.arguments.len()).then(|| read(self, at)).transpose()
    }

    /// The text that `write` makes, which is stopped as soon as it passes [`MAX_TEXT`].
    pub fn text_from(&self, write: impl FnOnce(&mut Capped) -> fmt::Result) -> Outcome {
        let mut text = Capped(String::new());
        write(&mut text).map_err(|_| self.too_long())?;
        Ok(text.0.as_str().into())
    }

    pub fn text_of(&self, text: &str) -> Outcome {
        if text.len() > MAX_TEXT { Err(self.too_long()) } else { Ok(text.into()) }
    }

    pub fn too_long(&self) -> Fault {
        self.fault(format_args!("gives more than {} MiB of text", MAX_TEXT >> 20))
    }

    pub fn list_of(&self, items: impl IntoIterator<Item = Value>) -> Outcome {
        let list = List::new(items.into_iter().take(List::MAX_SIZE + 1).collect());
        list.map(Value::List).map_err(|fault| self.fault(format_args!("fails: {fault}")))
    }

    pub fn float_of(&self, result: f64) -> Outcome {
        Number::from_f64(result).map(Value::Number).ok_or_else(|| self.fault("has no finite result"))
    }
}

/// Text that refuses to grow past [`MAX_TEXT`].
pub(super) struct Capped(String);

impl Capped {
    /// Adds text as it is, and any other value as it is written.
    pub fn write_value(&mut self, value: &Value) -> fmt::Result {
        match value {
            Value::Text(text) => self.write_str(text),
            _ => write!(self, "{value}"),
        }
    }
}

impl Write for Capped {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        if self.0.len() + text.len() > MAX_TEXT {
            return Err(fmt::Error);
        }
        self.0.write_str(text)
    }
}
