//! Workers that die, fall silent, run out of memory or were never there.

use crate::runner::{self, Finished, project};
use crate::workers::Workers;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::{fs, path::Path};
use tempfile::TempDir;

/// It exports and answers, and then derives for far longer than any test lasts.
const LONG: &str = "n(X) :- X in 1..3000.  stated(1).  export n to \"n.csv\".  ?- n(1).
                    ?- N = count { n(A), n(B), n(C), A + B + C = 0 - A * B * C }.";

/// Returns once the long query has begun.
fn start_long_run(workers: &Workers, folder: &Path) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_sorites"));
    command.args(["run", "--cluster", &workers.list(), "--db", "store", "--timeout", "1m", "-e", LONG]);
    command
        .current_dir(folder)
        .env("SORITES_TOKEN", runner::TOKEN)
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let (mut client, mut line) = (command.spawn().unwrap(), String::new());
    BufReader::new(client.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
    assert_eq!(line, "true\n");
    client
}

fn assert_survives(mishap: impl FnOnce(&mut Child)) {
    let (mut workers, folder) = (Workers::of_test(3), TempDir::new().unwrap());
    fs::write(folder.path().join("n.csv"), "old").unwrap();
    runner::run(folder.path(), &["--db", "store", "-e", "stated(0)."]);
    let client = start_long_run(&workers, folder.path());
    let mut victim = workers.0.remove(1);
    mishap(&mut victim.process);

    let ended = client.wait_with_output().unwrap();
    let message = String::from_utf8(ended.stderr).unwrap();
    assert!(message.contains("E771") && message.contains(&victim.address), "{message}");
    assert_eq!(ended.status.code(), Some(1));
    assert_eq!(fs::read_to_string(folder.path().join("n.csv")).unwrap(), "old");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
    let stored = runner::run(folder.path(), &["--db", "store", "--format", "tsv", "-e", "?- stated(X)."]);
    assert_eq!(stored.transcript(), "X\n0\n");
    workers.assert_serving();
}

#[test]
fn a_worker_that_dies_ends_the_run_and_nothing_else() {
    assert_survives(|worker| worker.kill().unwrap());
}

#[cfg(unix)]
#[test]
fn so_does_one_that_falls_silent() {
    assert_survives(|worker| {
        assert!(
            Command::new("sh")
                .args(["-c", &format!("kill -STOP {}", worker.id())])
                .status()
                .unwrap()
                .success()
        );
    });
}

#[test]
fn workers_outlive_a_client_that_dies() {
    let (workers, folder) = (Workers::of_test(2), TempDir::new().unwrap());
    let mut client = start_long_run(&workers, folder.path());
    client.kill().unwrap();
    client.wait().unwrap();
    workers.assert_serving();
}

#[test]
fn a_worker_that_is_not_there_is_named() {
    let mut workers = Workers::of_test(2);
    let list = workers.list();
    let address = workers.0.remove(1).address.clone();
    let Finished { stderr, status, .. } = runner::run(project(), &["--cluster", &list, "-e", "?- X = 1."]);
    assert!(
        status == Some(1) && stderr.contains(&format!("the worker at {address} cannot be reached")),
        "{stderr}"
    );
    workers.assert_serving();
}

#[test]
fn a_worker_at_its_memory_limit_says_so_and_goes_on() {
    let workers = Workers::start(1, runner::TOKEN, &["--threads", "1", "--max-memory", "150M"]);
    let program = "long(\"x\"). long(concat(X, X)) :- long(X), length(X) < 500000.
                   many(concat(X, N)) :- long(X), N in 1..2000. ?- N = count { many(_) }.";
    let Finished { stderr, .. } = workers.run(project(), &["-e", program]);
    assert!(stderr.contains("E401") && stderr.contains(&workers.list()), "{stderr}");
    workers.assert_serving();
}

#[test]
fn clients_take_turns_whatever_order_they_list_the_workers_in() {
    let workers = Workers::of_test(2);
    let lists = [workers.list(), format!("{},{}", workers.0[1].address, workers.0[0].address)];
    std::thread::scope(|scope| {
        for list in lists.iter().cycle().take(6) {
            scope.spawn(move || {
                assert_eq!(
                    runner::run(project(), &["--cluster", list, "-e", "?- 1 < 2."]).transcript(),
                    "true\n"
                )
            });
        }
    });
}

#[test]
fn a_worker_cannot_be_listed_twice() {
    let workers = Workers::of_test(1);
    let twice =
        runner::run(project(), &["--cluster", &format!("{0},{0}", workers.list()), "-e", "?- 1 < 2."]);
    assert!(twice.stderr.contains("are the same worker"), "{twice:?}");
}
