//! Models that score: Bayesian and holographic ones, against their papers' formulas.

use crate::{kb, refused, report, rows, show};
use sorites::Kb;

pub const DAYS: &str = "relation day(id, outlook, heat, humidity, windy, play).
    day(1, sunny, hot, high, false, no). day(2, sunny, hot, high, true, no).
    day(3, overcast, hot, high, false, yes). day(4, rain, mild, high, false, yes).
    day(5, rain, cool, normal, false, yes). day(6, rain, cool, normal, true, no).
    day(7, overcast, cool, normal, true, yes). day(8, sunny, mild, high, false, no).
    day(9, sunny, cool, normal, false, yes). day(10, rain, mild, normal, false, yes).
    day(11, sunny, mild, normal, true, yes). day(12, overcast, mild, high, true, yes).
    day(13, overcast, hot, normal, false, yes). day(14, rain, mild, high, true, no).";

/// Numbers, words and nulls, and three classes that depend on pairs of columns.
const MIXED: &str = "relation t(id, a, b, c, d, class).
    t(N, A, B, nth([red, green, blue, null], C), D / 4, nth([x, y, z], (A div 6 + B + C div 3 + Noise) mod 3)) :-
        N in 1..150, A = N * N mod 127 mod 12, B = N * 7 mod 11 mod 2, C = N * N * N mod 101 mod 4,
        D = nullif(N * 13 mod 17, 0), Noise = N mod 19 div 18.";

#[track_caller]
fn is_near(kb: &Kb, query: &str, expected: f64) {
    let found = kb.ask(query).unwrap().to_vec::<f64>().unwrap();
    assert!(matches!(found[..], [found] if (found - expected).abs() < 1e-9), "{found:?} is not {expected}");
}

#[test]
fn the_naive_classifier_multiplies_m_estimates() {
    let kb = kb(&format!("{DAYS} day(15, sunny, cool, null, true, null)."));
    kb.run("learn m from day for play using bayes with naive: true, m: 3.").unwrap();
    let odds = |prior: f64, counts: [(f64, f64); 3]| {
        counts.map(|(part, whole)| (part + 3.0 * prior) / (whole + 3.0) / prior).iter().product::<f64>()
            * prior
    };
    let yes = odds(9.0 / 14.0, [(2.0, 5.0), (3.0, 4.0), (3.0, 6.0)]);
    let no = odds(5.0 / 14.0, [(3.0, 5.0), (1.0, 4.0), (3.0, 6.0)]);
    is_near(&kb, "?- m_probability(15, no, P).", no / (yes + no));
    is_near(
        &kb,
        "?- m_bits(15, no, outlook, sunny, B).",
        ((3.0 + 15.0 / 14.0) / 8.0 * 14.0 / 5.0_f64).log2(),
    );
}

#[test]
fn joined_values_count_as_one() {
    let kb =
        kb("relation t(id, a, b, class). t(N, N mod 2, N div 2 mod 2, (N + N div 2) mod 2) :- N in 1..40.");
    assert_eq!(report(&kb, "learn naive from t for class using bayes with naive: true.").accuracy, 0.5);
    let semi = report(&kb, "learn semi from t for class using bayes.");
    assert!(semi.accuracy == 1.0 && semi.summary.ends_with("4 values and 4 joins"), "{semi}");
    is_near(&kb, "?- semi_probability(1, 1, P).", (10.0 + 2.0 * 0.5) / (10.0 + 2.0));
}

#[test]
fn values_are_joined_only_on_enough_rows() {
    // With m near 0, ε is 1/2, so that Chebyshev's bound reaches one half at two rows a pair.
    for (count, joins) in [(4, "0 joins"), (12, "4 joins")] {
        let table = format!("t(N, N mod 2, N div 2 mod 2, (N + N div 2) mod 2) :- N in 1..{count}.");
        let kb = kb(&format!("relation t(id, a, b, class). {table}"));
        assert!(report(&kb, "learn m from t for class using bayes with m: 1e-9.").summary.ends_with(joins));
    }
}

#[test]
fn many_columns_of_noise_are_seldom_joined() {
    let mut random = fastrand::Rng::with_seed(1);
    let names = String::from_iter((0..121).map(|at| format!(", c{at}")));
    let row =
        |row| format!("t({row}{}).", String::from_iter((0..121).map(|_| format!(", {}", random.bool()))));
    let kb = kb(&format!("relation t(id{names}). {}", String::from_iter((0..100).map(row))));
    kb.run("learn m from t for c120 using bayes.").unwrap();
    assert_eq!(rows(&kb, "?- count { m_weight([_ | _], _, true, _) } < 5, X = 1."), "1");
}

#[test]
fn copies_of_a_column_are_joined_again_and_again() {
    let kb = kb("relation t(id, a, b, c, class).
        t(N, A, A, A, (A + N div 2 mod 5 div 4) mod 2) :- N in 1..200, A = N mod 2.
        learn m from t for class using bayes.");
    is_near(&kb, "?- m_probability(1, 1, P).", (80.0 + 1.0) / 102.0);
}

#[test]
fn the_information_score_counts_bits_gained_and_lost() {
    let kb = kb("relation t(id, a, class). t(1, p, x). t(2, p, x). t(3, p, y). t(4, q, x).
        learn m from t for class using bayes with m: 1.");
    // P(x) is 3/4, P(x | p) is 11/16, and P(x | q) is 7/8.
    let lost = -(1.0 - 0.75_f64).log2() + (1.0 - 11.0 / 16.0_f64).log2();
    let bits = (-2.0 * lost + (5.0 / 16.0 / 0.25_f64).log2() + (0.875 / 0.75_f64).log2()) / 4.0;
    let entropy = -(0.75 * 0.75_f64.log2() + 0.25 * 0.25_f64.log2());
    let score = report(&kb, "test m.").information.unwrap();
    assert!((score.bits - bits).abs() < 1e-12 && (score.relative.unwrap() - bits / entropy).abs() < 1e-12);

    kb.run(format!("{DAYS} learn tree from day for play using id3.")).unwrap();
    assert_eq!(report(&kb, "test tree.").information, None);
    assert!(
        (report(&kb, "test tree with information: true.").information.unwrap().relative.unwrap() - 1.0).abs()
            < 1e-12
    );
}

#[test]
fn the_network_runs_until_no_guess_gains() {
    let kb = kb(&format!("{MIXED} learn net from t using bayes with intervals: 3."));
    kb.run(
        "relation u(id, a, b, c, d, class). u(N, N mod 12, null, null, null, null) :- N in 1..12.
         u(20, null, null, null, null, null). apply net to u as full.
         active(R, C, V) :- full_value(R, C, V).
         active(R, C, V) :- full_guess(R, C, T, _), net_neuron(C, V, T, _).
         level(R, C, V, log2(P) + sum(B) { active(R, O, S), net_weight(C, V, O, S, B) }) :-
             full_guess(R, C, _, _), net_neuron(C, V, _, P).",
    )
    .unwrap();
    assert_eq!(rows(&kb, "?- N = count { full_guess(_, _, _, _) }."), "53");
    assert_eq!(rows(&kb, "?- active(R, C, V), level(R, C, V, Own), level(R, C, _, > Own + 1e-5)."), "");
    assert_eq!(rows(&kb, "?- net_weight(C, V, O, S, B), not net_weight(O, S, C, V, B)."), "");
    assert_eq!(
        rows(&kb, "?- net(c: null) or net(d: null) or t(id: R, c: C, c: != null), not net(id: R, c: C)."),
        ""
    );
    assert_ne!(rows(&kb, "?- full_state(R, A), full_state(R, B), A != B."), "", "no first guess was changed");
}

#[test]
fn one_epoch_is_the_sum_of_conjugate_stimuli_times_responses() {
    let kb = kb("relation t(id, s, class). t(1, 1, no). t(2, 2, no). t(3, 6, yes). t(4, 4, null).
        learn h from t for class using holographic with terms: 0, epochs: 1.");
    let phase = |s: f64| std::f64::consts::TAU / (1.0 + ((3.0 - s) / (14.0_f64 / 3.0).sqrt()).exp());
    let response = |part: fn(f64) -> f64| {
        [(1.0, -1.0), (2.0, -1.0), (6.0, 1.0)]
            .map(|(s, r)| r * part(phase(4.0) - phase(s)))
            .iter()
            .sum::<f64>()
    };
    is_near(&kb, "?- h_phase(4, s, P).", phase(4.0));
    is_near(&kb, "?- h_response(4, yes, Real, _).", response(f64::cos));
    is_near(&kb, "?- h_response(4, yes, _, Imaginary).", response(f64::sin));
}

#[test]
fn higher_order_terms_learn_parity() {
    let kb = kb("relation t(id, a, b, c, class).
        t(N, to_bool(A), nth([p, q], B), C, (A + B + C) mod 2) :- N in 0..7, A = N mod 2, B = N div 2 mod 2, C = N div 4.");
    assert!(report(&kb, "learn flat from t for class using holographic with terms: 0.").accuracy < 0.8);
    assert_eq!(report(&kb, "learn h from t for class using holographic.").accuracy, 1.0);
}

#[test]
fn the_stored_rules_are_the_whole_model() {
    for method in [
        "bayes",
        "bayes with weights: balanced, order: [[c, red, green, blue]], intervals: 4",
        "bayes with attributes: 2, examples: 20, nominal: [a]",
        "holographic with terms: 6",
        "holographic with epochs: 1, terms: 3, attributes: 2",
    ] {
        let kb = kb(MIXED);
        let learned = report(&kb, &format!("learn m from t for class using {method}."));
        assert_eq!(learned.confusion, report(&kb, "test m.").confusion, "{method}");
        let copy = crate::kb(&format!("{MIXED} {}", show(&kb, "m")));
        assert_eq!(rows(&copy, "?- m(R, C)."), rows(&kb, "?- m(R, C)."), "{method}");
    }
}

#[test]
fn applications_follow_a_revised_model_through_a_dump() {
    for recipe in ["for play using bayes", "for play using holographic", "using bayes"] {
        let kb = kb(&format!(
            "{DAYS} learn m from day {recipe}. relation new(id, outlook, heat, humidity, windy, play).
             new(a, overcast, hot, high, false, null). apply m to new as v."
        ));
        let asked = "?- v(play: P).";
        assert_eq!(rows(&kb, asked), "yes", "{recipe}");
        let mut dump = Vec::new();
        kb.dump(&mut dump).unwrap();
        let kb = crate::kb(str::from_utf8(&dump).unwrap());
        kb.run("insert day(N, overcast, hot, high, false, no) where N in 20..60. revise m.").unwrap();
        assert_eq!(rows(&kb, asked), "no", "{recipe}");
        kb.run("drop v. drop m.").unwrap();
        assert_eq!(format!("{:?}", kb.run("show.").unwrap()).matches("name:").count(), 2, "{recipe}");
    }
}

#[test]
fn odd_tables_give_every_row_a_class() {
    for method in ["bayes", "holographic"] {
        for (facts, expected) in [
            ("relation t(id, class). t(1, a). t(2, b). t(3, b).", "b b b"),
            ("relation t(id, x, class). t(1, 5, a). t(2, 6, a). t(3, null, null).", "a a a"),
            ("relation t(id, x, class). t(1, null, a). t(2, null, b). t(3, 7, null).", "a a a"),
            ("relation t(id, \"in\", class). t(1, -1e300, a). t(2, 1e300, b). t(3, 1e299, null).", "a b b"),
            ("relation t(id, x, class). t(1, [1], a). t(2, true, b). t(3, \"a\\\"b\", c).", "a b c"),
        ] {
            let kb = kb(&format!("{facts} learn m from t for class using {method}."));
            let classes: Vec<(i64, String)> = kb.ask("?- m(R, C).").unwrap().to_vec().unwrap();
            assert_eq!(
                Vec::from_iter(classes.into_iter().map(|it| it.1)).join(" "),
                expected,
                "{method}: {facts}"
            );
        }
    }
}

#[test]
fn bad_input_stores_nothing() {
    let kb = kb(&format!("{DAYS} relation none(id, a, class)."));
    refused(&kb, "learn m from day for play using bayes with m: 0.", &["`m` cannot be 0"]);
    refused(&kb, "learn m from day for play using bayes with max_rules: 3.", &["no option `max_rules`"]);
    refused(&kb, "learn m from day for play using holographic with terms: -1.", &["from 0 to 1000"]);
    refused(&kb, "learn m from day using bayes with naive: true.", &["no option `naive`"]);
    refused(&kb, "learn m from none for class using bayes.", &["`none` is empty"]);
    refused(&kb, "learn m from none for class using holographic.", &["`none` is empty"]);
    refused(&kb, "learn m from none using bayes.", &["no value to learn from"]);
    refused(&kb, "m_weight(1). learn m from day for play using bayes.", &["`m_weight` already has"]);
    refused(&kb, "?- m(_, _).", &["`m`"]);
}

#[test]
fn a_program_is_checked_without_learning() {
    let check = |source: String| Kb::in_memory().snapshot().check([source.into()], &mut Vec::new());
    let learned = format!(
        "{DAYS} learn b from day for play using bayes. learn h from day for play using holographic.
         learn n from day using bayes. apply b to day as v. apply n to day as w. test b. test n. revise n. why b(1, _).
         ?- v_probability(R, C, _), h_response(R, C, _, _), w_guess(R, _, _, _), v_bits(R, C, _, _, _), n(id: R, heat: hot)."
    );
    check(format!("{learned} consult b for 1 with heat: hot. consult h.")).unwrap();
    assert!(check(format!("{learned} consult b with hat: hot.")).is_err());
}

#[test]
fn a_model_is_learned_again_although_rules_read_its_parts() {
    for (method, part) in [
        ("bayes", "m_probability(R, _, _)"),
        ("holographic", "m_score(R, _, _)"),
        ("fuzzy", "m_vote(R, _, _, _)"),
    ] {
        let learn = format!("learn m from day for play using {method}.");
        let kb = kb(&format!("{DAYS} {learn} scored(R) :- {part}."));
        kb.run(format!("day(15, sunny, hot, high, true, yes). revise m. {learn}")).unwrap();
        assert_eq!(rows(&kb, "?- scored(R), R > 13."), "14 15", "{method}");
        refused(&kb, "learn m from day for play using aq.", &["`scored` depends on it"]);
    }
}

#[test]
fn the_memory_is_the_least_squares_one_of_numpy() {
    let kb =
        kb("relation t(id, a, b, class). t(N, N * N mod 13, N * 5 mod 7, N * N mod 11 mod 3) :- N in 1..30.
        learn h from t for class using holographic with terms: 0.");
    // From `numpy.linalg.solve` on the normal equations of the terms 1, a and b, damped by 0.6.
    is_near(&kb, "?- h_response(1, 0, Real, _).", -0.098681930022);
    is_near(&kb, "?- h_response(1, 1, Real, _).", -0.575167171518);
    is_near(&kb, "?- h_response(7, 2, _, Imaginary).", 0.602665370129);
    assert_eq!(rows(&kb, "?- h_score(R, C, S), h_response(R, C, Real, _), abs(S - 3000 * Real) > 4."), "");
}

#[test]
fn repeated_rows_do_not_get_an_interval_each() {
    let kb = kb("relation t(id, x, class). t([N, Copy], N / 2, N mod 2) :- N in 0..99, Copy in 1..50.");
    let learned = report(&kb, "learn m from t for class using bayes.");
    assert!(learned.summary.ends_with(": 64 values and 0 joins"), "{learned}");
}
