//! Kononenko and Bratko's information score.

use serde::Serialize;
use std::fmt;

/// How much a model's answers tell beyond the classes' prior probabilities.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct InformationScore {
    /// The mean over the rows. An answer that makes the right class less likely counts against.
    pub bits: f64,
    /// As a share of the entropy of the classes, unless that is 0.
    pub relative: Option<f64>,
}

impl InformationScore {
    /// `priors` has each class's. For each row, `answers` has the prior of its class and the model's probability.
    pub(crate) fn new(priors: &[f64], answers: impl ExactSizeIterator<Item = (f64, f64)>) -> Self {
        let rows = answers.len().max(1) as f64;
        let bits = |(prior, belief): (f64, f64)| match belief >= prior {
            true => libm::log2(belief / prior),
            false => libm::log2((1.0 - prior) / (1.0 - belief)),
        };
        // A class that was certain, or never seen, has no finite score.
        let bits = answers.map(bits).filter(|bits| bits.is_finite()).fold(0.0, |sum, bits| sum + bits) / rows;
        let entropy: f64 = priors.iter().filter(|&&p| p > 0.0).map(|&p| -p * libm::log2(p)).sum();
        InformationScore { bits, relative: (entropy > 0.0).then(|| bits / entropy) }
    }
}

impl fmt::Display for InformationScore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "information score {:.3} bits a row", self.bits)?;
        self.relative.iter().try_for_each(|share| write!(f, ", {:.1}% of the entropy", 100.0 * share))
    }
}
