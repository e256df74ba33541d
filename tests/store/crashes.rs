//! Kills the process at random moments. Every acknowledged commit must be there, and none in part.

use crate::support::{SORITES, Site, files, noise, numbers};
use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

/// Commit `n` adds `done(n)`, and replaces all of `part` by this many rows of 20 kB: so some commits go to
/// the tail, some to sled, and some fill a segment.
fn parts(n: i64) -> i64 {
    [0, 0, 0, 0, 1, 0, 0, 14][n as usize % 8]
}

struct Victim {
    site: Site,
    rng: fastrand::Rng,
    /// The last commit that is known to be safe.
    safe: i64,
    /// Shrinks the wait when kills come too late, as when it was timed on a busy machine.
    pace: f64,
}

impl Victim {
    fn new(seed: u64) -> Victim {
        let victim = Victim { site: Site::new(), rng: fastrand::Rng::with_seed(seed), safe: 0, pace: 1.0 };
        victim.site.ok(&["run", "-e", "relation done(n). relation part(bulk). relation last(n). last(0)."]);
        victim
    }

    /// Each commit is followed by a query, whose answer is the acknowledgement.
    fn start_commits(&self, count: i64) -> Child {
        let mut command = self.site.program(SORITES);
        command.args(["run", "--format=json", "--set", &format!("bulk={}", noise(1, 20_000))]);
        for n in self.safe + 1..=self.safe + count {
            let parts: String = (0..parts(n)).map(|at| format!("part([{n}, {at}, $bulk]). ")).collect();
            command.args(["-e", &format!("retract last(_). retract part(_). done({n}). {parts} last({n}).")]);
            command.args(["-e", "?- last(N)."]);
        }
        command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap()
    }

    fn start_compacting(&self) -> Child {
        self.site
            .program(SORITES)
            .arg("compact")
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap()
    }

    /// Kills it at a moment `within` that many acknowledgements, and says whether it was still running.
    fn kill(&mut self, mut child: Child, after: usize, within: Duration) -> bool {
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
        let mut acknowledged = lines.by_ref().take(after).count();
        std::thread::sleep(within.mul_f64(self.pace * self.rng.f64()));
        child.kill().unwrap();
        let status = child.wait().unwrap();
        assert!(matches!(status.code(), None | Some(0)), "{status}");
        acknowledged += lines.count();
        self.safe += acknowledged as i64;
        let killed = status.code().is_none();
        self.pace = (self.pace * if killed { 1.02 } else { 0.8 }).min(1.0);
        killed
    }

    /// One more commit than was acknowledged may have been made.
    fn check(&mut self, in_flight: i64) {
        let kb = self.site.open();
        let [last] = numbers(&kb, "?- last(N).")[..] else { panic!("a commit is half there") };
        assert!(
            (self.safe..=self.safe + in_flight).contains(&last),
            "{last} found, {} acknowledged",
            self.safe
        );
        assert_eq!(numbers(&kb, "?- done(N)."), (1..=last).collect::<Vec<_>>());
        let found: Vec<(i64, i64)> = kb.ask("?- part([N, At, _]).").unwrap().to_vec().unwrap();
        assert_eq!(found, (0..parts(last)).map(|at| (last, at)).collect::<Vec<_>>());
        self.safe = last;
    }

    fn time(&mut self, mut child: Child, commits: i64) -> Duration {
        let started = Instant::now();
        assert!(child.wait().unwrap().success());
        self.safe += commits;
        started.elapsed()
    }
}

fn until_killed(times: usize, mut attempt: impl FnMut() -> bool) {
    assert_eq!((0..20 * times).filter(|_| attempt()).take(times).count(), times, "too few kills landed");
}

#[test]
fn killed_in_commits() {
    let mut victim = Victim::new(1);
    let span = victim.time(victim.start_commits(8), 8);
    until_killed(220, || {
        let killed = victim.kill(victim.start_commits(16), 1, span / 3);
        victim.check(1);
        killed
    });
    assert!(files(&victim.site.path("db")).keys().all(|path| !path.to_string_lossy().contains("blobs")));
}

#[test]
fn killed_while_opening_and_recovering() {
    let mut victim = Victim::new(2);
    let span = victim.time(victim.start_commits(1), 1);
    until_killed(60, || {
        // The second kill meets whatever the first one left.
        let first = victim.kill(victim.start_commits(8), 1, span / 2);
        let second = victim.kill(victim.start_compacting(), 0, span);
        victim.check(1);
        first && second
    });
}

#[test]
fn killed_while_compacting() {
    let mut victim = Victim::new(3);
    victim.time(victim.start_commits(7), 7);
    let span = victim.time(victim.start_compacting(), 0);
    until_killed(120, || {
        let killed = victim.kill(victim.start_compacting(), 0, span);
        victim.check(0);
        killed
    });
    assert_eq!(std::fs::read_dir(victim.site.path("db")).unwrap().count(), 3, "a head, a lock and one log");
}

#[test]
fn a_head_that_was_never_swapped_in_is_cleared() {
    let mut victim = Victim::new(5);
    let unfinished = victim.site.path("db").join("sorites.head.new");
    std::fs::write(&unfinished, "sorites store, for").unwrap();
    victim.check(0);
    assert!(!unfinished.exists());
}

#[test]
fn killed_while_creating() {
    let mut victim = Victim::new(4);
    let start = |site: &Site| {
        std::fs::remove_dir_all(site.path("db")).ok();
        site.program(SORITES).args(["run", "-e", "p(1). p(2)."]).stdout(Stdio::piped()).spawn().unwrap()
    };
    let span = victim.time(start(&victim.site), 0);
    until_killed(60, || {
        let killed = victim.kill(start(&victim.site), 0, span);
        let found = numbers(&victim.site.open(), "p(3). ?- p(N).");
        assert!(found == [1, 2, 3] || killed && found == [3], "{found:?}");
        killed
    });
}
