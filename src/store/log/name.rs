use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};

/// Random, so that nothing but a chunk of this log looks like one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LogName(pub u64);

impl LogName {
    pub fn fresh() -> Self {
        LogName(RandomState::new().hash_one(()).max(1))
    }

    pub fn parse(folder: &str) -> Option<Self> {
        let digits = folder.strip_prefix("log-").filter(|digits| digits.len() == 16)?;
        u64::from_str_radix(digits, 16).ok().map(LogName)
    }

    pub fn folder(self, store: &Path) -> PathBuf {
        store.join(format!("log-{:016x}", self.0))
    }

    pub fn file(self, store: &Path) -> PathBuf {
        self.folder(store).join("db")
    }

    pub fn tail(self, store: &Path) -> PathBuf {
        self.folder(store).join("tail")
    }
}
