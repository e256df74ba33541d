//! Runs statements against a knowledge base, and gives typed outcomes.
//!
//! A [`Kb`] points at its latest `State`, which never changes. A run works on a clone, and a commit swaps it in.

mod commits;
pub(crate) mod durable;
mod journal;
mod kb;
mod live;
mod models;
mod options;
mod outcome;
mod paths;
mod prepared;
mod run;
mod script;
mod session;
mod snapshot;
pub(crate) mod state;
mod subscription;
mod transaction;
mod typed;
pub(crate) mod visit;
mod writer;

pub use kb::Kb;
pub use options::Options;
pub use outcome::{Answers, Change, Listener, Outcome, RelationSummary, Removed, Reply, Row, Rows, count};
pub(crate) use outcome::{Chunks, Piece};
pub use prepared::Prepared;
#[cfg(feature = "cli")]
pub(crate) use run::LIBRARIES;
pub use run::{read_bytes, read_source, read_text};
pub(crate) use script::Input;
pub use script::Script;
pub use session::Session;
pub use snapshot::Snapshot;
pub use subscription::{Subscription, Update};
pub use transaction::Transaction;

#[cfg(doctest)]
#[doc = include_str!("../../docs/library.md")]
struct Manual;

#[cfg(doctest)]
#[doc = include_str!("../../docs/explain.md")]
struct Explanations;
