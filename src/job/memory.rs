use crate::error::{Code, Error, Result};
use std::sync::{LazyLock, OnceLock};

/// Below this the default limit cannot matter, so small runs never ask the system for it.
const ALWAYS_AFFORDABLE: u64 = 32 << 20;

static DEFAULT_LIMIT: LazyLock<u64> = LazyLock::new(|| {
    let Ok(mut system) = sysinfo::System::new() else { return u64::MAX };
    system.refresh_memory();
    let machine = Some(system.total_memory()).filter(|&total| total > 0).unwrap_or(u64::MAX);
    system.cgroup_limits().map_or(machine, |group| group.total_memory.min(machine)) / 2
});

/// Makes the allocator hand back what it has kept of freed memory, if the program has said how.
pub static RELEASE: OnceLock<fn()> = OnceLock::new();

pub fn release() {
    RELEASE.get().inspect(|release| release());
}

/// The bytes that the process has in memory.
pub fn held() -> u64 {
    memory_stats::memory_stats().map_or(0, |stats| stats.physical_mem as u64)
}

/// `held` was just measured.
pub(super) fn check(held: u64, extra: u64, limit: Option<u64>) -> Result<()> {
    let limit = match limit {
        Some(limit) => limit,
        None if held.saturating_add(extra) <= ALWAYS_AFFORDABLE => return Ok(()),
        None => *DEFAULT_LIMIT,
    };
    let fits = |held: u64| held.saturating_add(extra) <= limit;
    // What an earlier statement has freed must not count against this one.
    let after_release = || {
        release();
        self::held()
    };
    if fits(held) || fits(after_release()) {
        return Ok(());
    }
    Err(Error::new(Code::OutOfMemory, format!("the memory limit of {} MiB was reached", limit >> 20))
        .with_help(
            "look for a join that lacks a shared variable or a recursion that lacks a bound, \
         or raise the limit with `--max-memory`",
        ))
}
