//! A theory as a network: a logistic unit for each rule, and a soft `or` of them for each concept.
//!
//! A unit's sum is its bias, less the weight of each link whose condition fails. The theory's conditions start
//! with a weight that outweighs the bias. Every other condition starts at 0, where it costs no time: it gets a
//! link once its gradient outweighs the cost of change.

use super::change::{Given, Slot, slots};
use crate::learn::effort::Effort;
use crate::learn::network::{adam::Adam, layers::logistic};
use crate::learn::theory::rules::{Atom, Literal, Theory};

/// The weight of a condition of the theory.
const STRENGTH: f64 = 5.0;
const RATE: f64 = 0.6;
const ROUNDS: usize = 12;
const STEPS: usize = 20;
/// In a round, a unit gains no more links.
const MOST_RECRUITED: usize = 2;
/// It keeps quotients finite.
const TINY: f64 = 1e-12;

pub struct Unit {
    pub slot: Slot,
    pub bias: Weight,
    pub links: Vec<(Literal, Weight)>,
    /// On each row.
    pub levels: Vec<f64>,
    /// The slope of the loss by the unit's sum, on each row.
    errors: Vec<f64>,
}

#[derive(Clone, Copy)]
pub struct Weight {
    pub now: f64,
    start: f64,
}

pub struct Units<'a> {
    given: &'a Given<'a>,
    /// In the order of their slots.
    pub units: Vec<Unit>,
    /// The level of each concept on each row.
    concepts: Vec<Vec<f64>>,
}

impl<'a> Units<'a> {
    /// `theory` is the given one, with any spare slots.
    pub fn new(theory: &Theory, given: &'a Given<'a>) -> Units<'a> {
        let (zero, weight) = (vec![0.0; given.cases.len()], |start| Weight { now: start, start });
        let unit = |slot: Slot| {
            let rule = &theory.concepts[slot.0][slot.1];
            Unit {
                slot,
                bias: weight(if rule.is_never() { -STRENGTH / 2.0 } else { STRENGTH / 2.0 }),
                links: rule.all.iter().map(|&literal| (literal, weight(STRENGTH))).collect(),
                levels: zero.clone(),
                errors: zero.clone(),
            }
        };
        Units {
            given,
            units: slots(theory).map(unit).collect(),
            concepts: vec![zero.clone(); theory.concepts.len()],
        }
    }

    /// Lowers the cross-entropy of the labels, plus a cost for the distance of each weight from its start.
    pub fn train(&mut self, restraint: f64, effort: &Effort) {
        for round in 0..ROUNDS {
            let mut optimizer = Adam::new(self.weights().count());
            for step in (0..STEPS).take_while(|_| effort.goes_on()) {
                self.forward();
                let mut gradient = self.backward();
                let mut values: Vec<f64> = self.weights().map(|weight| weight.now).collect();
                for (slope, weight) in gradient.iter_mut().zip(self.weights()) {
                    *slope = weight.restrained(*slope, restraint);
                }
                let rate = RATE * (1.0 - (round * STEPS + step) as f64 / (ROUNDS * STEPS) as f64);
                optimizer.step(&mut values, &mut gradient, rate);
                self.weights().zip(values).for_each(|(weight, value)| weight.move_to(value));
                self.units
                    .iter_mut()
                    .flat_map(|unit| &mut unit.links)
                    .for_each(|(_, it)| it.now = it.now.max(0.0));
            }
            self.recruit(restraint, effort);
            effort.advance(0.4 / ROUNDS as f32);
        }
        self.forward();
    }

    fn weights(&mut self) -> impl Iterator<Item = &mut Weight> {
        self.units
            .iter_mut()
            .flat_map(|unit| [&mut unit.bias].into_iter().chain(unit.links.iter_mut().map(|it| &mut it.1)))
    }

    /// Hands over each row on which a literal fails, and how far it does.
    fn failures(&self, literal: Literal, mut visit: impl FnMut(usize, f64)) {
        match (literal.atom, literal.is_negated) {
            (Atom::Feature(at), true) => self.given.cases.features[at].ones().for_each(|row| visit(row, 1.0)),
            (Atom::Feature(at), false) => {
                self.given.cases.features[at].zeroes().for_each(|row| visit(row, 1.0))
            }
            (Atom::Concept(at), is_negated) => {
                for (row, &level) in self.concepts[at].iter().enumerate() {
                    visit(row, if is_negated { level } else { 1.0 - level });
                }
            }
        }
    }

    fn forward(&mut self) {
        self.concepts.iter_mut().for_each(|levels| levels.fill(0.0));
        for at in 0..self.units.len() {
            let unit = &self.units[at];
            let mut levels = vec![unit.bias.now; unit.levels.len()];
            for (literal, weight) in &unit.links {
                self.failures(*literal, |row, failure| levels[row] -= weight.now * failure);
            }
            for (level, concept) in levels.iter_mut().zip(&mut self.concepts[unit.slot.0]) {
                *level = logistic(*level);
                *concept += (1.0 - *concept) * *level;
            }
            self.units[at].levels = levels;
        }
    }

    /// The gradient, in the order of the weights.
    fn backward(&mut self) -> Vec<f64> {
        let mut blame = self.stage_errors();
        for unit in self.units.iter_mut().rev() {
            let concept = unit.slot.0;
            for (row, error) in unit.errors.iter_mut().enumerate() {
                *error = blame[concept][row] * (1.0 - self.concepts[concept][row]) * unit.levels[row];
            }
            for (literal, weight) in &unit.links {
                let Some(read) = literal.concept() else { continue };
                let slope = if literal.is_negated { -weight.now } else { weight.now };
                blame[read].iter_mut().zip(&unit.errors).for_each(|(blame, error)| *blame += slope * error);
            }
        }
        let slopes = |unit: &Unit| -> Vec<f64> {
            [unit.errors.iter().sum()]
                .into_iter()
                .chain(unit.links.iter().map(|it| self.slope(unit, it.0)))
                .collect()
        };
        self.units.iter().flat_map(slopes).collect()
    }

    fn slope(&self, unit: &Unit, literal: Literal) -> f64 {
        let mut slope = 0.0;
        self.failures(literal, |row, failure| slope -= unit.errors[row] * failure);
        slope
    }

    /// The slope of the loss by each concept's level. Each stage passes the rows that it does not take to the next.
    fn stage_errors(&self) -> Vec<Vec<f64>> {
        let (Theory { stages, default, .. }, labels) = (self.given.theory, &self.given.cases.labels);
        let mut blame = vec![vec![0.0; labels.len()]; self.concepts.len()];
        for (row, label) in labels.iter().enumerate() {
            let mut chance = f64::from(u8::from(label == default));
            for &(stage, class) in stages.iter().rev() {
                blame[stage][row] = f64::from(u8::from(class == *label)) - chance;
                chance += self.concepts[stage][row] * blame[stage][row];
            }
            let mut reached = 1.0;
            for &(stage, _) in stages {
                blame[stage][row] *= -reached / (chance + TINY);
                reached *= 1.0 - self.concepts[stage][row];
            }
        }
        blame
    }

    /// Drops the new links that are back at 0, and adds those that would gain the most.
    fn recruit(&mut self, restraint: f64, effort: &Effort) {
        for at in (0..self.units.len()).take_while(|_| effort.goes_on()) {
            self.units[at].links.retain(|(_, weight)| weight.now > 0.0 || weight.start > 0.0);
            let unit = &self.units[at];
            let offered = self.given.theory.offered(unit.slot.0, self.given.cases).into_iter();
            let mut wanted: Vec<(Literal, f64)> = offered
                .filter(|literal| unit.links.iter().all(|(own, _)| own != literal))
                .map(|literal| (literal, self.slope(unit, literal)))
                .filter(|&(_, slope)| slope < -restraint)
                .collect();
            wanted.sort_by(|a, b| a.1.total_cmp(&b.1));
            let new =
                wanted.into_iter().take(MOST_RECRUITED).map(|it| (it.0, Weight { now: 0.0, start: 0.0 }));
            self.units[at].links.extend(new);
        }
    }
}

impl Weight {
    /// With the cost of its distance from the start. At the start, that takes up a slope that is no steeper.
    fn restrained(self, slope: f64, restraint: f64) -> f64 {
        if self.now == self.start {
            slope - slope.clamp(-restraint, restraint)
        } else {
            slope + restraint.copysign(self.now - self.start)
        }
    }

    /// A step across the start ends there.
    fn move_to(&mut self, value: f64) {
        self.now = if (self.now - self.start) * (value - self.start) < 0.0 { self.start } else { value };
    }
}
