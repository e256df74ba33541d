//! Fits weights, so that the right candidate of each question outscores its rivals: a softmax regression.

use crate::learn::binned::shuffle;
use crate::learn::effort::Effort;

/// Stopping this early is what keeps the weights of rare rules small.
const ROUNDS: u8 = 4;
/// Damps a weight's first updates.
const INERTIA: f32 = 3.0;

#[derive(Clone, Copy)]
pub struct Evidence {
    /// The weight that it is multiplied by.
    pub weight: u32,
    pub amount: f32,
}

/// The candidates of one question.
#[derive(Default)]
pub struct Contest {
    pub evidence: Vec<Evidence>,
    /// Where each candidate's evidence ends.
    pub ends: Vec<u32>,
    pub winner: usize,
}

impl Contest {
    fn candidates(&self) -> impl Iterator<Item = &[Evidence]> {
        let starts = [0].into_iter().chain(self.ends.iter().copied());
        starts.zip(&self.ends).map(|(start, &end)| &self.evidence[start as usize..end as usize])
    }
}

#[derive(Clone, Copy)]
pub struct Weight {
    pub value: f32,
    pub sign: Sign,
    /// How far one update moves it at most.
    pub rate: f32,
}

#[derive(Clone, Copy)]
pub enum Sign {
    For,
    Against,
    Either,
}

impl Weight {
    fn shift(&mut self, by: f32) {
        self.value = match self.sign {
            Sign::For => (self.value + by).max(0.0),
            Sign::Against => (self.value + by).min(0.0),
            Sign::Either => self.value + by,
        };
    }
}

/// By AdaGrad, one contest at a time.
pub fn fit(contests: &mut [Contest], weights: &mut [Weight], effort: &Effort) {
    let mut random = fastrand::Rng::with_seed(0);
    let (mut squares, mut slopes) = (vec![INERTIA; weights.len()], vec![0f32; weights.len()]);
    let mut touched = Vec::new();
    for round in 0..ROUNDS {
        let pace = 1.0 - f32::from(round) / f32::from(ROUNDS);
        shuffle(contests, &mut random);
        for contest in contests.iter().take_while(|_| effort.goes_on()) {
            for (at, (evidence, chance)) in contest.candidates().zip(chances(contest, weights)).enumerate() {
                let miss = f32::from(contest.winner == at) - chance;
                for &Evidence { weight, amount } in evidence {
                    let slope = &mut slopes[weight as usize];
                    touched.extend((*slope == 0.0).then_some(weight as usize));
                    *slope += miss * amount;
                }
            }
            for at in touched.drain(..) {
                let (slope, weight) = (std::mem::take(&mut slopes[at]), &mut weights[at]);
                squares[at] += slope * slope;
                weight.shift(pace * weight.rate * slope / squares[at].sqrt());
            }
        }
    }
}

fn chances(contest: &Contest, weights: &[Weight]) -> Vec<f32> {
    let worth = |evidence: &Evidence| weights[evidence.weight as usize].value * evidence.amount;
    let mut chances: Vec<f32> =
        contest.candidates().map(|evidence| evidence.iter().map(worth).sum()).collect();
    let top = chances.iter().copied().fold(f32::MIN, f32::max);
    chances.iter_mut().for_each(|score| *score = libm::expf(*score - top));
    let total: f32 = chances.iter().sum();
    chances.iter_mut().for_each(|odds| *odds /= total);
    chances
}
