//! Long histories on graphs that are dense or deep enough to reach each way of maintaining a relation.

use fastrand::Rng;
use sorites::{Kb, Options};
use std::collections::BTreeSet;

type Edge = (u32, u32, u32);

const NODES: u32 = 48;
const CHANGES: usize = 60;

fn answers(kb: &Kb, question: &str) -> String {
    format!("{:?}", kb.ask(question).unwrap())
}

fn load(rules: &str, edges: &BTreeSet<Edge>) -> Kb {
    let kb = Kb::in_memory_with(Options::new().threads(2)).unwrap();
    kb.insert("edge", edges).unwrap();
    kb.run(rules).unwrap();
    kb
}

/// Retracts random edges, and states retracted ones again.
fn check(rules: &str, question: &str, mut edges: BTreeSet<Edge>, changes: usize) {
    let (kb, mut random, mut retracted) = (load(rules, &edges), Rng::with_seed(7), Vec::new());
    let mut seen = BTreeSet::from([answers(&kb, question)]);
    for change in 0..changes {
        if retracted.is_empty() || (retracted.len() < 8 && random.u8(..3) > 0) {
            let edge = *random.choice(&edges).unwrap();
            kb.run(format!("retract edge{edge:?}.")).unwrap();
            edges.remove(&edge);
            retracted.push(edge);
        } else {
            let edge = retracted.swap_remove(random.usize(..retracted.len()));
            kb.insert("edge", [edge]).unwrap();
            edges.insert(edge);
        }
        let live = answers(&kb, question);
        assert_eq!(live, answers(&load(rules, &edges), question), "after change {change}");
        seen.insert(live);
    }
    assert!(seen.len() > 2, "the changes hardly matter");
}

fn dense() -> BTreeSet<Edge> {
    let mut random = Rng::with_seed(1);
    (0..NODES * 5 / 2).map(|_| (random.u32(..NODES), random.u32(..NODES), random.u32(..9))).collect()
}

#[test]
fn a_dense_closure() {
    check("p(X, Y) :- edge(X, Y, _).  p(X, Z) :- p(X, Y), edge(Y, Z, _).", "?- p(X, Y).", dense(), CHANGES);
}

#[test]
fn mutual_and_non_linear_recursion() {
    let rules = "odd(X, Y) :- edge(X, Y, W), W < 6.  even(X, Z) :- odd(X, Y), odd(Y, Z).
                 odd(X, Z) :- even(X, Y), edge(Y, Z, W), not edge(Z, _, W).";
    check(rules, "?- odd(X, Y).", dense(), CHANGES);
}

#[test]
fn shortest_and_widest_paths() {
    let rules = "near(X, X, 0) :- X in 0..5.  near(S, Y, min(D + W)) :- near(S, X, D), edge(X, Y, W).
                 wide(X, X, 99) :- X in 0..5.  wide(S, Y, max(min(D, W))) :- wide(S, X, D), edge(X, Y, W).";
    check(rules, "?- near(S, Y, D), wide(S, Y, W).", dense(), CHANGES);
}

#[test]
fn a_best_value_that_replaces_its_own_support() {
    let rules = "low(X, 99) :- X in 0..0.  low(Y, min(min(D, W))) :- low(X, D), edge(X, Y, W).";
    let rings = (0..6).flat_map(|ring| {
        let [a, b] = [2 * ring + 1, 2 * ring + 2];
        [(0, a, 50), (a, b, 5), (b, a, 9)]
    });
    check(rules, "?- low(Y, D).", rings.collect(), CHANGES);
}

#[test]
fn long_chains_with_many_keys() {
    let chains =
        (0..12).flat_map(|chain| (0..150).map(move |at| (chain * 1000 + at, chain * 1000 + at + 1, 1)));
    let rules = "on(S, S) :- C in 0..11, S = C * 1000.  on(S, Y) :- on(S, X), edge(X, Y, _).
                 far(S, S, 0) :- C in 0..11, S = C * 1000.  far(S, Y, min(D + W)) :- far(S, X, D), edge(X, Y, W).";
    check(rules, "?- N = count { on(_, _) }, T = sum(D) { far(_, _, D) }.", chains.collect(), 20);
}
