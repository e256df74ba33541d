//! Learning a relation from examples.

mod concepts;
mod statements;

use sorites::{Kb, ModelReport, Outcome};

fn kb(source: &str) -> Kb {
    let kb = Kb::in_memory();
    kb.run(source).unwrap();
    kb
}

#[track_caller]
fn report(kb: &Kb, source: &str) -> ModelReport {
    let report = |outcome| if let Outcome::Model(report) = outcome { Some(*report) } else { None };
    kb.run(source).unwrap().into_iter().filter_map(report).next_back().unwrap()
}

/// Without their labels.
fn rules(report: &ModelReport) -> Vec<&str> {
    report.rules.iter().map(|score| score.rule.split_once(' ').unwrap().1).collect()
}

/// So many trains, with cars drawn at random.
fn trains(count: usize, seed: u64) -> String {
    let (mut random, mut source) = (fastrand::Rng::with_seed(seed), String::new());
    for train in 0..count {
        for car in 0..random.usize(1..5) {
            let (name, colour) =
                (format!("c{train}_{car}"), ["red", "green", "blue", "grey"][random.usize(..4)]);
            source += &format!(
                "has_car(t{train}, {name}). colour({name}, {colour}). weight({name}, {}).\n",
                random.usize(10..90)
            );
            for property in ["short", "closed"].into_iter().filter(|_| random.bool()) {
                source += &format!("{property}({name}).\n");
            }
        }
    }
    source
}
