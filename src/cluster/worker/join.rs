//! How differential-dataflow's join matches up batches of flat rows.

use super::batch::{Batch, count_id};
use crate::cluster::packet::Rows;
use crate::cluster::plan::{JoinKind, Pick};
use crate::value::{Dictionary, Id};
use differential_dataflow::operators::join::{Fresh, JoinTactic};
use std::{ops::Range, rc::Rc};

/// The relation is the join's first input, and the bindings are its second.
#[derive(Clone)]
pub struct Tactic {
    key: usize,
    kind: Kind,
    output: Rc<[Pick]>,
}

#[derive(Clone)]
enum Kind {
    Each,
    Absent,
    Count,
    OrElse(Rc<[Id]>),
}

impl Tactic {
    pub fn new(key: usize, kind: &JoinKind, output: &[Pick], dictionary: &Dictionary) -> Tactic {
        let kind = match kind {
            JoinKind::Each => Kind::Each,
            JoinKind::Absent => Kind::Absent,
            JoinKind::Count => Kind::Count,
            JoinKind::OrElse(values) => {
                Kind::OrElse(values.iter().map(|value| dictionary.intern(&value.0)).collect())
            }
        };
        Tactic { key, kind, output: output.into() }
    }

    #[inline]
    fn give(&self, binding: &[Id], found: &[Id], rows: &mut Rows) {
        rows.push(self.output.iter().map(|pick| match *pick {
            Pick::Binding(at) => binding[at],
            Pick::Found(at) => found[at],
        }));
    }
}

impl JoinTactic<u64, Rc<Batch>, Rc<Batch>, Rows> for Tactic {
    fn prep(
        &mut self,
        relation: Vec<Rc<Batch>>,
        bindings: Vec<Rc<Batch>>,
        fresh: Fresh,
        _: u64,
    ) -> Box<dyn Iterator<Item = Rows>> {
        let (is_from_bindings, new, old) = match (fresh, &self.kind) {
            (Fresh::Input1, _) => (true, bindings, relation),
            (Fresh::Input0, Kind::Each) if !bindings.is_empty() => (false, relation, bindings),
            (Fresh::Input0, _) => return Box::new(std::iter::empty()),
        };
        let tactic = self.clone();
        Box::new(new.into_iter().flat_map(move |new| {
            let old = old.iter().map(|batch| (Rc::clone(batch), 0..0)).collect();
            Matches { tactic: tactic.clone(), is_from_bindings, new, next: 0, old }
        }))
    }
}

/// Walks a new batch beside the batches of the other side.
struct Matches {
    tactic: Tactic,
    is_from_bindings: bool,
    new: Rc<Batch>,
    next: usize,
    /// Each with its rows that have the key of the last new row.
    old: Vec<(Rc<Batch>, Range<usize>)>,
}

impl Iterator for Matches {
    type Item = Rows;

    fn next(&mut self) -> Option<Rows> {
        let Matches { tactic, is_from_bindings, new, next, old } = self;
        let (mut rows, key, count) = (Rows::new(tactic.output.len()), tactic.key, new.count());
        while *next < count && !rows.is_full() {
            let row = new.row(*next);
            if *next == 0 || new.row(*next - 1)[..key] != row[..key] {
                for (batch, range) in old.iter_mut() {
                    let start = batch.seek(range.end, |other| other[..key] < row[..key]);
                    *range = start..batch.seek(start, |other| other[..key].iter().eq(&row[..key]));
                }
            }
            *next += 1;
            let mut matches = old.iter().flat_map(|(batch, range)| range.clone().map(|at| batch.row(at)));
            match &tactic.kind {
                Kind::Each if *is_from_bindings => {
                    matches.for_each(|found| tactic.give(row, &found[key..], &mut rows))
                }
                Kind::Each => matches.for_each(|binding| tactic.give(binding, &row[key..], &mut rows)),
                Kind::Absent if matches.next().is_none() => tactic.give(row, &[], &mut rows),
                Kind::Absent => {}
                Kind::Count => match old.iter().map(|(_, range)| range.len() as u64).sum() {
                    0 => {}
                    count => tactic.give(row, &[count_id(count)], &mut rows),
                },
                Kind::OrElse(other) => {
                    tactic.give(row, matches.next().map_or(other, |found| &found[key..]), &mut rows)
                }
            }
        }
        (!rows.ids.is_empty()).then_some(rows)
    }
}
