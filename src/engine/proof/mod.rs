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
/// Narrowing by a recursion's own answers can save far more than it costs, or the reverse. So searches with it
/// and without it take turns, for this long at first. All find the same proof.
const FIRST_PATIENCE: Duration = Duration::from_millis(200);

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
    let by = |reach, job: &Job| search(Prover { database, job }, definition, goal, reach);
    if let Some(found) = by(Reach::Undecided, job)? {
        return Ok(found);
    }
    let mut patience = FIRST_PATIENCE;
    loop {
        for reach in [Reach::FromFirst, Reach::FromLast, Reach::BelowRecursion] {
            match job.within(patience, |job| by(reach, job)) {
                Ok(Some(Some(found))) => return Ok(found),
                Err(error) if reach == Reach::BelowRecursion => return Err(error),
                // The recursion's answers may fault, or have no end, where the goal does not need them.
                _ => {}
            }
        }
        patience *= 4;
    }
}

/// `None` if it needs a `reach` to be decided.
fn search(
    prover: Prover,
    definition: &Arc<Definition>,
    goal: &Fact,
    reach: Reach,
) -> Result<Option<Derivations>> {
    let mut wanted = Wanted::new(prover, definition, goal, reach)?;
    let (mut depth, mut beaten) = (FIRST_DEPTH, Beaten::Unused);
    while wanted.deepen(prover, depth)? {
        prover.job.monitor().begin(format!("looking for a proof of {depth} steps"));
        let height = if wanted.is_complete() { usize::MAX } else { depth };
        let mut layers = Layers::new(prover, &wanted, beaten)?;
        if layers.reach(height)? {
            return witness::pick(layers).map(Some);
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
    Ok(None)
}
