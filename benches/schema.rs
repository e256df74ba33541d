//! Schema design on generated tables of 15 columns: `cargo bench --bench schema [-- ROWS [WORD]]`.
//!
//! With a word, only the tables that have it in their titles are measured.

use sorites::{Kb, Script};
use std::io::{BufWriter, Write};
use std::time::Instant;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;
type Row = [u32; 15];

fn main() -> Result {
    let rows = std::env::args().find_map(|argument| argument.parse().ok()).unwrap_or(100_000);
    let mut random = fastrand::Rng::with_seed(1);
    for values in [2, 3, 6, 10, 30, 1_000, 1_000_000] {
        let row = |_| std::array::from_fn(|_| random.u32(..values));
        measure(&format!("{values} values a column"), (0..rows).map(row))?;
    }
    measure("planted dependencies", (0..rows).map(sale))
}

/// Four items to an order. Orders have customers, and those have towns, and so on.
fn sale(line: u32) -> Row {
    // The first numbers from neighbouring seeds are related, so they only serve as seeds.
    let seed = |salt: u64, of: u32| fastrand::Rng::with_seed(salt << 32 | u64::from(of)).u64(..);
    let by = |salt, of, values: u32| fastrand::Rng::with_seed(seed(salt, of)).u32(..values);
    let (order, item) = (line / 4, (by(1, line / 4, 1_000) + line % 4 * (1 + by(2, line / 4, 200))) % 1_000);
    let (customer, day, class) = (by(3, order, 5_000), by(4, order, 365), by(5, item, 20));
    let (town, amount) = (by(6, customer, 200), by(7, line, 10));
    let (country, segment, price) = (by(8, town, 12), by(9, customer, 4), by(10, item, 300));
    let (tax, discount) = (by(11, class * 12 + country, 5), by(12, line, 6));
    [
        order,
        item,
        amount,
        discount,
        customer,
        day,
        day / 31,
        town,
        country,
        segment,
        class,
        price,
        tax,
        by(13, order, 8),
        by(14, item, 50),
    ]
}

/// The time is that of the import, the design, and the commit that checks its constraints.
fn measure(title: &str, rows: impl Iterator<Item = Row>) -> Result {
    if std::env::args().nth(2).is_some_and(|word| !word.starts_with("--") && !title.contains(&word)) {
        return Ok(());
    }
    let file = tempfile::Builder::new().suffix(".csv").tempfile()?;
    let mut out = BufWriter::new(file.as_file());
    writeln!(out, "a,b,c,d,e,f,g,h,i,j,k,l,m,n,o")?;
    for row in rows {
        writeln!(out, "{}", row.map(|cell| cell.to_string()).join(","))?;
    }
    out.flush()?;
    let (kb, started) = (Kb::in_memory(), Instant::now());
    let program = Script::text("import table t from $file. learn d from t using third_normal_form.");
    kb.run(program.set("file", &*file.path().to_string_lossy()))?;
    print!("{title}: {:.2?}", started.elapsed());
    for relation in ["d_key(K)", "d_dependency(D, C)", "d_coincidence(D, C)", "d_cover(D, C)", "d(T, K, C)"] {
        print!(", {} {relation}", kb.ask(format!("?- {relation}."))?.len());
    }
    println!();
    Ok(())
}
