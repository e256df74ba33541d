use super::Value;
use foldhash::fast::RandomState;
use hashbrown::HashTable;
use parking_lot::Mutex;
use std::{borrow::Cow, cmp::Ordering, hash::BuildHasher};

const SHARDS: usize = 64;

/// A value in 32 bits. Equal values have equal ids, but the order of ids is not that of values.
///
/// Small whole numbers count up from the middle of the range and dictionary entries count down from it,
/// so the ids in use are always one short span, which bitmaps and directories can cover.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Id(pub u32);

impl Id {
    const ZERO: u32 = 1 << 31;
    /// Whole numbers from 0 up to, but not including, this one need no dictionary.
    pub const INLINE_LIMIT: u32 = 1 << 26;

    pub const NULL: Id = Id::entry(0);
    pub const FALSE: Id = Id::entry(1);
    pub const TRUE: Id = Id::entry(2);

    #[inline]
    pub fn inline(number: i64) -> Option<Id> {
        (0..Id::INLINE_LIMIT.into()).contains(&number).then(|| Id(Id::ZERO + number as u32))
    }

    #[inline]
    pub fn as_inline(self) -> Option<u32> {
        self.0.checked_sub(Id::ZERO)
    }

    /// Its position in the dictionary, if it has one.
    #[inline]
    pub fn as_entry(self) -> Option<usize> {
        (Id::ZERO - 1).checked_sub(self.0).map(|at| at as usize)
    }

    #[inline]
    pub const fn entry(at: usize) -> Id {
        Id(Id::ZERO - 1 - at as u32)
    }
}

/// Gives each value an id. It only grows, and any thread may use it at any time.
pub struct Dictionary {
    values: boxcar::Vec<Value>,
    shards: Box<[Shard; SHARDS]>,
    hasher: RandomState,
}

/// Each id is kept with its hash, so that growing and missing never touch the values.
#[derive(Default)]
#[repr(align(64))]
struct Shard(Mutex<HashTable<(u32, Id)>>);

impl Default for Dictionary {
    fn default() -> Self {
        let values = boxcar::vec![Value::Null, Value::Bool(false), Value::Bool(true)];
        Dictionary {
            values,
            shards: Box::new(std::array::from_fn(|_| Shard::default())),
            hasher: RandomState::default(),
        }
    }
}

impl Dictionary {
    /// How many values it holds.
    pub fn entries(&self) -> usize {
        self.values.count()
    }

    pub fn intern(&self, value: &Value) -> Id {
        self.find_or_add(value, || Some(value.clone())).unwrap_or(Id::NULL)
    }

    /// The id of a value, without giving it one.
    pub fn find(&self, value: &Value) -> Option<Id> {
        self.find_or_add(value, || None)
    }

    #[inline]
    pub fn intern_int(&self, number: i64) -> Id {
        Id::inline(number).unwrap_or_else(|| self.intern(&number.into()))
    }

    /// Allocates only for text that is new.
    pub fn intern_text(&self, text: &str) -> Id {
        let is_it = |value: &Value| matches!(value, Value::Text(known) if known == text);
        self.probe(self.hasher.hash_one(text), is_it, || Some(text.into())).unwrap_or(Id::NULL)
    }

    #[inline]
    pub fn value(&self, id: Id) -> Cow<'_, Value> {
        match id.as_entry() {
            Some(at) => Cow::Borrowed(&self.values[at]),
            None => Cow::Owned(i64::from(id.0 - Id::ZERO).into()),
        }
    }

    /// The order of the values.
    #[inline]
    pub fn compare(&self, a: Id, b: Id) -> Ordering {
        if a == b || a.0 & b.0 >= Id::ZERO { a.cmp(&b) } else { self.value(a).cmp(&self.value(b)) }
    }

    fn find_or_add(&self, value: &Value, add: impl FnOnce() -> Option<Value>) -> Option<Id> {
        let hash = match value {
            Value::Null => return Some(Id::NULL),
            Value::Bool(value) => return Some(if *value { Id::TRUE } else { Id::FALSE }),
            Value::Number(number) if let Some(id) = number.as_i64().and_then(Id::inline) => return Some(id),
            Value::Text(text) => self.hasher.hash_one(text.as_str()),
            _ => self.hasher.hash_one(value),
        };
        self.probe(hash, |known| known == value, add)
    }

    #[inline]
    fn probe(
        &self,
        hash: u64,
        is_it: impl Fn(&Value) -> bool,
        add: impl FnOnce() -> Option<Value>,
    ) -> Option<Id> {
        let short = (hash >> 32) as u32;
        let widen = |short: u32| u64::from(short) << 32 | u64::from(short);
        let mut table = self.shards[hash as usize % SHARDS].0.lock();
        if let Some(&(_, id)) =
            table.find(widen(short), |&(known, id)| known == short && is_it(&self.value(id)))
        {
            return Some(id);
        }
        let id = Id::entry(self.values.push(add()?));
        table.insert_unique(widen(short), (short, id), |&(known, _)| widen(known));
        Some(id)
    }
}
