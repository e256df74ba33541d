//! Random loads, drops, retractions and rollbacks, against a model in which each source is a set of statements.

use super::text;
use sorites::{Kb, Script};
use std::collections::{BTreeMap, BTreeSet};

const RULES: [&str; 4] = [
    "q(X) :- p(X), X > 3.",
    "q(X + 10) :- p(X).",
    "q(X) :- p(X), not p(X + 1).",
    "q(Y) :- q(X), p(Y), Y = X - 2.",
];
const SCHEMA: &str = "relation p(x). relation q(x).";

fn statements(random: &mut fastrand::Rng) -> BTreeSet<String> {
    let facts: Vec<_> = (0..random.usize(..6)).map(|_| format!("p({}).", random.u8(..8))).collect();
    facts
        .into_iter()
        .chain((0..random.usize(..3)).map(|_| RULES[random.usize(..RULES.len())].to_owned()))
        .collect()
}

fn joined<'a>(statements: impl IntoIterator<Item = &'a String>) -> String {
    statements.into_iter().map(|statement| format!("{statement}\n")).collect()
}

#[test]
fn a_knowledge_base_holds_exactly_what_its_sources_say_now() {
    for seed in 0..20 {
        let (mut random, kb) = (fastrand::Rng::with_seed(seed), Kb::in_memory());
        let mut model = BTreeMap::<String, BTreeSet<String>>::new();
        kb.run(SCHEMA).unwrap();
        for step in 0..25 {
            let (name, fresh) = (format!("s{}", random.u8(..4)), statements(&mut random));
            let script = match random.u8(..8) {
                0 if model.get(&name).is_some_and(|said| !said.is_empty()) => {
                    model.remove(&name);
                    Script::text(format!("drop \"{name}\"."))
                }
                1 => {
                    let fact = format!("p({}).", random.u8(..8));
                    model.values_mut().for_each(|said| _ = said.remove(&fact));
                    Script::text(format!("retract {fact}"))
                }
                2 => Script::text(format!("begin. {} retract p(3). ?- q(X). rollback.", joined(&fresh))),
                3 if step > 15 => {
                    model.entry(String::new()).or_default().extend(fresh.clone());
                    Script::named(name, joined(&fresh)).append(true)
                }
                _ => Script::named(&name, joined(model.entry(name.clone()).insert_entry(fresh).get())),
            };
            kb.run(script).unwrap();
            let afresh = Kb::in_memory();
            afresh.run(format!("{SCHEMA} {}", joined(model.values().flatten()))).unwrap();
            for query in ["?- p(X).", "?- q(X)."] {
                assert_eq!(text(kb.ask(query)), text(afresh.ask(query)), "seed {seed}, step {step}, {query}");
            }
        }
    }
}
