//! Evaluates plain rules.

mod cache;
mod database;
mod demand;
mod derive;
#[cfg(feature = "cluster")]
pub mod kernel;
mod lookup;
mod maintain;
mod matches;
mod normal;
mod plan;
mod prepared;
pub mod proof;
pub mod reference;
mod relation;
mod remote;
mod run;
mod scope;
mod standing;
mod trie;

pub use database::Database;
pub use lookup::FewRows;
pub use matches::matches;
pub use prepared::Prepared;
pub use relation::{Changes, Relation};
pub use remote::{Page, Remote, Visit};
pub use scope::{Relations, With, temporary};
pub use standing::Standing;
