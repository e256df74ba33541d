//! Thrun's validity-interval analysis: does a network give a rule's class to every row that the rule could take?
//!
//! A region whose [bound] shows the class to lead is done with. Any other is halved, until one has a row that
//! refutes the rule.

mod bound;
mod region;

use super::effort::Effort;
use super::network::Network;
use super::network::encoding::Column;
use super::network::layers::Activity;
use super::table::{Attribute, NULL, Table};
use super::theory::features::{Feature, Selector};
use super::theory::written::Conditions;
use crate::value::Value;
use arcstr::ArcStr;
use bound::Intervals;
use region::{Piece, Region, Test, number};
use std::collections::{BTreeMap, BTreeSet};

pub const REGIONS: usize = 50_000;
/// A smaller lead may be rounding.
const LEAST_LEAD: f64 = 1e-6;

/// A rule that tests only cells.
pub struct Claim {
    pub class: Value,
    pub is_fallback: bool,
    pub alternatives: Vec<Conditions>,
}

pub enum Finding {
    Proved,
    /// No row can meet it.
    Vacuous,
    /// The network gives this other class to a row of the table.
    RefutedByRow(Value, usize),
    /// The same, to a row with these cells.
    RefutedByCells(Value, Vec<(ArcStr, Value)>),
    Undecided,
}

pub struct Analysis<'a> {
    network: &'a Network,
    claims: &'a [Claim],
    table: &'a Table,
    /// One for each attribute of the table. Those that the network does not read have no input.
    columns: Vec<Column>,
    /// For each, the values that it may hold beside any numbers.
    values: Vec<BTreeSet<Value>>,
}

/// The rows that a claim takes.
struct Scope<'a> {
    class: &'a Value,
    own: Vec<Vec<Test<'a>>>,
    /// Those of the rules that come before it.
    excluded: Vec<Vec<Test<'a>>>,
}

impl Claim {
    pub fn cells(&self) -> impl Iterator<Item = (&ArcStr, &Selector)> {
        self.alternatives.iter().flatten().filter_map(|(feature, _)| match feature {
            Feature::Cell(column, selector) => Some((column, selector)),
            Feature::Fact(_) => None,
        })
    }
}

impl<'a> Analysis<'a> {
    /// The table has just the columns that the network or the claims read.
    pub fn new(network: &'a Network, claims: &'a [Claim], table: &'a Table) -> Analysis<'a> {
        let column = |attribute: &Attribute| {
            let read = network.encoding.columns.iter().find(|column| column.name == attribute.name).cloned();
            read.unwrap_or(Column {
                name: attribute.name.clone(),
                first: 0,
                scaling: None,
                values: Vec::new(),
            })
        };
        let columns: Vec<Column> = table.attributes.iter().map(column).collect();
        let values = |(column, attribute): (&Column, &Attribute)| {
            let tests = claims.iter().flat_map(Claim::cells).filter(|(name, _)| **name == column.name);
            let named =
                tests.filter(|it| !matches!(it.1, Selector::Compare(..))).flat_map(|it| it.1.constants());
            let held = attribute.values.iter().skip(usize::from(!attribute.codes.contains(&NULL)));
            let values = column.values.iter().chain(held).chain(named);
            values.filter(|it| it.as_f64().is_none() || !has_any_number(column, attribute)).cloned().collect()
        };
        let values = columns.iter().zip(&table.attributes).map(values).collect();
        Analysis { network, claims, table, columns, values }
    }

    /// Looks at no more than `regions`.
    pub fn check(&self, claim: usize, regions: usize, effort: &Effort) -> Finding {
        let scope = self.scope(claim);
        for row in (0..self.table.len()).take_while(|_| effort.goes_on()) {
            let cell =
                |at: usize| &self.table.attributes[at].values[self.table.attributes[at].codes[row] as usize];
            if let Some(class) = self.other_class(&scope, cell) {
                return Finding::RefutedByRow(class, row);
            }
        }
        let class = self.network.classes.iter().position(|class| class == scope.class);
        // By the bound of the region that each came from, the lowest first. Each has still to lose the excluded
        // rows from some position on.
        let (mut pending, mut made) = (BTreeMap::new(), 0);
        let mut add = |pending: &mut BTreeMap<_, _>, lead: f64, parts: Vec<_>, next: usize| {
            for part in parts {
                made += 1;
                pending.insert(((lead * 1e9) as i64, made), (part, next));
            }
        };
        let whole = self.whole();
        add(&mut pending, 0.0, scope.own.iter().filter_map(|tests| whole.meeting(tests)).collect(), 0);
        let mut is_met = false;
        for _ in (0..=regions).take_while(|_| effort.goes_on()) {
            let Some((_, (region, next))) = pending.pop_first() else {
                return if is_met { Finding::Proved } else { Finding::Vacuous };
            };
            let intervals = Intervals::new(&self.network.layers, &self.columns, &region);
            let rivals = (0..self.network.classes.len()).filter(|&rival| Some(rival) != class);
            // A class that the network lacks is bounded against itself, and so it never leads.
            let bounds = rivals.map(|rival| intervals.bound(class.unwrap_or(rival), rival));
            let Some(bound) =
                bounds.min_by(|a, b| a.lead.total_cmp(&b.lead)).filter(|it| it.lead <= LEAST_LEAD)
            else {
                is_met = true;
                continue;
            };
            let cells: Vec<Value> = bound.corner.iter().map(|point| point.cell()).collect();
            if self.other_class(&scope, |at| &cells[at]).is_some() {
                return self.refutation(&scope, cells);
            }
            match (scope.excluded.get(next), bound.loosest) {
                (Some(tests), _) => add(&mut pending, bound.lead, region.without(tests), next + 1),
                (None, Some(at)) => add(&mut pending, bound.lead, region.halves(at, &self.columns[at]), next),
                // The network does the same on all of it, and the corner was right.
                (None, None) => is_met = true,
            }
        }
        Finding::Undecided
    }

    fn scope(&self, at: usize) -> Scope<'a> {
        let test = |(feature, is_negated): &'a (Feature, bool)| {
            let Feature::Cell(name, selector) = feature else { return None };
            Some((self.columns.iter().position(|column| column.name == *name)?, selector, !is_negated))
        };
        let tests =
            |claim: &'a Claim| claim.alternatives.iter().map(|all| all.iter().filter_map(test).collect());
        let claim = &self.claims[at];
        let before =
            self.claims.iter().enumerate().filter(|it| claim.is_fallback && (it.0 < at || !it.1.is_fallback));
        Scope {
            class: &claim.class,
            own: tests(claim).collect(),
            excluded: before.flat_map(|it| tests(it.1)).collect(),
        }
    }

    fn whole(&self) -> Region<'_> {
        let pieces = |at: usize| {
            let column = &self.columns[at];
            let numbers = has_any_number(column, &self.table.attributes[at])
                .then_some(Piece::Numbers(f64::MIN, f64::MAX));
            numbers
                .into_iter()
                .chain(self.values[at].iter().map(|it| Piece::Value(it, column.input(it))))
                .collect()
        };
        Region((0..self.columns.len()).map(pieces).collect())
    }

    /// The class that the network gives a row, if the claim takes the row and says otherwise.
    fn other_class<'v>(&self, scope: &Scope, cell: impl Fn(usize) -> &'v Value) -> Option<Value> {
        let passes =
            |tests: &Vec<Test>| tests.iter().all(|&(at, selector, holds)| selector.passes(cell(at)) == holds);
        (scope.own.iter().any(passes) && !scope.excluded.iter().any(passes)).then_some(())?;
        let mut activity = Activity::default();
        let inputs = self.columns.iter().enumerate().filter_map(|(at, column)| column.input(cell(at)));
        self.network.layers.run(inputs, &mut activity);
        Some(&self.network.classes[activity.class() as usize]).filter(|&class| class != scope.class).cloned()
    }

    /// From cells that refute the claim, with their numbers as round as they can be.
    fn refutation(&self, scope: &Scope, mut cells: Vec<Value>) -> Finding {
        for at in 0..cells.len() {
            let Some(exact) =
                cells[at].as_f64().filter(|_| self.columns[at].values.iter().all(|it| *it == Value::Null))
            else {
                continue;
            };
            let near = |places: i32| {
                let scale = libm::pow(10.0, places.into());
                [0.0, 1.0, -1.0].map(|step| number(((exact * scale).round() + step) / scale))
            };
            let refutes = |round: &Value| {
                *round != Value::Null
                    && self.other_class(scope, |it| if it == at { round } else { &cells[it] }).is_some()
            };
            cells[at] = (0..12).flat_map(near).find(refutes).unwrap_or_else(|| cells[at].clone());
        }
        self.other_class(scope, |at| &cells[at]).map_or(Finding::Undecided, |class| {
            Finding::RefutedByCells(
                class,
                self.columns.iter().map(|column| column.name.clone()).zip(cells).collect(),
            )
        })
    }
}

/// Numbers that the network takes as categories are just those that are known.
fn has_any_number(column: &Column, attribute: &Attribute) -> bool {
    column.scaling.is_some() || (column.values.is_empty() && attribute.is_ordered())
}
