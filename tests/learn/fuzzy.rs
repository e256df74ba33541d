//! The fuzzy library beside scikit-fuzzy 0.5.0, whose figures these are, and the method `fuzzy`.

use crate::{kb, refused, report, rows, show};
use sorites::Kb;

const TIPPING: &str = "
    include fuzzy.
    term(V, poor, [falling, 0, 5]) :- V in {food, service}.
    term(V, fair, [triangle, 0, 5, 10]) :- V in {food, service}.
    term(V, good, [rising, 5, 10]) :- V in {food, service}.
    term(tip, low, [triangle, 0, 0, 13]).
    term(tip, medium, [triangle, 0, 13, 25]).
    term(tip, high, [triangle, 13, 25, 25]).
    degree(C, tip, low, D) :- degree(C, food, poor, D) or degree(C, service, poor, D).
    degree(C, tip, medium, D) :- degree(C, service, fair, D).
    degree(C, tip, high, min(Good, 1 - Poor)) :- degree(C, service, good, Good), measured(C, food, poor, Poor).";

#[track_caller]
fn assert_near(kb: &Kb, query: &str, expected: &[f64], tolerance: f64) {
    let found: Vec<(f64, f64)> = kb.ask(query).unwrap().to_vec().unwrap();
    assert_eq!(found.len(), expected.len(), "{query}");
    assert!(found.iter().zip(expected).all(|(a, b)| (a.1 - b).abs() < tolerance), "{query}: {found:?}");
}

#[test]
fn memberships_are_those_of_scikit_fuzzy() {
    let kb = kb("include fuzzy.");
    for (shape, expected) in [
        ("[triangle, 0, 2, 4]", [0.0, 0.5, 0.75, 0.25, 0.0]),
        ("[trapezoid, 0, 2, 3, 8]", [0.0, 0.5, 1.0, 0.9, 0.2]),
        ("[gaussian, 2, 1.5]", [0.135335283, 0.800737403, 0.945959469, 0.60653066, 0.00386592]),
        ("[bell, 1, 2, 3]", [0.5, 1.0, 0.848911917, 0.207697378, 0.001369863]),
        ("[sigmoid, 2, -1.5]", [0.989013057, 0.817574476, 0.320821301, 0.095349465, 0.000552779]),
    ] {
        assert_near(
            &kb,
            &format!("?- X in {{-1, 1, 2.5, 3.5, 7}}, membership({shape}, X, D)."),
            &expected,
            1e-9,
        );
        assert_near(&kb, &format!("?- X in {{-1e300, 1e300}}, membership({shape}, X, D)."), &[0.5; 2], 0.51);
    }
    assert_eq!(rows(&kb, "?- X in 0..3, membership([trapezoid, 1, 1, 2, 2], X, D)."), "0,0 1,1 2,1 3,0");
}

#[test]
fn a_controller_gives_what_scikit_fuzzy_does() {
    let kb = kb(&format!(
        "{TIPPING} meal(1, 6.5, 9.8). meal(2, 1, 2). meal(3, 4, 6). meal(4, 9, 3.3). meal(5, null, null).
         reading(C, food, X) :- meal(C, X, _). reading(C, service, X) :- meal(C, _, X)."
    ));
    assert_near(&kb, "?- centroid(C, tip, X).", &[19.8578, 9.7477, 12.632, 11.9274], 0.005);
    assert_near(&kb, "?- mean_of_maxima(C, tip, X).", &[24.76, 1.3, 12.9, 12.829], 0.13);
    assert_eq!(rows(&kb, "?- best_term(C, tip, T)."), "1,high 2,low 3,medium 4,medium");
}

#[test]
fn singletons_spans_and_narrow_terms_are_weighed_rightly() {
    let kb = kb("include fuzzy.
        term(a, off, [singleton, 0]). term(a, on, [singleton, 10]). degree(1, a, off, 0.2). degree(1, a, on, 0.6).
        term(b, high, [rising, 0, 6]). span(b, 0, 12). degree(2, b, high, 1).
        term(c, pin, [triangle, 1, 2, 3]). term(c, far, [rising, 0, 1e6]). degree(3, c, pin, 0.5).");
    assert_near(&kb, "?- centroid(C, _, X).", &[7.5, (3.0 * 4.0 + 6.0 * 9.0) / 9.0, 2.0], 1e-3);
}

#[test]
fn bad_degrees_and_shapes_are_refused_and_nothing_is_stored() {
    let kb = kb(TIPPING);
    for (bad, words) in [
        ("degree(1, food, poor, 1.5).", "a number from 0 to 1"),
        ("degree(1, food, poor, -0.1).", "a number from 0 to 1"),
        (
            "reading(1, food, 0). degree(C, a, b, 2 * D) :- measured(C, food, poor, D).",
            "a number from 0 to 1",
        ),
        ("degree(9, food, poor, -0.1).", "a number from 0 to 1"),
        ("degree(1, food, poor, high).", "number"),
        ("term(a, b, [triangle, 3, 2, 4]).", "shape_is_known_and_in_order"),
        ("term(a, b, [triangle, 1, 2]).", "shape_is_known_and_in_order"),
        ("term(a, b, [gaussian, 1, 0]).", "shape_is_known_and_in_order"),
        ("term(a, b, [square, 1, 2]).", "shape_is_known_and_in_order"),
        ("term(a, b, []).", "shape_is_known_and_in_order"),
        ("term(a, b, [rising, 1, two]).", "shape_has_numbers"),
        ("term(tip, low, [falling, 1, 2]).", "one_shape"),
        ("reading(1, fod, 3).", "variable_has_terms"),
        ("reading(1, food, 3). reading(1, food, 4).", "one_reading"),
        ("span(tip, 5, 5).", "span_ascends"),
    ] {
        refused(&kb, &format!("reading(9, food, 1). {bad}"), &[words]);
        assert_eq!(rows(&kb, "?- reading(C, _, _)."), "");
    }
}

/// Its class turns on a slanting line, and on a word.
fn slanted(name: &str, seed: u64) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    let row = |id| {
        let (x, y, colour) =
            (random.i32(-100..100), random.i32(-100..100), random.choice(["red", "blue", "null"]).unwrap());
        let class = if colour == "red" { "stop" } else { ["below", "above"][usize::from(x + y > 0)] };
        format!("{name}({id}, {}, {y}, {colour}, {class}).", f64::from(x) / 7.0)
    };
    format!("relation {name}(id, x, y, colour, class). {}", (0..300).map(row).collect::<String>())
}

#[test]
fn learned_rules_follow_a_slanting_border_and_the_printed_ones_agree() {
    let data = slanted("t", 1) + &slanted("fresh", 2);
    let first = kb(&data);
    let learned = report(&first, "learn m from t for class using fuzzy.");
    let tested = report(&kb(&(data + &show(&first, "m"))), "test m.");
    assert_eq!((&learned.confusion, &learned.rules), (&tested.confusion, &tested.rules));
    assert!(report(&first, "test m on fresh.").accuracy > 0.94, "{learned}");
    assert!(report(&first, "test m with folds: 3.").accuracy > 0.9);
    assert_eq!(rows(&first, "?- m_is(_, _, _, D), (D <= 0 or D > 1)."), "");
    let unknown = "relation new(id, x, y, colour). new(1, null, null, null). new(2, 1e300, 1e300, green).";
    first.run(format!("{unknown} apply m to new as v.")).unwrap();
    assert_eq!(rows(&first, "?- v(K, _). "), "1 2");
    refused(&first, "learn m from t for class using fuzzy with terms: 8.", &["from 2 to 7"]);
}

#[test]
fn a_handful_of_rows_is_enough() {
    let kb = kb("relation t(id, x, class). t(1, 1, a). t(2, 2, a). t(3, 8, b). t(4, 9, b).");
    assert_eq!(report(&kb, "learn m from t for class using fuzzy.").right, 4);
    assert_eq!(report(&kb, "t(5, 20, c). t(6, 22, c). revise m.").right, 6);
}
