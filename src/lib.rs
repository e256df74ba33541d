//! A knowledge base that deduces, explains and learns.
//!
//! A [`Kb`] holds facts and rules, in memory or in a store on disk, and answers queries over them.
//!
//! ```
//! let kb = sorites::Kb::in_memory();
//! kb.insert("needs", [("app", "http"), ("http", "tls"), ("cli", "args")])?;
//! kb.run("uses(A, B) :- needs(A, B).  uses(A, C) :- uses(A, B), needs(B, C).")?;
//!
//! let affected = kb.ask("?- uses(Package, tls).")?;
//! assert_eq!(affected.to_vec::<&str>()?, ["app", "http"]);
//! # Ok::<(), sorites::Error>(())
//! ```
//!
//! Change it through a [`Transaction`], read it from any thread through a [`Snapshot`], and ask the same
//! question often with a [`Prepared`] query. Every failure is an [`Error`].

#![warn(missing_docs)]
// Some of the crate serves only the command.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

// Each module uses only those above it.
mod error;

mod job;
mod value;

mod syntax;

mod program;

mod engine;

mod store;

mod files;

mod reason;

mod learn;

mod base;

#[cfg(feature = "cluster")]
mod cluster;

#[cfg(feature = "server")]
pub mod server;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;

pub use base::{
    Answers, Change, Kb, Listener, Options, Outcome, Prepared, RelationSummary, Removed, Reply, Row, Rows,
    Script, Session, Snapshot, Subscription, Transaction, Update,
};
pub use error::{Code, Error, Place, Result, Source, Span};
pub use job::{Activity, Cancel, Monitor, RuleProfile};
pub use learn::{Branch, ClassScore, Fidelity, InformationScore, ModelReport, RuleScore, formula::Fit};
pub use reason::{Check, Condition, ConditionKind, Gap, Miss, Proof, Step, Verdict, WhyNot};
pub use value::{Fault, Formula, List, Number, Value};
