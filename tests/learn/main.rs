//! Learning from tables.

mod alignment;
mod analysis;
mod automata;
mod columns;
mod consult;
mod evidence;
mod extraction;
mod formulas;
mod fuzzy;
mod grammars;
mod methods;
mod models;
mod networks;
mod papers;
mod properties;
mod refining;
mod schema;
mod scoring;
mod talkmine;

use sorites::{Error, Kb, ModelReport, Outcome};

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

#[track_caller]
fn notices(kb: &Kb, source: &str) -> String {
    let notice = |outcome| if let Outcome::Notice(notice) = outcome { Some(notice + "\n") } else { None };
    kb.run(source).unwrap().into_iter().filter_map(notice).collect()
}

#[track_caller]
fn show(kb: &Kb, name: &str) -> String {
    let Some(Outcome::Source(text)) = kb.run(format!("show {name}.")).unwrap().pop() else {
        panic!("no source")
    };
    text
}

/// The rows as source, such as `a,1 b,2`.
#[track_caller]
fn rows(kb: &Kb, query: &str) -> String {
    let row = |row: sorites::Row| row.values().map(|value| value.to_string()).collect::<Vec<_>>().join(",");
    kb.ask(query).unwrap().rows().map(row).collect::<Vec<_>>().join(" ")
}

/// Each rule in short: `outlook: rain, windy: false → play`.
fn rules(report: &ModelReport) -> Vec<String> {
    let short = |rule: &str| {
        let (head, body) = rule.split_once(") :- ").unwrap();
        let conditions = body.trim_end_matches(").").split_once(", ").map_or("", |(_, rest)| rest);
        format!("{conditions} → {}", head.split_once(", ").unwrap().1)
    };
    report.rules.iter().map(|rule| short(&rule.rule)).collect()
}

#[track_caller]
fn refused(kb: &Kb, source: &str, words: &[&str]) -> Error {
    let error = kb.run(source).expect_err("it should be refused");
    let told = format!("{error} {}", error.help().unwrap_or_default());
    assert!(words.iter().all(|word| told.contains(word)), "{words:?} are not all in: {told}");
    assert!(error.place().is_some(), "no place: {told}");
    error
}
