//! Turns what a stage gives into a trie.

use super::machine::Sink;
use crate::engine::plan::Reg;
use crate::engine::trie::{Collector, Pool, Trie, View, Writer};
use crate::error::Result;
use crate::job::Job;
use crate::value::Id;

/// For rows in any order.
pub struct Scattered {
    pub rows: Collector,
}

impl Scattered {
    pub fn new(width: usize) -> Self {
        Scattered { rows: Collector::new(width) }
    }
}

impl Sink for Scattered {
    #[inline]
    fn row(&mut self, registers: &[Id], output: &[Reg]) {
        self.rows.rows.extend(output.iter().map(|&register| registers[register]));
    }

    #[inline]
    fn set(&mut self, registers: &[Id], prefix: &[Reg], set: View) {
        match (prefix, set.as_slice()) {
            (&[first], Some(ids)) => self.rows.rows.extend(ids.iter().flat_map(|&id| [registers[first], id])),
            _ => set.for_each(|id, _| {
                self.row(registers, prefix);
                self.rows.rows.push(id);
            }),
        }
    }

    fn tidy(&mut self, job: &Job) -> Result<()> {
        self.rows.tidy(job)
    }
}

/// For rows that come in the order of their prefix. The set under each prefix is united in scratch, so
/// repeats cost a bit test, and only what is new is ever sorted or stored.
pub struct Ordered<'a> {
    known: View<'a>,
    prefix: Box<[Id]>,
    /// The ids under the prefix.
    ids: Pool,
    /// The rows under the prefix's first id, where there are more than two columns.
    group: Vec<Id>,
    writer: Writer,
    unreported: usize,
}

impl<'a> Ordered<'a> {
    #[inline]
    pub fn new(width: usize, known: View<'a>) -> Self {
        let (prefix, writer) = (vec![Id(0); width - 1].into(), Writer::new(width));
        Ordered { known, prefix, ids: Pool::default(), group: Vec::new(), writer, unreported: 0 }
    }

    pub fn finish(mut self) -> Trie {
        if self.prefix.is_empty() {
            let mut rows = Trie::empty(1);
            self.ids.drain(self.known, |ids| rows = Trie::from_view(ids, 1));
            return rows;
        }
        self.write(true);
        self.writer.finish()
    }

    #[inline(always)]
    fn move_to(&mut self, registers: &[Id], prefix: &[Reg]) {
        if prefix.iter().zip(&self.prefix).any(|(&register, &id)| registers[register] != id) {
            self.write(registers[prefix[0]] != self.prefix[0]);
            self.prefix.iter_mut().zip(prefix).for_each(|(id, &register)| *id = registers[register]);
        }
    }

    #[inline(never)]
    fn write(&mut self, ends_group: bool) {
        if !self.ids.is_empty() {
            self.ids.drain(self.known.descend(&self.prefix).unwrap_or(View::EMPTY), |ids| {
                self.unreported += ids.len();
                match &*self.prefix {
                    &[key] => self.writer.push(key, ids),
                    prefix => ids.append_rows(1, &prefix[1..], &mut self.group),
                }
            });
        }
        if ends_group && !self.group.is_empty() {
            self.writer.push(self.prefix[0], View::of_rows(&self.group, self.prefix.len()));
            self.group.clear();
        }
    }
}

impl Sink for Ordered<'_> {
    #[inline]
    fn row(&mut self, registers: &[Id], output: &[Reg]) {
        let last = self.prefix.len();
        self.move_to(registers, &output[..last]);
        self.ids.insert(registers[output[last]]);
    }

    #[inline(always)]
    fn set(&mut self, registers: &[Id], prefix: &[Reg], set: View) {
        self.move_to(registers, prefix);
        self.ids.insert_unlisted(set);
    }

    #[inline(always)]
    fn sets(&mut self, registers: &[Id], prefix: &[Reg], keys: &[Id], sets: View, work: &mut usize) {
        self.move_to(registers, prefix);
        sets.each_child(keys, work, |set| self.ids.insert_unlisted(set));
    }

    fn tidy(&mut self, job: &Job) -> Result<()> {
        job.monitor().add_facts(std::mem::take(&mut self.unreported));
        Ok(())
    }
}
