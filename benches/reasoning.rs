//! Laws, rough concepts and inclusion at scale: `cargo bench --bench reasoning [-- LINKS.tsv]`.
//!
//! The links are a taxonomy, as a term and a more general one on each line. The default is a random tree.

use sorites::{Kb, Result, Script};
use std::time::Instant;

const FACTS: i64 = 1_000_000;
const LINKS: i64 = 35_000;

fn main() -> Result<()> {
    println!("milliseconds, best of three");
    laws()?;
    rough()?;
    inclusion(std::env::args().skip(1).find(|argument| !argument.starts_with("--")))
}

/// Times each step in turn, on a new knowledge base each round.
fn time(title: &str, start: impl Fn(&Kb) -> Result<()>, steps: &[&str]) -> Result<()> {
    let mut best = vec![f64::MAX; steps.len()];
    for _ in 0..3 {
        let kb = Kb::in_memory();
        start(&kb)?;
        for (step, best) in steps.iter().zip(&mut best) {
            let started = Instant::now();
            kb.run(*step)?;
            *best = best.min(started.elapsed().as_secs_f64() * 1e3);
        }
    }
    println!("\n{title}");
    steps.iter().zip(best).for_each(|(step, best)| println!("{best:9.2}  {step}"));
    Ok(())
}

fn laws() -> Result<()> {
    for facts in [FACTS, 2 * FACTS] {
        let start = |kb: &Kb| {
            kb.insert("owns", (0..facts).map(|at| (at * 7, at % 1_000)))?;
            kb.insert("~owner", (0..facts / 10).map(|at| at * 7 + 1)).map(drop)
        };
        let ask = "?- N = count { owner(_) }.";
        time(&format!("a rule over {facts} facts"), start, &["owner(P) :- owns(P, _).", ask, "owns(2, 2)."])?;
        time(&format!("a law over {facts} facts"), start, &["owns(P, _) => owner(P).", ask, "owns(2, 2)."])?;
    }
    Ok(())
}

fn rough() -> Result<()> {
    let start = |kb: &Kb| kb.insert("cell", (0..FACTS).map(|at| (at, at % 10))).map(drop);
    let steps = [
        "rough p(X) => q(X) over cell = [{1, 2, 3, 4}, all].",
        "rough q(X) => r(X) over cell = [{3, 4, 5}, {1, 2, 3, 4, 5, 7}].",
        "rough p(X) over cell = [{1}, {1, 2, 3, 4, 5}].",
        "truth q(X) over cell.",
        "truth p(X) => r(X) over cell.",
    ];
    time(&format!("rough statements over {FACTS} objects"), start, &steps)
}

fn inclusion(links: Option<String>) -> Result<()> {
    let start = |kb: &Kb| {
        let mut random = fastrand::Rng::with_seed(1);
        match &links {
            Some(path) => {
                _ = kb.run(Script::text("import facts link from $path.").set("path", path.as_str()))?
            }
            None => _ = kb.insert("link", (1..=LINKS).map(|term| (term, random.i64(0..term))))?,
        }
        kb.run("insert A within B where link(A, B).").map(drop)
    };
    let kb = Kb::in_memory();
    start(&kb)?;
    let widest = kb.ask("?- link(_, Top), N = count { link(_, Top) } order by N desc limit 1.")?;
    let top = widest.rows().find_map(|row| row.get("Top")).expect("there are links");
    let part = kb
        .ask(format!("?- link(Part, {top})."))?
        .rows()
        .find_map(|row| row.get("Part"))
        .expect("it has parts");
    for question in [
        format!("{part} within X"),
        format!("X within {top}"),
        format!("{part} informs X"),
        format!("X informs {top}"),
    ] {
        let question = format!("?- {question}.");
        time(&format!("{} rows, asked twice", kb.ask(&*question)?.len()), start, &[&question, &question])?;
    }
    Ok(())
}
