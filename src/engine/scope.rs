//! Where a join finds its relations.

use super::Relation;
use crate::error::{Code, Error, Result};
use crate::job::Job;
use crate::program::plain::{Atom, Part, Predicate, Role, Term};
use crate::value::{Dictionary, Id};
use arcstr::ArcStr;

/// A relation that is missing is empty.
pub trait Scope {
    fn get(&self, predicate: &Predicate) -> Option<&Relation>;

    fn len(&self, predicate: &Predicate) -> usize {
        self.get(predicate).map_or(0, Relation::len)
    }
}

pub type Relations = hashbrown::HashMap<Predicate, Relation>;

impl Scope for Relations {
    fn get(&self, predicate: &Predicate) -> Option<&Relation> {
        Relations::get(self, predicate)
    }
}

/// A scope with one relation more.
pub struct With<'a>(pub &'a dyn Scope, pub &'a Predicate, pub &'a Relation);

impl Scope for With<'_> {
    fn get(&self, predicate: &Predicate) -> Option<&Relation> {
        if predicate == self.1 { Some(self.2) } else { self.0.get(predicate) }
    }
}

/// The few facts that a join starts from, such as those that have just changed.
pub const SEED: Predicate = temporary(arcstr::literal!("changed"), 0);

pub const fn temporary(name: ArcStr, number: u32) -> Predicate {
    Predicate { name, role: Role::Temporary(number) }
}

/// An atom as a part of a body. No terms stand for the one null column of a relation without columns.
pub fn atom(predicate: &Predicate, terms: impl IntoIterator<Item = Term>) -> Part {
    Part::Atom(Atom { predicate: predicate.clone(), terms: terms.into_iter().collect() })
}

/// What all the joins of one statement share.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub dictionary: &'a Dictionary,
    pub job: &'a Job<'a>,
    pub parameters: &'a [Id],
    /// Whether a join must cost no more than its seed calls for, even if that takes a new index.
    pub follows_change: bool,
}

impl<'a> Context<'a> {
    pub fn new(dictionary: &'a Dictionary, job: &'a Job<'a>) -> Self {
        Context { dictionary, job, parameters: &[], follows_change: false }
    }

    /// Fails well before the ids run out.
    pub fn check_room(&self) -> Result<()> {
        const MOST_VALUES: usize = 2_000_000_000;
        if self.dictionary.entries() < MOST_VALUES {
            return Ok(());
        }
        Err(Error::new(Code::OutOfMemory, format!("the limit of {MOST_VALUES} distinct values was reached"))
            .with_help("look for a range or a recursion that lacks a bound"))
    }

    /// A relation of just this row.
    pub fn one_row(&self, row: &[Id]) -> Result<Relation> {
        let stored = if row.is_empty() { vec![Id::NULL] } else { row.to_vec() };
        Relation::from_rows(row.len(), vec![stored], self.job)
    }
}
