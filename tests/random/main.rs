//! Random programs, questions and changes, checked against the reference evaluator.
//!
//! `SORITES_CASES=20` runs 20 times as many cases, and `SORITES_SEED=7` runs only that one.

mod body;
mod case;
mod check;
mod functions;
mod history;
mod program;
mod ranges;
mod shrink;
mod upkeep;
mod world;

use check::{Tally, check};
use program::Program;
use world::Size;

const MOST_FAILURES: usize = 8;

#[test]
fn tiny_programs_agree_with_the_reference() {
    search(0, 60, Size::Tiny, 0);
}

#[test]
fn tiny_programs_agree_after_changes() {
    search(1_000_000, 10, Size::Tiny, 10);
}

#[test]
fn large_programs_agree_with_the_reference() {
    search(2_000_000, 2, Size::Large, 0);
}

#[test]
fn large_programs_agree_after_changes() {
    search(3_000_000, 1, Size::Large, 3);
}

fn search(first_seed: u64, cases: u64, size: Size, changes: usize) {
    let setting = |name| std::env::var(name).ok().map(|text| text.parse::<u64>().expect(name));
    let seeds = match setting("SORITES_SEED") {
        Some(seed) => seed..seed + 1,
        None => first_seed..first_seed + cases * setting("SORITES_CASES").unwrap_or(1),
    };
    let (mut tally, mut failed) = (Tally::default(), Vec::new());
    for seed in seeds {
        let mut program = Program::new(seed, size);
        program.ask_everything();
        if changes > 0 {
            program.change(changes);
        }
        if let Err(first) = check(&program.steps, &mut tally) {
            let failure = |steps: &[case::Step]| check(steps, &mut Tally::default()).err();
            let steps =
                shrink::shrink(program.steps, |steps| failure(steps).is_some_and(|it| it.kind == first.kind));
            let last = failure(&steps).unwrap_or(first);
            println!(
                "SORITES_SEED={seed} gives {}:\n\n{}\n{}",
                last.kind,
                case::source(&steps),
                last.details
            );
            failed.push(seed);
            if failed.len() == MOST_FAILURES {
                break;
            }
        }
    }
    println!("{tally:?}");
    assert!(failed.is_empty(), "these seeds fail: {failed:?}");
    if setting("SORITES_SEED").is_none() {
        assert!(tally.too_large * 2 <= tally.cases, "most cases are too large: {tally:?}");
        assert!(tally.refusals.len() * 20 < tally.rules + tally.questions, "too much is refused: {tally:?}");
        assert!(tally.with_rows * 2 > tally.questions, "most answers are empty: {tally:?}");
        assert!(tally.with_faults > 0 || size == Size::Large, "nothing faults: {tally:?}");
    }
}
