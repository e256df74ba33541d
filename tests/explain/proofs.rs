//! Proofs that are deep, wide or part of something huge.

use crate::{kb_of, why, why_not};
use sorites::{Code, ConditionKind, Kb, Options, Script};

const CLOSURES: [&str; 3] = ["path(X, Y), edge(Y, Z)", "edge(X, Y), path(Y, Z)", "path(X, Y), path(Y, Z)"];

#[test]
fn a_deep_proof_needs_no_deep_stack_and_prints_in_linear_space() {
    let deep = || {
        let kb = kb_of("n(0). n(X + 1) :- n(X), X < 5000.");
        let proof = why(&kb, "n(5000)").unwrap();
        assert_eq!((proof.height(), proof.steps.len()), (5000, 5001));
        let text = proof.to_string();
        assert!(text.lines().count() < 4 * 5000 && text.lines().all(|line| line.chars().count() < 80));
        assert_eq!(proof.to_dot().matches(" -> ").count(), 3 * 5000);
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(deep).unwrap().join().unwrap();
}

#[test]
fn a_proof_does_not_need_the_whole_closure() {
    for (closure, height) in CLOSURES.into_iter().zip([11, 11, 5]) {
        let kb = Kb::in_memory_with(Options::new().profile(true)).unwrap();
        kb.insert("edge", (0..20_000).map(|from| (from, from + 1))).unwrap();
        kb.run(format!("path(X, Y) :- edge(X, Y).  path(X, Z) :- {closure}.")).unwrap();
        assert_eq!(why(&kb, "path(19989, 20000)").unwrap().height(), height);
        assert_eq!(why(&kb, "path(1, 12)").unwrap().height(), height);
        assert!(why_not(&kb, "path(19999, 19990)").unwrap().to_string().contains("edge(19999, 19990)"));
        let derived: u64 = kb.monitor().take_profile().iter().map(|rule| rule.facts).sum();
        assert!(derived < 20_000_000, "{derived} of the 200 million facts were derived");
    }
}

#[test]
fn a_proof_that_doubles_at_each_step_shows_each_fact_once() {
    let kb = kb_of("a(0). b(0). a(N + 1) :- a(N), b(N), N < 60.  b(N + 1) :- a(N), b(N), N < 60.");
    let proof = why(&kb, "a(60)").unwrap();
    assert_eq!(proof.steps.len(), 121);
    assert_eq!(proof.to_string().matches("% @").count(), 119);
}

#[test]
fn a_product_of_matches_is_never_listed() {
    let kb = kb_of("n(X) :- X in 1..2000.  some :- n(_), n(_), n(_), n(_).  none :- n(_), n(_), n(_), n(0).");
    assert_eq!(why(&kb, "some").unwrap().steps[0].fact, "n(1)");
    assert_eq!(why_not(&kb, "none").unwrap().missing[1].fact, "n(0)");
}

#[test]
fn best_values_that_only_support_each_other_rest_on_a_beaten_one() {
    let kb = kb_of("s(5). d(a, min(D)) :- s(D). d(b, min(1)) :- d(a, _). d(a, min(D)) :- d(b, D).");
    let proof = why(&kb, "d(a, 1)").unwrap();
    let facts: Vec<&str> = proof.steps.iter().map(|step| step.fact.as_str()).collect();
    assert_eq!(facts, ["s(5)", "d(a, 5)", "d(b, 1)", "d(a, 1)"]);
    assert_eq!(proof.steps[1].given[0].kind, ConditionKind::Beaten);
}

#[test]
fn the_nearest_miss_has_the_fewest_failing_parts() {
    let kb = kb_of("a(x, 1). a(x, 2). b(1). c(2). d(2).  p(X) :- a(X, Y), b(Y), c(Y), d(Y).");
    let report = why_not(&kb, "p(x)").unwrap();
    let failed: Vec<&str> = report.missing[0].rules[0].failed().map(|check| check.part.as_str()).collect();
    assert_eq!(failed, ["b(2)"]);
}

#[test]
fn text_stays_text_in_a_graph() {
    let kb = Kb::in_memory();
    kb.run(Script::text("said($what). heard(X) :- said(X).").set("what", "\"]; x -> y \\N &lt;\n")).unwrap();
    let dot = why(&kb, "heard(_)").unwrap().to_dot();
    assert!(dot.contains(r#"[label="said(\"\\\"]; x -> y \\\\N &amp;lt;\\n\")\nstated", "#), "{dot}");
}

#[test]
fn what_cannot_be_explained_is_refused() {
    let kb = kb_of("p(1, 1). q(X) :- p(X, _).");
    for (question, code) in [
        ("why q(2).", Code::NoProof),
        ("why not q(_).", Code::NoProof),
        ("why not p(> 3, 1).", Code::NoProof),
        ("why is_number(1).", Code::NoProof),
        ("why r(1).", Code::UnknownRelation),
        ("why not q(1, 2).", Code::WrongArity),
        ("why 1 < 2.", Code::Misplaced),
        ("why q($who).", Code::BadParameter),
    ] {
        assert_eq!(kb.run(question).unwrap_err().code(), code, "{question}");
    }
}
