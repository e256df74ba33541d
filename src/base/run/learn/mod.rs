//! `learn`, `apply`, `test` and `revise`.

mod apply;
mod automaton;
mod bayes;
mod case;
mod classic;
mod completion;
mod consult;
mod formula;
mod install;
mod links;
mod local_units;
mod methods;
mod network;
mod oracle;
mod patterns;
mod refine;
mod relational;
mod revise;
mod schema;
mod table;
mod talkmine;
mod test;
mod test_relation;
mod theory;
mod trepan;
mod validity;

use super::Runner;
use crate::base::outcome::Outcome;
use crate::base::state::State;
use crate::error::{Error, Place, Result};
use crate::job::Job;
use crate::learn::{ModelReport, Sheet};
use crate::program::{Schema, relation_name};
use crate::syntax::ast::RelationName;
use arcstr::ArcStr;

impl Runner<'_> {
    /// A relation that a statement names, and where it does so.
    fn named(&self, relation: &RelationName) -> Result<(ArcStr, Place)> {
        Ok((relation_name(relation), Place::new(self.source(), relation.name.span)))
    }

    fn report(&mut self, report: ModelReport) -> Result<()> {
        self.listener.receive(Outcome::Model(Box::new(report)))
    }

    fn notify(&mut self, notices: impl IntoIterator<Item = String>) -> Result<()> {
        notices.into_iter().try_for_each(|notice| self.listener.receive(Outcome::Notice(notice)))
    }
}

impl State {
    /// All facts of a relation, stated and derived. The state is compiled.
    fn facts_of(&self, schema: &Schema, place: &Place, job: &Job) -> Result<crate::engine::Relation> {
        self.database.relation(&self.catalog.readable(&schema.name, place)?, schema.arity, job)
    }

    fn sheet<'a>(&'a self, table: &'a Schema, place: &Place, job: &Job) -> Result<Sheet<'a>> {
        let facts = self.facts_of(table, place, job)?;
        Sheet::new(table, &facts, self.dictionary(), job).map_err(|error: Error| error.or_at(place, ""))
    }
}
