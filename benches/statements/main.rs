//! Times each kind of statement through each interface, at three sizes, to find what grows faster than its job.
//!
//! `cargo bench --bench statements [-- WORD…]` runs the jobs whose names hold one of the words. `THROUGH=run`
//! keeps to one interface. A job's time leaves out its set-up.

mod interfaces;
mod jobs;

use interfaces::Interface;
use std::path::Path;

/// Statements that are timed, after some that are not.
pub struct Job {
    name: &'static str,
    /// The usual size. It is also run at a thousandth of that, and at ten times.
    size: usize,
    /// Writes the files that the statements need, and gives the set-up and the timed part.
    make: fn(usize, &Path) -> (String, String),
}

fn main() {
    let words: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let only = std::env::var("THROUGH").ok();
    let interfaces = Interface::ALL.iter().filter(|it| only.as_ref().is_none_or(|only| only == it.name()));
    let interfaces: Vec<_> = interfaces.collect();
    let heads: Vec<_> = interfaces.iter().map(|it| it.name()).collect();
    println!("ms at a thousandth of the size, at the size, and at ten times it\n");
    println!("| Job | Size | {} |\n|---|--:|{}", heads.join(" | "), "--:|".repeat(heads.len()));
    for job in jobs::all().filter(|job| words.is_empty() || words.iter().any(|word| job.name.contains(word)))
    {
        let times = [job.size.div_ceil(1000).max(10), job.size, 10 * job.size].map(|size| {
            let folder = tempfile::tempdir().unwrap();
            let (set_up, timed) = (job.make)(size, folder.path());
            interfaces.iter().map(|it| it.time(folder.path(), &set_up, &timed)).collect::<Vec<_>>()
        });
        let cell = |at: usize| times.each_ref().map(|row| shown(&row[at])).join(", ");
        let cells: Vec<_> = (0..interfaces.len()).map(cell).collect();
        println!("| {} | {} | {} |", job.name, job.size, cells.join(" | "));
    }
}

fn shown(time: &Result<f64, String>) -> String {
    match time {
        Ok(ms @ ..10.0) => format!("{ms:.1}"),
        Ok(ms) => format!("{ms:.0}"),
        Err(cause) => cause.clone(),
    }
}
