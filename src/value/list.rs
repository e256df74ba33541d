use super::{Fault, Value};
use std::{ops::Deref, sync::Arc};

/// A sequence of values. Its depth and size are bounded, so that code may recurse on it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct List(Arc<Items>);

#[derive(Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Items {
    items: Box<[Value]>,
    depth: usize,
    size: usize,
}

impl List {
    /// How deep lists may nest.
    pub const MAX_DEPTH: usize = 100;
    /// How many values a list may hold, those in inner lists included.
    pub const MAX_SIZE: usize = 1 << 24;

    /// Fails past [`MAX_DEPTH`](Self::MAX_DEPTH) or [`MAX_SIZE`](Self::MAX_SIZE).
    pub fn new(items: Vec<Value>) -> Result<List, Fault> {
        let (mut depth, mut size) = (1, items.len());
        for item in &items {
            let inner = match item {
                Value::List(inner) => inner,
                Value::Formula(formula) => formula.operands(),
                _ => continue,
            };
            depth = depth.max(inner.0.depth + 1);
            size += inner.0.size;
        }
        if depth > List::MAX_DEPTH {
            return Err(Fault::new(format!("a list cannot nest more than {} deep", List::MAX_DEPTH)));
        }
        if size > List::MAX_SIZE {
            return Err(Fault::new(format!("a list cannot hold more than {} values", List::MAX_SIZE)));
        }
        Ok(List(Arc::new(Items { items: items.into(), depth, size })))
    }
}

impl Deref for List {
    type Target = [Value];

    fn deref(&self) -> &[Value] {
        &self.0.items
    }
}
