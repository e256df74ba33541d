//! Laws, rough concepts and inclusion.

mod abduction;
mod inclusion;
#[cfg(feature = "cli")]
mod keeping;
mod laws;
mod review;
mod rough;
mod side_effects;
mod truth_table;

use sorites::{Code, Kb};

fn kb(program: &str) -> Kb {
    let kb = Kb::in_memory();
    kb.run(program).unwrap_or_else(|error| panic!("{error}\n{program}"));
    kb
}

/// The rows as source, with `, ` between values and `; ` between rows.
fn rows(kb: &Kb, question: &str) -> String {
    let answers = kb.ask(question).unwrap_or_else(|error| panic!("{error}\n{question}"));
    let row = |row: sorites::Row| row.values().map(|value| value.to_string()).collect::<Vec<_>>().join(", ");
    answers.rows().map(row).collect::<Vec<_>>().join("; ")
}

fn holds(kb: &Kb, body: &str) -> bool {
    !kb.ask(format!("?- {body}.")).unwrap().is_empty()
}

fn truth(kb: &Kb, formula: &str) -> String {
    rows(kb, &format!("truth {formula}.")).replace('"', "")
}

#[track_caller]
fn refused(kb: &Kb, statements: &str, code: Code, words: &[&str]) {
    let error = kb.run(statements).expect_err(statements);
    let text = format!("{error}\n{}", error.help().unwrap_or_default());
    assert_eq!(error.code(), code, "{text}");
    assert!(words.iter().all(|word| text.contains(word)), "{text}");
}

fn proof(kb: &Kb, goal: &str) -> sorites::Proof {
    match kb.run(format!("why {goal}.")).unwrap().pop() {
        Some(sorites::Outcome::Proof(proof)) => proof,
        other => panic!("{other:?}"),
    }
}
