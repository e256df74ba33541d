//! Omlin and Giles's extraction: the network's states are cut into cells, and each cell that is reached is a state.

use super::Sample;
use super::recurrent::Recurrent;
use crate::learn::effort::Effort;
use indexmap::{IndexMap, IndexSet};

/// Each unit's range is cut into 2 intervals, then 3, and so on up to this many.
const MOST_INTERVALS: u8 = 10;
/// A finer cut is not followed past this many cells.
const MOST_CELLS: usize = 1_000;

/// A deterministic automaton that starts in state 0.
#[derive(Clone, Default)]
pub struct Machine {
    /// For each state, where each symbol leads.
    pub next: Vec<Vec<usize>>,
    pub classes: Vec<usize>,
}

pub struct Extraction {
    pub machine: Machine,
    pub intervals: u8,
    /// How many states it had before it was minimised.
    pub cells: usize,
}

impl Machine {
    /// The automaton that describes most briefly what the network says of these strings.
    pub fn extract(network: &Recurrent, samples: &[Sample], effort: &Effort) -> Option<Extraction> {
        let said: Vec<usize> = network.labels(samples, effort);
        let cuts = (2..=MOST_INTERVALS).map_while(|intervals| {
            let walked = Machine::of_cells(network, intervals, effort)?;
            Some(Extraction { machine: walked.minimised(effort), intervals, cells: walked.classes.len() })
        });
        cuts.min_by_key(|cut| cut.machine.length(cut.machine.differences(samples, said.iter().copied())))
    }

    /// On how many strings it gives another class than these.
    pub fn differences(&self, samples: &[Sample], classes: impl Iterator<Item = usize>) -> usize {
        samples.iter().zip(classes).filter(|(sample, class)| self.classify(&sample.string) != *class).count()
    }

    /// An exception costs more than a state, but less than the several that it takes to spell out one string.
    pub fn length(&self, exceptions: usize) -> usize {
        2 * self.classes.len() + 3 * exceptions
    }

    /// The first state that falls in a cell stands for all of it.
    fn of_cells(network: &Recurrent, intervals: u8, effort: &Effort) -> Option<Machine> {
        let cell = |state: &[f64]| -> Vec<u8> {
            state
                .iter()
                .map(|value| (((value + 1.0) / 2.0 * f64::from(intervals)) as u8).min(intervals - 1))
                .collect()
        };
        // The start is no output of the units, so it shares its cell with no other state.
        let mut cells =
            IndexMap::<_, _, foldhash::fast::RandomState>::from_iter([(Vec::new(), network.start())]);
        let mut machine = Machine { next: Vec::new(), classes: Vec::new() };
        while let Some((_, state)) = cells.get_index(machine.next.len()) {
            if cells.len() > MOST_CELLS || !effort.goes_on() {
                return None;
            }
            let state = state.clone();
            let follow = |symbol| {
                let next: Vec<f64> = network.next(&state, symbol).collect();
                let entry = cells.entry(cell(&next));
                let at = entry.index();
                entry.or_insert(next);
                at
            };
            machine.next.push((0..network.symbols).map(follow).collect());
            machine.classes.push(network.class_at(&state));
        }
        Some(machine)
    }

    fn classify(&self, string: &[usize]) -> usize {
        self.classes[string.iter().fold(0, |state, &symbol| self.next[state][symbol])]
    }

    /// Moore's algorithm. States keep the order of the least strings that reach them.
    fn minimised(&self, effort: &Effort) -> Machine {
        let (mut blocks, mut count) = (self.classes.clone(), 0);
        loop {
            let mut kinds = IndexSet::<_, foldhash::fast::RandomState>::default();
            let kind = |(state, next): (usize, &Vec<usize>)| {
                let leads_to: Vec<usize> = next.iter().map(|&to| blocks[to]).collect();
                kinds.insert_full((self.classes[state], blocks[state], leads_to)).0
            };
            blocks = self.next.iter().enumerate().map(kind).collect();
            if !effort.goes_on() {
                return self.clone();
            }
            if std::mem::replace(&mut count, kinds.len()) == count {
                let (classes, next) = kinds.into_iter().map(|(class, _, leads_to)| (class, leads_to)).unzip();
                return Machine { next, classes };
            }
        }
    }
}
