//! The checks that need all rules of a relation, or of a cycle of relations.

mod definition;
mod monotone;
mod strata;

pub(super) use definition::{Defined, define};
pub use strata::stratified;
pub(super) use strata::{components, stratify};
