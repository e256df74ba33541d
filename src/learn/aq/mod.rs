//! Michalski's AQ family: covering by stars (AQ7), and the programs that were built around it.

pub mod choose;
pub mod revise;
pub mod simplify;
pub mod standing;
mod star;
pub mod uniclass;

pub use star::Stars;

use super::effort::Effort;
use super::options::{Cover, Options};
use super::rule::{Condition, Form, Model, Rule, Test};
use super::table::{Attribute, Code, NULL, Rows, Table, without};

/// The table is consistent.
pub fn learn(table: &Table, options: &Options, effort: &Effort) -> Model {
    let (stars, mut classes) = (Stars { table, options, effort }, table.rarest_first());
    let commonest = classes.last().copied().unwrap_or_default();
    if options.cover == Cover::Ordered || classes.len() == 1 {
        classes.pop();
    }
    let (mut rules, mut open) = (Vec::<Rule>::new(), table.all_rows());
    for class in classes {
        let wanted = table.rows_of(class);
        let unwanted = without(open.clone(), &wanted);
        let rivals = if options.cover == Cover::Disjoint { &rules[..] } else { &[] };
        let adapt = |rule: &mut Rule, seed: usize, wanted: &Rows| {
            rivals.iter().for_each(|rival| avoid(rule, rival, seed, wanted, table))
        };
        let found = stars.cover(class, wanted, &unwanted, adapt);
        rules.extend(found);
        if options.cover == Cover::Ordered {
            open = unwanted;
        }
    }
    rules.push(Rule::always(commonest));
    Model { rules, form: if options.cover == Cover::Ordered { Form::List } else { Form::Set } }
}

/// Narrows `rule` until no row at all, seen or not, could match both. The seed does not match the rival.
fn avoid(rule: &mut Rule, rival: &Rule, seed: usize, wanted: &Rows, table: &Table) {
    let excludes = |own: &Condition, other: &Condition| {
        own.attribute == other.attribute
            && are_apart(&own.test, &other.test, &table.attributes[own.attribute])
    };
    if rule.conditions.iter().any(|own| rival.conditions.iter().any(|other| excludes(own, other))) {
        return;
    }
    let opposite = |&Condition { attribute: at, ref test }: &Condition| {
        let attribute = &table.attributes[at];
        let test = match *test {
            _ if attribute.codes[seed] == NULL => Test::Null,
            Test::Null => Test::Known,
            Test::From(threshold) => Test::Below(threshold),
            Test::Below(threshold) => Test::From(threshold),
            _ => Test::Among(
                (1..attribute.values.len() as Code).filter(|&code| !test.passes(code, attribute)).collect(),
            ),
        };
        Condition { attribute: at, test }
    };
    let covered = rule.rows_among(table, wanted.clone());
    let ways_out = rival.conditions.iter().filter(|condition| !condition.holds(table, seed)).map(opposite);
    rule.conditions.extend(ways_out.max_by_key(|way| way.rows(table).intersection_count(&covered)));
    rule.merge_conditions(table);
}

fn are_apart(a: &Test, b: &Test, attribute: &Attribute) -> bool {
    match (a, b) {
        (Test::Null, other) | (other, Test::Null) => *other != Test::Null,
        (Test::From(start), Test::Below(end)) | (Test::Below(end), Test::From(start)) => start >= end,
        (Test::Among(codes), other) | (other, Test::Among(codes)) => {
            !codes.iter().any(|&code| other.passes(code, attribute))
        }
        (Test::Under(group), other @ Test::Under(_)) => {
            !attribute.groups()[*group].members.iter().any(|&code| other.passes(code, attribute))
        }
        _ => false,
    }
}
