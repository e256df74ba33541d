//! The command line's grammar.

use super::cluster::{self, Work};
use super::render::Format;
use super::serve::Serve;
use super::units;
use crate::base::{Options, Script};
use crate::job::Limits;
use crate::value::Value;
use clap::{Args, Parser, Subcommand};
use std::{num::NonZeroUsize, path::PathBuf, time::Duration};

/// A knowledge base that deduces, explains and learns. Without a command, it starts the REPL.
#[derive(Parser)]
#[command(name = "sorites", version, propagate_version = true)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// Files to load before the first prompt
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run files and text, each as one transaction
    Run(Run),
    /// Serve a store over HTTP, with a workbench for the browser
    Serve(Serve),
    /// Lend this machine to `run --cluster`, with the token in SORITES_TOKEN
    Worker(Work),
    /// Find faults in files without running them
    Check {
        /// Each is checked with what the ones before it define; `-` is standard input
        #[arg(value_name = "FILE", required = true)]
        files: Vec<PathBuf>,
    },
    /// Format files in place, keeping their comments
    Fmt {
        /// `-` formats standard input to standard output
        #[arg(value_name = "FILE", required = true)]
        files: Vec<PathBuf>,
        /// Change nothing, and fail if a file is not formatted
        #[arg(long)]
        check: bool,
    },
    /// Print a store as source that `run` restores
    Dump {
        /// Print what can be saved of a damaged store
        #[arg(long)]
        salvage: bool,
    },
    /// Check every checksum of a store
    Verify,
    /// Give back the space of what was removed from a store
    Compact,
    /// Print the completions for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the manual page, as roff
    Man,
}

#[derive(Args)]
pub struct Run {
    /// `-` is standard input, which is also the default if it is not a terminal
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// Statements to run after the files
    #[arg(short = 'e', long = "execute", value_name = "TEXT", allow_hyphen_values = true)]
    pub texts: Vec<String>,
    /// Derive on these workers, with the token in SORITES_TOKEN
    #[arg(long, value_name = "ADDR,ADDR", value_delimiter = ',', value_parser = cluster::address)]
    pub cluster: Vec<String>,
}

/// The options that every command takes.
#[derive(Args)]
#[command(next_help_heading = "Common options")]
pub struct Common {
    /// The store's folder [env: SORITES_DB]
    #[arg(long, global = true, value_name = "DIR")]
    db: Option<PathBuf>,
    /// Use no store, and keep nothing
    #[arg(long, global = true, conflicts_with = "db")]
    pub memory: bool,
    /// Use the store of the server at this address, with any token in SORITES_TOKEN
    #[arg(
        long, global = true, value_name = "URL", value_parser = units::url,
        conflicts_with_all = ["db", "memory", "threads", "max_memory", "max_rounds", "verify", "profile"],
    )]
    pub connect: Option<String>,
    /// How results are written
    #[arg(long, global = true, value_enum, default_value_t = Format::Table)]
    pub format: Format,
    /// Give the parameter $NAME a value
    #[arg(long = "set", global = true, value_name = "NAME=VALUE", value_parser = units::parameter)]
    parameters: Vec<(String, Value)>,
    /// Add what files say without replacing what they said before
    #[arg(long, global = true)]
    append: bool,
    /// Threads for one statement [default: one for each core]
    #[arg(long, global = true, value_name = "N")]
    pub threads: Option<NonZeroUsize>,
    /// Stop a statement after this long, such as 30s, 500ms or 2m
    #[arg(long, global = true, value_name = "TIME", value_parser = units::duration)]
    pub timeout: Option<Duration>,
    /// Stop a statement at this size, such as 512M or 2G [default: half of the machine's memory]
    #[arg(long, global = true, value_name = "SIZE", value_parser = units::size)]
    max_memory: Option<u64>,
    /// Stop a recursion that still computes new values at this depth
    #[arg(long, global = true, value_name = "N", default_value_t = Limits::default().max_rounds)]
    max_rounds: u64,
    /// Compare each answer with that of the slow reference evaluator
    #[arg(long, global = true)]
    verify: bool,
    /// Show the time, facts and plan of each rule
    #[arg(long, global = true)]
    pub profile: bool,
}

impl Common {
    /// The store that was asked for, if any.
    pub fn store(&self) -> Option<PathBuf> {
        let from_environment =
            || std::env::var_os("SORITES_DB").filter(|db| !db.is_empty()).map(PathBuf::from);
        self.db.clone().or_else(from_environment).filter(|_| !self.memory && self.connect.is_none())
    }

    /// Where changes go, in words.
    pub fn home(&self) -> String {
        match (&self.connect, self.store()) {
            (Some(url), _) => format!("connected to {url}"),
            (None, Some(store)) => format!("storing in {}", store.display()),
            (None, None) => "in memory, so nothing is kept".into(),
        }
    }

    /// The REPL keeps what it is told, unless `--memory` says otherwise.
    pub fn with_default_store(self) -> Common {
        Common { db: self.store().or_else(|| Some("sorites.db".into())), ..self }
    }

    pub fn options(&self) -> Options {
        let mut options = Options::new().verify(self.verify).profile(self.profile);
        options.limits =
            Limits { timeout: self.timeout, max_memory: self.max_memory, max_rounds: self.max_rounds };
        match self.threads {
            Some(threads) => options.threads(threads.get()),
            None => options,
        }
    }

    /// Gives a script what `--set` and `--append` say.
    pub fn apply(&self, script: Script) -> Script {
        let set = |script: Script, (name, value): &(String, Value)| script.set(name, value.clone());
        self.parameters.iter().fold(script.append(self.append), set)
    }
}
