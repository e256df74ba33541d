//! Runs the branches of an aggregate for one group, and reduces what they give.

use super::machine::{Flow, Machine, Sink, Stop};
use super::sorted::Swept;
use crate::engine::plan::{AggregateStep, Gather};
use crate::engine::trie::{Collector, Trie};
use crate::value::{Aggregator, Dictionary, Fault, Function, Id, Value};
use hashbrown::HashMap;
use smallvec::SmallVec;
use std::ops::ControlFlow::{self, Continue};

/// A result that took fewer units of work than this is quicker to find again than to remember.
const WORTH_REMEMBERING: u64 = 24;

/// An aggregate's number, and the values that come into it.
type Group = (usize, SmallVec<[Id; 4]>);

#[derive(Default)]
pub(super) struct Aggregates {
    /// Those under way, innermost last.
    open: Vec<Tally>,
    results: Option<HashMap<Group, Option<Id>>>,
}

/// The values of a group, reduced as far as can be done one at a time.
pub struct Tally {
    aggregator: Aggregator,
    count: u64,
    /// The sum of the small whole numbers that are not in `values`.
    total: i64,
    values: Vec<(Id, u64)>,
    matches: Option<Collector>,
}

impl Aggregates {
    /// Adds what `sweep` gives to the innermost one, and tells whether it gave anything.
    pub fn take(&mut self, sweep: impl FnOnce(Aggregator) -> Option<Swept>, dictionary: &Dictionary) -> bool {
        let Some(tally) = self.open.last_mut() else { return false };
        match sweep(tally.aggregator) {
            Some(Swept::Best(best)) => best.into_iter().for_each(|best| tally.add(best, 1, dictionary)),
            Some(Swept::Values { count, total }) if let Some(total) = total.checked_add(tally.total) => {
                (tally.count, tally.total) = (tally.count.saturating_add(count), total);
            }
            _ => return false,
        }
        true
    }
}

impl<'a, S: Sink> Machine<'a, S> {
    #[inline(never)]
    pub(super) fn aggregate(&mut self, aggregate: &'a AggregateStep) -> ControlFlow<Stop, bool> {
        let (logged, spent) = (self.log.len(), self.spent());
        let key =
            (aggregate.number, aggregate.group.iter().map(|&register| self.registers[register]).collect());
        let result = match self.aggregates.results.as_ref().and_then(|results| results.get(&key)) {
            Some(&result) => result,
            None => {
                let result = self.reduce(aggregate)?;
                if self.spent() - spent >= WORTH_REMEMBERING && self.log.len() == logged {
                    self.aggregates.results.get_or_insert_default().insert(key, result);
                }
                result
            }
        };
        if let Some(id) = result.filter(|_| aggregate.binds) {
            self.registers[aggregate.result] = id;
        }
        Continue(result == Some(self.registers[aggregate.result]))
    }

    fn reduce(&mut self, aggregate: &'a AggregateStep) -> ControlFlow<Stop, Option<Id>> {
        let (dictionary, job) = (self.context.dictionary, self.context.job);
        let matches = aggregate.distinct_by.map(|width| Collector::new(width + 1));
        self.aggregates.open.push(Tally { matches, ..Tally::new(aggregate.aggregator) });
        aggregate.branches.iter().try_for_each(|branch| self.step(branch))?;
        let Some(mut tally) = self.aggregates.open.pop() else { return Continue(None) };
        if let Some(matches) = tally.matches.take() {
            let add = |matches: Trie| {
                matches.view().for_each(|value, rest| tally.add(value, rest.len() as u64, dictionary));
            };
            let outcome = matches.finish(job).map(add);
            self.or_fail(outcome)?;
        }
        if !tally.values.is_empty() {
            self.or_fail(job.reserve(tally.bytes_to_finish()))?;
        }
        let result = tally.finish(dictionary);
        Continue(self.unless_fault(result, aggregate.site).flatten().map(|value| dictionary.intern(&value)))
    }

    #[inline(never)]
    pub(super) fn gather(&mut self, gather: &Gather) -> Flow {
        let (dictionary, job) = (self.context.dictionary, self.context.job);
        let (shared, work) =
            if let Gather::Shared { set, .. } = gather { self.count_shared(set) } else { (0, 0) };
        let Some(tally) = self.aggregates.open.last_mut() else { return Continue(()) };
        match gather {
            Gather::Value { value, times } => {
                let times = times
                    .iter()
                    .fold(1u64, |times, &cursor| times.saturating_mul(self.cursors[cursor].len() as u64));
                tally.add(self.registers[*value], times, dictionary);
                Continue(())
            }
            &Gather::Column(cursor) if tally.aggregator == Aggregator::Count => {
                let column = self.cursors[cursor];
                tally.count += (column.len() - usize::from(column.child(Id::NULL).is_some())) as u64;
                Continue(())
            }
            &Gather::Column(cursor) => {
                self.cursors[cursor].for_each(|id, _| tally.add(id, 1, dictionary));
                self.spend(self.cursors[cursor].len())
            }
            Gather::Shared { value, .. } => {
                if shared > 0 {
                    tally.add(self.registers[*value], shared as u64, dictionary);
                }
                self.spend(work)
            }
            Gather::Match(registers) => {
                let Some(matches) = &mut tally.matches else { return Continue(()) };
                matches.rows.extend(registers.iter().map(|&register| self.registers[register]));
                let outcome = matches.tidy(job);
                self.or_fail(outcome)
            }
        }
    }
}

impl Tally {
    #[inline]
    pub fn new(aggregator: Aggregator) -> Tally {
        Tally { aggregator, count: 0, total: 0, values: Vec::new(), matches: None }
    }

    pub fn bytes_to_finish(&self) -> usize {
        let copies = self.values.iter().fold(0u64, |sum, &(_, times)| sum.saturating_add(times));
        (copies as usize).saturating_mul(size_of::<Value>())
    }

    #[inline]
    pub fn add(&mut self, id: Id, times: u64, dictionary: &Dictionary) {
        if id == Id::NULL {
            return;
        }
        self.count = self.count.saturating_add(times);
        let total =
            || i64::try_from(times).ok()?.checked_mul(id.as_inline()?.into())?.checked_add(self.total);
        match (self.aggregator, self.values.last_mut()) {
            (Aggregator::Count, _) => {}
            (Aggregator::Sum | Aggregator::Avg, _) if let Some(total) = total() => self.total = total,
            (Aggregator::Min, Some((best, _))) => {
                *best = std::cmp::min_by(*best, id, |&a, &b| dictionary.compare(a, b))
            }
            (Aggregator::Max, Some((best, _))) => {
                *best = std::cmp::max_by(*best, id, |&a, &b| dictionary.compare(a, b))
            }
            _ => self.values.push((id, times)),
        }
    }

    pub fn finish(mut self, dictionary: &Dictionary) -> Result<Option<Value>, Fault> {
        let count = |count: u64| match i64::try_from(count) {
            Ok(count) => Ok(Value::from(count)),
            Err(_) => Err(Fault::new("there are too many matches to count")),
        };
        let copies =
            |&(id, times): &(Id, u64)| std::iter::repeat_n(dictionary.value(id).into_owned(), times as usize);
        let sum = || {
            Aggregator::Sum.apply(self.values.iter().flat_map(copies).chain([self.total.into()]).collect())
        };
        match self.aggregator {
            Aggregator::Count => count(self.count).map(Some),
            Aggregator::Sum => sum(),
            Aggregator::Avg if self.count == 0 => Ok(None),
            Aggregator::Avg => {
                sum()?.map(|sum| Function::Divide.apply(&[sum, count(self.count)?])).transpose()
            }
            Aggregator::CountDistinct => {
                self.values.sort_unstable();
                count(self.values.chunk_by(|a, b| a.0 == b.0).count() as u64).map(Some)
            }
            aggregator => aggregator.apply(self.values.iter().flat_map(copies).collect()),
        }
    }
}
