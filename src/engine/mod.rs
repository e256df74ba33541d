//! Evaluates plain rules.

mod database;
mod derive;
mod plan;
mod prepared;
pub mod reference;
mod relation;
mod run;
mod scope;
mod trie;

pub use database::Database;
pub use prepared::Prepared;
pub use relation::{Changes, Kinds, Relation, Rows};
