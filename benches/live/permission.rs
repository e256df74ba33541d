//! Times one bound question on the `access` workload: may this user read that document?

use crate::Result;
use crate::changes::{lines, median};
use std::time::Instant;

/// Fewer than it takes for a relation to be computed whole.
const COLD: usize = 15;
const WARM: usize = 200_000;

pub fn run(seed: u64) -> Result<()> {
    let first_column = |relation| -> Result<Vec<String>> {
        Ok(lines(relation)?.filter_map(|line| Some(line.split_once('\t')?.0.to_owned())).collect())
    };
    let (users, documents) = (first_column("member")?, first_column("parent")?);
    let (kb, _) = crate::on_sorites::load()?;
    let mut random = fastrand::Rng::with_seed(seed);
    let mut pick =
        || (users[random.usize(..users.len())].as_str(), documents[random.usize(..documents.len())].as_str());

    let mut cold = Vec::new();
    for (user, document) in (0..COLD).map(|_| pick()) {
        let started = Instant::now();
        kb.ask(format!("?- allowed({user:?}, {document:?})."))?;
        cold.push(started.elapsed().as_secs_f64() * 1e6);
    }
    let (check, snapshot, mut warm) = (kb.prepare("allowed($user, $document)")?, kb.snapshot(), Vec::new());
    for (user, document) in (0..WARM).map(|_| pick()) {
        let started = Instant::now();
        snapshot.query(&check, [("user", user.into()), ("document", document.into())])?;
        warm.push(started.elapsed().as_secs_f64() * 1e6);
    }
    let mean = warm.iter().sum::<f64>() / WARM as f64;
    println!(
        "  one permission: first {:.0} µs; cold, as text, median {:.0} µs; warm, prepared, median {:.2} µs and mean {mean:.2} µs",
        cold[0],
        median(cold[1..].to_vec()),
        median(warm),
    );
    Ok(())
}
