//! `/v1/run`, `/v1/query` and `/v1/check`.

use super::schemas::{Line, Results};
use crate::base::visit::{Kept, Visited, read_only};
use crate::base::{Kb, Listener, Outcome, Script};
use crate::error::{Error, Result};
use crate::files::Attached;
use crate::server::app::App;
use crate::server::gate::Access;
use crate::server::reply::Reply;
use crate::server::wire::{Checked, Problem, Request, status_of};
use axum::Json;
use axum::extract::{self, State};
use axum::http::StatusCode;
use axum::response::Response;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// Reading a larger request would hold up the other connections of its thread.
const SMALL: usize = 8 << 10;

/// Run statements, as one transaction.
#[utoipa::path(post, path = "/v1/run", request_body = Request, responses((
    status = OK, description = "All of it ran, and any change is on the disk",
    content((Results = "application/json"), (Line = "application/x-ndjson")),
)))]
pub async fn run(access: Access, State(app): State<Arc<App>>, request: extract::Request) -> Result<Response> {
    answer(&app, access, request).await
}

/// Ask, on a snapshot. Changes may stand only between `begin.` and `rollback.`
#[utoipa::path(post, path = "/v1/query", request_body = Request, responses((
    status = OK, description = "The results",
    content((Results = "application/json"), (Line = "application/x-ndjson")),
)))]
pub async fn query(_: Access, State(app): State<Arc<App>>, request: extract::Request) -> Result<Response> {
    answer(&app, Access::Read, request).await
}

/// Find the faults in statements, without running them.
#[utoipa::path(post, path = "/v1/check", request_body = Request, responses((
    status = OK, description = "The errors and warnings, if there are any", body = Checked,
)))]
pub async fn check(
    _: Access,
    State(app): State<Arc<App>>,
    request: extract::Request,
) -> Result<Json<Checked>> {
    let (bytes, _room) = app.bodies.read(request).await?;
    let check = move |kb: &Kb| {
        let (mut request, mut outcomes) = (Request::parse(&bytes)?, Vec::new());
        let scripts = request.kept()?.earlier.into_iter().chain([request.into_script()?.0]);
        let error = match kb.snapshot().check(scripts, &mut outcomes) {
            Err(error) if error.code().is_interruption() => return Err(error),
            checked => checked.err(),
        };
        let warnings =
            outcomes.iter().filter_map(|it| if let Outcome::Warning(it) = it { Some(it) } else { None });
        let problems = error.iter().chain(warnings).map(Problem::from).flat_map(Problem::flattened);
        Ok(Json(Checked { problems: problems.collect() }))
    };
    app.reads.run(&app.kb, app.settings.timeout, check).await
}

async fn answer(app: &App, access: Access, request: extract::Request) -> Result<Response> {
    let mut reply = Reply::for_client(request.headers());
    let (bytes, _room) = app.bodies.read(request).await?;
    let is_small = bytes.len() <= SMALL;
    let mut request = beside(is_small, move || Request::parse(&bytes)).await?;
    reply.max_rows = request.max_rows.map(|rows| rows as usize);
    if is_small && let Some((answers, commit)) = app.quick.answer(&request) {
        reply.receive(Outcome::Answers(answers))?;
        return reply.finish(Ok(Visited { commit, open: None, watches: Default::default() }));
    }
    if let Some(client) = &mut request.client {
        (reply.prose, reply.dialogue) = (client.prose, client.dialogue.take());
    }
    let (hash, limit) =
        (app.quick.hash(&request), request.timeout_ms.map(|ms| Duration::from_millis(ms.into())));
    let open = move || Ok((request.kept()?, request.into_script()?));
    let (kept, (script, files)) = beside(is_small, open).await?;
    // Boxed, so that the quick way has a small future.
    Box::pin(Errand { script, kept, files, access, limit, is_small, hash }.run(app, reply)).await
}

/// Statements on their way to a thread.
pub(super) struct Errand {
    pub script: Script,
    pub kept: Kept,
    pub files: Arc<Attached>,
    pub access: Access,
    pub limit: Option<Duration>,
    pub is_small: bool,
    /// What the quick way knows them by.
    pub hash: Option<u64>,
}

impl Errand {
    pub async fn run(self, app: &App, mut reply: Reply) -> Result<Response> {
        let Errand { script, kept, files, access, limit, is_small, hash } = self;
        let kb = app.kb.clone();
        let visit = beside(is_small, move || kb.visit(script, kept)).await?;
        if visit.writes() && access == Access::Read {
            return Err(read_only());
        }
        let lane = if visit.writes() { &app.writes } else { &app.reads };
        let limit = limit.unwrap_or(Duration::MAX).min(app.settings.timeout);
        // What came before an error is told too, so the reply has to outlive the task.
        let (keeper, mut kept) = tokio::sync::oneshot::channel();
        let end = lane.run(&app.kb, limit, move |kb| {
            let started = Instant::now();
            let end = visit.run(kb, &mut reply);
            reply.exports = files.exports();
            let _ = keeper.send((reply, started.elapsed()));
            end
        });
        let end = end.await;
        if let Err(error) = &end
            && status_of(error.code()) == StatusCode::INTERNAL_SERVER_ERROR
        {
            tracing::error!("{error}");
        }
        let Ok((reply, taken)) = kept.try_recv() else { return Err(end.err().unwrap_or_else(lost)) };
        hash.inspect(|&hash| app.quick.note(hash, taken));
        beside(is_small && reply.exports.is_empty(), move || reply.finish(end)).await
    }
}

fn lost() -> Error {
    crate::server::failed("a reply was lost")
}

/// Does small work here, and other work on a thread.
async fn beside<T: Send + 'static>(
    is_small: bool,
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    if is_small { work() } else { tokio::task::spawn_blocking(work).await.map_err(crate::server::failed)? }
}
