//! `learn`, `apply`, `test` and `revise`.

mod apply;
mod automaton;
mod bayes;
mod case;
mod classic;
mod completion;
mod consult;
mod formula;
mod fuzzy;
mod install;
mod links;
mod local_units;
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
use crate::error::{Code, Error, Place, Result};
use crate::job::Job;
use crate::learn::decompose::Reader;
use crate::learn::refine::Refiner;
use crate::learn::{ModelReport, Sheet};
use crate::program::{Schema, relation_name};
use crate::syntax::ast::{Learn, RelationName};
use arcstr::ArcStr;

impl Runner<'_> {
    pub(super) fn learn(&mut self, learn: &Learn, place: &Place, job: &Job) -> Result<()> {
        self.compile()?;
        match (&learn.class, learn.method.as_ref().map(|name| name.text.as_str())) {
            (None, Some("bayes")) => self.learn_completion(learn, place, job),
            (None, Some("grammar")) => self.learn_grammar(learn, place, job),
            (_, Some("kbann")) => self.refine(learn, Refiner::Kbann, place, job),
            (_, Some("either")) => self.refine(learn, Refiner::Either, place, job),
            (_, Some("kt")) => self.learn_from_weights(learn, Reader::Kt, place, job),
            (_, Some("n_of_m")) => self.learn_from_weights(learn, Reader::NOfM, place, job),
            (_, Some("trepan")) => self.learn_by_trepan(learn, place, job),
            (_, Some("local_units")) => self.learn_local_units(learn, place, job),
            (_, Some("rulex")) => self.learn_by_rulex(learn, place, job),
            (_, Some("recurrent")) => self.learn_recurrent(learn, place, job),
            (_, Some("automaton")) => self.learn_automaton(learn, place, job),
            (_, Some("formula")) => self.learn_formula(learn, place, job),
            (None, Some("paths")) => self.learn_links(learn, place, job),
            (None, Some("third_normal_form")) => self.learn_design(learn, place, job),
            (None, Some("near_misses")) => self.learn_from_near_misses(learn, place, job),
            (None, Some("explanation")) => self.learn_by_explanation(learn, place, job),
            (None, Some("talkmine")) => self.learn_category(learn, place, job),
            (Some(class), Some("version_space")) => self.learn_version_space(learn, class, place, job),
            (
                Some(class),
                Some(
                    method @ ("paths" | "grammar" | "third_normal_form" | "near_misses" | "explanation"
                    | "talkmine"),
                ),
            ) => Err(Error::new(Code::BadOption, format!("the method `{method}` predicts no column"))
                .at(Place::new(self.source(), class.span), "")
                .with_help("leave out `for`")),
            (Some(class), _) => self.learn_from_table(learn, class, place, job),
            (None, _) => self.learn_relation(learn, place, job),
        }
    }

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
