//! `/v1/watch`

use super::malformed;
use crate::base::{Chunks, Kb, Piece, Subscription, Update};
use crate::error::{Code, Error, Result};
use crate::server::app::App;
use crate::server::failed;
use crate::server::gate::Access;
use crate::server::lanes::{Leash, stopping};
use crate::server::wire::{Problem, Request};
use axum::body::Body;
use axum::extract::{Query, State, rejection::QueryRejection};
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use futures_util::{Stream, StreamExt, stream};
use serde::Deserialize;
use std::sync::Arc;
use std::time::Duration;
use tokio::sync::mpsc::{self, error::SendTimeoutError};
use tokio::sync::{Notify, oneshot};
use utoipa::IntoParams;

/// A watch is dropped if so many chunks wait for its client for this long.
const BACKLOG: usize = 8;
const STALL: Duration = Duration::from_secs(5);
/// A comment is sent this often, so that proxies keep the connection.
const HEARTBEAT: Duration = Duration::from_secs(15);
/// Commits that follow closely are looked at together.
const NAP: Duration = Duration::from_millis(10);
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
    let closed = app.watches.closed();
    tokio::spawn(async move {
        let follower = Follower { subscription, trouble: None, events: first, has_more: true };
        if let Err(SendTimeoutError::Timeout(_)) = follow(follower, &sender, &app).await {
            app.metrics.dropped_watches.inc();
            let _ = farewell.send(too_slow());
        }
        drop(place);
    });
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

/// Sends events until the client goes, or stops reading.
async fn follow(
    mut follower: Follower,
    client: &mpsc::Sender<Vec<u8>>,
    app: &App,
) -> Result<(), SendTimeoutError<Vec<u8>>> {
    let committed = Arc::new(Notify::new());
    let bell = Arc::clone(&committed);
    follower.subscription.on_commit(move || bell.notify_one());
    loop {
        for chunk in Chunks::new(std::mem::take(&mut follower.events)).map_while(Result::ok) {
            client.send_timeout(chunk, STALL).await?;
        }
        if !follower.has_more {
            tokio::time::sleep(NAP).await;
            tokio::select! {
                () = committed.notified() => {}
                () = tokio::time::sleep(HEARTBEAT) => follower.events.push(":\n\n".into()),
                () = client.closed() => return Ok(()),
            }
        }
        let Ok(Some(caught_up)) = app.watches.threads.run(|| follower.catch_up()).await else {
            return Ok(());
        };
        follower = caught_up;
    }
}

struct Follower {
    subscription: Subscription,
    trouble: Option<Trouble>,
    /// Those that are still to be sent.
    events: Vec<Piece>,
    /// Whether it may have stopped short of the latest commit.
    has_more: bool,
}

/// Why a watch last had no answer, so that the same is not told at every commit.
struct Trouble {
    message: String,
    commit: u64,
}

impl Follower {
    /// `None` if it was cancelled.
    fn catch_up(mut self) -> Option<Follower> {
        self.has_more = true;
        for _ in 0..MOST_AT_ONCE {
            let (outcome, commit) = (self.subscription.try_next(), self.subscription.commit());
            match outcome {
                Ok(Some(update)) => {
                    self.events.extend(change_event(update));
                    self.trouble = None;
                }
                Ok(None) => {
                    let recovered = self.trouble.take_if(|trouble| trouble.commit < commit);
                    self.events.extend(recovered.map(|_| no_change_event(commit)));
                    self.has_more = false;
                    break;
                }
                Err(error) if error.code() == Code::Cancelled => return None,
                Err(error) => {
                    let before = self.trouble.replace(Trouble { message: error.message().into(), commit });
                    if before.is_none_or(|before| before.message != error.message()) {
                        self.events.push(Piece::Text(error_event(&error)));
                    }
                }
            }
        }
        Some(self)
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
