//! Wu's HCV: examples are put in groups that one rule can cover, and HFL finds a short rule for each group.
//!
//! A column of a group's extension matrix is the set of counter-examples that one of its selectors keeps out.

use super::effort::Effort;
use super::hull::Hull;
use super::rule::{Condition, Model, Rule};
use super::table::{Rows, Table, without};

/// The table is consistent. The commonest class gets no rules, and takes the rows that are left.
pub fn learn(table: &Table, effort: &Effort) -> Model {
    let (mut classes, mut rules) = (table.rarest_first(), Vec::new());
    let commonest = classes.pop().unwrap_or_default();
    for class in classes {
        let members = table.rows_of(class);
        let against = without(table.all_rows(), &members);
        let (mut left, mut counter_examples): (Vec<_>, Vec<_>) =
            (members.ones().collect(), against.ones().collect());
        while !left.is_empty() && effort.goes_on() {
            let (mut group, before) = (Hull::of(table, []), left.len());
            left.retain(|&row| !effort.goes_on() || !join(&mut group, row, &mut counter_examples, table));
            effort.advance((before - left.len()) as f32 / table.len() as f32);
            if effort.goes_on() {
                rules.push(Rule { conditions: hfl(group.conditions(table), against.clone(), table), class });
            }
        }
    }
    rules.push(Rule::always(commonest));
    Model::list(rules)
}

/// Adds the row to the group, unless some counter-example would have only dead elements left.
fn join(group: &mut Hull, row: usize, counter_examples: &mut [usize], table: &Table) -> bool {
    if group.contains(table, row) && !table.attributes.is_empty() {
        return true;
    }
    let mut wider = group.clone();
    wider.add(table, row);
    match counter_examples.iter().position(|&other| wider.contains(table, other)) {
        // One that was in the way is likely to be so again.
        Some(at) => counter_examples[..=at].rotate_right(1),
        None => {
            *group = wider;
            return true;
        }
    }
    false
}

/// Few of the selectors that together keep out all of `left`.
fn hfl(selectors: Vec<Condition>, mut left: Rows, table: &Table) -> Vec<Condition> {
    let column = |selector: Condition| (without(left.clone(), &selector.rows(table)), selector);
    let mut columns: Vec<(Rows, Condition)> = selectors.into_iter().map(column).collect();
    let mut chosen = Vec::new();
    while !left.is_clear() {
        let (mut once, mut again) = (Rows::with_capacity(left.len()), Rows::with_capacity(left.len()));
        for (alive, _) in &columns {
            again.union_with(&(&once & alive));
            once.union_with(alive);
        }
        let fast = columns.iter().position(|(alive, _)| *alive == left);
        let inevitable = || columns.iter().position(|(alive, _)| !alive.is_subset(&again));
        if let Some(at) = fast.or_else(inevitable) {
            let (alive, selector) = columns.remove(at);
            left.difference_with(&alive);
            columns.iter_mut().for_each(|(others, _)| others.difference_with(&alive));
            chosen.push(selector);
            continue;
        }
        let is_eliminable = |&at: &usize| {
            (0..columns.len()).any(|other| other != at && columns[at].0.is_subset(&columns[other].0))
        };
        let least_frequent = || (0..columns.len()).min_by_key(|&at| columns[at].0.count_ones(..));
        let Some(at) = (0..columns.len()).rfind(is_eliminable).or_else(least_frequent) else { break };
        columns.remove(at);
    }
    chosen
}
