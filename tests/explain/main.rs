//! Proofs, reports of missing facts, and subscriptions. `tests/golden/explain` has the printed forms.
//!
//! `SORITES_CASES=20` runs 20 times as many random cases.

#[path = "../random/body/mod.rs"]
mod body;
#[path = "../random/case.rs"]
mod case;
#[path = "../random/history.rs"]
mod history;
#[path = "../random/program.rs"]
mod program;
#[path = "../random/world.rs"]
mod world;

mod judge;
mod proofs;
mod random;
mod subscriptions;

use sorites::{Answers, Kb, Outcome, Proof, WhyNot};

fn kb_of(source: &str) -> Kb {
    let kb = Kb::in_memory();
    kb.run(source).unwrap();
    kb
}

fn why(kb: &Kb, fact: &str) -> sorites::Result<Proof> {
    match kb.run(format!("why {fact}."))?.pop() {
        Some(Outcome::Proof(proof)) => Ok(proof),
        other => panic!("{other:?} is no proof"),
    }
}

fn why_not(kb: &Kb, fact: &str) -> sorites::Result<WhyNot> {
    match kb.run(format!("why not {fact}."))?.pop() {
        Some(Outcome::WhyNot(report)) => Ok(report),
        other => panic!("{other:?} is no report"),
    }
}

/// Each row as the source of its values.
fn rows(answers: &Answers) -> Vec<Vec<String>> {
    answers.rows().map(|row| row.values().map(|value| value.to_string()).collect()).collect()
}

/// An atom with a variable in each column.
fn any_fact(relation: &world::Relation) -> String {
    case::atom(&relation.name, &(0..relation.columns.len()).map(|at| format!("C{at}")).collect::<Vec<_>>())
}

fn seeds(cases: u64) -> std::ops::Range<u64> {
    0..cases * std::env::var("SORITES_CASES").map_or(1, |factor| factor.parse().unwrap())
}
