//! Checks statements and lowers them to stratified plain rules.
//!
//! A [`Catalog`] keeps rules as they were written, since a later statement can change what they mean.
//! Compiling it turns each changed one into [`plain`] rules (`lower`), gathers these by relation and by
//! stratum, and refuses what has no one meaning (`check`).

mod atom;
mod catalog;
mod check;
mod clause;
mod constant;
mod inclusion;
mod law;
mod literal;
mod lower;
mod names;
pub mod plain;
mod rough;
mod schema;
#[cfg(test)]
mod tests;
mod warn;

pub use atom::relation_name;
pub use catalog::{Added, Catalog, Change, Constraint, Goal, Leaf, Logic, Pick, Proposition};
pub use check::stratified;
pub use clause::Clause;
pub use constant::{Parameters, read_formula};
pub use schema::{Column, Schema};
pub use warn::{StatedKinds, warnings};
