//! Finds programs, runs them through the `sorites` command, and compares what they give.

use rayon::prelude::*;
use std::path::{Path, PathBuf};
use std::{env, fs, time::Duration};
use tempfile::TempDir;

/// For the runs that use a cluster.
pub const TOKEN: &str = "a token that only the tests know";

#[derive(Debug, PartialEq)]
pub struct Finished {
    pub stdout: String,
    pub stderr: String,
    pub status: Option<i32>,
}

impl Finished {
    /// As a `.out` file has it.
    pub fn transcript(&self) -> String {
        let mut text = self.stdout.clone();
        if !self.stderr.is_empty() {
            text += &format!("--- standard error\n{}", self.stderr);
        }
        if self.status != Some(0) {
            text += &format!("--- status {}\n", self.status.unwrap_or(-1));
        }
        text
    }
}

pub fn golden_programs() -> Vec<PathBuf> {
    let is_program = |path: &PathBuf| path.parent().is_some_and(|folder| !folder.ends_with("data"));
    find("tests/golden/**/*.kb").into_iter().filter(is_program).collect()
}

pub fn project() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

pub fn find(pattern: &str) -> Vec<PathBuf> {
    let pattern = format!("{}/{pattern}", glob::Pattern::escape(project().to_str().unwrap()));
    let only = env::var("ONLY").unwrap_or_default();
    glob::glob(&pattern)
        .unwrap()
        .map(Result::unwrap)
        .filter(|path| path.to_string_lossy().contains(&only))
        .collect()
}

pub fn check_each(files: Vec<PathBuf>, check: impl Fn(&Path) -> Result<(), String> + Sync) {
    let problem = |file: &PathBuf| check(file).err().map(|problem| format!("{}: {problem}", file.display()));
    let problems: Vec<_> = files.par_iter().filter_map(problem).collect();
    assert!(problems.is_empty(), "{} of {} fail\n\n{}", problems.len(), files.len(), problems.join("\n\n"));
}

pub fn compare(expected: &str, actual: &str) -> Result<(), String> {
    if expected == actual {
        return Ok(());
    }
    let same = expected.lines().zip(actual.lines()).take_while(|(a, b)| a == b).count();
    let rest = |text: &str| text.lines().skip(same).take(12).collect::<Vec<_>>().join("\n");
    Err(format!(
        "from line {} of its output, expected\n{}\nbut got\n{}",
        same + 1,
        rest(expected),
        rest(actual)
    ))
}

/// In a copy of its folder, as it may export files.
pub fn run_in_copy(program: &Path, more: &[&str]) -> Finished {
    let text = fs::read(program).unwrap();
    let first_line = String::from_utf8_lossy(&text).lines().next().unwrap_or_default().to_owned();
    let mut arguments: Vec<_> =
        first_line.strip_prefix("% sorites:").unwrap_or_default().split_whitespace().collect();
    arguments.extend(more);
    arguments.push(program.file_name().unwrap().to_str().unwrap());
    run(copy_of(program.parent().unwrap()).path(), &arguments)
}

pub fn run(folder: &Path, arguments: &[&str]) -> Finished {
    let mut command = assert_cmd::Command::new(env!("CARGO_BIN_EXE_sorites"));
    command
        .current_dir(folder)
        .env_remove("SORITES_DB")
        .env("SORITES_TOKEN", TOKEN)
        .timeout(Duration::from_secs(60));
    let output = command.arg("run").args(arguments).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Finished { stdout: text(output.stdout), stderr: text(output.stderr), status: output.status.code() }
}

pub fn copy_of(folder: &Path) -> TempDir {
    fn copy(from: &Path, to: &Path) {
        for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
            let target = to.join(entry.file_name());
            if entry.path().is_dir() {
                fs::create_dir(&target).unwrap();
                copy(&entry.path(), &target);
            } else {
                fs::copy(entry.path(), target).unwrap();
            }
        }
    }
    let temporary = TempDir::new().unwrap();
    copy(folder, temporary.path());
    temporary
}
