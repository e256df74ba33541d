//! Adds one unit at a time. Each starts on a row that no unit has taken, and gradient descent moves its ridges.

use super::{LocalUnits, Ridge, Unit};
use crate::learn::effort::Effort;
use crate::learn::network::adam::Adam;
use crate::learn::network::encoding::{Encoding, Scaling};
use crate::learn::table::{Attribute, Class, NULL, Rows, Table, both, rows_where};
use fastrand::Rng;

/// How many starts a unit gets.
const STARTS: usize = 4;
const STEPS: usize = 100;
const BATCH: usize = 32;
const RATE: f64 = 0.06;
/// About how many gates are open at the start, and what an open one adds to the loss.
const OPEN_GATES: f64 = 4.0;
const GATE_COST: f64 = 0.001;
/// The rows of a rare class weigh at least this share of all.
const LEAST_SHARE: f64 = 0.2;
/// How many mistakes a limit must save, over the root of the rows of a class.
const TOLL: f64 = 0.03;
/// The steepness of a ridge at the start of training and at its end, in standard deviations.
const STEEPNESS: [f64; 2] = [2.0, 12.0];
/// A stored ridge rises within this much, over its steepness, of an edge. No row lies there.
const SLOPE: f64 = 8.0;
/// No unit keeps more than this many columns.
const MOST_RIDGES: usize = 12;

/// A column, and where its weights are: a gate that lets it count at all, and then its two edges or the odds of
/// each value.
struct Axis<'a> {
    attribute: &'a Attribute,
    scaling: Option<Scaling>,
    /// For each code of a numeric column.
    levels: Vec<f64>,
    first: usize,
}

/// One side of a bump, or the values that a ridge admits.
struct Limit {
    axis: usize,
    /// For each code.
    admits: Vec<bool>,
    rows: Rows,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Lower,
    Upper,
    Values,
}

struct Trainer<'a> {
    table: &'a Table,
    axes: Vec<Axis<'a>>,
    weights: usize,
    random: Rng,
    effort: &'a Effort<'a>,
}

fn sigmoid(x: f64) -> f64 {
    1.0 / (1.0 + libm::exp(-x))
}

/// The rarest class gets its units first. The last unit has no ridges. If the effort is stopped, it comes early.
pub fn train(table: &Table, most_a_class: usize, seed: u64, effort: &Effort) -> LocalUnits {
    let (mut network, mut axes, mut weights) = (LocalUnits::default(), Vec::new(), 0);
    for column in Encoding::of(table).columns {
        let Some(attribute) = table.attributes.iter().find(|it| it.name == column.name) else { continue };
        let level =
            |value: &crate::Value| column.scaling.zip(value.as_f64()).map_or(0.0, |(it, x)| it.level(x));
        let levels = attribute.values.iter().map(level).collect();
        axes.push(Axis { attribute, scaling: column.scaling, levels, first: weights });
        weights += if column.scaling.is_some() { 3 } else { attribute.values.len() };
        network.ranges.extend(column.scaling.map(|it| (column.name, [it.low, it.high])));
    }
    let mut trainer = Trainer { table, axes, weights, random: Rng::with_seed(seed), effort };
    let (mut open, classes) = (table.all_rows(), table.rarest_first());
    for &class in &classes[..classes.len() - 1] {
        for _ in (0..most_a_class).take_while(|_| effort.goes_on()) {
            let starts = (0..STARTS).filter_map(|_| trainer.unit(class, &open));
            let Some((_, limits)) = starts.max_by(|a, b| a.0.total_cmp(&b.0)) else { break };
            open.difference_with(&within(&limits, None, open.clone()));
            network.units.push(trainer.finished(class, &limits));
        }
        effort.advance(1.0 / (classes.len() - 1) as f32);
    }
    let rest = if open.is_clear() { classes[classes.len() - 1] } else { table.majority(open.ones()) };
    network.units.push(trainer.finished(rest, &[]));
    let is_read =
        |name: &_| network.units.iter().flat_map(|unit| &unit.ridges).any(|(column, _)| column == name);
    network.ranges.retain(|name, _| is_read(name));
    network
}

fn within(limits: &[Limit], left_out: Option<usize>, rows: Rows) -> Rows {
    let kept = limits.iter().enumerate().filter(|(at, _)| Some(*at) != left_out);
    kept.fold(rows, |rows, (_, limit)| both(rows, &limit.rows))
}

impl Trainer<'_> {
    /// A unit's worth and its limits, if it is worth having.
    fn unit(&mut self, class: Class, open: &Rows) -> Option<(f64, Vec<Limit>)> {
        let (members, others): (Vec<_>, Vec<_>) =
            open.ones().partition(|&row| self.table.labels[row] == class);
        if members.is_empty() || others.is_empty() {
            return None;
        }
        let weights = self.descend([&others, &members]);
        let (mut limits, members) = (self.limits(&weights), self.table.rows_of(class));
        let toll = TOLL * (self.table.len() as f64 / (self.table.classes.len() - 1) as f64).sqrt();
        let worth = |limits: &[Limit], left_out: Option<usize>| {
            let rows = within(limits, left_out, open.clone());
            let kept = limits.len() - usize::from(left_out.is_some());
            2.0 * rows.intersection_count(&members) as f64 - rows.count_ones(..) as f64 - toll * kept as f64
        };
        while limits.len() > 1 && self.effort.goes_on() {
            let shorter = (0..limits.len()).map(|at| (worth(&limits, Some(at)), at));
            let (without, at) = shorter.max_by(|a, b| a.0.total_cmp(&b.0))?;
            if without < worth(&limits, None) {
                break;
            }
            limits.remove(at);
        }
        Some((worth(&limits, None), limits)).filter(|(worth, limits)| *worth > toll && !limits.is_empty())
    }

    /// Trains a unit to be active on the second set of rows, and not on the first.
    fn descend(&mut self, rows: [&[usize]; 2]) -> Vec<f64> {
        let random = &mut self.random;
        let mut draw = |rows: &[usize]| rows[random.u32(..rows.len() as u32) as usize];
        let (seed, mut weights) = (draw(rows[1]), vec![0.0; self.weights]);
        for Axis { attribute, scaling, levels, first } in &self.axes {
            let code = attribute.codes[seed] as usize;
            weights[*first] = -libm::log(self.axes.len() as f64 / OPEN_GATES);
            if scaling.is_some() {
                (weights[first + 1], weights[first + 2]) = (levels[code] - 1.0, levels[code] + 1.0);
            } else if code > 0 {
                weights[first + code] = 3.0;
            }
        }
        let (mut optimizer, mut gradient) = (Adam::new(self.weights), vec![0.0; self.weights]);
        let share = (rows[1].len() as f64 / (rows[0].len() + rows[1].len()) as f64).max(LEAST_SHARE);
        let mut slopes = Vec::new();
        for step in (0..STEPS).take_while(|_| self.effort.goes_on()) {
            let done = step as f64 / STEPS as f64;
            let steepness = STEEPNESS[0] * libm::pow(STEEPNESS[1] / STEEPNESS[0], done);
            for is_member in (0..BATCH).map(|turn| turn % 2 == 0) {
                let row = draw(rows[usize::from(is_member)]);
                slopes.clear();
                let activity: f64 =
                    self.axes.iter().map(|axis| axis.pass(row, &weights, steepness, &mut slopes)).product();
                // The log loss, softened: a member may be left to a later unit, and another row may be noise.
                let pull = match is_member {
                    true => -share * activity / (activity + 0.2),
                    false => (1.0 - share) * activity / (1.0 - activity + 0.1),
                };
                slopes.iter().for_each(|&(at, slope)| gradient[at] += pull * slope);
            }
            for Axis { first, .. } in &self.axes {
                let gate = sigmoid(weights[*first]);
                gradient[*first] += GATE_COST * share * BATCH as f64 * gate * (1.0 - gate);
            }
            optimizer.step(&mut weights, &mut gradient, RATE * (2.0 - 1.8 * done));
        }
        weights
    }

    /// Where the ridges with the widest gates cut off.
    fn limits(&self, weights: &[f64]) -> Vec<Limit> {
        let mut order = Vec::from_iter(0..self.axes.len());
        order.sort_by(|&a, &b| weights[self.axes[b].first].total_cmp(&weights[self.axes[a].first]));
        let mut limits = Vec::new();
        for axis in order.into_iter().take(MOST_RIDGES) {
            let Axis { attribute, scaling, levels, first } = &self.axes[axis];
            for &kind in if scaling.is_some() { &[Kind::Lower, Kind::Upper][..] } else { &[Kind::Values] } {
                let admits = |code: usize| match kind {
                    _ if code == NULL as usize => false,
                    Kind::Lower => levels[code] >= weights[first + 1],
                    Kind::Upper => levels[code] <= weights[first + 2],
                    Kind::Values => weights[first + code] > 0.0,
                };
                let admits: Vec<bool> = (0..attribute.values.len()).map(admits).collect();
                let rows = rows_where(&attribute.codes, |&code| admits[code as usize]);
                limits.push(Limit { axis, admits, rows });
            }
        }
        limits
    }

    fn finished(&self, class: Class, limits: &[Limit]) -> Unit {
        let mut ridges: Vec<_> = limits.chunk_by(|a, b| a.axis == b.axis).collect();
        ridges.sort_by_key(|same| same[0].axis);
        let ridge = |same: &[Limit]| {
            (self.axes[same[0].axis].attribute.name.clone(), self.axes[same[0].axis].ridge(same))
        };
        Unit {
            class: self.table.classes[class as usize].clone(),
            threshold: ridges.len() as f64 - 0.5,
            ridges: ridges.into_iter().map(ridge).collect(),
        }
    }
}

impl Axis<'_> {
    /// How much of a row it lets pass. Adds the slope of the logarithm of that for each weight that matters.
    fn pass(&self, row: usize, weights: &[f64], steepness: f64, slopes: &mut Vec<(usize, f64)>) -> f64 {
        let (code, first, start) = (self.attribute.codes[row] as usize, self.first, slopes.len());
        let gate = sigmoid(weights[first]);
        let response = if code == NULL as usize {
            0.0
        } else if self.scaling.is_some() {
            let level = self.levels[code];
            let [above, below] =
                [level - weights[first + 1], weights[first + 2] - level].map(|it| sigmoid(steepness * it));
            let slope = gate * steepness * above * below;
            slopes.extend([(first + 1, -slope * (1.0 - above)), (first + 2, slope * (1.0 - below))]);
            above * below
        } else {
            let response = sigmoid(weights[first + code]);
            slopes.push((first + code, gate * response * (1.0 - response)));
            response
        };
        slopes.push((first, -gate * (1.0 - gate) * (1.0 - response)));
        let passed = (1.0 - gate * (1.0 - response)).max(1e-9);
        slopes[start..].iter_mut().for_each(|(_, slope)| *slope /= passed);
        passed
    }

    /// Each edge lies halfway between two values or, if it keeps none out, past them all.
    fn ridge(&self, limits: &[Limit]) -> Ridge {
        let values = &self.attribute.values;
        let admitted =
            Vec::from_iter((0..values.len()).filter(|&code| limits.iter().all(|limit| limit.admits[code])));
        let (Some(scaling), Some(&least), Some(&most)) = (self.scaling, admitted.first(), admitted.last())
        else {
            return Ridge::Admits(admitted.into_iter().map(|code| values[code].clone()).collect());
        };
        let edge = |inside: usize, outside: usize, open: f64| {
            let inside = values[inside].as_f64().unwrap_or_default();
            let half_gap =
                values.get(outside).and_then(crate::Value::as_f64).map_or(open, |it| it / 2.0 - inside / 2.0);
            (inside + half_gap, half_gap.abs())
        };
        let ((low, below), (high, above)) =
            (edge(least, least - 1, -scaling.spread), edge(most, most + 1, scaling.spread));
        let steepness = SLOPE / below.min(above);
        // Any more digits would be lost in the slope of the ridge.
        let places = (libm::log10(steepness) + 2.0).clamp(0.0, 330.0) as usize;
        let [centre, breadth] =
            [low, -low].map(|low| format!("{:.places$}", high / 2.0 + low / 2.0).parse().unwrap_or(0.0));
        Ridge::Bump { centre, breadth, steepness: format!("{steepness:.1e}").parse().unwrap_or(steepness) }
    }
}
