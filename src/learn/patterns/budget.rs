//! Bounds a search by counting its steps, so that it ends at the same point on every machine.

use std::cell::Cell;

const STEPS_BETWEEN_POLLS: usize = 1 << 16;

pub struct Budget<'a> {
    left: Cell<usize>,
    goes_on: &'a dyn Fn() -> bool,
}

impl<'a> Budget<'a> {
    pub fn new(steps: usize, goes_on: &'a dyn Fn() -> bool) -> Self {
        Budget { left: Cell::new(steps), goes_on }
    }

    /// Whether the search may go on after these steps.
    pub fn spend(&self, steps: usize) -> bool {
        let (before, after) = (self.left.get(), self.left.get().saturating_sub(steps));
        let is_stopped = before / STEPS_BETWEEN_POLLS != after / STEPS_BETWEEN_POLLS && !(self.goes_on)();
        self.left.set(if is_stopped { 0 } else { after });
        !self.is_spent()
    }

    pub fn is_spent(&self) -> bool {
        self.left.get() == 0
    }
}
