//! A decision list in the making. It is built by covering, and then improved as a whole: every change must
//! save more mistakes than its length costs.

use super::search::{Candidate, Search};
use crate::learn::binned::{Binned, Split, Tally};
use crate::learn::effort::Effort;
use crate::learn::rule::{Rule, Size};
use crate::learn::table::{Class, Rows, both, heaviest, rows_where, without};

/// What a rule costs beside its conditions, in conditions.
const RULE_LENGTH: f32 = 2.0;
/// Longer rules are not read.
const MOST_CONDITIONS: usize = 8;
/// From how many starts a new rule is sought.
const WIDTH: usize = 2;
const SWEEPS: usize = 2;
/// While covering, precision is estimated as if a rule had some rows more, of an average kind: this many times
/// the root of its class's size.
const CAUTION: f32 = 1.5;

#[derive(Clone)]
struct Entry {
    splits: Vec<Split>,
    class: Class,
    rows: Rows,
}

pub struct Draft<'a> {
    binned: &'a Binned<'a>,
    effort: &'a Effort<'a>,
    size: Size,
    /// The weight of mistakes that one condition must save.
    toll: f32,
    members: Vec<Rows>,
    entries: Vec<Entry>,
    fallback: Class,
}

impl<'a> Draft<'a> {
    pub fn new(binned: &'a Binned, classes: usize, size: Size, toll: f32, effort: &'a Effort) -> Self {
        let members =
            (0..classes as Class).map(|class| rows_where(&binned.labels, |&label| label == class)).collect();
        Draft { binned, effort, size, toll, members, entries: Vec::new(), fallback: 0 }
    }

    pub fn rules(&self) -> Vec<Rule> {
        let rule =
            |entry: &Entry| Rule { conditions: self.binned.conditions(&entry.splits), class: entry.class };
        self.entries.iter().map(rule).chain([Rule::always(self.fallback)]).collect()
    }

    /// Takes the surest rule of any of these classes, sets its rows aside, and so on.
    pub fn cover(&mut self, classes: impl Iterator<Item = Class>) {
        let mut open = self.open();
        // A class's best rule seldom gets better, so only the leading class is searched again.
        let mut hopes = vec![f32::MIN; self.members.len()];
        classes.for_each(|class| hopes[class as usize] = f32::MAX);
        while self.effort.goes_on() {
            let class = heaviest(&hopes);
            if hopes[class as usize] == f32::MIN {
                break;
            }
            let wanted = &self.members[class as usize];
            let (left, all) =
                (self.binned.weight_of(open.intersection(wanted)), self.binned.weight_of(open.ones()));
            let (toll, doubt) = (self.toll / 2.0, CAUTION * left.sqrt());
            let prior = doubt * (left / all).min(0.5);
            let worth =
                |tally: Tally, length: f32| (tally.0 - toll * length + prior) / (tally.0 + tally.1 + doubt);
            let found = (left > toll).then(|| self.search(open.clone(), class, worth).find(WIDTH));
            let Some(found) = found else {
                hopes[class as usize] = f32::MIN;
                continue;
            };
            let entry = self.entry(found.splits, class);
            let taken = both(entry.rows.clone(), &open);
            let gain = self.binned.weight_of(taken.intersection(wanted))
                - self.binned.weight_of(taken.difference(wanted));
            let is_useful = gain > toll * entry.splits.len() as f32 && !entry.splits.is_empty();
            hopes[class as usize] = if is_useful { found.worth } else { f32::MIN };
            if is_useful && found.worth >= 0.98 * hopes[heaviest(&hopes) as usize] {
                open.difference_with(&entry.rows);
                self.entries.push(entry);
            }
        }
        self.settle_fallback();
    }

    pub fn improve(&mut self) {
        let mut round = 0;
        while round < SWEEPS || self.entries.len() >= self.size.rules {
            self.shorten();
            self.sweep(round);
            self.settle_fallback();
            round += 1;
        }
    }

    pub fn loss(&self) -> f32 {
        let length: f32 =
            self.entries.iter().map(|entry| self.binned.length(&entry.splits) + RULE_LENGTH).sum();
        self.binned.weight_of(self.outlooks()[0].zeroes()) + self.toll * length
    }

    /// Drops the least useful of the rules that are too many: only some, as the others may take over their rows.
    fn shorten(&mut self) {
        let excess = (self.entries.len() + 1).saturating_sub(self.size.rules);
        let (outlooks, mut open) = (self.outlooks(), self.binned.all_rows());
        let mut gains = Vec::new();
        for (at, entry) in self.entries.iter().enumerate().filter(|_| excess > 0) {
            let right = |outlook: &Rows| self.binned.weight_of(open.intersection(outlook));
            gains.push((right(&outlooks[at]) - right(&outlooks[at + 1]), at));
            open.difference_with(&entry.rows);
        }
        gains.sort_by(|a, b| a.0.total_cmp(&b.0));
        gains.truncate(excess.div_ceil(3));
        gains.sort_by_key(|&(_, at)| at);
        gains.iter().rev().for_each(|&(_, at)| _ = self.entries.remove(at));
    }

    /// Revises each rule in view of those after it, and tries new ones in between.
    fn sweep(&mut self, round: usize) {
        let (outlooks, mut open) = (self.outlooks(), self.binned.all_rows());
        let old = std::mem::take(&mut self.entries);
        let classes = self.members.len();
        let mut turn = round;
        for (at, right) in outlooks.iter().enumerate() {
            let tries = if at == 0 || at == old.len() { classes } else { 1 };
            for _ in 0..tries {
                turn += 1;
                let class = (turn % classes) as Class;
                if self.entries.len() + old.len() - at + 1 < self.size.rules && self.effort.goes_on() {
                    let found = self.amendment(&open, right, class).find(WIDTH);
                    self.push_if_useful(found, class, &mut open);
                }
            }
            let Some(entry) = old.get(at) else { break };
            if !self.effort.goes_on() {
                self.entries.push(entry.clone());
                continue;
            }
            let search = self.amendment(&open, &outlooks[at + 1], entry.class);
            let (kept, fresh) = (search.polish(entry.splits.clone()), search.find(1));
            drop(search);
            self.push_if_useful(if fresh.worth > kept.worth { fresh } else { kept }, entry.class, &mut open);
        }
    }

    fn push_if_useful(&mut self, found: Candidate, class: Class, open: &mut Rows) {
        if found.worth > self.toll * RULE_LENGTH {
            let entry = self.entry(found.splits, class);
            open.difference_with(&entry.rows);
            self.entries.push(entry);
        }
    }

    /// The search for a rule that is reached by `open`, before rules that get `right` right.
    fn amendment(
        &self,
        open: &Rows,
        right: &Rows,
        class: Class,
    ) -> Search<'_, impl Fn(Tally, f32) -> f32 + use<>> {
        let (mut rows, toll) = (right.clone(), self.toll);
        rows.symmetric_difference_with(&self.members[class as usize]);
        self.search(both(rows, open), class, move |tally, length| tally.0 - tally.1 - toll * length)
    }

    fn search<F: Fn(Tally, f32) -> f32>(&self, rows: Rows, class: Class, worth: F) -> Search<'_, F> {
        let wanted = &self.members[class as usize];
        Search {
            binned: self.binned,
            rows,
            wanted,
            max_conditions: self.size.conditions.min(MOST_CONDITIONS),
            worth,
        }
    }

    /// For each position, the rows that the list from there on gets right.
    fn outlooks(&self) -> Vec<Rows> {
        let mut outlooks = vec![self.members[self.fallback as usize].clone()];
        for entry in self.entries.iter().rev() {
            let mut right = without(outlooks[outlooks.len() - 1].clone(), &entry.rows);
            right.union_with(&both(entry.rows.clone(), &self.members[entry.class as usize]));
            outlooks.push(right);
        }
        outlooks.reverse();
        outlooks
    }

    fn entry(&self, splits: Vec<Split>, class: Class) -> Entry {
        Entry { rows: self.binned.matching(&splits, self.binned.all_rows()), splits, class }
    }

    /// The rows that no rule takes.
    fn open(&self) -> Rows {
        self.entries.iter().fold(self.binned.all_rows(), |open, entry| without(open, &entry.rows))
    }

    fn settle_fallback(&mut self) {
        if let Some(at) = self.entries.iter().position(|entry| entry.splits.is_empty()) {
            self.entries.truncate(at);
        }
        let open = self.open();
        let weights: Vec<f32> =
            self.members.iter().map(|rows| self.binned.weight_of(open.intersection(rows))).collect();
        self.fallback =
            self.entries.last().filter(|_| open.is_clear()).map_or(heaviest(&weights), |last| last.class);
    }
}
