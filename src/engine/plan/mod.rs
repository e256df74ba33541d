//! Turns a body into steps that a machine can run.
//!
//! [`order`] sequences the parts, [`segment`] cuts that sequence where dropping a variable removes repeats,
//! and [`compile`] turns each segment into nested loops over the indexes that [`access`] picks.

mod access;
mod bounds;
mod compile;
mod compile_parts;
mod implied;
mod order;
mod segment;
mod step;

pub use bounds::{Bounds, FEWEST_TO_NARROW, Sweep, bounds_on};
pub use compile::Compiler;
pub use order::Start;
pub use segment::{Method, PREVIOUS, Segment};
pub use step::{AggregateStep, Calc, Cursor, Gather, Items, Reg, SetOf, Shape, Site, Stage, Step};

use super::scope::Scope;
use crate::program::plain::{Part, Predicate, Term, VarSet};

/// Sizes count as this much larger when they are compared, so that small ones never call for a new plan.
const SIZE_SLACK: usize = 32;
/// Beside work on this many rows, planning is free, so it is done again after less of a shift.
const LARGE: usize = 1 << 14;

/// How to find the distinct values of some terms over the matches of a body.
pub struct Plan {
    /// Each reads what the one before gave, as [`PREVIOUS`].
    pub segments: Vec<Segment>,
    sizes: Vec<(Predicate, usize)>,
    start: Start,
}

impl Plan {
    pub fn new(body: &[Part], output: &[Term], start: Start, scope: &dyn Scope) -> Plan {
        let body: &[Part] = &body.iter().cloned().chain(implied::inverses(body)).collect::<Vec<_>>();
        let wanted: VarSet = output.iter().filter_map(Term::var).collect();
        let placed = order::best(body, &VarSet::default(), &wanted, output, start, scope);
        let atoms = body.iter().flat_map(Part::atoms);
        let sizes = atoms.map(|atom| (atom.predicate.clone(), scope.len(&atom.predicate))).collect();
        Plan { segments: segment::cut(body, &placed, output), sizes, start }
    }

    /// Whether a relation has grown or shrunk much since it was made, or it was made for another start.
    pub fn is_stale(&self, start: Start, scope: &dyn Scope) -> bool {
        start != self.start
            || self.sizes.iter().any(|(predicate, then)| {
                let (then, now) = (then + SIZE_SLACK, scope.len(predicate) + SIZE_SLACK);
                let (smaller, larger) = (then.min(now), then.max(now));
                larger > 4 * smaller || (larger > LARGE && 2 * larger > 3 * smaller)
            })
    }

    /// The joins in the order that they ran, for a profile.
    pub fn describe(&self, names: &[arcstr::ArcStr]) -> String {
        let segments = self.segments.iter().filter_map(|segment| segment.describe(names));
        segments.collect::<Vec<_>>().join("; ")
    }
}
