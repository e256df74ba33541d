//! The parts of the OpenAPI document that no handler states: results, which are written by hand for speed,
//! and the refusals that any route can give.
#![expect(dead_code, reason = "these types are only described")]

use crate::server::wire::{Event, Refusal};
use serde_json::Value;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityRequirement, SecurityScheme};
use utoipa::openapi::{self, Content, Ref, ResponseBuilder};
use utoipa::{OpenApi, ToSchema};

const REFUSALS: [(&str, &str); 10] = [
    ("400", "The request or its statements are malformed"),
    ("401", "The token is missing or unknown"),
    ("403", "The request may not write, or comes from a foreign host or page"),
    ("409", "A constraint, a contradiction or a dependency stands against the change"),
    ("413", "The request is too large"),
    ("422", "The statements fail on this data"),
    ("500", "The store or the server has failed"),
    ("503", "The server is busy or stopping"),
    ("504", "The time limit was reached"),
    ("507", "The memory limit was reached"),
];

#[derive(OpenApi)]
#[openapi(info(title = "sorites"), components(schemas(Refusal)))]
pub struct Document;

/// What the statements gave.
#[derive(ToSchema)]
pub struct Results {
    /// One for each statement that has a result.
    results: Vec<StatementResult>,
    /// Warnings, what a reload removed, and other things to know.
    notices: Vec<String>,
    /// What was changed, in words.
    changes: Vec<String>,
    /// The commit that was made or, if none was, the one that was read.
    commit: u64,
}

#[derive(ToSchema)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum StatementResult {
    /// A query without columns has one empty row if it holds.
    Answers {
        columns: Vec<String>,
        rows: Vec<Vec<Value>>,
        total: Option<u64>,
    },
    /// The last step is the fact that was asked about.
    Proof {
        steps: Vec<Step>,
    },
    Source {
        text: String,
    },
    /// Its other fields depend on the statement.
    Report {},
}

#[derive(ToSchema)]
pub struct Step {
    fact: String,
    by: String,
    rule: Option<String>,
    /// The positions of the steps that it follows from.
    from: Vec<u64>,
}

/// One line of a reply in `application/x-ndjson`.
#[derive(ToSchema)]
#[serde(untagged)]
pub enum Line {
    Result(StatementResult),
    Event(Event),
}

pub fn add_refusals(document: &mut openapi::OpenApi, has_tokens: bool) {
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    document.components.get_or_insert_default().add_security_scheme("token", bearer);
    for (path, item) in &mut document.paths.paths {
        for operation in [&mut item.get, &mut item.post].into_iter().flatten() {
            if has_tokens && path != "/healthz" {
                operation.security = Some(vec![SecurityRequirement::new("token", [""; 0])]);
            }
            for (status, description) in REFUSALS {
                let body = Content::new(Some(Ref::from_schema_name("Refusal")));
                let refusal =
                    ResponseBuilder::new().description(description).content("application/json", body);
                operation.responses.responses.insert(status.into(), refusal.into());
            }
        }
    }
}
