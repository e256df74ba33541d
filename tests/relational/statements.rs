use super::{kb, report, rules, trains};
use sorites::{Code, Kb};

const SMALL: &str =
    "has_car(t1, a). has_car(t1, b). has_car(t2, c). has_car(t3, d). has_car(t3, e). has_car(t4, f).
    short(a). shut(a). short(c). shut(c). short(d). shut(e).
    east(t1). east(t2). ~east(t3). ~east(t4).";

#[track_caller]
fn refused(kb: &Kb, source: &str, code: Code, words: &str) {
    let error = kb.run(source).unwrap_err();
    assert!(error.code() == code && error.to_string().contains(words) && error.place().is_some(), "{error}");
}

#[test]
fn eastbound_trains_have_a_short_closed_car() {
    let kb = Kb::in_memory();
    let learned = report(&kb, include_str!("../../examples/trains.kb"));
    assert_eq!(rules(&learned), ["east(A) :- has_car(A, B), closed(B), short(B)."]);
}

#[test]
fn hopeless_cases_say_why_and_store_nothing() {
    let coins: String =
        (0..100).map(|at| format!("{}good(t{at}).", if at * at % 101 < 50 { "" } else { "~" })).collect();
    for (facts, words) in [
        ("relation good(x). p(a).", "no examples"),
        ("~good(a). p(a).", "no examples"),
        ("good(a). ~good(b).", "no background"),
        ("good(a). ~good(b). p(c).", "no background"),
        ("good(a). ~good(b). p(X) :- good(X).", "no background"),
        ("good(a). good(b). p(a). p(b).", "nothing counts against"),
        ("good(a). ~good(b). p(a). p(b).", "better than a guess"),
        (&(trains(100, 5) + &coins), "better than a guess"),
    ] {
        let kb = kb(facts);
        refused(&kb, "learn m from good with effort: 0.1.", Code::CannotLearn, words);
        refused(&kb, "?- m(X).", Code::UnknownRelation, "`m`");
    }
}

#[test]
fn bad_statements_are_refused() {
    let kb = kb(SMALL);
    refused(&kb, "learn m from west.", Code::UnknownRelation, "`west`");
    refused(&kb, "learn m from east with background: [shot].", Code::UnknownRelation, "`shot`");
    refused(&kb, "learn m from east with background: [east].", Code::BadOption, "cannot be background");
    refused(&kb, "learn m from east with seconds: 0.", Code::BadOption, "`seconds`");
    refused(&kb, "learn m from east using id3.", Code::BadOption, "`id3`");
    refused(&kb, "learn short from east.", Code::InUse, "`short`");
}

#[test]
fn learning_again_replaces_a_model_unless_it_was_edited() {
    let kb = kb(SMALL);
    let first = report(&kb, "learn m from east. go(T) :- m(T). learn rival from east.");
    assert_eq!(rules(&report(&kb, "learn rival from east.")), rules(&first));
    assert_eq!(report(&kb, "fast(t1). fast(t2). learn m from east.").rules.len(), 1);
    refused(&kb, "m(T) :- has_car(T, f). learn m from east.", Code::InUse, "edited");
}

#[test]
fn the_report_tells_of_a_closed_world() {
    let kb = kb(&SMALL.replace("~east(t3). ~east(t4).", ""));
    for statement in ["learn m from east.", "test m."] {
        let report = report(&kb, statement);
        assert!(
            report.to_string().contains("count against") && (report.right, report.rows) == (4, 4),
            "{report}"
        );
    }
}

#[test]
fn held_out_examples_test_the_stored_rules() {
    let kb = kb(SMALL);
    kb.run(
        "learn m from east. has_car(t5, x). short(x). shut(x). has_car(t6, y). has_car(t7, x).
        later(t5). later(t6). ~later(t7). ~later(t8).",
    )
    .unwrap();
    let tested = report(&kb, "test m on later.");
    assert_eq!(tested.confusion, [[1, 1], [1, 1]]);
    assert_eq!((tested.rules[0].coverage, tested.rules[0].right), (2, 1));
    assert_eq!(report(&kb, "m(T) :- has_car(T, y). test m on later.").right, 3);
    refused(&kb, "test m on has_car.", Code::CannotLearn, "2 columns");
}

#[test]
fn the_method_can_be_cross_validated() {
    let kb =
        kb(&(trains(60, 6) + "good(T) :- has_car(T, C), short(C).  ~good(T) :- has_car(T, _), not good(T)."));
    let tested = report(&kb, "learn m from good. test m with folds: 3.");
    assert_eq!((tested.right, tested.rows), (60, 60));
}
