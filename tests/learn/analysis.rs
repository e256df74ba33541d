//! Tables as analysts have them.

use crate::{kb, notices, refused, report, rows, rules, show};

#[test]
fn thresholds_are_exact_and_round() {
    let kb = kb(
        "relation t(id, amount, class). t(N, N * 2.37, low) :- N in 1..421. t(N, N * 2.37, high) :- N in 422..900.",
    );
    for method in ["list", "aq", "hcv", "id3"] {
        let learned = report(&kb, &format!("learn m from t for class using {method}."));
        assert!(learned.right == 900 && rules(&learned)[0].contains(" 1000 → "), "{learned}");
    }
}

#[test]
fn a_rare_class_at_the_end_of_a_range_is_found() {
    let kb = kb(
        "relation t(id, amount, other, class). t(N, N, N mod 7, fine) :- N in 1..1990. t(N, N, N mod 7, fraud) :- N in 1991..2000.",
    );
    assert_eq!(report(&kb, "learn m from t for class.").right, 2000);
}

#[test]
fn weights_trade_accuracy_for_recall() {
    let kb =
        kb("relation t(id, night, class). t(N, false, fine) :- N in 1..80. t(N, true, fine) :- N in 81..94.
        t(N, true, fraud) :- N in 95..100.");
    assert!(notices(&kb, "learn m from t for class.").contains("better than chance"));
    for weights in ["balanced", "[[fraud, 5]]"] {
        let tested = report(&kb, &format!("learn m from t for class with weights: {weights}. test m."));
        assert_eq!(tested.confusion, [[80, 14], [0, 6]]);
        assert_eq!((tested.classes[1].precision, tested.classes[1].recall), (Some(0.3), Some(1.0)));
        assert_eq!((tested.accuracy, tested.balanced_accuracy), (0.86, (80.0 / 94.0 + 1.0) / 2.0));
    }
    refused(&kb, "learn m from t for class with weights: [[frad, 5]].", &["frad", "fraud"]);
}

#[test]
fn noise_gets_no_rules_and_is_not_revised() {
    let mut random = fastrand::Rng::with_seed(1);
    let row = |id| {
        let size = random.u32(..100);
        format!("t({id}, {size}, {}, {}).", random.u32(..9), (size >= 50) != (random.u32(..100) < 8))
    };
    let kb = kb(&format!("relation t(id, size, other, class). {}", (0..200).map(row).collect::<String>()));
    let learned = report(&kb, "learn m from t for class.");
    assert!(learned.rules.len() <= 3 && learned.accuracy > 0.85, "{learned}");
    assert_eq!(report(&kb, "revise m.").summary, "revised m: no rule had to change");
    let revised = report(&kb, "t(N, N, 1, odd) :- N in 500..509. revise m.");
    assert_eq!((revised.right, rows(&kb, "?- m(505, C).")), (learned.right + 10, "odd".into()));
}

#[test]
fn many_classes_and_many_values_are_learned() {
    let kb = kb("relation t(id, product, class). t(N, [N mod 140], N mod 70) :- N in 1..700.");
    assert_eq!(report(&kb, "learn m from t for class.").right, 700);
}

#[test]
fn a_missing_value_can_be_the_reason() {
    let kb =
        kb("relation t(id, income, class). t(N, N, pays) :- N in 1..20. t(N, null, flees) :- N in 21..30.");
    assert_eq!(report(&kb, "learn m from t for class.").right, 30);
    assert!(show(&kb, "m").contains("null)"));
}

#[test]
fn a_column_of_names_is_left_out() {
    let kb = kb("relation t(id, name, size, class). t(N, [N], N, N div 10) :- N in 0..19.");
    assert!(notices(&kb, "learn m from t for class using id3.").contains("left out `name`"));
    assert!(!show(&kb, "m").contains("name:"));
    assert!(notices(&kb, "learn m from t for class with ignore: [name, size].").contains("no other column"));
}

#[test]
fn a_stray_word_is_refused_but_categories_are_not() {
    let kb = kb("relation t(id, age, class). t(N, N, N div 10) :- N in 0..19. t(20, \"n/a\", 1).
        relation car(id, doors, class). car(N, D, D) :- N in 1..4, D = \"2\". car(5, \"4\", x). car(6, more, x). car(7, more, x).");
    refused(&kb, "learn m from t for class.", &["`age`", "\"n/a\"", "`id` is 20"]);
    kb.run("learn m from t for class with nominal: [age]. learn n from car for class.").unwrap();
}

#[test]
fn a_bad_table_is_refused_and_the_old_model_stays() {
    let kb = kb("relation t(id, size, class). t(1, 1, a). t(2, 9, b). learn m from t for class.
        relation none(id, size, class). relation twice(id, size, class). twice(k, 1, a). twice(k, 2, b).
        relation blank(id, size, class). blank(1, 1, null). bare(1, 2, 3).");
    let before = show(&kb, "m");
    for (source, words) in [
        ("none for class", &["`none` is empty"][..]),
        ("twice for class", &["repeats", "k"]),
        ("blank for class", &["null in all"]),
        ("bare for class", &["no names"]),
        ("t for clas", &["clas", "`class`"]),
        ("t for id", &["is the key"]),
        ("t for class using id4", &["`id3`"]),
        ("t for class with ignore: [sise]", &["`size`"]),
        ("t for class with max_rule: 3", &["`max_rules`"]),
        ("t for class with max_rules: 0", &["from 1"]),
        ("t for class with prune: true", &["no option `prune`"]),
    ] {
        refused(&kb, &format!("learn m from {source}."), words);
    }
    refused(&kb, "learn t from t for class.", &["already has"]);
    assert_eq!(show(&kb, "m"), before);
}

#[test]
fn folds_test_the_method_on_rows_that_it_has_not_seen() {
    let kb = kb(
        "relation t(id, size, class). t(N, N, N mod 2) :- N in 1..40. learn m from t for class using id3.",
    );
    assert_eq!(report(&kb, "test m.").right, 40);
    let folded = report(&kb, "test m with folds: 10.");
    assert!(folded.rows == 40 && folded.right < 20, "{folded}");
    refused(&kb, "test m with folds: 41.", &["only 40 of the rows"]);
}
