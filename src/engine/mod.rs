//! Evaluates plain rules.

mod relation;
mod trie;

pub use relation::{Changes, Kinds, Relation, Rows};
