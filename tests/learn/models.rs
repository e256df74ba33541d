//! The life of a model: edits, applications, the store, and interruptions.

use crate::{kb, refused, report, rows, show};
use sorites::{Cancel, Code, Kb, Listener, Outcome};

const MODEL: &str = "relation t(id, size, colour, class). t(N, N, red, small) :- N in 1..10. t(N, N, red, large) :- N in 31..50.
    relation new(name, colour, size). new(a, red, 5). new(b, blue, 45).
    learn m from t for class using aq with max_rules: 5. apply m to new as v.";

#[test]
fn an_application_follows_edits_and_learning_again() {
    let kb = kb(MODEL);
    assert_eq!(rows(&kb, "?- v(K, C)."), "a,small b,large");
    kb.run("t(0, 45, blue, odd). learn m from t for class using aq.").unwrap();
    assert_eq!(rows(&kb, "?- v(K, C)."), "a,small b,odd");
    kb.run("tiny(R) :- t(R, S, _, _), S < 6. @m_1 m(R, tiny) :- tiny(R).").unwrap();
    assert_eq!(rows(&kb, "?- v(K, C)."), "a,tiny b,large");
    assert_eq!(
        report(&kb, "test m.").rules.iter().map(|rule| (rule.coverage, rule.right)).collect::<Vec<_>>(),
        [(5, 0), (5, 5), (21, 20)]
    );
    kb.run("retract @m_1.").unwrap();
    assert_eq!(rows(&kb, "?- v(K, C)."), "a,small b,large");

    refused(&kb, "learn m from t for class.", &["edited", "drop m."]);
    refused(&kb, "drop m.", &["drop v."]);
    kb.run("drop v. drop m. learn m from t for class using boost. drop m.").unwrap();
    refused(&kb, "show m_vote.", &["m_vote"]);
}

#[test]
fn a_table_that_does_not_fit_cannot_be_applied() {
    let kb = kb(MODEL);
    refused(&kb, "relation u(id, colour). apply m to u as w.", &["`u` has no column `size`"]);
    refused(&kb, "relation u(id, size). u(1, big). apply m to u as w.", &["`size`", "big", "numbers"]);
    refused(&kb, "relation u(id, size). u(1, 2). u(1, 3). apply m to u as w.", &["repeats"]);
    refused(&kb, "apply m to new as t.", &["already has"]);
    refused(&kb, "p(1). apply p to new as w.", &["not a model"]);
}

#[test]
fn revising_leaves_alone_the_rules_that_are_right() {
    let kb = kb(MODEL);
    let before = report(&kb, "test m.").rules;
    let revised = report(&kb, "t(60, 40, blue, small). revise m.");
    assert_eq!((revised.summary.as_str(), revised.right), ("revised m: added 1 rule (@m_3)", 31));
    assert!(before.iter().all(|old| revised.rules.iter().any(|new| new.rule == old.rule)));
    assert_eq!(rows(&kb, "?- v(b, C)."), "small");
    kb.run("learn m from t for class.").unwrap();
}

#[test]
fn new_rows_that_contradict_old_ones_win_by_majority() {
    let kb = kb(MODEL);
    let revised = report(&kb, "t(60, 3, red, large). t(61, 8, red, large). t(62, 8, red, large). revise m.");
    assert_eq!((revised.right, rows(&kb, "?- m(3, A), m(8, B).")), (31, "small,large".into()));
}

#[test]
fn a_model_survives_reopening_and_a_dump() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("store");
    Kb::open(&path).unwrap().run(MODEL).unwrap();
    let (reopened, mut dump) = (Kb::open(&path).unwrap(), Vec::new());
    reopened.dump(&mut dump).unwrap();
    let restored = kb(str::from_utf8(&dump).unwrap());
    for kb in [reopened, restored] {
        assert_eq!(show(&kb, "m"), show(&crate::kb(MODEL), "m"));
        assert!(show(&kb, "m").starts_with("% learned from t for class using aq with max_rules: 5\n"));
        kb.run("test m with folds: 2. t(60, 45, blue, odd). revise m.").unwrap();
        assert_eq!(rows(&kb, "?- v(b, C)."), "odd");
    }
}

struct Answering(Cancel, bool);

impl Listener for Answering {
    fn receive(&mut self, _: Outcome) -> sorites::Result<()> {
        Ok(())
    }

    fn keeps_unfinished(&mut self, _: &str) -> bool {
        self.0.reset();
        self.1
    }
}

#[test]
fn an_interrupted_learner_offers_what_it_has() {
    let kb = kb(
        "relation t(id, a, b, class). t(N, N * N mod 1009, N * 7 mod 997, N * N * N mod 101 mod 2) :- N in 1..20000.",
    );
    for keeps in [false, true] {
        let done = std::thread::scope(|scope| {
            let learning = scope.spawn(|| {
                kb.run_with("learn m from t for class using aq.", &mut Answering(kb.canceller(), keeps))
            });
            while !learning.is_finished() && kb.monitor().activity().done.is_none() {
                std::thread::yield_now();
            }
            kb.canceller().cancel();
            learning.join().unwrap()
        });
        kb.run("?- t(id: 1).").unwrap();
        assert_eq!(done.err().map(|error| error.code()), (!keeps).then_some(Code::Cancelled));
    }
    assert_eq!(rows(&kb, "?- N = count { m(_, _) }."), "20000");
}
