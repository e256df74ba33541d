//! Towell and Shavlik's N-of-M: a unit's links, read as counts.
//!
//! The links are put in a heavy and a light cluster, and the weakest are left out. Within a cluster they count as
//! equal, so only the number that hold matters. The clusters' ends and thresholds are those that gain the most.

use super::rules::{Literal, Rule, Truth};

/// No more links of a unit are read.
pub const MOST_LINKS: usize = 28;

pub struct Counting<'a> {
    /// The heaviest first.
    pub links: &'a [Literal],
    /// What it gains to fire on each row.
    pub stakes: &'a [f64],
    /// What it costs to mention these links, and what a count costs on top.
    pub cost: &'a dyn Fn(&[Literal]) -> f64,
    pub count_cost: f64,
}

/// The stakes of the rows, by how many heavy and how many light links hold.
struct Grid {
    width: usize,
    cells: Vec<f64>,
}

impl Counting<'_> {
    /// Up to `most` rules over the same two clusters, and what they gain in all.
    pub fn rules(&self, most: usize, truth: &Truth) -> (Vec<Rule>, f64) {
        let links = &self.links[..self.links.len().min(MOST_LINKS)];
        let held = |row: usize| (0..links.len()).map(|at| u32::from(truth.holds(links[at], row)) << at).sum();
        let rows: Vec<(u32, f64)> = self
            .stakes
            .iter()
            .enumerate()
            .filter(|it| *it.1 != 0.0)
            .map(|(row, &stake)| (held(row), stake))
            .collect();
        let mut best = (Vec::new(), f64::NEG_INFINITY);
        for end in 0..=links.len() {
            for split in 0..end.max(1) {
                let (heavy, light) = links[..end].split_at(split);
                let width = light.len() + 1;
                let mut grid = Grid { width, cells: vec![0.0; (split + 1) * width] };
                for &(held, stake) in &rows {
                    let among = |first: usize| (held & ((1 << first) - 1)).count_ones() as usize;
                    grid.cells[among(split) * width + among(end) - among(split)] += stake;
                }
                let costs = [[&[][..], light], [heavy, &links[..end]]].map(|used| used.map(self.cost));
                let cost = |heavies: usize, lights: usize| {
                    let counts =
                        [(heavies, heavy), (lights, light)].map(|(n, of)| u8::from(0 < n && n < of.len()));
                    costs[heavies.min(1)][lights.min(1)] + self.count_cost * f64::from(counts[0] + counts[1])
                };
                let (mut rules, mut total) = (Vec::new(), 0.0);
                while rules.len() < most {
                    let (heavies, lights, gain) = grid.take_corner(cost);
                    if gain <= 0.0 && !rules.is_empty() {
                        break;
                    }
                    let mut rule = Rule::default();
                    rule.require(heavies, heavy);
                    rule.require(lights, light);
                    rules.push(rule);
                    total += gain;
                }
                if total > best.1 {
                    best = (rules, total);
                }
            }
        }
        best
    }
}

impl Grid {
    /// Finds the two thresholds from which the cells gain the most, and empties those cells.
    fn take_corner(&mut self, cost: impl Fn(usize, usize) -> f64) -> (usize, usize, f64) {
        let (mut best, mut beyond) = ((0, 0, f64::NEG_INFINITY), vec![0.0; self.width]);
        for (heavies, cells) in self.cells.chunks(self.width).enumerate().rev() {
            let mut sum = 0.0;
            for lights in (0..self.width).rev() {
                beyond[lights] += cells[lights];
                sum += beyond[lights];
                let gain = sum - cost(heavies, lights);
                if gain > best.2 {
                    best = (heavies, lights, gain);
                }
            }
        }
        self.cells.chunks_mut(self.width).skip(best.0).for_each(|cells| cells[best.1..].fill(0.0));
        best
    }
}
