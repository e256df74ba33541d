//! Lets the rows of tables into a dataflow.
//!
//! timely has no flow control, so rows enter in slices, and a slice waits until all threads are done with the
//! one before. What lies between two joins is then never more than one slice gives.
//!
//! A time is a round and a slice within it. Round 0 loads the finished tables that joins look into, round 1
//! runs the rules that start a recursion, and each later one runs on the facts of the round before.

use super::batch::Batch;
use super::dataflow::{Batches, Flow};
use super::share::Share;
use crate::cluster::packet::{CHUNK, Rows};
use crate::cluster::protocol::Failure;
use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;
use timely::container::CapacityContainerBuilder;
use timely::dataflow::channels::pact::Pipeline;
use timely::dataflow::operators::generic::{OutputBuilder, builder_rc::OperatorBuilder, operator::source};
use timely::dataflow::{Scope, operators::Capability};

/// A slice is this share of the rows that a thread has of the table.
const SLICES: usize = 64;
/// A small table may lead to much, and is read once. Rounds may be many, so they are cut less finely.
const SMALLEST_FIRST_SLICE: usize = 64;
const SMALLEST_SLICE: usize = 1024;
const TIMES_IN_A_ROUND: u64 = 4 * SLICES as u64;

/// Rows that have yet to enter.
#[derive(Default)]
struct Queue {
    batches: VecDeque<Rc<Batch>>,
    /// How many rows of the first have gone.
    gone: usize,
}

impl Queue {
    fn give(&mut self, mut count: usize, give: &mut dyn FnMut(&mut Rows)) {
        while let Some(batch) = self.batches.front().filter(|_| count > 0) {
            let taken = count.min(batch.count() - self.gone).min(CHUNK.div_ceil(batch.order.width));
            give(&mut batch.rows(self.gone..self.gone + taken));
            (count, self.gone) = (count - taken, self.gone + taken);
            if self.gone == batch.count() {
                self.batches.pop_front();
                self.gone = 0;
            }
        }
    }
}

pub fn load(scope: Scope<'_, u64>, table: Vec<Rc<Batch>>) -> Flow<'_> {
    source::<_, CapacityContainerBuilder<Rows>, _, _>(scope, "Load", |capability, info| {
        let again = scope.activator_for(info.address);
        let (mut queue, mut capability) = (Queue { batches: table.into(), gone: 0 }, Some(capability));
        move |output| {
            let Some(time) = &capability else { return };
            queue.give(2 * CHUNK, &mut |rows| output.session(time).give_container(rows));
            if queue.batches.is_empty() { capability = None } else { again.activate() }
        }
    })
}

/// Gives the rows of `table` in round 1, and the `news` of each round in the next. `gate` has no rows: it
/// passes a time once all work before that time is done.
pub fn feed<'s>(
    table: Vec<Rc<Batch>>,
    news: Batches<'s>,
    gate: Flow<'s>,
    max_depth: u64,
    share: Rc<Share>,
) -> Flow<'s> {
    let mut builder = OperatorBuilder::new("Feed".into(), gate.scope());
    let (output, rows) = builder.new_output();
    let mut output = OutputBuilder::<_, CapacityContainerBuilder<Rows>>::from(output);
    let mut news = builder.new_input(news, Pipeline);
    builder.new_input_connection(gate, Pipeline, []);
    builder.build(move |capabilities| {
        let mut held: usize = table.iter().map(|batch| batch.count()).sum();
        let mut rounds = BTreeMap::<u64, (Capability<u64>, Queue)>::new();
        if held > 0 {
            rounds.insert(
                1,
                (capabilities[0].delayed(&TIMES_IN_A_ROUND), Queue { batches: table.into(), gone: 0 }),
            );
        }
        move |frontiers| {
            news.for_each(|time, spans| {
                for batch in spans.drain(..).filter_map(|span| span.inner) {
                    let round = time.least().map_or(0, |time| time / TIMES_IN_A_ROUND) + 1;
                    let start = || (time.delayed(&(round * TIMES_IN_A_ROUND), 0), Queue::default());
                    held += batch.count();
                    share.progress.borrow_mut().added += batch.count() as u64;
                    rounds.entry(round).or_insert_with(start).1.batches.push_back(batch);
                }
            });
            let Some(mut first) = rounds.first_entry() else { return };
            let (depth, (capability, queue)) = (first.key().saturating_sub(2), first.get_mut());
            let time = *capability.time();
            if frontiers.iter().any(|frontier| frontier.less_equal(&time)) {
                return;
            }
            if depth > max_depth {
                return share.fail(Failure::TooDeep);
            }
            if time.is_multiple_of(TIMES_IN_A_ROUND) {
                queue.batches = Batch::settle(queue.batches.make_contiguous()).into();
                share.progress.borrow_mut().depth = depth;
            }
            let smallest = if time < 2 * TIMES_IN_A_ROUND { SMALLEST_FIRST_SLICE } else { SMALLEST_SLICE };
            let mut output = output.activate();
            queue.give(smallest.max(held / SLICES), &mut |rows| {
                output.session(capability).give_container(rows)
            });
            if queue.batches.is_empty() { drop(first.remove()) } else { capability.downgrade(&(time + 1)) }
        }
    });
    rows
}
