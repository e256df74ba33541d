//! One of timely's threads, doing the tasks of a job in turn.

use super::batch::Batch;
use super::dataflow;
use super::share::Share;
use crate::cluster::net::Link;
use crate::cluster::packet::{CHUNK, Packet, Rows};
use crate::cluster::plan::Stage;
use crate::cluster::protocol::{Failure, Progress, Reply, Sorting, Task};
use crate::engine::Relation;
use crate::error::{Code, Error};
use crate::program::plain::SortKey;
use differential_dataflow::trace::TraceReader;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};
use std::{rc::Rc, sync::mpsc::Receiver};

/// How often a stage looks whether it must stop, and tells how far it is.
const PULSE: Duration = Duration::from_millis(100);

struct Thread<'a> {
    timely: &'a mut timely::worker::Worker,
    share: Rc<Share>,
    client: &'a Link,
    /// What is being read, and how many of its ids have been.
    sorted: (Rows, usize),
}

/// Returns when there are no more tasks, or after a failure.
pub fn serve(timely: &mut timely::worker::Worker, share: Share, tasks: Receiver<Task>, client: &Link) {
    let mut thread = Thread { timely, share: Rc::new(share), client, sorted: Default::default() };
    let served = catch_unwind(AssertUnwindSafe(|| tasks.iter().try_for_each(|task| thread.perform(task))));
    let bug = || {
        Error::new(Code::WorkerLost, "a thread crashed")
            .with_help("this is a bug in sorites: please report it with the program")
    };
    if let Err(failure) = served.unwrap_or_else(|_| Err(bug().into()))
        && !thread.share.cancel.is_cancelled()
    {
        thread.reply(Reply::Failed(failure));
    }
    thread
        .timely
        .installed_dataflows()
        .into_iter()
        .for_each(|dataflow| thread.timely.drop_dataflow(dataflow));
}

impl Thread<'_> {
    fn perform(&mut self, task: Task) -> Result<(), Failure> {
        match task {
            Task::Add { table, rows } => {
                let rows = rows.unpack(&self.share.dictionary)?;
                let order = self.share.order_of(&rows);
                self.share
                    .tables
                    .borrow_mut()
                    .entry(table)
                    .or_default()
                    .push(Rc::new(Batch::new(rows.ids, order)));
                self.share.job().reserve(0)?;
            }
            Task::Forget(table) => drop(self.share.tables.borrow_mut().remove(&table)),
            Task::Run(stage) => self.run(&stage)?,
            Task::Sort(sorting) => self.sort(&sorting)?,
            Task::NextPage => {
                let (rows, read) = &mut self.sorted;
                let end = rows.ids.len().min(*read + CHUNK.next_multiple_of(rows.width.max(1)));
                let page =
                    Rows { width: rows.width, ids: rows.ids[std::mem::replace(read, end)..end].to_vec() };
                if end == rows.ids.len() {
                    self.sorted = Default::default();
                }
                self.reply(Reply::Page {
                    thread: self.timely.index(),
                    rows: Packet::pack(page, &self.share.dictionary),
                });
            }
        }
        Ok(())
    }

    fn run(&mut self, stage: &Stage) -> Result<(), Failure> {
        let share = Rc::clone(&self.share);
        (self.sorted, *share.progress.borrow_mut()) = (Default::default(), Progress::default());
        let heads = self.timely.dataflow(|scope| dataflow::build(scope, stage, &share));
        let (job, mut told) = (share.job(), Instant::now());
        while self.timely.has_dataflows() {
            self.timely.step_or_park(Some(PULSE));
            share.failure.take().map_or(Ok(()), Err)?;
            job.check()?;
            if told.elapsed() >= PULSE {
                self.reply(Reply::Progress {
                    thread: self.timely.index(),
                    progress: *share.progress.borrow(),
                });
                told = Instant::now();
            }
        }
        let filled = heads.into_iter().map(|(table, trace)| {
            let mut batches = Vec::new();
            trace.map_spans(|span| batches.extend(span.inner.clone()));
            drop(trace);
            (table, Batch::settle(&batches))
        });
        let logs = share.logs.take().into_iter().map(|(table, mut log)| (table, vec![Rc::new(log.take())]));
        let mut sizes = Vec::new();
        for (table, batches) in filled.chain(logs) {
            sizes.push((table, batches.iter().map(|batch| batch.count()).sum()));
            share.tables.borrow_mut().insert(table, batches);
        }
        self.reply(Reply::Done(sizes));
        Ok(())
    }

    fn sort(&mut self, Sorting { table, places, keys, limit }: &Sorting) -> Result<(), Error> {
        self.sorted = Default::default();
        let (job, mut chunks) = (self.share.job(), Vec::new());
        for batch in self.share.table(*table) {
            job.reserve(size_of_val(&batch.ids[..]))?;
            let mut rows = Rows::new(places.len());
            rows.ids.reserve_exact(batch.ids.len());
            (0..batch.count())
                .map(|at| batch.row(at))
                .for_each(|row| rows.push(places.iter().map(|&at| row[at])));
            chunks.push(rows.ids);
        }
        let keys: Vec<_> = keys.iter().map(|&(column, descending)| SortKey { column, descending }).collect();
        let ids = Relation::from_rows(places.len(), chunks, &job)?.sorted(
            &keys,
            *limit,
            &self.share.dictionary,
            &job,
        )?;
        self.sorted = (Rows { ids, ..Rows::new(places.len()) }, 0);
        Ok(())
    }

    /// If the client is gone, the job is about to be ended.
    fn reply(&self, reply: Reply) {
        let _ = self.client.send(&reply);
    }
}
