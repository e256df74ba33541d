//! One run of evolution. Formulas compete only with those of their own size, so short ones survive to breed.

use super::Plan;
use super::breed::Breeder;
use super::expression::{Constant, Sum, Term};
use super::fit::{Fitted, Points};
use crate::learn::effort::Effort;
use std::collections::{BTreeMap, HashSet};
use std::hash::BuildHasher;

/// How many formulas of each size survive.
const SURVIVORS: usize = 5;
/// Steps of fitting for a child.
const STEPS: usize = 5;
/// A run ends when this share of its generations in a row find nothing fitter; once it is exact, when this many do.
const PATIENCE: f64 = 0.4;
const PATIENCE_WHEN_EXACT: usize = 8;

struct Population<'a> {
    points: &'a Points,
    /// By size, the fittest first.
    niches: BTreeMap<usize, Vec<Fitted>>,
    /// Digests of the formulas that were tried.
    tried: HashSet<u64>,
}

/// The fittest formula of each size. The run reports `share` of the progress.
pub fn evolve(points: &Points, plan: &Plan, seed: u64, share: f32, effort: &Effort) -> Vec<Fitted> {
    let magnitude = |column: &Vec<f64>| column.iter().map(|x| x.abs()).sum::<f64>() / column.len() as f64;
    let magnitudes = points.columns.iter().map(magnitude).collect();
    let mut breeder =
        Breeder { random: fastrand::Rng::with_seed(seed), magnitudes, functions: &plan.functions };
    let mut population = Population { points, niches: BTreeMap::new(), tried: HashSet::new() };
    population.admit(Sum(vec![Term::of(Vec::new())]), plan);
    let (mut record, mut set_in) = (f64::MAX, 0);
    for generation in 0..plan.generations {
        let parents = population.parents();
        for _ in (0..plan.population).take_while(|_| effort.goes_on()) {
            let child = match breeder.below(10) {
                choice if choice == 0 || generation == 0 || parents.is_empty() => breeder.newborn(),
                choice => {
                    let mut child = parents[breeder.below(parents.len())].clone();
                    if choice <= 2 {
                        let donor = &parents[breeder.below(parents.len())];
                        breeder.cross(&mut child, donor);
                    } else {
                        (0..=breeder.below(3) / 2).for_each(|_| breeder.mutate(&mut child));
                    }
                    child
                }
            };
            population.admit(child, plan);
        }
        let fittest = population.leaders().min_by(|a, b| a.length.total_cmp(&b.length));
        let Some(fittest) = fittest.filter(|_| effort.goes_on()) else { break };
        if fittest.length < record - 1.0 {
            (record, set_in) = (fittest.length, generation);
        }
        effort.advance(share / plan.generations as f32);
        let patience = if points.is_exact(fittest) {
            PATIENCE_WHEN_EXACT
        } else {
            (PATIENCE * plan.generations as f64) as usize
        };
        if generation - set_in > patience {
            break;
        }
    }
    population.leaders().cloned().collect()
}

impl Population<'_> {
    fn leaders(&self) -> impl Iterator<Item = &Fitted> {
        self.niches.values().filter_map(|niche| niche.first())
    }

    /// A formula that is fitter than every shorter one counts several times. One far longer than the fittest does not breed.
    fn parents(&self) -> Vec<Sum> {
        let (mut parents, mut record, mut longest) = (Vec::new(), f64::MAX, usize::MAX);
        for (&size, niche) in &self.niches {
            for fitted in niche {
                let is_record = fitted.length < record;
                if is_record {
                    (record, longest) = (fitted.length, size + 10);
                }
                let chances = if is_record { 2 * SURVIVORS } else { usize::from(size <= longest) };
                parents.extend(std::iter::repeat_n(&fitted.formula, chances).cloned());
            }
        }
        parents
    }

    fn admit(&mut self, mut formula: Sum, plan: &Plan) {
        formula.tidy();
        formula.0.iter_mut().for_each(|term| term.coefficient = Constant::ONE);
        let digest = foldhash::quality::FixedState::default().hash_one(&formula);
        if formula.size() > plan.max_size || !self.tried.insert(digest) {
            return;
        }
        let Some(fitted) = self.points.fit(formula, STEPS) else { return };
        if self.keep(&fitted) {
            self.keep(&self.points.snapped(fitted, STEPS));
        }
    }

    /// Whether it survives. One that fits just as another does is that one, differently written.
    fn keep(&mut self, fitted: &Fitted) -> bool {
        let niche = self.niches.entry(fitted.size).or_default();
        let rank = niche.partition_point(|other| other.length <= fitted.length);
        let survives =
            rank < SURVIVORS && niche.iter().all(|other| (other.length - fitted.length).abs() > 0.01);
        if survives {
            niche.insert(rank, fitted.clone());
            niche.truncate(SURVIVORS);
        }
        survives
    }
}
