//! Computes the relations of one stratum from those below it.

mod best;
pub mod diagnose;
mod fallback;
mod fixpoint;
mod flood;
mod join;
mod keyed;
mod layout;
mod per_key;
mod relax;
mod rules;
mod tallied;

pub use fallback::guarded_body;
pub use fixpoint::{Allowance, Fixpoint};
#[cfg(feature = "cluster")]
pub use fixpoint::{ever_better, too_deep};
pub use join::Join;
pub use layout::recursive_atoms;
pub use rules::{Rules, from_change};
