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
use smallvec::SmallVec;
use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Ids that are as good as each other are expanded together, so that their cache misses overlap.
const BATCH: usize = 32;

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
    /// The step that is being taken.
    from: Parent,
    /// What the batch has given so far.
    offers: Vec<(Id, Id, Parent)>,
}

#[derive(Clone, Copy)]
struct Parent {
    position: u32,
    /// How many steps lead to what it gives.
    depth: u32,
}

impl Parent {
    const NONE: Parent = Parent { position: u32::MAX, depth: 0 };
}

struct Label {
    id: Id,
    value: Id,
    parent: Parent,
    /// The pass in which it was last expanded, counting from 1.
    expanded_in: u32,
    is_waiting: bool,
}

impl<'a> Relax<'a> {
    pub fn new(best: Best, dictionary: &'a Dictionary) -> Self {
        let (positions, labels, heap, next_pass, offers) = Default::default();
        Relax { best, dictionary, positions, labels, heap, next_pass, pass: 1, from: Parent::NONE, offers }
    }

    fn weigh_offers(&mut self) {
        let mut offers = std::mem::take(&mut self.offers);
        std::hint::black_box(offers.iter().filter(|(id, ..)| self.positions.contains_key(id)).count());
        offers.drain(..).for_each(|(id, value, parent)| self.weigh(id, value, parent));
        self.offers = offers;
    }

    #[inline]
    fn weigh(&mut self, id: Id, value: Id, parent: Parent) {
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
        let label = Label { id, value, parent, expanded_in, is_waiting: true };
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

    /// Takes some of the best positions off the heap. False once there are none.
    fn next_batch(&mut self, batch: &mut Vec<u32>) -> bool {
        if self.heap.is_empty() && !self.next_pass.is_empty() {
            self.heap.extend(self.next_pass.drain(..));
            self.pass = self.pass.wrapping_add(1);
        }
        let Some(&Reverse(best)) = self.heap.peek() else { return false };
        batch.clear();
        while batch.len() < BATCH && self.heap.peek().is_some_and(|next| next.0 >> 32 == best >> 32) {
            batch.extend(self.heap.pop().map(|next| next.0 as u32));
        }
        batch.retain(|&position| {
            let label = &mut self.labels[position as usize];
            let is_due = label.expanded_in != self.pass && std::mem::take(&mut label.is_waiting);
            label.expanded_in = if is_due { self.pass } else { label.expanded_in };
            is_due
        });
        true
    }

    /// Whether a value stems from a cycle that improved on itself.
    fn is_below_cycle(&self, position: u32) -> bool {
        let at = |position: u32| self.labels.get(position as usize);
        std::iter::successors(at(position), |label| at(label.parent.position))
            .nth(self.labels.len())
            .is_some()
    }
}

impl Search for Relax<'_> {
    fn run(
        this: &RefCell<Self>,
        start: View,
        moves: &mut Moves<Self>,
        done: impl FnOnce(View),
    ) -> Result<()> {
        start.for_each_row(2, &[], |row| this.borrow_mut().weigh(row[0], row[1], Parent::NONE));
        let limit = moves.context.job.limits().max_rounds;
        let (mut until_look, mut batch) = (limit, Vec::new());
        while this.borrow_mut().next_batch(&mut batch) {
            let ids: SmallVec<[Id; BATCH]> =
                batch.iter().map(|&at| this.borrow().labels[at as usize].id).collect();
            moves.fetch(&ids);
            for &position in &batch {
                let mut search = this.borrow_mut();
                let Label { id, value, parent, .. } = search.labels[position as usize];
                search.from = Parent { position, depth: parent.depth.saturating_add(1) };
                until_look = until_look.saturating_sub(1);
                match &moves.rules.inventive {
                    Some(rule) if until_look == 0 && search.is_below_cycle(position) => {
                        return Err(ever_better(rule));
                    }
                    Some(rule) if u64::from(parent.depth) > limit => return Err(too_deep(rule, limit)),
                    _ if until_look == 0 => until_look = search.labels.len() as u64,
                    _ => {}
                }
                drop(search);
                moves.apply_to(id, value)?;
            }
            this.borrow_mut().weigh_offers();
        }
        let search = &mut *this.borrow_mut();
        let mut rows: Vec<Id> = search.labels.drain(..).flat_map(|label| [label.id, label.value]).collect();
        // Clearing a table costs its capacity, which one large search must not pass on to many small ones.
        search.positions.clear();
        search.positions.shrink_to(rows.len());
        search.pass = 1;
        sort_rows(&mut rows, 2, &mut Vec::new());
        done(View::of_rows(&rows, 2));
        Ok(())
    }
}

impl Sink for Relax<'_> {
    #[inline]
    fn row(&mut self, registers: &[Id], output: &[Reg]) {
        self.offers.push((registers[output[0]], registers[output[1]], self.from));
    }

    fn set(&mut self, registers: &[Id], prefix: &[Reg], set: View) {
        set.for_each(|value, _| self.offers.push((registers[prefix[0]], value, self.from)));
    }
}
