//! The library beside SQLite in memory: `cargo bench --bench library`.

use rusqlite::{Connection, ToSql};
use sorites::{Kb, Prepared, Snapshot, Value};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

const FACTS: i64 = 1_000_000;
const LOOKUPS: usize = 500_000;

fn main() -> Result {
    println!("a prepared point query on {FACTS} facts, best of three");
    point_query("INTEGER", |number| number)?;
    point_query("TEXT", |number| format!("user{number}"))?;
    reads_beside_a_writer()
}

/// Both get the same random keys, inside one snapshot or transaction, and must give the same sum.
fn point_query<K: serde::Serialize + ToSql + Into<Value>>(column: &str, key: impl Fn(i64) -> K) -> Result {
    let facts = || (0..FACTS).map(|number| (key(number), number * 7 % 1_000));
    let keys = || {
        let mut random = fastrand::Rng::with_seed(1);
        (0..LOOKUPS).map(|_| key(random.i64(0..FACTS))).collect::<Vec<_>>()
    };

    let kb = Kb::in_memory();
    kb.insert("balance", facts())?;
    let (query, snapshot) = (kb.prepare("balance($who, Amount)")?, kb.snapshot());
    let (ours, our_sum) = best_of_three(keys, |key| look_up(&snapshot, &query, key.into()))?;

    // An integer primary key is SQLite's own row id, and so its fastest way to a row.
    let db = Connection::open_in_memory()?;
    let storage = if column == "TEXT" { "WITHOUT ROWID" } else { "" };
    db.execute_batch(&format!(
        "CREATE TABLE balance(who {column} PRIMARY KEY, amount INTEGER) {storage}; BEGIN"
    ))?;
    let mut insert = db.prepare("INSERT INTO balance VALUES (?1, ?2)")?;
    facts().try_for_each(|fact| insert.execute(fact).map(drop))?;
    let mut select = db.prepare("SELECT amount FROM balance WHERE who = ?1")?;
    let (theirs, their_sum) = best_of_three(keys, |key| Ok(select.query_row([key], |row| row.get(0))?))?;

    assert_eq!(our_sum, their_sum);
    println!("  {column:7} keys: sorites {ours:.0} ns, SQLite {theirs:.0} ns: {:.1}x", theirs / ours);
    Ok(())
}

/// Nanoseconds a lookup, and the sum of what was found.
fn best_of_three<K>(
    keys: impl Fn() -> Vec<K>,
    mut look_up: impl FnMut(K) -> Result<i64>,
) -> Result<(f64, i64)> {
    let (mut best, mut sum) = (Duration::MAX, 0);
    for _ in 0..3 {
        let (keys, started) = (keys(), Instant::now());
        sum = keys.into_iter().map(&mut look_up).sum::<Result<_>>()?;
        best = best.min(started.elapsed());
    }
    Ok((best.as_nanos() as f64 / LOOKUPS as f64, sum))
}

fn look_up(snapshot: &Snapshot, query: &Prepared, key: Value) -> Result<i64> {
    Ok(snapshot.query(query, [("who", key)])?.next().ok_or("a key is missing")?.read()?)
}

/// Each reader takes a new snapshot every hundred queries, while a writer adds a fact every 100 µs or so.
fn reads_beside_a_writer() -> Result {
    println!("reads while a writer commits to the same relation");
    let kb = Kb::in_memory();
    kb.insert("balance", (0..FACTS).map(|number| (number, number)))?;
    let (query, mut fresh) = (kb.prepare("balance($who, Amount)")?, FACTS..);
    let (cores, mut alone) = (thread::available_parallelism()?.get(), None);
    for readers in (0..).map(|power| 1 << power).take_while(|&readers| readers <= cores) {
        let is_over = AtomicBool::new(false);
        let read = || -> Result<u64> {
            let mut reads = 0;
            while !is_over.load(Relaxed) {
                let snapshot = kb.snapshot();
                for _ in 0..100 {
                    look_up(&snapshot, &query, fastrand::i64(0..FACTS).into())?;
                }
                reads += 100;
            }
            Ok(reads)
        };
        let (started, mut commits) = (Instant::now(), 0);
        let reads = thread::scope(|scope| {
            let threads: Vec<_> = (0..readers).map(|_| scope.spawn(read)).collect();
            let mut written = Ok(0);
            while written.is_ok() && started.elapsed() < Duration::from_secs(2) {
                written = kb.insert("balance", fresh.next().map(|key| (key, 0)));
                commits += 1;
                thread::sleep(Duration::from_micros(100));
            }
            is_over.store(true, Relaxed);
            written?;
            threads.into_iter().map(|thread| thread.join().expect("a reader panicked")).sum::<Result<u64>>()
        })?;
        let [reads, commits] = [reads, commits].map(|count| count as f64 / started.elapsed().as_secs_f64());
        let gain = reads / *alone.get_or_insert(reads);
        println!(
            "  {readers:2} reading: {:.2} million reads/s ({gain:.2}x), {commits:.0} commits/s",
            reads / 1e6
        );
    }
    Ok(())
}
