//! Every relation, rule and constraint that is known, and the program that they make.

mod calculus;
mod clauses;
mod compile;
mod goals;
mod labels;
mod openness;
mod propositions;
mod questions;
mod relations;
mod review;
mod stored;

pub use clauses::{Added, Change};
pub use goals::Goal;
pub use propositions::{Leaf, Logic, Proposition};
pub use questions::{Constraint, Pick};

use super::Clause;
use super::clause::Shape;
use super::names::Names;
use super::plain::{Predicate, name};
use crate::error::{Code, Error, Result};
use crate::value::{Aggregator, Function};
use arcstr::ArcStr;
use imbl::{HashMap, HashSet, OrdMap, OrdSet};
use std::sync::Arc;

/// Clones share their contents, so a savepoint is a clone. A change that is refused changes nothing.
///
/// A rule may mention what a later statement defines, so most of its faults are only found by
/// [`compile`](Catalog::compile).
#[derive(Clone, Default)]
pub struct Catalog {
    names: Names,
    /// The relations that may hold stated facts.
    stated: HashSet<ArcStr>,
    /// The `~` relations that have stated facts or rules.
    denials: OrdSet<ArcStr>,

    /// By label, with its position among all clauses.
    clauses: HashMap<ArcStr, (u64, Arc<Clause>)>,
    next_position: u64,
    /// The rules and constraints that the clauses stand for, by key.
    units: HashMap<ArcStr, Arc<Clause>>,
    /// The same by what they define, and then by position. None is empty.
    definitions: HashMap<Predicate, OrdMap<(u64, usize), Arc<Clause>>>,
    /// The rough statements that are made from examples.
    exemplified: OrdMap<u64, Arc<Clause>>,
    constraints: OrdMap<u64, Arc<Clause>>,
    /// The labels of the clauses that have each shape.
    shapes: HashMap<Shape, OrdSet<ArcStr>>,
    /// The keys of the units that read each name.
    readers: HashMap<ArcStr, OrdSet<ArcStr>>,
    /// The names that clauses read, but that mean nothing.
    unknown: HashSet<ArcStr>,

    labels: labels::LabelMaker,
    compiled: compile::Compiled,
}

impl Catalog {
    /// Lets rules call a function of the host program, in place of any earlier one of that name.
    pub fn register(&mut self, function: Function) -> Result<()> {
        let name = ArcStr::from(function.name());
        if Function::builtin(&name).is_some() || Aggregator::named(&name).is_some() {
            return Err(Error::new(Code::BadDeclaration, format!("the function `{name}` is built in"))
                .with_help("give yours another name"));
        }
        if self.names.functions.insert(name.clone(), function).is_some() {
            for unit in self.units.values() {
                self.compiled.invalidate(unit);
            }
        }
        self.meaning_changed(&name);
        Ok(())
    }

    /// Whether a query is sure to mean the same under both, as one is a clone of the other.
    pub fn is_same(&self, other: &Catalog) -> bool {
        self.names.schemas.ptr_eq(&other.names.schemas)
            && self.names.shapeless.ptr_eq(&other.names.shapeless)
            && self.names.templates.ptr_eq(&other.names.templates)
            && self.stated.ptr_eq(&other.stated)
            && self.clauses.ptr_eq(&other.clauses)
    }

    /// Whether it has a clause that says the same as this one, under any label.
    pub fn has_like(&self, clause: &Clause) -> bool {
        self.shapes.contains_key(&clause.shape)
    }

    fn readers_of(&self, name: &str) -> impl Iterator<Item = &Arc<Clause>> {
        self.readers.get(name).into_iter().flatten().filter_map(|key| self.units.get(key))
    }

    fn clauses_of(&self, predicate: &Predicate) -> impl Iterator<Item = &Arc<Clause>> + use<'_> {
        self.definitions.get(predicate).into_iter().flat_map(OrdMap::values)
    }

    /// Has the clauses that read `name` or its opposite lowered again.
    fn meaning_changed(&mut self, name: &ArcStr) {
        for name in name::both(name) {
            for clause in self.readers_of(&name).cloned().collect::<Vec<_>>() {
                self.compiled.invalidate(&clause);
            }
            self.note_if_unknown(&name);
        }
    }

    fn note_if_denial(&mut self, name: &ArcStr) {
        if name::is_denied(name) && self.has_content(name) {
            self.denials.insert(name.clone());
        } else {
            self.denials.remove(name);
        }
    }

    /// Whether it has stated facts or rules.
    pub fn has_content(&self, name: &str) -> bool {
        self.stated.contains(name) || self.rules_of(name).next().is_some()
    }

    fn note_if_unknown(&mut self, name: &ArcStr) {
        if self.readers.contains_key(name) && self.names.is_unknown(name) {
            self.unknown.insert(name.clone());
        } else {
            self.unknown.remove(name);
        }
    }
}
