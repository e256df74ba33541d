//! Best-first search for the best value of each id in one column.
//!
//! Where steps only make values worse, this is Dijkstra's algorithm. An id that improves after it was
//! expanded waits for the next pass, so that otherwise it is no worse than Bellman and Ford's.

use super::best::is_better;
use super::fixpoint::{ever_better, too_deep};
use super::per_key::{Moves, Search};
use crate::engine::plan::Reg;
use crate::engine::run::Sink;
use crate::engine::trie::{View, sort_rows};
use crate::error::Result;
use crate::program::plain::Best;
use crate::value::{Dictionary, Id, Value};
use hashbrown::HashMap;
use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

const NO_PARENT: u32 = u32::MAX;

pub struct Relax<'a> {
    best: Best,
    dictionary: &'a Dictionary,
    /// With each position, a copy of the value, as most offers lose and need look no further.
    positions: HashMap<Id, (u32, Id)>,
    labels: Vec<Label>,
    /// A priority in the high half, and a position in the low.
    heap: BinaryHeap<Reverse<u64>>,
    next_pass: Vec<Reverse<u64>>,
    pass: u32,
    /// The position that is being expanded.
    parent: u32,
}

struct Label {
    id: Id,
    value: Id,
    parent: u32,
    depth: u32,
    /// The pass in which it was last expanded, counting from 1.
    expanded_in: u32,
    is_waiting: bool,
}

impl<'a> Relax<'a> {
    pub fn new(best: Best, dictionary: &'a Dictionary) -> Self {
        let (positions, labels, heap, next_pass) = Default::default();
        Relax { best, dictionary, positions, labels, heap, next_pass, pass: 1, parent: NO_PARENT }
    }

    #[inline]
    fn offer(&mut self, id: Id, value: Id) {
        if value == Id::NULL {
            return;
        }
        let (position, known) = self.positions.entry(id).or_insert((self.labels.len() as u32, Id::NULL));
        if *known != Id::NULL && !is_better(self.best, value, *known, self.dictionary) {
            return;
        }
        *known = value;
        let position = *position;
        let expanded_in = self.labels.get(position as usize).map_or(0, |label| label.expanded_in);
        let depth = self.labels.get(self.parent as usize).map_or(0, |parent| parent.depth.saturating_add(1));
        let label = Label { id, value, parent: self.parent, depth, expanded_in, is_waiting: true };
        match self.labels.get_mut(position as usize) {
            Some(old) => *old = label,
            None => self.labels.push(label),
        }
        let entry = Reverse(u64::from(self.priority(value)) << 32 | u64::from(position));
        if expanded_in == self.pass { self.next_pass.push(entry) } else { self.heap.push(entry) }
    }

    /// Roughly the order of the values. A wrong order costs only time.
    #[inline]
    fn priority(&self, value: Id) -> u32 {
        let number = match &*self.dictionary.value(value) {
            Value::Number(number) => number.to_f64() as f32,
            _ => 0.0,
        };
        let ascending = if number < 0.0 { !number.to_bits() } else { number.to_bits() | 1 << 31 };
        if self.best == Best::Min { ascending } else { !ascending }
    }

    #[inline]
    fn next(&mut self) -> Option<&Label> {
        loop {
            if self.heap.is_empty() && !self.next_pass.is_empty() {
                self.heap.extend(self.next_pass.drain(..));
                self.pass = self.pass.wrapping_add(1);
            }
            self.parent = self.heap.pop()?.0 as u32;
            let label = &mut self.labels[self.parent as usize];
            if label.expanded_in != self.pass && std::mem::take(&mut label.is_waiting) {
                label.expanded_in = self.pass;
                return Some(&self.labels[self.parent as usize]);
            }
        }
    }

    /// Whether the value that is being expanded stems from a cycle that improved on itself.
    fn is_below_cycle(&self) -> bool {
        let ancestors = std::iter::successors(self.labels.get(self.parent as usize), |label| {
            self.labels.get(label.parent as usize)
        });
        ancestors.into_iter().nth(self.labels.len()).is_some()
    }
}

impl Search for Relax<'_> {
    fn run(
        this: &RefCell<Self>,
        start: View,
        moves: &mut Moves<Self>,
        done: impl FnOnce(View),
    ) -> Result<()> {
        start.for_each_row(2, &[], |row| this.borrow_mut().offer(row[0], row[1]));
        let limit = moves.context.job.limits().max_rounds;
        let mut next_look = limit;
        for expansions in 0.. {
            let mut search = this.borrow_mut();
            let Some(&Label { id, value, depth, .. }) = search.next() else { break };
            match &moves.rules.inventive {
                Some(rule) if expansions >= next_look => {
                    if search.is_below_cycle() {
                        return Err(ever_better(rule));
                    }
                    next_look += search.labels.len() as u64;
                }
                Some(rule) if u64::from(depth) > limit => return Err(too_deep(rule, limit)),
                _ => {}
            }
            drop(search);
            moves.apply_to(id, value)?;
        }
        let search = &mut *this.borrow_mut();
        let mut rows: Vec<Id> = search.labels.drain(..).flat_map(|label| [label.id, label.value]).collect();
        // Clearing a table costs its capacity, which one large search must not pass on to many small ones.
        search.positions.clear();
        search.positions.shrink_to(rows.len());
        (search.pass, search.parent) = (1, NO_PARENT);
        sort_rows(&mut rows, 2, &mut Vec::new());
        done(View::of_rows(&rows, 2));
        Ok(())
    }
}

impl Sink for Relax<'_> {
    #[inline]
    fn row(&mut self, registers: &[Id], output: &[Reg]) {
        self.offer(registers[output[0]], registers[output[1]]);
    }

    fn set(&mut self, registers: &[Id], prefix: &[Reg], set: View) {
        set.for_each(|value, _| self.offer(registers[prefix[0]], value));
    }
}
