//! `/healthz` and `/metrics`.

use crate::error::Result;
use crate::server::app::App;
use crate::server::gate::Access;
use axum::Json;
use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use serde::Serialize;
use std::sync::Arc;
use utoipa::ToSchema;

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

#[derive(Serialize, ToSchema)]
pub struct Health {
    /// Always `ok`.
    status: &'static str,
}

/// Find out whether the server answers. It needs no token.
#[utoipa::path(get, path = "/healthz", responses((status = OK, description = "It does", body = Health)))]
pub async fn health() -> Json<Health> {
    Json(Health { status: "ok" })
}

/// Get figures for Prometheus.
#[utoipa::path(get, path = "/metrics", responses((
    status = OK, description = "The metrics", body = String, content_type = "application/openmetrics-text",
)))]
pub async fn metrics(_: Access, State(app): State<Arc<App>>) -> Result<impl IntoResponse> {
    Ok((
        [(CONTENT_TYPE, OPEN_METRICS)],
        crate::server::metrics::describe(&app).map_err(crate::server::failed)?,
    ))
}
