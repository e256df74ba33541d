//! Hidden rules label random data. What is learned must agree with them on other data.

use super::{kb, report, rules, trains};

const LABELS: &str = "good(T) :- has_car(T, _), BODY.  ~good(T) :- has_car(T, _), not good(T).";

#[track_caller]
fn recovers(body: &str) -> Vec<String> {
    let labels = LABELS.replace("BODY", body);
    let learned = report(&kb(&(trains(120, 1) + &labels)), "learn m from good with effort: 0.1.");
    assert_eq!(learned.right, learned.rows, "{learned}");
    let source: Vec<String> = rules(&learned).into_iter().map(String::from).collect();
    let tested = report(&kb(&(trains(200, 2) + &labels + &source.concat())), "test m on good.");
    assert!(tested.accuracy > 0.97, "{tested}");
    source
}

#[test]
fn a_constant() {
    assert_eq!(recovers("has_car(T, C), colour(C, red)"), ["m(A) :- has_car(A, B), colour(B, red)."]);
}

#[test]
fn a_threshold() {
    assert!(recovers("has_car(T, C), short(C), weight(C, W), W >= 60")[0].contains(" >= "));
}

#[test]
fn a_negated_atom() {
    assert_eq!(
        recovers("has_car(T, C), short(C), not closed(C)"),
        ["m(A) :- has_car(A, B), short(B), not closed(B)."]
    );
}

#[test]
fn something_true_of_every_part() {
    assert!(recovers("not (has_car(T, C), not short(C))")[0].contains("not ("));
}

#[test]
fn a_count() {
    assert_eq!(
        recovers("count { has_car(T, _) } >= 3"),
        ["m(A) :- has_car(A, _), count { has_car(A, _) } >= 3."]
    );
}

#[test]
fn several_rules() {
    assert_eq!(
        recovers("((has_car(T, C), short(C), closed(C)) or (has_car(T, D), colour(D, blue)))").len(),
        2
    );
}

#[test]
fn wrong_labels_are_not_learned_by_heart() {
    let labels = "truth_of(T) :- has_car(T, C), short(C), closed(C).
        flipped(T) :- T in {t3, t17, t40, t41, t66, t80, t99, t101}.
        good(T) :- has_car(T, _), ((truth_of(T), not flipped(T)) or (flipped(T), not truth_of(T))).
        ~good(T) :- has_car(T, _), not good(T).";
    let statement =
        "learn m from good with background: [has_car, short, closed, colour, weight], effort: 0.1.";
    let learned = report(&kb(&(trains(120, 3) + labels)), statement);
    assert_eq!((learned.rules.len(), learned.rows - learned.right), (1, 8), "{learned}");
}

#[test]
fn a_short_exact_rule_without_constants_wins() {
    let kb = kb("good(a). good(b). ~good(c). ~good(d). ~good(e).
        tint(a, red). tint(b, red). tint(c, blue). tint(d, blue). tint(e, blue).
        p(a). p(b). p(c). p(d).  q(a). q(b). q(c). q(e).  r(a). r(b). r(d). r(e).");
    let learned = report(&kb, "learn m from good.");
    assert!(!learned.rules[0].rule.contains("tint") && learned.accuracy == 1.0, "{learned}");
}

#[test]
fn the_numbering_of_things_is_no_evidence() {
    let kb = kb("size(N, N mod 2) :- N in 100..139.  good(N) :- N in 100..119.  ~good(N) :- N in 120..139.");
    assert!(kb.run("learn m from good.").unwrap_err().to_string().contains("better than a guess"));
}

#[test]
fn recursion_over_two_relations() {
    let kb = kb("mother(N, 2 * N) :- N in 1..15.  father(N, 2 * N + 1) :- N in 1..15.
        above(X, Y) :- mother(X, Y) or father(X, Y).  above(X, Z) :- above(X, Y), above(Y, Z).");
    report(&kb, "learn m from above with effort: 0.1.");
    kb.run("mother(N, N + 1) :- N in 100..149.  father(N, N + 1) :- N in 150..199.").unwrap();
    assert_eq!(kb.ask("?- m(100, X).").unwrap().len(), 100);
}

#[test]
fn recursion_from_a_constant() {
    let kb = kb("next(N, N + 1) :- N in 0..39.  even(2 * N) :- N in 0..20.");
    report(&kb, "learn m from even with effort: 0.1.");
    kb.run("next(N, N + 1) :- N in 40..99.").unwrap();
    assert!(kb.ask("?- m(X).").unwrap().len() >= 21);
    assert!(kb.ask("?- m(X), X mod 2 = 1.").unwrap().is_empty());
}

#[test]
fn a_world_too_large_to_list_still_counts_against() {
    let kb = kb("parent(N div 2, N) :- N in 2..3000.  male(N) :- N in 1..3000, N * N mod 7 < 2.
        father(X, Y) :- parent(X, Y), male(X).");
    assert_eq!(
        rules(&report(&kb, "learn m from father with effort: 0.1.")),
        ["m(A, B) :- parent(A, B), male(A)."]
    );
}

#[test]
fn the_order_of_facts_does_not_matter() {
    let labels = LABELS.replace("BODY", "has_car(T, C), weight(C, W), W mod 10 < 8, W > 60");
    let learn =
        |facts: &str| report(&kb(&format!("{facts}\n{labels}")), "learn m from good with effort: 0.05.");
    let facts = trains(80, 4);
    assert_eq!(learn(&facts), learn(&facts.lines().rev().collect::<Vec<_>>().join("\n")));
}

#[test]
fn many_rules_that_each_hold_of_a_few_examples() {
    // Each key lights each lamp from a lamp of its own.
    let world = |cases: &str| {
        kb(&format!(
            "lamp(L) :- L in {{x, y, z}}.  is_x(x). is_y(y). is_z(z).  is_a(a). is_b(b). is_c(c).
             pressed(concat(s, N), nth([a, b, c], N mod 3)) :- N in {cases}.
             lit(concat(s, N), L) :- N in {cases}, I in 0..2, N * N * N mod 1009 div pow(2, I) mod 2 = 1, L = nth([x, y, z], I).
             wire(a, x, y). wire(a, y, y). wire(a, z, x).  wire(b, x, z). wire(b, y, x). wire(b, z, y).
             wire(c, x, x). wire(c, y, z). wire(c, z, x).
             next(S, L) :- pressed(S, K), wire(K, L, From), lit(S, From).
             ~next(S, L) :- pressed(S, _), lamp(L), not next(S, L)."
        ))
    };
    let background = "[pressed, lit, is_x, is_y, is_z, is_a, is_b, is_c]";
    let learned =
        report(&world("11..100"), &format!("learn m from next with background: {background}, effort: 0.01."));
    let tested = report(&world("101..200"), &format!("{} test m on next.", rules(&learned).concat()));
    assert_eq!((learned.accuracy, tested.accuracy), (1.0, 1.0), "{learned}");
}
