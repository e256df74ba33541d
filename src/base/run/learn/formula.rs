//! `learn … using formula`

use super::install::Definition;
use super::test::Keys;
use crate::base::run::Runner;
use crate::base::state::State;
use crate::error::{Code, Error, Place, Result};
use crate::job::Job;
use crate::learn::formula::{self, Fit, Numbers, Plan};
use crate::learn::{Effort, ModelReport, Sheet, read_options};
use crate::syntax::ast::Learn;
use crate::value::Word;
use arcstr::ArcStr;

impl Runner<'_> {
    pub(super) fn learn_formula(&mut self, learn: &Learn, place: &Place, job: &Job) -> Result<()> {
        let (mut plan, given) = (Plan::default(), self.settings(&learn.options)?);
        read_options("the method `formula`", &Plan::OPTIONS, &given, |name, value| plan.set(name, value))?;
        let ((mut recipe, schema), state) = (self.classification(learn, place)?, self.work.state.clone());
        plan.columns.ignore.iter().try_for_each(|column| schema.position(column, place.clone()).map(drop))?;
        if self.faults.is_some() {
            return self.install_on(&schema, &mut recipe, Definition::default(), place, job);
        }
        let (model, sheet) = (recipe.parts[0].clone(), state.sheet(&schema, place, job)?);
        let target = sheet.position(&recipe.class)?;
        let (numbers, notices) = Numbers::read(&sheet, target, &plan, job)?;
        self.notify(notices)?;
        let effort = Effort::new(job, format!("learning {}", Word(&model)));
        let formula = formula::evolve(&numbers, &plan, &effort);
        self.finish_or_keep(effort, &model, formula.as_ref().map(|_| "best formula".into()))?;
        let formula = formula.ok_or_else(|| {
            Error::new(
                Code::CannotLearn,
                format!("no formula gives finite values of `{}`", Word(&recipe.class)),
            )
            .with_help("derive a table in units that make its numbers less extreme")
        })?;
        self.notify(formula.is_constant().then(|| {
            format!(
                "the formula is a constant, as no other tells `{}` better than chance",
                Word(&recipe.class)
            )
        }))?;
        let rules = vec![formula.rule(&model, &sheet, &numbers.names, &recipe.class)];
        self.install_on(&schema, &mut recipe, Definition { rules, ..Definition::default() }, place, job)?;
        let state = &self.work.state;
        let notes = state.rules_of_all(&recipe.parts).iter().map(ToString::to_string).collect();
        let summary = recipe.summary(format!("a formula of size {}", formula.size()));
        let report = state.fit(&model, &sheet, target, place, job)?;
        self.report(ModelReport { summary, notes, ..report })
    }
}

impl State {
    /// Runs a model of a numeric column over its own table. The state is compiled.
    pub(super) fn fit(
        &self,
        model: &ArcStr,
        sheet: &Sheet,
        target: usize,
        place: &Place,
        job: &Job,
    ) -> Result<ModelReport> {
        let (targets, given) =
            (formula::targets(sheet, target)?, self.labels_by(model, &Keys::of(sheet), place, job)?);
        let pairs =
            targets.into_iter().map(|(row, target)| (target, self.dictionary().value(given[row]).as_f64()));
        Ok(ModelReport { model: model.to_string(), fit: Some(Fit::of(pairs)), ..ModelReport::default() })
    }
}
