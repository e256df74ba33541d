//! Finds a proof of least height.
//!
//! The search goes backwards from the goal, a level at a time, to narrow what can matter ([`wanted`]). It
//! derives that again in rounds, so that each fact first appears at its least height ([`layers`]), and then
//! picks one match of a rule for each fact that the proof needs ([`witness`]). Only that last step sees single
//! matches, and no step has to run an expression backwards.

mod binding;
mod guard;
mod layers;
mod probe;
mod wanted;
mod witness;

pub use binding::{Binding, Fact};

use super::Database;
use crate::error::{Code, Error, Result};
use crate::job::Job;
use crate::program::plain::{Definition, Rule};
use hashbrown::HashMap;
use layers::{Beaten, Layers};
use probe::Prover;
use std::sync::Arc;
use std::time::Duration;
use wanted::{Reach, Wanted};

const FIRST_DEPTH: usize = 2;
/// Narrowing by a recursion's own answers can cost far more than it saves, so it gets only this long.
const PATIENCE: Duration = Duration::from_millis(200);

/// A match of a rule.
pub struct Derivation {
    pub rule: Arc<Rule>,
    pub binding: Binding,
    /// Whether `min` or `max` went on to replace the fact that it gives.
    pub is_beaten: bool,
}

/// How each fact of a proof is derived. One that is missing is stated.
pub type Derivations = HashMap<Fact, Derivation>;

/// `goal` holds, and `definition` is that of its relation. Ties go to the first rule, then to the least values.
pub fn shallowest(
    database: &Database,
    definition: &Arc<Definition>,
    goal: &Fact,
    job: &Job,
) -> Result<Derivations> {
    let prover = Prover { database, job };
    let mut wanted = Wanted::new(prover, definition, goal, Reach::ThroughRecursion)?;
    let (mut depth, mut beaten, mut patience) = (FIRST_DEPTH, Beaten::Unused, PATIENCE);
    loop {
        job.monitor().begin(format!("looking for a proof of {depth} steps"));
        if !wanted.deepen(prover, depth, &mut patience)? {
            wanted = Wanted::new(prover, definition, goal, Reach::BelowRecursion)?;
            continue;
        }
        let height = if wanted.is_complete() { usize::MAX } else { depth };
        let mut layers = Layers::new(prover, &wanted, beaten)?;
        if layers.reach(height)? {
            return witness::pick(layers);
        }
        match beaten {
            _ if !wanted.is_complete() => depth *= 2,
            Beaten::Unused => beaten = Beaten::Used,
            Beaten::Used => {
                return Err(Error::new(Code::NoProof, "the fact holds, but no proof of it was found")
                    .with_help("this is a bug in sorites: please report it with the program"));
            }
        }
    }
}
