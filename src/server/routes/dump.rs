//! `/v1/dump`

use crate::error::Result;
use crate::server::app::App;
use crate::server::gate::Access;
use crate::server::lanes::Leash;
use axum::body::Body;
use axum::extract::State;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use futures_util::stream;
use std::io::{self, BufWriter, Write};
use std::sync::Arc;
use tokio::sync::mpsc;

const CHUNK: usize = 1 << 16;

/// Get the latest commit as source, which `sorites run` restores.
///
/// It has no time limit, and holds up no writer. If it fails midway, the connection is cut.
#[utoipa::path(get, path = "/v1/dump", responses((
    status = OK, description = "The dump", body = String, content_type = "text/plain",
)))]
pub async fn dump(_: Access, State(app): State<Arc<App>>) -> Result<Response> {
    let (place, leash) = (app.reads.enter().await?, Leash::default());
    let kb = app.kb.with_canceller(leash.0.clone());
    let (sender, mut chunks) = mpsc::channel(4);
    tokio::task::spawn_blocking(move || {
        let mut out = BufWriter::with_capacity(CHUNK, Pipe(sender.clone()));
        let dumped = kb.dump(&mut out).and_then(|()| out.flush().map_err(crate::server::failed));
        let _ = sender.blocking_send(dumped.map(|()| None));
        drop(place);
    });
    let next = move |context: &mut std::task::Context| {
        let _ = &leash;
        // Only a dump that says that it is whole may end as if it were.
        let cut_short = || Err(crate::server::failed("the dump was cut short"));
        chunks.poll_recv(context).map(|chunk| chunk.unwrap_or_else(cut_short).transpose())
    };
    let headers = [(CONTENT_TYPE, "text/plain; charset=utf-8"), (CACHE_CONTROL, "no-store")];
    Ok((headers, Body::from_stream(stream::poll_fn(next))).into_response())
}

struct Pipe(mpsc::Sender<Result<Option<Vec<u8>>>>);

impl Write for Pipe {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.blocking_send(Ok(Some(bytes.into()))).map_err(|_| io::ErrorKind::BrokenPipe)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
