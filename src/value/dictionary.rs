use super::{Value, key::Key};
use foldhash::fast::RandomState;
use hashbrown::HashTable;
use parking_lot::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::{borrow::Cow, cell::Cell, cmp::Ordering, hash::BuildHasher};

const SHARDS: usize = 64;
const RECENT: usize = 1 << 11;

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

    /// The id of a value that has the same one in every dictionary.
    #[inline]
    fn fixed(value: &Value) -> Option<Id> {
        match value {
            Value::Null => Some(Id::NULL),
            Value::Bool(value) => Some(if *value { Id::TRUE } else { Id::FALSE }),
            _ => Id::inline(value.as_i64()?),
        }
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
    /// What the long values weigh beyond short ones.
    bulk: AtomicUsize,
}

#[derive(Default)]
#[repr(align(64))]
struct Shard(Mutex<HashTable<Slot>>);

#[derive(Clone, Copy)]
struct Slot {
    key: Key,
    id: Id,
}

impl Default for Dictionary {
    fn default() -> Self {
        let values = boxcar::vec![Value::Null, Value::Bool(false), Value::Bool(true)];
        Dictionary {
            values,
            shards: Box::new(std::array::from_fn(|_| Shard::default())),
            hasher: RandomState::default(),
            bulk: AtomicUsize::new(0),
        }
    }
}

impl Dictionary {
    /// How many values it holds.
    pub fn entries(&self) -> usize {
        self.values.count()
    }

    /// About how much memory it takes, counted in short values.
    pub fn weight(&self) -> usize {
        self.entries() + self.bulk.load(Relaxed)
    }

    pub fn weight_of(&self, entry: usize) -> usize {
        1 + bulk(&self.values[entry])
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
        let (key, is_it) = (Key::of_text(text, &self.hasher), |known: &Value| known.as_str() == Some(text));
        self.probe(key, self.hasher.hash_one(key), is_it, || Some(text.into())).unwrap_or(Id::NULL)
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
        Id::fixed(value).or_else(|| {
            let key = Key::of(value, &self.hasher);
            self.probe(key, self.hasher.hash_one(key), |known| known == value, add)
        })
    }

    #[inline]
    fn holds(&self, slot: &Slot, key: Key, is_it: impl Fn(&Value) -> bool) -> bool {
        slot.key == key && (key.is_exact() || is_it(&self.value(slot.id)))
    }

    #[inline]
    fn probe(
        &self,
        key: Key,
        hash: u64,
        is_it: impl Fn(&Value) -> bool,
        add: impl FnOnce() -> Option<Value>,
    ) -> Option<Id> {
        // A table goes by the lowest and the highest bits.
        let mut table = self.shards[(hash >> 40) as usize % SHARDS].0.lock();
        if let Some(slot) = table.find(hash, |slot| self.holds(slot, key, &is_it)) {
            return Some(slot.id);
        }
        let value = add()?;
        if let bulk @ 1.. = bulk(&value) {
            self.bulk.fetch_add(bulk, Relaxed);
        }
        let id = Id::entry(self.values.push(value));
        table.insert_unique(hash, Slot { key, id }, |slot| self.hasher.hash_one(slot.key));
        Some(id)
    }
}

/// A short value takes about 64 bytes.
#[inline]
fn bulk(value: &Value) -> usize {
    match value {
        Value::Text(text) => text.len() / 64,
        Value::List(items) => items.len() / 2,
        _ => 0,
    }
}

/// One thread's way into a dictionary. It remembers recent values, for which threads would otherwise queue.
pub struct Interner<'a> {
    dictionary: &'a Dictionary,
    recent: Box<[Cell<Slot>; RECENT]>,
}

impl<'a> Interner<'a> {
    pub fn new(dictionary: &'a Dictionary) -> Self {
        let vacant = Slot { key: Key::VACANT, id: Id::NULL };
        Interner { dictionary, recent: Box::new(std::array::from_fn(|_| Cell::new(vacant))) }
    }

    #[inline]
    pub fn intern(&self, value: &Value) -> Id {
        Id::fixed(value).unwrap_or_else(|| {
            self.recall(Key::of(value, &self.dictionary.hasher), |known| known == value, || value.clone())
        })
    }

    #[inline]
    pub fn intern_text(&self, text: &str) -> Id {
        let key = Key::of_text(text, &self.dictionary.hasher);
        self.recall(key, |known| known.as_str() == Some(text), || text.into())
    }

    #[inline]
    fn recall(&self, key: Key, is_it: impl Fn(&Value) -> bool, make: impl FnOnce() -> Value) -> Id {
        let hash = self.dictionary.hasher.hash_one(key);
        let slot = &self.recent[hash as usize % RECENT];
        if !self.dictionary.holds(&slot.get(), key, &is_it) {
            let id = self.dictionary.probe(key, hash, is_it, || Some(make())).unwrap_or(Id::NULL);
            slot.set(Slot { key, id });
        }
        slot.get().id
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::value::Number;

    #[test]
    fn values_that_differ_in_one_byte_have_ids_of_their_own() {
        let texts = (0..20).flat_map(|length| {
            let changed = move |at| (0..length).map(|byte| if byte == at { 'a' } else { '\0' }).collect();
            (0..=length).map(changed).map(|text: String| Value::from(text.as_str()))
        });
        let float =
            |float: f64| [Value::Number(Number::from_f64(float).unwrap()), (float.to_bits() as i64).into()];
        let numbers = [0.5, -0.5, 1e20].into_iter().flat_map(float);
        let values: Vec<Value> = texts.chain(numbers).chain([Value::Null, 97.into(), (-1).into()]).collect();

        let dictionary = Dictionary::default();
        let interner = Interner::new(&dictionary);
        for value in values.iter().chain(&values) {
            let id = value.as_str().map_or_else(|| interner.intern(value), |text| interner.intern_text(text));
            assert_eq!(*dictionary.value(id), *value);
            assert_eq!((dictionary.intern(value), dictionary.find(value)), (id, Some(id)));
        }
        assert_eq!(dictionary.find(&"absent".into()), None);
    }
}
