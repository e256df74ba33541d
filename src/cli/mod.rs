//! The `sorites` command.

mod arguments;
mod backend;
mod cluster;
mod commands;
mod manual;
mod remote;
mod render;
mod repl;
mod serve;
mod store_commands;
mod units;

use arguments::{Arguments, Command};
use clap::{CommandFactory, Parser, error::ErrorKind};
use std::process::ExitCode;

/// Does what the process's arguments say.
pub fn main() -> ExitCode {
    let _ = crate::job::memory::RELEASE.set(|| mimalloc::collect(true));
    let Arguments { command, files, common } = Arguments::parse();
    if command.is_some() && !files.is_empty() {
        wrong_call("files go after the command");
    }
    let done = match command {
        None => repl::run(&files, &common.with_default_store()),
        Some(Command::Run(run)) => commands::run(run, &common),
        Some(
            Command::Serve(_)
            | Command::Worker(_)
            | Command::Verify
            | Command::Compact
            | Command::Dump { salvage: true },
        ) if common.connect.is_some() => {
            wrong_call("this command works on a store of its own, so `--connect` cannot go with it")
        }
        Some(Command::Serve(serve)) => serve::serve(serve, common.with_default_store()),
        Some(Command::Worker(worker)) => cluster::work(&worker, &common),
        Some(Command::Check { files }) => commands::check(&files, &common),
        Some(Command::Fmt { files, check }) => commands::format(&files, check),
        Some(Command::Dump { salvage }) => store_commands::dump(salvage, &common),
        Some(Command::Verify) => store_commands::verify(&common),
        Some(Command::Compact) => store_commands::compact(&common),
        Some(Command::Completions { shell }) => manual::completions(shell),
        Some(Command::Man) => manual::man(),
    };
    done.unwrap_or_else(|error| {
        render::report(&error);
        ExitCode::FAILURE
    })
}

/// Ends with status 2.
fn wrong_call(message: &str) -> ! {
    Arguments::command().error(ErrorKind::InvalidValue, message).exit()
}
