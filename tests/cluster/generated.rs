//! The random programs of `tests/random` give on a cluster what they give in one process.

use crate::case::{Step, source};
use crate::program::Program;
use crate::runner::{self, Finished, compare};
use crate::workers::Workers;
use crate::world::Size;
use sorites::{Code, Kb, Options};
use std::{fs, time::Duration};
use tempfile::TempDir;

/// A run ends at its first error, so each question that faults needs a run of its own.
const MOST_FAULTS_IN_A_CASE: usize = 2;

#[test]
fn tiny_programs_agree() {
    assert!(search(0, 12, Size::Tiny, 0) > 0 || setting("SORITES_SEED").is_some(), "nothing faults");
}

#[test]
fn tiny_programs_agree_after_changes() {
    search(1_000_000, 2, Size::Tiny, 5);
}

#[test]
fn large_programs_agree() {
    search(2_000_000, 1, Size::Large, 0);
}

fn setting(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|text| text.parse().expect(name))
}

/// Tells how many faults it has compared.
fn search(first_seed: u64, cases: u64, size: Size, changes: usize) -> usize {
    let seeds = match setting("SORITES_SEED") {
        Some(seed) => seed..seed + 1,
        None => first_seed..first_seed + cases * setting("SORITES_CASES").unwrap_or(1),
    };
    let (workers, folder) = (Workers::of_test(2), TempDir::new().unwrap());
    let (mut problems, mut faults, mut worded_alike) = (Vec::new(), 0, 0);
    for seed in seeds {
        let mut program = Program::new(seed, size);
        program.ask_everything();
        if changes > 0 {
            program.change(changes);
        }
        for text in runs_of(&program.steps) {
            fs::write(folder.path().join("case.kb"), &text).unwrap();
            let arguments = ["--format", "json", "case.kb"];
            let (here, there) =
                (runner::run(folder.path(), &arguments), workers.run(folder.path(), &arguments));
            // Of several faults, each may meet another first.
            let is_fault = |run: &Finished| ["E301", "E302"].iter().any(|code| run.stderr.contains(code));
            if is_fault(&here) && is_fault(&there) && here.stdout == there.stdout {
                faults += 1;
                worded_alike += usize::from(here == there);
            } else if let Err(problem) = compare(&here.transcript(), &there.transcript()) {
                let shown = if size == Size::Tiny { &text } else { "" };
                problems.push(format!("SORITES_SEED={seed}\n{shown}\n{problem}"));
            }
        }
    }
    println!("{worded_alike} of {faults} faults are worded alike");
    assert!(problems.is_empty(), "{}", problems.join("\n\n"));
    faults
}

/// One program of all the steps that succeed, and some that end in a question that faults.
fn runs_of(steps: &[Step]) -> Vec<String> {
    let kb = Kb::in_memory_with(Options::new().timeout(Duration::from_secs(10)).max_memory(2 << 30)).unwrap();
    let (mut session, mut sound, mut runs) = (kb.session(), Vec::new(), Vec::new());
    for step in steps {
        match session.run(step.to_string(), &mut Vec::new()).map_err(|error| error.code()) {
            Ok(()) => sound.push(step.clone()),
            Err(Code::Fault | Code::WrongType) if matches!(step, Step::Ask(_)) => {
                let changes = sound.iter().filter(|step| !matches!(step, Step::Ask(_)));
                runs.push(source(&changes.chain([step]).cloned().collect::<Vec<_>>()));
            }
            Err(_) => {}
        }
    }
    runs.truncate(MOST_FAULTS_IN_A_CASE);
    runs.push(source(&sound) + &"commit.\n".repeat(session.depth()));
    runs
}
