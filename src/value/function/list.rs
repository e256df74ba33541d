//! Functions of lists. Those that take text too are in `sequence`.

use super::builtin::{Builtin, Call, Outcome};
use crate::value::{Aggregator, Value};
use indexmap::IndexSet;

pub(super) static FUNCTIONS: &[Builtin] = &[
    Builtin::new("append", 2..=2, |call| {
        call.list_of(call.list(0)?.iter().chain(&call.arguments[1..]).cloned())
    }),
    Builtin::new("remove", 2..=2, |call| {
        call.list_of(call.list(0)?.iter().filter(|item| **item != call.arguments[1]).cloned())
    }),
    Builtin::new("sort", 1..=1, |call| {
        let mut items = call.list(0)?.to_vec();
        items.sort_unstable();
        call.list_of(items)
    }),
    Builtin::new("distinct", 1..=1, |call| {
        call.list_of(call.list(0)?.iter().cloned().collect::<IndexSet<_>>())
    }),
    Builtin::new("flatten", 1..=1, |call| call.list_of(call.list(0)?.iter().flat_map(opened).cloned())),
    Builtin::new("list_sum", 1..=1, |call| reduce(call, Aggregator::Sum)),
    Builtin::new("list_avg", 1..=1, |call| reduce(call, Aggregator::Avg)),
    Builtin::new("list_min", 1..=1, |call| reduce(call, Aggregator::Min)),
    Builtin::new("list_max", 1..=1, |call| reduce(call, Aggregator::Max)),
];

fn opened(item: &Value) -> &[Value] {
    match item {
        Value::List(inner) => inner,
        _ => std::slice::from_ref(item),
    }
}

fn reduce(call: &Call, aggregator: Aggregator) -> Outcome {
    match aggregator.apply(call.list(0)?.to_vec()) {
        Ok(result) => Ok(result.unwrap_or(Value::Null)),
        Err(fault) => Err(call.fault(format_args!("fails: {fault}"))),
    }
}
