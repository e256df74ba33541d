//! A design as relations, rules and constraints, and in words.

use super::Design;
use super::columns::{Columns, Dependency};
use super::synthesis::Part;
use crate::learn::paths::Weights;
use crate::program::plain::Title;
use crate::value::{List, Value, Word, is_plain_word};
use arcstr::ArcStr;
use indexmap::IndexSet;
use std::collections::BTreeMap;

/// A table with a larger key is numbered instead of named after it.
const LARGEST_NAMING_KEY: usize = 3;
const MOST_KEYS_SHOWN: usize = 5;
const MOST_LINES_SHOWN: usize = 50;

pub struct Writer<'a> {
    design: &'a Design,
    model: &'a ArcStr,
    source: &'a str,
    columns: &'a [ArcStr],
    /// One for each column.
    variables: Vec<String>,
    /// One for each part.
    tables: Vec<String>,
}

impl<'a> Writer<'a> {
    pub fn new(design: &'a Design, model: &'a ArcStr, source: &'a str, columns: &'a [ArcStr]) -> Self {
        let table = |part: &Part| match Vec::from_iter(part.keys[0].iter().map(|it| columns[it].as_str())) {
            key if key.is_empty() => format!("{model}_constant"),
            key if key.len() <= LARGEST_NAMING_KEY => format!("{model}_by_{}", plain(&key.join("_"))),
            _ => format!("{model}_table"),
        };
        let variables = told_apart(columns.iter().map(|name| variable(name)));
        Writer {
            design,
            model,
            source,
            columns,
            variables,
            tables: told_apart(design.parts.iter().map(table)),
        }
    }

    /// Every relation of the model, with its facts if it has any.
    pub fn relations(&self) -> BTreeMap<ArcStr, Weights> {
        let Design { dependencies, coincidences, keys, cover, .. } = self.design;
        let list = |columns| {
            List::new(Vec::from_iter(self.names(columns).map(Value::Text))).map_or(Value::Null, Value::List)
        };
        let facts = |columns: &[&str], cells| Weights {
            columns: columns.iter().map(|&it| it.into()).collect(),
            cells,
        };
        let of_dependencies = |all: &[Dependency]| {
            let fact = |it: &Dependency| [list(it.determinant), Value::Text(self.columns[it.column].clone())];
            facts(&["determinant", "column"], all.iter().flat_map(fact).collect())
        };
        let derived = |columns| Weights { columns: self.names(columns).collect(), cells: Vec::new() };
        let parts = self.parts().flat_map(|(name, it)| [name.into(), list(it.keys[0]), list(it.columns)]);
        let own = [
            ("", facts(&["table", "key", "columns"], parts.collect())),
            ("_key", facts(&["columns"], keys.iter().copied().map(list).collect())),
            ("_dependency", of_dependencies(dependencies)),
            ("_coincidence", of_dependencies(coincidences)),
            ("_cover", of_dependencies(cover)),
            ("_joined", derived(self.all())),
        ];
        let own = own.into_iter().map(|(ending, facts)| (arcstr::format!("{}{ending}", self.model), facts));
        own.chain(self.parts().map(|(name, part)| (name.into(), derived(part.columns)))).collect()
    }

    /// Each table's rule and constraints, and then the rule that joins them.
    pub fn statements(&self) -> Vec<String> {
        let atom = |name: &str, columns: Columns| {
            format!("{}({})", Word(name), listed(columns.iter().map(|column| &self.variables[column])))
        };
        let mut statements = Vec::new();
        for (name, part) in self.parts() {
            let body = self.named_arguments(part.columns);
            statements.push(format!("{} :- {}({body}).", atom(name, part.columns), Title(self.source)));
            for (body, number) in self.violations(name, part).zip(1..) {
                statements.push(format!("@{}{number} :- {body}.", label_start(name)));
            }
        }
        let joined = atom(&format!("{}_joined", self.model), self.all());
        let body = listed(self.parts().map(|(name, part)| atom(name, part.columns)));
        statements.extend((!body.is_empty()).then(|| format!("{joined} :- {body}.")));
        statements
    }

    /// The body of each of a table's constraints.
    fn violations(&self, name: &'a str, part: &'a Part) -> impl Iterator<Item = String> {
        let atom = move |columns: Columns| match columns.is_empty() {
            true => format!("{}({})", Word(name), vec!["_"; part.columns.len()].join(", ")),
            false => format!("{}({})", Word(name), self.named_arguments(columns)),
        };
        let of_key = move |&key: &Columns| match key.is_empty() {
            true => format!("count {{ {} }} > 1", atom(key)),
            false => format!("{0}, count {{ {0} }} > 1", atom(key)),
        };
        let of_dependency = move |&Dependency { determinant, column }: &Dependency| {
            let (variable, both) = (&self.variables[column], atom(determinant.with(column)));
            format!("{}, count_distinct({variable}) {{ {both} }} > 1", atom(determinant))
        };
        let keys = part.keys.iter().filter(|&&key| key != part.columns);
        keys.map(of_key).chain(part.dependencies.iter().map(of_dependency))
    }

    /// How many tables there are.
    pub fn size(&self) -> usize {
        self.tables.len()
    }

    /// The keys, the cover and the tables, a line each.
    pub fn notes(&self) -> Vec<String> {
        let Design { coincidences, keys, cover, .. } = self.design;
        let relation = |ending: &str| Word(&format!("{}{ending}", self.model)).to_string();
        let keys = keys.iter().map(|&key| format!("key: {}", self.words(key)));
        let cover = Dependency::grouped(cover).map(|(determinant, columns)| {
            format!("cover: {} → {}", self.words(determinant), self.words(columns))
        });
        let tables =
            self.parts().map(|(name, it)| format!("table: {}({})", Word(name), self.words(it.columns)));
        let mut notes = shortened(keys, MOST_KEYS_SHOWN, &relation("_key"));
        notes.extend(shortened(cover, MOST_LINES_SHOWN, &relation("_cover")));
        notes.extend(shortened(tables, MOST_LINES_SHOWN, &relation("")));
        notes.extend((!coincidences.is_empty()).then(|| {
            let (number, relation) = (coincidences.len(), relation("_coincidence"));
            format!("set aside: {number} that chance explains, in {relation}")
        }));
        notes
    }

    fn parts(&self) -> impl Iterator<Item = (&str, &Part)> {
        self.tables.iter().map(String::as_str).zip(&self.design.parts)
    }

    fn all(&self) -> Columns {
        Columns::first_of(self.columns.len())
    }

    fn names(&self, columns: Columns) -> impl Iterator<Item = ArcStr> {
        columns.iter().map(|column| self.columns[column].clone())
    }

    fn words(&self, columns: Columns) -> String {
        if columns.is_empty() {
            "[]".into()
        } else {
            listed(columns.iter().map(|it| Word(&self.columns[it])))
        }
    }

    fn named_arguments(&self, columns: Columns) -> String {
        listed(columns.iter().map(|it| format!("{}: {}", Word(&self.columns[it]), self.variables[it])))
    }
}

/// The labels of a table's constraints are this and a number.
pub fn label_start(table: &str) -> String {
    let start = format!("{}_unique_", plain(table));
    if is_plain_word(&start) { start } else { format!("table_{start}") }
}

/// With `_` for each character that a word cannot have.
fn plain(name: &str) -> String {
    name.replace(|c: char| !c.is_alphabetic() && !c.is_ascii_digit(), "_")
}

fn listed(items: impl Iterator<Item = impl ToString>) -> String {
    items.map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

fn shortened(mut lines: impl Iterator<Item = String>, most: usize, relation: &str) -> Vec<String> {
    let mut shown: Vec<_> = lines.by_ref().take(most).collect();
    shown.extend(
        Some(lines.count()).filter(|&rest| rest > 0).map(|rest| format!("… and {rest} more, in {relation}")),
    );
    shown
}

/// `unit_price` gives `UnitPrice`.
fn variable(column: &str) -> String {
    let capitalised = |word: &str| word[..1].to_ascii_uppercase() + &word[1..];
    let words = column.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let name: String = words.map(capitalised).collect();
    if name.starts_with(|c: char| c.is_ascii_uppercase()) { name } else { format!("Column{name}") }
}

/// A name that is taken gets a number.
fn told_apart(names: impl Iterator<Item = String>) -> Vec<String> {
    let mut taken = IndexSet::new();
    for name in names {
        let (mut unique, mut number) = (name.clone(), 1);
        while !taken.insert(unique) {
            number += 1;
            unique = format!("{name}_{number}");
        }
    }
    Vec::from_iter(taken)
}
