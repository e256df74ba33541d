use super::{Relation, natural_order};
use crate::error::Result;
use crate::job::Job;
use crate::value::{Dictionary, Id};
use std::ops::ControlFlow::{Break, Continue};

const BATCH: usize = 4096;

/// Walks the rows of a relation, fetching a batch of first ids at a time.
pub struct Rows {
    relation: Relation,
    batch: Vec<Id>,
    read: usize,
    next_key: Option<Id>,
}

impl Relation {
    pub fn for_each_row(&self, job: &Job, mut visit: impl FnMut(&[Id])) -> Result<()> {
        let (mut rows, mut visited) = (self.rows(), 0_usize);
        while let Some(row) = rows.next_row() {
            visit(row);
            visited += 1;
            if visited.is_multiple_of(BATCH) {
                job.check()?;
            }
        }
        Ok(())
    }

    /// The same values, under the ids that the dictionary `to` gives them.
    pub fn renumbered(&self, from: &Dictionary, to: &Dictionary, job: &Job) -> Result<Relation> {
        if self.arity() == 0 {
            return Ok(self.clone());
        }
        job.reserve(self.len() * self.arity() * size_of::<Id>())?;
        let mut ids = Vec::with_capacity(self.len() * self.arity());
        self.for_each_row(job, |row| ids.extend(row.iter().map(|&id| to.intern(&from.value(id)))))?;
        Relation::from_rows(self.arity(), vec![ids], job)
    }
}

impl Rows {
    pub(super) fn new(relation: Relation) -> Rows {
        Rows { relation, batch: Vec::new(), read: 0, next_key: Some(Id(0)) }
    }

    #[inline]
    pub fn next_row(&mut self) -> Option<&[Id]> {
        if self.read == self.batch.len() {
            self.fetch()?;
        }
        let row = self.batch.get(self.read..self.read + self.relation.arity().max(1))?;
        self.read += row.len();
        Some(&row[..self.relation.arity()])
    }

    fn fetch(&mut self) -> Option<()> {
        let (trie, order) = (self.relation.trie(), self.relation.order());
        let start = self.next_key?;
        self.batch.clear();
        self.read = 0;
        let flow = trie.view().each_from(start, |key, rest| {
            if self.batch.len() >= BATCH {
                return Break(key);
            }
            match trie.width() {
                1 => self.batch.push(key),
                width => rest.append_rows(width - 1, &[key], &mut self.batch),
            }
            Continue(())
        });
        self.next_key = flow.break_value();
        if *order != natural_order(trie.width()) {
            let mut stored = Vec::new();
            for row in self.batch.chunks_exact_mut(trie.width()) {
                stored.clear();
                stored.extend(row.iter().copied());
                order.iter().zip(&stored).for_each(|(&column, &id)| row[column as usize] = id);
            }
        }
        Some(())
    }
}
