//! What one thread holds of a job, and shares among its operators.

use super::arrange::Sorter;
use super::batch::{Batch, Order};
use crate::cluster::packet::{Packet, Rows, encode, private_entry};
use crate::cluster::plan::{Keep, Shape, TableId};
use crate::cluster::protocol::{Failure, Progress};
use crate::error::Result;
use crate::job::{Cancel, Job, Resources};
use crate::value::{Dictionary, Id};
use hashbrown::HashMap;
use std::{cell::RefCell, ops::Range, rc::Rc, sync::Arc};

pub struct Share {
    /// The threads of one process have the same.
    pub dictionary: Arc<Dictionary>,
    /// The numbers of those threads.
    pub neighbours: Range<usize>,
    pub resources: Resources,
    pub cancel: Cancel,
    pub tables: RefCell<HashMap<TableId, Vec<Rc<Batch>>>>,
    /// The tables of faults that the running stage adds to.
    pub logs: RefCell<HashMap<TableId, Sorter>>,
    pub hashes: RefCell<Hashes>,
    pub progress: RefCell<Progress>,
    /// Operators cannot fail, so they leave it here.
    pub failure: RefCell<Option<Failure>>,
}

impl Share {
    pub fn new(
        dictionary: Arc<Dictionary>,
        neighbours: Range<usize>,
        resources: Resources,
        cancel: Cancel,
    ) -> Share {
        let (tables, logs, hashes, progress, failure) = Default::default();
        Share { dictionary, neighbours, resources, cancel, tables, logs, hashes, progress, failure }
    }

    pub fn job(&self) -> Job<'_> {
        Job::new(&self.resources, &self.cancel)
    }

    pub fn table(&self, table: TableId) -> Vec<Rc<Batch>> {
        self.tables.borrow().get(&table).cloned().unwrap_or_default()
    }

    /// For rows that are a plain set.
    pub fn order_of(&self, rows: &Rows) -> Order {
        Order::new(Shape { columns: rows.width, keep: Keep::One }, &self.dictionary)
    }

    pub fn log(&self, table: TableId, rows: &Rows) {
        if !rows.ids.is_empty() {
            self.logs.borrow_mut().entry(table).or_insert_with(|| Sorter::new(self.order_of(rows))).add(rows);
        }
    }

    pub fn pack(&self, rows: Rows, thread: usize) -> Packet {
        if self.neighbours.contains(&thread) {
            Packet::near(rows)
        } else {
            Packet::pack(rows, &self.dictionary)
        }
    }

    pub fn fail(&self, failure: Failure) {
        self.failure.borrow_mut().get_or_insert(failure);
    }

    pub fn or_fail<T>(&self, outcome: Result<T>) -> Option<T> {
        outcome.map_err(|error| self.fail(error.into())).ok()
    }
}

/// A hash of each entry of the dictionary, or zero. It goes by the value, so all processes agree on it.
#[derive(Default)]
pub struct Hashes(Vec<u32>);

impl Hashes {
    /// The thread that rows with this key belong to.
    #[inline]
    pub fn thread_of(&mut self, key: &[Id], threads: usize, dictionary: &Dictionary) -> usize {
        const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
        let mut hash = 0u64;
        for &id in key {
            let word = private_entry(id).map_or(id.0, |entry| self.of_entry(entry, id, dictionary));
            hash = (hash ^ u64::from(word)).wrapping_mul(ODD);
            hash = (hash ^ (hash >> 32)).wrapping_mul(ODD);
        }
        (((hash >> 32) * threads as u64) >> 32) as usize
    }

    fn of_entry(&mut self, entry: usize, id: Id, dictionary: &Dictionary) -> u32 {
        if entry >= self.0.len() {
            self.0.resize(entry + 1, 0);
        }
        if self.0[entry] == 0 {
            self.0[entry] = crc32fast::hash(&encode(&dictionary.value(id)));
        }
        self.0[entry]
    }
}
