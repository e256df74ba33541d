//! What the server tells Prometheus.

use super::app::App;
use axum::http::StatusCode;
use prometheus_client::encoding::{EncodeLabelSet, text};
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::{ConstGauge, Gauge};
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;
use std::fmt;
use std::time::Duration;

/// Any other path counts as `other`, so that requests cannot add labels.
const ROUTES: [&str; 6] = ["/v1/query", "/v1/run", "/v1/check", "/v1/tables", "/v1/watch", "/v1/dump"];

pub struct Metrics {
    requests: Family<Answered, Counter>,
    durations: Family<Route, Histogram>,
    pub connections: Gauge,
    pub dropped_watches: Counter,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, EncodeLabelSet)]
struct Route {
    route: &'static str,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, EncodeLabelSet)]
struct Answered {
    route: &'static str,
    status: u16,
}

impl Metrics {
    pub fn new() -> Metrics {
        let durations =
            Family::<_, _>::new_with_constructor(|| Histogram::new(exponential_buckets(1e-5, 4.0, 12)));
        let (requests, connections, dropped_watches) = Default::default();
        Metrics { requests, durations, connections, dropped_watches }
    }

    pub fn count(&self, path: &str, status: StatusCode, taken: Duration) {
        let route = ROUTES.into_iter().find(|route| path.starts_with(route)).unwrap_or("other");
        self.requests.get_or_create(&Answered { route, status: status.as_u16() }).inc();
        self.durations.get_or_create(&Route { route }).observe(taken.as_secs_f64());
    }
}

/// In the OpenMetrics text format.
pub fn describe(app: &App) -> Result<String, fmt::Error> {
    let (mut registry, metrics, state) = (Registry::with_prefix("sorites"), &app.metrics, app.kb.state());
    registry.register("requests", "Requests that were answered", metrics.requests.clone());
    registry.register(
        "request_duration_seconds",
        "Time to the start of the reply",
        metrics.durations.clone(),
    );
    registry.register("connections", "Open connections", metrics.connections.clone());
    registry.register(
        "dropped_watches",
        "Watches that were ended for not reading",
        metrics.dropped_watches.clone(),
    );
    let facts = state.database.all_stated().map(|(_, facts)| facts.len()).sum();
    let memory = crate::job::memory::held() as usize;
    for (name, help, value) in [
        ("commit", "The number of the latest commit", state.commit as usize),
        ("facts", "Stated facts", facts),
        ("running_questions", "Questions that count against the limit", app.reads.taken()),
        ("running_changes", "Changes that run or wait for the writer", app.writes.taken()),
        ("watches", "Open watches", app.watches.taken()),
        ("memory_bytes", "The resident memory of the process", memory),
    ] {
        registry.register(name, help, ConstGauge::new(value as i64));
    }
    let mut page = String::new();
    text::encode(&mut page, &registry).map(|()| page)
}
