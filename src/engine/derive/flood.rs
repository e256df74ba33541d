//! Breadth-first search over one column.

use super::fixpoint::too_deep;
use super::per_key::{Moves, Search};
use crate::engine::plan::Reg;
use crate::engine::run::Sink;
use crate::engine::trie::{Pool, View, sort_rows};
use crate::error::Result;
use crate::value::Id;
use std::cell::RefCell;

/// A level this large is sorted, so that it reads the indexes in order rather than all over the memory.
const WORTH_SORTING: usize = 1 << 12;

#[derive(Default)]
pub struct Flood {
    found: Pool,
    level: Vec<Id>,
}

impl Search for Flood {
    fn run(
        this: &RefCell<Self>,
        start: View,
        moves: &mut Moves<Self>,
        done: impl FnOnce(View),
    ) -> Result<()> {
        let mut level = std::mem::take(&mut this.borrow_mut().level);
        this.borrow_mut().found.insert_all(start);
        let (mut expanded, limit) = (0, moves.context.job.limits().max_rounds);
        for depth in 0.. {
            level.clear();
            level.extend(this.borrow_mut().found.listed()[expanded..].iter().copied());
            expanded += level.len();
            match &moves.rules.inventive {
                _ if level.is_empty() => break,
                Some(rule) if depth > limit => return Err(too_deep(rule, limit)),
                _ if level.len() >= WORTH_SORTING => sort_rows(&mut level, 1, &mut Vec::new()),
                _ => {}
            }
            moves.apply_to_each(&level)?;
        }
        let flood = &mut *this.borrow_mut();
        flood.found.drain(View::EMPTY, done);
        flood.level = level;
        Ok(())
    }
}

impl Sink for Flood {
    #[inline]
    fn row(&mut self, registers: &[Id], output: &[Reg]) {
        self.found.insert(registers[output[0]]);
    }

    #[inline(always)]
    fn set(&mut self, _: &[Id], _: &[Reg], set: View) {
        self.found.insert_all(set);
    }
}
