//! Which relation, and which of its columns, a table's learner reads.

use super::*;

/// Forty rows whose `colour` tells the class, after a column with this name and these values.
fn told(name: &str, value: &str, method: &str) -> (String, String) {
    let kb = kb(&format!(
        "relation t(row, {name}, colour, class).
         t(N, {value}, C, C) :- N in 1..40, C = nth([red, blue], N * N * N mod 101 mod 2)."
    ));
    (notices(&kb, &format!("learn m from t for class using {method}.")), show(&kb, "m"))
}

#[test]
fn numbers_that_only_identify_rows_are_left_out() {
    let ids = [
        ("patient", "N + 1000"),
        ("patient", "N * 7 mod 41"),
        ("case_id", "N * N * 31 mod 9973"),
        ("order_no", "N * N"),
    ];
    for ((name, value), method) in ids.into_iter().zip(["rough", "uniclass"].into_iter().cycle()) {
        let (notices, model) = told(name, value, method);
        assert!(
            notices.contains(&format!("left out `{name}`")) && notices.contains("with numeric:"),
            "{notices}"
        );
        assert!(!model.contains(&format!("{name}:")) && model.contains("colour: red"), "{model}");
    }
    assert_eq!(told("case_id", "N", "rough with numeric: [case_id]").0, "");
}

#[test]
fn measurements_that_all_differ_are_used() {
    for (name, value) in
        [("income", "N * N"), ("mass_index", "N * 1.5"), ("paid", "N * 3"), ("shop_id", "N mod 5")]
    {
        assert_eq!(told(name, value, "aq").0, "", "{name}");
    }
    let kb = kb("relation t(row, shop, day, class). t(N, N mod 3, N, N div 20) :- N in 0..39.");
    assert!(notices(&kb, "learn m from t for class.").contains("took `day` for a measurement"));
    assert_eq!(report(&kb, "test m.").accuracy, 1.0);
}

#[test]
fn a_denied_table_is_not_taken_for_its_opposite() {
    let kb = kb("relation t(id, colour, class). t(1, red, yes). t(2, blue, no).
        ~t(3, red, no). ~t(4, blue, yes). ~t(5, blue, yes). relation u(id, colour). u(6, red). ~u(7, blue).");
    assert_eq!(report(&kb, "learn m from ~t for class using aq.").rows, 3);
    assert_eq!(rows(&kb, "?- m(Id, Class)."), "3,no 4,yes 5,yes");
    assert_eq!([report(&kb, "test m.").right, report(&kb, "test m on t.").right], [3, 0]);
    kb.run("m(Id, odd) :- ~t(Id, blue, _). apply m to u as a. apply m to ~u as b.").unwrap();
    assert_eq!([rows(&kb, "?- a(Id, Class)."), rows(&kb, "?- b(Id, odd).")], ["6,no", "7"]);
    kb.run("learn d from ~t using third_normal_form.").unwrap();
    assert_eq!(rows(&kb, "?- d_joined(Id, _, _)."), "3 4 5");
}
