//! Computes the relations of one stratum from those below it.

mod best;
pub mod diagnose;
mod fallback;
mod fixpoint;
mod flood;
mod join;
mod layout;
mod per_key;
mod relax;
mod rules;

pub use fixpoint::Fixpoint;
pub use join::Join;
pub use rules::Rules;
