use super::run;

const PROGRAM: &str = r#"p("Ann, Lee", 2.5). p("7", null). ?- p(Name, N). ?- p("7", _). ?- p(X, 0)."#;

#[test]
fn every_format_shows_rows_truths_and_empty_answers() {
    let table =
        "Name         N\n────────  ────\n\"7\"       null\nAnn, Lee   2.5\n2 rows\n\ntrue\n\nno rows\n";
    assert_eq!(run(PROGRAM, &[]).output(), table);
    assert_eq!(
        run(PROGRAM, &["--format", "tsv"]).output().replace('"', ""),
        "Name\tN\n7\t\nAnn, Lee\t2.5\n\ntrue\n\nX\n"
    );
    assert!(run(PROGRAM, &["--format", "csv"]).output().ends_with("\"Ann, Lee\",2.5\n\ntrue\n\nX\n"));

    let lines = run(&format!("{PROGRAM} show p. show."), &["--format", "json"]).output();
    let results: Vec<serde_json::Value> =
        lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let expected = serde_json::json!([
        {"kind": "answers", "columns": ["Name", "N"], "rows": [["7", null], ["Ann, Lee", 2.5]]},
        {"kind": "answers", "columns": [], "rows": [[]]},
        {"kind": "answers", "columns": ["X"], "rows": []},
        {"kind": "source", "text": "p(\"7\", null).\np(\"Ann, Lee\", 2.5).\n"},
        {"kind": "report", "relations": [{"name": "p", "arity": 2, "columns": [], "facts": 2, "rules": 0}]},
    ]);
    assert_eq!(serde_json::Value::from(results), expected);
}

#[test]
fn tables_align_wide_characters_and_disarm_control_characters() {
    let output = run(
        r#"p("東京", a). p("e\u{301}", b). p("\u{1b}[2J\n", c). p("\u{202e}x", d). ?- p(X, Y) order by Y."#,
        &[],
    )
    .output();
    let expected =
        ["東京           a", "e\u{301}              b", r#""\u{1b}[2J\n"  c"#, r#""\u{202e}x"    d"#];
    assert_eq!(output.lines().skip(2).take(4).collect::<Vec<_>>(), expected);
}

#[test]
fn a_pipe_gets_every_row_and_whole_cells() {
    let long = "x".repeat(5_000);
    let output = run(&format!("p(0, {long}). p(N, y) :- N in 1..1500. ?- p(N, Text)."), &[]).output();
    assert!(output.contains(&long) && output.ends_with("1500  y\n1,501 rows\n"));
}

#[test]
fn what_show_prints_runs_to_the_same_relation() {
    let shown = run(
        r#"relation p(a: text, b). p("x y", 1). p(X, 2) :- X in {u, v}. "begin". show p. show "begin"."#,
        &[],
    )
    .output();
    assert_eq!(
        run(&format!(r#"{shown} ?- p(a: A, b: B), "begin"."#), &["--format", "tsv"]).output(),
        "A\tB\nu\t2\nv\t2\nx y\t1\n"
    );
}
