//! Subscriptions and watches.

use crate::case::{Step, source};
use crate::program::Program;
use crate::world::Size;
use crate::{kb_of, rows, seeds};
use sorites::{Code, Kb, Outcome, Subscription};
use std::collections::BTreeSet;

type Told = (Vec<i64>, Vec<i64>);

fn next(subscription: &mut Subscription) -> Option<Told> {
    let update = subscription.try_next().unwrap()?;
    Some((update.added.to_vec().unwrap(), update.removed.to_vec().unwrap()))
}

#[test]
fn updates_add_up_to_the_answer_through_random_changes() {
    let mut updates = 0;
    for seed in seeds(12) {
        let mut program = Program::new(seed, Size::Tiny);
        let start = program.steps.len();
        program.change(12);
        let (kb, about) = (Kb::in_memory(), format!("seed {seed}:\n{}", source(&program.steps)));
        let (mut session, mut followed) = (kb.session(), Vec::new());
        for (at, step) in program.steps.iter().enumerate() {
            if at == start {
                let questions = program.steps.iter().rev().filter(|step| matches!(step, Step::Ask(_)));
                for query in questions.take(8).map(Step::to_string) {
                    let Ok(subscription) = kb.subscribe(&query, []) else { continue };
                    followed.push((
                        BTreeSet::from_iter(rows(&subscription.answers().unwrap())),
                        subscription,
                        query,
                    ));
                }
            }
            if matches!(step, Step::Ask(_)) || session.run(step.to_string(), &mut Vec::new()).is_err() {
                continue;
            }
            for (known, subscription, query) in &mut followed {
                let Ok(update) = subscription.try_next() else { continue };
                if let Some(update) = update {
                    assert!(rows(&update.removed).iter().all(|row| known.remove(row)), "{about}{query}");
                    assert!(rows(&update.added).into_iter().all(|row| known.insert(row)), "{about}{query}");
                    updates += 1;
                }
                if let Ok(answers) = kb.ask(&*query) {
                    assert_eq!(*known, BTreeSet::from_iter(rows(&answers)), "{about}{query} after {step}");
                }
            }
        }
    }
    assert!(updates > 30, "{updates} updates");
}

#[test]
fn only_commits_that_change_the_answer_are_told() {
    let kb = kb_of("n(1). big(X) :- n(X), X > 5. :- n(13).");
    let mut big = kb.subscribe("big(X)", []).unwrap();
    for script in
        ["n(2).", "begin. n(6). rollback.", "n(7). retract n(7).", "n(9). n(8).", "retract n(8). n(6)."]
    {
        kb.run(script).unwrap();
    }
    kb.run("n(13).").unwrap_err();
    kb.run("big(X) :- n(X), X < 2.").unwrap();
    let told: Vec<Told> = std::iter::from_fn(|| next(&mut big)).collect();
    assert_eq!(told, [(vec![8, 9], vec![]), (vec![6], vec![8]), (vec![1], vec![])]);
}

#[test]
fn a_limit_keeps_the_first_rows() {
    let kb = kb_of("n(1). n(2).");
    let mut top = kb.subscribe("n(X) order by X desc limit $most", [("most", 2.into())]).unwrap();
    kb.run("n(0). n(3). n(4).").unwrap();
    assert_eq!(next(&mut top), Some((vec![4, 3], vec![2, 1])));
}

#[test]
fn a_query_that_fails_holds_up_no_commit_and_recovers() {
    let kb = kb_of("n(1).");
    let mut shares = kb.subscribe("n(_X), Share = 12 / _X", []).unwrap();
    for script in ["n(0). n(2).", "drop n.", "n(1). n(3)."] {
        kb.run(script).unwrap();
    }
    assert_eq!(shares.try_next().unwrap_err().code(), Code::Fault);
    assert_eq!(shares.try_next().unwrap_err().code(), Code::UnknownRelation);
    assert_eq!(next(&mut shares), Some((vec![4], vec![])));
}

#[test]
fn a_subscriber_that_is_far_behind_gets_the_latest_commits_as_one() {
    let kb = kb_of("relation n(value).");
    let mut all = kb.subscribe("n(X)", []).unwrap();
    (0..1100).for_each(|value| _ = kb.insert("n", [value]).unwrap());
    let told: Vec<Vec<i64>> = std::iter::from_fn(|| next(&mut all)).map(|(added, _)| added).collect();
    assert_eq!((told.len(), told.concat()), (1025, (0..1100).collect()));
}

#[test]
fn another_thread_can_wait_until_the_knowledge_base_is_gone() {
    let kb = kb_of("relation n(value).");
    let all = kb.subscribe("n(X)", []).unwrap();
    let reader = std::thread::spawn(move || all.map(|update| update.unwrap().commit).collect::<Vec<_>>());
    (0..3).for_each(|value| _ = kb.insert("n", [value]).unwrap());
    drop(kb);
    assert_eq!(reader.join().unwrap(), [2, 3, 4]);
}

#[test]
fn a_bound_query_is_followed_where_the_whole_relation_has_no_end() {
    let kb = kb_of("start(1). start(2). limit(1, 3).");
    kb.run("up(S, S) :- start(S).  up(S, N + 1) :- up(S, N), not limit(S, N).").unwrap();
    let mut up = kb.subscribe("up(1, N)", []).unwrap();
    kb.run("limit(1, 2).").unwrap();
    assert_eq!(next(&mut up), Some((vec![], vec![3])));
}

#[test]
fn a_watch_lasts_through_its_session_and_waits_for_commits() {
    let kb = kb_of("n(1).");
    let mut session = kb.session();
    let mut told = |entry: &str| {
        let mut outcomes = Vec::new();
        let _ = session.run(entry, &mut outcomes);
        let watched = |outcome| match outcome {
            Outcome::Watched { added, removed, .. } => {
                Some((added.to_vec().unwrap(), removed.to_vec().unwrap()))
            }
            _ => None,
        };
        outcomes.into_iter().filter_map(watched).collect::<Vec<Told>>()
    };
    assert_eq!(told("watch n(X)."), [(vec![1], vec![])]);
    assert_eq!(told("begin. n(2)."), []);
    assert_eq!(told("begin. retract n(1). commit."), []);
    assert_eq!(told("commit."), [(vec![2], vec![1])]);
    assert_eq!(told("begin. n(3). rollback."), []);
    assert_eq!(told("n(4). unwatch. unwatch 7."), []);
    kb.run("n(5).").unwrap();
    assert_eq!(told("show."), [(vec![5], vec![])]);
    assert_eq!(told("unwatch 1. n(6)."), []);
}
