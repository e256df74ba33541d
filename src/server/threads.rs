//! Threads for blocking work. The allocator keeps memory for every thread that lives, and tokio's pool keeps
//! all that a burst has started. Here, short tasks share a few threads, and a long one takes its thread with it.

use super::{STACK, failed};
use crate::error::Result;
use parking_lot::Mutex;
use std::sync::mpsc;
use std::time::Duration;
use tokio::sync::{Semaphore, oneshot};

/// A task that has run this long lets the next one start.
const SHORT: Duration = Duration::from_millis(25);

/// Its thread ends once this is dropped.
type Worker = mpsc::Sender<Box<dyn FnOnce() + Send>>;

pub struct Threads {
    turns: Semaphore,
    idle: Mutex<Vec<Worker>>,
}

impl Threads {
    pub fn at_most(short_tasks: usize) -> Threads {
        Threads { turns: Semaphore::new(short_tasks.min(Semaphore::MAX_PERMITS)), idle: Mutex::default() }
    }

    pub fn one_for_each_core() -> Threads {
        Threads::at_most(std::thread::available_parallelism().map_or(1, usize::from))
    }

    pub async fn run<T: Send + 'static>(&self, task: impl FnOnce() -> T + Send + 'static) -> Result<T> {
        let turn = self.turns.acquire().await;
        let idle = self.idle.lock().pop();
        let (worker, (finish, mut finished)) = (idle.map_or_else(start, Ok)?, oneshot::channel());
        worker.send(Box::new(move || drop(finish.send(task())))).map_err(failed)?;
        if let Ok(done) = tokio::time::timeout(SHORT, &mut finished).await {
            // After a panic, the thread is gone.
            return done.inspect(|_| self.idle.lock().push(worker)).map_err(failed);
        }
        drop((turn, worker));
        finished.await.map_err(failed)
    }
}

fn start() -> Result<Worker> {
    let (worker, tasks): (Worker, _) = mpsc::channel();
    let work = move || tasks.into_iter().for_each(|task| task());
    std::thread::Builder::new().stack_size(STACK).spawn(work).map_err(failed)?;
    Ok(worker)
}
