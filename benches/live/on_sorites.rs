//! Each change is a transaction of its own, through the library, followed by the program's query.

use crate::Result;
use crate::changes::{Input, Timings};
use sorites::{Kb, Value};
use std::time::Instant;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The program's facts and rules, and its query.
pub fn load() -> Result<(Kb, String)> {
    let program = std::fs::read_to_string("program.kb")?;
    let (rules, query) = program.split_once("?-").ok_or("the program has no query")?;
    let kb = Kb::in_memory();
    kb.run(rules)?;
    Ok((kb, query.into()))
}

pub fn run(input: Input) -> Result<Timings> {
    let (kb, query) = load()?;
    let query = kb.prepare(&query)?;
    let count = || -> Result<u64> { Ok(kb.snapshot().query(&query, [])?.next().ok_or("no count")?.read()?) };
    count()?;
    let mut timings = Timings::default();
    for (relation, line) in &input.facts {
        let cell = |cell: &str| cell.parse::<i64>().map_or_else(|_| Value::from(cell), Value::from);
        let (relation, row) = (&input.relations[*relation], [line.split('\t').map(cell).collect::<Vec<_>>()]);
        for is_retraction in [true, false] {
            let started = Instant::now();
            let mut transaction = kb.transaction()?;
            if is_retraction {
                transaction.remove(relation, &row)?
            } else {
                transaction.insert(relation, &row)?
            };
            transaction.commit()?;
            timings.note(started, count()?);
        }
    }
    Ok(timings)
}
