//! `align` and `learn … using grammar`, whose patterns are lists in a relation.

mod align;
mod alignments;
mod grammar;
mod read;

use crate::error::{Code, Error, Result};
use crate::learn::paths::Weights;
use crate::value::{List, Value};

fn list(items: impl IntoIterator<Item = Value>) -> Result<Value> {
    let items = items.into_iter().collect();
    List::new(items).map(Value::List).map_err(|fault| Error::new(Code::Fault, fault.to_string()))
}

fn whole(number: usize) -> Value {
    (number as i64).into()
}

/// To one decimal place.
fn bits(bits: f64) -> Value {
    Value::try_from((bits * 10.0).round() / 10.0).unwrap_or(Value::Null)
}

fn table(columns: &[&str], cells: Vec<Value>) -> Weights {
    Weights { columns: columns.iter().map(|&name| name.into()).collect(), cells }
}

/// Text has quotes only where it could not be made out without them.
fn label(symbol: &Value) -> String {
    let is_legible =
        |text: &&str| !text.is_empty() && !text.contains(|c: char| c.is_whitespace() || c.is_control());
    symbol.as_str().filter(is_legible).map_or_else(|| symbol.to_string(), String::from)
}
