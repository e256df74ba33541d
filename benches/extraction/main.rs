//! Extraction: `cargo bench --bench extraction -- automata`, `-- formulas`, or `-- FILE.csv…` for TREPAN and
//! RULEX on tables whose last column is the class.

mod laws;
mod tomita;

use fastrand::Rng;
use sorites::{Kb, ModelReport, Outcome, Script, Value};
use std::time::Instant;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

const SEEDS: u64 = 5;

fn main() -> Result {
    let mut tasks: Vec<String> = std::env::args().skip(1).filter(|it| !it.starts_with("--")).collect();
    if tasks.is_empty() {
        tasks = vec!["automata".into(), "formulas".into()];
    }
    tasks.iter().try_for_each(|task| match task.as_str() {
        "automata" => automata(),
        "formulas" => laws::measure(),
        file => table(file),
    })
}

fn report(kb: &Kb, source: &str) -> Result<ModelReport> {
    let Some(Outcome::Model(report)) = kb.run(source)?.pop() else { return Err("no report".into()) };
    Ok(*report)
}

/// Every third row is held out.
fn table(file: &str) -> Result {
    let kb = Kb::in_memory();
    kb.run(Script::text("import table data from $file.").set("file", file))?;
    let Some(Outcome::Relations(relations)) = kb.run("show.")?.pop() else { return Err("no table".into()) };
    let columns: Vec<_> =
        relations[0].columns.iter().map(|name| Value::from(name.as_str()).to_string()).collect();
    let cells = (0..columns.len()).map(|at| format!("X{at}")).collect::<Vec<_>>().join(", ");
    for (name, test) in [("seen", "!="), ("unseen", "=")] {
        kb.run(format!(
            "relation {name}({}). {name}({cells}) :- data({cells}), X0 mod 3 {test} 0.",
            columns.join(", ")
        ))?;
    }
    let from = format!("from seen for {}", columns.last().ok_or("no columns")?);
    let tested = |method: &str| -> Result<_> {
        let started = Instant::now();
        let learned = report(&kb, &format!("learn rules {from} using {method}."))?;
        let (time, held_out) = (started.elapsed(), report(&kb, "test rules on unseen.")?);
        Ok((learned, 100.0 * held_out.fidelity.ok_or("no fidelity")?.share, 100.0 * held_out.accuracy, time))
    };
    kb.run(format!("learn net {from} using network. learn units {from} using local_units."))?;
    let (tree, fidelity, _, time) = tested("trepan with model: net")?;
    let conditions: usize =
        tree.tree.iter().filter_map(|it| it.test.as_ref()).map(|it| it.matches(": ").count()).sum();
    print!(
        "{file}: trepan {fidelity:.1}% ({} leaves, {conditions} conditions, {time:.1?})",
        tree.rules.len()
    );
    for (what, leaves) in [("leaves", tree.rules.len()), ("conditions", conditions + 1)] {
        let (_, fidelity, ..) =
            tested(&format!("trepan with model: net, sample: 0, max_conditions: 1, max_rules: {leaves}"))?;
        print!(", plain tree of as many {what} {fidelity:.1}%");
    }
    let (boxes, fidelity, accuracy, _) = tested("rulex with model: units")?;
    println!("; rulex {fidelity:.1}% ({} rules, accuracy {accuracy:.1}%)", boxes.rules.len());
    Ok(())
}

fn automata() -> Result {
    for (longest, noise) in [(5, 0.0), (6, 0.0), (8, 0.0), (8, 0.03)] {
        let started = Instant::now();
        print!("strings of up to {longest}, {noise} of them mislabelled; exact runs of {SEEDS}:");
        for grammar in tomita::GRAMMARS {
            let mut exact = 0;
            for seed in 1..=SEEDS {
                let (kb, mut random) = (Kb::in_memory(), Rng::with_seed(seed));
                let label = |text: String| (text.clone(), (grammar.accepts)(&text) != (random.f64() < noise));
                kb.run("relation word(text, accepted).")?;
                kb.insert("word", tomita::strings(longest).map(label))?;
                kb.run(format!("learn machine from word for accepted using automaton with seed: {seed}."))?;
                exact += usize::from(grammar.is_stored_in(&kb)?);
            }
            print!(" {exact}");
        }
        println!(" ({:.2?} each)", started.elapsed() / (7 * SEEDS as u32));
    }
    Ok(())
}
