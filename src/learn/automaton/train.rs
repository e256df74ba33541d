//! Trains several networks. A large one can learn the strings by heart, so the one that is kept is the one whose
//! automaton describes them most briefly.

use super::Sample;
use super::machine::Machine;
use super::recurrent::Recurrent;
use crate::learn::effort::Effort;
use crate::learn::network::adam::Adam;
use fastrand::Rng;

/// The units of each attempt.
const SIZES: [usize; 16] = [4, 6, 3, 8, 4, 5, 6, 12, 3, 4, 5, 8, 4, 6, 5, 16];
/// The search ends once this many attempts have found equally small automata that make no mistake.
const WITNESSES: usize = 3;
const MOST_ROUNDS: usize = 48;
const STEPS_A_ROUND: usize = 25;
const ROUNDS_A_CHECK: usize = 4;
const RATE: f64 = 0.04;
const BATCH: usize = 16;
/// How many strings of a batch are drawn from those that were wrong, as a class may be rare.
const RETRIES: usize = 2;
/// Training starts on this many of the shortest strings, and doubles them when it has learned them or run out of patience.
const FIRST_WINDOW: usize = 16;
const PATIENCE: usize = 6;

pub struct Training<'a> {
    /// The shortest first.
    pub samples: &'a [Sample],
    pub symbols: usize,
    pub classes: usize,
    pub units: Option<usize>,
    pub seed: u64,
    pub effort: &'a Effort<'a>,
}

/// The less, the better.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Faults {
    /// That of its automaton.
    length: usize,
    automaton_mistakes: usize,
    mistakes: usize,
}

impl Training<'_> {
    /// There is none if the effort is stopped at once.
    pub fn run(&self) -> Option<Recurrent> {
        let mut found: Vec<(Faults, Recurrent)> = Vec::new();
        let mut random = Rng::with_seed(self.seed);
        for size in SIZES {
            let network =
                Recurrent::random(self.units.unwrap_or(size), self.symbols, self.classes, &mut random);
            found.extend(self.attempt(network, &mut random));
            self.effort.advance(1.0 / SIZES.len() as f32);
            found.sort_by_key(|(faults, _)| *faults);
            if let (Some((best, _)), Some((witness, _))) = (found.first(), found.get(WITNESSES - 1))
                && (best.length, best.mistakes, 0) == (witness.length, 0, witness.automaton_mistakes)
            {
                break;
            }
        }
        found.into_iter().next().map(|(_, network)| network)
    }

    /// The network at its best.
    fn attempt(&self, mut network: Recurrent, random: &mut Rng) -> Option<(Faults, Recurrent)> {
        let (samples, mut best) = (self.samples, None);
        let (mut optimizer, mut gradient) =
            (Adam::new(network.weights.len()), vec![0.0; network.weights.len()]);
        let (mut window, mut wrong, mut waited) = (FIRST_WINDOW.min(samples.len()), Vec::new(), 0);
        for round in (1..=MOST_ROUNDS).take_while(|_| self.effort.goes_on()) {
            for _ in (0..STEPS_A_ROUND).take_while(|_| self.effort.goes_on()) {
                for turn in 0..BATCH {
                    let mut below = |end: usize| random.u32(..end as u32) as usize;
                    let at = if turn < RETRIES && !wrong.is_empty() {
                        wrong[below(wrong.len())]
                    } else {
                        below(window)
                    };
                    network.add_gradient(&samples[at], &mut gradient, random);
                }
                // A gradient through many steps may explode, so it is cut to length 1.
                let length = gradient.iter().map(|slope| slope * slope).sum::<f64>().sqrt();
                gradient.iter_mut().for_each(|slope| *slope /= length.max(BATCH as f64));
                optimizer.step(&mut network.weights, &mut gradient, RATE);
            }
            wrong = self.mistakes(&network, window);
            waited += 1;
            if 20 * wrong.len() <= window || waited == PATIENCE {
                (window, waited) = ((2 * window).min(samples.len()), 0);
            }
            if round % ROUNDS_A_CHECK == 0 {
                let mut rounded = network.clone();
                rounded.weights.iter_mut().for_each(|weight| *weight = (*weight * 1e3).round() / 1e3);
                let faults = self.faults(&rounded);
                let least = best.as_ref().map(|(least, _)| *least);
                if self.effort.goes_on() && least.is_none_or(|least| faults <= least) {
                    best = Some((faults, rounded));
                }
                if least == Some(faults) && faults.mistakes + faults.automaton_mistakes == 0 {
                    break;
                }
            }
        }
        best
    }

    /// Which of the first strings it gets wrong.
    fn mistakes(&self, network: &Recurrent, window: usize) -> Vec<usize> {
        let said = network.labels(&self.samples[..window], self.effort);
        (0..said.len()).filter(|&at| said[at] != self.samples[at].class).collect()
    }

    fn faults(&self, network: &Recurrent) -> Faults {
        let mistakes = self.mistakes(network, self.samples.len()).len();
        let Some(extraction) = Machine::extract(network, self.samples, self.effort) else {
            return Faults { length: usize::MAX, automaton_mistakes: self.samples.len(), mistakes };
        };
        let automaton_mistakes =
            extraction.machine.differences(self.samples, self.samples.iter().map(|it| it.class));
        Faults { length: extraction.machine.length(automaton_mistakes), automaton_mistakes, mistakes }
    }
}
