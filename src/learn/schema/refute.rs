//! Looks for pairs of rows that refute dependencies.
//!
//! Only rows that agree on a determinant can, so the rows are split into clusters by one of its columns after
//! another. Determinants that start alike share those splits. They are made a few clusters at a time, so a false
//! dependency costs little, and the rows in hand stay in the cache.

use super::columns::Columns;
use super::grid::Grid;
use crate::error::Result;
use crate::job::Job;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

const FIRST_BATCH: usize = 128;
const LARGEST_BATCH: usize = 8192;
/// Of a cluster that is larger than a batch, one row in so many is tried first.
const TRIAL: usize = 32;
const WORK_PER_POLL: usize = 1 << 17;
/// Marks a tally that has become a position.
const PLACED: u32 = 1 << 31;

/// That a set of columns determines some others.
#[derive(Clone, Copy)]
pub(super) struct Claim {
    pub determinant: Columns,
    /// Those for which it has not been refuted.
    pub standing: Columns,
}

/// Groups of at least two rows, one after another, each behind its length.
type Clusters = Vec<u32>;

pub(super) struct Refuter<'a> {
    grid: &'a Grid,
    /// The grid's column for each of those that claims speak of.
    order: &'a [usize],
    whole: Clusters,
    by_column: Vec<Clusters>,
    /// How many cells have been read.
    work: AtomicUsize,
    job: &'a Job<'a>,
}

impl<'a> Refuter<'a> {
    pub fn new(grid: &'a Grid, order: &'a [usize], job: &'a Job) -> Result<Self> {
        let rows = grid.len() as u32;
        let whole: Clusters = if rows > 1 { [rows].into_iter().chain(0..rows).collect() } else { Vec::new() };
        let by_column =
            job.map(order.to_vec(), |column| Ok(Splitter::default().split(&whole, grid, column)))?;
        Ok(Refuter { grid, order, whole, by_column, work: 0.into(), job })
    }

    /// Leaves standing just what is true. It gives up, and says false, once all work so far passes `budget`.
    pub fn refute(&self, claims: &mut [Claim], budget: usize) -> Result<bool> {
        claims.sort_unstable_by_key(|claim| claim.determinant.alphabetical());
        let start = |claim: &Claim| {
            let first = claim.determinant.head();
            (first, (claim.determinant - first).head())
        };
        let share = 1.0 / claims.len() as f32;
        self.job.map(claims.chunk_by_mut(|a, b| start(a) == start(b)).collect(), |claims| {
            let first = claims[0].determinant.head();
            let clusters = first.iter().next().map_or(&self.whole, |column| &self.by_column[column]);
            let mut search = Search { refuter: self, splitter: Splitter::default(), work: 0, budget };
            search.visit(claims, first, clusters)?;
            self.work.fetch_add(search.work, Relaxed);
            self.job.monitor().advance(share * claims.len() as f32);
            Ok(())
        })?;
        Ok(self.work.load(Relaxed) <= budget)
    }
}

/// One thread's part of the work.
struct Search<'a> {
    refuter: &'a Refuter<'a>,
    splitter: Splitter,
    /// Since it was last told to the refuter.
    work: usize,
    budget: usize,
}

impl Search<'_> {
    /// All of the claims' determinants start with `agreed`, and so each cluster's rows agree on that.
    fn visit(&mut self, claims: &mut [Claim], agreed: Columns, mut clusters: &[u32]) -> Result<()> {
        let mut wanted = FIRST_BATCH;
        while let Some(&first) = clusters.first().filter(|_| any_stands(claims)) {
            if !self.goes_on()? {
                break;
            }
            if first as usize > LARGEST_BATCH {
                let few = &clusters[1..=first as usize / TRIAL];
                self.visit(claims, agreed, &[&[few.len() as u32], few].concat())?;
            }
            let mut end = first as usize + 1;
            while let Some(&next) = clusters.get(end).filter(|&&next| end + next as usize <= wanted) {
                end += next as usize + 1;
            }
            self.descend(claims, agreed, &clusters[..end])?;
            (clusters, wanted) = (&clusters[end..], LARGEST_BATCH.min(4 * wanted));
        }
        Ok(())
    }

    fn descend(&mut self, claims: &mut [Claim], agreed: Columns, clusters: &[u32]) -> Result<()> {
        let Refuter { grid, order, .. } = self.refuter;
        let next = |claim: &Claim| (claim.determinant - agreed).head();
        self.work += claims.len();
        for claims in claims.chunk_by_mut(|a, b| next(a) == next(b)).filter(|claims| any_stands(claims)) {
            let Some(column) = next(&claims[0]).iter().next() else {
                claims.iter_mut().for_each(|claim| self.test(claim, clusters));
                continue;
            };
            self.work += clusters.len();
            let finer = self.splitter.split(clusters, grid, order[column]);
            self.visit(claims, agreed.with(column), &finer)?;
        }
        Ok(())
    }

    /// There is a cluster, and the rows of each agree on the determinant.
    fn test(&mut self, claim: &mut Claim, clusters: &[u32]) {
        let Refuter { grid, order, .. } = self.refuter;
        let holds = |&column: &usize| {
            let code = |row: u32| grid.code(row, order[column]);
            each(clusters).all(|rows| rows[1..].iter().all(|&row| code(row) == code(rows[0])))
        };
        claim.standing = (claim.standing - Columns::IDENTITY).iter().filter(holds).collect();
        self.work += clusters.len() * claim.standing.len();
    }

    fn goes_on(&mut self) -> Result<bool> {
        if self.work >= WORK_PER_POLL {
            self.refuter.work.fetch_add(std::mem::take(&mut self.work), Relaxed);
            self.refuter.job.check()?;
        }
        Ok(self.refuter.work.load(Relaxed) <= self.budget)
    }
}

fn any_stands(claims: &[Claim]) -> bool {
    claims.iter().any(|claim| !claim.standing.is_empty())
}

fn each(mut clusters: &[u32]) -> impl Iterator<Item = &[u32]> {
    std::iter::from_fn(move || {
        let (&length, rest) = clusters.split_first()?;
        let rows;
        (rows, clusters) = rest.split_at(length as usize);
        Some(rows)
    })
}

#[derive(Default)]
struct Splitter {
    /// By code, and all 0 between clusters.
    tallies: Vec<u32>,
    codes: Vec<u32>,
}

impl Splitter {
    /// The clusters of rows that also agree on the column.
    fn split(&mut self, clusters: &[u32], grid: &Grid, column: usize) -> Clusters {
        let mut finer = Vec::with_capacity(clusters.len());
        for rows in each(clusters) {
            if let &[one, other] = rows {
                if grid.code(one, column) == grid.code(other, column) {
                    finer.extend([2, one, other]);
                }
                continue;
            }
            if self.tallies.len() < grid.variety(column) {
                self.tallies = vec![0; grid.variety(column)];
            }
            self.codes.clear();
            self.codes.extend(rows.iter().map(|&row| grid.code(row, column)));
            self.codes.iter().for_each(|&code| self.tallies[code as usize] += 1);
            for (&row, &code) in rows.iter().zip(&self.codes) {
                let tally = &mut self.tallies[code as usize];
                if *tally == 1 {
                    continue;
                }
                if *tally < PLACED {
                    let start = finer.len() + 1;
                    finer.resize(start + *tally as usize, *tally);
                    *tally = PLACED | start as u32;
                }
                finer[(*tally - PLACED) as usize] = row;
                *tally += 1;
            }
            self.codes.iter().for_each(|&code| self.tallies[code as usize] = 0);
        }
        finer
    }
}
