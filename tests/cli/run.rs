use super::{Shell, run};
use std::io::{BufRead, BufReader};
use std::process::Stdio;

const ENDLESS: &str = "?- N = count { X in 1..1000000, Y in 1..1000000, X * Y mod 7 = 9 }.";

#[test]
fn files_run_in_order_and_then_the_text() {
    let shell = Shell::with(&[("a.kb", "p(1)."), ("b.kb", "q(X * 2) :- p(X).")]);
    let finished = shell.pipe("p(2).", &["run", "-e", "?- q(X).", "a.kb", "-", "b.kb", "--format", "tsv"]);
    assert_eq!((finished.stdout.as_str(), finished.stderr.as_str()), ("X\n2\n4\n", ""));
    assert_eq!(std::fs::read_dir(shell.0.path()).unwrap().count(), 2);
}

#[test]
fn a_run_without_a_result_or_a_store_says_so() {
    run("p(1).", &[]).says(0, &["nothing was kept"]);
    assert_eq!(run(r#"p(1). export p to "p.tsv"."#, &[]).stderr, "");
}

#[test]
fn a_wrong_call_is_status_2_and_a_refusal_status_1() {
    for call in ["--format xml", "--threads 0", "--timeout soon", "--max-memory 12", "--set x", "--what"] {
        let options: Vec<_> = call.split(' ').collect();
        run("", &options).says(2, &[options[0]]);
    }
    Shell::with(&[]).call(&["run", "absent.kb"]).says(1, &["E501", "absent.kb"]);
    assert_eq!(run("p(1). ?- p(X). p(", &[]).says(1, &["E101"]).stdout, "");
}

#[test]
fn set_gives_a_literal_or_else_the_text_as_it_is() {
    let cases = [
        ("7", "7"),
        ("-2.5", "-2.5"),
        ("true", "true"),
        ("null", "null"),
        ("[1, a]", r#"[1,"a"]"#),
        ("'7'", r#""7""#),
        ("007", r#""007""#),
        ("", r#""""#),
        ("5% off=x", r#""5% off=x""#),
        ("[1 + 1]", r#""[1 + 1]""#),
        ("'a'. p(1)", r#""'a'. p(1)""#),
    ];
    for (given, expected) in cases {
        let output = run("?- X = $x.", &["--format", "json", "--set", &format!("x={given}")]).output();
        let rows = &serde_json::from_str::<serde_json::Value>(&output).unwrap()["rows"];
        assert_eq!(rows[0][0].to_string(), expected);
    }
}

#[test]
fn limits_stop_a_statement() {
    run(ENDLESS, &["--timeout", "50ms"]).says(1, &["E402"]);
    run("n(0). @up n(X + 1) :- n(X). ?- n(X).", &["--max-rounds", "100"]).says(1, &["E404", "@up"]);
    run("?- X in 1..100000, Y in 1..100000, Z = [X, Y].", &["--max-memory", "64M"]).says(1, &["E401"]);
}

#[test]
fn verify_and_profile_leave_the_answers_alone() {
    let program = "e(1, 2). e(2, 3). p(X, Y) :- e(X, Y). @step p(X, Z) :- p(X, Y), e(Y, Z). ?- p(X, Y) order by Y desc limit 2.";
    let finished = run(program, &["--verify", "--profile", "--threads", "2"]).says(0, &["@step", " ms"]);
    assert_eq!(finished.stdout, run(program, &[]).output());
}

#[test]
fn a_closed_pipe_is_quiet_and_loses_no_later_change() {
    let program = format!(r#"?- X in 1..100000. {ENDLESS} p(1). export p to "p.tsv"."#);
    let shell = Shell::with(&[("a.kb", &program)]);
    let mut child =
        shell.command(&["run", "a.kb"]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    BufReader::new(child.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr.as_slice()), (Some(0), &b""[..]));
    assert_eq!(shell.read("p.tsv").as_deref(), Some("1\n"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error() {
    let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
    let shell = Shell::with(&[]);
    let output = shell.command(&["run", "-e", "?- X = 1."]).stdout(full).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("standard output"));
}

#[cfg(unix)]
#[test]
fn ctrl_c_stops_the_run_and_takes_back_its_exports() {
    let program = format!(r#"p(1). export p to "p.tsv". ?- p(1). {ENDLESS}"#);
    let shell = Shell::with(&[("a.kb", &program)]);
    let mut child =
        shell.command(&["run", "a.kb"]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    std::process::Command::new("sh").arg("-c").arg(format!("kill -INT {}", child.id())).status().unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("E403"));
    assert_eq!(shell.read("p.tsv"), None);
}

#[test]
fn source_may_have_a_byte_order_mark_but_must_be_text() {
    let utf16: Vec<u8> = "\u{feff}?- X = zoë.".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in ["\u{feff}?- X = zoë.".as_bytes(), &utf16] {
        assert_eq!(Shell::with(&[]).pipe(bytes, &["run", "--format", "csv"]).output(), "X\nzoë\n");
    }
    Shell::with(&[]).pipe(&b"p(a).\np(\xff)."[..], &["run"]).says(1, &["E503", "line 2"]);
}
