//! The classic learners, on the examples of Wu's notes and Michalski's review, or on ones worked by hand.

use crate::{kb, notices, report, rows, rules, show};

/// Wu's table 1.
const WEATHER: &str = "relation day(id, outlook, temperature, humidity, windy, decision).
    day(1, rain, hot, high, true, stay).        day(2, rain, cool, normal, true, stay).
    day(3, overcast, mild, high, true, play).   day(4, overcast, mild, normal, false, play).
    day(5, rain, hot, high, false, play).       day(6, overcast, cool, normal, true, play).
    day(7, sunny, hot, normal, true, stay).     day(8, sunny, mild, high, true, stay).
    day(9, sunny, mild, normal, false, play).   day(10, rain, cool, normal, false, play).
    day(11, rain, hot, high, false, play).      day(12, sunny, hot, high, false, stay).
    day(13, sunny, cool, normal, false, stay).  day(14, rain, mild, normal, true, stay).";

#[test]
fn hcv_gives_the_three_rules_of_the_paper() {
    assert_eq!(
        rules(&report(&kb(WEATHER), "learn game from day for decision using hcv.")),
        [
            "outlook: overcast → play",
            "outlook: rain, windy: false → play",
            "temperature: mild, windy: false → play",
            " → stay"
        ]
    );
}

#[test]
fn id3_roots_its_tree_at_outlook_and_draws_it() {
    let kb = kb(WEATHER);
    let whole = report(&kb, "learn game from day for decision using id3.");
    let tests: Vec<_> =
        whole.tree.iter().filter(|node| node.depth == 1).filter_map(|node| node.test.as_deref()).collect();
    assert_eq!(tests, ["outlook: overcast", "outlook: rain", "outlook: sunny"]);
    assert!(whole.to_string().contains("outlook: rain (6)\n│ windy: false → play (3)\n"));
    assert!(whole.to_dot().unwrap().contains("n0 -> n1 [label=\"outlook: overcast\"]"));

    let pruned = report(&kb, "learn game from day for decision using id3 with prune: true.");
    assert!(rules(&pruned).contains(&"outlook: sunny → stay".into()));
    let windowed = report(&kb, "learn game from day for decision using id3 with window: 4.");
    assert!(windowed.tree[0].rows < 14 && windowed.right == 14);
    let simple = report(&kb, "learn game from day for decision using id3 with simplify: true.");
    assert!(rules(&simple).contains(&"outlook: sunny, humidity: high → stay".into()) && simple.right == 14);
}

#[test]
fn gain_ratio_holds_many_values_against_a_column() {
    let kb = kb(
        "relation t(id, many, two, noise, class). t(N, [N mod 8], [N mod 2], N mod 3, N mod 2) :- N in 1..48.",
    );
    let root = |criterion| {
        report(&kb, &format!("learn m from t for class using id3 with criterion: {criterion}.")).tree[1]
            .test
            .clone()
    };
    assert_eq!((root("gain").unwrap(), root("gain_ratio").unwrap()), ("many: [0]".into(), "two: [0]".into()));
}

#[test]
fn covers_are_ordered_disjoint_or_intersecting() {
    let kb = kb("relation t(id, a, b, class). t(1, p, x, one). t(2, q, y, two). t(3, r, x, one). t(4, q, z, two). t(5, s, w, three).
        relation every(id, a, b). every([A, B], A, B) :- t(a: A), t(b: B).");
    let most_classes = |cover| {
        let source =
            format!("learn m from t for class using aq with cover: {cover}. apply m to every as all.");
        assert_eq!(report(&kb, &source).right, 5);
        (
            show(&kb, "m").matches(" else ").count(),
            rows(&kb, "?- Most = max(N) { every(id: K), N = count { all(K, _) } }."),
        )
    };
    assert_eq!(most_classes("intersecting"), (1, "2".into()));
    assert_eq!(most_classes("disjoint"), (1, "1".into()));
    assert_eq!(most_classes("ordered"), (2, "1".into()));
}

#[test]
fn criteria_choose_among_a_star() {
    // The first seed is covered by `c` alone, or, with the second example, by `a` and `b` together.
    let kb = kb("relation t(id, a, b, c, class). t(1, y, y, y, good). t(2, y, y, n, good). t(3, n, n, y, good).
        t(4, y, n, n, poor). t(5, n, y, n, poor). t(6, n, n, n, poor). t(7, n, n, n, poor). t(8, y, y, n, good).
        t(9, n, n, n, poor).");
    let first = |criteria| {
        rules(&report(&kb, &format!("learn m from t for class using aq with criteria: {criteria}.")))
            .remove(0)
    };
    assert_eq!(first("[coverage, conditions]"), "a: y, b: y → good");
    assert_eq!(first("[conditions, coverage]"), "c: y → good");
    assert_eq!(first("[[coverage, 0.5], conditions]"), "c: y → good");
}

#[test]
fn aq_climbs_a_taxonomy_and_closes_an_order() {
    let kb = kb("is_a(triangle, polygon). is_a(square, polygon). is_a(hexagon, polygon). is_a(circle, oval).
        is_a(ellipse, oval). is_a(polygon, shape). is_a(oval, shape).
        relation part(id, shape, class). part(1, triangle, flat). part(2, square, flat). part(3, circle, rolls).
        part(4, ellipse, rolls). part(5, circle, rolls). part(6, hexagon, null).
        relation box(id, size, class). box(1, tiny, post). box(2, medium, post). box(3, large, van). box(4, huge, van).
        box(5, huge, van). box(6, small, null).");
    let climbed = report(&kb, "learn m from part for class using aq with taxonomy: is_a.");
    assert!(climbed.rules[0].rule.ends_with("part(id: Row, shape: Kind1), m_is_a(Kind1, polygon)."));
    assert_eq!(rows(&kb, "?- m(6, C)."), "flat");
    let ordered = report(
        &kb,
        "learn n from box for class using aq with order: [[size, tiny, small, medium, large, huge]].",
    );
    assert_eq!(rules(&ordered)[0], "size: {tiny, small, medium} → post");
}

#[test]
fn aq11_corrects_the_two_rules_of_the_paper() {
    let kb = kb(
        "relation event(id, x1, x2, x3, d). event(1, 0, 1, 0, 1). event(2, 1, 0, 0, 1). event(3, 1, 3, 0, 1).
        event(4, 0, 0, 0, 1). event(5, 2, 2, 1, 2). relation dr(id, d).
        @dr1 dr(E, 1) :- event(id: E, x1: {0, 1}).  @dr2 dr(E, 2) :- event(id: E, x2: 2, x3: 1).",
    );
    let revised = report(&kb, "event(6, 0, 0, 1, 2). event(7, 1, 3, 1, 2). revise dr.");
    assert_eq!(rules(&revised), ["x1: {0, 1}, x3: <= 0 → 1", "x3: 1 → 2"]);
    assert_eq!((revised.summary.as_str(), revised.right), ("revised dr: changed 2 rules (@dr1, @dr2)", 7));
}

#[test]
fn aq9_simplifies_rules_that_were_written_by_hand() {
    let kb = kb("relation car(id, make, doors, price). make(m). make(n). make(o).
        car([M, D, P], M, D, P) :- make(M), D in {2, 4}, P in {10, 20, 30}.
        buy(C, yes) :- car(id: C, make: m, doors: 2, price: P), P < 25.5.
        buy(C, yes) :- car(C, m, 4, P), P < 25.5.
        buy(C, yes) :- car(id: C, make: n, price: < 25.5).
        buy(C, yes) :- car(id: C, make: n, price: 10).
        else buy(C, no) :- car(id: C).");
    let before = rows(&kb, "?- buy(C, V).");
    kb.run("revise buy with simplify: true.").unwrap();
    assert_eq!(rows(&kb, "?- buy(C, V)."), before);
    let text = show(&kb, "buy");
    assert!(
        text.lines().count() == 2 && text.contains("car(id: Row, make: {m, n}, price: < 25.5)"),
        "{text}"
    );
}

#[test]
fn uniclass_generalises_as_far_as_the_density_allows() {
    let kb = kb(
        "relation t(id, a, b, class). t(1, p, x, seen). t(2, p, y, seen). t(3, q, x, seen). t(4, r, z, out).",
    );
    let described = |density| {
        rules(&report(
            &kb,
            &format!("learn m from t for class using uniclass with class: seen, density: {density}."),
        ))
    };
    assert_eq!(described(0.75), ["a: {p, q}, b: {x, y} → seen"]);
    assert_eq!(described(1.0), ["a: p, b: {x, y} → seen", "a: q, b: x → seen"]);
}

#[test]
fn aqplus_finds_the_columns_that_matter() {
    let kb = kb("relation t(id, a, b, c, d, e, f, g, h, class).
        t(N, N mod 7, N mod 11, N mod 13, N mod 2, N mod 17, N mod 19, N mod 3, N mod 23, (N mod 2) * (N mod 3)) :- N in 1..120.");
    assert_eq!(
        notices(&kb, "learn m from t for class using aq with attributes: 2."),
        "chose the columns d, g\n"
    );
}

#[test]
fn esel_keeps_the_rows_that_outline_a_class() {
    let kb = kb("relation t(id, size, class). t(N, N, low) :- N in 1..50. t(N, N, high) :- N in 51..100.");
    let source = "learn m from t for class using aq with examples: 2.";
    assert_eq!(notices(&kb, source), "chose 4 rows to learn from: 1, 50, 51, 100\n");
    assert_eq!(report(&kb, source).right, 100);
}

/// Pawlak's patients: 2 and 5 look alike, but only one of them is ill.
#[test]
fn rough_finds_reducts_and_certain_and_possible_rules() {
    let kb = kb("relation patient(id, headache, muscle_pain, temperature, flu).
        patient(1, no, yes, high, yes).  patient(2, yes, no, high, yes).  patient(3, yes, yes, very_high, yes).
        patient(4, no, yes, normal, no).  patient(5, yes, no, high, no).  patient(6, no, yes, very_high, yes).");
    let learned = report(&kb, "learn ill from patient for flu using rough.");
    assert_eq!(learned.reducts, [["headache", "temperature"], ["muscle_pain", "temperature"]]);
    assert_eq!(learned.core.unwrap(), ["temperature"]);
    assert_eq!(rows(&kb, "?- ill(P, yes)."), "1 3 6");
    assert_eq!(rows(&kb, "?- possibly ill(P, yes)."), "1 2 3 5 6");
    assert_eq!(rows(&kb, "?- ~ill(P, yes)."), "4");
    kb.run("relation new(id, headache, temperature). new(7, no, normal). new(8, yes, high). apply ill to new as guess.").unwrap();
    assert_eq!(rows(&kb, "?- guess(P, C)."), "7,no");
    kb.run("drop guess. learn ill from patient for flu using aq. learn ill from patient for flu using rough. drop ill.").unwrap();
}
