//! A query that follows a knowledge base from state to state.

use super::outcome::Answers;
use super::run::bind;
use super::state::State;
use crate::engine::{Relation, Standing};
use crate::error::{Place, Result};
use crate::job::Job;
use crate::program::Catalog;
use crate::syntax::ast;
use crate::value::{Dictionary, Value};
use std::sync::Arc;

#[derive(Clone)]
pub(super) struct Live {
    written: Arc<Written>,
    /// What `standing` was lowered under.
    catalog: Catalog,
    standing: Standing,
    /// The answer as it was last told.
    rows: Relation,
    dictionary: Arc<Dictionary>,
}

struct Written {
    query: ast::Query,
    place: Place,
    parameters: Vec<(String, Value)>,
}

impl Written {
    fn lower(&self, catalog: &Catalog) -> Result<Standing> {
        let given = |name: &str| self.parameters.iter().find(|it| it.0 == name).map(|it| it.1.clone());
        let query = catalog.query(&self.query, &self.place, &given)?;
        let values = bind(&query.parameters, given)?;
        Ok(Standing::new(query, values))
    }
}

impl Live {
    /// It has no rows until it [advances](Self::advance).
    pub fn new(
        query: ast::Query,
        place: Place,
        parameters: Vec<(String, Value)>,
        state: &State,
    ) -> Result<Live> {
        let written = Arc::new(Written { query, place, parameters });
        let standing = written.lower(&state.catalog)?;
        let rows = Relation::empty(standing.query().answer.arity);
        let (catalog, dictionary) = (state.catalog.clone(), Arc::clone(state.dictionary()));
        Ok(Live { written, catalog, standing, rows, dictionary })
    }

    /// Moves on to `state`, and gives the answer that it had before. After a failure it still has that.
    pub fn advance(&mut self, state: &State, job: &Job) -> Result<Relation> {
        if !Arc::ptr_eq(&self.dictionary, state.dictionary()) {
            let rows = self.rows.renumbered(&self.dictionary, state.dictionary(), job)?;
            self.standing = self.written.lower(&self.catalog)?;
            (self.rows, self.dictionary) = (rows, Arc::clone(state.dictionary()));
        }
        if !self.catalog.is_same(&state.catalog) {
            let standing = self.written.lower(&state.catalog)?;
            let (new, old) = (standing.query(), self.standing.query());
            if new.answer != old.answer || new.helpers != old.helpers {
                self.standing = standing;
            }
            self.catalog = state.catalog.clone();
        }
        let mut rows = self.standing.answer(&state.database, job)?;
        let query = self.standing.query();
        if query.limit.is_some() {
            let first = rows.sorted(&query.order, query.limit, &self.dictionary, job)?;
            rows = Relation::from_rows(rows.arity(), vec![first], job)?;
        }
        Ok(std::mem::replace(&mut self.rows, rows))
    }

    /// Moves on to `state`, and gives the rows that are added and those that are removed, if there are any.
    pub fn changes(&mut self, state: &State, job: &Job) -> Result<Option<(Answers, Answers)>> {
        let old = self.advance(state, job)?;
        let tell = || {
            let changes = self.rows.changes_since(&old, job)?;
            if changes.added.is_empty() && changes.removed.is_empty() {
                return Ok(None);
            }
            Ok(Some((self.answers(&changes.added, job)?, self.answers(&changes.removed, job)?)))
        };
        let told: Result<_> = tell();
        told.inspect_err(|_| self.rows = old)
    }

    pub fn place(&self) -> &Place {
        &self.written.place
    }

    pub fn rows(&self) -> &Relation {
        &self.rows
    }

    /// Some of its rows, in its order.
    pub fn answers(&self, rows: &Relation, job: &Job) -> Result<Answers> {
        let query = self.standing.query();
        let ids = rows.sorted(&query.order, None, &self.dictionary, job)?;
        Ok(Answers::new(query.columns.clone(), ids, Arc::clone(&self.dictionary)))
    }
}
