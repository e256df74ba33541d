//! Operators and named functions.

mod arithmetic;
mod builtin;
mod convert;
mod date;
mod list;
mod maths;
mod pattern;
mod sequence;
mod synonyms;
#[cfg(test)]
mod tests;
mod text;
mod version;

use super::{Brief, ColumnType, Connective, Fault, Formula, List, Value};
use std::sync::{Arc, LazyLock};
use std::{fmt, ops::RangeInclusive};

/// Anything that computes one value from others. It always gives the same result for the same arguments.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Function {
    Negate,
    Add,
    Subtract,
    Multiply,
    Divide,
    FloorDivide,
    Modulo,
    /// `[a, b]`
    List,
    /// `[a, b | tail]`: the last argument is the tail.
    Prepend,
    /// `(a within b)`
    Formula(Connective),
    /// Built in, or registered by the program that embeds sorites.
    Named(Named),
}

type Body = dyn Fn(&[Value]) -> Result<Value, Fault> + Send + Sync;

/// A function that is called by name. Two are equal if their names are.
#[derive(Clone)]
pub struct Named {
    name: arcstr::ArcStr,
    arity: RangeInclusive<usize>,
    body: Arc<Body>,
    #[cfg_attr(not(feature = "cluster"), expect(dead_code))]
    guard: Option<Guard>,
}

/// A check of one value that a lowering adds to a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Guard {
    /// Gives the value itself.
    NotNegative,
    /// Gives `true`.
    Fits(ColumnType),
}

impl Function {
    pub fn named(
        name: &str,
        arity: RangeInclusive<usize>,
        body: impl Fn(&[Value]) -> Result<Value, Fault> + Send + Sync + 'static,
    ) -> Function {
        Function::Named(Named { name: name.into(), arity, body: Arc::new(body), guard: None })
    }

    /// A function that faults with `complaint` where the guard refuses its argument.
    pub fn guard(
        name: &str,
        guard: Guard,
        complaint: impl Fn(&Value) -> Fault + Send + Sync + 'static,
    ) -> Function {
        let body = move |values: &[Value]| match (guard, values.first().unwrap_or(&Value::Null)) {
            (Guard::NotNegative, value) if !value.is_negative() => Ok(value.clone()),
            (Guard::Fits(column), value) if column.accepts(value) => Ok(true.into()),
            (_, value) => Err(complaint(value)),
        };
        Function::Named(Named { name: name.into(), arity: 1..=1, body: Arc::new(body), guard: Some(guard) })
    }

    #[cfg(feature = "cluster")]
    pub fn as_guard(&self) -> Option<Guard> {
        if let Function::Named(named) = self { named.guard } else { None }
    }

    /// The built-in function with this name.
    pub fn builtin(name: &str) -> Option<Function> {
        let all = Function::builtins();
        all.binary_search_by_key(&name, Function::name).ok().map(|at| all[at].clone())
    }

    /// Every built-in function, in order of name.
    pub fn builtins() -> &'static [Function] {
        static ALL: LazyLock<Vec<Function>> = LazyLock::new(|| {
            let families = [
                convert::FUNCTIONS,
                date::FUNCTIONS,
                list::FUNCTIONS,
                maths::FUNCTIONS,
                pattern::FUNCTIONS,
                sequence::FUNCTIONS,
                text::FUNCTIONS,
                version::FUNCTIONS,
            ];
            let mut all: Vec<_> = families.into_iter().flatten().map(builtin::Builtin::function).collect();
            all.sort_unstable_by(|a, b| a.name().cmp(b.name()));
            all
        });
        &ALL
    }

    /// Its name, or its operator.
    pub fn name(&self) -> &str {
        match self {
            Function::Negate | Function::Subtract => "-",
            Function::Add => "+",
            Function::Multiply => "*",
            Function::Divide => "/",
            Function::FloorDivide => "div",
            Function::Modulo => "mod",
            Function::List => "[]",
            Function::Prepend => "[|]",
            Function::Formula(connective) => connective.name(),
            Function::Named(named) => &named.name,
        }
    }

    /// Whether its name is that of a built-in function that answers true or false.
    pub fn is_test(&self) -> bool {
        let name = self.name();
        name.starts_with("is_") || matches!(name, "contains" | "starts_with" | "ends_with" | "matches")
    }

    /// How many arguments it takes.
    pub fn arity(&self) -> RangeInclusive<usize> {
        match self {
            Function::Negate => 1..=1,
            Function::List => 0..=usize::MAX,
            Function::Prepend | Function::Formula(_) => 1..=usize::MAX,
            Function::Named(named) => named.arity.clone(),
            _ => 2..=2,
        }
    }

    pub fn apply(&self, arguments: &[Value]) -> Result<Value, Fault> {
        match (self, arguments) {
            (Function::Named(named), _) if named.arity.contains(&arguments.len()) => (named.body)(arguments),
            (&Function::Formula(connective), _) => {
                Ok(Value::Formula(Formula::new(connective, arguments.to_vec())?))
            }
            (Function::List, _) => Ok(Value::List(List::new(arguments.to_vec())?)),
            (Function::Prepend, [items @ .., Value::List(tail)]) => {
                Ok(Value::List(List::new([items, tail].concat())?))
            }
            (Function::Prepend, [.., tail]) => {
                Err(Fault::new(format!("the tail of a list cannot be {}", Brief(tail))))
            }
            (Function::Negate, [value]) => arithmetic::apply(&Function::Subtract, &Value::from(0), value),
            (_, [left, right]) if self.arity() == (2..=2) => arithmetic::apply(self, left, right),
            _ => Err(Fault::new(format!("`{}` cannot take {} arguments", self.name(), arguments.len()))),
        }
    }

    /// What [`apply`](Self::apply) gives for two small whole numbers, if that is one too.
    #[inline]
    pub fn apply_to_ints(&self, left: i64, right: i64) -> Option<i64> {
        use num_integer::Integer;
        let divisible = || left.checked_div(right).is_some();
        match self {
            Function::Add => left.checked_add(right),
            Function::Subtract => left.checked_sub(right),
            Function::Multiply => left.checked_mul(right),
            Function::Divide => (divisible() && left % right == 0).then(|| left / right),
            Function::FloorDivide => divisible().then(|| Integer::div_floor(&left, &right)),
            Function::Modulo => divisible().then(|| left.mod_floor(&right)),
            _ => None,
        }
    }
}

impl PartialEq for Named {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Named {}

impl std::hash::Hash for Named {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

impl fmt::Debug for Named {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}
