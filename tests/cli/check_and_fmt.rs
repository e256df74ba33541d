use super::Shell;

fn check(program: &str) -> super::Finished {
    let shell = Shell::with(&[("a.kb", program), ("t.csv", "name,age\nann,31\n")]);
    let finished = shell.call(&["check", "a.kb"]);
    assert_eq!((finished.stdout.as_str(), shell.read("out.csv")), ("", None));
    finished
}

#[test]
fn check_derives_and_writes_nothing() {
    let program = r#"n(0). n(X + 1) :- n(X). ?- n(X), Y = 1 / X, X < $cap. export n to "out.csv".
                     import table again from "out.csv". ?- again(row: R). show n. seen($who)."#;
    assert_eq!(check(program).says(0, &[]).stderr, "");
}

#[test]
fn check_reports_many_faults_at_once() {
    let program = r#"import table t from "t.csv". ?- t(nmae: N). p(X, Y) :- t(X, _, _). ?- t(_). w(X) :- t(X, _, _), not w(X)."#;
    check(program).says(1, &["E203", "E205", "E204", "E206"]);
}

#[test]
fn check_tells_a_typo_from_a_relation_that_comes_from_elsewhere() {
    check("blocked(ann). ok(U) :- U = bob, not bloked(U).").says(1, &["E201", "blocked"]);
    check("path(X, Y) :- edge(X, Y).").says(0, &["W905", "edge"]);
    let shell = Shell::with(&[("rules.kb", "path(X, Y) :- edge(X, Y)."), ("facts.kb", "edge(1, 2).")]);
    assert_eq!(shell.call(&["check", "rules.kb", "facts.kb"]).says(0, &[]).stderr, "");
}

#[test]
fn fmt_rewrites_only_what_it_can_read() {
    let (messy, tidy) = ("p( 1,2 ) . % why\n", "p(1, 2).");
    let shell = Shell::with(&[("a.kb", messy), ("bad.kb", "p(")]);
    shell.call(&["fmt", "--check", "a.kb"]).says(1, &["a.kb is not formatted"]);
    assert_eq!(shell.read("a.kb").unwrap(), messy);

    shell.call(&["fmt", "bad.kb", "a.kb"]).says(1, &["bad.kb"]);
    let formatted = shell.read("a.kb").unwrap();
    assert!(formatted.starts_with(tidy) && formatted.ends_with("% why\n"), "{formatted}");
    assert_eq!(shell.read("bad.kb").unwrap(), "p(");
    assert_eq!(shell.pipe(messy, &["fmt", "-"]).output(), formatted);
    shell.call(&["fmt", "--check", "a.kb"]).says(0, &[]);
}
