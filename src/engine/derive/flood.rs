//! Breadth-first search over one column.

use super::fixpoint::too_deep;
use super::per_key::{Moves, Search};
use crate::engine::plan::Reg;
use crate::engine::run::Sink;
use crate::engine::trie::{Marks, View, sort_rows};
use crate::error::Result;
use crate::job::Job;
use crate::value::Id;
use std::cell::RefCell;

/// A level this large is sorted, so that it reads the indexes in order rather than all over the memory.
const WORTH_SORTING: usize = 1 << 12;

#[derive(Default)]
pub struct Flood {
    marks: Marks,
    /// In the order that they were reached.
    found: Vec<Id>,
    level: Vec<Id>,
    spare: Vec<Id>,
    /// What earlier searches found, and how much of all that has been reported.
    earlier: usize,
    reported: usize,
}

impl Search for Flood {
    fn run(
        this: &RefCell<Self>,
        start: View,
        moves: &mut Moves<Self>,
        done: impl FnOnce(View),
    ) -> Result<()> {
        let mut level = std::mem::take(&mut this.borrow_mut().level);
        this.borrow_mut().set(&[], &[], start);
        let (mut expanded, limit) = (0, moves.context.job.limits().max_rounds);
        for depth in 0.. {
            let mut flood = this.borrow_mut();
            level.clear();
            level.extend_from_slice(&flood.found[expanded..]);
            expanded = flood.found.len();
            match &moves.rules.inventive {
                _ if level.is_empty() => break,
                Some(rule) if depth > limit => return Err(too_deep(rule, limit)),
                _ if level.len() >= WORTH_SORTING => sort_rows(&mut level, 1, &mut flood.spare),
                _ => {}
            }
            drop(flood);
            level.iter().try_for_each(|&id| moves.from([id]))?;
        }
        let flood = &mut *this.borrow_mut();
        flood.earlier += flood.found.len();
        if let Some(bits) = flood.marks.take_dense(flood.found.len()) {
            done(View::Bits(&bits));
        } else {
            flood.marks.wipe_sorting(&mut flood.found);
            done(View::of_rows(&flood.found, 1));
        }
        flood.found.clear();
        flood.level = level;
        Ok(())
    }
}

impl Sink for Flood {
    #[inline]
    fn row(&mut self, registers: &[Id], output: &[Reg]) {
        if self.marks.insert(registers[output[0]]) {
            self.found.push(registers[output[0]]);
        }
    }

    #[inline]
    fn set(&mut self, _: &[Id], _: &[Reg], set: View) {
        self.marks.insert_all(set, &mut self.found);
    }

    fn tidy(&mut self, job: &Job) -> Result<()> {
        let found = self.earlier + self.found.len();
        job.monitor().add_facts(found - std::mem::replace(&mut self.reported, found));
        Ok(())
    }
}
