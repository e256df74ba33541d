//! KBANN and EITHER.

#[path = "../../benches/refining/damage.rs"]
mod damage;

use crate::{kb, refused, report, rows, show};
use sorites::{Kb, Script};

const METHODS: [&str; 2] = ["either", "kbann"];
/// Every combination of its cells.
const GRID: &str = "relation cells(id, size, colour, wet).
    cells([S, C, W], S, C, W) :- S in [1, 2, 3, 4, 5, 6, null], C in [red, green, blue, null], W in [true, false].
    relation t(id, size, colour, wet, class).
    t(R, S, C, W, Class) :- cells(R, S, C, W), truth(R, Class).";

#[test]
fn refinement_beats_the_damaged_theory_and_learning_from_nothing() {
    let stores: Vec<Kb> = (1..=3).map(|seed| damage::damaged(seed, 3, 0.0, 300).unwrap()).collect();
    let total = |method| stores.iter().map(|kb| damage::accuracy(kb, method).unwrap()).sum::<f64>();
    let others = [None, Some("id3"), Some("network")].map(total);
    for method in ["either with theory: theory", "kbann with theory: theory"] {
        let refined = total(Some(method));
        assert!(others.iter().all(|other| refined > other + 0.1), "{method}: {refined} against {others:?}");
    }
}

#[test]
fn a_theory_that_is_right_is_read_as_the_engine_runs_it_and_left_alone() {
    let bodies = [
        "cells(id: R, size: 2..4, colour: != red)",
        "cells(R, S, C, _), C != red, 3 < S",
        "cells(id: R), not cells(id: R, size: > 2, wet: true)",
        "cells(id: R, colour: {red, blue}) or cells(id: R, size: null)",
        "cells(id: R, size: S, colour: != null), not (S in {1, 2} or grade(R, high))",
        "grade(level: low, id: R), not grade(R, none), not marked(R)",
    ];
    for (body, method) in bodies.iter().flat_map(|body| METHODS.map(|method| (body, method))) {
        let kb = kb(&format!(
            "{GRID} relation grade(id, level). marked([1, red, true]). marked([2, red, true]).
            grade(R, high) :- cells(id: R, size: >= 5). grade(R, low) :- cells(id: R, size: < 3).
            truth(R, in_it) :- {body}. else truth(R, out) :- cells(id: R)."
        ));
        let learned = report(&kb, &format!("learn m from t for class using {method} with theory: truth."));
        assert_eq!(learned.notes, ["the theory was right on 56 of 56 rows"], "{body}");
        assert_eq!(learned.right, 56, "{body}");
    }
}

#[test]
fn several_classes_are_refined_and_one_without_rules_gets_some() {
    for method in METHODS {
        let kb = kb(&format!(
            "{GRID} truth(R, a) :- cells(id: R, size: > 4). else truth(R, b) :- cells(id: R, wet: true).
            else truth(R, c) :- cells(id: R, colour: red). else truth(R, d) :- cells(id: R).
            guess(R, a) :- t(id: R, size: > 3). else guess(R, b) :- t(id: R, wet: true, colour: blue).
            else guess(R, d) :- t(id: R)."
        ));
        let learned = report(&kb, &format!("learn m from t for class using {method} with theory: guess."));
        assert_eq!(learned.right, 56, "{method}: {learned}");
    }
}

#[test]
fn a_row_that_the_theory_gives_no_class_is_not_counted_as_right() {
    let cases = [
        ("p(R) :- t(id: R, size: > 6). t(N, N, yes) :- N in 1..10.", "p(Row)", 4),
        (
            "p(R, low) :- t(id: R, size: <= 5). p(R, high) :- t(id: R, size: > 8).
            t(N, N, low) :- N in 1..5. t(N, N, high) :- N in 6..10.",
            "p(Row, high)",
            7,
        ),
    ];
    for ((source, head, right), method) in cases.into_iter().flat_map(|case| METHODS.map(|it| (case, it))) {
        let kb = kb(&format!("relation t(id, size, class). {source}"));
        let learned = report(&kb, &format!("learn m from t for class using {method} with theory: p."));
        let before = format!("the theory was right on {right} of 10 rows");
        assert_eq!(learned.notes, [format!("+ else {head} :- t(id: Row)."), before]);
        assert_eq!(learned.right, 10);
    }
}

#[test]
fn a_tighter_bound_takes_the_place_of_the_old_one() {
    for method in METHODS {
        let kb =
            kb("relation t(id, x, class). t(N, 2 * N, N div 6) :- N in 1..10. p(R) :- t(id: R, x: > 4).");
        let learned = report(&kb, &format!("learn m from t for class using {method} with theory: p."));
        assert_eq!(learned.notes[1], "+ p(Row) :- t(id: Row, x: > 10).", "{method}");
    }
}

#[test]
fn a_repair_may_use_a_concept_of_the_background() {
    let kb = kb(&format!(
        "{GRID} odd(R) :- cells(id: R, size: {{1, 3, 5}}). guess(R) :- cells(id: R, wet: true).
        truth(R, yes) :- guess(R), odd(R). else truth(R, no) :- cells(id: R)."
    ));
    let learned = report(&kb, "learn m from t for class using either with theory: guess, background: odd.");
    assert_eq!(learned.notes[1], "+ guess(Row) :- t(id: Row, wet: true), odd(Row).");
}

#[test]
fn the_promoter_theory_is_softened_into_a_model_that_stands_alone() {
    let load = |file: &str, statement: &str| {
        let (kb, file) = (Kb::in_memory(), format!("{}/examples/data/{file}", env!("CARGO_MANIFEST_DIR")));
        kb.run(Script::text(statement).set("file", file)).unwrap();
        kb
    };
    let kb = load("promoters.kb", "include $file.");
    let learned = report(&kb, "learn m from dna for kind using kbann with theory: promoter.");
    assert_eq!(learned.notes.last().unwrap(), "the theory was right on 53 of 106 rows");
    assert!(learned.right >= 100 && learned.notes.iter().any(|line| line.contains(" of (")), "{learned}");
    let other = load("promoters.csv", "import table dna from $file.");
    other.run(show(&kb, "m")).unwrap();
    assert_eq!(rows(&other, "?- m(R, C)."), rows(&kb, "?- m(R, C)."));
}

#[test]
fn a_refined_model_is_cross_validated_and_revised_from_its_theory() {
    let kb = kb("relation t(id, size, class). t(N, N, big) :- N in 21..40. t(N, N, small) :- N in 1..10.
        big(R) :- t(id: R, size: > 30). learn m from t for class using either with theory: big.");
    assert!(report(&kb, "test m with folds: 3.").right >= 28);
    assert_eq!(report(&kb, "t(N, N, small) :- N in 60..65. revise m.").right, 36);
}

#[test]
fn what_cannot_be_mapped_is_refused_with_the_rule_and_the_reason() {
    let kb = kb("relation t(id, a, b, class). t(1, 1, 2, yes). t(2, 3, 1, no). next(1, 2).");
    let cases = [
        ("@bad p(R) :- q(S), next(R, S). q(R) :- t(id: R, a: 1). @loop q(R) :- p(R).", "@loop", "p → q → p"),
        ("@bad p(R) :- t(id: R), count { next(R, _) } > 0.", "@bad", "aggregate"),
        ("p(R) :- q(R, 3). @bad q(R, sum(A)) :- t(id: R, a: A).", "@bad", "aggregate"),
        ("@bad p(R) :- t(id: R, a: A, b: B), A < B.", "@bad", "`A < B`"),
        ("@bad p(R) :- t(id: R, a: A, b: A).", "@bad", "joins two columns"),
        ("@bad p(R) :- t(id: R), t(id: _, a: 1).", "@bad", "one row"),
        ("@bad p(R) :- t(id: R, class: yes).", "@bad", "reads the class"),
        ("@bad p(R, A) :- t(id: R, a: A).", "@bad", "its head"),
        ("p(R) :- q(R, x). @bad else q(R, x) :- t(id: R).", "@bad", "`else`"),
        ("p(1). @bad p(R) :- t(id: R, a: 1).", "@bad", "stated facts"),
        ("@bad t(R, 1, _B, _C) => p(R).", "@bad", "law"),
        ("p(R) :- t(id: R, a: > low).", "`a`", "different kinds"),
        ("p(1).", "`p`", "no rules"),
    ];
    for ((theory, rule, reason), method) in cases.into_iter().zip(METHODS.iter().cycle()) {
        refused(
            &kb,
            &format!("{theory} learn m from t for class using {method} with theory: p."),
            &[rule, reason],
        );
    }
    refused(&kb, "learn m from t for class using kbann.", &["needs a theory"]);
    refused(
        &kb,
        "p(R) :- t(id: R). learn m from t for b using either with theory: p, class: 7.",
        &["no row has"],
    );
}
