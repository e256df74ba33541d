//! Weighted rules that vote, by gradient boosting of one rule at a time.

use super::binned::{Binned, Feature, Item, Split, Tally, shuffle};
use super::effort::Effort;
use super::rule::{Form, Model, Rule, Size};
use super::table::{Class, Table};
use indexmap::IndexMap;

/// Printed weights are whole, so that their sums are exact.
const POINTS: f32 = 100.0;
const VOTES_PER_CLASS: usize = 300;
const MOST_VOTES: usize = 16 * VOTES_PER_CLASS;
const MOST_CONDITIONS: usize = 8;
/// Boosting ends after this many steps, and two for each class, that do nothing for rows they were not grown on.
const PATIENCE: usize = 60;
/// Added to each curvature, so that few rows give a small weight.
const DAMPING: f32 = 0.3;
/// What a condition must add to a rule's worth.
const TOLL: f32 = 0.1;
/// The shares of the rows that a rule is grown on, and of the features that each condition is chosen from.
const ROW_SHARE: f32 = 0.5;
const FEATURE_SHARE: f32 = 0.4;

pub struct Vote {
    pub splits: Vec<Split>,
    pub class: Class,
    /// What it adds to the logarithm of its class's odds.
    pub weight: f32,
}

/// How hard to try.
pub struct Plan {
    pub size: Size,
    /// The share of each step that is taken.
    pub rate: f32,
    /// A rule is grown on about this many rows at most.
    pub rows: usize,
    /// Which share of the whole work this is.
    pub progress: f32,
}

/// With fewer rules allowed, each takes a longer step.
pub fn learn(table: &Table, size: Size, effort: &Effort) -> Model {
    let features = Feature::all_of(table, effort);
    let binned = Binned::of(table, &features);
    let most = most_votes(table.classes.len());
    // Two more rules count the votes.
    let rules = most.min(size.rules - 2);
    let rate = (0.15 * (most as f32 / rules as f32).sqrt()).min(1.0);
    let plan = Plan { size: Size { rules, ..size }, rate, rows: 4_000, progress: 1.0 };
    let mut merged = IndexMap::<_, f32>::new();
    for Vote { splits, class, weight } in votes(&binned, table.classes.len(), &plan, effort) {
        let mut conditions = binned.conditions(&splits);
        conditions.sort();
        *merged.entry((conditions, class)).or_default() += weight;
    }
    let rule = |((conditions, class), weight): (_, f32)| {
        (Rule { conditions, class }, (weight * POINTS).round() as i32)
    };
    let mut rules: Vec<_> = merged.into_iter().map(rule).collect();
    rules.retain(|(rule, weight)| *weight != 0 || rule.conditions.is_empty());
    let (rules, weights) = rules.into_iter().unzip();
    Model { rules, form: Form::Votes(weights) }
}

pub fn most_votes(classes: usize) -> usize {
    MOST_VOTES.min(VOTES_PER_CLASS * classes)
}

/// The odds of each class in each row.
pub struct Odds {
    pub by_class: Vec<Vec<f32>>,
    pub totals: Vec<f32>,
}

impl Odds {
    pub fn even(classes: usize, rows: usize) -> Odds {
        Odds { by_class: vec![vec![1.0; rows]; classes], totals: vec![classes as f32; rows] }
    }

    pub fn count(&mut self, vote: &Vote, rows: impl Iterator<Item = usize>) {
        let factor = libm::expf(vote.weight);
        for row in rows {
            let odds = &mut self.by_class[vote.class as usize][row];
            self.totals[row] += *odds * (factor - 1.0);
            *odds *= factor;
            if self.totals[row] > 1e6 {
                let total: f32 = self.by_class.iter().map(|odds| odds[row]).sum();
                self.by_class.iter_mut().for_each(|odds| odds[row] = (odds[row] / total).max(1e-20));
                self.totals[row] = 1.0;
            }
        }
    }

    #[inline]
    pub fn chance(&self, class: Class, row: usize) -> f32 {
        (self.by_class[class as usize][row] / self.totals[row]).min(1.0)
    }
}

/// Every weight is positive. The first votes have no conditions, and give each class its share.
pub fn votes(binned: &Binned, classes: usize, plan: &Plan, effort: &Effort) -> Vec<Vote> {
    let mut booster = Booster {
        binned,
        plan,
        odds: Odds::even(classes, binned.len()),
        random: fastrand::Rng::with_seed(1),
    };
    let mut shares = vec![1.0; classes];
    binned.labels.iter().zip(&binned.weights).for_each(|(&label, weight)| shares[label as usize] += weight);
    let least = shares.iter().copied().fold(f32::MAX, f32::min);
    let prior =
        |(share, class): (&f32, Class)| Vote { splits: Vec::new(), class, weight: libm::logf(share / least) };
    let mut votes: Vec<Vote> = shares.iter().zip(0..).map(prior).collect();
    votes.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    votes.truncate(plan.size.rules.div_ceil(4));
    votes.iter().for_each(|vote| booster.odds.count(vote, 0..binned.len()));

    let patience = PATIENCE + 2 * classes;
    let (mut gained, mut best, mut idle) = (0.0, 0.0, 0);
    for class in (0..classes as Class).cycle().take(2 * plan.size.rules) {
        if votes.len() >= plan.size.rules || idle > patience || !effort.goes_on() {
            break;
        }
        effort.advance(plan.progress / plan.size.rules as f32);
        idle += 1;
        let Some((vote, gain)) = booster.step(class) else { continue };
        votes.push(vote);
        gained += gain;
        if gained > best + 0.5 {
            (best, idle) = (gained, 0);
        }
    }
    votes
}

struct Booster<'a> {
    binned: &'a Binned<'a>,
    plan: &'a Plan,
    odds: Odds,
    random: fastrand::Rng,
}

impl Booster<'_> {
    /// Adds a rule, and tells by how much it lowers the loss on rows that it was not grown on.
    fn step(&mut self, class: Class) -> Option<(Vote, f32)> {
        let binned = self.binned;
        let slope = |((odds, total), (&label, weight)): ((&f32, &f32), (&Class, &f32))| {
            let chance = (odds / total).min(1.0);
            Tally(weight * (f32::from(label == class) - chance), weight * chance * (1.0 - chance))
        };
        let odds = self.odds.by_class[class as usize].iter().zip(&self.odds.totals);
        let slopes: Vec<Tally> = odds.zip(binned.labels.iter().zip(&binned.weights)).map(slope).collect();
        // Rows that are nearly settled are drawn seldom, and then stand for more.
        let urge = |slope: Tally| slope.0.abs();
        let bar = slopes.iter().map(|&slope| urge(slope)).sum::<f32>() / self.plan.rows as f32;
        let bar = bar.max(0.02);
        let (mut items, mut unseen) = (Vec::new(), binned.all_rows());
        for (row, &slope) in slopes.iter().enumerate() {
            let chance = (urge(slope) / bar).min(1.0);
            if self.random.f32() < chance * ROW_SHARE {
                items.push(Item { row, tally: Tally(slope.0 / chance, slope.1 / chance) });
                unseen.remove(row);
            }
        }
        let splits = self.grow(items);
        let rows = binned.matching(&splits, binned.all_rows());
        let sum =
            |rows: &mut dyn Iterator<Item = usize>| rows.fold(Tally::default(), |sum, row| sum + slopes[row]);
        let (all, held_out) = (sum(&mut rows.ones()), sum(&mut rows.intersection(&unseen)));
        let weight = self.plan.rate * (all.0 / (all.1 + DAMPING)).min(4.0);
        if weight <= 0.0 {
            return None;
        }
        let vote = Vote { splits, class, weight };
        self.odds.count(&vote, rows.ones());
        Some((vote, weight * (held_out.0 - weight * held_out.1 / 2.0)))
    }

    fn grow(&mut self, mut items: Vec<Item>) -> Vec<Split> {
        let worth = |tally: Tally| tally.0 * tally.0.abs() / (tally.1 + DAMPING);
        let mut features: Vec<usize> = (0..self.binned.features.len()).collect();
        let tried = ((features.len() as f32 * FEATURE_SHARE).ceil() as usize).min(features.len());
        let (mut splits, mut misses) = (Vec::new(), 0);
        while splits.len() < self.plan.size.conditions.min(MOST_CONDITIONS) && misses < 2 {
            shuffle(&mut features, &mut self.random);
            features[..tried].sort_unstable();
            let now = worth(Tally::of(&items));
            match self
                .binned
                .best_split(&items, &features[..tried], |tally, length| worth(tally) - TOLL * length)
            {
                Some(found) if found.score > now => {
                    self.binned.keep_passing(&mut items, found.split);
                    splits.push(found.split);
                }
                _ => misses += 1,
            }
        }
        splits
    }
}
