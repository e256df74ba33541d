//! Rows, and the form in which they cross from one process to another.
//!
//! Each process has a dictionary of its own, so rows travel with the values that their ids stand for.

use crate::error::{Code, Error, Result};
use crate::store::{Reader, Run};
use crate::value::{Dictionary, Id, Value};
use indexmap::IndexSet;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error as _};

/// About how many ids go from one operator or process to the next at a time.
pub const CHUNK: usize = 1 << 14;

/// Flat rows. A row of no columns is one null.
#[derive(Clone, Default)]
pub struct Rows {
    pub width: usize,
    pub ids: Vec<Id>,
}

impl Rows {
    pub fn new(columns: usize) -> Rows {
        Rows { width: columns.max(1), ids: Vec::new() }
    }

    pub fn iter(&self) -> std::slice::ChunksExact<'_, Id> {
        self.ids.chunks_exact(self.width)
    }

    #[inline]
    pub fn push(&mut self, row: impl ExactSizeIterator<Item = Id>) {
        if row.len() == 0 { self.ids.push(Id::NULL) } else { self.ids.extend(row) }
    }

    pub fn is_full(&self) -> bool {
        self.ids.len() >= CHUNK
    }

    pub fn take(&mut self) -> Rows {
        Rows { width: self.width, ids: std::mem::take(&mut self.ids) }
    }
}

/// In bytes, as differential-dataflow lets a join give a million of these before the next operator runs.
impl timely::Accountable for Rows {
    fn record_count(&self) -> i64 {
        size_of_val(&self.ids[..]) as i64
    }
}

/// How many entries, those of null and the booleans, are the same in every dictionary.
const FIXED_ENTRIES: usize = 3;

/// The position in its dictionary of an id that means nothing outside of it.
#[inline]
pub fn private_entry(id: Id) -> Option<usize> {
    id.as_entry()?.checked_sub(FIXED_ENTRIES)
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Packet {
    width: usize,
    /// Unless there are no `values`, their private entries are positions among those.
    ids: Vec<u32>,
    values: Vec<u8>,
}

impl Packet {
    /// For a thread of this process.
    pub fn near(rows: Rows) -> Packet {
        Packet { width: rows.width, ids: rows.ids.into_iter().map(|id| id.0).collect(), values: Vec::new() }
    }

    pub fn pack(mut rows: Rows, dictionary: &Dictionary) -> Packet {
        let mut used = IndexSet::<Id, foldhash::fast::RandomState>::default();
        for id in rows.ids.iter_mut().filter(|id| private_entry(**id).is_some()) {
            *id = Id::entry(FIXED_ENTRIES + used.insert_full(*id).0);
        }
        let (mut packet, mut run) = (Packet::near(rows), Run::default());
        used.iter().for_each(|&id| run.put(&mut packet.values, &dictionary.value(id)));
        packet
    }

    pub fn unpack(self, dictionary: &Dictionary) -> Result<Rows> {
        let known: Vec<Id> = self.values()?.iter().map(|value| dictionary.intern(value)).collect();
        let mut ids: Vec<Id> = self.ids.into_iter().map(Id).collect();
        if !known.is_empty() {
            for id in &mut ids {
                if let Some(at) = private_entry(*id) {
                    *id = *known.get(at).ok_or_else(malformed)?;
                }
            }
        }
        Ok(Rows { width: self.width, ids })
    }

    /// The cells of a packed packet, row after row.
    pub fn cells(&self) -> Result<Vec<Value>> {
        let values = self.values()?;
        let cell = |&id: &u32| match (Id(id), private_entry(Id(id))) {
            (_, Some(at)) => values.get(at).cloned().ok_or_else(malformed),
            (id @ (Id::TRUE | Id::FALSE), _) => Ok((id == Id::TRUE).into()),
            (id, _) => Ok(id.as_inline().into()),
        };
        self.ids.iter().map(cell).collect()
    }

    fn values(&self) -> Result<Vec<Value>> {
        let (mut input, mut run) = (Reader(&self.values), Run::default());
        std::iter::from_fn(|| (!input.is_empty()).then(|| run.take(&mut input).map_err(|_| malformed())))
            .collect()
    }
}

fn malformed() -> Error {
    Error::new(Code::WorkerLost, "rows arrived damaged")
}

/// A value as bytes that are the same on every machine.
pub fn encode(value: &Value) -> Vec<u8> {
    let mut bytes = Vec::new();
    Run::default().put(&mut bytes, value);
    bytes
}

/// A value that is part of a plan.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Constant(pub Value);

impl Serialize for Constant {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        encode(&self.0).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Constant {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let bytes = Vec::<u8>::deserialize(deserializer)?;
        Run::default().take(&mut Reader(&bytes)).map(Constant).map_err(D::Error::custom)
    }
}
