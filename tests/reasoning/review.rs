//! What a check says of a knowledge base as a whole.

use sorites::{Code, Kb, Outcome, Script};

fn check(program: &str) -> Vec<Code> {
    let mut outcomes = Vec::new();
    let error = Kb::in_memory().snapshot().check([Script::text(program)], &mut outcomes).err();
    let warning = |outcome| if let Outcome::Warning(warning) = outcome { Some(warning) } else { None };
    outcomes.into_iter().filter_map(warning).chain(error).map(|it| it.code()).collect()
}

fn check_rules(rules: &str) -> Vec<Code> {
    check(&format!("relation e(a, b). relation n(a). {rules}"))
}

#[test]
fn rules_that_never_fire_are_reported() {
    let idle = [
        "e(X, Y), n(Y), not e(X, _)",
        "n(X), ~n(X)",
        "n(X), X > 5, 3 > X",
        "n(X), X = a, X != a",
        "n(X), X < X",
        "p(Y), e(Y, X)",
    ];
    for body in idle {
        assert_eq!(check_rules(&format!("p(X) :- {body}.")), [Code::NeverFires], "{body}");
    }
    for body in
        ["n(X), X >= 3, X <= 3", "n(X), X > 1, X < 2", "e(X, _), not e(Y, Y)", "n(X), (X < X or X > 1)"]
    {
        assert_eq!(check_rules(&format!("p(X) :- {body}.")), [], "{body}");
    }
}

#[test]
fn subsumed_rules_are_reported() {
    let pair = |one, other| check_rules(&format!("p(X) :- {one}. p(X) :- {other}."));
    assert_eq!(pair("e(X, Y), n(Y)", "e(X, _)"), [Code::Subsumed]);
    assert_eq!(pair("n(X), X > 10", "n(X), X >= 18"), [Code::Subsumed]);
    assert_eq!(pair("n(X), e(X, X)", "e(X, X), n(X)"), [Code::Subsumed]);
    assert_eq!(pair("n(X), X > 10", "n(X), X < 18"), []);
    assert_eq!(pair("n(X), not e(X, _)", "n(X), e(_, X), not e(X, X)"), []);
    assert_eq!(pair("e(X, X)", "e(X, Y), n(Y)"), []);
}

#[test]
fn laws_that_contradict_each_other_by_cases_are_a_fault() {
    let laws = "p(X) => a(X) or b(X). p(X) => (a(X) <=> b(X)). ~(a(X) and b(X)).";
    assert_eq!(check(laws), []);
    assert_eq!(check(&format!("{laws} p(1).")), [Code::Contradiction]);
    assert_eq!(check(&format!("{laws} p(1). retract p(_).")), []);
}
