//! Fits a formula's constants, and weighs its error against its size.

use super::expression::{Constant, Sum};
use super::report::root_mean_square;

/// What a unit of size costs, in nats.
const TOLL: f64 = 1.5;
/// A relative error below this is rounding.
const EXACT: f64 = 1e-11;
/// How much worse, in nats, a constant with fewer digits may fit.
const ROUNDING: f64 = 2.5;

/// Rows to fit.
pub struct Points {
    pub columns: Vec<Vec<f64>>,
    /// What each row's error is multiplied by.
    weights: Vec<f64>,
    /// Weighted too.
    targets: Vec<f64>,
    /// The logarithm of the unit that weighted errors are in.
    log_unit: f64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Errors {
    Absolute,
    /// As a share of the target, which is never 0.
    Relative,
}

#[derive(Clone)]
pub struct Fitted {
    pub formula: Sum,
    pub size: usize,
    /// The sum of the squared errors, where that of the targets is about their number.
    pub error: f64,
    /// How many nats it takes to tell the formula and its errors. The less, the fitter.
    pub length: f64,
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// Gram and Schmidt's method. Gives the coefficients, and leaves the errors in `rest`. A column that the earlier
/// ones explain gets 0.
fn least_squares(mut columns: Vec<Vec<f64>>, rest: &mut [f64]) -> Vec<f64> {
    let remove = |from: &mut [f64], along: &[f64], square: f64| {
        let share = dot(from, along) / square;
        from.iter_mut().zip(along).for_each(|(x, along)| *x -= share * along);
        share
    };
    let squares: Vec<f64> = columns.iter().map(|column| dot(column, column)).collect();
    let (mut coefficients, mut shares) = (vec![0.0; columns.len()], vec![Vec::new(); columns.len()]);
    for at in 0..columns.len() {
        let (done, later) = columns.split_at_mut(at + 1);
        let square = dot(&done[at], &done[at]);
        if square > 1e-20 * squares[at] {
            coefficients[at] = remove(rest, &done[at], square);
            shares[at] = later.iter_mut().map(|column| remove(column, &done[at], square)).collect();
        }
    }
    for at in (0..columns.len()).rev() {
        coefficients[at] -= dot(&shares[at], &coefficients[at + 1..]);
    }
    coefficients
}

impl Points {
    pub fn new(columns: Vec<Vec<f64>>, targets: &[f64], errors: Errors) -> Points {
        let typical =
            Some(root_mean_square(targets.iter().copied())).filter(|it| it.is_normal()).unwrap_or(1.0);
        let weight = |target: &f64| 1.0 / if errors == Errors::Relative { target.abs() } else { typical };
        let weights: Vec<f64> = targets.iter().map(weight).collect();
        Points {
            columns,
            targets: targets.iter().zip(&weights).map(|(target, weight)| target * weight).collect(),
            log_unit: -weights.iter().map(|&weight| libm::log(weight)).sum::<f64>() / targets.len() as f64,
            weights,
        }
    }

    fn rows(&self) -> f64 {
        self.targets.len() as f64
    }

    pub fn is_exact(&self, fitted: &Fitted) -> bool {
        fitted.error <= self.rows() * EXACT * EXACT
    }

    /// Sets the outermost coefficients, and gives the errors. There are none unless every row has a value.
    fn solve(&self, formula: &mut Sum) -> Option<Vec<f64>> {
        let products: Vec<_> =
            formula.0.iter().map(|term| term.product(&self.columns, self.weights.clone())).collect();
        if !products.iter().all(|product| dot(product, product).is_finite()) {
            return None;
        }
        let mut errors = self.targets.clone();
        for (term, value) in formula.0.iter_mut().zip(least_squares(products, &mut errors)) {
            term.coefficient = Constant::free(Some(value).filter(|value| value.is_finite())?);
        }
        Some(errors)
    }

    /// Up to `steps` steps of Gauss and Newton move the inner constants. A formula must leave two rows to spare.
    pub fn fit(&self, mut formula: Sum, steps: usize) -> Option<Fitted> {
        let constants = formula.inner_constants().len() + formula.0.len();
        let spare = Some(self.rows() - constants as f64).filter(|&spare| spare >= 2.0 && constants > 0)?;
        let mut errors = self.solve(&mut formula)?;
        for _ in 0..steps {
            let Some((better, less)) = self.improved(&formula, &errors) else { break };
            let has_settled = dot(&less, &less) > 0.99 * dot(&errors, &errors);
            (formula, errors) = (better, less);
            if has_settled {
                break;
            }
        }
        let (size, error) = (formula.size(), dot(&errors, &errors));
        // A constant is told to the precision of the errors, so it costs as much as the row that it can fit.
        let length = spare / 2.0 * libm::log((error / spare).max(EXACT * EXACT))
            + constants as f64 / 2.0 * libm::log(self.rows())
            + self.rows() * self.log_unit
            + TOLL * size as f64;
        Some(Fitted { formula, size, error, length })
    }

    fn improved(&self, formula: &Sum, errors: &[f64]) -> Option<(Sum, Vec<f64>)> {
        const NUDGE: f64 = 1e-7;
        let count = Some(formula.clone().inner_constants().len()).filter(|&count| count > 0)?;
        // Constants move by shares of themselves, whatever their units are.
        let moved = |share: &dyn Fn(usize) -> f64| {
            let mut formula = formula.clone();
            formula
                .inner_constants()
                .into_iter()
                .enumerate()
                .for_each(|(at, it)| *it = Constant::free(it.value * (1.0 + share(at))));
            self.solve(&mut formula).map(|errors| (formula, errors))
        };
        let slope = |which: usize| {
            let (_, nudged) = moved(&|at| if at == which { NUDGE } else { 0.0 })?;
            Some(errors.iter().zip(nudged).map(|(before, after)| (before - after) / NUDGE).collect())
        };
        let shares = least_squares((0..count).map(slope).collect::<Option<_>>()?, &mut errors.to_vec());
        let longest = shares.iter().fold(1.0, |longest, share| (share.abs() / 4.0).max(longest));
        let mut tries =
            [1.0, 0.3, 0.05].into_iter().filter_map(|part| moved(&|at| part * shares[at] / longest));
        tries.find(|(_, after)| dot(after, after) < dot(errors, errors))
    }

    /// Makes simple fractions of the inner constants that are as good as that.
    pub fn snapped(&self, mut best: Fitted, steps: usize) -> Fitted {
        for at in (0..best.formula.inner_constants().len()).rev() {
            let snap = |parts: f64| {
                let mut formula = best.formula.clone();
                let constant = formula.inner_constants().into_iter().nth(at)?;
                *constant = Some(Constant::exactly((constant.value * parts).round() / parts))
                    .filter(|it| !it.is_free)?;
                formula.tidy();
                self.fit(formula, steps)
            };
            let simpler =
                [1.0, 2.0, 3.0].into_iter().filter_map(snap).min_by(|a, b| a.length.total_cmp(&b.length));
            best = simpler.filter(|simpler| simpler.length < best.length).unwrap_or(best);
        }
        best
    }

    /// With no more digits than the data bear out.
    pub fn rounded(&self, Fitted { mut formula, error, .. }: Fitted) -> Sum {
        let allowed = error.max(self.rows() * EXACT * EXACT) * libm::exp(2.0 * ROUNDING / self.rows());
        for at in 0..formula.constants().len() {
            let shortened = |digits: usize| {
                let mut formula = formula.clone();
                let (constant, _) = formula.constants().into_iter().nth(at).filter(|(it, _)| it.is_free)?;
                constant.value = format!("{:.digits$e}", constant.value).parse().ok()?;
                let values = formula.values(&self.columns, self.targets.len());
                let misses = values.iter().zip(&self.weights).zip(&self.targets).map(|((x, w), y)| x * w - y);
                (misses.map(|miss| miss * miss).sum::<f64>() <= allowed).then_some(formula)
            };
            formula = (0..15).find_map(shortened).unwrap_or(formula);
        }
        formula
    }
}
