//! The steps that give a whole set at a time.

use super::machine::{Flow, Machine, Sink};
use crate::engine::plan::{Cursor, SetOf};
use crate::engine::trie::View;
use crate::value::Id;
use std::ops::ControlFlow::Continue;

impl<S: Sink> Machine<'_, S> {
    #[inline(never)]
    pub(super) fn unite(&mut self, keys: Cursor, sets: Cursor) -> Flow {
        let (keys, mut spare) = (self.cursors[keys], std::mem::take(&mut self.filtered));
        let keys = if keys.len() <= 4 * self.cursors[sets].len() {
            keys.keys(&mut spare)
        } else {
            spare.clear();
            self.cursors[sets].append_keys(&mut spare);
            let shared = keys.sift(&mut spare, true);
            &spare[..shared]
        };
        self.give_sets_below(sets, keys)?;
        self.filtered = spare;
        Continue(())
    }

    #[inline(always)]
    pub(super) fn give_sets_below(&mut self, from: Cursor, keys: &[Id]) -> Flow {
        let (sets, prefix) = (self.cursors[from], &self.stage.output[..self.stage.output.len() - 1]);
        for batch in keys.chunks(256) {
            let mut work = batch.len();
            self.sink.sets(&self.registers, prefix, batch, sets, &mut work);
            self.spend(work)?;
        }
        Continue(())
    }

    #[inline(always)]
    pub(super) fn give_set_below(&mut self, from: Cursor, key: Id) -> Flow {
        let Some(set) = self.cursors[from].child(key) else { return Continue(()) };
        self.sink.set(&self.registers, &self.stage.output[..self.stage.output.len() - 1], set);
        self.spend(set.len())
    }

    #[inline]
    pub(super) fn give_set(&mut self, set: &SetOf) -> Flow {
        let prefix = &self.stage.output[..self.stage.output.len() - 1];
        if let (&[only], [], []) = (&*set.present, &*set.absent, &*set.except) {
            self.sink.set(&self.registers, prefix, self.cursors[only]);
            return self.spend(self.cursors[only].len());
        }
        let work = self.filter(set);
        if !self.filtered.is_empty() {
            self.sink.set(&self.registers, prefix, View::of_rows(&self.filtered, 1));
        }
        self.spend(work)
    }

    /// How many ids a set without exceptions has, and the work that it took.
    pub(super) fn count_shared(&mut self, set: &SetOf) -> (usize, usize) {
        if let [a, b] = *set.present
            && let (View::Bits(a), View::Bits(b)) = (self.cursors[a], self.cursors[b])
        {
            return (a.count_shared(b), a.len() / 16);
        }
        let work = self.filter(set);
        (self.filtered.len(), work)
    }

    #[inline(never)]
    fn filter(&mut self, set: &SetOf) -> usize {
        let Machine { filtered, cursors, registers, sieve, .. } = self;
        let Some(&smallest) = set.present.iter().min_by_key(|&&cursor| cursors[cursor].len()) else {
            return 0;
        };
        filtered.clear();
        // The cursor that was made first is the one that moves least.
        let is_sieved =
            matches!(*set.present, [a, b] if sieve.intersect(cursors[a.min(b)], cursors[a.max(b)], filtered));
        if !is_sieved {
            cursors[smallest].append_keys(filtered);
        }
        let work = cursors[smallest].len();
        let others = set
            .present
            .iter()
            .filter(|&&cursor| cursor != smallest && !is_sieved)
            .map(|&cursor| (cursor, true));
        for (cursor, keep_present) in others.chain(set.absent.iter().map(|&cursor| (cursor, false))) {
            let kept = cursors[cursor].sift(filtered, keep_present);
            filtered.truncate(kept);
        }
        for &register in &set.except {
            if let Ok(at) = filtered.binary_search(&registers[register]) {
                filtered.remove(at);
            }
        }
        work
    }
}
