//! Towell and Shavlik's KBANN: the theory becomes a network, which is trained and read back as N-of-M rules.

use super::change::{COUNT_BITS, Given, taken_by_others};
use super::units::{Unit, Units};
use crate::learn::effort::Effort;
use crate::learn::table::{Rows, all_rows};
use crate::learn::theory::counting::Counting;
use crate::learn::theory::rules::{Cases, Count, Literal, Rule, Theory, Truth};

/// For 100 rows: what it costs to move a weight by 1, and what a bit of change costs in the rules that are read.
const RESTRAINTS: [f64; 2] = [0.4, 0.12];
const PRICES: [f64; 2] = [0.15, 0.05];
/// While thresholds are fitted to the labels, this is what it counts to follow a unit on a row.
const LOYALTY: f64 = 0.1;
/// A lighter link is not read.
const LEAST_WEIGHT: f64 = 0.1;
const MOST_SPELT_OUT: usize = 3;
const MOST_PASSES: usize = 4;

/// How much change is right depends on the noise, so several are tried, and the shortest description wins.
pub fn refine(given: &Given, effort: &Effort) -> Theory {
    let mut start = given.theory.clone();
    // A spare unit may become a rule that the theory lacks.
    given.theory.stages.iter().for_each(|&(stage, _)| start.concepts[stage].push(Rule::never()));
    let scale = (given.cases.len() as f64 / 100.0).sqrt();
    let mut best = (given.theory.clone(), given.description_length(given.theory));
    for restraint in RESTRAINTS {
        let mut network = Units::new(&start, given);
        network.train(restraint * scale, effort);
        for price in PRICES {
            let theory = read_back(&network, start.clone(), price * scale, given, effort);
            let length = given.description_length(&theory);
            if length < best.1 {
                best = (theory, length);
            }
            effort.advance(0.05);
        }
    }
    best.0.concepts.iter_mut().for_each(spell_out);
    best.0
}

/// "1 of" a few conditions reads better as a rule for each.
fn spell_out(rules: &mut Vec<Rule>) {
    for at in 0..rules.len() {
        let Rule { all, counts } = &rules[at];
        let [Count { least: 1, literals }] = &counts[..] else { continue };
        if (1..=MOST_SPELT_OUT).contains(&literals.len()) {
            let mut each: Vec<Rule> =
                literals.iter().map(|&it| Rule::of([&all[..], &[it]].concat())).collect();
            rules[at] = each.remove(0);
            rules.extend(each);
        }
    }
}

/// Each unit is first read alone, to follow its levels. Then the thresholds are set again, to fit the labels.
fn read_back(network: &Units, mut theory: Theory, price: f64, given: &Given, effort: &Effort) -> Theory {
    for pass in 0..MOST_PASSES {
        let before = theory.concepts.clone();
        for unit in network.units.iter().take_while(|_| effort.goes_on()) {
            let ((concept, at), truth) = (unit.slot, theory.truth(given.cases));
            let mut stakes: Vec<f64> = unit.levels.iter().map(|level| 2.0 * level - 1.0).collect();
            if pass > 0 {
                let [on, off] = [all_rows(stakes.len()), taken_by_others(&theory, unit.slot, &truth)]
                    .map(|rows| right_rows(&theory, concept, rows, given.cases));
                for (row, stake) in stakes.iter_mut().enumerate() {
                    *stake = LOYALTY * *stake + f64::from(i8::from(on[row]) - i8::from(off[row]));
                }
            }
            theory.concepts[concept][at] = read(unit, &stakes, price, given, &truth);
        }
        if pass > 0 && theory.concepts == before {
            break;
        }
    }
    theory
}

/// Which rows get their class, if the concept holds on just these.
fn right_rows(theory: &Theory, concept: usize, rows: Rows, cases: &Cases) -> Vec<bool> {
    let mut truth = Truth { cases, concepts: Vec::new() };
    for (at, rules) in theory.concepts.iter().enumerate() {
        truth.concepts.push(if at == concept { rows.clone() } else { truth.any(rules) });
    }
    theory.verdicts(&truth).iter().zip(&cases.labels).map(|(verdict, label)| verdict == label).collect()
}

/// The rule that gains the most: the given one, none, or one that counts the unit's heaviest links.
fn read(unit: &Unit, stakes: &[f64], price: f64, given: &Given, truth: &Truth) -> Rule {
    let mut links: Vec<_> = unit.links.iter().filter(|(_, weight)| weight.now >= LEAST_WEIGHT).collect();
    links.sort_by(|a, b| b.1.now.total_cmp(&a.1.now));
    let links: Vec<Literal> = links.into_iter().map(|it| it.0).collect();
    let cost = |literals: &[Literal]| price * given.bits_of(unit.slot, literals);
    let (counted, _) =
        Counting { links: &links, stakes, cost: &cost, count_cost: price * COUNT_BITS }.rules(1, truth);
    let worth = |rule: &Rule| {
        truth.rule(rule).ones().map(|row| stakes[row]).sum::<f64>() - price * given.bits(unit.slot, rule)
    };
    let candidates = counted.into_iter().chain([Rule::never()]).chain(given.rule(unit.slot).cloned());
    candidates.max_by(|a, b| worth(a).total_cmp(&worth(b))).unwrap_or_else(Rule::never)
}
