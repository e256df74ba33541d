//! Finds the rule whose vote would most lower the loss, a premise at a time.

use super::Premise;
use super::terms::{Partition, Term};
use crate::learn::effort::Effort;
use crate::learn::rule::{Condition, Test};
use crate::learn::table::{Code, NULL, Table};
use std::ops::{Add, Sub};

/// Holds weights back, as if each rule had met a few rows that it tells nothing about.
pub const RIDGE: f64 = 1.0;
/// What each premise must save, in nats. A table of fewer rows has less to save, and is asked for less.
const PREMISE_COST: f64 = 1.5;
const ROWS_FOR_FULL_COST: f64 = 90.0;

/// How fast the loss falls as a vote grows, and how fast that slows down.
#[derive(Clone, Copy, Default)]
pub struct Slope {
    pub pull: f64,
    pub curve: f64,
}

pub struct Grown {
    pub premises: Vec<Premise>,
    /// The rows for which it holds to some degree.
    pub strengths: Vec<(usize, f64)>,
}

pub struct Grower<'a> {
    table: &'a Table,
    partitions: &'a [Partition],
    /// For each attribute with terms, each row's [place](Partition::place), unless it is null.
    places: Vec<Vec<Option<(u8, f32)>>>,
    most_premises: usize,
}

impl<'a> Grower<'a> {
    pub fn new(table: &'a Table, partitions: &'a [Partition], most_premises: usize) -> Self {
        let places = table.attributes.iter().zip(partitions).map(|(attribute, partition)| {
            let place = |&code: &Code| {
                let (knot, way) = partition.place(attribute.values[code as usize].as_f64()?);
                Some((knot as u8, way as f32))
            };
            if partition.knots.is_empty() { Vec::new() } else { attribute.codes.iter().map(place).collect() }
        });
        Grower { table, partitions, places: places.collect(), most_premises }
    }

    /// `slopes` has one for each row. A premise that gains nothing is tried too, as the next may gain by it.
    pub fn grow(&self, slopes: &[Slope], effort: &Effort) -> Option<Grown> {
        let (mut premises, mut best, mut most) = (Vec::<Premise>::new(), None, 0.0);
        let mut strengths: Vec<_> = (0..slopes.len()).map(|row| (row, 1.0)).collect();
        let cost = PREMISE_COST * (slopes.len() as f64 / ROWS_FOR_FULL_COST).min(1.0);
        while premises.len() < self.most_premises {
            let unused =
                (0..self.partitions.len()).filter(|&at| premises.iter().all(|it| it.attribute() != at));
            let offers =
                unused.take_while(|_| effort.goes_on()).flat_map(|at| self.offers(at, &strengths, slopes));
            let gains = offers.filter(|(_, slope)| slope.curve > 1e-9).map(|(it, slope)| (it, slope.gain()));
            let Some((premise, gain)) = gains.reduce(|best, next| if next.1 > best.1 { next } else { best })
            else {
                break;
            };
            premise.narrow(&mut strengths, self.table, self.partitions);
            premises.push(premise);
            let profit = gain - cost * premises.len() as f64;
            if profit > most {
                (best, most) =
                    (Some(Grown { premises: premises.clone(), strengths: strengths.clone() }), profit);
            }
        }
        best
    }

    fn offers(&self, at: usize, strengths: &[(usize, f64)], slopes: &[Slope]) -> Vec<(Premise, Slope)> {
        let rows = strengths.iter().map(|&(row, strength)| (row, slopes[row].scaled(strength)));
        if self.places[at].is_empty() { self.crisp_offers(at, rows) } else { self.graded_offers(at, rows) }
    }

    fn graded_offers(
        &self,
        attribute: usize,
        rows: impl Iterator<Item = (usize, Slope)>,
    ) -> Vec<(Premise, Slope)> {
        let partition = &self.partitions[attribute];
        let mut at_knots = vec![Slope::default(); partition.knots.len()];
        // A term with two neighbouring knots curves more than they do apart.
        let (mut between, mut null) = (at_knots.clone(), Slope::default());
        for (row, slope) in rows {
            let Some((knot, way)) = self.places[attribute][row] else {
                null = null + slope;
                continue;
            };
            let (knot, way) = (usize::from(knot), f64::from(way));
            at_knots[knot] = at_knots[knot] + slope.scaled(1.0 - way);
            at_knots[knot + 1] = at_knots[knot + 1] + slope.scaled(way);
            between[knot].curve += 2.0 * way * (1.0 - way) * slope.curve;
        }
        let offer = |term @ Term { first, last }| {
            (
                Premise::Graded { attribute, term },
                total(&at_knots[first..=last]) + total(&between[first..last]),
            )
        };
        let null = (Premise::Crisp(Condition { attribute, test: Test::Null }), null);
        partition.terms().map(offer).chain([null]).collect()
    }

    fn crisp_offers(
        &self,
        attribute: usize,
        rows: impl Iterator<Item = (usize, Slope)>,
    ) -> Vec<(Premise, Slope)> {
        let column = &self.table.attributes[attribute];
        let mut by_code = vec![Slope::default(); column.values.len()];
        for (row, slope) in rows {
            let sum = &mut by_code[column.codes[row] as usize];
            *sum = *sum + slope;
        }
        let (known, mut below) = (total(&by_code[1..]), Slope::default());
        let mut tests = vec![(Test::Null, by_code[NULL as usize])];
        for (code, &slope) in (0..).zip(&by_code).skip(1).filter(|(_, slope)| slope.curve > 0.0) {
            tests.push((Test::Among(vec![code]), slope));
            if !column.is_ordered() && by_code.len() > 3 {
                tests.push((Test::Except(code), known - slope));
            } else if column.is_ordered() && below.curve > 0.0 {
                tests.extend([(Test::Below(code), below), (Test::From(code), known - below)]);
            }
            below = below + slope;
        }
        tests
            .into_iter()
            .map(|(test, slope)| (Premise::Crisp(Condition { attribute, test }), slope))
            .collect()
    }
}

impl Slope {
    /// For a rule that holds to this degree.
    pub fn scaled(self, degree: f64) -> Slope {
        Slope { pull: self.pull * degree, curve: self.curve * degree * degree }
    }

    /// What the best weight would save. It is negative if that weight is.
    fn gain(self) -> f64 {
        self.pull * self.pull.abs() / (2.0 * (self.curve + RIDGE))
    }
}

fn total(slopes: &[Slope]) -> Slope {
    slopes.iter().fold(Slope::default(), |sum, &slope| sum + slope)
}

impl Add for Slope {
    type Output = Slope;

    fn add(self, other: Slope) -> Slope {
        Slope { pull: self.pull + other.pull, curve: self.curve + other.curve }
    }
}

impl Sub for Slope {
    type Output = Slope;

    fn sub(self, other: Slope) -> Slope {
        Slope { pull: self.pull - other.pull, curve: self.curve - other.curve }
    }
}
