//! Rules from a network's weights, a unit at a time.
//!
//! A hidden unit is cut where that best tells the network's classes, and its weights are read as rules. Units are
//! added while they tell more. The output layer is then a function of a few truths, which AQ writes as rules.

mod cells;
mod kt;
mod ladder;

use super::effort::Effort;
use super::network::Network;
use super::network::layers::logistic;
use super::options::{Method, Options};
use super::rule::{Condition, Size};
use super::table::{Attribute, Rows, Scale, Table};
use super::theory::counting::Counting;
use super::theory::features::{Features, Head};
use super::theory::rules::{Atom, Literal, Rule, Theory, Truth};
use crate::error::Result;
use crate::value::Value;
use cells::Cells;
use ladder::Firing;

/// Of more rows, a sample of this size is used.
const MOST_ROWS: usize = 4_000;
const MOST_UNITS: usize = 16;
/// So many units are read in vain, one after the other, before the search ends.
const TRIES: usize = 3;
pub const SIZE: Size = Size { rules: usize::MAX, conditions: 6 };

#[derive(Clone, Copy)]
pub enum Reader {
    Kt,
    NOfM,
}

#[derive(Default)]
pub struct Extraction {
    /// Its first concepts follow hidden units.
    pub theory: Theory,
    pub features: Features,
    units: Vec<Followed>,
}

/// The hidden unit that a concept follows.
pub struct Followed {
    pub unit: usize,
    /// The concept is to hold where the unit's level is above this, or below.
    pub level: f64,
    pub is_above: bool,
    /// For each rule, whether the weights make that so. Empty if the method does not tell.
    pub certain: Vec<bool>,
}

/// The rules of one unit.
#[derive(Default)]
struct Reading {
    rules: Vec<Rule>,
    certain: Vec<bool>,
    /// The rows that they get wrong, and the price of their conditions.
    cost: f64,
}

/// How many rows a condition must put right.
fn price(rows: usize) -> f64 {
    (rows as f64 / 1000.0).clamp(0.05, 2.0)
}

impl Reader {
    fn read(self, firing: &Firing, size: Size, features: &mut Features, effort: &Effort) -> Reading {
        let Reader::NOfM = self else { return kt::read(firing, size.conditions, features, effort) };
        // A heavier number gets more thresholds, so that all links weigh about the same.
        let ladders = firing.ladders(|share| ((4.0 * share).round() as usize).max(1), features);
        let mut rungs: Vec<_> =
            ladders.iter().flat_map(|it| &it.rungs).filter(|rung| rung.step > 0.0).collect();
        rungs.sort_by(|a, b| b.step.total_cmp(&a.step));
        let links: Vec<_> = rungs.iter().map(|rung| Literal::of(Atom::Feature(rung.feature))).collect();
        let (fires, price) = (firing.rows(), price(firing.sums.len()));
        let stakes: Vec<f64> =
            (0..fires.len()).map(|row| if fires.contains(row) { 1.0 } else { -1.0 }).collect();
        let counting = Counting {
            links: &links,
            stakes: &stakes,
            cost: &|it| price * it.len() as f64,
            count_cost: price,
        };
        let (rules, gain) = counting.rules(4, &Truth { cases: &features.cases, concepts: Vec::new() });
        Reading { rules, certain: Vec::new(), cost: fires.count_ones(..) as f64 - gain }
    }
}

impl Extraction {
    /// The table has the network's columns, in its order. If the effort is stopped, these are the rules so far.
    pub fn new(
        network: &Network,
        table: &Table,
        reader: Reader,
        size: Size,
        effort: &Effort,
    ) -> Result<Extraction> {
        let table = &table.with_rows(&super::refine::sample(Vec::from_iter(0..table.len()), MOST_ROWS));
        let mut found = Extraction::default();
        found.features.cases.labels =
            network.run(table, effort).into_iter().map(Option::unwrap_or_default).collect();
        let (labels, sums) = (found.features.cases.labels.clone(), network.hidden_sums(table));
        let mut cells = Cells::new(&labels, network.classes.len());
        let mut truths = Vec::new();
        while truths.len() < MOST_UNITS && effort.goes_on() {
            let mut cuts: Vec<_> = sums
                .iter()
                .enumerate()
                .filter_map(|(unit, sums)| Some((cells.best_cut(sums)?, unit)))
                .collect();
            cuts.sort_by(|a, b| b.0.0.total_cmp(&a.0.0));
            let enough = cells.purity() + 3.0 * price(table.len());
            let next = cuts.into_iter().take(TRIES).filter(|((purity, _), _)| *purity > enough).find_map(
                |((_, cut), unit)| {
                    let [above, below] = [1.0, -1.0].map(|sign| {
                        let firing = Firing { network, table, unit, cut, sign, sums: &sums[unit] };
                        reader.read(&firing, size, &mut found.features, effort)
                    });
                    let is_above = above.cost <= below.cost;
                    let Reading { rules, certain, .. } = if is_above { above } else { below };
                    let rows = Truth { cases: &found.features.cases, concepts: Vec::new() }.any(&rules);
                    let (finer, followed) =
                        (cells.split(&rows), Followed { unit, level: logistic(cut), is_above, certain });
                    (finer.purity() > enough).then_some((finer, rows, rules, followed))
                },
            );
            let Some((finer, rows, rules, followed)) = next else { break };
            cells = finer;
            truths.push(rows);
            found.theory.concepts.push(rules);
            found.units.push(followed);
            effort.advance(1.0 / MOST_UNITS as f32);
        }
        found.decide(&truths, &network.classes, size, effort)?;
        Ok(found)
    }

    /// Adds the rules that give the classes.
    fn decide(&mut self, truths: &[Rows], classes: &[Value], size: Size, effort: &Effort) -> Result<()> {
        let attribute = |rows: &Rows| Attribute {
            name: Default::default(),
            scale: Scale::Nominal,
            values: [Value::Null, false.into(), true.into()].into(),
            codes: (0..rows.len()).map(|row| 1 + u32::from(rows.contains(row))).collect(),
        };
        let table = Table {
            attributes: truths.iter().map(attribute).collect(),
            classes: classes.to_vec(),
            costs: vec![1.0; classes.len()],
            labels: self.features.cases.labels.clone(),
        };
        self.theory.default = table.majority(0..table.len());
        for rule in super::learn(&table, &Options { size, ..Options::of(Method::Aq) }, effort)?.into_rules() {
            let literal = |it: &Condition| {
                let [on_false, on_true] =
                    [1, 2].map(|code| it.test.passes(code, &table.attributes[it.attribute]));
                (on_false != on_true)
                    .then_some(Literal { atom: Atom::Concept(it.attribute), is_negated: on_false })
            };
            let all: Vec<Literal> = rule.conditions.iter().filter_map(literal).collect();
            if all.is_empty() {
                self.theory.default = rule.class;
                break;
            }
            self.theory.stages.push((self.theory.concepts.len(), rule.class));
            self.theory.concepts.push(vec![Rule::of(all)]);
        }
        self.theory.prune();
        Ok(())
    }

    /// The concepts that the classes rest on, each with its position.
    pub fn followed(&self) -> impl Iterator<Item = (usize, &Followed)> {
        self.units
            .iter()
            .enumerate()
            .filter(|&(at, _)| self.theory.concepts[at].iter().any(|rule| !rule.is_never()))
    }

    /// The last `else` included.
    pub fn rule_count(&self) -> usize {
        1 + self.theory.concepts.iter().flatten().filter(|rule| !rule.is_never()).count()
    }

    /// `unit(Row, 1)` and so on.
    pub fn heads(&self) -> Vec<Head> {
        (1..=self.units.len() as u32)
            .map(|at| Head { relation: "unit".into(), constants: vec![at.into()] })
            .collect()
    }
}
