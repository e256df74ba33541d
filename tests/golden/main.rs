//! Runs the programs of `tests/golden`, `examples` and the docs through the `sorites` command.
//!
//! `NAME.kb` must give what `NAME.out` holds: its standard output, then its standard error and exit status
//! if there are any. A first line such as `% sorites: --format json` adds arguments. A file in a folder
//! named `data` is only there to be included or imported.
//!
//! `BLESS=1 cargo test --test golden` writes the `.out` files, and `ONLY=word` picks programs by path.

#![cfg(feature = "cli")]

mod markdown;
mod runner;

use rayon::prelude::*;
use runner::{Finished, check_each, compare, copy_of, find, golden_programs, project, run, run_in_copy};
use std::{env, fs};

#[test]
fn golden_programs_give_their_output() {
    check_each(golden_programs(), |program| {
        let actual = run_in_copy(program, &[]).transcript();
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
    check_each(find("examples/*.kb"), |example| match run_in_copy(example, &[]) {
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
