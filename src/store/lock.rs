//! One process at a time. The system lets go of the lock when its holder dies, so none is ever stale.

use super::folder::LOCK;
use super::trouble::failed;
use crate::error::{Code, Error, Result};
use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::path::Path;
use std::time::{Duration, Instant};

/// Time for a holder that is ending to do so, and for one that has just begun to sign.
const PATIENCE: Duration = Duration::from_millis(250);

pub struct Lock(File);

impl Lock {
    pub fn take(store: &Path) -> Result<Lock> {
        let mut file = File::options().append(true).create(true).open(store.join(LOCK)).map_err(failed)?;
        let deadline = Instant::now() + PATIENCE;
        while let Err(refusal) = file.try_lock() {
            match refusal {
                TryLockError::Error(error) => return Err(failed(error)),
                TryLockError::WouldBlock if Instant::now() > deadline => return Err(held(store)),
                TryLockError::WouldBlock => std::thread::sleep(Duration::from_millis(5)),
            }
        }
        // A full disk must not keep the store shut, so the signature is optional.
        file.set_len(0).and_then(|()| file.write_all(signature().as_bytes())).ok();
        Ok(Lock(file))
    }
}

impl Drop for Lock {
    /// Closing is not enough, as a child process that is just being started shares the file.
    fn drop(&mut self) {
        self.0.unlock().ok();
    }
}

/// Without the arguments, which may hold secrets.
fn signature() -> String {
    let program = std::env::current_exe().unwrap_or_default();
    format!("process {} ({})", std::process::id(), program.file_name().unwrap_or_default().display())
}

fn held(store: &Path) -> Error {
    let signed = fs::read_to_string(store.join(LOCK)).ok().filter(|text| text.starts_with("process "));
    let holder = signed.as_deref().unwrap_or("another process");
    let help = if holder == signature() {
        "that is this process: share the `Kb` that is open, or drop it first"
    } else {
        "wait until it ends, or end it; only one process can have a store open"
    };
    let message = format!("the store {} is in use by {}", store.display(), holder.escape_debug());
    Error::new(Code::StoreLocked, message).with_help(help)
}
