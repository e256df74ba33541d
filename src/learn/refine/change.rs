//! What it costs to depart from the given theory, and what it gains.

use crate::learn::table::Rows;
use crate::learn::theory::rules::{Cases, Literal, Rule, Theory, Truth};

/// About how many bits it takes to name a rule or one of its conditions, and to make a count of some.
const PLACE_BITS: f64 = 4.0;
pub const COUNT_BITS: f64 = 4.0;
/// Many changes come to the same, so their bits overstate them. C4.5 and RIPPER halve them too.
const REDUNDANCY: f64 = 0.5;
/// What a wrong row costs on top of 1 for each further assumption that it needs.
const DISTANCE: f64 = 0.125;

/// The theory as it was given, and the rows that it is to fit.
pub struct Given<'a> {
    pub theory: &'a Theory,
    pub cases: &'a Cases,
}

/// A concept, and the position of one of its rules.
pub type Slot = (usize, usize);

impl Given<'_> {
    pub fn rule(&self, (concept, at): Slot) -> Option<&Rule> {
        self.theory.concepts[concept].get(at)
    }

    /// Of a rule in this slot that has these conditions.
    pub fn bits_of(&self, slot: Slot, literals: &[Literal]) -> f64 {
        let old = self.rule(slot).map_or(&[][..], |rule| &rule.all);
        let dropped = old.iter().filter(|it| !literals.contains(it)).count() as f64;
        let added = literals.iter().filter(|it| !old.contains(it)).count() as f64;
        // One bit for each condition tells which are dropped, however many those are.
        (dropped * PLACE_BITS).min(old.len() as f64 + PLACE_BITS)
            + added * (PLACE_BITS + libm::log2(self.cases.offered.len() as f64 + 1.0))
            + if self.rule(slot).is_none() { PLACE_BITS } else { 0.0 }
    }

    pub fn bits(&self, slot: Slot, rule: &Rule) -> f64 {
        match rule.is_never() {
            true => self.rule(slot).map_or(0.0, |_| 2.0 * PLACE_BITS),
            false => {
                self.bits_of(slot, &Vec::from_iter(rule.literals())) + COUNT_BITS * rule.counts.len() as f64
            }
        }
    }

    pub fn all_bits(&self, theory: &Theory) -> f64 {
        slots(theory).map(|slot| self.bits(slot, &theory.concepts[slot.0][slot.1])).sum()
    }

    /// The bits that tell the changes, and the rows that are still wrong. The least is the likeliest theory.
    pub fn description_length(&self, theory: &Theory) -> f64 {
        let (rows, wrong) = (self.cases.len() as f64, theory.mistakes(self.cases) as f64);
        let wrong = wrong.min(rows / 2.0);
        let ways = libm::lgamma(rows + 1.0) - libm::lgamma(wrong + 1.0) - libm::lgamma(rows - wrong + 1.0);
        let exceptions = if wrong > 0.0 { PLACE_BITS + libm::log2(rows) } else { 0.0 };
        REDUNDANCY * self.all_bits(theory) + ways / std::f64::consts::LN_2 + exceptions
    }
}

pub fn slots(theory: &Theory) -> impl Iterator<Item = Slot> + use<> {
    let sizes: Vec<usize> = theory.concepts.iter().map(Vec::len).collect();
    sizes.into_iter().enumerate().flat_map(|(concept, rules)| (0..rules).map(move |at| (concept, at)))
}

/// Abduction: how many conditions would have to be assumed, for each concept to hold on each row.
pub struct Assumptions<'a> {
    theory: &'a Theory,
    pub truth: Truth<'a>,
    /// For each rule, those that are features.
    own: Vec<Vec<Vec<u8>>>,
    concepts: Vec<Vec<u8>>,
}

impl<'a> Assumptions<'a> {
    /// The theory has no counts.
    pub fn new(theory: &'a Theory, cases: &'a Cases) -> Assumptions<'a> {
        let truth = theory.truth(cases);
        let lacking = |rule: &Rule| {
            let mut lacks = vec![if rule.is_never() { u8::MAX } else { 0 }; cases.len()];
            for &literal in rule.all.iter().filter(|it| it.concept().is_none()) {
                let failing = (0..cases.len()).filter(|&row| !truth.holds(literal, row));
                failing.for_each(|row| lacks[row] = lacks[row].saturating_add(1));
            }
            lacks
        };
        let own = theory.concepts.iter().map(|rules| rules.iter().map(lacking).collect()).collect();
        let mut assumptions = Assumptions { theory, truth, own, concepts: Vec::new() };
        assumptions.concepts = assumptions.completed(Vec::new());
        assumptions
    }

    /// From those of the first concepts, those of all.
    fn completed(&self, mut concepts: Vec<Vec<u8>>) -> Vec<Vec<u8>> {
        for (rules, own) in self.theory.concepts.iter().zip(&self.own).skip(concepts.len()) {
            // A concept without rules lacks one.
            let start = if rules.iter().all(Rule::is_never) { 1 } else { u8::MAX };
            let mut least = vec![start; self.truth.cases.len()];
            for (rule, own) in rules.iter().zip(own) {
                let mut lacks = own.clone();
                for (read, literal) in rule.all.iter().filter_map(|it| Some((it.concept()?, it))) {
                    for (lacks, &more) in lacks.iter_mut().zip(&concepts[read]) {
                        *lacks =
                            lacks.saturating_add(if literal.is_negated { u8::from(more == 0) } else { more });
                    }
                }
                least.iter_mut().zip(lacks).for_each(|(least, lacks)| *least = lacks.min(*least));
            }
            concepts.push(least);
        }
        concepts
    }

    /// A wrong row costs more the further it is from being right, so that one of two repairs counts for something.
    fn losses(&self, concepts: &[Vec<u8>]) -> impl Iterator<Item = f64> {
        self.truth.cases.labels.iter().enumerate().map(move |(row, &label)| {
            let (mut least, mut in_the_way) = (u8::MAX, 0u8);
            for &(stage, class) in &self.theory.stages {
                match class == label {
                    true => least = least.min(concepts[stage][row].saturating_add(in_the_way)),
                    false => in_the_way = in_the_way.saturating_add(u8::from(concepts[stage][row] == 0)),
                }
            }
            let distance = if label == self.theory.default { least.min(in_the_way) } else { least };
            if distance == 0 { 0.0 } else { 1.0 + DISTANCE * f64::from(distance - 1) }
        })
    }

    pub fn loss(&self) -> f64 {
        self.losses(&self.concepts).sum()
    }

    /// What each row gains if the concept holds on it, rather than not.
    pub fn stakes(&self, concept: usize) -> Vec<f64> {
        let [on, off] = [|_| 0, |lacks: u8| lacks.max(1)].map(|forced| {
            let mut concepts = self.concepts[..=concept].to_vec();
            concepts[concept].iter_mut().for_each(|lacks| *lacks = forced(*lacks));
            self.completed(concepts)
        });
        self.losses(&off).zip(self.losses(&on)).map(|(off, on)| off - on).collect()
    }
}

/// The rows that the other rules of a slot's concept take.
pub fn taken_by_others(theory: &Theory, (concept, at): Slot, truth: &Truth) -> Rows {
    truth.any(theory.concepts[concept].iter().enumerate().filter(|it| it.0 != at).map(|it| it.1))
}
