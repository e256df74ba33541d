//! Corrects rules for the rows that they get wrong (AQ11). No row that was right becomes wrong.

use super::Stars;
use super::standing::{Standing, verdict};
use crate::learn::hull::Hull;
use crate::learn::rule::{Rule, Test};
use crate::learn::table::{Class, Rows, both, heaviest, without};

/// Where earlier rows were noisy, a change must put this many right.
const FEWEST_CONVINCING: usize = 3;

struct Revision<'a> {
    stars: &'a Stars<'a>,
    rules: Vec<Standing>,
    right: Rows,
    /// Those that should be put right.
    wrong: Rows,
    convincing: usize,
}

/// The `conceded` rows were taken for noise when the rules were learned.
pub fn revise(rules: Vec<Standing>, conceded: &Rows, stars: &Stars) -> Vec<Standing> {
    let (table, none) = (stars.table, Rows::with_capacity(stars.table.len()));
    let convincing = if conceded.is_clear() { 1 } else { FEWEST_CONVINCING };
    let mut revision = Revision {
        stars,
        rules,
        right: none.clone(),
        wrong: without(table.all_rows(), conceded),
        convincing,
    };
    revision.judge(&table.all_rows());
    revision.outvote();
    for at in (0..revision.rules.len()).rev().take_while(|_| stars.effort.goes_on()) {
        revision.specialise(at);
    }
    for at in (0..revision.rules.len()).take_while(|_| stars.effort.goes_on()) {
        revision.generalise(at);
    }
    table.rarest_first().into_iter().for_each(|class| revision.add_rules(class));
    revision.rules
}

impl Revision<'_> {
    fn is_right(&self, row: usize) -> bool {
        verdict(&self.rules, row) == [self.stars.table.labels[row]]
    }

    /// Notes which of these rows are right by now.
    fn judge(&mut self, rows: &Rows) {
        for row in rows.ones().take_while(|row| row % 256 != 0 || self.stars.effort.goes_on()) {
            if self.is_right(row) {
                self.right.insert(row);
                self.wrong.remove(row);
            }
        }
    }

    /// Of rows that are alike, only those of one class can be right: the heaviest or, in a tie, the one that is now.
    fn outvote(&mut self) {
        let table = self.stars.table;
        for rows in table.groups(&table.all_attributes()).into_iter().filter(|rows| rows.len() > 1) {
            let weights = table.tally(rows.iter().copied());
            let claim = |&row: &usize| (weights[table.labels[row] as usize], self.right.contains(row));
            let winner = table.labels[rows[heaviest(&rows.iter().map(claim).collect::<Vec<_>>()) as usize]];
            for row in rows.into_iter().filter(|&row| table.labels[row] != winner) {
                self.right.remove(row);
                self.wrong.remove(row);
            }
        }
    }

    /// Puts `new` in the place of a rule if that makes no right row wrong, and at least `needed` wrong ones right.
    fn replace(&mut self, at: usize, new: Vec<Standing>, needed: usize) -> bool {
        let changed = &self.rules[at].rows() ^ &new.iter().fold(Rows::new(), |all, rule| &all | &rule.rows());
        let end = at + new.len();
        let old: Vec<_> = self.rules.splice(at..=at, new).collect();
        let is_better = changed.intersection(&self.wrong).filter(|&row| self.is_right(row)).count() >= needed
            && changed.intersection(&self.right).all(|row| self.is_right(row));
        if is_better {
            self.judge(&changed);
        } else {
            self.rules.splice(at..end, old);
        }
        is_better
    }

    /// A plain rule must give up the rows that it gets wrong, even if it is split for that. An `else` rule is
    /// narrowed only if that is the whole cure, as an exception can be put before it.
    fn specialise(&mut self, at: usize) {
        let (table, standing) = (self.stars.table, self.rules[at].clone());
        let Some(rule) =
            standing.rule.as_ref().filter(|rule| !standing.is_fallback || !rule.conditions.is_empty())
        else {
            return;
        };
        let (members, rows) = (table.rows_of(rule.class), both(self.reaching(at), &standing.rows()));
        let mistaken = without(both(rows.clone(), &self.wrong), &members);
        if mistaken.count_ones(..) < self.convincing {
            return;
        }
        let kept = both(rows, &members);
        let narrowed = |mut part: Rule| {
            part.conditions.extend_from_slice(&rule.conditions);
            self.finished(part, &standing, &(&kept | &mistaken))
        };
        let parts: Vec<_> = self
            .stars
            .cover(rule.class, kept.clone(), &mistaken, |_, _, _| ())
            .into_iter()
            .map(narrowed)
            .collect();
        if !standing.is_fallback {
            if self.convincing == 1 || parts.len() * self.convincing <= mistaken.count_ones(..) {
                self.replace(at, parts, 0);
            }
        } else if parts.len() <= 1 {
            self.replace(at, parts, mistaken.count_ones(..));
        }
    }

    /// Drops or loosens one condition, if that takes in rows of its class that are wrong, and no others.
    fn generalise(&mut self, at: usize) {
        let (table, standing) = (self.stars.table, self.rules[at].clone());
        let Some(rule) = &standing.rule else { return };
        let missed = both(table.rows_of(rule.class), &self.wrong);
        let foreign = without(without(self.wrong.clone(), &missed), &standing.rows());
        for (left_out, condition) in rule.conditions.iter().enumerate().filter(|_| !missed.is_clear()) {
            let near = rule.rows_but_for(left_out, table, missed.clone());
            if near.is_clear() {
                continue;
            }
            let hull = Hull::of(table, near.union(&condition.rows(table))).conditions(table);
            let is_alike =
                |test: &Test| std::mem::discriminant(test) == std::mem::discriminant(&condition.test);
            let looser =
                hull.into_iter().find(|it| it.attribute == condition.attribute && is_alike(&it.test));
            for replacement in [None, looser] {
                let mut wider = rule.clone();
                wider.conditions.splice(left_out..=left_out, replacement);
                let wider = self.finished(wider, &standing, &self.reaching(at));
                if !wider.rule.as_ref().is_some_and(|rule| rule.conditions.is_empty())
                    && wider.rows().is_disjoint(&foreign)
                    && self.replace(at, vec![wider], self.convincing)
                {
                    return;
                }
            }
        }
    }

    /// They go before the first `else` rule, or last if there is none.
    fn add_rules(&mut self, class: Class) {
        let table = self.stars.table;
        let first_fallback = self.rules.iter().position(|rule| rule.is_fallback);
        let (members, open) =
            (table.rows_of(class), first_fallback.map_or_else(|| table.all_rows(), |at| self.reaching(at)));
        let wanted = both(&members & &self.wrong, &open);
        let unwanted = without(both(&self.right | &self.wrong, &open), &members);
        for rule in self.stars.cover(class, wanted.clone(), &unwanted, |_, _, _| ()).into_iter().rev() {
            let blank = Standing::new(Rule::always(class), first_fallback.is_some(), table);
            let standing = self.finished(rule, &blank, &open);
            let fixed = both(standing.rows(), &wanted);
            if fixed.count_ones(..) >= self.convincing {
                self.rules.insert(first_fallback.unwrap_or(self.rules.len()), standing);
                self.judge(&fixed);
            }
        }
    }

    /// The rows that no rule of higher rank takes from this one.
    fn reaching(&self, at: usize) -> Rows {
        let outranks = |&(other, rule): &(usize, &Standing)| {
            self.rules[at].is_fallback && (other < at || !rule.is_fallback)
        };
        let higher = self.rules.iter().enumerate().filter(outranks);
        higher.fold(self.stars.table.all_rows(), |open, (_, rule)| without(open, &rule.rows()))
    }

    /// New thresholds are made as round as these rows allow.
    fn finished(&self, mut rule: Rule, old: &Standing, rows: &Rows) -> Standing {
        let table = self.stars.table;
        rule.merge_conditions(table);
        for at in 0..rule.conditions.len() {
            if old.written.iter().all(|(written, _)| *written != rule.conditions[at]) {
                let rows = rule.rows_but_for(at, table, rows.clone());
                rule.conditions[at].round_among(&rows, table);
            }
        }
        old.reworded(rule, table)
    }
}
