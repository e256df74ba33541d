use std::io::{BufRead, BufReader, Write};
use std::{path::Path, process::Stdio};
use tempfile::tempdir;

struct Run {
    out: String,
    err: String,
    status: i32,
}

fn run_in(folder: &Path, arguments: &[&str], input: &str) -> Run {
    let output =
        assert_cmd::Command::from_std(crate::sorites(folder, arguments)).write_stdin(input).output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Run { out, err, status: output.status.code().unwrap() }
}

fn run(input: &str) -> Run {
    run_in(tempdir().unwrap().path(), &["--memory", "--format", "csv"], input)
}

#[test]
fn entries_end_at_a_full_stop_and_nowhere_else() {
    let run = run("p(\"a.\"). % one.\r\n/* q.\nq. */ r(X) :- % two.\n\n  p(X).\n\n?- r(X)\n  limit 1.");
    assert_eq!((run.out.as_str(), run.status), ("X\na.\n", 0), "{}", run.err);
    assert_eq!(run.err, "added 1 fact to p\nadded rule @r_1\n");
}

#[test]
fn a_refused_entry_changes_nothing_names_its_line_and_stops_no_other() {
    let run = run("p(1).\n\np(2). p(3, 4).\n?- p(X).\n");
    assert_eq!((run.out.as_str(), run.status), ("X\n1\n", 1));
    assert!(run.err.contains("<stdin>:3"), "{}", run.err);
}

#[test]
fn a_last_statement_without_its_stop_is_not_lost_in_silence() {
    let run = run("p(1).\np(2)\n");
    assert!(run.status == 1 && run.err.contains("does not end with `.`"), "{}", run.err);
}

#[test]
fn half_a_transaction_is_never_kept() {
    let folder = tempdir().unwrap();
    assert_eq!(run_in(folder.path(), &[], "p(0).").status, 0);
    for input in
        ["begin.\np(1).\np(2, 2).\ncommit.\n", "begin. p(1, 1).\np(2).\ncommit.\n", "begin.\np(1).\n"]
    {
        assert_eq!(run_in(folder.path(), &[], input).status, 1, "{input}");
        assert_eq!(run_in(folder.path(), &["--format", "csv"], "?- p(X).").out, "X\n0\n", "{input}");
    }
}

#[test]
fn the_default_store_is_made_at_the_first_change() {
    let folder = tempdir().unwrap();
    let files =
        || std::fs::read_dir(&folder).unwrap().map(|file| file.unwrap().file_name()).collect::<Vec<_>>();
    assert_eq!(run_in(folder.path(), &[], "help\nshow.\n?- X = 1.\n").status, 0);
    assert_eq!(run_in(folder.path(), &["--memory"], "p(1).\n").status, 0);
    assert!(files().is_empty());
    assert_eq!(run_in(folder.path(), &[], "p(1).\n").status, 0);
    assert_eq!(files(), ["sorites.db"]);
}

#[test]
fn commands_are_obeyed_unless_they_are_part_of_a_statement() {
    let run = run("p(\nquit\n).\nformat json\n?- p(X).\nquit.\n?- p(Y).\n");
    assert_eq!(run.out, "{\"kind\": \"answers\", \"columns\": [\"X\"], \"rows\": [[\"quit\"]]}\n");
}

#[test]
fn a_forgotten_question_mark_gets_a_hint() {
    for question in ["p(X).", "p(_).", "p(X), X > 0.", "X = 1 + 2.", "p(X) or p(X).", "not p(2)."] {
        let run = run(&format!("p(1).\n{question}\n"));
        assert!(run.status == 1 && run.err.contains("?-"), "{}", run.err);
    }
}

#[test]
fn an_answer_comes_before_the_next_entry_is_sent() {
    let folder = tempdir().unwrap();
    let mut command = crate::sorites(folder.path(), &["--memory"]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    writeln!(child.stdin.as_ref().unwrap(), "?- 1 < 2.").unwrap();
    assert_eq!(BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap(), "true");
    assert!(child.wait().unwrap().success());
}

#[test]
fn every_example_in_the_help_runs_alone_and_after_the_others() {
    let example = |page: &str| {
        page.lines().filter_map(|line| Some(format!("{}\n", line.strip_prefix("    ")?))).collect::<String>()
    };
    let index = run("help").out;
    let topics = index
        .lines()
        .filter(|line| !line.starts_with("    "))
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let mut examples = vec![example(&index)];
    examples.extend(topics.map(|topic| example(&run(&format!("help {topic}")).out)));
    assert!(examples.len() > 15);
    for example in examples.iter().chain([&examples.concat()]) {
        let run = run(example);
        assert!(!example.is_empty() && run.status == 0 && !run.err.contains("W9"), "{example}{}", run.err);
    }
    assert!(run("help retarct").err.contains("`help retract`"));
}
