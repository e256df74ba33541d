//! `with model: …`: a model that is asked about rows, and how faithful other rules are to it.

use super::test::Keys;
use crate::base::models::{Learned, Record};
use crate::base::run::Runner;
use crate::base::state::{Owner, State};
use crate::engine::Relation;
use crate::error::{Code, Error, Place, Result};
use crate::job::Job;
use crate::learn::{Coverage, Fidelity, ModelReport, RuleScore, Sheet, word};
use crate::program::Schema;
use crate::syntax::ast::Learn;
use crate::value::{Id, Value, Word};
use arcstr::{ArcStr, literal};
use std::sync::Arc;

/// Relations of a copy of the state that is thrown away.
const CALLS: ArcStr = literal!("the calls of the function");
const ASKED: ArcStr = literal!("the rows that the model is asked about");
const ANSWERS: ArcStr = literal!("the answers of the model");

/// Rules that classify the rows of a table, or a function of the embedding program.
pub(super) struct Oracle {
    pub name: ArcStr,
    /// In it, `rules` gives the answers.
    state: State,
    rules: ArcStr,
    place: Place,
}

impl Learned {
    /// The model that it was extracted from.
    pub(super) fn original(&self) -> Option<ArcStr> {
        self.options.iter().find(|(name, _)| name == "model").and_then(|(_, value)| word(value))
    }
}

impl State {
    /// The model that the option `model` of `recipe` names. The state is compiled.
    pub(super) fn oracle(&self, recipe: &Learned, place: &Place) -> Result<Oracle> {
        let refusal = |message: String, help: String| {
            Err(Error::new(Code::BadOption, message).at(place.clone(), "").with_help(help))
        };
        let Some(name) = recipe.original() else {
            return refusal(
                format!("the method `{}` needs a model to extract from", recipe.method),
                "name one, as in `with model: net`".into(),
            );
        };
        if name == recipe.parts[0] {
            return refusal(
                format!("`{}` would replace the model that it is extracted from", Word(&name)),
                "learn under another name".into(),
            );
        }
        let mut oracle =
            Oracle { name: name.clone(), state: self.clone(), rules: name, place: place.clone() };
        let name = Word(&oracle.name);
        let function = self.catalog.functions().find(|function| oracle.name == function.name());
        if let Some(function) = function.filter(|_| self.catalog.schema(&oracle.name).is_none()) {
            let table = self.table(&recipe.table, place)?;
            let inputs = table.column_names().skip(1).filter(|column| **column != recipe.class);
            let inputs: Vec<_> = inputs.map(|column| Word(column).to_string()).collect();
            if !function.arity().contains(&inputs.len()) {
                return refusal(
                    format!("the function `{name}` does not take {} arguments", inputs.len()),
                    format!("it is given every column but the key and the class: {}", inputs.join(", ")),
                );
            }
            oracle.state.add_rules(format!("<calls of {name}>"), &[calls(&oracle.name, &table, &inputs)])?;
            oracle.state.compile()?;
            oracle.rules = CALLS;
        } else if self
            .family(&oracle.name, place)
            .map(|_| self.catalog.schema(&oracle.name))?
            .is_none_or(|it| it.arity != 2)
        {
            return refusal(
                format!("`{name}` does not give rows a class"),
                "a model has two columns: the key of a row, and its class".into(),
            );
        }
        Ok(oracle)
    }
}

fn calls(function: &str, table: &Schema, inputs: &[String]) -> String {
    let variables: Vec<_> = (0..inputs.len()).map(|at| format!("X{at}")).collect();
    let key = table.column_names().take(1).map(|key| format!("{}: Row", Word(key)));
    let cells = inputs.iter().zip(&variables).map(|(column, variable)| format!("{column}: {variable}"));
    format!(
        "{}(Row, {}({})) :- {}({}).",
        Word(&CALLS),
        Word(function),
        variables.join(", "),
        Word(&table.name),
        key.chain(cells).collect::<Vec<_>>().join(", ")
    )
}

impl Oracle {
    /// The class that it gives each row: null where it gives none, or several.
    pub fn labels(&self, sheet: &Sheet, job: &Job) -> Result<Vec<Id>> {
        let family = self.state.family(&self.rules, &self.place)?;
        if family.table.name == sheet.schema.name {
            return self.state.labels_by(&self.rules, &Keys::of(sheet), &self.place, job);
        }
        let state = self.applied(self.state.clone(), &sheet.schema.name)?;
        self.state.require_like_kinds(&family, sheet.schema, &self.place, job)?;
        state.labels_by(&ANSWERS, &Keys::of(sheet), &self.place, job)
    }

    /// The same for rows that are in no table. They have the columns of `table`, and distinct keys.
    pub fn labels_of(&self, table: &Schema, rows: Vec<Id>, job: &Job) -> Result<Vec<Id>> {
        let keys = Keys::new(rows.iter().copied().step_by(table.arity));
        let mut state = self.state.clone();
        state.name_model_columns(&ASKED, &Vec::from_iter(table.column_names()), &self.place, job)?;
        let rows = Relation::from_rows(table.arity, vec![rows], job)?;
        state.add_facts(&Owner::Nobody, &ASKED, rows, &self.place, job)?;
        self.applied(state, &ASKED)?.labels_by(&ANSWERS, &keys, &self.place, job)
    }

    /// The refusal of a method that reads the weights of one kind of network.
    pub fn is_no(&self, kind: &str, method: &str) -> Error {
        Error::new(Code::CannotLearn, format!("`{}` is not a {kind}", Word(&self.name)))
            .with_help(format!("learn one `using {method}`; `using trepan` takes any model"))
    }

    fn applied(&self, mut state: State, table: &ArcStr) -> Result<State> {
        state.apply(&self.rules, table, &ANSWERS, &self.place)?;
        state.compile().map(|()| state)
    }

    /// How often other labels of the sheet's rows are its own.
    pub fn fidelity(&self, labels: &[Id], sheet: &Sheet, job: &Job) -> Result<Fidelity> {
        let agreed = self.labels(sheet, job)?.iter().zip(labels).filter(|(own, other)| own == other).count();
        Ok(Fidelity::new(&self.name, agreed, labels.len()))
    }
}

impl State {
    /// The sorted facts of the relations whose names are the model's with these endings. One that is unknown has none.
    pub(super) fn parts_of<const N: usize>(
        &self,
        model: &str,
        endings: [&str; N],
        place: &Place,
        job: &Job,
    ) -> Result<[Vec<Vec<Value>>; N]> {
        let mut parts = endings.map(|_| Vec::new());
        for (facts, ending) in parts.iter_mut().zip(endings) {
            if let Some(schema) = self.catalog.schema(&format!("{model}{ending}")) {
                *facts = self.rows_of(&schema.name, place, job)?;
            }
        }
        Ok(parts)
    }

    /// Null for a row that gets no class, or several.
    pub(super) fn labels_by(&self, model: &ArcStr, keys: &Keys, place: &Place, job: &Job) -> Result<Vec<Id>> {
        Ok(self
            .verdicts(model, keys, place, job)?
            .into_iter()
            .map(|class| class.unwrap_or(Id::NULL))
            .collect())
    }
}

impl Runner<'_> {
    /// The recipe and the table of a statement that extracts rules. Its table needs no classes, and then the
    /// statement needs no `for`.
    pub(super) fn extraction(&self, learn: &Learn) -> Result<(Learned, Arc<Schema>)> {
        let (mut recipe, state) = (self.recipe(learn)?, &self.work.state);
        if let Some(class) = &learn.class {
            return Ok((recipe, self.labelled_table(learn, class)?.0));
        }
        let (table, place) = self.named(&learn.examples)?;
        let class = recipe.original().and_then(|model| state.class_column(&model, &place).ok());
        recipe.class = class.unwrap_or(literal!("class"));
        Ok((recipe, state.table(&table, &place)?))
    }

    /// Runs the rules that were just installed by `recipe`, and records their coverage. The report has their
    /// accuracy, if the sheet has classes, and their fidelity, if there is an oracle.
    pub(super) fn assess(
        &mut self,
        mut recipe: Learned,
        oracle: Option<&Oracle>,
        sheet: &Sheet,
        place: &Place,
        job: &Job,
    ) -> Result<ModelReport> {
        let (state, model) = (&mut self.work.state, &recipe.parts[0]);
        job.monitor().begin(format!("checking {}", Word(model)));
        let mut report = match sheet.position(&recipe.class).ok().filter(|&at| sheet.labelled(at).is_ok()) {
            Some(class) => state.score(model, sheet, class, place, job)?,
            None => {
                let notes = state.rules_of_all(&recipe.parts[..1]).iter().map(ToString::to_string).collect();
                ModelReport { model: model.to_string(), notes, ..ModelReport::default() }
            }
        };
        if let Some(oracle) = oracle {
            let labels = state.labels_by(model, &Keys::of(sheet), place, job)?;
            report.fidelity = Some(oracle.fidelity(&labels, sheet, job)?);
        }
        let coverage = |rule: &RuleScore| {
            (ArcStr::from(&rule.label), Coverage { rows: rule.coverage, right: rule.right })
        };
        recipe.coverage = report.rules.iter().map(coverage).collect();
        state.set_record(&Record::Learned(recipe));
        Ok(report)
    }
}
