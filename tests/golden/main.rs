//! Runs the programs of `tests/golden`, `examples` and the docs through the `sorites` command.
//!
//! `NAME.kb` must give what `NAME.out` holds: its standard output, then its standard error and exit status
//! if there are any. A first line such as `% sorites: --format json` adds arguments. A file in a folder
//! named `data` is only there to be included or imported.
//!
//! `BLESS=1 cargo test --test golden` writes the `.out` files, and `ONLY=word` picks programs by path.

#![cfg(feature = "cli")]

mod markdown;

use rayon::prelude::*;
use std::path::{Path, PathBuf};
use std::{env, fs, time::Duration};
use tempfile::TempDir;

struct Finished {
    stdout: String,
    stderr: String,
    status: Option<i32>,
}

#[test]
fn golden_programs_give_their_output() {
    let is_program = |path: &PathBuf| path.parent().is_some_and(|folder| !folder.ends_with("data"));
    let programs = find("tests/golden/**/*.kb").into_iter().filter(is_program).collect();
    check_each(programs, |program| {
        let finished = run_in_copy(program);
        let mut actual = finished.stdout;
        if !finished.stderr.is_empty() {
            actual += &format!("--- standard error\n{}", finished.stderr);
        }
        if finished.status != Some(0) {
            actual += &format!("--- status {}\n", finished.status.unwrap_or(-1));
        }
        let path = program.with_extension("out");
        if env::var_os("BLESS").is_some() {
            fs::write(&path, &actual).unwrap();
        }
        let expected = fs::read_to_string(&path).map_err(|_| "it has no .out file; BLESS=1 writes one")?;
        compare(&expected, &actual)
    });
}

#[test]
fn examples_run_cleanly() {
    check_each(find("examples/*.kb"), |example| match run_in_copy(example) {
        Finished { status: Some(0), stdout, stderr } if !stdout.is_empty() && !stderr.contains("warning") => {
            Ok(())
        }
        Finished { stderr, .. } => Err(format!("it must give results, and no warning:\n{stderr}")),
    });
}

#[test]
fn programs_in_the_docs_do_what_they_say() {
    check_each([find("README.md"), find("docs/**/*.md")].concat(), |page| {
        let check = |example: &markdown::Example| {
            let folder = copy_of(&project().join("examples"));
            fs::write(folder.path().join("example.kb"), &example.program).unwrap();
            let finished = run(folder.path(), &["example.kb"]);
            let checked = match (&example.output, finished.status) {
                (_, status) if status != Some(example.is_refused.into()) => {
                    Err(format!("its status is {status:?}:\n{}", finished.stderr))
                }
                (Some(output), _) if !example.is_refused => compare(output, &finished.stdout),
                _ => Ok(()),
            };
            checked.err().map(|problem| format!("line {}: {problem}", example.line))
        };
        let examples = markdown::examples(&fs::read_to_string(page).unwrap());
        let problems: Vec<_> = examples.par_iter().filter_map(check).collect();
        if problems.is_empty() { Ok(()) } else { Err(problems.join("\n")) }
    });
}

#[test]
fn the_docs_list_every_error_code() {
    let page = fs::read_to_string(project().join("docs/cli.md")).unwrap();
    for code in sorites::Code::ALL {
        let row = format!("| {code} | {} |", code.meaning());
        assert!(page.contains(&row), "docs/cli.md lacks the row\n{row}");
    }
}

fn project() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn find(pattern: &str) -> Vec<PathBuf> {
    let pattern = format!("{}/{pattern}", glob::Pattern::escape(project().to_str().unwrap()));
    let only = env::var("ONLY").unwrap_or_default();
    glob::glob(&pattern)
        .unwrap()
        .map(Result::unwrap)
        .filter(|path| path.to_string_lossy().contains(&only))
        .collect()
}

fn check_each(files: Vec<PathBuf>, check: impl Fn(&Path) -> Result<(), String> + Sync) {
    let problem = |file: &PathBuf| check(file).err().map(|problem| format!("{}: {problem}", file.display()));
    let problems: Vec<_> = files.par_iter().filter_map(problem).collect();
    assert!(problems.is_empty(), "{} of {} fail\n\n{}", problems.len(), files.len(), problems.join("\n\n"));
}

fn compare(expected: &str, actual: &str) -> Result<(), String> {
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
fn run_in_copy(program: &Path) -> Finished {
    let text = fs::read(program).unwrap();
    let first_line = String::from_utf8_lossy(&text).lines().next().unwrap_or_default().to_owned();
    let mut arguments: Vec<_> =
        first_line.strip_prefix("% sorites:").unwrap_or_default().split_whitespace().collect();
    arguments.push(program.file_name().unwrap().to_str().unwrap());
    run(copy_of(program.parent().unwrap()).path(), &arguments)
}

fn run(folder: &Path, arguments: &[&str]) -> Finished {
    let mut command = assert_cmd::Command::new(env!("CARGO_BIN_EXE_sorites"));
    command.current_dir(folder).env_remove("SORITES_DB").timeout(Duration::from_secs(60));
    let output = command.arg("run").args(arguments).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Finished { stdout: text(output.stdout), stderr: text(output.stderr), status: output.status.code() }
}

fn copy_of(folder: &Path) -> TempDir {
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
