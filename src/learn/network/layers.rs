//! One layer of logistic units and a score for each class, trained by backpropagation.

use super::adam::Adam;
use crate::learn::effort::Effort;
use crate::learn::table::{Class, heaviest};

/// A unit's sum counts as no less than this, so that `exp` cannot overflow in the stored rules.
pub const LEAST_SUM: f64 = -40.0;
const BATCH: usize = 32;
const RATE: f64 = 0.05;
/// Without `epochs`, a table is passed over this often, within these numbers of batches.
const EPOCHS: usize = 60;
const STEPS: (usize, usize) = (2_000, 40_000);
/// Weights are rounded to multiples of one over this.
const GRAIN: f64 = 1e4;

/// An input that is not 0: its position, and its level.
pub type Active = (usize, f64);

#[derive(Clone, Copy)]
pub struct Training {
    pub hidden: usize,
    pub epochs: Option<usize>,
    /// What the weights' sizes cost, beside the rows' mean loss.
    pub decay: Option<f64>,
    pub seed: u64,
    /// How large the first weights are.
    pub(super) boldness: f64,
}

impl Default for Training {
    fn default() -> Training {
        Training { hidden: 8, epochs: None, decay: None, seed: 1, boldness: 2.0 }
    }
}

/// The weights from some sources to some targets.
#[derive(Clone)]
pub struct Layer {
    pub targets: usize,
    /// The targets' biases, and then their weights from each source in turn.
    pub weights: Vec<f64>,
}

#[derive(Clone)]
pub struct Layers {
    pub hidden: Layer,
    pub output: Layer,
}

pub fn logistic(sum: f64) -> f64 {
    1.0 / (1.0 + libm::exp(-sum.max(LEAST_SUM)))
}

impl Layer {
    pub fn zero(sources: usize, targets: usize) -> Layer {
        Layer { targets, weights: vec![0.0; (sources + 1) * targets] }
    }

    pub fn biases(&self) -> &[f64] {
        &self.weights[..self.targets]
    }

    /// The weights from a source.
    pub fn from(&self, source: usize) -> &[f64] {
        &self.weights[(source + 1) * self.targets..][..self.targets]
    }

    pub fn sums(&self, sources: impl Iterator<Item = Active>, sums: &mut Vec<f64>) {
        sums.clear();
        sums.extend_from_slice(self.biases());
        sources.for_each(|(source, level)| add(sums, self.from(source), level));
    }

    /// As a gradient, takes in the targets' errors for one row.
    fn blame(&mut self, sources: impl Iterator<Item = Active>, errors: &[f64]) {
        add(&mut self.weights, errors, 1.0);
        for (source, level) in sources {
            add(&mut self.weights[(source + 1) * self.targets..], errors, level);
        }
    }
}

fn add(sums: &mut [f64], weights: &[f64], level: f64) {
    for (sum, weight) in sums.iter_mut().zip(weights) {
        *sum += weight * level;
    }
}

/// The levels of the hidden units and the scores of the classes, for one row.
#[derive(Default)]
pub struct Activity {
    pub hidden: Vec<f64>,
    pub scores: Vec<f64>,
}

impl Activity {
    pub fn class(&self) -> Class {
        heaviest(&self.scores)
    }

    fn levels(&self) -> impl Iterator<Item = Active> {
        self.hidden.iter().copied().enumerate()
    }
}

impl Layers {
    pub fn run(&self, inputs: impl Iterator<Item = Active>, activity: &mut Activity) {
        self.hidden.sums(inputs, &mut activity.hidden);
        activity.hidden.iter_mut().for_each(|level| *level = logistic(*level));
        self.output.sums(activity.hidden.iter().copied().enumerate(), &mut activity.scores);
    }

    /// Lowers the cross-entropy of `labels`. A mistake on a row of each class has its cost. This is a `share` of the effort.
    pub fn train<Row: Iterator<Item = Active>>(
        (width, row): (usize, impl Fn(usize) -> Row),
        (labels, costs): (&[Class], &[f32]),
        (training, decay): (Training, f64),
        (effort, share): (&Effort, f32),
    ) -> Layers {
        let zero = Layers {
            hidden: Layer::zero(width, training.hidden),
            output: Layer::zero(training.hidden, costs.len()),
        };
        let (mut layers, mut gradient) = (zero.clone(), zero);
        let mut random = fastrand::Rng::with_seed(training.seed);
        let reach = training.boldness / (row(0).count().max(1) as f64).sqrt();
        layers.hidden.weights.fill_with(|| reach * (2.0 * random.f64() - 1.0));
        layers.output.weights.fill_with(|| random.f64() - 0.5);
        let mut optimizers = [&layers.hidden, &layers.output].map(|layer| Adam::new(layer.weights.len()));

        let batches = labels.len().div_ceil(BATCH);
        let steps = training
            .epochs
            .map_or((EPOCHS.max(STEPS.0.div_ceil(batches)) * batches).min(STEPS.1), |it| it * batches);
        let (mut order, mut activity) = (Vec::from_iter(0..labels.len()), Activity::default());
        for step in (0..steps).take_while(|_| effort.goes_on()) {
            if step % batches == 0 {
                crate::learn::binned::shuffle(&mut order, &mut random);
            }
            let part = step % batches;
            let batch = &order[part * order.len() / batches..(part + 1) * order.len() / batches];
            for &at in batch {
                layers.run(row(at), &mut activity);
                let share = f64::from(costs[labels[at] as usize]) / batch.len() as f64;
                layers.propagate(&mut activity, labels[at], share, &mut gradient.output);
                gradient.hidden.blame(row(at), &activity.hidden);
            }
            // At full strength from the start, decay would flatten the units before they find an interaction.
            let done = step as f64 / steps as f64;
            let decay = decay * (3.0 * done).min(1.0);
            let pairs =
                [(&mut layers.hidden, &mut gradient.hidden), (&mut layers.output, &mut gradient.output)];
            for ((layer, gradient), optimizer) in pairs.into_iter().zip(&mut optimizers) {
                for (slope, weight) in gradient.weights.iter_mut().zip(&layer.weights).skip(layer.targets) {
                    *slope += decay * pull(*weight);
                }
                optimizer.step(&mut layer.weights, &mut gradient.weights, RATE * (1.0 - done));
            }
            effort.advance(share / steps as f32);
        }
        for weight in layers.hidden.weights.iter_mut().chain(&mut layers.output.weights) {
            *weight = (*weight * GRAIN).round() / GRAIN;
        }
        layers
    }

    /// Adds to the output layer's gradient, and leaves each unit's error in the place of its activity.
    fn propagate(&self, activity: &mut Activity, label: Class, share: f64, gradient: &mut Layer) {
        let top = activity.scores[activity.class() as usize];
        activity.scores.iter_mut().for_each(|score| *score = libm::exp(*score - top));
        let total: f64 = activity.scores.iter().sum();
        activity.scores.iter_mut().for_each(|score| *score *= share / total);
        activity.scores[label as usize] -= share;
        gradient.blame(activity.levels(), &activity.scores);
        for (unit, level) in activity.hidden.iter_mut().enumerate() {
            let errors = self.output.from(unit).iter().zip(&activity.scores);
            *level *= (1.0 - *level) * errors.map(|(weight, error)| weight * error).sum::<f64>();
        }
    }
}

/// The slope of a weight's cost. It is nearly that of its size, so idle weights end near 0, and rules can be read.
fn pull(weight: f64) -> f64 {
    weight / (weight.abs() + 0.05)
}
