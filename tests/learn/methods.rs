//! What all methods have in common.

use crate::scoring::DAYS;
use crate::{kb, notices, refused};
use sorites::Kb;

#[test]
fn a_misspelt_method_gets_the_nearest_of_all() {
    let kb = kb(DAYS);
    for (wrong, meant) in
        [("bayse", "bayes"), ("talkmin", "talkmine"), ("kban", "kbann"), ("comon", "common")]
    {
        for class in ["", "for play"] {
            refused(&kb, &format!("learn m from day {class} using {wrong}."), &[&format!("mean `{meant}`")]);
        }
    }
    for method in ["list", "holographic", "version_space", "formula"] {
        refused(&kb, &format!("learn m from day using {method}."), &["predicts a column", "`for outcome`"]);
    }
    for method in ["paths", "talkmine", "common"] {
        refused(&kb, &format!("learn m from day for play using {method}."), &["leave out `for`"]);
    }
}

#[test]
fn a_column_that_looks_like_an_id_can_be_kept() {
    let kb = kb("relation t(row, case_id, size, class). t(N, N, N mod 2, N mod 2) :- N in 1..24.
        guess(R, 1) :- t(row: R, size: 1). else guess(R, 0) :- t(row: R).");
    for recipe in [
        "using bayes with",
        "for class using network with epochs: 5,",
        "for class using local_units with",
        "for class using trepan with model: guess, sample: 0,",
        "for class using either with theory: guess,",
    ] {
        let told = notices(&kb, &format!("learn m from t {recipe} numeric: [case_id]. drop m."));
        assert!(!told.contains("case_id"), "{recipe}: {told}");
    }
}

#[test]
fn a_check_knows_the_parts_of_each_model() {
    for (method, parts) in [
        ("boost", "m_vote(R, _, _, _), m_score(R, _, _)"),
        ("fuzzy", "m_is(R, _, _, _), m_vote(R, _, _, _), v_score(R, _, _)"),
        ("rough", "m_cell(R, _)"),
        ("network", "m_score(R, _, _), m_input(R, I, _), m_input_weight(input: I), m_scale(low: _)"),
    ] {
        let program = |parts: &str| {
            format!(
                "{DAYS} learn m from day for play using {method}. apply m to day as v. test m. revise m.
                 consult m for 1. ?- v(R, _), {parts}."
            )
        };
        let check = |source: String| Kb::in_memory().snapshot().check([source.into()], &mut Vec::new());
        check(program(parts)).unwrap();
        assert!(check(program("m_part(R)")).is_err(), "{method}");
    }
}

#[test]
fn the_help_names_every_method() {
    let error = kb(DAYS).run("learn m from day using zzzzzzzzzzzz.").unwrap_err();
    let (methods, help) = (error.help().unwrap(), include_str!("../../src/cli/repl/help.txt"));
    let topic = help.split("\n# ").find(|topic| topic.starts_with("learn,")).unwrap();
    let words = Vec::from_iter(topic.split([' ', ',', '\n']));
    assert!(methods.contains("`talkmine`"), "{methods}");
    methods.split('`').skip(1).step_by(2).for_each(|name| assert!(words.contains(&name), "{name}"));
}
