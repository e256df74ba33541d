//! What follows from dependencies alone: a minimal cover, and the keys.

use super::columns::{Columns, Dependency};
use crate::error::{Code, Error, Result};
use crate::job::Job;

/// Each may become a table and a constraint.
const LARGEST_COVER: usize = 1_000;
pub const MOST_KEYS: usize = 1_000;

/// Dependencies that say the same, none of which follows from the rest or has a needless column. Where there is
/// a choice, small determinants and early columns stay.
pub fn minimal_cover(dependencies: &[Dependency], job: &Job) -> Result<Vec<Dependency>> {
    let mut cover = Vec::new();
    for &dependency in dependencies {
        job.check()?;
        if !dependency.follows_from(&cover) {
            cover.push(dependency);
        }
        // Later ones can make earlier ones needless.
        if cover.len() > 2 * LARGEST_COVER {
            cover = small_enough(without_needless(cover, &[], job)?)?;
        }
    }
    for at in 0..cover.len() {
        job.check()?;
        let Dependency { determinant, column } = cover[at];
        cover[at].determinant = determinant.reduced(|fewer| fewer.closure(&cover).has(column));
    }
    cover.sort_by_key(Dependency::preference);
    small_enough(without_needless(cover, &[], job)?)
}

fn small_enough(cover: Vec<Dependency>) -> Result<Vec<Dependency>> {
    if cover.len() <= LARGEST_COVER {
        return Ok(cover);
    }
    Err(Error::new(Code::CannotLearn, format!("the cover passes the limit of {LARGEST_COVER} dependencies"))
        .with_help(
            "keep to small determinants, as with `max_size: 2`, `ignore` some columns, or state fewer",
        ))
}

/// Drops each that follows from the others and from `given`, the last first.
pub(super) fn without_needless(
    dependencies: Vec<Dependency>,
    given: &[Dependency],
    job: &Job,
) -> Result<Vec<Dependency>> {
    let mut all = [given, &dependencies].concat();
    for at in (given.len()..all.len()).rev() {
        job.check()?;
        let dependency = all.remove(at);
        if !dependency.follows_from(&all) {
            all.insert(at, dependency);
        }
    }
    Ok(all.split_off(given.len()))
}

/// A key among these columns, which determine `all`.
pub(super) fn key_within(columns: Columns, all: Columns, cover: &[Dependency]) -> Columns {
    columns.reduced(|fewer| fewer.closure(cover) == all)
}

/// The keys, by Lucchesi and Osborn's method, and whether those are all of them.
pub fn keys(all: Columns, cover: &[Dependency], job: &Job) -> Result<(Vec<Columns>, bool)> {
    let (mut keys, mut done) = (vec![key_within(all, all, cover)], 0);
    while let Some(&key) = keys.get(done).filter(|_| keys.len() <= MOST_KEYS) {
        for dependency in cover.iter().filter(|it| key.has(it.column)) {
            job.check()?;
            let other = key.without(dependency.column) | dependency.determinant;
            if !keys.iter().any(|&known| other.includes(known)) {
                keys.push(key_within(other, all, cover));
            }
        }
        done += 1;
    }
    let are_all = keys.len() <= MOST_KEYS;
    keys.sort_by_key(|key| key.preference());
    keys.truncate(MOST_KEYS);
    Ok((keys, are_all))
}
