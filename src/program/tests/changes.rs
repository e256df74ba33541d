//! Compiling after each change gives what compiling once gives, and leaves the rest alone.

use super::Bench;
use crate::error::Code;
use crate::program::plain::{Predicate, Role};
use crate::value::Value;
use fastrand::Rng;
use std::sync::Arc;

const RELATIONS: usize = 6;
const LABELS: usize = 10;

fn random_change(rng: &mut Rng) -> String {
    let label = rng.usize(..LABELS);
    let [head, a, b] = [(); 3].map(|()| format!("r{}", rng.usize(..RELATIONS)));
    match rng.u8(..12) {
        0 | 1 => format!("retract @l{label}."),
        2 => format!("{head}(1, 2)."),
        3 => format!("@l{label} {head}(X, Y) :- {a}(X, Y), not {b}(Y, X)."),
        4 => format!("@l{label} {head}(X, Y) :- {a}(X, Z), Z < Y."),
        5 => format!("@l{label} {head}(X, sum(Y)) :- {a}(X, Z), {b}(Z, Y)."),
        6 => format!("@l{label} {head}(X, min(Y + 1)) :- {a}(X, Y)."),
        7 => format!("@l{label} else {head}(X, 0) :- {a}(X, _)."),
        8 => {
            format!(
                "@l{label} {head}(X, Y) :- {a}(X, Y){}.",
                format!(", ({b}(X, _) or r0(_, Y) or X = 1 or X = 2 or Y = 1 or Y = 2)").repeat(2)
            )
        }
        _ => format!("@l{label} {head}(X, Z) :- {a}(X, Y), {b}(Y, Z)."),
    }
}

#[test]
fn compiling_step_by_step_equals_compiling_once() {
    let named = (0..RELATIONS).map(|at| Predicate::named(format!("r{at}")));
    let helper =
        |at| Predicate { name: format!("l{}", at / 2).into(), role: Role::Helper(1 + at as u32 % 2) };
    let predicates: Vec<_> = named.chain((0..2 * LABELS).map(helper)).collect();
    for seed in 0..10 {
        let mut rng = Rng::with_seed(seed);
        let (mut stepwise, mut history) = (Bench::default(), String::new());
        for _ in 0..25 {
            let change = random_change(&mut rng);
            let compiled = |mut bench: Bench, text: &str| {
                bench.run(text).ok()?;
                bench.catalog.compile().is_ok().then_some(bench)
            };
            let fresh = compiled(Bench::default(), &format!("{history}{change}"));
            let next = compiled(stepwise.clone(), &change);
            assert_eq!(next.is_some(), fresh.is_some(), "{history}{change}");
            let Some((next, fresh)) = next.zip(fresh) else { continue };
            history += &format!("{change}\n");
            for predicate in &predicates {
                let [next, fresh] =
                    [&next, &fresh].map(|bench| bench.catalog.program().stratum_of(predicate));
                assert_eq!(next, fresh, "{predicate} after\n{history}");
            }
            stepwise = next;
        }
    }
}

#[test]
fn strata_that_a_change_does_not_alter_stay_the_same() {
    let mut bench = Bench::default();
    bench.run("e(1). low(X) :- e(X). middle(X) :- low(X). high(X) :- middle(X).").unwrap();
    let before = bench.catalog.compile().unwrap().clone();
    bench.run("middle(X) :- e(X). e(2).").unwrap();
    let after = bench.catalog.compile().unwrap();
    let is_kept = |name| {
        let [before, after] =
            [&before, after].map(|program| program.stratum_of(&Predicate::named(name)).unwrap());
        Arc::ptr_eq(before, after)
    };
    assert_eq!(["low", "middle", "high"].map(is_kept), [true, false, true]);
}

#[test]
fn a_long_chain_needs_no_deep_stack() {
    let chain: String = (1..=5_000).map(|at| format!("r{at}(X) :- r{}(X).\n", at - 1)).collect();
    let mut bench = Bench::default();
    assert_eq!(bench.run(&format!("{chain} ?- r5000(X).")).unwrap_err().code(), Code::UnknownRelation);
    let cycle = bench.run("r0(X) :- X in 1..2, not r5000(X). ?- r0(X).").unwrap_err();
    assert_eq!(cycle.code(), Code::Unstratified);
    assert!(cycle.message().contains("r0 -> r5000 -> r4999") && cycle.message().len() < 300, "{cycle}");
}

#[test]
fn inlining_that_explodes_is_refused() {
    let doubling = |at: usize| format!("t{at}(X) :- t{0}(X), t{0}(X + 1).\n", at - 1);
    let deepening = |at: usize| format!("t{at}(X) :- not t{}(X).\n", at - 1);
    for rules in [(1..16).map(doubling).collect::<String>(), (1..200).map(deepening).collect()] {
        let refusal = Bench::default().run(&format!("t0(X) :- X > 0. {rules} ?- t0(1).")).unwrap_err();
        assert_eq!(refusal.code(), Code::TooComplex);
    }
}

#[test]
fn a_made_label_gives_way_to_one_that_the_source_gives_later() {
    let rows = Bench::default().run("a(1). b(2). p(X) :- a(X). @p_1 p(X) :- b(X). ?- p(X).").unwrap();
    assert_eq!(rows, [[Value::from(1)], [Value::from(2)]]);
}

#[test]
fn fallbacks_can_be_reordered() {
    let mut bench = Bench::default();
    bench.run("@a else p(1). @b else p(2). @c else p(3).").unwrap();
    bench.catalog.reorder(&["c".into(), "a".into()]);
    assert_eq!(bench.catalog.source_of("p"), "@c else p(3).\n@b else p(2).\n@a else p(1).\n");
    assert_eq!(bench.run("?- p(X).").unwrap(), [[Value::from(3)]]);
}
