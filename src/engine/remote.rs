//! Another place where relations can be derived, such as a cluster.

use super::{Database, Relation};
use crate::error::Result;
use crate::job::Job;
use crate::program::plain::{Predicate, Query};
use crate::value::{Dictionary, Id, Value};
use std::{fmt::Debug, ops::ControlFlow};

pub trait Remote: Debug + Send + Sync {
    /// It may leave out rows that come after the query's limit.
    fn answer(&self, database: &Database, query: &Query, parameters: &[Value], job: &Job)
    -> Result<Relation>;

    fn relation(
        &self,
        database: &Database,
        predicate: &Predicate,
        arity: usize,
        job: &Job,
    ) -> Result<Relation>;

    /// How many facts a relation has.
    fn count(&self, database: &Database, predicate: &Predicate, job: &Job) -> Result<usize>;

    /// Goes through a relation's facts in the order of their values, without ever holding all of them.
    fn read_sorted(
        &self,
        database: &Database,
        predicate: &Predicate,
        visit: &mut Visit,
        job: &Job,
    ) -> Result<()>;
}

/// Some consecutive rows. It is empty only if it is the only page.
#[derive(Clone, Copy)]
pub struct Page<'a> {
    /// Flat rows. A row of no columns is one id.
    pub ids: &'a [Id],
    pub dictionary: &'a Dictionary,
    pub is_first: bool,
    pub is_last: bool,
}

impl<'a> Page<'a> {
    pub fn only(ids: &'a [Id], dictionary: &'a Dictionary) -> Self {
        Page { ids, dictionary, is_first: true, is_last: true }
    }
}

pub type Visit<'a> = dyn FnMut(Page) -> Result<ControlFlow<()>> + 'a;
