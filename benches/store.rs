//! The store beside SQLite at the same durability: `cargo bench --bench store [import|text|commit|churn]…`
//!
//! Stores are made under `target/tmp`. `FACTS` and `CHURN` in the environment change the sizes.

use rusqlite::Connection;
use sorites::{Kb, Script};
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;
use std::time::{Duration, Instant};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;
type Part = fn(&Path) -> Result;

fn main() -> Result {
    let asked: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let parts: [(&str, Part); 4] = [
        ("import", |folder| import(folder, "", "INTEGER")),
        ("text", |folder| import(folder, "user", "TEXT")),
        ("commit", commit),
        ("churn", churn),
    ];
    for (name, part) in
        parts.into_iter().filter(|(name, _)| asked.is_empty() || asked.iter().any(|a| a == name))
    {
        println!("{name}");
        part(tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?.path())?;
    }
    Ok(())
}

/// Random edges, ten to a node, from one file. SQLite is timed both as a set and as a heap with no index.
fn import(folder: &Path, prefix: &str, column: &str) -> Result {
    let (facts, file) = (setting("FACTS", 10_000_000), folder.join("edge.tsv"));
    let (mut rng, mut out) = (fastrand::Rng::with_seed(1), BufWriter::new(File::create(&file)?));
    for _ in 0..facts {
        writeln!(out, "{prefix}{}\t{prefix}{}", rng.usize(..facts / 10), rng.usize(..facts / 10))?;
    }
    out.into_inner()?.sync_all()?;

    let load = |kb: Kb| -> Result<Kb> {
        kb.run(Script::text("import facts edge from $file.").set("file", &*file.to_string_lossy()))?;
        Ok(kb)
    };
    let store = folder.join("store");
    let in_memory = timed(|| load(Kb::in_memory()))?.0;
    let ours = timed(|| load(Kb::open(&store)?))?.0;
    let (reopening, kb) = timed(|| Ok(Kb::open(&store)?))?;
    let stored = kb.ask("?- N = count { edge(_, _) }.")?.to_vec::<i64>()?[0];
    drop(kb);
    println!("  sorites: {stored} facts in {ours:.2?}, {:.1} MB", megabytes(&store)?);
    println!("  sorites: reopening {reopening:.2?}, importing into memory {in_memory:.2?}");

    // Staging the rows and inserting them in order is SQLite's fastest way to a set.
    let set = format!(
        "CREATE TABLE edge(a {column}, b {column}, PRIMARY KEY (a, b)) WITHOUT ROWID;
         INSERT OR IGNORE INTO edge SELECT * FROM line ORDER BY a, b;"
    );
    for (kind, staging, finish) in [("heap", "", ""), ("set", "TEMP", &set)] {
        let path = folder.join(kind);
        let (theirs, _) = timed(|| {
            let db = sqlite(&path)?;
            db.execute_batch(&format!("BEGIN; CREATE {staging} TABLE line(a {column}, b {column});"))?;
            fill(&db, &fs::read_to_string(&file)?, prefix.is_empty())?;
            db.execute_batch(&format!("{finish} COMMIT;"))?;
            Ok(db)
        })?;
        println!(
            "  SQLite, as a {kind}: {theirs:.2?} ({:.1}x), {:.1} MB",
            theirs.div_duration_f64(ours),
            megabytes(&path)?
        );
    }
    Ok(())
}

/// A hundred rows to a statement.
fn fill(db: &Connection, lines: &str, are_numbers: bool) -> Result {
    use rusqlite::types::ValueRef;
    let (mut cells, mut batch) = (lines.split_ascii_whitespace().peekable(), Vec::new());
    while cells.peek().is_some() {
        for cell in cells.by_ref().take(200) {
            batch.push(if are_numbers { ValueRef::Integer(cell.parse()?) } else { cell.into() });
        }
        let statement = format!("INSERT INTO line VALUES (?, ?){}", ", (?, ?)".repeat(batch.len() / 2 - 1));
        db.prepare_cached(&statement)?.execute(rusqlite::params_from_iter(batch.drain(..)))?;
    }
    Ok(())
}

/// One new fact a commit. The two take turns, so that they meet the disk in the same mood.
fn commit(folder: &Path) -> Result {
    let (kb, db) = (Kb::open(folder.join("store"))?, sqlite(&folder.join("sqlite"))?);
    db.execute_batch("CREATE TABLE edge(a INTEGER, b INTEGER, PRIMARY KEY (a, b)) WITHOUT ROWID")?;
    let mut insert = db.prepare("INSERT INTO edge VALUES (?, ?)")?;
    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    for turn in (0..10_000).step_by(250) {
        for n in turn..turn + 250 {
            ours.push(timed(|| Ok(kb.run(format!("edge({n}, {}).", n + 1))?))?.0);
        }
        for n in turn..turn + 250 {
            theirs.push(timed(|| Ok(insert.execute([n, n + 1])?))?.0);
        }
    }
    let [ours, theirs] = [ours, theirs].map(|mut times| {
        times.sort();
        [times[times.len() / 2], times.iter().sum::<Duration>() / times.len() as u32]
    });
    for (measure, (ours, theirs)) in ["median", "mean"].into_iter().zip(ours.into_iter().zip(theirs)) {
        println!(
            "  {measure}: sorites {ours:.0?}, SQLite {theirs:.0?} ({:.2}x its time)",
            ours.div_duration_f64(theirs)
        );
    }
    Ok(())
}

/// Commits that insert and retract in turn, beside 10,000 facts that stay.
fn churn(folder: &Path) -> Result {
    let (commits, store) = (setting("CHURN", 100_000), folder.join("store"));
    let mut kb = Kb::open(&store)?;
    kb.insert("session", (0..10_000).map(|n| (n, format!("user{n}"))))?;
    let (mut largest, mut slowest) = (0.0, Duration::ZERO);
    for n in 0..commits {
        kb.run(format!("{} session({}, guest).", if n % 2 == 0 { "" } else { "retract" }, 10_000 + n / 2))?;
        if n % 100 == 0 {
            largest = megabytes(&store)?.max(largest);
        }
        if n % 997 == 0 {
            drop(kb);
            let opening;
            (opening, kb) = timed(|| Ok(Kb::open(&store)?))?;
            slowest = slowest.max(opening);
        }
        if (n + 1) % commits.div_ceil(4) == 0 {
            println!("  up to commit {}: at most {largest:.1} MB, opening in at most {slowest:.1?}", n + 1);
            (largest, slowest) = (0.0, Duration::ZERO);
        }
    }
    Ok(())
}

fn sqlite(path: &Path) -> Result<Connection> {
    let db = Connection::open(path)?;
    db.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA cache_size = -1000000;")?;
    Ok(db)
}

fn setting(name: &str, default: usize) -> usize {
    std::env::var(name).ok().and_then(|value| value.parse().ok()).unwrap_or(default)
}

fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<(Duration, T)> {
    let started = Instant::now();
    work().map(|result| (started.elapsed(), result))
}

fn megabytes(path: &Path) -> Result<f64> {
    if path.is_file() {
        return Ok(path.metadata()?.len() as f64 / 1e6);
    }
    fs::read_dir(path)?.map(|entry| megabytes(&entry?.path())).sum()
}
