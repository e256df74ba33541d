//! What is done to every learner's rules: they are made short, kept within the user's bounds, and given round
//! thresholds.

use super::effort::Effort;
use super::rule::{Condition, Form, Model, Rule, Size, Test};
use super::table::{Code, NULL, Rows, Scale, Table, without};
use crate::value::Value;

impl Model {
    pub fn tidy(&mut self, table: &Table, size: Size, effort: &Effort) {
        self.rules.iter_mut().for_each(|rule| rule.merge_conditions(table));
        if self.rules.len() > size.rules
            || self.rules.iter().any(|rule| rule.conditions.len() > size.conditions)
        {
            self.shorten(table, size, effort);
        }
        // Rules that hold side by side share their thresholds, so only a list can move each on its own.
        let mut open = table.all_rows();
        let present: Vec<_> = table.attributes.iter().map(|attribute| attribute.frequencies()).collect();
        for rule in self.rules.iter_mut().take_while(|_| effort.goes_on()) {
            for at in 0..rule.conditions.len() {
                let attribute = rule.conditions[at].attribute;
                if self.form == Form::List {
                    let rows = rule.rows_but_for(at, table, open.clone());
                    rule.conditions[at].round_among(&rows, table);
                } else {
                    rule.conditions[at].round(table, |threshold| {
                        let is_present = |&code: &Code| present[attribute][code as usize] > 0;
                        (1..threshold)
                            .rfind(is_present)
                            .zip((threshold..present[attribute].len() as Code).find(is_present))
                    });
                }
            }
            if self.form == Form::List {
                open.difference_with(&rule.rows_among(table, open.clone()));
            }
        }
    }

    /// Keeps the conditions that bar the most mistakes, and then the rules that get the most right.
    fn shorten(&mut self, table: &Table, size: Size, effort: &Effort) {
        let gain = |rule: &Rule, rows: &Rows| {
            let weights = table.tally(rows.ones());
            2.0 * weights[rule.class as usize] - weights.iter().sum::<f64>()
        };
        for rule in &mut self.rules {
            while rule.conditions.len() > size.conditions {
                let gain = |at| {
                    if effort.goes_on() {
                        gain(rule, &rule.rows_but_for(at, table, table.all_rows()))
                    } else {
                        0.0
                    }
                };
                let gains: Vec<f64> = (0..rule.conditions.len()).map(gain).collect();
                rule.conditions.remove(super::table::heaviest(&gains) as usize);
            }
        }
        let fallback = self.rules.pop_if(|rule| rule.conditions.is_empty());
        let applications = self.applications(table).take_while(|_| effort.goes_on());
        let mut ranked: Vec<_> = applications.map(|(rule, rows)| gain(rule, &rows)).zip(0..).collect();
        ranked.retain(|&(gain, at): &(f64, usize)| gain > 0.0 && !self.rules[..at].contains(&self.rules[at]));
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        // The commonest class needs its rules least, as the fallback can speak for it.
        let commonest = fallback.as_ref().map(|_| table.majority(0..table.len()));
        ranked.sort_by_key(|&(_, at)| Some(self.rules[at].class) == commonest);
        ranked.truncate(size.rules - usize::from(fallback.is_some()));
        ranked.sort_by_key(|&(_, at)| at);
        self.rules = ranked.iter().map(|&(_, at)| self.rules[at].clone()).collect();
        if fallback.is_some() {
            let open = self
                .rules
                .iter()
                .fold(table.all_rows(), |open, rule| without(open.clone(), &rule.rows_among(table, open)));
            self.rules.push(Rule::always(table.majority(open.ones())));
        }
    }
}

impl Rule {
    /// Puts the conditions in the order of their columns, with as few on each as say the same of the known values.
    pub fn merge_conditions(&mut self, table: &Table) {
        self.conditions.sort();
        self.conditions.dedup();
        let mut merged = Vec::new();
        for same in self.conditions.chunk_by(|a, b| a.attribute == b.attribute) {
            let attribute = &table.attributes[same[0].attribute];
            let tests = || same.iter().map(|condition| &condition.test);
            let passes = |&code: &Code| tests().all(|test| test.passes(code, attribute));
            let barred = tests().filter(|test| matches!(test, Test::Except(_))).count();
            let kept: Vec<Test> =
                if let Some(Test::Among(codes)) = tests().find(|test| matches!(test, Test::Among(_))) {
                    vec![Test::Among(codes.iter().copied().filter(passes).collect())]
                } else if barred > 0 && attribute.values.len() - 1 < 3 * barred {
                    vec![Test::Among((1..attribute.values.len() as Code).filter(passes).collect())]
                } else {
                    tests()
                        .filter(|test| !tests().any(|other| other != *test && other.implies(test)))
                        .cloned()
                        .collect()
                };
            merged.extend(kept.into_iter().map(|test| Condition { attribute: same[0].attribute, test }));
        }
        self.conditions = merged;
    }

    /// Drops each condition that is not needed to keep these rows out.
    pub fn drop_idle_conditions(&mut self, table: &Table, unwanted: &Rows) {
        for at in (0..self.conditions.len()).rev() {
            if self.rows_but_for(at, table, unwanted.clone()).is_clear() {
                self.conditions.remove(at);
            }
        }
    }
}

impl Test {
    fn implies(&self, other: &Test) -> bool {
        match (self, other) {
            (Test::From(own), Test::From(other)) => own >= other,
            (Test::Below(own), Test::Below(other)) => own <= other,
            (own, other) => *own != Test::Null && *other == Test::Known,
        }
    }
}

impl Condition {
    /// Moves a threshold to the roundest number that divides these rows in the same way.
    pub fn round_among(&mut self, rows: &Rows, table: &Table) {
        let codes = &table.attributes[self.attribute].codes;
        let codes = || rows.ones().map(|row| codes[row]).filter(|&code| code != NULL);
        self.round(table, |threshold| {
            codes()
                .filter(|&code| code < threshold)
                .max()
                .zip(codes().filter(|&code| code >= threshold).min())
        });
    }

    /// `neighbours` gives the values on either side of a threshold that must stay there.
    fn round(&mut self, table: &Table, neighbours: impl Fn(Code) -> Option<(Code, Code)>) {
        let attribute = &table.attributes[self.attribute];
        if let (Test::From(threshold) | Test::Below(threshold), Scale::Numeric) =
            (&mut self.test, &attribute.scale)
            && let Some((low, high)) = neighbours(*threshold)
        {
            let number = roundest(&attribute.values[low as usize], &attribute.values[high as usize]);
            *threshold = high.min(attribute.values.partition_point(|value| *value <= number) as Code);
        }
    }
}

/// The number from `low` to `high` with the fewest digits, and of those the nearest to their middle.
pub fn roundest(low: &Value, high: &Value) -> Value {
    let (from, to) = (low.as_f64().unwrap_or_default(), high.as_f64().unwrap_or_default());
    if from < 0.0 && to > 0.0 {
        return 0.into();
    }
    let middle = from / 2.0 + to / 2.0;
    let middle = if from.fract() == 0.0 && to.fract() == 0.0 { middle.trunc() } else { middle };
    let rounded = |digits: usize| Value::try_from(format!("{middle:.digits$e}").parse::<f64>().ok()?).ok();
    (0..17).filter_map(rounded).find(|number| (low..=high).contains(&number)).unwrap_or_else(|| low.clone())
}
