//! Reads tables back from the workers. Each thread sorts its share, and hands it over a page at a time.

use super::derive::Derivation;
use crate::cluster::packet::Packet;
use crate::cluster::plan::Table;
use crate::cluster::protocol::{Reply, Sorting, Task};
use crate::engine::{Page, Relation, Visit};
use crate::error::Result;
use crate::program::plain::{Predicate, SortKey};
use crate::value::{Dictionary, Id, Value};
use std::cmp::Reverse;
use std::collections::{BinaryHeap, binary_heap::PeekMut};

/// How many cells of an export this process holds at a time.
const PAGE_CELLS: usize = 1 << 17;

/// The least row of a thread's that has not been passed on, the thread, and where in its page the next row is.
type Front = Reverse<(Vec<Value>, usize, usize)>;

impl Derivation<'_> {
    /// At least the first `limit` facts by `keys`.
    pub(super) fn gather(
        &mut self,
        predicate: &Predicate,
        arity: usize,
        keys: &[SortKey],
        limit: Option<usize>,
    ) -> Result<Relation> {
        let chunks = self.chunks(&self.table(predicate), keys, limit)?;
        Relation::from_rows(arity, chunks, self.job)
    }

    pub(super) fn least(&mut self, table: &Table) -> Result<Option<Vec<Id>>> {
        let dictionary = self.database.dictionary();
        let values = |row: &Vec<Id>| row.iter().map(|&id| dictionary.value(id)).collect::<Vec<_>>();
        let least = self.chunks(table, &[], Some(1))?.into_iter().min_by_key(values);
        Ok(least.map(|row| row[..table.order.len()].to_vec()))
    }

    /// Merges the threads' shares.
    pub(super) fn read_sorted(&mut self, predicate: &Predicate, visit: &mut Visit) -> Result<()> {
        let table = self.table(predicate);
        let width = table.order.len().max(1);
        self.sort(&table, &[], None);
        let (mut pages, mut fronts) = (Vec::new(), BinaryHeap::<Front>::new());
        for thread in 0..self.session.crew.threads() {
            pages.push(self.next_page(thread)?.cells()?);
            fronts.extend(pages[thread].get(..width).map(|row| Reverse((row.to_vec(), thread, width))));
        }
        let mut is_first = true;
        loop {
            let (dictionary, mut ids) = (Dictionary::default(), Vec::new());
            while ids.len() < PAGE_CELLS
                && let Some(mut least) = fronts.peek_mut()
            {
                let Reverse((row, thread, next)) = &mut *least;
                ids.extend(row.iter().map(|value| dictionary.intern(value)));
                if *next == pages[*thread].len() {
                    (pages[*thread], *next) = (self.next_page(*thread)?.cells()?, 0);
                }
                match pages[*thread].get_mut(*next..*next + width) {
                    Some(following) => {
                        row.swap_with_slice(following);
                        *next += width;
                    }
                    None => drop(PeekMut::pop(least)),
                }
            }
            let is_last = fronts.is_empty();
            if visit(Page { ids: &ids, dictionary: &dictionary, is_first, is_last })?.is_break() || is_last {
                return Ok(());
            }
            is_first = false;
        }
    }

    /// The first `limit` rows of each thread, as ids of this process.
    fn chunks(&mut self, table: &Table, keys: &[SortKey], limit: Option<usize>) -> Result<Vec<Vec<Id>>> {
        self.sort(table, keys, limit);
        self.session.crew.tell_all(Task::NextPage);
        let (mut chunks, mut unfinished) = (Vec::new(), self.session.crew.threads());
        while unfinished > 0 {
            let Reply::Page { thread, rows } = self.session.crew.reply(self.job)? else { continue };
            let rows = rows.unpack(self.database.dictionary())?;
            if rows.is_full() {
                self.session.crew.tell(thread, Task::NextPage);
            } else {
                unfinished -= 1;
            }
            chunks.extend(Some(rows.ids).filter(|ids| !ids.is_empty()));
        }
        Ok(chunks)
    }

    fn sort(&self, table: &Table, keys: &[SortKey], limit: Option<usize>) {
        let mut places: Vec<usize> = (0..table.order.len()).collect();
        places.sort_by_key(|&place| table.order[place]);
        let keys = keys.iter().map(|key| (key.column, key.descending)).collect();
        self.session.crew.tell_all(Task::Sort(Sorting { table: table.id, places, keys, limit }));
    }

    fn next_page(&mut self, thread: usize) -> Result<Packet> {
        self.session.crew.tell(thread, Task::NextPage);
        loop {
            if let Reply::Page { rows, .. } = self.session.crew.reply(self.job)? {
                return Ok(rows);
            }
        }
    }
}
