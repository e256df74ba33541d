//! Schema design: a table's dependencies and keys, a minimal cover, and tables in third normal form.

mod chance;
mod columns;
mod cover;
mod discover;
mod grid;
mod refute;
mod source;
mod synthesis;

pub use columns::{Columns, Dependency, WIDEST};
pub use discover::first_broken;
pub use grid::Grid;
pub use source::{Writer, label_start};

use crate::error::Result;
use crate::job::Job;
use discover::{Bound, Discovery, MOST_FOUND, MOST_READS, MOST_SETS};
use synthesis::Part;

/// Fewer rows bear out next to nothing, so they are taken at their word, unless they have very many dependencies.
const FEWEST_JUDGED: usize = 100;
const MOST_UNJUDGED: usize = 1_000;

#[derive(Default)]
pub struct Design {
    dependencies: Vec<Dependency>,
    /// Those that the rows have, but do not bear out.
    coincidences: Vec<Dependency>,
    keys: Vec<Columns>,
    cover: Vec<Dependency>,
    parts: Vec<Part>,
    /// Which bound was reached, and what may be missing for that.
    pub caveat: Option<String>,
}

#[derive(Clone, Copy)]
pub struct Search {
    /// The most columns in a determinant.
    pub largest: usize,
    pub keeps_coincidences: bool,
}

impl Design {
    pub fn from_rows(grid: &Grid, search: Search, job: &Job) -> Result<Design> {
        let Discovery { dependencies: found, keys, stop } = discover::discover(grid, search.largest, job)?;
        let is_judged =
            !search.keeps_coincidences && (grid.len() >= FEWEST_JUDGED || found.len() > MOST_UNJUDGED);
        let judge = chance::Judge::new(grid, &found);
        let trusted: Vec<_> =
            found.iter().copied().filter(|&it| !is_judged || judge.is_borne_out(it)).collect();
        let mut design = Design::covering(grid.width(), &trusted, job)?;
        for dependency in found {
            job.check()?;
            match dependency.follows_from(&design.cover) {
                true => design.dependencies.push(dependency),
                false => design.coincidences.push(dependency),
            }
        }
        Ok(Design { keys, caveat: stop.map(|(bound, size)| bound.caveat(size)), ..design })
    }

    pub fn from_dependencies(width: usize, mut stated: Vec<Dependency>, job: &Job) -> Result<Design> {
        stated.sort_by_key(Dependency::preference);
        stated.dedup();
        let design = Design::covering(width, &stated, job)?;
        let (keys, are_all) = cover::keys(Columns::first_of(width), &design.cover, job)?;
        let caveat =
            format!("the search for keys stopped at its limit of {}; there are more", cover::MOST_KEYS);
        Ok(Design { dependencies: stated, keys, caveat: (!are_all).then_some(caveat), ..design })
    }

    pub fn dependencies(&self) -> &[Dependency] {
        &self.dependencies
    }

    fn covering(width: usize, dependencies: &[Dependency], job: &Job) -> Result<Design> {
        job.monitor().begin("finding a minimal cover".into());
        let cover = cover::minimal_cover(dependencies, job)?;
        let parts = synthesis::synthesize(Columns::first_of(width), &cover, job)?;
        Ok(Design { cover, parts, ..Design::default() })
    }
}

impl Bound {
    fn caveat(self, size: usize) -> String {
        let bound = match self {
            Bound::Size => "`max_size`".into(),
            Bound::Sets => format!("its limit of {MOST_SETS} sets of columns"),
            Bound::Found => format!("its limit of {MOST_FOUND} dependencies"),
            Bound::Reads => format!("its limit of {MOST_READS} passes over the rows"),
        };
        format!("the search stopped at {bound}: determinants and keys of a size above {size} may be missing")
    }
}
