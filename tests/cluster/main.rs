//! Real workers on the loopback interface, checked against one process.
//!
//! `SORITES_CASES=20` runs 20 times as many random programs, and `SORITES_SEED=7` runs only that one.

#[path = "../random/body/mod.rs"]
mod body;
#[path = "../random/case.rs"]
mod case;
#[path = "../random/history.rs"]
mod history;
#[path = "../golden/markdown.rs"]
#[expect(dead_code)]
mod markdown;
#[path = "../random/program.rs"]
mod program;
#[path = "../golden/runner.rs"]
mod runner;
#[path = "../random/world.rs"]
mod world;

mod access;
mod failures;
mod generated;
mod programs;
mod workers;

use runner::Finished;
use std::path::Path;
use workers::Workers;

impl Workers {
    fn of_test(count: usize) -> Workers {
        Workers::start(count, runner::TOKEN, &["--threads", "1", "--max-memory", "2G"])
    }

    fn run(&self, folder: &Path, arguments: &[&str]) -> Finished {
        runner::run(folder, &[&["--cluster", &self.list()], arguments].concat())
    }

    /// Fails unless the workers answer a small question.
    fn assert_serving(&self) {
        let finished = self
            .run(runner::project(), &["--format", "tsv", "-e", "n(X) :- X in 1..50. ?- N = count { n(_) }."]);
        assert_eq!(finished.transcript(), "N\n50\n");
    }
}
