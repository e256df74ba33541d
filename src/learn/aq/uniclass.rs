//! Describes a class without counter-examples (UNICLASS). What bounds a rule is its density: the share of the
//! combinations of values within it that were really seen.

use crate::learn::effort::Effort;
use crate::learn::hull::Hull;
use crate::learn::rule::{Form, Model, Rule, Test};
use crate::learn::table::{Attribute, Class, Code, NULL, Table};

pub fn learn(table: &Table, classes: &[Class], density: f64, effort: &Effort) -> Model {
    let (groups, mut rules) = (table.groups(&table.all_attributes()), Vec::new());
    let has_nulls: Vec<bool> =
        table.attributes.iter().map(|attribute| attribute.codes.contains(&NULL)).collect();
    let volume = |rows: &[usize]| Hull::of(table, rows.iter().copied()).log_volume(table);
    for &class in classes {
        let one_of = |group: &Vec<usize>| group.iter().copied().find(|&row| table.labels[row] == class);
        let mut pending = vec![groups.iter().filter_map(one_of).collect::<Vec<_>>()];
        while let Some(rows) = pending.pop().filter(|rows| !rows.is_empty() && effort.goes_on()) {
            let whole = volume(&rows);
            let is_sparse = libm::log(rows.len() as f64 / density) + 1e-9 < whole;
            let halves = table
                .attributes
                .iter()
                .filter(|_| is_sparse)
                .filter_map(|attribute| halves(attribute, &rows));
            let shrunk = |halves: [Vec<usize>; 2]| {
                (halves.iter().map(|half| libm::exp(volume(half) - whole)).sum::<f64>(), halves)
            };
            match halves.map(shrunk).min_by(|a, b| a.0.total_cmp(&b.0)) {
                Some((_, [first, second])) => pending.extend([second, first]),
                None => {
                    effort.advance(rows.len() as f32 / table.len() as f32);
                    let mut conditions = Hull::of(table, rows).conditions(table);
                    conditions
                        .retain(|condition| condition.test != Test::Known || has_nulls[condition.attribute]);
                    rules.push(Rule { conditions, class });
                }
            }
        }
    }
    Model { rules, form: Form::Set }
}

/// Divides ordered values at their widest gap, the one nearest their middle, and nominal ones into the commonest
/// and the rest.
fn halves(attribute: &Attribute, rows: &[usize]) -> Option<[Vec<usize>; 2]> {
    let mut codes: Vec<Code> = rows.iter().map(|&row| attribute.codes[row]).collect();
    codes.sort_unstable();
    let first = if attribute.is_ordered() && codes[0] != NULL {
        let gap = |&at: &usize| (codes[at] - codes[at - 1], at.min(codes.len() - at));
        0..codes[(1..codes.len()).max_by_key(gap)?]
    } else {
        let commonest = codes.chunk_by(|a, b| a == b).max_by_key(|run| (run[0] == NULL, run.len()))?[0];
        commonest..commonest + 1
    };
    let halves: (Vec<_>, Vec<_>) = rows.iter().partition(|&&row| first.contains(&attribute.codes[row]));
    (!halves.0.is_empty() && !halves.1.is_empty()).then(|| halves.into())
}
