//! The examples in docs/functions.md are true.

use regex::Regex;
use sorites::{Kb, Value};

const MANUAL: &str = include_str!("../../docs/functions.md");

fn value_of(expression: &str) -> Value {
    let answers = Kb::in_memory().ask(format!("?- X = {expression}.")).expect(expression);
    answers.rows().next().and_then(|row| row.get("X")).expect(expression)
}

fn examples() -> Vec<[&'static str; 2]> {
    let row = Regex::new(r"(?m)^\| `(.+?)` \| `(.+?)` \|").unwrap();
    row.captures_iter(MANUAL).map(|cells| cells.extract().1).collect()
}

#[test]
fn every_example_gives_what_it_says() {
    let kb = Kb::in_memory();
    for [example, result] in examples() {
        assert_eq!(value_of(example).to_string(), value_of(result).to_string(), "{example}");
        if matches!(result, "true" | "false") && !example.starts_with("to_") {
            let answers = kb.ask(format!("?- {example}.")).expect(example);
            assert_eq!(answers.is_empty(), result == "false", "{example} as a part of a body");
        }
    }
}

#[test]
fn the_listed_versions_ascend() {
    let chains: Vec<_> = MANUAL.lines().filter(|line| line.contains("` < `")).collect();
    assert!(!chains.is_empty());
    for chain in chains {
        let versions = chain.split('`').skip(1).step_by(2);
        let keys: Vec<_> = versions.map(|version| value_of(&format!("version(\"{version}\")"))).collect();
        assert!(keys.is_sorted_by(|a, b| a < b), "{chain}");
    }
}
