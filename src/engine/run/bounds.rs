//! Small whole numbers lie in order, so a loop can skip those that a comparison ahead would refuse.

use super::machine::{Flow, Machine, Sink};
use crate::engine::plan::{Calc, Reg, Step};
use crate::engine::trie::View;
use crate::value::{Comparison, Id};
use smallvec::SmallVec;
use std::ops::ControlFlow::{Break, Continue};
use std::ops::Range;

/// A loop over fewer rows than this is not worth narrowing.
pub(super) const FEWEST_TO_NARROW: usize = 64;

impl<'a, S: Sink> Machine<'a, S> {
    /// The small whole numbers that `steps` may accept in a register, if they refuse any.
    pub(super) fn accepted(&self, register: Reg, steps: &[Step]) -> Option<Range<Id>> {
        let all = 0..i64::from(Id::INLINE_LIMIT);
        let (mut accepted, mut unknown) = (all.clone(), SmallVec::<[Reg; 8]>::from_elem(register, 1));
        for step in steps.iter().take(16) {
            let (is_below, is_strict, bound) = match step {
                Step::Test { comparison, left, right, .. } if comparison.is_ordering() => {
                    let is_less = matches!(comparison, Comparison::Less | Comparison::LessOrEqual);
                    let is_strict = matches!(comparison, Comparison::Less | Comparison::Greater);
                    match (left, right) {
                        (&Calc::Reg(own), bound) if own == register => (is_less, is_strict, bound),
                        (bound, &Calc::Reg(own)) if own == register => (!is_less, is_strict, bound),
                        _ => continue,
                    }
                }
                Step::Each { into, .. } | Step::Let { into, .. } => {
                    unknown.push(*into);
                    continue;
                }
                Step::Seek { .. }
                | Step::Probe { .. }
                | Step::Absent(_)
                | Step::Same { .. }
                | Step::Test { .. } => continue,
                _ => break,
            };
            match (!bound.reads_any(&unknown)).then(|| self.int(bound)).flatten() {
                Some(bound) if is_below => {
                    accepted.end = accepted.end.min(bound.saturating_add((!is_strict).into()))
                }
                Some(bound) => accepted.start = accepted.start.max(bound.saturating_add(is_strict.into())),
                None => {}
            }
        }
        let id = |number: i64| Id::inline(number.max(0)).unwrap_or(Id(u32::MAX));
        (accepted != all).then(|| id(accepted.start)..id(accepted.end))
    }

    /// Visits all that comes next in `view`, but for the small whole numbers outside `accepted`.
    pub(super) fn each_accepted(
        &mut self,
        view: View<'a>,
        accepted: Range<Id>,
        mut visit: impl FnMut(&mut Self, Id, View<'a>) -> Flow,
    ) -> Flow {
        for ids in [Id(0)..Id(Id::entry(0).0 + 1), accepted] {
            let flow = view.each_from(ids.start, |id, below| match id < ids.end {
                true => visit(self, id, below).map_break(Some),
                false => Break(None),
            });
            if let Break(Some(stop)) = flow {
                return Break(stop);
            }
        }
        Continue(())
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
