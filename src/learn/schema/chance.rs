//! Tells the dependencies that the rows bear out from those that any rows would have.
//!
//! With enough columns in a determinant, hardly two rows agree on it, and then it determines everything.

use super::columns::{Columns, Dependency};
use super::grid::{Grid, pairs};

/// How likely it may be that any dependency of one size passes by chance.
const RISK: f64 = 0.01;

pub struct Judge<'a> {
    grid: &'a Grid,
    /// What each column determines alone.
    closures: Vec<Columns>,
}

impl<'a> Judge<'a> {
    pub fn new(grid: &'a Grid, found: &[Dependency]) -> Self {
        let simple: Vec<_> = found.iter().copied().filter(|it| it.determinant.len() == 1).collect();
        let closures = (0..grid.width()).map(|column| Columns::one(column).closure(&simple)).collect();
        Judge { grid, closures }
    }

    pub fn is_borne_out(&self, dependency: Dependency) -> bool {
        let (width, size) = (self.grid.width(), dependency.determinant.len());
        let sets: f64 = (0..size).map(|taken| (width - taken) as f64 / (taken + 1) as f64).product();
        self.surprise(dependency) >= libm::log(sets * width as f64 / RISK)
    }

    /// Minus the logarithm of the chance that it would hold if its columns had nothing to do with each other.
    fn surprise(&self, Dependency { determinant, column }: Dependency) -> f64 {
        let grid = self.grid;
        match (determinant.iter().next(), determinant.len()) {
            (Some(only), 1) if grid.variety(only) < grid.len() => {
                (grid.len() - grid.variety(only)) as f64 * -libm::log(grid.agreement(column))
            }
            (_, 0 | 1) => f64::INFINITY,
            _ => {
                // Columns that all describe a product, say, have only as many cases as there are products.
                let describes = |&subject: &usize| self.closures[subject].includes(determinant.with(column));
                let subject = (0..grid.width()).filter(describes).min_by_key(|&it| grid.variety(it));
                // But it is no accident if those cases are just the combinations of the determinant's values.
                let combinations =
                    determinant.iter().map(|it| grid.variety(it)).fold(1, usize::saturating_mul);
                let subject = subject.filter(|&it| grid.variety(it) < combinations);
                let (cases, same_case) =
                    subject.map_or((grid.len(), 0.0), |it| (grid.variety(it), grid.agreement(it)));
                let agreement = |column| (grid.agreement(column) - same_case) / (1.0 - same_case);
                // How many pairs of cases would be expected to break it.
                pairs(cases) * determinant.iter().map(agreement).product::<f64>() * (1.0 - agreement(column))
            }
        }
    }
}
