//! Syncs, and disks that fail or fill up.

use crate::support::{SORITES, Site, can_run, noise, numbers, refusal};
use sorites::Code;
use std::process::Output;

const STRACE: [&str; 4] = ["strace", "-o", "/dev/null", "true"];

/// What the run did to the store and to its standard output, in order, without immediate repeats.
fn traced(site: &Site, arguments: &[&str]) -> Vec<String> {
    let calls = "trace=write,pwrite64,fsync,fdatasync,rename,renameat,renameat2,unlinkat";
    let mut strace = site.program("strace");
    assert!(
        strace
            .args(["-fy", "-e", calls, "-o", "trace", SORITES])
            .args(arguments)
            .output()
            .unwrap()
            .status
            .success()
    );
    let site_name = format!("/{}>", site.path("").file_name().unwrap().display());
    let step = |line: &str| {
        let (call, arguments) = line.split_once(' ')?.1.trim_start().split_once('(')?;
        let file = arguments.split([',', ')', ' ']).next()?;
        let what = match file {
            _ if call.starts_with("rename") => {
                return arguments.contains("sorites.head").then(|| "swap".into());
            }
            _ if call == "unlinkat" => return arguments.contains("\"db\"").then(|| "remove log".into()),
            _ if file.starts_with("1<") => return Some("answer".into()),
            _ if file.contains("sorites.head") => "head",
            _ if file.ends_with("/tail>") => "tail",
            _ if file.contains("/log-") && file.ends_with("/db>") => "log",
            _ if file.rsplit('/').next()?.starts_with("log-") => "log's folder",
            _ if file.ends_with("/db>") => "folder",
            _ if file.ends_with(&site_name) => "parent",
            _ => return None,
        };
        Some(format!("{} {what}", if call.contains("sync") { "sync" } else { "write" }))
    };
    let mut steps: Vec<String> =
        std::fs::read_to_string(site.path("trace")).unwrap().lines().filter_map(step).collect();
    steps.dedup();
    steps
}

const CHECKPOINT: &str =
    "write log, sync log, write tail, sync tail, sync log's folder, sync folder, write head, sync head, swap";

#[test]
fn syncs_come_before_the_acknowledgement() {
    if !can_run("syncs_come_before_the_acknowledgement", &STRACE) {
        return;
    }
    let site = Site::new();
    let large = format!("p({}).", noise(1, 10_000));
    let commits = ["p(1).", "p(2).", &large].map(|commit| ["-e", commit, "-e", "?- p(1)."]);
    let expected = [
        &format!("sync parent, write head, sync head, swap, sync folder, {CHECKPOINT}, sync folder, answer"),
        "write tail, sync tail, write head, answer",
        "write log, sync log, write head, answer",
    ];
    assert_eq!(traced(&site, &[&["run"], commits.as_flattened()].concat()).join(", "), expected.join(", "));

    // Closing the old log syncs it once more.
    let steps = traced(&site, &["compact"]).join(", ");
    assert!(steps.contains(&format!("{CHECKPOINT}, sync log, sync folder, remove log")), "{steps}");
}

/// Makes a commit fail, and looks at the `Kb` afterwards. It runs only as a child of the next test.
#[test]
#[ignore = "a part of a_failed_sync_makes_the_store_read_only"]
fn child_whose_third_commit_fails() {
    let Ok(db) = std::env::var("STORE_WHOSE_SYNC_FAILS") else { return };
    let kb = sorites::Kb::open(db).unwrap();
    let failure = |n| kb.run(format!("p({n}).")).err().map(|error| error.code());
    assert_eq!([2, 3, 4, 5].map(failure), [None, None, Some(Code::StoreIo), Some(Code::ReadOnly)]);
    assert_eq!(kb.compact().unwrap_err().code(), Code::ReadOnly);
    assert_eq!(numbers(&kb, "?- p(N)."), [1, 2, 3]);
}

#[test]
fn a_failed_sync_makes_the_store_read_only() {
    if !can_run("a_failed_sync_makes_the_store_read_only", &STRACE) {
        return;
    }
    let site = Site::new();
    site.ok(&["run", "-e", "p(1)."]);
    // Opening syncs once.
    let mut strace = site.program("strace");
    strace.args(["-f", "-o", "trace", "-e", "trace=fdatasync", "-e", "inject=fdatasync:error=EIO:when=4"]);
    strace.arg(std::env::current_exe().unwrap()).args(["--ignored", "child_whose_third_commit_fails"]);
    let output = strace.env("STORE_WHOSE_SYNC_FAILS", "db").output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
    assert_eq!(numbers(&site.open(), "?- p(N), N != 4."), [1, 2, 3]);
}

/// Runs with files limited to that many blocks of 512 bytes.
fn limited(site: &Site, blocks: usize, arguments: &[&str]) -> Output {
    let script = format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$@\"");
    site.program("sh").args(["-c", &script, "sh", SORITES]).args(arguments).output().unwrap()
}

#[test]
fn a_write_that_does_not_fit_changes_nothing() {
    for blocks in [0, 1, 100, 512, 700, 1024, 1500, 2048] {
        let site = Site::new();
        site.write("big.kb", format!("p(9). bulk({}).", noise(1, 1_200_000)));
        let message = refusal(&limited(&site, blocks, &["run", "big.kb"]));
        assert!(message.contains("E704") && message.contains("make room"), "{message}");
        site.ok(&["run", "-e", "p(1)."]);
        refusal(&limited(&site, blocks, &["run", "big.kb"]));
        assert_eq!(limited(&site, blocks, &["run", "--format=csv", "-e", "?- p(N)."]).stdout, b"N\n1\n");
        assert_eq!(numbers(&site.open(), "p(2). ?- p(N)."), [1, 2]);

        site.ok(&["run", "big.kb"]);
        refusal(&limited(&site, blocks, &["compact"]));
        assert_eq!(numbers(&site.open(), "?- p(N)."), [1, 2, 9]);
    }
}

#[test]
fn a_full_disk_refuses_the_commit_and_the_store_goes_on() {
    if !can_run(
        "a_full_disk_refuses_the_commit",
        &["unshare", "-rm", "mount", "-t", "tmpfs", "tmpfs", "/tmp"],
    ) {
        return;
    }
    let site = Site::new();
    site.write("big.kb", format!("p(9). bulk({}).", noise(1, 2_500_000)));
    let script = r#"
        mkdir db && mount -t tmpfs -o size=2m tmpfs db || exit
        "$0" run big.kb; echo "first: $?"
        "$0" run -e 'p(1).'
        "$0" run big.kb; echo "later: $?"
        "$0" run -e 'p(2).'
        cat /dev/zero > db/filler
        "$0" compact; echo "compact: $?"
        "$0" dump | grep '^p'
        rm db/filler
        "$0" run -e 'p(3).' -e '?- p(N).' --format csv
        mount -o remount,ro db
        "$0" run -e '?- p(N), N > 2.' --format csv
        "$0" run -e 'p(4).'; echo "read-only: $?"
    "#;
    let output = site.program("unshare").args(["-rm", "sh", "-c", script, SORITES]).output().unwrap();
    let (said, notices) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    assert_eq!(
        said, "first: 1\nlater: 1\ncompact: 1\np(1).\np(2).\nN\n1\n2\n3\nN\n3\nread-only: 1\n",
        "{notices}"
    );
    assert_eq!(notices.matches("make room").count(), 3, "{notices}");
}
