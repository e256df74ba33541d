//! The routes, and the OpenAPI document that describes them.

mod dump;
mod schemas;
mod statements;
mod status;
mod upload;
mod watch;

use super::app::App;
use super::{gate, workbench};
use crate::error::{Code, Error};
use axum::http::StatusCode;
use axum::{Json, Router, middleware, routing::get};
use std::sync::Arc;
use utoipa::OpenApi;
use utoipa_axum::{router::OpenApiRouter, routes};

pub fn router(app: &Arc<App>) -> Router {
    let (router, mut document) = OpenApiRouter::with_openapi(schemas::Document::openapi())
        .routes(routes!(statements::run))
        .routes(routes!(statements::query))
        .routes(routes!(statements::check))
        .routes(routes!(upload::upload))
        .routes(routes!(watch::watch))
        .routes(routes!(dump::dump))
        .routes(routes!(status::health))
        .routes(routes!(status::metrics))
        .split_for_parts();
    schemas::add_refusals(&mut document, app.settings.has_tokens());
    let document = Arc::new(document);
    let refuse = |status, message| (status, malformed(message).with_help("/openapi.json lists what it has"));
    router
        .route("/openapi.json", get(async move || Json((*document).clone())))
        .merge(workbench::routes())
        .fallback(async move || refuse(StatusCode::NOT_FOUND, "the server has no such path"))
        .method_not_allowed_fallback(async move || {
            refuse(StatusCode::METHOD_NOT_ALLOWED, "this path takes another method")
        })
        .layer(middleware::from_fn_with_state(Arc::clone(app), gate::pass))
        .with_state(Arc::clone(app))
}

fn malformed(cause: impl std::fmt::Display) -> Error {
    Error::new(Code::BadRequest, cause.to_string())
}
