//! How near a formula comes.

use serde::Serialize;
use std::fmt;

/// How near a model's numbers are to those of a column.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Fit {
    /// How many rows have a number and were given one.
    pub rows: usize,
    /// How many more have a number, and were given none.
    pub undecided: usize,
    /// The root of the mean squared error.
    pub error: f64,
    /// The largest error as a share of the row's own number, unless one of those is 0.
    pub worst_relative_error: Option<f64>,
    /// The share of the column's variance that is explained, if it has any.
    pub r_squared: Option<f64>,
}

/// It neither overflows nor underflows where the squares would.
pub(super) fn root_mean_square(numbers: impl ExactSizeIterator<Item = f64>) -> f64 {
    let root = (numbers.len().max(1) as f64).sqrt();
    numbers.fold(0.0, |sum, number| libm::hypot(sum, number / root))
}

impl Fit {
    /// From each row's number, and the one that it was given.
    pub(crate) fn of(all: impl ExactSizeIterator<Item = (f64, Option<f64>)>) -> Fit {
        let count = all.len();
        let pairs: Vec<_> = all.filter_map(|(own, given)| Some((own, given? - own))).collect();
        let mean: f64 = pairs.iter().map(|(own, _)| own / pairs.len() as f64).sum();
        let error = root_mean_square(pairs.iter().map(|&(_, error)| error));
        let unexplained = error / root_mean_square(pairs.iter().map(|(own, _)| own - mean));
        let worst =
            pairs.iter().map(|&(own, error)| if own == 0.0 { f64::INFINITY } else { (error / own).abs() });
        Fit {
            rows: pairs.len(),
            undecided: count - pairs.len(),
            error,
            worst_relative_error: worst.reduce(f64::max).filter(|worst| worst.is_finite()),
            r_squared: pairs
                .iter()
                .any(|pair| pair.0 != pairs[0].0)
                .then_some(1.0 - unexplained * unexplained),
        }
    }
}

impl fmt::Display for Fit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let short = |number: f64| super::source::number(format!("{number:.1e}").parse().unwrap_or(number));
        if self.rows == 0 {
            return f.write_str("no row gets a value");
        }
        write!(
            f,
            "root mean square error {} on {} of {} rows",
            short(self.error),
            self.rows,
            self.rows + self.undecided
        )?;
        self.worst_relative_error
            .iter()
            .try_for_each(|worst| write!(f, ", at worst {}% off", short(100.0 * worst)))?;
        self.r_squared.iter().try_for_each(|share| write!(f, ", R² {share:.4}"))
    }
}
