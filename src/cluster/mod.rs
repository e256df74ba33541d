//! Runs plain rules on differential-dataflow, across several machines.
//!
//! The client keeps the rules, the stated facts and the user's files. It [plans](plan) each stratum as a
//! dataflow, and the workers run that and keep their shares of the result, as tables, for the strata above.

mod client;
mod net;
mod packet;
mod plan;
mod protocol;
mod worker;

pub use client::Cluster;
pub use net::Token;
pub use worker::Worker;
