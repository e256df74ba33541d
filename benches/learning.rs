//! The learners of tables: `cargo bench --bench learning [-- FILE.csv…]`.
//!
//! Each file, whose last column is the class, is cross-validated. Without files, a million noisy rows are learned.

use sorites::{Kb, ModelReport, Outcome, Script};
use std::io::{BufWriter, Write};
use std::time::Instant;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

const ROWS: usize = 1_000_000;
const COLUMNS: usize = 20;

fn main() -> Result {
    let files: Vec<String> =
        std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect();
    if files.is_empty() {
        let file = tempfile::Builder::new().suffix(".csv").tempfile()?;
        write_table(BufWriter::new(file.as_file()))?;
        return measure(&file.path().to_string_lossy(), "list", false);
    }
    files.iter().try_for_each(|file| {
        ["list", "boost", "bayes", "holographic"]
            .into_iter()
            .try_for_each(|method| measure(file, method, true))
    })
}

fn measure(file: &str, method: &str, validates: bool) -> Result {
    let (kb, started) = (Kb::in_memory(), Instant::now());
    kb.run(Script::text("import table data from $file.").set("file", file))?;
    let Some(Outcome::Relations(relations)) = kb.run("show.")?.pop() else { return Err("no table".into()) };
    let class = sorites::Value::from(relations[0].columns.last().ok_or("no columns")?.as_str());
    let learned = report(&kb, &format!("learn model from data for {class} using {method}."))?;
    print!("{file} by {method}: {} rules in {:.2?}, ", learned.rules.len(), started.elapsed());
    let (scored, rows) =
        if validates { (report(&kb, "test model with folds: 5.")?, "held-out") } else { (learned, "its") };
    println!("right on {:.1}% of {rows} rows", 100.0 * scored.accuracy);
    Ok(())
}

fn report(kb: &Kb, source: &str) -> Result<ModelReport> {
    let Some(Outcome::Model(report)) = kb.run(source)?.pop() else { return Err("no report".into()) };
    Ok(*report)
}

/// Five of the columns decide the class, partly by a sum, and one row in twenty has the other class.
fn write_table(mut out: impl Write) -> Result {
    let mut random = fastrand::Rng::with_seed(1);
    (0..COLUMNS).try_for_each(|column| write!(out, "c{column},"))?;
    writeln!(out, "class")?;
    for _ in 0..ROWS {
        let cells: [u32; COLUMNS] = std::array::from_fn(|_| random.u32(..100_000));
        let holds =
            (cells[0] > 60_000 && cells[1] < 40_000) || (cells[2] + cells[3] > 130_000 && cells[4] > 20_000);
        cells.iter().try_for_each(|cell| write!(out, "{}.{:02},", cell / 100, cell % 100))?;
        writeln!(out, "{}", if holds != (random.u32(..20) == 0) { "yes" } else { "no" })?;
    }
    Ok(out.flush()?)
}
