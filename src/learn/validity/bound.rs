//! The least by which one class can lead another, anywhere in a region.
//!
//! Each hidden unit's sum has a validity interval. Over it, the unit is bounded by a line. What is left is a linear
//! program, in which each column is on its own, and so it is solved at once. Any slopes give a true bound, and a
//! few steps look for better ones.

use super::region::{Piece, Region};
use crate::learn::network::encoding::Column;
use crate::learn::network::layers::{Layers, logistic};

const STEPS: usize = 6;

pub struct Intervals<'a, 'r> {
    layers: &'a Layers,
    columns: &'a [Column],
    region: &'a Region<'r>,
    /// The least and the greatest sum of each hidden unit.
    sums: Vec<(f64, f64)>,
    /// How far each column moves each of them.
    sways: Vec<Vec<f64>>,
}

pub struct Bound<'r> {
    pub lead: f64,
    /// Where the lead is likely to be least.
    pub corner: Vec<Piece<'r>>,
    /// The column that leaves the most in doubt, if any varies.
    pub loosest: Option<usize>,
}

impl<'a, 'r> Intervals<'a, 'r> {
    pub fn new(layers: &'a Layers, columns: &'a [Column], region: &'a Region<'r>) -> Self {
        let mut sums: Vec<_> = layers.hidden.biases().iter().map(|&bias| (bias, bias)).collect();
        let mut sways = Vec::new();
        for (column, pieces) in columns.iter().zip(&region.0) {
            let inputs: Vec<_> =
                pieces.iter().flat_map(|it| it.ends(column)).map(|it| it.input(column)).collect();
            let sway = |(unit, sum): (usize, &mut (f64, f64))| {
                let added = inputs
                    .iter()
                    .map(|it| it.map_or(0.0, |(at, level)| layers.hidden.from(at)[unit] * level));
                let (least, most) =
                    added.fold((f64::MAX, f64::MIN), |(least, most), it| (least.min(it), most.max(it)));
                *sum = (sum.0 + least, sum.1 + most);
                most - least
            };
            sways.push(sums.iter_mut().enumerate().map(sway).collect());
        }
        Intervals { layers, columns, region, sums, sways }
    }

    pub fn bound(&self, class: usize, rival: usize) -> Bound<'r> {
        let lead = |weights: &[f64]| weights[class] - weights[rival];
        let weights: Vec<f64> =
            (0..self.sums.len()).map(|unit| lead(self.layers.output.from(unit))).collect();
        let units = || weights.iter().zip(&self.sums);
        let chords: Vec<f64> = units()
            .map(|(weight, &(low, high))| weight * (logistic(high) - logistic(low)) / (high - low).max(1e-9))
            .collect();
        let doubt = |at: usize| {
            self.sways[at].iter().zip(&chords).map(|(sway, chord)| sway * chord.abs()).sum::<f64>()
        };
        let varying = (0..self.columns.len()).filter(|&at| self.sways[at].iter().any(|&sway| sway > 0.0));
        let loosest = varying.max_by(|&a, &b| doubt(a).total_cmp(&doubt(b)));

        let bias = lead(self.layers.output.biases());
        let flat = units().map(|(&weight, &sum)| least_gap(weight, 0.0, sum).0).sum::<f64>();
        let (mut best, mut slopes, mut sums) =
            (Bound { lead: f64::MIN, corner: Vec::new(), loosest }, chords, Vec::new());
        for _ in 0..STEPS {
            let corner = self.corner(&slopes);
            self.layers
                .hidden
                .sums(corner.iter().zip(self.columns).filter_map(|(it, column)| it.input(column)), &mut sums);
            let (mut lead, mut strain) = (bias, Vec::new());
            for ((&weight, &interval), (slope, sum)) in units().zip(slopes.iter().zip(&sums)) {
                let (gap, at) = least_gap(weight, *slope, interval);
                lead += gap + slope * sum;
                strain.push(sum - at);
            }
            if lead > best.lead || best.corner.is_empty() {
                (best.lead, best.corner) = (lead, corner);
            }
            // Polyak's step, towards a lead just above 0.
            let size = strain.iter().map(|it| it * it).sum::<f64>();
            if lead > 0.0 || size == 0.0 {
                break;
            }
            slopes.iter_mut().zip(strain).for_each(|(slope, strain)| *slope += (0.01 - lead) * strain / size);
        }
        Bound { lead: best.lead.max(bias + flat), ..best }
    }

    /// The point at which the units' sums, each times its slope, add up to the least.
    fn corner(&self, slopes: &[f64]) -> Vec<Piece<'r>> {
        let lowest = |(column, pieces): (&Column, &std::rc::Rc<[Piece<'r>]>)| {
            let height = |point: Piece| {
                let tilt = |at: usize| {
                    self.layers.hidden.from(at).iter().zip(slopes).map(|(a, b)| a * b).sum::<f64>()
                };
                point.input(column).map_or(0.0, |(at, level)| level * tilt(at))
            };
            let points =
                pieces.iter().flat_map(|piece| piece.ends(column)).map(|point| (height(point), point));
            points.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, point)| point)
        };
        self.columns.iter().zip(&self.region.0).filter_map(lowest).collect()
    }
}

/// The least of `weight * logistic(sum) - slope * sum` over an interval, and the sum that gives it. That is an
/// end, or a point where the curve has the slope.
fn least_gap(weight: f64, slope: f64, (low, high): (f64, f64)) -> (f64, f64) {
    let share = slope / weight;
    let turn = if share > 0.0 && share <= 0.25 { libm::acosh(0.5 / share - 1.0) } else { 0.0 };
    let gap = |sum: f64| (weight * logistic(sum) - slope * sum, sum);
    let others = [high, turn.max(low).min(high), (-turn).max(low).min(high)].map(gap);
    others.into_iter().fold(gap(low), |least, gap| if gap.0 < least.0 { gap } else { least })
}
