//! Fu's KT: sets of conditions whose weights make a unit fire, whatever the other columns hold.
//!
//! There are exponentially many, so the search starts from rows on which the unit fires, and keeps the rules that
//! cover the most. Where no short rule is certain, one is made of a row's heaviest conditions, and judged by the rows.

use super::ladder::{Firing, Ladder};
use super::{Reading, price};
use crate::learn::effort::Effort;
use crate::learn::table::{Rows, all_rows, both, without};
use crate::learn::theory::features::Features;
use crate::learn::theory::rules::{Atom, Literal, Rule};

const THRESHOLDS: usize = 15;
const MOST_RULES: usize = 16;
/// For each rule, so many rows are tried as its start.
const SEEDS: usize = 12;
/// A rule that is not certain counts for this share of what it covers.
const BELIEF: f64 = 0.9;

/// Ladders, each with how many of its rungs are required.
type Heights = Vec<(usize, usize)>;

struct Search<'a> {
    ladders: &'a [Ladder],
    features: &'a [Rows],
    need: f64,
    /// The rows that fire and have no rule yet, and those that do not fire.
    open: Rows,
    silent: Rows,
}

pub fn read(firing: &Firing, most_conditions: usize, features: &mut Features, effort: &Effort) -> Reading {
    let (ladders, open) = (firing.ladders(|_| THRESHOLDS, features), firing.rows());
    let (silent, price) = (without(all_rows(open.len()), &open), price(open.len()));
    let mut reading = Reading { cost: open.count_ones(..) as f64, ..Reading::default() };
    let mut search =
        Search { ladders: &ladders, features: &features.cases.features, need: firing.need(), open, silent };
    while reading.rules.len() < MOST_RULES && effort.goes_on() {
        let seeds = search.open.ones().step_by(search.open.count_ones(..).div_ceil(SEEDS).max(1));
        let found = seeds
            .flat_map(|seed| [true, false].map(|certain| search.widened(seed, most_conditions, certain)));
        let worth = |heights: &Heights| {
            let (gain, cost) = (search.gain(&search.rows(heights)), price * heights.len() as f64);
            if search.is_certain(heights) { gain - cost } else { BELIEF * gain - cost }
        };
        let best =
            found.flatten().map(|heights| (worth(&heights), heights)).max_by(|a, b| a.0.total_cmp(&b.0));
        let Some((worth, mut heights)) = best.filter(|(worth, _)| *worth > 0.0) else { break };
        heights.sort_unstable();
        let literal = |&(at, height): &(usize, usize)| {
            Literal::of(Atom::Feature(ladders[at].rungs[height - 1].feature))
        };
        reading.rules.push(Rule::of(heights.iter().map(literal).collect()));
        reading.certain.push(search.is_certain(&heights));
        reading.cost -= worth;
        let rows = search.rows(&heights);
        search.open.difference_with(&rows);
        search.silent.difference_with(&rows);
    }
    reading
}

impl Search<'_> {
    fn floor(&self, (at, height): (usize, usize)) -> f64 {
        height.checked_sub(1).map_or(self.ladders[at].worst, |top| self.ladders[at].rungs[top].floor)
    }

    fn is_certain(&self, heights: &Heights) -> bool {
        heights.iter().map(|&it| self.floor(it) - self.ladders[it.0].worst).sum::<f64>() > self.need
    }

    fn narrowed(&self, rows: Rows, &(at, height): &(usize, usize)) -> Rows {
        match height.checked_sub(1) {
            Some(top) => both(rows, &self.features[self.ladders[at].rungs[top].feature]),
            None => rows,
        }
    }

    fn rows(&self, heights: &Heights) -> Rows {
        heights.iter().fold(all_rows(self.open.len()), |rows, height| self.narrowed(rows, height))
    }

    fn gain(&self, rows: &Rows) -> f64 {
        rows.intersection_count(&self.open) as f64 - 2.0 * rows.intersection_count(&self.silent) as f64
    }

    /// The seed's heaviest conditions, lowered while the rule loses nothing and, if it is to be, stays certain.
    fn widened(&self, seed: usize, most_conditions: usize, certain: bool) -> Option<Heights> {
        let height =
            |ladder: &Ladder| ladder.rungs.partition_point(|it| self.features[it.feature].contains(seed));
        let mut heights: Heights =
            self.ladders.iter().map(height).enumerate().filter(|it| it.1 > 0).collect();
        let weight = |it: (usize, usize)| {
            self.floor(it) - if certain { self.ladders[it.0].worst } else { self.ladders[it.0].mean }
        };
        heights.sort_by(|&a, &b| weight(b).total_cmp(&weight(a)));
        heights.truncate(most_conditions);
        let is_allowed = |heights: &Heights| !certain || self.is_certain(heights);
        is_allowed(&heights).then_some(())?;
        loop {
            let mut best = (None, self.gain(&self.rows(&heights)));
            for at in 0..heights.len() {
                let mut lower = heights.clone();
                lower[at].1 = 0;
                let others = self.rows(&lower);
                for height in (0..heights[at].1).rev() {
                    lower[at].1 = height;
                    if !is_allowed(&lower) {
                        break;
                    }
                    let gain = self.gain(&self.narrowed(others.clone(), &lower[at]));
                    if gain >= best.1 {
                        best = (Some((at, height)), gain);
                    }
                }
            }
            let Some((at, height)) = best.0 else { return Some(heights) };
            heights[at].1 = height;
            heights.retain(|&(_, height)| height > 0);
        }
    }
}
