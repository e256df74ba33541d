//! What the server and its clients send each other. The OpenAPI document is made from these types.

mod event;
mod problem;
mod request;

pub use event::{Cells, Done, Event, OpenTransaction, raw};
pub use problem::{Checked, Problem, Refusal, status_of};
pub use request::{Client, Dialogue, File, Prose, Request};

/// The media type of a reply that has a line for each outcome.
pub const LINES: &str = "application/x-ndjson";
