//! A knowledge base that deduces, explains and learns.

pub mod error;
pub mod job;
pub mod value;

pub mod syntax;

pub mod program;

pub mod engine;

pub mod store;

pub mod files;

pub mod reason;

pub mod base;

#[cfg(feature = "cli")]
pub mod cli;

pub use base::{
    Answers, Change, Kb, Listener, Options, Outcome, Prepared, RelationSummary, Removed, Row, Rows, Script, Session, Snapshot, Transaction,
};
pub use error::{Code, Error, Place, Result, Source, Span};
pub use job::{Activity, Cancel, Monitor, RuleProfile};
pub use reason::{Proof, WhyNot};
pub use value::{Fault, List, Number, Value};
