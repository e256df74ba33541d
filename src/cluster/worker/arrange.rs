//! Sends rows to the threads that they belong to, and arranges them there.

use super::batch::{Batch, Order};
use super::dataflow::{Arrangement, Flow, Trace};
use super::share::Share;
use crate::cluster::packet::{Packet, Rows};
use crate::cluster::plan::{Keep, Memory, Route};
use crate::value::Id;
use differential_dataflow::batcher::{Batcher, Extract};
use differential_dataflow::operators::arrange::arrangement::arrange_core;
use differential_dataflow::trace::TraceReader;
use std::{cell::OnceCell, rc::Rc};
use timely::container::CapacityContainerBuilder;
use timely::dataflow::Stream;
use timely::dataflow::channels::pact::{Exchange, Pipeline};
use timely::dataflow::operators::Operator;
use timely::progress::frontier::AntichainRef;

/// Fewer ids than this are not worth sorting before more have come.
const WORTH_SORTING: usize = 1 << 16;

/// Packets, each with the thread that it is for.
type Mail = Vec<(usize, Packet)>;

pub fn arrange<'s>(
    rows: Flow<'s>,
    order: Order,
    route: Route,
    memory: Memory,
    share: &Rc<Share>,
) -> Arrangement<'s> {
    let mail = address(rows, order.clone(), route, Rc::clone(share));
    let known = Rc::new(OnceCell::new());
    let collector =
        Collector { sorter: Sorter::new(order), memory, known: Rc::clone(&known), share: Rc::clone(share) };
    let by_thread = Exchange::new(|(thread, _): &(usize, Packet)| *thread as u64);
    let arranged: Arrangement = arrange_core(mail, by_thread, "Arrange", |_, _| collector);
    if memory == Memory::Distinct {
        known.get_or_init(|| follow(&arranged));
    }
    arranged
}

/// A handle that keeps an arrangement's rows, and lets its batches merge freely.
pub fn follow(arranged: &Arrangement) -> Trace {
    let mut trace = arranged.trace.clone();
    trace.set_physical_compaction(AntichainRef::new(&[]));
    trace
}

fn address<'s>(rows: Flow<'s>, order: Order, route: Route, share: Rc<Share>) -> Stream<'s, u64, Mail> {
    let (own, threads) = (rows.scope().index(), rows.scope().peers());
    rows.unary::<CapacityContainerBuilder<Mail>, _, _, _>(Pipeline, "Address", move |_, _| {
        move |input, output| {
            input.for_each_stamp(|time, chunks| {
                let mut session = output.session(&time);
                let mut send =
                    |thread, rows| session.give_container(&mut vec![(thread, share.pack(rows, thread))]);
                let mut piles = vec![Rows::new(order.width); threads];
                for mut rows in chunks.map(Rows::take) {
                    // What is bound for one key goes as one row.
                    if order.keep != Keep::One {
                        order.consolidate(&mut rows.ids);
                    }
                    match route {
                        Route::Everywhere => (0..threads).for_each(|thread| send(thread, rows.clone())),
                        Route::By(key) if threads > 1 => {
                            let mut hashes = share.hashes.borrow_mut();
                            for row in rows.iter() {
                                let thread = hashes.thread_of(&row[..key], threads, &order.dictionary);
                                piles[thread].ids.extend(row.iter().copied());
                                if piles[thread].is_full() {
                                    send(thread, piles[thread].take());
                                }
                            }
                        }
                        _ => send(own, rows),
                    }
                }
                let piles = piles.into_iter().enumerate();
                piles.filter(|(_, rows)| !rows.ids.is_empty()).for_each(|(thread, rows)| send(thread, rows));
            })
        }
    })
}

/// Takes rows in any order, and never holds much more than twice the distinct ones.
pub struct Sorter {
    order: Order,
    sorted: Vec<Id>,
    unsorted: Vec<Id>,
}

impl Sorter {
    pub fn new(order: Order) -> Sorter {
        Sorter { order, sorted: Vec::new(), unsorted: Vec::new() }
    }

    pub fn add(&mut self, rows: &Rows) {
        self.unsorted.extend_from_slice(&rows.ids);
        if self.unsorted.len() >= WORTH_SORTING.max(self.sorted.len() / 2) {
            self.sort();
        }
    }

    pub fn take(&mut self) -> Batch {
        self.sort();
        Batch::new(std::mem::take(&mut self.sorted), self.order.clone())
    }

    fn sort(&mut self) {
        let mut more = std::mem::take(&mut self.unsorted);
        if !more.is_empty() {
            self.order.consolidate(&mut more);
            self.sorted = if self.sorted.is_empty() { more } else { self.order.merged(&self.sorted, &more) };
        }
    }
}

/// Makes the batches of an arrangement. Only one slice of work is ever under way, so all that it holds is
/// of one time.
struct Collector {
    sorter: Sorter,
    memory: Memory,
    /// The arrangement itself, if only new rows may enter it.
    known: Rc<OnceCell<Trace>>,
    share: Rc<Share>,
}

impl Batcher<Mail> for Collector {
    fn insert(&mut self, mail: &mut Mail) {
        for (_, packet) in mail.drain(..).take_while(|_| !self.share.cancel.is_cancelled()) {
            if let Some(rows) = self.share.or_fail(packet.unpack(&self.share.dictionary)) {
                self.sorter.add(&rows);
            }
        }
    }
}

impl Extract for Collector {
    type Time = u64;
    type Output = Batch;

    fn extract<'a>(&'a mut self, _: AntichainRef<'_, u64>) -> (Option<Batch>, AntichainRef<'a, u64>) {
        let mut batch = Batch { is_fleeting: self.memory == Memory::Nothing, ..self.sorter.take() };
        if let Some(known) = self.known.get() {
            let mut improved = 0;
            known.map_spans(|span| {
                improved += span.inner.as_ref().map_or(0, |old| drop_known(&mut batch, old))
            });
            batch.ids.shrink_to_fit();
            self.share.progress.borrow_mut().improved += improved.min(batch.count()) as u64;
        }
        ((!batch.ids.is_empty()).then_some(batch), AntichainRef::new(&[]))
    }
}

/// Takes out of `new` the rows that add nothing to `old`. Tells how many of the others beat a row of it.
fn drop_known(new: &mut Batch, old: &Batch) -> usize {
    // Known widths let the compiler unroll.
    match (new.order.keep, new.order.width) {
        (Keep::One, 2) => drop_known_as(2, 2, new, old),
        (_, width) => drop_known_as(width, new.order.key(), new, old),
    }
}

#[inline(always)]
fn drop_known_as(width: usize, key: usize, new: &mut Batch, old: &Batch) -> usize {
    let (mut at, mut kept, mut improved) = (0, 0, 0);
    for start in (0..new.ids.len()).step_by(width) {
        let row = &new.ids[start..start + width];
        at = old.seek(at, |known| known[..key] < row[..key]);
        let rival = old.ids.get(at * width..(at + 1) * width).filter(|known| known[..key] == row[..key]);
        if rival.is_none_or(|rival| new.order.improves(row, rival)) {
            improved += usize::from(rival.is_some());
            new.ids.copy_within(start..start + width, kept);
            kept += width;
        }
    }
    new.ids.truncate(kept);
    improved
}
