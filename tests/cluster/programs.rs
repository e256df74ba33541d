//! Written programs give on a cluster what they give in one process.

use crate::markdown;
use crate::runner::{
    self, Finished, check_each, compare, copy_of, find, golden_programs, project, run_in_copy,
};
use crate::workers::Workers;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::{fs, path::PathBuf};
use tempfile::TempDir;

/// Whether it was refused for a statement that cannot run on a cluster, before any other had a result.
fn is_refused(finished: &Finished) -> bool {
    finished.stderr.contains("E773") && finished.stdout.is_empty() && finished.status == Some(1)
}

fn assert_agrees(workers: &Workers, arguments: &[&str]) -> Finished {
    let here = runner::run(project(), arguments);
    assert_eq!(workers.run(project(), arguments), here, "{arguments:?}");
    here
}

#[test]
fn golden_programs_give_their_output() {
    let (workers, ran) = (Workers::of_test(2), AtomicUsize::new(0));
    // Its 100,000 rounds each wait for every worker, which takes minutes unless the build is optimised.
    let is_quick = |program: &PathBuf| !(cfg!(debug_assertions) && program.ends_with("both_ends.kb"));
    check_each(golden_programs().into_iter().filter(is_quick).collect(), |program| {
        let finished = run_in_copy(program, &["--cluster", &workers.list()]);
        if is_refused(&finished) {
            return Ok(());
        }
        ran.fetch_add(1, Relaxed);
        compare(&fs::read_to_string(program.with_extension("out")).unwrap(), &finished.transcript())
    });
    assert!(ran.into_inner() >= 40 || std::env::var_os("ONLY").is_some());
}

#[test]
fn programs_in_the_docs_agree() {
    let workers = Workers::start(2, runner::TOKEN, &["--threads", "2", "--max-memory", "2G"]);
    check_each(find("docs/*.md"), |page| {
        for example in markdown::examples(&fs::read_to_string(page).unwrap()) {
            let [there, here] = [(); 2].map(|()| copy_of(&project().join("examples")));
            let arguments = ["--execute", &example.program];
            let finished = workers.run(there.path(), &arguments);
            if !is_refused(&finished) {
                let expected = runner::run(here.path(), &arguments).transcript();
                compare(&expected, &finished.transcript())
                    .map_err(|problem| format!("line {}: {problem}", example.line))?;
            }
        }
        Ok(())
    });
}

#[test]
fn faults_are_worded_alike() {
    let workers = Workers::of_test(2);
    let facts = "n(0). n(2). n(5). e(0, 2). e(2, 0). e(2, 5). t(1, a). t(1, 3). t(2, 4).";
    let errors = [
        "?- n(X), Y = 10 / X.",
        "?- n(X), not (e(X, Y), X / Y > 100).",
        "?- n(X), S = sum(Q) { e(X, Y), n(Y), Q = 10 / Y }.",
        "?- t(G, _), S = sum(V) { t(G, V) }.",
        "?- n(X), not (N = count { e(X, Y), 1 / Y > 0 }, N >= 0).",
        "relation r(v: int). r(X / 2) :- n(X). ?- r(X).",
        "r(5). r(Y) :- r(X), e(Y, X), 1 / Y > 0. ?- r(X).",
        "up(0). up(X + 1) :- up(X). ?- up(X).",
        "w(a, b, 1). w(b, a, -2). d(a, 0). d(Y, min(D + W)) :- d(X, D), w(X, Y, W). ?- d(X, D).",
        ":- e(X, Y), e(Y, X).",
    ];
    for program in errors {
        let finished =
            assert_agrees(&workers, &["--max-rounds", "20000", "-e", &format!("{facts}\n{program}")]);
        assert_eq!(finished.status, Some(1), "{program}");
    }
    let harmless = [
        "?- n(X), Y = 10 / X, e(X, 5).",
        "?- n(X), not (e(X, Y), X / Y < 100).",
        "?- G = 2, S = sum(V) { t(G, V) }.",
        "inverse(X, 1 / X) :- n(X). ?- inverse(2, Y).",
        "f(X, none) :- n(X), X = 0. else f(X, 1 / X) :- n(X). ?- f(X, Y).",
        "w(a, b, 9). w(a, c, 1). w(c, b, 1). d(a, 0). d(Y, min(D + W)) :- d(X, D), w(X, Y, W). ?- d(X, D).",
    ];
    for program in harmless {
        assert_eq!(
            assert_agrees(&workers, &["-e", &format!("{facts}\n{program}")]).status,
            Some(0),
            "{program}"
        );
    }
}

#[test]
fn a_recursion_may_go_as_deep() {
    let workers = Workers::of_test(2);
    let program = "up(0). up(X + 1) :- up(X), X < 10. ?- N = count { up(_) }.";
    let statuses = ["8", "9", "10", "11"]
        .map(|limit| assert_agrees(&workers, &["--max-rounds", limit, "-e", program]).status);
    assert_eq!((statuses[0], statuses[3]), (Some(1), Some(0)));
}

#[test]
fn joins_over_a_hub_agree_across_many_slices() {
    let workers = Workers::of_test(2);
    let graph =
        "edge(A, B) :- A in 1..400, K in 1..4, B = (A * K * K + K) mod 400.  edge(7, B) :- B in 1..400.
                 edge(A, 7) :- A in 1..400.  source(3).";
    for name in ["closure", "triangles", "reach"] {
        let rules =
            fs::read_to_string(project().join(format!("benches/deduction/programs/{name}.kb"))).unwrap();
        let rules: Vec<_> = rules.lines().filter(|line| !line.starts_with("import")).collect();
        assert_eq!(assert_agrees(&workers, &["-e", graph, "-e", &rules.join("\n")]).status, Some(0));
    }
}

#[test]
fn exports_of_many_pages_are_the_same_files() {
    let workers = Workers::of_test(3);
    let files = ["big.csv", "big.json", "big.jsonl", "codes.tsv", "none.json", "none.csv", "so.json"];
    let exports =
        files.map(|file| format!("export {} to {file:?}.", file.split('.').next().unwrap())).concat();
    let program = format!(
        "relation big(a, b, c, d).  big(A, concat(B), [A], null) :- A in -100..99, B in 1..170.
         codes(concat(X)) :- X in 1..20.  none(X) :- codes(X), X = 1.  so :- codes(_).  {}",
        exports.replace(".export", ". export")
    );
    let [there, here] = [(); 2].map(|()| TempDir::new().unwrap());
    assert_eq!(workers.run(there.path(), &["-e", &program]), runner::run(here.path(), &["-e", &program]));
    for file in files {
        let read = |folder: &TempDir| fs::read_to_string(folder.path().join(file)).unwrap();
        assert!(read(&there) == read(&here), "{file} differs");
    }
}

#[test]
fn a_limit_keeps_the_first_rows_of_all_workers() {
    let program =
        "n(X, X mod 7) :- X in 1..5000. ?- n(X, Rest) order by Rest desc, X limit 5. ?- n(X, $rest), X < 20.";
    assert_agrees(&Workers::of_test(3), &["--set", "rest=3", "-e", program]);
}

#[test]
fn what_cannot_run_is_refused_before_any_work() {
    let folder = TempDir::new().unwrap();
    let write = |name: &str, text: &str| fs::write(folder.path().join(name), text).unwrap();
    write("first.kb", "a(1). b(X) :- a(X). export b to \"b.csv\". ?- b(X).");
    write("second.kb", "include \"third.kb\".");
    write("third.kb", "why b(1).");
    let finished = Workers::of_test(1).run(folder.path(), &["--db", "store", "first.kb", "second.kb"]);
    assert!(is_refused(&finished) && finished.stderr.contains("third.kb"), "{finished:?}");
    assert!(!["b.csv", "store"].iter().any(|name| folder.path().join(name).exists()));
}
