//! Pawlak's rough sets: which attributes are needed to tell the classes apart, and which rules are certain.
//!
//! Rows that no attribute tells apart share a *cell*: the list of their classes. A rule for a cell of one class
//! is certain, and one for a cell of several says that those are possible.

use super::aq;
use super::effort::Effort;
use super::options::{Method, Options};
use super::print::CELLS;
use super::rule::{Model, Rule};
use super::table::{Class, Table};
use crate::value::{List, Value, Word};
use std::collections::BTreeSet;

/// With more attributes, or cells to compare, only one reduct is found.
const MOST_SEARCHED_ATTRIBUTES: usize = 16;
const MOST_SEARCHED_CELLS: usize = 50_000_000;

pub struct Reduction {
    /// The least sets of attributes that still tell each row's cell, the smallest first.
    pub reducts: Vec<Vec<usize>>,
    /// The attributes that are in every reduct.
    pub core: Vec<usize>,
}

/// The table with cells for classes. The last cell holds every class, and is for rows that are unlike any seen.
pub fn by_cell(table: &Table) -> Table {
    let groups = table.groups(&table.all_attributes());
    let classes_of =
        |rows: &Vec<usize>| rows.iter().map(|&row| table.labels[row]).collect::<BTreeSet<Class>>();
    let mut cells: Vec<BTreeSet<Class>> =
        groups.iter().map(classes_of).chain([(0..table.classes.len() as Class).collect()]).collect();
    let order = |cell: &BTreeSet<Class>| (cell.len(), cell.clone());
    cells.sort_by_cached_key(order);
    cells.dedup();
    let mut labels = vec![0; table.len()];
    for rows in &groups {
        let cell = cells.binary_search_by_key(&order(&classes_of(rows)), order).unwrap_or_default();
        rows.iter().for_each(|&row| labels[row] = cell as Class);
    }
    let value = |cell: &BTreeSet<Class>| {
        List::new(cell.iter().map(|&class| table.classes[class as usize].clone()).collect())
            .map_or(Value::Null, Value::List)
    };
    Table {
        attributes: table.attributes.clone(),
        classes: cells.iter().map(value).collect(),
        costs: vec![1.0; cells.len()],
        labels,
    }
}

impl Reduction {
    pub fn of(cells: &Table, effort: &Effort) -> Reduction {
        let is_enough = |attributes: &[usize]| {
            let is_pure =
                |rows: &Vec<usize>| rows.iter().all(|&row| cells.labels[row] == cells.labels[rows[0]]);
            effort.goes_on() && cells.groups(attributes).iter().all(is_pure)
        };
        let less = |attributes: &[usize], gone: usize| -> Vec<usize> {
            attributes.iter().copied().filter(|&at| at != gone).collect()
        };
        let all = cells.all_attributes();
        let (core, optional): (Vec<usize>, Vec<usize>) =
            all.iter().partition(|&&at| !is_enough(&less(&all, at)));
        if optional.len() > MOST_SEARCHED_ATTRIBUTES
            || (cells.len() * all.len()) << optional.len() > MOST_SEARCHED_CELLS
        {
            let shed = |kept: Vec<usize>, &at: &usize| {
                Some(less(&kept, at)).filter(|fewer| is_enough(fewer)).unwrap_or(kept)
            };
            return Reduction { reducts: vec![optional.iter().rev().fold(all.clone(), shed)], core };
        }
        let (mut subsets, mut found, mut reducts) =
            (Vec::from_iter(0..1u32 << optional.len()), Vec::<u32>::new(), Vec::new());
        subsets.sort_by_key(|subset| subset.count_ones());
        for subset in subsets {
            let is_in = |at: &usize| {
                optional.binary_search(at).is_ok_and(|bit| subset >> bit & 1 == 1) || core.contains(at)
            };
            let attributes: Vec<usize> = all.iter().copied().filter(is_in).collect();
            if !found.iter().any(|smaller| smaller & !subset == 0)
                && (attributes == all || is_enough(&attributes))
            {
                found.push(subset);
                reducts.push(attributes);
            }
        }
        Reduction { reducts, core }
    }

    /// Rules over the first reduct, the certain ones first, each of which holds of the seen rows on its own.
    pub fn model(&self, cells: &Table, effort: &Effort) -> Model {
        let (reduct, unknown) = (&self.reducts[0], cells.classes.len() as Class - 1);
        let table = cells.select(&Vec::from_iter(0..cells.len()), reduct);
        let (options, mut rules) = (Options::of(Method::Aq), Vec::new());
        for cell in (0..=unknown).filter(|_| unknown > 0) {
            let wanted = table.rows_of(cell);
            let unwanted = super::table::without(table.all_rows(), &wanted);
            rules.extend(aq::Stars { table: &table, options: &options, effort }.cover(
                cell,
                wanted,
                &unwanted,
                |_, _, _| (),
            ));
        }
        rules
            .iter_mut()
            .flat_map(|rule| &mut rule.conditions)
            .for_each(|it| it.attribute = reduct[it.attribute]);
        rules.push(Rule::always(unknown));
        Model::list(rules)
    }
}

/// Whether a row of this class belongs in the cell.
pub fn admits(cell: &Value, class: &Value) -> bool {
    matches!(cell, Value::List(classes) if classes.contains(class))
}

fn listed<'a>(cells: impl Iterator<Item = &'a Value>) -> String {
    cells.map(Value::to_string).collect::<Vec<_>>().join(", ")
}

/// For each class, the rough concept over the cut that the rules define.
pub fn concepts(model: &str, classes: &[Value], cells: &[Value]) -> Vec<String> {
    let concept = |class: &Value| {
        let envelope = || cells.iter().filter(|cell| admits(cell, class));
        let core = envelope().filter(|cell| matches!(cell, Value::List(classes) if classes.len() == 1));
        let cut = format!("{model}{CELLS}");
        format!(
            "rough {}(Row, {class}) over {} = [{{{}}}, {{{}}}].",
            Word(model),
            Word(&cut),
            listed(core),
            listed(envelope())
        )
    };
    classes.iter().map(concept).collect()
}
