//! The library, as a program that embeds it sees it.

mod links;
mod queries;
mod reloads;
mod sources;
mod transactions;
mod typed;
mod upkeep;
mod version_spaces;

use sorites::{Answers, Code, Result};

/// The rows as source, such as `a,1 b,2`.
fn text(answers: Result<Answers>) -> String {
    let row = |row: sorites::Row| row.values().map(|value| value.to_string()).collect::<Vec<_>>().join(",");
    answers.unwrap().rows().map(row).collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn code<T>(result: Result<T>) -> Code {
    result.map(drop).expect_err("it should be refused").code()
}
