//! The next column of an index in the order of its values, for those that a machine keeps coming back to.

use crate::engine::trie::View;
use crate::value::{Aggregator, Comparison, Dictionary, Id, Value};
use hashbrown::HashMap;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

/// Sorting costs about as much as so many passes.
const PASSES_BEFORE_SORTING: u32 = 6;

/// By the register of the loop, and the address and length of the position.
#[derive(Default)]
pub(super) struct Columns<'a>(Option<HashMap<(usize, usize, usize), Seen<'a>>>);

enum Seen<'a> {
    Times(u32),
    /// `None` if it holds several kinds, as comparing those has to meet its faults.
    Sorted(Option<Arc<Sorted<'a>>>),
}

pub(super) struct Sorted<'a> {
    /// Each id but null, with the rows that go on from it.
    pub keys: Vec<(Id, View<'a>)>,
    summary: OnceLock<Summary>,
}

/// What an aggregate gathers from the keys before each position.
struct Summary {
    counts: Vec<u64>,
    /// Empty unless they are to be summed, and all are whole numbers.
    totals: Vec<i128>,
    /// The best value before each position, and from each on.
    best: [Vec<Option<Id>>; 2],
}

/// What an aggregate gathers from a range of keys.
pub(super) enum Swept {
    Values { count: u64, total: i64 },
    Best(Option<Id>),
}

impl<'a> Columns<'a> {
    /// Also gives the work that was done.
    pub fn get(
        &mut self,
        register: usize,
        view: View<'a>,
        dictionary: &Dictionary,
    ) -> (Option<Arc<Sorted<'a>>>, usize) {
        let seen = self.0.get_or_insert_default().entry((register, view.address(), view.len()));
        match seen.or_insert(Seen::Times(0)) {
            Seen::Sorted(sorted) => (sorted.clone(), 0),
            Seen::Times(times @ ..PASSES_BEFORE_SORTING) => {
                *times += 1;
                (None, 0)
            }
            seen => {
                let sorted = Sorted::of(view, dictionary).map(Arc::new);
                *seen = Seen::Sorted(sorted.clone());
                (sorted, view.len())
            }
        }
    }
}

impl<'a> Sorted<'a> {
    fn of(view: View<'a>, dictionary: &Dictionary) -> Option<Sorted<'a>> {
        let mut keys = Vec::new();
        view.for_each(|id, below| keys.extend((id != Id::NULL).then_some((id, below))));
        keys.sort_unstable_by(|a, b| dictionary.compare(a.0, b.0));
        let [first, last] = [keys.first()?, keys.last()?].map(|key| dictionary.value(key.0).kind());
        (first == last).then_some(Sorted { keys, summary: OnceLock::new() })
    }

    /// Cuts `range` to the keys that pass. `None` if comparing them faults.
    pub fn cut(
        &self,
        range: Range<usize>,
        test: Comparison,
        bound: &Value,
        dictionary: &Dictionary,
    ) -> Option<Range<usize>> {
        let passes = |key: &(Id, View)| test.holds(&dictionary.value(key.0), bound);
        passes(&self.keys[0]).ok()?;
        let (keys, is_upper) = (&self.keys[range.clone()], test.accepts(std::cmp::Ordering::Less));
        let edge =
            range.start + keys.partition_point(|key| passes(key).is_ok_and(|passes| passes == is_upper));
        Some(if is_upper { range.start..edge } else { edge..range.end })
    }

    /// `depth` is that of the values below the keys; without one, the rows are just counted. `None` if the values
    /// have to be gathered one by one.
    pub fn sweep(
        &self,
        range: Range<usize>,
        aggregator: Aggregator,
        depth: Option<usize>,
        dictionary: &Dictionary,
    ) -> Option<Swept> {
        let summary = || self.summary.get_or_init(|| Summary::of(&self.keys, aggregator, depth, dictionary));
        let count = || summary().counts[range.end] - summary().counts[range.start];
        let mut keys = self.keys[range.clone()].iter().map(|key| key.0);
        Some(match (aggregator, depth) {
            (Aggregator::Count, _) => Swept::Values { count: count(), total: 0 },
            (Aggregator::Sum | Aggregator::Avg, Some(_)) => {
                let total = summary().totals.get(range.end)? - summary().totals.get(range.start)?;
                Swept::Values { count: count(), total: total.try_into().ok()? }
            }
            (Aggregator::Min, Some(0)) => Swept::Best(keys.next()),
            (Aggregator::Max, Some(0)) => Swept::Best(keys.next_back()),
            (Aggregator::Min | Aggregator::Max, Some(_)) if range.start == 0 => {
                Swept::Best(summary().best[0][range.end])
            }
            (Aggregator::Min | Aggregator::Max, Some(_)) if range.end == self.keys.len() => {
                Swept::Best(summary().best[1][range.start])
            }
            _ => return None,
        })
    }
}

impl Summary {
    fn of(
        keys: &[(Id, View)],
        aggregator: Aggregator,
        depth: Option<usize>,
        dictionary: &Dictionary,
    ) -> Summary {
        let better = |a: Option<Id>, b: Option<Id>| {
            let ids = a.into_iter().chain(b);
            let order = |a: &Id, b: &Id| dictionary.compare(*a, *b);
            if aggregator == Aggregator::Min { ids.min_by(order) } else { ids.max_by(order) }
        };
        let (mut counts, mut totals, mut bests) = (vec![0], vec![0], Vec::new());
        let (mut count, mut total) = (0, Some(0_i128));
        for &(key, below) in keys {
            let mut best = None;
            each_value(key, below, depth.unwrap_or(0), &mut |id, rows| {
                count += rows as u64;
                match aggregator {
                    Aggregator::Min | Aggregator::Max => best = better(best, Some(id)),
                    Aggregator::Count => {}
                    _ => {
                        total = total
                            .zip(dictionary.value(id).as_i64())
                            .map(|(sum, it)| sum + i128::from(it) * rows as i128)
                    }
                }
            });
            counts.push(count);
            totals.extend(total);
            bests.push(best);
        }
        let running = |bests: &mut dyn Iterator<Item = &Option<Id>>| -> Vec<_> {
            let so_far = |so_far: &mut _, best: &_| {
                *so_far = better(*so_far, *best);
                Some(*so_far)
            };
            [None].into_iter().chain(bests.scan(None, so_far)).collect()
        };
        let (before, mut onwards) = (running(&mut bests.iter()), running(&mut bests.iter().rev()));
        onwards.reverse();
        Summary { counts, totals: if total.is_some() { totals } else { Vec::new() }, best: [before, onwards] }
    }
}

/// Visits the values that lie `depth` columns below a key, each with its number of rows. Nulls are skipped.
fn each_value(key: Id, below: View, depth: usize, visit: &mut dyn FnMut(Id, usize)) {
    match depth {
        0 if key == Id::NULL => {}
        0 => visit(key, below.len()),
        _ => below.for_each(|key, below| each_value(key, below, depth - 1, visit)),
    }
}
