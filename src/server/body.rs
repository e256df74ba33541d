//! Reads the bodies of requests, within limits on each and on all together.

use crate::error::{Code, Error, Result};
use axum::body::{Body, HttpBody};
use futures_util::StreamExt;
use std::sync::Arc;
use std::time::Duration;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

/// Room is counted in steps of this many bytes. The first step of a body is free.
const STEP: usize = 1 << 16;
const FULL_BODIES_AT_ONCE: usize = 4;

pub struct Bodies {
    most: usize,
    timeout: Duration,
    room: Arc<Semaphore>,
}

/// A body's share of the room, to be held until its request is done.
pub struct Room(#[expect(dead_code, reason = "it is only held")] Vec<OwnedSemaphorePermit>);

impl Bodies {
    pub fn new(most: usize, timeout: Duration) -> Bodies {
        Bodies { most, timeout, room: Arc::new(Semaphore::new(most.div_ceil(STEP) * FULL_BODIES_AT_ONCE)) }
    }

    pub async fn read(&self, body: Body) -> Result<(Vec<u8>, Room)> {
        let late = |_| {
            Error::new(Code::BadRequest, format!("the body did not arrive within {:?}", self.timeout))
                .with_help("send less at a time, or raise the server's `--timeout`")
        };
        tokio::time::timeout(self.timeout, self.gather(body)).await.map_err(late)?
    }

    async fn gather(&self, body: Body) -> Result<(Vec<u8>, Room)> {
        self.allow(usize::try_from(body.size_hint().lower()).unwrap_or(usize::MAX))?;
        let (mut chunks, mut bytes, mut steps) = (body.into_data_stream(), Vec::new(), Vec::new());
        while let Some(chunk) = chunks.next().await {
            let chunk = chunk
                .map_err(|error| Error::new(Code::BadRequest, format!("the body broke off: {error}")))?;
            self.allow(bytes.len() + chunk.len())?;
            bytes.extend_from_slice(&chunk);
            while steps.len() < bytes.len() / STEP {
                steps.push(Arc::clone(&self.room).try_acquire_owned().map_err(|_| {
                    Error::new(Code::Busy, "the server holds too many large requests just now")
                        .with_help("nothing was done: try again, or send them one after another")
                })?);
            }
        }
        Ok((bytes, Room(steps)))
    }

    fn allow(&self, bytes: usize) -> Result<()> {
        if bytes <= self.most {
            return Ok(());
        }
        Err(Error::new(Code::TooLarge, format!("the request is over the limit of {} bytes", self.most))
            .with_help("split or gzip the data, or raise the server's `--max-body`"))
    }
}
