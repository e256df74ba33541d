//! Creating, sharing, reopening and compacting.

use crate::support::{Site, dump, files, noise, numbers, size};
use sorites::{Code, Kb, Options, Script, Value};

#[test]
fn the_first_change_creates_the_store() {
    let site = Site::new();
    site.ok(&["run", "--db", "a/b/db", "-e", "?- X = 1."]);
    site.refused(&["run", "--db", "a/b/db", "-e", "p(1). ?- q(X)."]);
    for command in ["dump", "verify", "compact"] {
        assert!(site.refused(&[command, "--db", "a/b/db"]).contains("there is no store"));
    }
    assert!(!site.path("a").exists());
    site.ok(&["run", "--db", "a/b/db", "-e", "p(1)."]);
    assert_eq!(site.ok(&["run", "--db", "a/b/db", "--format=csv", "-e", "?- p(X)."]), "X\n1\n");
}

#[test]
fn what_is_not_a_store_is_left_alone() {
    let site = Site::new();
    site.write("db/db", "someone's data");
    site.write("file", "someone's notes");
    let before = files(&site.path(""));
    for db in ["db", "file"] {
        assert!(site.refused(&["run", "--db", db, "-e", "p(1)."]).contains("is not a sorites store"));
    }
    assert_eq!(files(&site.path("")), before);
}

#[test]
fn a_second_process_is_told_who_holds_the_store() {
    let site = Site::new();
    let kb = site.open();
    kb.run("p(1).").unwrap();
    let message = site.refused(&["run", "-e", "p(2)."]);
    assert!(message.contains(&format!("in use by process {} (store", std::process::id())), "{message}");
    assert!(Kb::open(site.path("db")).unwrap_err().help().unwrap().contains("this process"));
    drop(kb);
    site.ok(&["run", "-e", "p(2)."]);
}

#[test]
fn of_two_who_found_no_store_only_one_creates_it() {
    let site = Site::new();
    let late = site.open();
    site.ok(&["run", "-e", "p(1)."]);
    assert_eq!(late.run("p(2).").unwrap_err().code(), Code::StoreLocked);
    assert_eq!(numbers(&site.open(), "?- p(N)."), [1]);
}

#[test]
fn a_store_can_be_reopened_at_once() {
    let site = Site::new();
    for n in 1..=30 {
        assert_eq!(numbers(&site.open(), &format!("p({n}). ?- N = count {{ p(_) }}.")), [n]);
    }
}

#[test]
fn churn_is_compacted_without_being_asked() {
    let site = Site::new();
    let kb = site.open();
    kb.run("kept(1). twice(2 * N) :- kept(N).").unwrap();
    let expected = dump(&kb);
    for (rounds, len) in [(2_200, 8), (40, 200_000)] {
        let text = noise(1, len);
        for n in 0..rounds {
            kb.run(Script::text("kept([$n, $text]).").set("n", n).set("text", &*text)).unwrap();
            kb.run("retract kept([_, _]).").unwrap();
        }
        assert!(size(&site.path("db")) < 3 << 20);
    }
    drop(kb);
    assert_eq!(dump(&site.open()), expected);
}

#[test]
fn dropping_most_of_a_store_gives_its_space_back() {
    let site = Site::new();
    let kb = site.open();
    kb.run("kept(1).").unwrap();
    kb.insert("bulk", (0..50).map(|n| (noise(n, 100_000),))).unwrap();
    let stored = files(&site.path("db"));
    assert!(stored.keys().all(|path| !path.to_string_lossy().contains("blobs")), "sled never syncs blobs");
    assert!((5_000_000..6_500_000).contains(&size(&site.path("db"))), "each chunk is written once");
    kb.run("drop bulk.").unwrap();
    assert!(size(&site.path("db")) < 1 << 20);
}

#[test]
fn owners_move_with_the_folder() {
    let site = Site::new();
    site.write("old/rules/policy.kb", "import facts user from \"../users.tsv\". may(read). may(delete).");
    site.write("old/users.tsv", "ann\nbob\n");
    site.ok(&["run", "--db", "old/db", "old/rules/policy.kb"]);
    std::fs::rename(site.path("old"), site.path("new")).unwrap();
    site.write("new/rules/policy.kb", "import facts user from \"../users.tsv\". may(read).");
    site.write("new/users.tsv", "ann\n");
    let query = ["run", "--db", "new/db", "--format=csv", "new/rules/policy.kb", "-e", "?- user(U), may(A)."];
    assert_eq!(site.ok(&query), "U,A\nann,read\n");
}

#[test]
fn rules_keep_their_order_and_place() {
    let site = Site::new();
    site.write(
        "prices.kb",
        "item(0).\n@gone x(1) :- item(_).\n@b else price(I, 1) :- item(I).\n\nbad(1 / I) :- item(I).",
    );
    site.ok(&["run", "prices.kb", "-e", "retract @gone."]);
    site.ok(&["run", "-e", "@a else price(I, 2) :- item(I)."]);
    site.ok(&["run", "-e", "@b else price(I, 3) :- item(I)."]);
    let kb = site.open();
    assert_eq!(numbers(&kb, "?- price(0, P)."), [3]);
    assert_eq!(kb.ask("?- bad(X).").unwrap_err().place().unwrap().to_string(), "prices.kb:5");
}

#[test]
fn a_store_opens_without_the_functions_that_its_rules_call() {
    let site = Site::new();
    let double = |values: &[Value]| Ok((2 * values[0].as_i64().unwrap()).into());
    let open = |db| Kb::open_with(site.path(db), Options::new().function("double", 1, double)).unwrap();
    open("db").run("n(4). twice(double(N)) :- n(N).").unwrap();

    site.ok(&["run", "-e", "n(5). ?- n(N)."]);
    assert!(site.refused(&["run", "-e", "?- twice(N)."]).contains("`double` is not registered"));
    site.ok(&["compact"]);
    site.ok(&["verify"]);
    site.write("dump.kb", site.ok(&["dump"]));
    site.ok(&["run", "--db", "copy", "dump.kb"]);
    assert_eq!(site.ok(&["dump", "--db", "copy"]), site.ok(&["dump"]));
    for db in ["db", "copy"] {
        assert_eq!(numbers(&open(db), "?- twice(N)."), [8, 10]);
    }
}
