//! Theory refinement and networks: `cargo bench --bench refining [-- FILE.csv…]`.
//!
//! Without files, damaged theories and the promoter theory are refined. Of each file, whose last column is the
//! class, two rows in three train a network, and the others test it and the rules that are read from its weights.

mod damage;

use damage::{accuracy, damaged, report};
use sorites::{Kb, Outcome, Result, Script, Value};

const SEEDS: u64 = 20;
const FROM_NOTHING: [&str; 2] = ["list", "id3"];

fn main() -> Result<()> {
    let files: Vec<String> = std::env::args().skip(1).filter(|it| !it.starts_with("--")).collect();
    if files.is_empty() {
        [(3, 0.0), (6, 0.0), (3, 0.1)].into_iter().try_for_each(damaged_theories)?;
        promoters()?;
    }
    files.iter().try_for_each(|file| weights(file))
}

fn damaged_theories((faults, noise): (usize, f64)) -> Result<()> {
    let stores = (1..=SEEDS).map(|seed| damaged(seed, faults, noise, 1_000)).collect::<Result<Vec<_>>>()?;
    let measure = |method: Option<&str>| {
        let scores = stores.iter().map(|kb| accuracy(kb, method)).collect::<Result<Vec<_>>>()?;
        let mean = 100.0 * scores.iter().sum::<f64>() / SEEDS as f64;
        println!("{faults} faults, noise {noise}, {}: {mean:.1}%", method.unwrap_or("the damaged theory"));
        Ok(scores)
    };
    let before = measure(None)?;
    let others = FROM_NOTHING.into_iter().map(|method| measure(Some(method))).collect::<Result<Vec<_>>>()?;
    for method in ["either", "kbann"] {
        let scores = measure(Some(&format!("{method} with theory: theory")))?;
        let seeds = |holds: &dyn Fn(usize) -> bool| (0..scores.len()).filter(|&seed| holds(seed)).count();
        println!(
            "  above the theory on {} of {SEEDS} seeds and below on {}; above all other learners on {}",
            seeds(&|seed| scores[seed] > before[seed]),
            seeds(&|seed| scores[seed] < before[seed]),
            seeds(&|seed| others.iter().all(|other| scores[seed] > other[seed]))
        );
    }
    Ok(())
}

fn promoters() -> Result<()> {
    let (kb, file) = (Kb::in_memory(), concat!(env!("CARGO_MANIFEST_DIR"), "/examples/data/promoters.kb"));
    kb.run(Script::text("include $file.").set("file", file))?;
    for method in
        FROM_NOTHING.into_iter().chain(["either with theory: promoter", "kbann with theory: promoter"])
    {
        let tested =
            report(&kb, &format!("learn m from dna for kind using {method}. test m with folds: 10."))?;
        println!("promoters, {method}: {} of {} wrong", tested.rows - tested.right, tested.rows);
    }
    Ok(())
}

fn weights(file: &str) -> Result<()> {
    let kb = Kb::in_memory();
    let listed = kb.run(Script::text("import table data from $file. show.").set("file", file))?.pop();
    let Some(Outcome::Relations(relations)) = listed else { return Ok(()) };
    let columns: Vec<_> =
        relations[0].columns.iter().map(|it| Value::from(it.as_str()).to_string()).collect();
    let cells = (0..columns.len()).map(|at| format!("X{at}")).collect::<Vec<_>>().join(", ");
    for (table, test) in [("seen", "!="), ("unseen", "=")] {
        let names = columns.join(", ");
        kb.run(format!("relation {table}({names}). {table}({cells}) :- data({cells}), X0 mod 3 {test} 0."))?;
    }
    let class = &columns[columns.len() - 1];
    let net = report(&kb, &format!("learn net from seen for {class} using network. test net on unseen."))?;
    print!("{file}: network {:.1}%", 100.0 * net.accuracy);
    for method in ["kt", "n_of_m"] {
        let source =
            format!("learn m from seen for {class} using {method} with model: net. test m on unseen.");
        let tested = report(&kb, &source)?;
        let fidelity = tested.fidelity.map_or(0.0, |fidelity| fidelity.share);
        print!("; {method} {:.1}%, fidelity {:.1}%", 100.0 * tested.accuracy, 100.0 * fidelity);
    }
    println!();
    Ok(())
}
