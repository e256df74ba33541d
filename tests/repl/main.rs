//! The REPL, at a pseudo-terminal and at the end of a pipe.
#![cfg(feature = "cli")]

mod piped;
#[cfg(unix)]
mod typed;

use std::{path::Path, process::Command};

/// The binary, with `folder` as its home and its current folder.
fn sorites(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_sorites"));
    command.args(arguments).current_dir(folder).env("HOME", folder).env("TERM", "xterm").env("NO_COLOR", "1");
    command.env_remove("SORITES_DB").env_remove("SORITES_HISTORY");
    command
}
