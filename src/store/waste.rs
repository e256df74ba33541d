//! Decides when a log is worth replacing by a checkpoint.

/// The keys and pages around a commit and the time to replay it, as so many bytes of facts.
const PER_COMMIT: u64 = 1 << 10;
/// A checkpoint takes several syncs, so this much waste is borne however small the store is.
const ALWAYS_BORNE: u64 = 2 << 20;

/// Estimates, in bytes, of what a checkpoint would keep and drop. One is due when it would halve the log,
/// so the work of writing checkpoints is in proportion to that of the commits.
#[derive(Clone, Copy, Default)]
pub struct Waste {
    live: u64,
    dead: u64,
    borne: u64,
}

impl Waste {
    pub fn count_commit(&mut self, removed: usize, added: usize) {
        self.live = self.live.saturating_sub(removed as u64) + added as u64;
        // A removal also voids the addition that it undoes.
        self.dead += 2 * removed as u64 + PER_COMMIT;
    }

    pub fn count_unfinished(&mut self, bytes: usize) {
        self.dead += bytes as u64;
    }

    /// After a yes, it takes more waste to get another, in case that checkpoint fails.
    pub fn calls_for_checkpoint(&mut self) -> bool {
        let is_due = self.dead > self.live.max(self.borne).max(ALWAYS_BORNE);
        if is_due {
            self.borne = self.dead + self.dead / 4;
        }
        is_due
    }
}
