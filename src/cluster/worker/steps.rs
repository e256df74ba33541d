//! The operators that need nothing but the rows in front of them.

use super::batch::{Batch, weight};
use super::share::Share;
use crate::cluster::packet::Rows;
use crate::cluster::plan::{Cell, Keep, TableId, Test};
use crate::engine::kernel::{Computation, Context, Tally};
use crate::error::Result;
use crate::value::{Aggregator, ColumnType, Dictionary, Id};

/// Takes the rows that an operator gives.
pub type Give<'a> = &'a mut dyn FnMut(Rows);

#[derive(Clone, Copy)]
enum Source {
    Column(usize),
    Constant(Id),
}

impl Source {
    #[inline]
    fn of(self, row: &[Id]) -> Id {
        match self {
            Source::Column(at) => row[at],
            Source::Constant(id) => id,
        }
    }
}

enum Check {
    Same(Source, Source, bool),
    Fewer(usize, usize, bool),
    Misfit(usize, ColumnType),
}

/// A selection, with its constants as ids.
pub struct Select {
    checks: Vec<Check>,
    output: Vec<Source>,
}

impl Select {
    pub fn new(tests: &[Test], output: &[Cell], dictionary: &Dictionary) -> Select {
        let source = |cell: &Cell| match cell {
            Cell::Column(at) => Source::Column(*at),
            Cell::Constant(value) => Source::Constant(dictionary.intern(&value.0)),
        };
        let check = |test: &Test| match test {
            Test::Same(left, right) => Check::Same(source(left), source(right), true),
            Test::Differ(left, right) => Check::Same(source(left), source(right), false),
            &Test::Fewer(left, right, wanted) => Check::Fewer(left, right, wanted),
            &Test::Misfit(column, accepts) => Check::Misfit(column, accepts),
        };
        Select { checks: tests.iter().map(check).collect(), output: output.iter().map(source).collect() }
    }

    pub fn run(&self, input: &Rows, dictionary: &Dictionary) -> Rows {
        let mut rows = Rows::new(self.output.len());
        if self.checks.is_empty() {
            rows.ids.reserve_exact(input.iter().len() * rows.width);
        }
        for row in input.iter() {
            let passes = |check: &Check| match *check {
                Check::Same(left, right, wanted) => (left.of(row) == right.of(row)) == wanted,
                Check::Fewer(left, right, wanted) => (row[left] < row[right]) == wanted,
                Check::Misfit(column, wanted) => !wanted.accepts(&dictionary.value(row[column])),
            };
            if self.checks.iter().all(passes) {
                rows.push(self.output.iter().map(|source| source.of(row)));
            }
        }
        rows
    }
}

pub fn compute(
    computation: &Computation,
    input: &Rows,
    logged: &[usize],
    log: TableId,
    share: &Share,
    give: Give,
) -> Result<()> {
    let (job, mut faulty) = (share.job(), Rows::new(logged.len()));
    let on_fault = &mut |row: &[Id]| faulty.push(logged.iter().map(|&at| row[at]));
    let found = computation.run(&input.ids, on_fault, Context::new(&share.dictionary, &job))?;
    share.log(log, &faulty);
    let (mut each, mut rows) = (found.rows(), Rows::new(found.arity()));
    while let Some(row) = each.next_row() {
        rows.push(row.iter().copied());
        if rows.is_full() {
            job.check()?;
            give(rows.take());
        }
    }
    give(rows);
    Ok(())
}

pub fn reduce(values: &Batch, aggregator: Aggregator, log: TableId, share: &Share, give: Give) -> Result<()> {
    let (dictionary, job, has_weights) = (&share.dictionary, share.job(), values.order.keep == Keep::Weight);
    let key = values.order.width - if has_weights { 3 } else { 1 };
    let (mut rows, mut start) = (Rows::new(key + 2), 0);
    while start < values.count() {
        let (group, mut tally) = (&values.row(start)[..key], Tally::new(aggregator));
        let end = values.seek(start, |row| row[..key] == *group);
        for row in (start..end).map(|at| values.row(at)) {
            tally.add(row[key], if has_weights { weight(row) } else { 1 }, dictionary);
        }
        if tally.bytes_to_finish() > 0 {
            job.reserve(tally.bytes_to_finish())?;
        }
        let result = tally.finish(dictionary).unwrap_or_else(|fault| {
            let ids = [group, &[dictionary.intern_text(&fault.to_string())]].concat();
            share.log(log, &Rows { width: key + 1, ids });
            None
        });
        rows.ids.extend_from_slice(group);
        rows.ids
            .extend(result.map_or([Id::NULL, Id::FALSE], |result| [dictionary.intern(&result), Id::TRUE]));
        if rows.is_full() {
            job.check()?;
            give(rows.take());
        }
        start = end;
    }
    give(rows);
    Ok(())
}
