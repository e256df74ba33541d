//! Turns what a stage gives into a trie.

use super::machine::Sink;
use crate::engine::plan::Reg;
use crate::engine::trie::{Collector, Marks, Trie, View, Writer};
use crate::error::Result;
use crate::job::Job;
use crate::value::Id;
use smallvec::SmallVec;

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
        set.for_each(|id, _| {
            self.row(registers, prefix);
            self.rows.rows.push(id);
        });
    }

    fn tidy(&mut self, job: &Job) -> Result<()> {
        self.rows.tidy(job)
    }
}

/// For rows that come in the order of their prefix. The set under each prefix is united in scratch, so
/// repeats cost a bit test, and only what is new is ever sorted or stored.
pub struct Ordered<'a> {
    width: usize,
    known: View<'a>,
    prefix: SmallVec<[Id; 4]>,
    /// The ids under the prefix. Until a second set comes they are sorted, and not marked.
    ids: Vec<Id>,
    marks: Marks,
    is_marked: bool,
    /// The rows under the prefix's first id, where there are more than two columns.
    group: Vec<Id>,
    writer: Writer,
    unreported: usize,
}

impl<'a> Ordered<'a> {
    #[inline]
    pub fn new(width: usize, known: View<'a>) -> Self {
        Ordered {
            width,
            known,
            prefix: SmallVec::from_elem(Id(0), width - 1),
            ids: Vec::new(),
            marks: Marks::default(),
            is_marked: false,
            group: Vec::new(),
            writer: Writer::new(width),
            unreported: 0,
        }
    }

    pub fn finish(mut self) -> Trie {
        if self.width == 1 {
            self.settle();
            return Trie::from_view(View::of_rows(&self.ids, 1), 1);
        }
        self.write(true);
        self.writer.finish()
    }

    #[inline]
    fn move_to(&mut self, registers: &[Id], prefix: &[Reg]) {
        if prefix.iter().zip(&self.prefix).any(|(&register, &id)| registers[register] != id) {
            self.write(registers[prefix[0]] != self.prefix[0]);
            self.prefix.iter_mut().zip(prefix).for_each(|(id, &register)| *id = registers[register]);
        }
    }

    #[inline]
    fn mark(&mut self) {
        if !self.is_marked {
            self.ids.iter().for_each(|&id| _ = self.marks.insert(id));
            self.is_marked = true;
        }
    }

    /// Leaves `ids` sorted and without the known ones, and the marks empty.
    fn settle(&mut self) {
        let known = self.known.descend(&self.prefix).unwrap_or(View::EMPTY);
        if !std::mem::take(&mut self.is_marked) {
            return known.sift(&mut self.ids, false);
        }
        self.marks.subtract(&mut self.ids, known);
        self.marks.wipe_sorting(&mut self.ids);
    }

    fn write(&mut self, ends_group: bool) {
        if !self.ids.is_empty() {
            self.settle();
            self.unreported += self.ids.len();
            match self.prefix.as_slice() {
                _ if self.ids.is_empty() => {}
                &[key] => self.writer.push(key, View::of_rows(&self.ids, 1)),
                prefix => View::of_rows(&self.ids, 1).append_rows(1, &prefix[1..], &mut self.group),
            }
            self.ids.clear();
        }
        if ends_group && !self.group.is_empty() {
            self.writer.push(self.prefix[0], View::of_rows(&self.group, self.width - 1));
            self.group.clear();
        }
    }
}

impl<'a> Sink for Ordered<'a> {
    #[inline]
    fn row(&mut self, registers: &[Id], output: &[Reg]) {
        let (prefix, id) = (&output[..self.width - 1], registers[output[self.width - 1]]);
        self.move_to(registers, prefix);
        if !self.is_marked && self.ids.last().is_none_or(|&last| last < id) {
            return self.ids.push(id);
        }
        self.mark();
        if self.marks.insert(id) {
            self.ids.push(id);
        }
    }

    #[inline]
    fn set(&mut self, registers: &[Id], prefix: &[Reg], set: View) {
        self.move_to(registers, prefix);
        if self.ids.is_empty() && !self.is_marked {
            return set.append_keys(&mut self.ids);
        }
        self.mark();
        self.marks.insert_all(set, &mut self.ids);
    }

    fn tidy(&mut self, job: &Job) -> Result<()> {
        job.monitor().add_facts(std::mem::take(&mut self.unreported));
        Ok(())
    }
}
