//! Commits from many threads, and values that are forgotten.

use sorites::{Kb, Value};

#[test]
fn concurrent_changes_build_on_each_other() {
    let folder = tempfile::tempdir().unwrap();
    let kb = Kb::open(folder.path()).unwrap();
    kb.run("counter(0).").unwrap();
    let count = "insert counter(N + 1) where counter(N). retract counter(N) where counter(N + 1).";
    std::thread::scope(|scope| {
        (0..8).for_each(|_| _ = scope.spawn(|| (0..25).for_each(|_| _ = kb.run(count).unwrap())))
    });
    drop(kb);
    let snapshot = Kb::open(folder.path()).unwrap().snapshot();
    assert_eq!(snapshot.ask("?- counter(N).").unwrap().to_vec::<u32>().unwrap(), [200]);
    assert_eq!(snapshot.commit(), 201);
}

#[test]
fn everything_goes_on_after_unused_values_are_forgotten() {
    let folder = tempfile::tempdir().unwrap();
    let kb = Kb::open(folder.path()).unwrap();
    let waste = || kb.insert("waste", (0..100).map(|n| format!("{n}{}", " ".repeat(200_000)))).unwrap();
    waste();
    kb.run("edge(a, b). edge(b, c). flag. path(X, Y) :- edge(X, Y). path(X, Z) :- path(X, Y), edge(Y, Z).")
        .unwrap();
    kb.run(sorites::Script::named("more", "edge(b, c). edge(c, d).")).unwrap();
    let prepared = kb.prepare("path($from, To), To != b, flag").unwrap();
    let reached = |snapshot: &sorites::Snapshot| {
        let rows = snapshot.query(&prepared, [("from", Value::from("a"))]).unwrap();
        rows.read::<&str>().map(Result::unwrap).collect::<String>()
    };
    let (old, mut watch) = (kb.snapshot(), kb.subscribe("path(a, To)", []).unwrap());
    assert_eq!(reached(&old), "cd");

    kb.run("drop waste.").unwrap();
    kb.compact().unwrap();
    kb.run(sorites::Script::named("more", "edge(c, e). other(X) :- edge(X, _).")).unwrap();
    assert_eq!((reached(&kb.snapshot()), reached(&old)), ("ce".into(), "cd".into()));
    let update = watch.try_next().unwrap().unwrap();
    assert_eq!([&update.added, &update.removed].map(|rows| rows.to_vec::<String>().unwrap()), [["e"], ["d"]]);

    drop((kb, watch));
    assert_eq!(reached(&Kb::open(folder.path()).unwrap().snapshot()), "ce");
}
