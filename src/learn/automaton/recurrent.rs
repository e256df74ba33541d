//! A second-order recurrent network: each symbol has its own weights from one state to the next.

use super::Sample;
use crate::learn::effort::Effort;
use crate::learn::table::heaviest;
use fastrand::Rng;

/// How far training shakes each unit.
const NOISE: f64 = 0.3;

#[derive(Clone, Default)]
pub struct Recurrent {
    pub units: usize,
    pub symbols: usize,
    /// Rows of a bias and a weight for each unit: one for each symbol and unit, and then one for each class.
    pub weights: Vec<f64>,
}

/// A sigmoid from -1 to 1 that cannot overflow.
fn squash(sum: f64) -> f64 {
    sum / (1.0 + sum * sum).sqrt()
}

fn weighed(row: &[f64], state: &[f64]) -> f64 {
    row[1..].iter().zip(state).fold(row[0], |sum, (weight, value)| sum + weight * value)
}

impl Recurrent {
    pub fn random(units: usize, symbols: usize, classes: usize, random: &mut Rng) -> Recurrent {
        let spread = 1.5 / (units as f64).sqrt();
        let weights =
            (0..(symbols * units + classes) * (units + 1)).map(|_| spread * (2.0 * random.f64() - 1.0));
        Recurrent { units, symbols, weights: weights.collect() }
    }

    pub fn rows(&self) -> impl Iterator<Item = &[f64]> {
        self.weights.chunks(self.units + 1)
    }

    pub fn start(&self) -> Vec<f64> {
        (0..self.units).map(|unit| f64::from(unit == 0)).collect()
    }

    pub fn next(&self, state: &[f64], symbol: usize) -> impl Iterator<Item = f64> {
        self.rows().skip(symbol * self.units).take(self.units).map(|row| squash(weighed(row, state)))
    }

    fn scores(&self, state: &[f64]) -> Vec<f64> {
        self.rows().skip(self.symbols * self.units).map(|row| weighed(row, state)).collect()
    }

    pub fn class_at(&self, state: &[f64]) -> usize {
        heaviest(&self.scores(state)) as usize
    }

    /// The class that it gives each string, as far as the effort goes.
    pub fn labels(&self, samples: &[Sample], effort: &Effort) -> Vec<usize> {
        samples
            .chunks(64)
            .take_while(|_| effort.goes_on())
            .flatten()
            .map(|it| self.classify(&it.string))
            .collect()
    }

    fn classify(&self, string: &[usize]) -> usize {
        let (mut state, mut next) = (self.start(), Vec::new());
        for &symbol in string {
            next.extend(self.next(&state, symbol));
            std::mem::swap(&mut state, &mut next);
            next.clear();
        }
        self.class_at(&state)
    }

    /// Back-propagation through time. The states are shaken, so that only well separated ones survive.
    pub fn add_gradient(&self, sample: &Sample, gradient: &mut [f64], random: &mut Rng) {
        let (units, width) = (self.units, self.units + 1);
        let (mut states, mut outputs) = (self.start(), Vec::with_capacity(sample.string.len() * units));
        for (at, &symbol) in sample.string.iter().enumerate() {
            outputs.extend(self.next(&states[at * units..], symbol));
            states.extend(
                outputs[at * units..].iter().map(|output| output + NOISE * (2.0 * random.f64() - 1.0)),
            );
        }
        let mut errors = self.scores(&states[outputs.len()..]);
        let top = errors[heaviest(&errors) as usize];
        errors.iter_mut().for_each(|score| *score = libm::exp(*score - top));
        let total: f64 = errors.iter().sum();
        errors.iter_mut().for_each(|odds| *odds /= total);
        errors[sample.class] -= 1.0;

        let (mut layer, mut earlier) = (self.symbols, Vec::new());
        for at in (0..=sample.string.len()).rev() {
            let (state, first) = (&states[at * units..][..units], layer * units * width);
            earlier.clear();
            earlier.resize(units, 0.0);
            let rows = self.weights[first..].chunks(width).zip(gradient[first..].chunks_mut(width));
            for ((row, slopes), error) in rows.zip(&errors) {
                slopes[0] += error;
                for unit in 0..units {
                    slopes[unit + 1] += error * state[unit];
                    earlier[unit] += error * row[unit + 1];
                }
            }
            let Some(before) = at.checked_sub(1) else { break };
            for (error, output) in earlier.iter_mut().zip(&outputs[before * units..]) {
                let flatness = (1.0 - output * output).max(0.0);
                *error = (*error * flatness * flatness.sqrt()).clamp(-1e6, 1e6);
            }
            std::mem::swap(&mut errors, &mut earlier);
            layer = sample.string[before];
        }
    }
}
