//! Reads the bodies of requests, within limits on each and on all together.

use crate::error::{Code, Error, Result};
use axum::body::{Body, HttpBody};
use axum::extract::Request;
use axum::http::header::CONTENT_ENCODING;
use flate2::bufread::MultiGzDecoder;
use futures_util::StreamExt;
use std::io::Read;
use std::sync::Arc;
use std::time::Duration;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

/// Room is counted in steps of this many bytes. The first step of a body is free.
const STEP: usize = 1 << 16;
const FULL_BODIES_AT_ONCE: usize = 4;

#[derive(Clone)]
pub struct Bodies {
    most: usize,
    timeout: Duration,
    room: Arc<Semaphore>,
}

/// A body's share of the room, to be held until its request is done.
#[derive(Default)]
pub struct Room(Vec<OwnedSemaphorePermit>);

impl Bodies {
    pub fn new(most: usize, timeout: Duration) -> Bodies {
        Bodies { most, timeout, room: Arc::new(Semaphore::new(most.div_ceil(STEP) * FULL_BODIES_AT_ONCE)) }
    }

    pub async fn read(&self, request: Request) -> Result<(Vec<u8>, Room)> {
        let is_gzipped = is_gzipped(&request)?;
        let late = |_| {
            Error::new(Code::BadRequest, format!("the body did not arrive within {:?}", self.timeout))
                .with_help("send less at a time, or raise the server's `--timeout`")
        };
        let gathered = tokio::time::timeout(self.timeout, self.gather(request.into_body()));
        let body = gathered.await.map_err(late)??;
        if !is_gzipped {
            return Ok(body);
        }
        let bodies = self.clone();
        tokio::task::spawn_blocking(move || bodies.unpack(body)).await.map_err(super::failed)?
    }

    async fn gather(&self, body: Body) -> Result<(Vec<u8>, Room)> {
        self.allow(usize::try_from(body.size_hint().lower()).unwrap_or(usize::MAX))?;
        let (mut chunks, mut bytes, mut room) = (body.into_data_stream(), Vec::new(), Room::default());
        while let Some(chunk) = chunks.next().await {
            let chunk = chunk
                .map_err(|error| Error::new(Code::BadRequest, format!("the body broke off: {error}")))?;
            self.allow(bytes.len() + chunk.len())?;
            bytes.extend_from_slice(&chunk);
            self.widen(&mut room, bytes.len())?;
        }
        Ok((bytes, room))
    }

    fn unpack(&self, (packed, _room): (Vec<u8>, Room)) -> Result<(Vec<u8>, Room)> {
        let (mut input, mut bytes, mut room) =
            (MultiGzDecoder::new(&packed[..]), Vec::new(), Room::default());
        let broken = |error| {
            Error::new(Code::BadRequest, format!("the body is not in gzip: {error}"))
                .with_help("compress it, or leave out `Content-Encoding`")
        };
        while input.by_ref().take(STEP as u64).read_to_end(&mut bytes).map_err(broken)? > 0 {
            self.allow(bytes.len())?;
            self.widen(&mut room, bytes.len())?;
        }
        Ok((bytes, room))
    }

    fn widen(&self, Room(steps): &mut Room, bytes: usize) -> Result<()> {
        while steps.len() < bytes / STEP {
            steps.push(Arc::clone(&self.room).try_acquire_owned().map_err(|_| {
                Error::new(Code::Busy, "the server holds too many large requests just now")
                    .with_help("nothing was done: try again, or send them one after another")
            })?);
        }
        Ok(())
    }

    fn allow(&self, bytes: usize) -> Result<()> {
        if bytes <= self.most {
            return Ok(());
        }
        Err(Error::new(Code::TooLarge, format!("the request is over the limit of {} bytes", self.most))
            .with_help("split the data, send it as a .gz file, or raise the server's `--max-body`"))
    }
}

fn is_gzipped(request: &Request) -> Result<bool> {
    let encoding = request.headers().get(CONTENT_ENCODING).map(|name| name.as_bytes().to_ascii_lowercase());
    match encoding.as_deref() {
        Some(b"gzip" | b"x-gzip") => Ok(true),
        None | Some(b"identity") => Ok(false),
        Some(_) => Err(Error::new(Code::BadRequest, "the body's `Content-Encoding` is unknown")
            .with_help("send it as it is, or in gzip")),
    }
}
