//! One version of a knowledge base, and the changes that lead to the next.
//!
//! After a change has failed, the state must be dropped in favour of an earlier clone.

mod constraints;
mod definitions;
mod facts;
mod ledger;
mod renumber;
mod sources;

pub use ledger::{Item, Ledger, Owner, Share};
pub use sources::Released;

use crate::engine::{Database, Relation};
use crate::error::Result;
use crate::program::{Catalog, plain::Predicate};
use crate::value::{Dictionary, Function, Id, Kind};
use arcstr::ArcStr;
use std::sync::Arc;

/// Everything that is known at one moment. Clones are O(1): a snapshot or a savepoint is a clone.
#[derive(Clone)]
pub struct State {
    pub catalog: Catalog,
    /// Its stated facts are the union of the ledger's shares, and its program is the catalog's.
    pub database: Database,
    pub ledger: Ledger,
    /// How many commits have led to it.
    pub commit: u64,
}

impl Default for State {
    fn default() -> Self {
        let database = Database::new(Arc::default());
        State { catalog: Catalog::default(), database, ledger: Ledger::default(), commit: 0 }
    }
}

impl State {
    /// An empty state, in which rules can call these functions.
    pub fn new(functions: &[Function]) -> Result<State> {
        let mut state = State::default();
        functions.iter().try_for_each(|function| state.catalog.register(function.clone()))?;
        Ok(state)
    }

    pub fn dictionary(&self) -> &Arc<Dictionary> {
        self.database.dictionary()
    }

    /// `None` if the relation has no stated facts.
    pub fn stated(&self, relation: &ArcStr) -> Option<&Relation> {
        self.database.stated(&Predicate::named(relation))
    }

    pub fn stated_kinds(&self, predicate: &Predicate, column: usize) -> Vec<Kind> {
        let facts = self.database.stated(predicate).filter(|facts| column < facts.arity());
        facts.map(|facts| facts.kinds(column, self.dictionary()).iter().collect()).unwrap_or_default()
    }

    /// Makes the state fit to be asked. It costs nothing if no rule has changed.
    pub fn compile(&mut self) -> Result<()> {
        while !self.catalog.compile()?.is_same(self.database.program()) {
            self.database.set_program(self.catalog.program().clone());
            self.follow_models()?;
        }
        Ok(())
    }

    /// A row as source, without the `.`.
    pub fn fact_text(&self, relation: &str, arity: usize, row: &[Id]) -> String {
        let values: Vec<_> = row[..arity].iter().map(|&id| self.dictionary().value(id).to_string()).collect();
        Predicate::named(relation).atom_text(&values)
    }
}
