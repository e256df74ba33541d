//! The `sorites` command, as a shell sees it.

#![cfg(feature = "cli")]

mod check_and_fmt;
mod messages;
mod output;
mod run;

use std::process::Command;
use std::{fs, time::Duration};

/// A current folder of its own.
struct Shell(tempfile::TempDir);

#[derive(Debug)]
struct Finished {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Shell {
    fn with(files: &[(&str, &str)]) -> Shell {
        let folder = tempfile::tempdir().unwrap();
        files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
        Shell(folder)
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_sorites"));
        command.current_dir(self.0.path()).env_remove("SORITES_DB").args(arguments);
        command
    }

    fn pipe(&self, input: impl Into<Vec<u8>>, arguments: &[&str]) -> Finished {
        let mut command = assert_cmd::Command::from_std(self.command(arguments));
        let output = command.write_stdin(input).timeout(Duration::from_secs(60)).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Finished {
            status: output.status.code().unwrap(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    fn call(&self, arguments: &[&str]) -> Finished {
        self.pipe("", arguments)
    }

    fn read(&self, name: &str) -> Option<String> {
        fs::read_to_string(self.0.path().join(name)).ok()
    }
}

/// Pipes a program to `sorites run`.
fn run(program: &str, options: &[&str]) -> Finished {
    Shell::with(&[]).pipe(program, &[&["run", "-"], options].concat())
}

impl Finished {
    #[track_caller]
    fn output(self) -> String {
        assert_eq!(self.status, 0, "{}", self.stderr);
        self.stdout
    }

    #[track_caller]
    fn says(self, status: i32, words: &[&str]) -> Finished {
        assert!(self.status == status && words.iter().all(|word| self.stderr.contains(word)), "{self:#?}");
        self
    }
}
