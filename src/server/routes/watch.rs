//! `/v1/watch`

use super::malformed;
use crate::base::{Chunks, Kb, Piece, Subscription, Update};
use crate::error::{Code, Error, Result};
use crate::server::app::App;
use crate::server::gate::Access;
use crate::server::lanes::{Leash, stopping};
use crate::server::wire::{Problem, Request};
use crate::server::{STACK, failed};
use axum::body::Body;
use axum::extract::{Query, State, rejection::QueryRejection};
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use futures_util::{Stream, StreamExt, stream};
use serde::Deserialize;
use std::sync::Arc;
use std::time::Duration;
use tokio::runtime::Handle;
use tokio::sync::mpsc::{self, error::SendTimeoutError};
use tokio::sync::oneshot;
use utoipa::IntoParams;

/// A watch is dropped if so many chunks wait for its client for this long.
const BACKLOG: usize = 8;
const STALL: Duration = Duration::from_secs(5);
/// A comment is sent this often, so that proxies keep the connection.
const HEARTBEAT: Duration = Duration::from_secs(15);
/// Commits that follow closely are looked at together, which spares the writer a wake-up for each.
const NAP: Duration = Duration::from_millis(10);
/// How often a watch that has no answer looks whether it has the old one again.
const RECOVERY: Duration = Duration::from_millis(500);
const MOST_AT_ONCE: usize = 256;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Watched {
    /// The `?-` and the `.` are optional.
    #[param(example = "X in 1..3")]
    query: String,
    /// A JSON object with a value for each `$name`.
    params: Option<String>,
}

/// Follow a query, as server-sent events.
///
/// First comes `rows`, with `columns`, `rows` and `commit`. Each commit that alters the answer gives a `change`,
/// with `added`, `removed` and `commit`. An `error` holds a problem; the watch goes on, unless its code is E615.
#[utoipa::path(get, path = "/v1/watch", params(Watched), responses((
    status = OK, description = "The events", content_type = "text/event-stream",
)))]
pub async fn watch(
    _: Access,
    State(app): State<Arc<App>>,
    watched: Result<Query<Watched>, QueryRejection>,
) -> Result<Response> {
    let Query(Watched { query, params }) = watched.map_err(malformed)?;
    let params = params.as_deref().map(serde_json::from_str).transpose();
    let params = params.map_err(|error| malformed(format!("`params` is no JSON object: {error}")))?;
    let (place, leash) = (app.watches.enter().await?, Leash::default());
    let limit = app.settings.timeout;
    let kb = app.kb.with_time_limit(limit).with_canceller(leash.0.clone());
    let subscribe = move |_: &Kb| {
        let subscription = kb.subscribe(&query, Request { params, ..Request::default() }.parameters()?)?;
        Ok((first_event(&subscription)?, subscription))
    };
    let (first, subscription) = app.reads.run(&app.kb, limit, subscribe).await?;

    let ((sender, mut chunks), (farewell, mut last_words)) = (mpsc::channel(BACKLOG), oneshot::channel());
    let (feed, closed) = (Feed { sender, runtime: Handle::current() }, app.watches.closed());
    let follow = move || {
        if let Err(SendTimeoutError::Timeout(_)) = feed.follow(first, subscription) {
            app.metrics.dropped_watches.inc();
            let _ = farewell.send(too_slow());
        }
        drop(place);
    };
    std::thread::Builder::new().stack_size(STACK).spawn(follow).map_err(failed)?;
    let events = stream::poll_fn(move |context| chunks.poll_recv(context)).take_until(closed);
    let end = async move {
        drop(leash);
        last_words.try_recv().unwrap_or_else(|_| stopping())
    };
    let body = Body::from_stream(with_last_error(events, end));
    Ok(([(CONTENT_TYPE, "text/event-stream"), (CACHE_CONTROL, "no-store")], body).into_response())
}

/// After half an event, the stream just breaks off: anything more would pass that half for a whole.
fn with_last_error(
    chunks: impl Stream<Item = Vec<u8>>,
    error: impl Future<Output = Error>,
) -> impl Stream<Item = Result<Vec<u8>>> {
    let mut is_between_events = true;
    chunks.map(Ok).chain(stream::once(error).map(Err)).map(move |next| match next {
        Err(error) if is_between_events => Ok(error_event(&error)),
        next => next.inspect(|chunk| is_between_events = chunk.ends_with(b"\n\n")),
    })
}

struct Feed {
    sender: mpsc::Sender<Vec<u8>>,
    runtime: Handle,
}

/// Why a watch last had no answer, so that the same is not told at every commit.
struct Trouble {
    message: String,
    commit: u64,
}

impl Feed {
    fn follow(
        &self,
        first: Vec<Piece>,
        mut subscription: Subscription,
    ) -> Result<(), SendTimeoutError<Vec<u8>>> {
        let (mut events, mut trouble) = (first, None::<Trouble>);
        loop {
            self.send(std::mem::take(&mut events))?;
            std::thread::sleep(NAP);
            let patience = if trouble.is_some() { RECOVERY } else { HEARTBEAT };
            for patience in [patience].into_iter().chain([Duration::ZERO; MOST_AT_ONCE]) {
                let (outcome, commit) = (subscription.wait(patience), subscription.commit());
                match outcome {
                    Ok(Some(update)) => {
                        events.extend(change_event(update));
                        trouble = None;
                    }
                    Ok(None) => {
                        events.extend(
                            trouble.take_if(|it| it.commit < commit).map(|_| no_change_event(commit)),
                        );
                        break;
                    }
                    Err(error) if error.code() == Code::Cancelled => return Ok(()),
                    Err(error) => {
                        let before = trouble.replace(Trouble { message: error.message().into(), commit });
                        if before.is_none_or(|before| before.message != error.message()) {
                            events.push(Piece::Text(error_event(&error)));
                        }
                    }
                }
            }
            events.extend(events.is_empty().then(|| ":\n\n".into()));
        }
    }

    fn send(&self, pieces: Vec<Piece>) -> Result<(), SendTimeoutError<Vec<u8>>> {
        let mut chunks = Chunks::new(pieces).map_while(Result::ok);
        chunks.try_for_each(|chunk| self.runtime.block_on(self.sender.send_timeout(chunk, STALL)))
    }
}

fn first_event(subscription: &Subscription) -> Result<Vec<Piece>> {
    let (rows, commit) = (subscription.answers()?, subscription.commit());
    let columns = rows.columns_as_json().map_err(failed)?;
    let start = format!("event: rows\ndata: {{\"commit\": {commit}, \"columns\": {columns}, \"rows\": ");
    Ok(vec![start.into(), Piece::Rows(rows), "}\n\n".into()])
}

fn change_event(Update { commit, added, removed }: Update) -> [Piece; 5] {
    let start = format!("event: change\ndata: {{\"commit\": {commit}, \"added\": ");
    [start.into(), Piece::Rows(added), r#", "removed": "#.into(), Piece::Rows(removed), "}\n\n".into()]
}

fn no_change_event(commit: u64) -> Piece {
    format!("event: change\ndata: {{\"commit\": {commit}, \"added\": [], \"removed\": []}}\n\n").into()
}

fn error_event(error: &Error) -> Vec<u8> {
    format!("event: error\ndata: {}\n\n", serde_json::to_string(&Problem::from(error)).unwrap_or_default())
        .into()
}

fn too_slow() -> Error {
    Error::new(Code::Busy, "the watch was dropped, as its events were not read")
        .with_help("watch again, and start from the rows that come first")
}
