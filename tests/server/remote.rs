use crate::support::{ENDLESS, Served, sorites};
use serde_json::json;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::{fs, time::Duration};

fn finish(command: Command, input: &str) -> (bool, String, String) {
    let mut command = assert_cmd::Command::from_std(command);
    let output = command.write_stdin(input).timeout(Duration::from_secs(120)).output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (output.status.success(), stdout, stderr)
}

/// Gives what both did.
fn same_here_and_there(folder: &Path, arguments: &[&str], input: &str) -> (bool, String, String) {
    let served = Served::start(&[]);
    let local = finish(sorites(folder, &[arguments, &["--memory"]].concat()), input);
    assert_eq!(finish(sorites(folder, &[arguments, &["--connect", &served.url]].concat()), input), local);
    local
}

#[test]
fn examples_print_the_same_in_every_format() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    for example in ["examples/vulnerable.kb", "examples/diagnosis.kb", "examples/contexts.kb"] {
        for format in ["table", "json", "csv", "dot"] {
            assert!(same_here_and_there(root, &["run", example, "--format", format], "").0);
        }
    }
}

#[test]
fn a_session_is_the_same_with_its_transactions_watches_and_errors() {
    let entries = "p(1).\nwatch p(X).\nq(0). begin.\n p(2).\nbegin. p(3).\n?- p(X).\nrollback.\nwatch q(X).\nq(1).\n\
        commit. begin. p(4).\nrollback.\nunwatch 1.\np(5). q($n).\nwhy p(5).\n:- p(X),\n  q(X).\n?- pp(X).\nshow.\n";
    let (_, stdout, stderr) = same_here_and_there(Path::new("."), &["--set", "n=[1, a]"], entries);
    assert!(
        stdout.contains("[1, a]") && stderr.contains("E303") && stderr.contains("did you mean"),
        "{stderr}"
    );
}

#[test]
fn files_are_read_and_written_on_the_clients_side() {
    let (folder, served) = (tempfile::tempdir().unwrap(), Served::start(&[]));
    let write = |name: &str, text: &str| {
        fs::create_dir_all(folder.path().join(name).parent().unwrap()).unwrap();
        fs::write(folder.path().join(name), text).unwrap()
    };
    let run = |from: &str, arguments: &[&str]| {
        finish(sorites(&folder.path().join(from), &[arguments, &["--connect", &served.url]].concat()), "")
    };
    write("a/policy.kb", "include \"../lib/*.kb\". may(read). may(delete). export t to $out.");
    write("b/policy.kb", "may(list).");
    write("lib/load.kb", "import table t from \"t.csv\".");
    write("lib/t.csv", "n\n7\n");
    assert!(run("", &["run", "a/policy.kb", "b/policy.kb", "--set=out=t.tsv"]).0);
    assert_eq!(fs::read_to_string(folder.path().join("a/t.tsv")).unwrap(), "row\tn\n1\t7\n");

    write("a/policy.kb", "may(read).");
    assert!(run("a", &["run", "./policy.kb"]).2.contains("may(delete)"));
    assert!(run("b", &["run", "-e", "drop \"policy.kb\"."]).0);
    assert_eq!(served.rows("?- may(A)."), json!([["read"]]));
    assert!(run("", &["dump"]).1.contains("may(read)."));
    write("b/policy.kb", "?- may(A, B).");
    assert!(run("", &["check", "a/policy.kb", "b/policy.kb"]).2.contains("b/policy.kb:1"));
}

#[test]
fn an_open_transaction_holds_up_nobody_and_sees_their_changes() {
    let served = Served::start(&[]);
    served.run("n(1).");
    let mut command = sorites(served.folder.path(), &["--connect", &served.url, "--format=json"]);
    let mut repl =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let (mut input, mut lines) =
        (repl.stdin.take().unwrap(), BufReader::new(repl.stdout.take().unwrap()).lines());
    let mut ask = |entries: &str| {
        writeln!(input, "{entries}").unwrap();
        serde_json::from_str::<serde_json::Value>(&lines.next().unwrap().unwrap()).unwrap()
    };
    assert_eq!(ask("watch n(X).")["added"], json!([[1]]));
    assert_eq!(ask("begin.\nn(2).\n?- n(X).")["rows"], json!([[1], [2]]));
    assert_eq!(served.rows("n(3). ?- n(X)."), json!([[1], [3]]));
    assert_eq!(ask("commit.")["added"], json!([[2], [3]]));
    drop(input);
    assert!(repl.wait().unwrap().success());
}

#[test]
fn ctrl_c_stops_the_statement_on_the_server() {
    let served = Served::start(&[]);
    let mut command = sorites(served.folder.path(), &["run", "--connect", &served.url, "-e", ENDLESS]);
    let client = command.stderr(Stdio::piped()).spawn().unwrap();
    served.await_metric("sorites_running_questions 1");
    Command::new("kill").args(["-INT", &client.id().to_string()]).status().unwrap();
    assert!(String::from_utf8(client.wait_with_output().unwrap().stderr).unwrap().contains("interrupted"));
    served.await_metric("sorites_running_questions 0");
}

#[test]
fn watches_keep_their_numbers_and_may_start_in_a_transaction() {
    let entries = "begin.\nw(1).\nwatch w(X).\nw(2).\ncommit.\nw(3).\nunwatch 1.\nwatch w(Y).\nw(4).\n";
    assert!(same_here_and_there(Path::new("."), &[], entries).2.contains("unwatch 2."));
}

#[test]
fn a_long_transaction_keeps_its_lines_and_its_savepoints() {
    let entries = "begin.\np(1). % one\n\nq(X) :-\n  p(X).\nbegin. p(2).\nbegin.\np(3).\ncommit.\np(4).\nrollback.\n\
        p(5).\nr(X) :- q(Y), X = 1 / (Y - 5).\n?- q(X).\nwhy q(1).\ncommit.\n?- r(X).\n";
    let (_, _, stderr) = same_here_and_there(Path::new("."), &[], entries);
    assert!(stderr.contains("<stdin>:13"), "{stderr}");
}

#[test]
fn an_inner_transaction_that_others_have_overtaken_can_be_given_up() {
    let served = Served::start(&[]);
    let mut command = sorites(served.folder.path(), &["--connect", &served.url, "--format=json"]);
    let mut repl =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut input = repl.stdin.take().unwrap();
    writeln!(input, "begin.\nouter(1).\nbegin.\ninner(1).\n?- inner(1).").unwrap();
    BufReader::new(repl.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    served.run("inner(1, 2).");
    writeln!(input, "rollback.\ncommit.").unwrap();
    drop(input);
    assert!(repl.wait().unwrap().success());
    assert_eq!(served.rows("?- outer(X)."), json!([[1]]));
}

#[test]
fn a_bad_path_is_told_as_it_is_here_and_changes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("table.csv"), "n\n7\n").unwrap();
    let run = |source| same_here_and_there(folder.path(), &["run", "-e", source], "");
    assert!(run(r#"import table t from "tabel.csv"."#).2.contains("did you mean table.csv?"));
    assert!(!run(r#"import table t from "*.json"."#).0 && !run(r#"include "none.kb"."#).0);

    let served = Served::start(&[]);
    let arguments = ["run", "--connect", &served.url, "-e", r#"p(1). export p to "none/p.csv"."#];
    assert!(finish(sorites(folder.path(), &arguments), "").2.contains("create the folder first"));
    assert_eq!(served.run("")["commit"], 0);
}
