//! What every `learn` does before and after its learner runs.

use super::table::edited;
use crate::base::models::{Learned, Record};
use crate::base::run::Runner;
use crate::base::state::{Owner, State};
use crate::engine::Relation;
use crate::error::{Code, Error, Place, Result};
use crate::job::Job;
use crate::learn::paths::Weights;
use crate::learn::{Effort, ModelReport};
use crate::program::plain::Title;
use crate::program::{Clause, Schema};
use crate::syntax::ast::Learn;
use crate::value::Word;
use arcstr::ArcStr;
use indexmap::IndexSet;
use std::collections::BTreeMap;
use std::slice;
use std::sync::Arc;

/// A model, as its learner has written it.
#[derive(Default)]
pub(super) struct Definition {
    pub columns: Vec<ArcStr>,
    pub rules: Vec<String>,
    pub tables: BTreeMap<ArcStr, Weights>,
}

impl Definition {
    /// One of facts alone.
    pub fn of(tables: BTreeMap<ArcStr, Weights>) -> Definition {
        Definition { tables, ..Definition::default() }
    }
}

impl Runner<'_> {
    /// What a statement asks for. Fails if its model's name is taken.
    pub(super) fn recipe(&self, learn: &Learn) -> Result<Learned> {
        let (model, at_model) = self.named(&learn.model)?;
        self.work.state.require_replaceable(&model, &at_model)?;
        let [class, method] =
            [&learn.class, &learn.method].map(|name| name.as_ref().map(|it| it.text.clone()));
        Ok(Learned {
            table: self.named(&learn.examples)?.0,
            class: class.unwrap_or_default(),
            method: method.unwrap_or_default(),
            options: self
                .settings(&learn.options)?
                .into_iter()
                .map(|(name, value, _)| (name.into(), value))
                .collect(),
            parts: vec![model],
            fingerprint: 0,
            coverage: Vec::new(),
            conceded: Vec::new(),
        })
    }

    /// Stores a model in the place of any that has its name, and gives its rules.
    pub(super) fn install(
        &mut self,
        recipe: &mut Learned,
        definition: Definition,
        place: &Place,
        job: &Job,
    ) -> Result<Vec<Arc<Clause>>> {
        let (now, model) = (&mut self.work.state, recipe.parts[0].clone());
        let mut in_use = Vec::new();
        if let Some(old) = now.learned(&model) {
            now.stated(&model)
                .cloned()
                .into_iter()
                .try_for_each(|facts| now.remove_facts(&model, &facts, job))?;
            now.rules_of_all(&old.parts).iter().try_for_each(|rule| now.retract_rule(&rule.label, place))?;
            // Tables that come again are only emptied, as applications of the model read them.
            let (again, gone): (Vec<_>, Vec<_>) =
                old.parts[1..].iter().cloned().partition(|part| definition.tables.contains_key(part));
            // Other rules may read a part, so long as the new model has it too.
            in_use
                .extend(gone.into_iter().filter(|part| now.drop_all(slice::from_ref(part), place).is_err()));
            for name in &again {
                now.stated(name).cloned().map_or(Ok(()), |facts| now.remove_facts(name, &facts, job))?;
            }
        }
        let vacant = now.clone();
        if !definition.columns.is_empty() {
            now.name_model_columns(&model, &Vec::from_iter(&definition.columns), place, job)?;
        }
        for (name, Weights { columns, cells }) in &definition.tables {
            vacant.require_free(name, place)?;
            now.name_model_columns(name, &Vec::from_iter(columns), place, job)?;
            let ids = cells.iter().map(|cell| now.dictionary().intern(cell)).collect();
            now.add_facts(
                &Owner::Nobody,
                name,
                Relation::from_rows(columns.len(), vec![ids], job)?,
                place,
                job,
            )?;
        }
        let clauses = now.add_rules(format!("<learned {model}>"), &definition.rules)?;
        let heads = clauses.iter().filter_map(|clause| clause.relation());
        let parts: IndexSet<_> = [&model].into_iter().chain(heads).chain(definition.tables.keys()).collect();
        recipe.parts = parts.into_iter().cloned().collect();
        recipe.parts.iter().try_for_each(|part| vacant.require_free(part, place))?;
        in_use.retain(|part| !recipe.parts.contains(part));
        now.drop_all(&in_use, place)?;
        recipe.fingerprint = now.fingerprint_with_facts(&recipe.parts);
        now.set_record(&Record::Learned(recipe.clone()));
        self.compile()?;
        Ok(clauses)
    }

    /// The recipe and the table of a statement whose method needs `for`.
    pub(super) fn classification(&self, learn: &Learn, place: &Place) -> Result<(Learned, Arc<Schema>)> {
        Ok((self.recipe(learn)?, self.labelled_table(learn, Self::class_of(learn, place)?)?.0))
    }

    /// Installs a model whose columns are the key and the class of a table.
    pub(super) fn install_on(
        &mut self,
        table: &Schema,
        recipe: &mut Learned,
        definition: Definition,
        place: &Place,
        job: &Job,
    ) -> Result<()> {
        let columns = table.column_names().take(1).chain([&recipe.class]).cloned().collect();
        self.install(recipe, Definition { columns, ..definition }, place, job).map(drop)
    }

    /// Fails if the effort was cut short, unless the user wants what it has `found`, such as "3 rules".
    pub(super) fn finish_or_keep(
        &mut self,
        effort: Effort,
        model: &str,
        found: Option<String>,
    ) -> Result<()> {
        effort.finish().or_else(|error| {
            let offer = found.map(|found| format!("{found} of {} so far", Word(model)));
            let is_kept = error.code() == Code::Cancelled
                && offer.is_some_and(|it| self.listener.keeps_unfinished(&it));
            if is_kept { Ok(()) } else { Err(error) }
        })
    }

    /// A report in words alone.
    pub(super) fn tell(&mut self, model: &str, summary: String, notes: Vec<String>) -> Result<()> {
        self.report(ModelReport { model: model.into(), summary, notes, ..ModelReport::default() })
    }
}

impl Learned {
    /// The first line of its report.
    pub(super) fn summary(&self, size: String) -> String {
        format!("learned {} {}: {size}", Word(&self.parts[0]), self.recipe())
    }
}

impl State {
    pub(super) fn require_replaceable(&self, model: &ArcStr, place: &Place) -> Result<()> {
        match self.learned(model) {
            None => self.require_free(model, place),
            Some(old) if !self.is_edited(&old) => Ok(()),
            Some(_) => Err(edited(model, place)),
        }
    }

    /// `help` says what the columns are for.
    pub(super) fn require_arity(&self, name: &ArcStr, arity: usize, help: &str, place: &Place) -> Result<()> {
        self.catalog.known(name, place)?;
        let problem = match self.catalog.schema(name) {
            Some(schema) if schema.arity == arity => return Ok(()),
            Some(schema) => {
                format!("has {}, not {arity}", crate::base::outcome::count(schema.arity, "column"))
            }
            None => "has no facts".into(),
        };
        Err(Error::new(Code::CannotLearn, format!("`{}` {problem}", Title(name)))
            .at(place.clone(), "")
            .with_help(help))
    }

    /// Fails if there are none.
    pub(super) fn examples(&self, name: &ArcStr, arity: usize, place: &Place, job: &Job) -> Result<Relation> {
        let facts = self.database.relation(&self.catalog.readable(name, place)?, arity, job)?;
        Some(facts).filter(|facts| !facts.is_empty()).ok_or_else(|| {
            Error::new(Code::CannotLearn, format!("there are no examples: `{}` is empty", Title(name)))
                .at(place.clone(), "has no facts")
                .with_help("import or state some first")
        })
    }
}
