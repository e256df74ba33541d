use super::{Shell, run};

#[test]
fn an_error_shows_its_code_line_and_help_on_unbroken_lines() {
    let name =
        "a_relation_with_a_name_so_long_that_any_wrapping_of_the_message_would_have_to_break_it_somewhere";
    let finished = run(&format!("{name}(1).\n\n  ?- {name}s(X)."), &[]);
    let finished = finished.says(1, &["E201", "<stdin>:3:6", &format!("did you mean `{name}`?")]);
    assert!(!finished.stderr.contains('\u{1b}'));
}

#[test]
fn a_huge_line_is_shown_only_around_the_fault() {
    let facts = "p(zoë). ".repeat(20_000);
    let finished =
        run(&format!("{facts}?- typo(X). {facts}"), &[]).says(1, &["<stdin>:1:160004", "?- typo(X)."]);
    assert!(finished.stderr.len() < 1_000, "{}", finished.stderr);
}

#[test]
fn quoted_source_cannot_drive_the_terminal() {
    let finished = run("?- \"\u{1b}[2J\u{9b}\u{202e}\"(X). % \u{7}", &[]).says(1, &["E201"]);
    assert!(!finished.stderr.contains(['\u{1b}', '\u{9b}', '\u{202e}', '\u{7}']), "{finished:?}");
}

#[test]
fn faults_at_the_edges_of_the_text_have_a_place() {
    for program in ["p(", "p(1)\n", "p(1)\r\n\r\n", "\"", "/*", ".", "p(1).\rp(1, 2).", "p(1,\n\n\n\t2 3)."] {
        let finished = run(program, &[]).says(1, &["<stdin>:"]);
        assert!(!finished.stderr.contains("Failed"), "{finished:?}");
    }
}

#[test]
fn warnings_do_not_stop_a_run_or_flood_it() {
    let rules: String = (0..100).map(|number| format!("q{number}(X) :- p(X, Unused).\n")).collect();
    let finished = run(&format!("p(1, 2). {rules} ?- q7(1)."), &[]).says(0, &["W901", "75 more warnings"]);
    assert_eq!(finished.stdout, "true\n");
}

#[test]
fn a_reload_tells_what_it_removed() {
    let shell = Shell::with(&[("e.tsv", "1\n2\n")]);
    let program = r#"import facts e from "e.tsv". f(1). export f to "e.tsv". import facts e from "e.tsv"."#;
    shell.pipe(program, &["run"]).says(0, &["reloaded e.tsv: removed 1 fact (e(2))"]);
}

#[test]
fn a_data_file_that_is_run_gets_the_statement_that_imports_it() {
    let shell = Shell::with(&[("loans.csv", "id,amount\n1,20\n"), ("family.facts", "parent(ann, bob).")]);
    shell.pipe("", &["run", "loans.csv"]).says(1, &["E101", r#"import table NAME from "loans.csv"."#]);
    shell.pipe("?- parent(ann, bob).", &["run", "family.facts", "-"]).says(0, &[]);
}

#[test]
fn completions_and_the_man_page_know_every_command() {
    let shell = Shell::with(&[]);
    let (completions, page) = (shell.call(&["completions", "bash"]).stdout, shell.call(&["man"]).stdout);
    assert!(completions.contains("--token-file") && completions.contains("--salvage"));
    assert!(page.contains(".TH sorites") && page.contains("SORITES SERVE") && page.contains("token\\-file"));
}
