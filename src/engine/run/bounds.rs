//! A loop skips the values that a comparison ahead would refuse.
//!
//! Small whole numbers lie in order already. Other values are sorted, once the loop has run over them often.

use super::machine::{Flow, Machine, Sink, Stop};
use super::sorted::Sorted;
use crate::engine::plan::{Bounds, Cursor, FEWEST_TO_NARROW, Reg, Step, Sweep, bounds_on};
use crate::engine::trie::View;
use crate::value::{Comparison, Id};
use std::ops::ControlFlow::{self, Break, Continue};
use std::ops::Range;
use std::sync::Arc;

type Selection<'a> = Option<(Arc<Sorted<'a>>, Range<usize>)>;

impl<'a, S: Sink> Machine<'a, S> {
    /// Runs a loop, unless there is no way to narrow it.
    pub(super) fn each_within(
        &mut self,
        from: Cursor,
        to: Cursor,
        into: Reg,
        rest: &'a [Step],
    ) -> Option<Flow> {
        let (view, bounds) = (self.cursors[from], Some(bounds_on(into, rest)).filter(|it| !it.is_empty())?);
        let visit = |this: &mut Self, id, below| this.enter(&[(from, to)], 0, (into, id, below), rest);
        let has_entries = view.each(|id, _| Break(id.as_entry().is_some())) == Break(true);
        let numbers = self.accepted_numbers(&bounds);
        if has_entries || numbers.is_none() {
            let selection = match self.select(view, into, &bounds) {
                Continue(selection) => selection,
                Break(stop) => return Some(Break(stop)),
            };
            if let Some((sorted, range)) = selection {
                let mut keys = std::borrow::Cow::Borrowed(&sorted.keys[range]);
                if self.stage.is_ordered && !matches!(rest.last(), Some(Step::Found | Step::Gather(_))) {
                    keys.to_mut().sort_unstable_by_key(|key| key.0);
                }
                return Some(keys.iter().try_for_each(|&(id, below)| visit(self, id, below)));
            }
        }
        let accepted = [Id(0)..Id(Id::entry(0).0 + 1), numbers?];
        Some(accepted.into_iter().try_for_each(|ids| {
            let flow = view.each_from(ids.start, |id, below| match id < ids.end {
                true => visit(self, id, below).map_break(Some),
                false => Break(None),
            });
            flow.break_value().flatten().map_or(Continue(()), Break)
        }))
    }

    /// Whether it has gathered all that the steps after it would.
    #[inline(never)]
    pub(super) fn sweep(&mut self, sweep: &Sweep, rest: &'a [Step]) -> ControlFlow<Stop, bool> {
        let (view, dictionary) = (self.cursors[sweep.cursor], self.context.dictionary);
        if view.len() < FEWEST_TO_NARROW || (sweep.depth.is_none() && self.registers[sweep.value] == Id::NULL)
        {
            return Continue(false);
        }
        let selection = self.select(view, sweep.key, &bounds_on(sweep.key, &rest[1..]))?;
        Continue(selection.is_some_and(|(sorted, range)| {
            self.aggregates
                .take(|aggregator| sorted.sweep(range, aggregator, sweep.depth, dictionary), dictionary)
        }))
    }

    fn select(&mut self, view: View<'a>, register: Reg, bounds: &Bounds) -> ControlFlow<Stop, Selection<'a>> {
        let dictionary = self.context.dictionary;
        let (sorted, mut work) = self.sorted.get(register, view, dictionary);
        let selection = sorted.and_then(|sorted| {
            let range = bounds.iter().try_fold(0..sorted.keys.len(), |range, &(test, bound)| {
                sorted.cut(range, test, &*self.value(bound, &mut work).ok()?, dictionary)
            });
            Some((sorted, range?))
        });
        self.spend(work + FEWEST_TO_NARROW).map_continue(|()| selection)
    }

    /// The small whole numbers that pass, if a bound is a whole number.
    fn accepted_numbers(&self, bounds: &Bounds) -> Option<Range<Id>> {
        let mut accepted = None;
        for (comparison, bound) in bounds.iter().filter_map(|&(test, bound)| Some((test, self.int(bound)?))) {
            let Range { start, end } = accepted.get_or_insert(0..i64::from(Id::INLINE_LIMIT));
            match comparison {
                Comparison::Less => *end = bound.min(*end),
                Comparison::LessOrEqual => *end = bound.saturating_add(1).min(*end),
                Comparison::Greater => *start = bound.saturating_add(1).max(*start),
                _ => *start = bound.max(*start),
            }
        }
        let id = |number: i64| Id::inline(number.max(0)).unwrap_or(Id(u32::MAX));
        accepted.map(|accepted| id(accepted.start)..id(accepted.end))
    }
}
