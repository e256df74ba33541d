//! Long work runs on threads of its own: only so much at once, only so long, and only while someone waits for it.

use super::threads::Threads;
use crate::base::Kb;
use crate::error::{Code, Error, Result};
use crate::job::Cancel;
use std::sync::Arc;
use std::time::Duration;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, watch};

/// How long a request waits for a place before it is refused.
const PATIENCE: Duration = Duration::from_secs(2);

pub struct Lane {
    places: Arc<Semaphore>,
    size: usize,
    pub threads: Threads,
    /// What runs in it, and the option that widens it.
    what: &'static str,
    option: &'static str,
    is_closed: watch::Sender<bool>,
}

/// Cancels when it is dropped, as a handler is when its client goes.
#[derive(Default)]
pub struct Leash(pub Cancel);

impl Drop for Leash {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

impl Lane {
    pub fn new(size: usize, threads: Threads, what: &'static str, option: &'static str) -> Lane {
        let size = size.min(Semaphore::MAX_PERMITS);
        Lane {
            places: Arc::new(Semaphore::new(size)),
            size,
            threads,
            what,
            option,
            is_closed: watch::Sender::new(false),
        }
    }

    pub fn taken(&self) -> usize {
        self.size - self.places.available_permits()
    }

    pub async fn enter(&self) -> Result<OwnedSemaphorePermit> {
        match tokio::time::timeout(PATIENCE, Arc::clone(&self.places).acquire_owned()).await {
            Ok(place) => place.map_err(|_| stopping()),
            Err(_) => {
                let message = format!("the server is at its limit of {} {} at once", self.size, self.what);
                Err(Error::new(Code::Busy, message).with_help(format!(
                    "nothing was done: try again, or raise the server's `{}`",
                    self.option
                )))
            }
        }
    }

    /// Runs `task` on a handle of `kb` that is cancelled after `limit`, or when this future is dropped.
    pub async fn run<T: Send + 'static>(
        &self,
        kb: &Kb,
        limit: Duration,
        task: impl FnOnce(&Kb) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (place, leash) = (self.enter().await?, Leash::default());
        let kb = kb.with_canceller(leash.0.clone());
        let mut running = std::pin::pin!(self.threads.run(move || {
            let _place = place;
            task(&kb)
        }));
        let reason = tokio::select! {
            done = &mut running => return done?,
            () = tokio::time::sleep(limit) => out_of_time(limit),
            () = self.closed() => stopping(),
        };
        drop(leash);
        // It may have committed at the last moment, and then must say so.
        running.await?.map_err(|error| match error.code() {
            Code::Cancelled => {
                error.place().into_iter().fold(reason, |reason, place| reason.or_at(place, ""))
            }
            _ => error,
        })
    }

    /// Ends what runs in it, and lets nothing more in.
    pub fn close(&self) {
        self.places.close();
        self.is_closed.send_replace(true);
    }

    pub fn closed(&self) -> impl Future<Output = ()> + use<> {
        let mut is_closed = self.is_closed.subscribe();
        async move { drop(is_closed.wait_for(|&is_closed| is_closed).await) }
    }
}

fn out_of_time(limit: Duration) -> Error {
    Error::new(Code::TimedOut, format!("the time limit of {limit:?} was reached"))
        .with_help("nothing was changed: narrow the question, or raise the server's `--timeout`")
}

pub fn stopping() -> Error {
    Error::new(Code::Busy, "the server is stopping").with_help("try again when it is back")
}
