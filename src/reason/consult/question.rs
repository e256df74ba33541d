//! The most useful question: the column whose value, once known, most often leaves the answer as good as decided.

use super::Attribute;
use super::judge::{Judge, Point};
use crate::error::Result;
use crate::job::Job;
use crate::value::Value;
use indexmap::IndexSet;
use std::collections::BTreeMap;

/// In visits to a gate.
const WORK: usize = 10_000_000;
const SAMPLES: std::ops::RangeInclusive<usize> = 50..=2_000;
/// A cell that the table has no value in is drawn as if it had this many.
const UNSEEN: f64 = 0.2;

impl Judge<'_> {
    /// Each column has its values about as often as in the table, whatever the others have.
    pub fn samples(&self, count: usize) -> Vec<Point> {
        let (mut random, mut points) = (fastrand::Rng::with_seed(1), vec![Point::new(); count]);
        for cells in &self.cells {
            let mut total = 0.0;
            let ends = Vec::from_iter(cells.iter().map(|cell| {
                total += cell.seen as f64 + UNSEEN;
                total
            }));
            for point in &mut points {
                let drawn = random.f64() * total;
                point.push(ends.partition_point(|&end| end <= drawn).min(cells.len() - 1));
            }
        }
        points
    }

    /// `doubt` has two points whose answers may differ.
    pub fn question(
        &mut self,
        case: &[Attribute],
        doubt: Option<[Point; 2]>,
        job: &Job,
    ) -> Result<Option<usize>> {
        let everywhere = self.everywhere();
        self.look_at(&everywhere);
        let mut columns =
            Vec::from_iter(self.undecided(&everywhere).into_iter().filter(|&it| case[it].is_askable));
        let points = self.samples((WORK / self.cost).clamp(*SAMPLES.start(), *SAMPLES.end()));
        let mut distinct = IndexSet::new();
        let mut number_at = |judge: &mut Judge, point: &Point| -> Result<usize> {
            job.check().map(|()| distinct.insert_full(judge.answer_at(point)).0)
        };
        let answers = points.iter().map(|point| number_at(self, point)).collect::<Result<Vec<_>>>()?;
        if answers.iter().any(|&answer| answer != answers[0]) {
            let agreements =
                BTreeMap::from_iter(columns.iter().map(|&it| (it, agreement(it, &points, &answers))));
            columns.sort_by(|a, b| agreements[b].total_cmp(&agreements[a]));
            // Chance may favour a column that makes no difference.
            for &column in columns.iter().take(10) {
                for (at, pair) in points.windows(2).enumerate() {
                    let mut point = pair[0].clone();
                    point[column] = pair[1][column];
                    if point != pair[0] && number_at(self, &point)? != answers[at] {
                        return Ok(Some(column));
                    }
                }
            }
        }
        // On the way from one point to the other, some column changes the answer.
        if let Some([mut point, goal]) = doubt {
            let mut before = number_at(self, &point)?;
            for column in 0..point.len() {
                if std::mem::replace(&mut point[column], goal[column]) != goal[column] {
                    let now = number_at(self, &point)?;
                    if std::mem::replace(&mut before, now) != now && case[column].is_askable {
                        return Ok(Some(column));
                    }
                }
            }
        }
        Ok(columns.first().copied())
    }

    /// The values of a column that have cells of their own.
    pub fn named_values(&self, column: usize) -> Vec<Value> {
        self.cells[column].iter().filter_map(|cell| cell.span.exact().cloned()).collect()
    }
}

/// How often two points with the same cell of this column have the same answer. No point is paired with itself,
/// which would favour columns of many cells.
fn agreement(column: usize, points: &[Point], answers: &[usize]) -> f64 {
    let mut pairs = Vec::from_iter(points.iter().map(|point| point[column]).zip(answers.iter().copied()));
    pairs.sort_unstable();
    let (mut agreeing, mut counted) = (0.0, 0);
    for cell in pairs.chunk_by(|a, b| a.0 == b.0).filter(|cell| cell.len() > 1) {
        let alike: usize = cell.chunk_by(|a, b| a == b).map(|same| same.len() * (same.len() - 1)).sum();
        agreeing += alike as f64 / (cell.len() - 1) as f64;
        counted += cell.len();
    }
    agreeing / counted.max(1) as f64
}
