//! The facts of one relation, in datafrog's sorted batches.

use crate::program::plain::Best;
use crate::value::Value;
use datafrog::{Iteration, Relation, Variable};
use foldhash::{HashMap, HashSet};
use std::cell::{Ref, RefCell};
use std::rc::Rc;

pub(super) type Row = Rc<[Value]>;

/// A row, after the values that it is looked up by.
type Entry = (Vec<Value>, Row);

#[derive(Default)]
pub(super) struct Table {
    all: Index,
    /// One for each set of columns that rows have been looked up by.
    indexes: RefCell<HashMap<Vec<usize>, Rc<Index>>>,
    /// Under `min` and `max`, the row that each group has now.
    best: HashMap<Vec<Value>, Row>,
    /// The rows that better ones have replaced. datafrog cannot remove them, so they are skipped.
    beaten: HashSet<Row>,
}

impl Table {
    /// Gives back the rows that are new.
    pub fn add(&mut self, rows: Vec<Row>) -> Vec<Row> {
        let new = self.all.add(&[], &rows);
        for (columns, index) in self.indexes.get_mut() {
            index.add(columns, &new);
        }
        new
    }

    /// Adds the rows that are the best of their groups so far, and gives them back.
    pub fn improve(&mut self, rows: Vec<Row>, column: usize, best: Best) -> Vec<Row> {
        let is_better = |new: &Row, old: &Row| match best {
            Best::Min => new[column] < old[column],
            Best::Max => new[column] > old[column],
        };
        let mut better = Vec::new();
        for row in rows.into_iter().filter(|row| row[column] != Value::Null) {
            let group = [&row[..column], &row[column + 1..]].concat();
            if self.best.get(&group).is_none_or(|old| is_better(&row, old)) {
                self.beaten.extend(self.best.insert(group, row.clone()));
                better.push(row);
            }
        }
        better.retain(|row| self.holds(row));
        self.add(better)
    }

    pub fn rows(&self) -> Vec<Row> {
        self.matching(&self.all.batches(), Vec::new()).cloned().collect()
    }

    pub fn index(&self, columns: Vec<usize>) -> Rc<Index> {
        let build = |columns: &Vec<usize>| {
            let index = Index::default();
            index.add(columns, &self.rows());
            Rc::new(index)
        };
        self.indexes.borrow_mut().entry(columns).or_insert_with_key(build).clone()
    }

    /// The rows that have `key` in the columns of one of its indexes.
    pub fn matching<'a>(
        &'a self,
        batches: &'a [Relation<Entry>],
        key: Vec<Value>,
    ) -> impl Iterator<Item = &'a Row> {
        let entries = batches.iter().flat_map(move |batch| {
            &batch
                [batch.partition_point(|entry| entry.0 < key)..batch.partition_point(|entry| entry.0 <= key)]
        });
        entries.map(|(_, row)| row).filter(|row| self.holds(row))
    }

    fn holds(&self, row: &Row) -> bool {
        !self.beaten.contains(row)
    }
}

pub(super) struct Index {
    iteration: RefCell<Iteration>,
    entries: Variable<Entry>,
}

impl Default for Index {
    fn default() -> Index {
        let mut iteration = Iteration::new();
        Index { entries: iteration.variable("entries"), iteration: iteration.into() }
    }
}

impl Index {
    pub fn batches(&self) -> Ref<'_, Vec<Relation<Entry>>> {
        self.entries.stable.borrow()
    }

    /// Gives back the rows that are new.
    fn add(&self, columns: &[usize], rows: &[Row]) -> Vec<Row> {
        let entry = |row: &Row| (columns.iter().map(|&column| row[column].clone()).collect(), row.clone());
        self.entries.insert(rows.iter().map(entry).collect());
        // The first step drops what is known and makes the rest recent; the second makes it stable.
        let mut iteration = self.iteration.borrow_mut();
        iteration.changed();
        let new = self.entries.recent.borrow().iter().map(|(_, row)| row.clone()).collect();
        iteration.changed();
        new
    }
}
