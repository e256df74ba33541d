//! TREPAN and RULEX.

use super::{kb, notices, refused, report, rows, show};
use sorites::{Fault, Kb, Options, Value};

/// Rows of five numbers below 100, which have no class.
fn points(kb: &Kb, name: &str, count: u32, seed: u64) {
    let mut random = fastrand::Rng::with_seed(seed);
    kb.run(format!("relation {name}(id, a, b, c, d, e).")).unwrap();
    kb.insert(
        name,
        (0..count).map(|id| [id].into_iter().chain([(); 5].map(|()| random.u32(..100))).collect::<Vec<_>>()),
    )
    .unwrap();
}

fn with_function(body: fn(&[f64]) -> bool) -> Kb {
    let function = move |cells: &[Value]| {
        let numbers: Option<Vec<f64>> = cells.iter().map(Value::as_f64).collect();
        numbers.map(|numbers| body(&numbers).into()).ok_or_else(|| Fault::new("no number"))
    };
    let kb = Kb::in_memory_with(Options::new().function("judge", 5, function)).unwrap();
    points(&kb, "seen", 100, 1);
    points(&kb, "fresh", 400, 2);
    kb.run(
        "relation unseen(id, a, b, c, d, e, class).
        unseen(R, A, B, C, D, E, judge(A, B, C, D, E)) :- fresh(R, A, B, C, D, E).",
    )
    .unwrap();
    kb
}

fn fidelity(kb: &Kb, options: &str) -> f64 {
    kb.run(format!("learn tree from seen using trepan with model: judge, {options}.")).unwrap();
    report(kb, "test tree on unseen.").fidelity.unwrap().share
}

#[test]
fn trepan_finds_the_m_of_n_test_in_a_function() {
    let kb =
        with_function(|x| [x[0] > 50.0, x[1] < 40.0, x[3] > 60.0].iter().filter(|&&met| met).count() >= 2);
    let learned = report(&kb, "learn tree from seen using trepan with model: judge.");
    assert_eq!(learned.tree.len(), 3, "{learned}");
    assert!(learned.tree[1].test.as_ref().unwrap().starts_with("2 of (a: "), "{learned}");
    assert!(report(&kb, "test tree on unseen.").fidelity.unwrap().share > 0.97);
}

#[test]
fn trepan_is_more_faithful_than_a_tree_of_the_rows() {
    let kb = with_function(|x| x.iter().sum::<f64>() > 250.0);
    let plain = fidelity(&kb, "max_rules: 5, sample: 0, max_conditions: 1");
    assert!(fidelity(&kb, "max_rules: 5, sample: 600") > plain + 0.05);
}

#[test]
fn a_tree_is_its_source_and_gives_no_class_where_the_model_gives_none() {
    let data = "relation t(id, size, colour).
        t(N, nullif(N mod 11, 0), nth([red, green, blue, null], N mod 4)) :- N in 1..88.";
    let kb = kb(&format!(
        "{data} m(R, big) :- t(id: R, size: > 6). else m(R, odd) :- t(id: R, colour: null). else m(R, red) :- t(id: R, colour: red)."
    ));
    let learned = report(&kb, "learn tree from t using trepan with model: m, sample: 200.");
    assert_eq!(learned.fidelity.unwrap().agreed, 88);
    let copy = super::kb(&format!("{data} {}", show(&kb, "tree")));
    assert_eq!(rows(&copy, "?- tree(R, C), C != null."), rows(&kb, "?- m(R, C)."));
}

#[test]
fn a_model_that_joins_the_key_is_not_asked_about_made_rows() {
    let kb = kb("relation t(id, x). t(N, N) :- N in 1..20. vip(N) :- N in 15..20.
        m(R, yes) :- t(id: R), vip(R). else m(R, no) :- t(id: R).");
    assert!(notices(&kb, "learn tree from t using trepan with model: m.").contains("more than the cells"));
    assert_eq!(rows(&kb, "?- tree(R, yes)."), "15 16 17 18 19 20");
}

#[test]
fn rulex_reads_the_boxes_that_local_units_found() {
    let kb = kb("relation t(id, x, y, colour, class).
        cell(X * 100 + Y, X, Y, nth([red, green, blue], (X + Y) mod 3)) :- X in 0..14, Y in 0..14.
        inside(R) :- cell(R, 4..9, _, {red, blue}).
        t(R, X, Y, C, yes) :- cell(R, X, Y, C), inside(R). t(R, X, Y, C, no) :- cell(R, X, Y, C), not inside(R).
        learn net from t for class using local_units.");
    let extract = "learn boxes from t for class using rulex with model: net.";
    let learned = report(&kb, extract);
    assert_eq!(super::rules(&learned), ["x: >= 3.5, x: <= 9.5, colour: {blue, red} → yes", " → no"]);
    assert_eq!((learned.accuracy, learned.fidelity.unwrap().share), (1.0, 1.0));

    // A gentle ridge is active only near its centre.
    kb.run("retract net_ridge(1, x, _, _, _). net_ridge(1, x, 7, 1.5, 0.8).").unwrap();
    let edited = report(&kb, extract);
    assert_eq!(rows(&kb, "?- boxes(_R, yes), t(id: _R, x: X)."), "7");
    assert_eq!(edited.fidelity.unwrap().share, 1.0);
}

#[test]
fn what_cannot_be_extracted_is_refused() {
    let kb = kb(
        "relation t(id, x, c). t(N, N, N div 10) :- N in 0..19. learn m from t for c. one(R) :- t(id: R).",
    );
    refused(&kb, "learn r from t for c using trepan.", &["needs a model"]);
    refused(&kb, "learn m from t for c using trepan with model: m.", &["would replace"]);
    refused(&kb, "learn r from t for c using trepan with model: absent.", &["absent"]);
    refused(&kb, "learn r from t for c using trepan with model: one.", &["does not give rows a class"]);
    refused(&kb, "learn r from t for c using trepan with model: m, sample: -1.", &["from 0"]);
    refused(&kb, "learn r from t for c using rulex with model: m.", &["not a network of local units"]);
    refused(&kb, "learn r from t using local_units.", &["predicts a column"]);
    refused(&kb, "learn r from t for c using trepan with model: m. revise r.", &["cannot be revised"]);
}
