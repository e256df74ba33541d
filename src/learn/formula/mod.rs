//! Genetic programming: evolves a formula for one numeric column from the others.

mod breed;
mod expression;
mod fit;
mod plan;
mod population;
mod read;
mod report;
mod source;

pub use plan::Plan;
pub use read::{Numbers, targets};
pub use report::Fit;

use crate::learn::effort::Effort;
use expression::Sum;
use fit::{Errors, Fitted, Points};

/// Formulas evolve on no more rows than this, and the survivors are fitted and compared on no more than that.
const MOST_ROWS_BRED: usize = 100;
const MOST_ROWS_FITTED: usize = 5_000;
const RUNS: u64 = 4;
const FINAL_STEPS: usize = 20;

/// The formula that tells the targets most briefly. If the effort is stopped, it is the best so far.
pub fn evolve(Numbers { columns, targets, .. }: &Numbers, plan: &Plan, effort: &Effort) -> Option<Sum> {
    let has_one_sign = targets.iter().all(|&it| it > 0.0) || targets.iter().all(|&it| it < 0.0);
    let mut order = Vec::from_iter(0..targets.len());
    crate::learn::binned::shuffle(&mut order, &mut fastrand::Rng::with_seed(plan.seed));
    let points = |most: usize, errors: Errors| {
        let pick = |all: &[f64]| -> Vec<f64> { order.iter().take(most).map(|&row| all[row]).collect() };
        Points::new(columns.iter().map(|column| pick(column)).collect(), &pick(targets), errors)
    };
    let kinds = match plan.errors {
        Some(errors) => vec![errors],
        None if has_one_sign => vec![Errors::Relative, Errors::Absolute],
        None => vec![Errors::Absolute],
    };
    let run = |run: u64| {
        let (points, seed) = (
            points(MOST_ROWS_BRED, kinds[run as usize % kinds.len()]),
            plan.seed.wrapping_mul(RUNS).wrapping_add(run),
        );
        population::evolve(&points, plan, seed, 1.0 / RUNS as f32, effort)
    };
    let survivors = effort.job.workers().map(Vec::from_iter(0..RUNS), run).concat();

    // An interrupted search still gives its best, so then only the few rows are used.
    let most = if effort.goes_on() { MOST_ROWS_FITTED } else { MOST_ROWS_BRED };
    let fittest = |errors: Errors| {
        let points = points(most, errors);
        let survivors = survivors.iter().take_while(|_| most == MOST_ROWS_BRED || effort.goes_on());
        let fitted = survivors.filter_map(|survivor| points.fit(survivor.formula.clone(), FINAL_STEPS));
        let best: Fitted = points.snapped(fitted.min_by(|a, b| a.length.total_cmp(&b.length))?, FINAL_STEPS);
        Some((best.length, points.rounded(best)))
    };
    let best = effort.job.workers().map(kinds.clone(), fittest).into_iter().flatten();
    best.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, formula)| formula)
}
