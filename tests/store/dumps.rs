//! Reopening, compacting and running a dump each give the same knowledge base again.

use crate::support::{Site, dump};
use sorites::{Kb, Script};

/// Many of these are refused in a given state, which must leave no trace either.
fn random_statement(rng: &mut fastrand::Rng) -> String {
    let [p, q] = [(); 2].map(|()| rng.choice(["p", "q", "r", "\"in\""]).unwrap());
    let [a, b] =
        [(); 2].map(|()| rng.choice(["1", "-2.5", "a", "\"é\\n\"", "[1, [b]]", "null", "true"]).unwrap());
    let (label, file) = (rng.choice(["@x", "@y", "@p_1"]).unwrap(), rng.usize(..2));
    match rng.u8(..18) {
        0..=3 => format!("{p}({a}, {b})."),
        4 => format!("{p}({a})."),
        5 => format!("retract {p}({a}, _)."),
        6 => format!("retract {p}(_, _)."),
        7 => format!("{p}(X, {a}) :- {q}(X, _)."),
        8 => format!("{label} {p}(X, {a}) :- {q}(X, _)."),
        9 => format!("{label} else s(X, {a}) :- {q}(X, _)."),
        10 => format!("retract {label}."),
        11 => format!("drop {p}."),
        12 => format!("relation {p}(left, right)."),
        13 => format!(":- {p}(7, {a})."),
        14 => format!("import facts {p} from \"pairs.tsv\"."),
        15 => format!("include \"{file}.kb\"."),
        16 => format!("drop \"{file}.kb\"."),
        _ => rng.choice(["\"show\".", "retract \"show\".", "raining."]).unwrap().into(),
    }
}

#[test]
fn random_histories_survive_reopening_and_dumping() {
    for seed in 0..12 {
        let (site, mut rng) = (Site::new(), fastrand::Rng::with_seed(seed));
        // The twin is never reopened.
        let (mut kb, twin) = (site.open(), Kb::open(site.path("twin")).unwrap());
        for step in 0..40 {
            site.write("pairs.tsv", format!("1\t{}\nx\ty\n", rng.u8(..3)));
            let text = (0..rng.u8(1..4)).map(|_| random_statement(&mut rng)).collect::<Vec<_>>().join("\n");
            let file = rng.choice(["0.kb", "1.kb", "typed.kb"]).unwrap();
            site.write(file, &text);
            let script = match rng.u8(..5) {
                0 => Script::named("request", text),
                _ => Script::file(site.path(file)).append(file == "typed.kb"),
            };
            assert_eq!(kb.run(script.clone()).is_ok(), twin.run(script).is_ok(), "seed {seed}, step {step}");
            match rng.u8(..12) {
                0 => kb.compact().unwrap(),
                1 | 2 => {
                    drop(kb);
                    kb = site.open();
                }
                _ => {}
            }
            let (expected, restored) = (dump(&twin), Kb::in_memory());
            assert_eq!(dump(&kb), expected, "seed {seed}, step {step}");
            restored.run(&*expected).unwrap_or_else(|error| panic!("{error}\n{expected}"));
            assert_eq!(dump(&restored), expected, "seed {seed}, step {step}");
        }
    }
}

#[test]
fn a_dump_restores_owners_and_owns_nothing() {
    let site = Site::new();
    site.write("policy.kb", "may(read). may(delete).\ncan(A) :- may(A).");
    site.ok(&["run", "policy.kb", "-e", "may(list)."]);
    site.write("dump.kb", site.ok(&["dump"]));
    let in_copy = |more: &[&str]| site.ok(&[&["run", "--db", "copy", "--format=csv"], more].concat());
    in_copy(&["dump.kb"]);
    assert_eq!(site.ok(&["dump", "--db", "copy"]), site.ok(&["dump"]));

    site.write("dump.kb", "");
    assert_eq!(in_copy(&["dump.kb", "-e", "?- can(A)."]), "A\ndelete\nlist\nread\n");
    site.write("policy.kb", "may(read).\ncan(A) :- may(A).");
    assert_eq!(in_copy(&["policy.kb", "-e", "?- can(A)."]), "A\nlist\nread\n");
}

#[test]
fn a_malformed_owner_is_refused() {
    for text in
        ["owner somebody.", "owner [file].", "owner nobody with empty: p.", "owner nobody with colour: red."]
    {
        let error = Kb::in_memory().run(text).unwrap_err();
        assert!(error.place().is_some() && error.help().is_some(), "{text}: {error}");
    }
}
