//! Reasoning by cases.
//!
//! The laws, and the rules of open relations, are read as disjunctions, less those that cannot matter
//! ([`theory`]). The engine finds the instances that chaining leaves unsettled ([`ground`]), and a SAT solver
//! searches those ([`solver`]).

mod ground;
mod solver;
mod theory;

pub(super) use ground::{Ground, Reason, Seeds};
pub(super) use solver::{Cases, Claim};
pub(super) use theory::{Theory, signed};
