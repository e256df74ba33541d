//! `learn … using paths`, on graphs with planted rules.

use super::{code, text};
use sorites::{Code, Kb, Options, Outcome};

const LEARN: &str = "learn link from triple using paths with max_length: 2.";
const LINKS: &str = "?- link(S, R, O, Score).";
const PEOPLE: u32 = 60;

fn employers(seed: u64) -> Vec<u32> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..PEOPLE).map(|_| 100 + random.u32(..15)).collect()
}

/// People live where their employer is, which is not on record for one in six. Whom they know is noise.
fn triples(seed: u64) -> Vec<(u32, &'static str, u32)> {
    let mut random = fastrand::Rng::with_seed(seed + 1);
    let mut triples: Vec<_> = (100..115).map(|firm| (firm, "based_in", 200 + firm % 7)).collect();
    for (person, firm) in (0..).zip(employers(seed)) {
        triples.extend([(person, "works_for", firm), (person, "knows", random.u32(..PEOPLE))]);
        triples.extend((person % 6 != 0).then_some((person, "lives_in", 200 + firm % 7)));
    }
    triples
}

fn learned(kb: Kb, triples: Vec<(u32, &str, u32)>) -> Kb {
    kb.insert("triple", triples).unwrap();
    kb.run(LEARN).unwrap();
    kb
}

fn source(kb: &Kb) -> String {
    let Some(Outcome::Source(source)) = kb.run("show link.").unwrap().pop() else { panic!("no source") };
    source
}

#[test]
fn the_best_candidate_is_the_fact_that_was_held_back() {
    let kb = learned(Kb::in_memory(), triples(1));
    for (person, firm) in (0..).zip(employers(1)).step_by(6) {
        let best = kb.ask(format!("?- link({person}, lives_in, Town, Score) order by Score desc limit 1."));
        assert_eq!(best.unwrap().to_vec::<(u32, i64)>().unwrap()[0].0, 200 + firm % 7, "of {person}");
    }
}

#[test]
fn what_show_prints_is_the_whole_model() {
    let (kb, copy) = (learned(Kb::in_memory(), triples(2)), Kb::in_memory());
    copy.insert("triple", triples(2)).unwrap();
    copy.run(source(&kb)).unwrap();
    // The copy is asked from each end, and so computes only parts of what the first computes whole.
    copy.run("person(N) :- N in 0..220.  insert asked(N) where person(N).").unwrap();
    let from_subjects = text(copy.ask("?- asked(S), link(S, R, O, Score)."));
    let from_objects = text(copy.ask("?- link(S, R, O, Score), asked(O)."));
    let whole = text(kb.ask(LINKS));
    assert!(whole.len() > 1000 && whole == from_subjects && whole == from_objects);
}

#[test]
fn neither_threads_nor_the_order_of_the_facts_change_the_model() {
    let with_threads = |threads| Kb::in_memory_with(Options::default().threads(threads)).unwrap();
    let backwards = triples(3).into_iter().rev().collect();
    assert_eq!(source(&learned(with_threads(1), triples(3))), source(&learned(with_threads(3), backwards)));
}

#[test]
fn a_reopened_model_is_not_taken_for_an_edited_one() {
    let folder = tempfile::tempdir().unwrap();
    let before = source(&learned(Kb::open(folder.path().join("db")).unwrap(), triples(4)));
    let kb = Kb::open(folder.path().join("db")).unwrap();
    assert_eq!(source(&kb), before);
    kb.run(LEARN).unwrap();
    assert_eq!(source(&kb), before);
}

#[test]
fn a_random_graph_teaches_nothing() {
    for seed in 0..3 {
        let (kb, mut random) = (Kb::in_memory(), fastrand::Rng::with_seed(seed));
        let triples: Vec<_> =
            (0..600).map(|_| (random.u32(..100), random.u32(..3), random.u32(..100))).collect();
        kb.insert("triple", triples).unwrap();
        assert_eq!(code(kb.run("learn link from triple using paths with max_length: 2.")), Code::CannotLearn);
        assert_eq!(code(kb.ask(LINKS)), Code::UnknownRelation);
    }
}
