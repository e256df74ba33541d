//! What holds of every learner, on random tables.

use crate::{kb, report, rows, show};
use sorites::{Kb, ModelReport, Options};

const METHODS: [&str; 11] = [
    "list",
    "boost",
    "aq",
    "aq with cover: disjoint",
    "aq with cover: intersecting",
    "hcv",
    "id3",
    "id3 with simplify: true, window: 5",
    "rough",
    "uniclass",
    "fuzzy",
];

/// Its class is a function of the other columns, except in `noise` rows out of a hundred.
fn table(name: &str, seed: u64, count: usize, noise: u32) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut source = format!("relation {name}(id, size, \"in\", weight, flag, class).\n");
    for id in 0..count {
        let size = random.choice(["null", "-3", "0", "1", "2", "7", "1e20"]).unwrap();
        let kind = random.choice(["null", "a", "\"B %\"", "\"not\"", "[1]", "c"]).unwrap();
        let (weight, flag) = (random.u32(..500), random.bool());
        let class = (size.len()
            + kind.len() / 4
            + usize::from(weight > 300 && flag)
            + usize::from(random.u32(..100) < noise))
            % 3;
        source += &format!(
            "{name}(\"k{id}\", {size}, {kind}, {}, {flag}, {}).\n",
            f64::from(weight) / 8.0,
            ["x", "2", "\"Y\""][class]
        );
    }
    source
}

fn counts(report: &ModelReport) -> (Vec<(usize, usize)>, &[Vec<usize>]) {
    (report.rules.iter().map(|rule| (rule.coverage, rule.right)).collect(), &report.confusion)
}

#[test]
fn the_printed_rules_are_the_model() {
    for (method, seed) in METHODS.into_iter().zip(1..) {
        let data = table("t", seed, 40, 10) + &table("fresh", seed + 100, 30, 0);
        let first = kb(&data);
        let learned = report(&first, &format!("learn m from t for class using {method}."));
        let second = kb(&(data + &show(&first, "m")));
        assert_eq!(rows(&first, "?- m(K, C)."), rows(&second, "?- m(K, C)."), "{method}");
        assert_eq!(counts(&learned), counts(&report(&second, "test m.")), "{method}");
        let [own, copied] = [&first, &second].map(|kb| report(kb, "apply m to fresh as v. test m on fresh."));
        assert_eq!(own, copied, "{method}");
        assert_eq!(
            rows(&first, "?- N = count { fresh(id: K, class: C), v(K, C), not (v(K, D), D != C) }."),
            own.right.to_string()
        );
    }
}

#[test]
fn consistent_rows_are_fitted_exactly_and_stay_so_when_revised() {
    for seed in 0..3 {
        for method in &METHODS[2..9] {
            let kb = kb(&table("t", seed, 30, 0));
            assert_eq!(
                report(&kb, &format!("learn m from t for class using {method}.")).right,
                30,
                "{method} {seed}"
            );
            let revised = report(&kb, &(table("t", seed, 45, 0) + "revise m."));
            assert_eq!(revised.right, 45, "{method} {seed}");
            if *method != "rough" {
                let before = rows(&kb, "?- m(K, C).");
                assert!(report(&kb, "revise m with simplify: true.").rules.len() <= revised.rules.len());
                assert_eq!(rows(&kb, "?- m(K, C)."), before, "{method} {seed}");
            }
        }
    }
}

#[test]
fn the_bounds_on_size_are_honoured() {
    let kb = kb(&table("t", 7, 40, 10));
    for method in METHODS {
        let joint = if method.contains("with") { "," } else { " with" };
        let learned = report(
            &kb,
            &format!("learn m from t for class using {method}{joint} max_rules: 4, max_conditions: 2."),
        );
        assert!((1..=4).contains(&learned.rules.len()), "{learned}");
        assert!(learned.rules.iter().all(|rule| rule.rule.matches(": ").count() <= 3), "{learned}");
    }
}

#[test]
fn the_rules_depend_on_neither_threads_nor_the_order_of_the_facts() {
    let data = table("t", 3, 40, 10);
    let mut lines: Vec<_> = data.lines().collect();
    lines[1..].reverse();
    for method in METHODS {
        let [one, other] = [(1, data.clone()), (3, lines.join("\n"))].map(|(threads, data)| {
            let kb = Kb::in_memory_with(Options::new().threads(threads)).unwrap();
            report(&kb, &format!("{data} learn m from t for class using {method}."))
        });
        assert_eq!(one, other);
    }
}

#[test]
fn rules_name_rare_values_only_if_they_tell_the_class() {
    let rules_for = |class: fn(usize, usize) -> bool| {
        let (kb, mut random) = (sorites::Kb::in_memory(), fastrand::Rng::with_seed(1));
        let mut row = |key: usize| {
            let (x, zip) = (random.usize(..100), random.usize(..400));
            (key, x, format!("z{zip}"), class(x, zip) != (random.u8(..7) == 0))
        };
        kb.run("relation t(key, x, zip, c).").unwrap();
        kb.insert("t", (0..1200).map(&mut row).collect::<Vec<_>>()).unwrap();
        format!("{:?}", kb.run("learn m from t for c with max_rules: 6.").unwrap())
    };
    assert!(!rules_for(|x, _| x > 70).contains("zip:"));
    assert!(rules_for(|_, zip| zip % 3 == 0).contains("zip:"));
}
