//! Finds the minimal dependencies and keys that a table's rows have, from small determinants to large ones.

use super::columns::{Columns, Dependency};
use super::grid::Grid;
use super::refute::{Claim, Refuter};
use crate::error::Result;
use crate::job::Job;
use hashbrown::HashMap;

/// All the sets of 20 columns.
pub const MOST_SETS: usize = 1 << 20;
pub const MOST_FOUND: usize = 200_000;
/// How many cells may be read for each row. A table counts as having at least `FEWEST_ROWS`.
pub const MOST_READS: usize = 20_000;
const FEWEST_ROWS: usize = 100_000;

#[derive(Default)]
pub struct Discovery {
    pub dependencies: Vec<Dependency>,
    pub keys: Vec<Columns>,
    /// What ended the search early, and the size of determinant up to which it is complete.
    pub stop: Option<(Bound, usize)>,
}

#[derive(Clone, Copy)]
pub enum Bound {
    /// The one that the user gave.
    Size,
    Sets,
    Found,
    Reads,
}

/// For each set that is no key and has no needless column, the columns that it does not determine.
type Undetermined = HashMap<Columns, Columns>;

/// No determinant has more than `largest` columns.
pub fn discover(grid: &Grid, largest: usize, job: &Job) -> Result<Discovery> {
    // Columns of many values come first, as they leave the fewest rows to look at.
    let mut order = Vec::from_iter(0..grid.width());
    order.sort_by(|&a, &b| grid.agreement(a).total_cmp(&grid.agreement(b)));
    let in_grid = |columns: Columns| Columns::from_iter(columns.iter().map(|column| order[column]));
    let (refuter, all) = (Refuter::new(grid, &order, job)?, Columns::first_of(grid.width()));
    let mut claims = vec![Claim { determinant: Columns::NONE, standing: all | Columns::IDENTITY }];
    let (mut found, mut sets) = (Discovery::default(), 0);
    for size in 0_usize.. {
        job.monitor().begin(format!("trying determinants of size {size}"));
        sets += claims.len();
        let mut undetermined: Undetermined = claims.iter().map(|it| (it.determinant, it.standing)).collect();
        let holding = |claims: &[Claim]| claims.iter().map(|claim| claim.standing.len()).sum::<usize>();
        let bound = if size > largest {
            Some(Bound::Size)
        } else if sets > MOST_SETS {
            Some(Bound::Sets)
        } else if !refuter.refute(&mut claims, MOST_READS * grid.len().max(FEWEST_ROWS))? {
            Some(Bound::Reads)
        } else {
            (found.dependencies.len() + holding(&claims) > MOST_FOUND).then_some(Bound::Found)
        };
        if let Some(bound) = bound {
            found.stop = Some((bound, size.saturating_sub(1)));
            break;
        }
        for &Claim { determinant, standing } in claims.iter().filter(|claim| !claim.standing.is_empty()) {
            found.dependencies.extend(Dependency::each(in_grid(determinant), in_grid(standing & all)));
            if standing.includes(Columns::IDENTITY) {
                found.keys.push(in_grid(determinant));
                undetermined.remove(&determinant);
            } else {
                undetermined.entry(determinant).and_modify(|open| *open = *open - standing);
            }
        }
        claims = larger_claims(&undetermined, grid.width(), MOST_SETS - sets + 1, job)?;
        if claims.is_empty() {
            break;
        }
    }
    if found.keys.is_empty() {
        found.keys.push(in_grid(some_key(&refuter, all)?));
    }
    found.dependencies.sort_by_key(Dependency::preference);
    found.keys.sort_by_key(|key| key.preference());
    Ok(found)
}

/// What sets of one more column may determine, and none of their subsets does. It stops at about `most`.
fn larger_claims(undetermined: &Undetermined, width: usize, most: usize, job: &Job) -> Result<Vec<Claim>> {
    let mut claims = Vec::new();
    for (&smaller, &open) in undetermined {
        job.check()?;
        for added in (smaller.end()..width).filter(|&column| open.has(column)) {
            let determinant = smaller.with(added);
            let narrow = |standing: Columns, column| {
                let open = undetermined.get(&determinant.without(column))?;
                open.has(column).then_some(standing & *open)
            };
            claims.extend(
                smaller.iter().try_fold(open, narrow).map(|standing| Claim { determinant, standing }),
            );
        }
        if claims.len() >= most {
            break;
        }
    }
    Ok(claims)
}

/// One key, however large.
fn some_key(refuter: &Refuter, all: Columns) -> Result<Columns> {
    let mut outcome = Ok(true);
    let key = all.reduced(|determinant| {
        let mut claim = [Claim { determinant, standing: Columns::IDENTITY }];
        if outcome.is_ok() {
            outcome = refuter.refute(&mut claim, usize::MAX);
        }
        !claim[0].standing.is_empty()
    });
    outcome.map(|_| key)
}

/// The first of the dependencies that the rows break. Those with the same determinant are side by side.
pub fn first_broken(grid: &Grid, dependencies: &[Dependency], job: &Job) -> Result<Option<Dependency>> {
    let claim = |(determinant, standing)| Claim { determinant, standing };
    let (mut claims, order) =
        (Vec::from_iter(Dependency::grouped(dependencies).map(claim)), Vec::from_iter(0..grid.width()));
    Refuter::new(grid, &order, job)?.refute(&mut claims, usize::MAX)?;
    let holding: HashMap<_, _> = claims.iter().map(|claim| (claim.determinant, claim.standing)).collect();
    Ok(dependencies.iter().copied().find(|it| !holding[&it.determinant].has(it.column)))
}
