//! `learn … for …`

use super::install::Definition;
use crate::base::models::{Learned, Record};
use crate::base::outcome::count;
use crate::base::run::Runner;
use crate::base::state::State;
use crate::error::{Code, Error, Place, Result};
use crate::job::Job;
use crate::learn::{
    self, Class, Effort, Method, ModelReport, Options, Printer, Reading, RuleScore, Sheet, Table, Taxonomy,
};
use crate::program::Schema;
use crate::syntax::ast::{Learn, Name};
use crate::value::{Brief, Word};
use arcstr::ArcStr;
use std::sync::Arc;

/// A notice names no more chosen rows than this.
const MOST_KEYS_SHOWN: usize = 50;

impl Learned {
    pub(super) fn options(&self) -> Result<Options> {
        let method = Method::named(&self.method).ok_or_else(|| {
            let message =
                format!("a model of the method `{}` cannot be revised or cross-validated", self.method);
            Error::new(Code::CannotLearn, message).with_help("learn it again, or test it on another table")
        })?;
        let given: Vec<_> = self
            .options
            .iter()
            .map(|(name, value)| (name.as_str(), value.clone(), Place::nowhere()))
            .collect();
        Options::new(method, &given)
    }
}

impl Runner<'_> {
    pub(super) fn learn_from_table(
        &mut self,
        learn: &Learn,
        method: Method,
        place: &Place,
        job: &Job,
    ) -> Result<()> {
        let (class, given) = (Self::class_of(learn, place)?, self.settings(&learn.options)?);
        Options::new(method, &given)?;
        let (schema, _) = self.labelled_table(learn, class)?;
        let mut recipe = Learned { method: method.name().into(), ..self.recipe(learn)? };
        if self.faults.is_some() {
            let columns: Vec<_> = schema.column_names().take(1).chain([&recipe.class]).cloned().collect();
            let printer = Printer {
                model: &recipe.parts[0],
                source: &recipe.table,
                key: &columns[0],
                taxonomy: None,
                table: &Table::default(),
            };
            // Later statements may read the relations that a model has beside its own.
            let (rules, tables) = learn::outline(method, &printer, &Effort::new(job, String::new()))?;
            return self.install(&mut recipe, Definition { columns, rules, tables }, place, job).map(drop);
        }
        self.learn_by(recipe, place, job)
    }

    /// The table that a statement names, and the position of its class.
    pub(super) fn labelled_table(&self, learn: &Learn, class: &Name) -> Result<(Arc<Schema>, usize)> {
        let ((table, at_table), at_class) =
            (self.named(&learn.examples)?, Place::new(self.source(), class.span));
        let schema = self.work.state.table(&table, &at_table)?;
        let column = schema.position(&class.text, at_class.clone())?;
        if column == 0 {
            let message = format!(
                "`{}` is the key of `{}`, so it cannot be the class",
                Word(&class.text),
                Word(&table)
            );
            return Err(Error::new(Code::CannotLearn, message).at(at_class, "the first column").with_help(
                "put a column first that tells the rows apart; `import table` without `key:` numbers them",
            ));
        }
        Ok((schema, column))
    }

    /// Learns the model that `recipe` describes, in the place of any that has its name.
    pub(super) fn learn_by(&mut self, mut recipe: Learned, place: &Place, job: &Job) -> Result<()> {
        let (state, model, options) = (self.work.state.clone(), recipe.parts[0].clone(), recipe.options()?);
        let schema = state.table(&recipe.table, place)?;
        job.monitor().begin(format!("reading {}", Word(&recipe.table)));
        let sheet = state.sheet(&schema, place, job)?;
        let Reading { table, rows, notices } = state.read(&sheet, &recipe.class, &options, place, job)?;
        self.notify(notices)?;

        let effort = Effort::new(job, format!("learning {}", Word(&model)));
        let learned = learn::learn(&table, &options, &effort)?;
        let size = Vec::from_iter(learned.size().into_iter().map(|(n, part)| count(n, part))).join(" and ");
        self.finish_or_keep(effort, &model, (!learned.tests_nothing()).then(|| size.clone()))?;
        let effort = Effort::new(job, format!("checking {}", Word(&model)));
        let (verdicts, coverage) = learned.run(&table, &effort);
        effort.finish()?;
        if options.attributes.is_some() {
            self.notify([format!(
                "chose the columns {}",
                learned.column_names(0..table.attributes.len()).join(", ")
            )])?;
        }
        self.notify(learned.examples.as_ref().map(|chosen| {
            let keys =
                chosen.iter().take(MOST_KEYS_SHOWN).map(|&row| Brief(&sheet.value(rows[row], 0)).to_string());
            let keys: Vec<_> = keys.chain((chosen.len() > MOST_KEYS_SHOWN).then(|| "…".into())).collect();
            format!("chose {} to learn from: {}", count(chosen.len(), "row"), keys.join(", "))
        }))?;
        self.notify(learned.tests_nothing().then(|| why_no_rule(&table, &options, &recipe.class)))?;

        let (key, taxonomy) = (sheet.name_of(0), options.taxonomy.as_ref());
        let printer = Printer { model: &model, source: &recipe.table, key, taxonomy, table: &table };
        let columns = vec![key.clone(), recipe.class.clone()];
        let (rules, tables) = learned.source(&printer)?;
        let definition = Definition { columns, rules, tables };
        let clauses = self.install(&mut recipe, definition, place, job)?;
        recipe.coverage =
            clauses.iter().map(|clause| clause.label.clone()).zip(coverage.iter().copied()).collect();
        let wrong = (0..table.len()).filter(|&row| verdicts[row] != Some(table.labels[row]));
        recipe.conceded = wrong.map(|row| sheet.fingerprint(rows[row])).collect();
        let summary = format!("learned {} {}: {size}", Word(&model), recipe.recipe());
        self.work.state.set_record(&Record::Learned(recipe));

        let score = |(clause, coverage): (&Arc<crate::program::Clause>, _)| {
            RuleScore::new(&clause.label, clause.to_string(), coverage)
        };
        let (rules, (reducts, core)) =
            (clauses.iter().zip(coverage).map(score).collect(), learned.reduction());
        self.report(ModelReport {
            summary,
            rules,
            reducts,
            core,
            tree: learned.tree,
            ..compared(&model, &table, &verdicts)
        })
    }
}

impl State {
    pub(super) fn taxonomy(&self, name: &ArcStr, place: &Place, job: &Job) -> Result<Taxonomy> {
        match self.catalog.known(name, place)?.and(self.signed_schema(name)) {
            Some(schema) if schema.arity == 2 => {
                Ok(Taxonomy::new(&self.facts_of(&schema, place, job)?, self.dictionary()))
            }
            _ => Err(Error::new(Code::BadOption, format!("`{}` is not a taxonomy", Word(name))).with_help(
                "a taxonomy has two columns, a child and its parent, as in `is_a(square, polygon).`",
            )),
        }
    }

    pub(super) fn read(
        &self,
        sheet: &Sheet,
        class: &str,
        options: &Options,
        place: &Place,
        job: &Job,
    ) -> Result<Reading> {
        let taxonomy = |name: &ArcStr| self.taxonomy(name, place, job);
        sheet.table(
            sheet.position(class)?,
            options,
            options.taxonomy.as_ref().map(taxonomy).transpose()?.as_ref(),
            job,
        )
    }
}

pub(super) fn edited(model: &ArcStr, place: &Place) -> Error {
    let model = Word(model);
    Error::new(
        Code::InUse,
        format!("`{model}` was edited since it was learned, and learning again would lose that"),
    )
    .at(place.clone(), "")
    .with_help(format!("first `drop {model}.`, or learn under another name"))
}

pub(super) fn compared(model: &str, table: &Table, verdicts: &[Option<Class>]) -> ModelReport {
    let value = |class: Class| &table.classes[class as usize];
    ModelReport::new(
        model,
        table.labels.iter().zip(verdicts).map(|(&label, verdict)| (value(label), verdict.map(value))),
    )
}

fn why_no_rule(table: &Table, options: &Options, class: &str) -> String {
    let reason = if table.classes.len() == 1 {
        format!("every row has the same `{}`", Word(class))
    } else if table.attributes.is_empty() {
        "there is no other column to learn from".into()
    } else if options.size.rules == 1 {
        "`max_rules: 1` leaves no room for one".into()
    } else {
        format!(
            "no column tells `{}` better than chance; for a rare class, try `with weights: balanced`",
            Word(class)
        )
    };
    format!("no rule with a condition was learned, as {reason}")
}
