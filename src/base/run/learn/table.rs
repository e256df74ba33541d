//! `learn … for …`

use crate::base::models::{Learned, Record};
use crate::base::outcome::count;
use crate::base::run::Runner;
use crate::base::state::State;
use crate::error::{Code, Error, Place, Result};
use crate::job::Job;
use crate::learn::{
    self, Class, Effort, Method, ModelReport, Options, Printer, Reading, RuleScore, Sheet, Table, Taxonomy,
};
use crate::syntax::ast::{Learn, Name};
use crate::value::{Brief, Word};
use arcstr::ArcStr;

/// A notice names no more chosen rows than this.
const MOST_KEYS_SHOWN: usize = 50;

impl Learned {
    pub(super) fn options(&self) -> Result<Options> {
        let given: Vec<_> = self
            .options
            .iter()
            .map(|(name, value)| (name.as_str(), value.clone(), Place::nowhere()))
            .collect();
        Options::new(Method::named(&self.method)?, &given)
    }
}

impl Runner<'_> {
    pub(super) fn learn_from_table(
        &mut self,
        learn: &Learn,
        class: &Name,
        place: &Place,
        job: &Job,
    ) -> Result<()> {
        let ((model, at_model), (table, at_table)) =
            (self.named(&learn.model)?, self.named(&learn.examples)?);
        let at = |name: &Name| Place::new(self.source(), name.span);
        let method = learn
            .method
            .as_ref()
            .map(|name| Method::named(&name.text).map_err(|error| error.at(at(name), "")));
        let (method, given) = (method.transpose()?.unwrap_or_default(), self.settings(&learn.options)?);
        Options::new(method, &given)?;
        let schema = self.work.state.table(&table, &at_table)?;
        if schema.position(&class.text, at(class))? == 0 {
            let message = format!(
                "`{}` is the key of `{}`, so it cannot be the class",
                Word(&class.text),
                Word(&table)
            );
            return Err(Error::new(Code::CannotLearn, message).at(at(class), "the first column").with_help(
                "put a column first that tells the rows apart; `import table` without `key:` numbers them",
            ));
        }
        self.work.state.require_replaceable(&model, &at_model)?;
        let recipe = Learned {
            table,
            class: class.text.clone(),
            method: method.name().into(),
            options: given.into_iter().map(|(name, value, _)| (name.into(), value)).collect(),
            parts: vec![model],
            fingerprint: 0,
            coverage: Vec::new(),
            conceded: Vec::new(),
        };
        if self.faults.is_some() {
            let columns: Vec<_> = schema.column_names().take(1).chain([&recipe.class]).collect();
            self.work.state.name_model_columns(&recipe.parts[0], &columns, place, job)?;
            let fingerprint = self.work.state.fingerprint(&recipe.parts);
            self.work.state.set_record(&Record::Learned(Learned { fingerprint, ..recipe }));
            return Ok(());
        }
        self.learn_by(recipe, place, job)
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
        if let Err(error) = effort.finish() {
            let offer = format!("{} of {} so far", count(learned.rule_count(), "rule"), Word(&model));
            if error.code() != Code::Cancelled
                || learned.tests_nothing()
                || !self.listener.keeps_unfinished(&offer)
            {
                return Err(error);
            }
        }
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
        let statements = learned.statements(&Printer {
            model: &model,
            source: &recipe.table,
            key,
            taxonomy,
            table: &table,
        });
        let now = &mut self.work.state;
        if let Some(old) = now.learned(&model) {
            now.rules_of_all(&old.parts).iter().try_for_each(|rule| now.retract_rule(&rule.label, place))?;
            now.drop_all(&old.parts[1..], place)?;
        }
        let vacant = now.clone();
        now.name_model_columns(&model, &[key, &recipe.class], place, job)?;
        let clauses = now.add_rules(format!("<learned {model}>"), &statements)?;
        let heads = clauses.iter().filter_map(|clause| clause.relation());
        recipe.parts = indexmap::IndexSet::<_>::from_iter([&model].into_iter().chain(heads))
            .into_iter()
            .cloned()
            .collect();
        recipe.parts.iter().try_for_each(|part| vacant.require_free(part, place))?;
        recipe.fingerprint = now.fingerprint(&recipe.parts);
        recipe.coverage =
            clauses.iter().map(|clause| clause.label.clone()).zip(coverage.iter().copied()).collect();
        let wrong = (0..table.len()).filter(|&row| verdicts[row] != Some(table.labels[row]));
        recipe.conceded = wrong.map(|row| sheet.fingerprint(rows[row])).collect();
        let summary =
            format!("learned {} {}: {}", Word(&model), recipe.recipe(), count(learned.rule_count(), "rule"));
        now.set_record(&Record::Learned(recipe));

        let score = |(clause, coverage): (&std::sync::Arc<crate::program::Clause>, _)| {
            RuleScore::new(&clause.label, clause.to_string(), coverage)
        };
        let (rules, (reducts, core)) =
            (clauses.iter().zip(coverage).map(score).collect(), learned.reduction());
        self.compile()?;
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
    fn require_replaceable(&self, model: &ArcStr, place: &Place) -> Result<()> {
        match self.learned(model) {
            None => self.require_free(model, place),
            Some(old) if !self.is_edited(&old) => Ok(()),
            Some(_) => Err(edited(model, place)),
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
        let taxonomy = |name: &ArcStr| match self.catalog.known(name, place)?.and(self.catalog.schema(name)) {
            Some(schema) if schema.arity == 2 => {
                Ok(Taxonomy::new(&self.facts_of(schema, place, job)?, self.dictionary()))
            }
            _ => Err(Error::new(Code::BadOption, format!("`{}` is not a taxonomy", Word(name))).with_help(
                "a taxonomy has two columns, a child and its parent, as in `is_a(square, polygon).`",
            )),
        };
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
