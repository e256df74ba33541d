//! Genetic programming.

use super::{kb, notices, refused, report, rows, show};
use sorites::{Kb, Options, Script};

fn formula(kb: &Kb, name: &str) -> String {
    show(kb, name).trim_end().trim_end_matches('.').rsplit(" = ").next().unwrap().into()
}

#[test]
fn keplers_law_comes_from_the_planets_on_any_number_of_threads() {
    for threads in [1, 3] {
        let kb = Kb::in_memory_with(Options::new().threads(threads)).unwrap();
        kb.run(Script::file(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/formula.kb"))).unwrap();
        assert_eq!(formula(&kb, "period"), "pow(Distance, 1.5)");
    }
}

#[test]
fn a_law_of_two_terms_is_found_through_noise() {
    let kb = kb("relation run(id, speed, time, metres).
        run(V * 10 + T, V, T, (V * T + 4.9 * T * T) * (1 + 0.002 * sin(V * 91 + T * T * 37))) :- V in 1..5, T in 1..5.");
    let learned = report(&kb, "learn far from run for metres using formula with generations: 15.");
    assert_eq!(formula(&kb, "far"), "Speed * Time + 4.9 * pow(Time, 2)");
    assert!(learned.fit.unwrap().worst_relative_error.unwrap() < 0.003);
}

#[test]
fn a_column_that_numbers_the_rows_may_occur() {
    let kb = kb("relation t(id, n, other, y). t(N, N, N mod 3, 12 / N) :- N in 1..12.");
    kb.run("learn f from t for y using formula with generations: 3.").unwrap();
    assert_eq!(formula(&kb, "f"), "12 / N");
}

#[test]
fn the_power_of_an_exponential_is_written_inside_it() {
    let kb = kb("relation t(id, x, y). t(N, N, exp(N / 3)) :- N in 1..12.");
    kb.run("learn f from t for y using formula with generations: 10.").unwrap();
    assert_eq!(formula(&kb, "f"), "exp(1 / 3 * X)");
}

#[test]
fn a_row_outside_the_domain_gets_no_value() {
    let kb = kb("relation t(id, x, y). t(N, N, 3 / sqrt(N)) :- N in 1..9. t(10, null, 1). t(11, 16, null).");
    assert!(notices(&kb, "learn f from t for y using formula.").contains("1 of 10"));
    kb.run("t(12, 0, 5). t(13, -4, 5).").unwrap();
    assert_eq!(rows(&kb, "?- f(R, Y), R > 8."), "9,1 11,0.75");
    let fit = report(&kb, "test f.").fit.unwrap();
    assert_eq!((fit.rows, fit.undecided), (9, 3));
}

#[test]
fn what_has_no_formula_is_refused() {
    let kb = kb("relation t(id, x, y, word). t(1, 1, 0, a). t(2, 2, 4, b).");
    refused(&kb, "learn f from t for word using formula.", &["gives numbers", "has a where"]);
    refused(&kb, "learn f from t for y using formula.", &["needs 3 rows"]);
    refused(&kb, "learn f from t for y using formula with ignore: [x].", &["no other column"]);
    refused(
        &kb,
        "t(3, 3, 9, a). learn f from t for y using formula with error: relative.",
        &["relative to 0"],
    );
    refused(&kb, "learn f from t for y using formula with functions: [tan].", &["`exp`"]);
}
