//! What is timed.

use crate::Job;
use std::path::Path;

const PATH: &str = "path(X, Y) :- edge(X, Y). path(X, Z) :- path(X, Y), edge(Y, Z).";

pub fn all() -> impl Iterator<Item = Job> {
    [data(), programs(), queries(), changes(), reasoning(), learning()].into_iter().flatten()
}

fn lines(count: usize, line: impl FnMut(usize) -> String) -> String {
    (0..count).map(line).map(|line| line + "\n").collect()
}

/// A number below `bound` that looks random, and depends only on `n` and `salt`.
fn noise(n: usize, salt: u64, bound: usize) -> usize {
    fastrand::Rng::with_seed((n as u64) << 16 | salt).usize(..bound)
}

/// `sale`, with text, dates, fractions and a class that follows from them but for some noise.
fn sales(rows: usize, folder: &Path) -> String {
    let row = |n| {
        let (day, cents, units) = (noise(n, 1, 336), noise(n, 2, 100_000), noise(n, 3, 20));
        let is_late = (cents > 60_000 && units < 8) != (noise(n, 4, 20) == 0);
        let (customer, shop) = (noise(n, 5, rows / 10 + 1), noise(n, 6, 30));
        let (month, day, price) = (1 + day / 28, 1 + day % 28, cents as f64 / 100.0);
        format!("customer {customer},shop{shop},2026-{month:02}-{day:02},{price},{units},{is_late}")
    };
    std::fs::write(
        folder.join("sales.csv"),
        format!("customer,shop,day,price,units,late\n{}", lines(rows, row)),
    )
    .unwrap();
    "import table sale from \"sales.csv\".".into()
}

fn wide(columns: usize, folder: &Path) -> String {
    let row = |cell: &dyn Fn(usize) -> String| (0..columns).map(cell).collect::<Vec<_>>().join(",");
    let rows = lines(1000, |n| row(&|column| noise(n, column as u64, 3).to_string()));
    std::fs::write(folder.join("wide.csv"), row(&|column| format!("c{column}")) + "\n" + &rows).unwrap();
    "import table wide from \"wide.csv\".".into()
}

/// `edge`, from each node to its parent.
fn tree(nodes: usize) -> String {
    format!("insert edge(N, N div 3) where N in 1..{nodes}.")
}

fn job(name: &'static str, size: usize, make: fn(usize, &Path) -> (String, String)) -> Job {
    Job { name, size, make }
}

fn data() -> Vec<Job> {
    vec![
        job("facts as source", 100_000, |n, _| {
            (
                String::new(),
                lines(n / 10, |line| {
                    lines(10, |at| format!("owns(p{line}, {at}, \"a b\").")).replace('\n', " ")
                }),
            )
        }),
        job("import table", 100_000, |n, folder| (String::new(), sales(n, folder))),
        job("import a wide table", 200, |n, folder| (String::new(), wide(n, folder))),
        job("import long strings", 100, |n, folder| {
            std::fs::write(
                folder.join("long.tsv"),
                lines(n, |n| format!("{n}\t{n}{}", "word ".repeat(20_000))),
            )
            .unwrap();
            (
                String::new(),
                "import facts long from \"long.tsv\". ?- N = count { long(_, T), contains(T, \"7w\") }."
                    .into(),
            )
        }),
        job("import json", 20_000, |n, folder| {
            let items =
                lines(n, |n| format!(r#"{{"name": "p{n}", "tags": ["a", {n}], "on": {{"v": "1.{n}"}}}},"#));
            std::fs::write(folder.join("doc.json"), format!("[{items} null]")).unwrap();
            (String::new(), "import json doc from \"doc.json\".".into())
        }),
        job("export", 100_000, |n, folder| (sales(n, folder), "export sale to \"out.csv\".".into())),
        job("show", 100_000, |n, _| (tree(n), "show edge. show.".into())),
    ]
}

fn programs() -> Vec<Job> {
    vec![
        job("many relations", 1_000, |n, _| {
            (String::new(), lines(n, |n| format!("r{n}(a, {n}). ?- r{n}(a, X).")))
        }),
        job("rules in a chain", 1_000, |n, _| {
            (
                "r0(1).".into(),
                lines(n, |n| format!("r{}(X) :- r{n}(X).", n + 1)) + &format!("?- r{n}(X). ?- r{n}(1)."),
            )
        }),
        job("rules of one relation", 1_000, |n, _| {
            (
                tree(1000),
                lines(n, |n| format!("tag(X, t{n}) :- edge(X, {}).", n % 300))
                    + "?- tag(X, T). ?- tag(7, T).",
            )
        }),
        job("rules in one cycle", 1_000, |n, _| {
            ("r0(1).".into(), lines(n, |at| format!("r{}(X) :- r{at}(X).", (at + 1) % n)) + "?- r5(X).")
        }),
        job("`else` rules", 1_000, |n, _| {
            let rules = lines(n, |n| format!("else band(X, {n}) :- edge(X, _), X <= {n}."));
            (tree(1000), rules + "?- band(X, B). ?- band(7, B).")
        }),
        job("rules and queries in turn", 100, |n, _| {
            (tree(1000), lines(n, |n| format!("tag(X, t{n}) :- edge(X, {}). ?- tag(7, t{n}).", n % 300)))
        }),
        job("constraints", 1_000, |n, _| (tree(1000), lines(n, |n| format!(":- edge({n}, {}).", n + 1)))),
    ]
}

fn queries() -> Vec<Job> {
    fn on_sales(rows: usize, folder: &Path, timed: &str) -> (String, String) {
        (sales(rows, folder), timed.into())
    }
    vec![
        job("query: all rows", 100_000, |n, at| {
            on_sales(n, at, "?- sale(R, C, S, D, P, U, L) order by P desc.")
        }),
        job("query: filter", 100_000, |n, at| {
            on_sales(n, at, "?- sale(row: R, price: > 990, day: >= \"2026-12-01\").")
        }),
        job("query: a thousand lookups", 100_000, |n, at| {
            on_sales(n, at, &lines(1000, |at| format!("?- sale(customer: \"customer {at}\", price: P).")))
        }),
        job("query: groups", 100_000, |n, at| {
            on_sales(
                n,
                at,
                "spent(C, sum(P * U), count(R)) :- sale(R, C, _, _, P, U, _). ?- spent(C, T, N) order by T desc limit 5.",
            )
        }),
        job("query: rank", 10_000, |n, at| {
            on_sales(
                n,
                at,
                "?- sale(row: R, price: P), Rank = count { sale(price: Q), Q > P } order by Rank limit 5.",
            )
        }),
        job("query: range join", 10_000, |n, at| {
            on_sales(n, at, "?- N = count { sale(price: P), sale(price: Q), Q > P, Q < P + 0.015 }.")
        }),
        job("query: the next in order", 10_000, |n, at| {
            on_sales(n, at, "?- sale(customer: C), Next = min(D) { sale(customer: D), D > C } limit 5.")
        }),
        job("query: a wide table", 200, |n, at| {
            (wide(n, at), lines(10, |c| format!("?- N = count {{ wide(c{c}: 1) }}.")))
        }),
        job("query: recursion", 100_000, |n, _| (tree(n) + PATH, "?- N = count { path(_, _) }.".into())),
        job("query: a thousand bound", 100_000, |n, _| {
            (tree(n) + PATH, lines(1000, |at| format!("?- path({}, Y).", noise(at, 1, n))))
        }),
    ]
}

fn changes() -> Vec<Job> {
    vec![
        job("insert and retract", 100_000, |n, _| {
            (
                tree(n),
                "insert copy(Y, X) where edge(X, Y). retract edge(X, _) where X mod 2 = 0. drop copy.".into(),
            )
        }),
        job("a thousand what-ifs", 100_000, |n, _| {
            let what_if = |at| {
                format!("begin. retract edge({}, _). ?- N = count {{ path(_, 0) }}. rollback.", n - at % 7)
            };
            (tree(n) + PATH + "?- N = count { path(_, _) }.", lines(1000, what_if))
        }),
        job("a hundred watched commits", 100_000, |n, _| {
            let commits =
                lines(100, |at| format!("begin. edge({}, {}). commit.", n + 1 + at, noise(at, 1, n)));
            (tree(n) + PATH, "watch path(X, 1), X mod 1000 = 0.\n".to_owned() + &commits)
        }),
    ]
}

fn reasoning() -> Vec<Job> {
    fn people(n: usize) -> String {
        format!("insert man(N) where N in 1..{n}. man(X) => mortal(X). mortal(X) => ~god(X). god(0).")
    }
    vec![
        job("why", 10_000, |n, _| {
            (format!("insert edge(N, N + 1) where N in 1..{n}. {PATH}"), format!("why path(1, {n})."))
        }),
        job("why not", 100_000, |n, _| (tree(n) + PATH, format!("why not path(1, {n})."))),
        job("laws", 100_000, |n, _| (people(n), "?- N = count { ~god(_) }. ?- ~man(0).".into())),
        job("truth", 100_000, |n, _| (people(n), "truth mortal(7). truth god(-1) or man(-1).".into())),
        job("truth of inclusion", 1_000, |n, _| {
            (
                format!("insert N within N div 3 where N in 1..{n}."),
                format!("truth {n} within 0. truth 1 within {n}."),
            )
        }),
        job("inclusion", 100_000, |n, _| {
            (
                format!("insert N within N div 3 where N in 1..{n}."),
                format!("?- {n} within X. ?- {n} informs 1."),
            )
        }),
        job("abduce", 100_000, |n, _| {
            (
                tree(n) + "relation down(node). cut(X) :- edge(X, Y), down(Y).",
                "abduce cut(7) from down.".into(),
            )
        }),
        job("rough", 100_000, |n, folder| {
            let cut = "at(R, [S, U]) :- sale(row: R, shop: S, units: U). slow(R) :- sale(row: R, late: true).
                ~slow(R) :- sale(row: R, late: false).";
            (sales(n, folder) + cut, "rough risky(X) over at from slow. truth risky(X) over at.".into())
        }),
    ]
}

fn learning() -> Vec<Job> {
    const LEARN: &str = "learn risk from sale for late with ignore: [customer, day].";
    fn using(method: &str) -> String {
        format!("learn m from sale for late using {method} with ignore: [customer, day].")
    }
    vec![
        job("learn", 20_000, |n, folder| (sales(n, folder), LEARN.into())),
        job("learn from a wide table", 200, |n, folder| {
            (wide(n, folder), "learn m from wide for c0.".into())
        }),
        job("test, apply and revise", 20_000, |n, folder| {
            let timed = "test risk. apply risk to sale as v. ?- N = count { v(_, true) }. revise risk.";
            (sales(n, folder) + LEARN, timed.into())
        }),
        job("consult", 20_000, |n, folder| {
            (sales(n, folder) + LEARN, "consult risk. consult risk for 7.".into())
        }),
        job("learn using bayes", 20_000, |n, folder| (sales(n, folder), using("bayes"))),
        job("learn using fuzzy", 20_000, |n, folder| (sales(n, folder), using("fuzzy"))),
        job("learn using holographic", 2_000, |n, folder| (sales(n, folder), using("holographic"))),
        job("learn using network", 2_000, |n, folder| (sales(n, folder), using("network"))),
        job("learn using trepan", 2_000, |n, folder| {
            (sales(n, folder) + LEARN, using("trepan").replace("].", "], model: risk."))
        }),
        job("learn using formula", 2_000, |n, _| {
            (
                format!("relation t(k, x, y). insert t(N, N, 3 * N * N + 1) where N in 1..{n}."),
                "learn f from t for y using formula.".into(),
            )
        }),
        job("learn using third_normal_form", 20_000, |n, folder| {
            (sales(n, folder), "learn design from sale using third_normal_form.".into())
        }),
        job("align", 10_000, |n, _| {
            let word = |at: usize| {
                let mut random = fastrand::Rng::with_seed(at as u64);
                (0..8).map(|_| random.lowercase()).collect::<String>()
            };
            (
                lines(n, |at| format!("word(split({}, \"\")).", word(at))),
                format!("align split({}, \"\") to word.", &word(3)[1..]),
            )
        }),
        job("learn a relation", 10_000, |n, _| {
            (
                tree(n) + "insert example(X, Z) where edge(X, Y), edge(Y, Z).",
                "learn above from example.".into(),
            )
        }),
        job("learn links", 10_000, |n, _| {
            let triples =
                "insert t(X, up, Y) where edge(X, Y). insert t(Y, down, X) where edge(X, Y), X mod 5 > 0.";
            (tree(n) + triples, "learn link from t using paths.".into())
        }),
    ]
}
