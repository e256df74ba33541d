use crate::{holds, kb, refused, rows};
use fastrand::Rng;
use sorites::Code;

#[test]
fn explanations_are_the_minimal_sets_among_all() {
    const CAUSES: [&str; 4] = ["a(1)", "a(2)", "b(1)", "b(2)"];
    for seed in 0..40 {
        let rng = &mut Rng::with_seed(seed);
        let mut program = String::from("relation a(x). relation b(x). n(1). n(2). ");
        let mut parts = vec!["a(X)", "b(X)", "a(1)", "b(2)", "not a(X)", "count { n(Y), b(Y) } > 1"];
        for (head, later) in [
            ("c(X)", ["c(X)", "not c(X)"]),
            ("d(X)", ["d(X)", "not d(2)"]),
            ("goal", ["a(2)"; 2]),
            ("", ["b(1)"; 2]),
        ] {
            for _ in 0..if head.is_empty() { rng.usize(..2) } else { 2 } {
                let mut part = || parts[rng.usize(..parts.len())];
                program += &format!(
                    "{head} :- n(X), {}, {}, {}.\n",
                    part(),
                    part(),
                    if head.is_empty() { "a(X)" } else { "true" }
                );
            }
            parts.extend(later);
        }
        let kb = kb(&program);
        let facts = |set: usize| (0..4).filter(move |at| set >> at & 1 == 1).map(|at| CAUSES[at]);
        let explains = |&set: &usize| {
            let facts: String = facts(set).map(|fact| format!("{fact}. ")).collect();
            kb.ask(format!("begin. begin. {facts} commit. ?- goal. rollback."))
                .is_ok_and(|rows| !rows.is_empty())
        };
        let all: Vec<usize> = (0..16).filter(explains).collect();
        let minimal = all.iter().filter(|&&set| all.iter().all(|&other| other == set || other & !set != 0));
        let mut expected: Vec<Vec<&str>> = minimal.map(|&set| facts(set).collect()).collect();
        expected.sort_by_key(|set| (set.len(), set.clone()));
        let found = kb.ask("abduce goal from a, b.").unwrap();
        let found: Vec<_> = found.to_vec::<(Vec<&str>,)>().unwrap().into_iter().map(|row| row.0).collect();
        assert_eq!(found, expected, "{program}");
    }
}

#[test]
fn a_recorded_symptom_is_explained_within_the_laws() {
    let kb = kb("rained(X) => wet(X). hose(X) => wet(X). wet(lawn). wet(shed). ~rained(shed). dry(path).
        hose(X), dry(X) => a or b. ~(a and c). ~(b and c). a => c. b => c.");
    assert_eq!(rows(&kb, "abduce wet(lawn) from rained, hose."), r#"["hose(lawn)"]; ["rained(lawn)"]"#);
    assert_eq!(rows(&kb, "abduce wet(shed) from rained, hose."), r#"["hose(shed)"]"#);
    assert_eq!(rows(&kb, "abduce wet(path) from hose."), "");
    assert_eq!(rows(&kb, "abduce ~hose(bed) from ~wet."), r#"["~wet(bed)"]"#);
    assert!(holds(&kb, "wet(lawn), not rained(_)"));
    refused(&kb, "abduce wet(lawn) from raind.", Code::UnknownRelation, &["rained"]);
}

#[test]
fn open_variables_range_over_their_columns() {
    let kb = kb("link(b, c). path(X, Y) :- link(X, Y). path(X, Z) :- link(X, Y), path(Y, Z).");
    assert_eq!(rows(&kb, "abduce path(a, c) from link."), r#"["link(a, b)"]; ["link(a, c)"]"#);
    assert_eq!(rows(&kb, "abduce path(b, c) from link."), "[]");
}
