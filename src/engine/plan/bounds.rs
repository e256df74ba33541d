//! Comparisons that bound the values of a loop, and the aggregates that are nothing but such a loop.

use super::{Calc, Cursor, Gather, Reg, Step};
use crate::value::Comparison;
use smallvec::SmallVec;

/// A loop over fewer rows than this is not worth narrowing.
pub const FEWEST_TO_NARROW: usize = 64;
/// How many steps ahead of a loop its bounds are looked for.
const HORIZON: usize = 16;

/// The loop's value stands on the left of the comparison.
pub type Bounds<'a> = SmallVec<[(Comparison, &'a Calc); 2]>;

/// Stands before the last loops of an aggregate's branch, if they only walk down one index and bound its next
/// column. It may gather all that they would, from sums that were made beforehand.
pub struct Sweep {
    pub cursor: Cursor,
    /// The register of the first loop.
    pub key: Reg,
    /// How many columns below that the value lies, unless it comes from outside the loops.
    pub depth: Option<usize>,
    pub value: Reg,
}

/// Those among `steps`, which follow a loop over `register`, that are known when it starts.
pub fn bounds_on(register: Reg, steps: &[Step]) -> Bounds<'_> {
    let (mut bounds, mut unknown) = (Bounds::new(), SmallVec::<[Reg; 8]>::from_elem(register, 1));
    for step in steps.iter().take(HORIZON) {
        match step {
            Step::Test { comparison, left, right, .. } if comparison.is_ordering() => {
                let bound = match (left, right) {
                    (&Calc::Reg(own), bound) if own == register => (*comparison, bound),
                    (bound, &Calc::Reg(own)) if own == register => (comparison.mirrored(), bound),
                    _ => continue,
                };
                bounds.extend((!bound.1.reads_any(&unknown)).then_some(bound));
            }
            Step::Each { into, .. } | Step::Let { into, .. } => unknown.push(*into),
            Step::Seek { .. }
            | Step::Probe { .. }
            | Step::Absent(_)
            | Step::Same { .. }
            | Step::Test { .. } => {}
            _ => break,
        }
    }
    bounds
}

impl Sweep {
    /// Adds one to a branch, if it has the shape.
    pub(super) fn add_to(branch: &mut Vec<Step>) {
        if let Some((at, sweep)) = (0..branch.len()).find_map(|at| Some((at, Sweep::of(&branch[at..])?))) {
            branch.insert(at, Step::Sweep(sweep));
        }
    }

    fn of(steps: &[Step]) -> Option<Sweep> {
        let [Step::Each { moves, into: key, .. }, between @ .., Step::Gather(Gather::Value { value, times })] =
            steps
        else {
            return None;
        };
        let &[(cursor, mut reached)] = &**moves else { return None };
        let (mut registers, mut tests) = (vec![*key], 0);
        for step in between {
            match step {
                Step::Each { moves, into, .. }
                    if let &[(from, to)] = &**moves
                        && from == reached =>
                {
                    registers.push(*into);
                    reached = to;
                }
                Step::Test { .. } => tests += 1,
                _ => return None,
            }
        }
        let is_bare =
            tests > 0 && tests == bounds_on(*key, between).len() && times.iter().all(|&it| it == reached);
        let depth = registers.iter().position(|register| register == value);
        is_bare.then_some(Sweep { cursor, key: *key, depth, value: *value })
    }
}

impl Calc {
    fn reads_any(&self, registers: &[Reg]) -> bool {
        match self {
            Calc::Reg(register) => registers.contains(register),
            Calc::Call(_, arguments) => arguments.iter().any(|argument| argument.reads_any(registers)),
        }
    }
}
