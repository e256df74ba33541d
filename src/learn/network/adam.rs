//! Kingma and Ba's Adam: gradient descent in which each weight has its own size of step.

const MOMENTUM: f64 = 0.9;
const MEMORY: f64 = 0.999;
const FLOOR: f64 = 1e-8;

pub struct Adam {
    /// For each weight, the running means of its gradient and of the square of that.
    means: Vec<(f64, f64)>,
    /// How much of each mean is still its start at 0.
    start: (f64, f64),
}

impl Adam {
    pub fn new(weights: usize) -> Adam {
        Adam { means: vec![(0.0, 0.0); weights], start: (1.0, 1.0) }
    }

    /// Moves each weight by at most about `rate` against its gradient, and sets the gradient to 0.
    pub fn step(&mut self, weights: &mut [f64], gradient: &mut [f64], rate: f64) {
        self.start = (self.start.0 * MOMENTUM, self.start.1 * MEMORY);
        let rate = rate * (1.0 - self.start.1).sqrt() / (1.0 - self.start.0);
        for ((weight, slope), (mean, square)) in weights.iter_mut().zip(gradient).zip(&mut self.means) {
            *mean = MOMENTUM * *mean + (1.0 - MOMENTUM) * *slope;
            *square = MEMORY * *square + (1.0 - MEMORY) * *slope * *slope;
            *weight -= rate * *mean / (square.sqrt() + FLOOR);
            *slope = 0.0;
        }
    }
}
