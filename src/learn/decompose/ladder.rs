//! A hidden unit's links as conditions, each with what it adds to the unit's sum.

use crate::learn::network::Network;
use crate::learn::network::encoding::Column;
use crate::learn::table::{Attribute, Code, NULL, Rows, Table};
use crate::learn::theory::features::{Features, Selector, quantiles};
use crate::value::{Comparison, Value};

/// Of a nominal column, only so many of the greatest steps are taken.
const MOST_SETS: usize = 12;

/// That a hidden unit's sum is above a cut, or with a `sign` of -1, that it is below.
pub struct Firing<'a> {
    pub network: &'a Network,
    pub table: &'a Table,
    pub unit: usize,
    pub cut: f64,
    pub sign: f64,
    /// The unit's sum on each row.
    pub sums: &'a [f64],
}

/// Conditions on one column, each narrower than the one before, and each making the unit likelier to fire.
pub struct Ladder {
    pub rungs: Vec<Rung>,
    /// The least and the mean of what the column adds.
    pub worst: f64,
    pub mean: f64,
}

pub struct Rung {
    pub feature: usize,
    /// The least that the column adds where this holds.
    pub floor: f64,
    /// How much more it adds, in the mean, than on the rung below.
    pub step: f64,
}

impl Firing<'_> {
    pub fn rows(&self) -> Rows {
        crate::learn::table::rows_where(self.sums, |sum| self.sign * (sum - self.cut) > 0.0)
    }

    /// How much the columns must add to their worst, for the unit to fire.
    pub fn need(&self) -> f64 {
        let worst = self.columns().map(|(column, attribute)| self.worst(column, attribute)).sum::<f64>();
        self.sign * (self.cut - self.network.layers.hidden.biases()[self.unit]) - worst
    }

    fn columns(&self) -> impl Iterator<Item = (&Column, &Attribute)> {
        self.network.encoding.columns.iter().zip(&self.table.attributes)
    }

    fn adds(&self, column: &Column, cell: &Value) -> f64 {
        column.input(cell).map_or(0.0, |(input, level)| self.weight(input) * level)
    }

    fn weight(&self, input: usize) -> f64 {
        self.sign * self.network.layers.hidden.from(input)[self.unit]
    }

    /// Over all numbers, and the values that the network or the table has.
    fn worst(&self, column: &Column, attribute: &Attribute) -> f64 {
        let ends = column.scaling.iter().flat_map(|it| [it.low, it.high].map(|end| it.level(end)));
        let has_null = attribute.codes.contains(&NULL);
        let cells = column.values.iter().chain(attribute.values.iter().skip(usize::from(!has_null)));
        let added = cells.map(|cell| self.adds(column, cell));
        ends.map(|level| self.weight(column.first) * level).chain(added).fold(f64::INFINITY, f64::min)
    }

    /// `thresholds` is given the share that a number's weight has of the heaviest, and tells how many it gets.
    pub fn ladders(&self, thresholds: impl Fn(f64) -> usize, features: &mut Features) -> Vec<Ladder> {
        let weight = |column: &Column| column.scaling.map_or(0.0, |_| self.weight(column.first).abs());
        let heaviest = self.columns().map(|(column, _)| weight(column)).fold(f64::MIN_POSITIVE, f64::max);
        // Thresholds matter on the rows that are near the cut.
        let mut near = Vec::from_iter(0..self.sums.len());
        near.sort_by(|&a, &b| (self.sums[a] - self.cut).abs().total_cmp(&(self.sums[b] - self.cut).abs()));
        near.truncate((near.len() / 2).max(100));
        let (firing, mut ladders) = (self.rows(), Vec::new());
        for (column, attribute) in self.columns() {
            let rungs = match column.scaling {
                Some(_) if attribute.is_ordered() => {
                    let is_above = self.weight(column.first) > 0.0;
                    let cells = near.iter().map(|&row| attribute.codes[row]).collect();
                    let mut codes = quantiles(cells, thresholds(weight(column) / heaviest));
                    snap(&mut codes, attribute, is_above, &firing);
                    let rung = |&code: &Code| {
                        let (comparison, bound) = match is_above {
                            true => (Comparison::GreaterOrEqual, &attribute.values[code as usize]),
                            false => (Comparison::LessOrEqual, &attribute.values[code as usize - 1]),
                        };
                        (self.adds(column, bound), Selector::Compare(comparison, bound.clone()))
                    };
                    codes.iter().map(rung).collect()
                }
                _ => self.sets(column, attribute),
            };
            let null = attribute
                .codes
                .contains(&NULL)
                .then(|| (self.adds(column, &Value::Null), Selector::Is(Value::Null)));
            ladders.extend(
                [rungs, Vec::from_iter(null)].map(|rungs| self.ladder(column, attribute, rungs, features)),
            );
        }
        ladders.retain(|ladder| !ladder.rungs.is_empty());
        ladders
    }

    /// Sets of the values that add the most, each with the least that it adds.
    fn sets(&self, column: &Column, attribute: &Attribute) -> Vec<(f64, Selector)> {
        let known = column.values.iter().filter(|value| **value != Value::Null);
        let mut values: Vec<(f64, &Value)> = known.map(|value| (self.adds(column, value), value)).collect();
        values.sort_by(|a, b| a.0.total_cmp(&b.0));
        let worst = self.worst(column, attribute);
        let step = |at: usize| values[at].0 - at.checked_sub(1).map_or(worst, |before| values[before].0);
        let mut starts = Vec::from_iter((0..values.len()).filter(|&at| step(at) > 0.0));
        starts.sort_by(|&a, &b| step(b).total_cmp(&step(a)));
        let set = |&start: &usize| {
            let mut members: Vec<Value> = values[start..].iter().map(|it| it.1.clone()).collect();
            members.sort();
            (values[start].0, Selector::among(members))
        };
        starts.iter().take(MOST_SETS).map(set).collect()
    }

    fn ladder(
        &self,
        column: &Column,
        attribute: &Attribute,
        mut rungs: Vec<(f64, Selector)>,
        features: &mut Features,
    ) -> Ladder {
        let worst = self.worst(column, attribute);
        rungs.sort_by(|a, b| a.0.total_cmp(&b.0));
        let rung = |(floor, selector)| Rung { feature: features.cell(attribute, selector), floor, step: 0.0 };
        let mut rungs: Vec<Rung> = rungs.into_iter().map(rung).collect();
        // For each height on the ladder, what its rows add in all, and how many they are.
        let mut heights = vec![(0.0, 0.0); rungs.len() + 1];
        for (row, &code) in attribute.codes.iter().enumerate() {
            let height = rungs.partition_point(|rung| features.cases.features[rung.feature].contains(row));
            heights[height].0 += self.adds(column, &attribute.values[code as usize]);
            heights[height].1 += 1.0;
        }
        let mean = |(sum, rows): (f64, f64)| (rows > 0.0).then(|| sum / rows);
        let mut below = mean(heights[0]).unwrap_or(worst);
        for (rung, &height) in rungs.iter_mut().zip(&heights[1..]) {
            let level = mean(height).unwrap_or(below);
            (rung.step, below) = (level - below, level);
        }
        Ladder {
            rungs,
            worst,
            mean: heights.iter().map(|it| it.0).sum::<f64>() / attribute.codes.len() as f64,
        }
    }
}

/// Moves the nearest of the thresholds to the one that alone best tells where the unit fires.
fn snap(codes: &mut [Code], attribute: &Attribute, is_above: bool, firing: &Rows) {
    let mut balance = vec![0.0; attribute.values.len()];
    let share = firing.count_ones(..) as f64 / attribute.codes.len() as f64;
    for (row, &code) in attribute.codes.iter().enumerate() {
        balance[code as usize] += f64::from(u8::from(firing.contains(row))) - share;
    }
    let (mut best, mut above) = ((None, 0.0), 0.0);
    for code in (2..balance.len()).rev() {
        above += if is_above { balance[code] } else { -balance[code] };
        if above > best.1 {
            best = (Some(code as Code), above);
        }
    }
    if let Some(best) = best.0
        && let Some(nearest) = codes.iter_mut().min_by_key(|code| code.abs_diff(best))
    {
        *nearest = best;
    }
}
