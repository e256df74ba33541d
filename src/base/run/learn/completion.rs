//! `learn … using bayes` without `for`: the network that completes a table.

use super::install::Definition;
use crate::base::models::Learned;
use crate::base::outcome::count;
use crate::base::run::Runner;
use crate::base::state::Owner;
use crate::engine::Relation;
use crate::error::{Code, Error, Place, Result};
use crate::job::Job;
use crate::learn::bayes::VALUES;
use crate::learn::bayes::network::{GUESSES, NEURONS, Network};
use crate::learn::{Method, ModelReport, Options, Printer, Table, read_options};
use crate::syntax::ast::Learn;
use crate::value::{Id, Value, Word};
use arcstr::{ArcStr, literal};

const OPTIONS: [&str; 3] = ["m", "intervals", "order"];

/// Relations of a copy of the state that is thrown away.
const HIDDEN: ArcStr = literal!("the rows with a cell hidden");
const FILLED: ArcStr = literal!("the filled rows");
const WHOLE: ArcStr = literal!("the whole rows");
const OUTCOMES: ArcStr = literal!("the outcomes");

impl Learned {
    pub fn completes_rows(&self) -> bool {
        self.class.is_empty() && self.method == Method::Bayes.name()
    }
}

impl Runner<'_> {
    pub(super) fn learn_completion(&mut self, learn: &Learn, place: &Place, job: &Job) -> Result<()> {
        let mut options = Options::of(Method::Bayes);
        let given = self.settings(&learn.options)?;
        read_options(
            "`bayes` without `for`",
            &[OPTIONS, Options::COLUMNS].concat(),
            &given,
            |name, value| options.set(name, value),
        )?;
        let (table, at_table) = self.named(&learn.examples)?;
        self.work.state.table(&table, &at_table)?;
        self.learn_completion_by(self.recipe(learn)?, place, job)
    }

    pub(super) fn learn_completion_by(
        &mut self,
        mut recipe: Learned,
        place: &Place,
        job: &Job,
    ) -> Result<()> {
        let (state, model, options) = (self.work.state.clone(), recipe.parts[0].clone(), recipe.options()?);
        let schema = state.table(&recipe.table, place)?;
        let columns: Vec<ArcStr> = schema.column_names().cloned().collect();
        let (mut table, mut notices) = (Table::default(), Vec::new());
        job.monitor().begin(format!("learning {}", Word(&model)));
        if self.faults.is_none() {
            let sheet = state.sheet(&schema, place, job)?;
            (table.attributes, notices) = sheet.attributes(None, &options, None, job)?;
            table.labels = vec![0; sheet.len()];
        }
        let network = Network::new(&table, options.scoring, job)?;
        if network.neurons() == 0 && self.faults.is_none() {
            return Err(Error::new(
                Code::CannotLearn,
                format!("`{}` has no value to learn from", Word(&schema.name)),
            )
            .with_help("it needs rows, and a column beside its key that is not all null"));
        }
        self.notify(notices)?;
        let printer =
            Printer { model: &model, source: &schema.name, key: &columns[0], taxonomy: None, table: &table };
        let (rules, tables) = (network.rules(&printer, &columns[1..]), network.tables(&printer, job)?);
        self.install(&mut recipe, Definition { columns, rules, tables }, place, job)?;
        if self.faults.is_some() {
            return Ok(());
        }
        let gaps = table.attributes.iter().map(|attribute| attribute.frequencies()[0]).sum();
        let size = format!("{}, for {}", count(network.neurons(), "neuron"), count(gaps, "missing value"));
        self.tell(&model, format!("learned {} {}: {size}", Word(&model), recipe.recipe()), Vec::new())
    }

    /// Hides one cell of each row, of each column in turn, and counts those that come back in the right interval.
    pub(super) fn test_completion(
        &mut self,
        model: &ArcStr,
        table: &ArcStr,
        place: &Place,
        job: &Job,
    ) -> Result<()> {
        let mut state = self.work.state.clone();
        let (schema, family) = (state.table(table, place)?, state.family(model, place)?);
        if self.faults.is_some() {
            return Ok(());
        }
        state.apply(model, table, &WHOLE, place)?;
        self.work.state.require_like_kinds(&family, &schema, place, job)?;
        let (sheet, mut cells) = (self.work.state.sheet(&schema, place, job)?, Vec::new());
        for row in 0..sheet.len() {
            let hidden = 1 + row % (schema.arity - 1).max(1);
            cells.extend(
                (0..schema.arity).map(|at| if at == hidden { Id::NULL } else { sheet.column(at)[row] }),
            );
        }
        state.name_model_columns(&HIDDEN, &Vec::from_iter(schema.column_names()), place, job)?;
        state.add_facts(
            &Owner::Nobody,
            &HIDDEN,
            Relation::from_rows(schema.arity, vec![cells], job)?,
            place,
            job,
        )?;
        state.apply(model, &HIDDEN, &FILLED, place)?;
        let [guesses, neurons, values] = [(&FILLED, GUESSES), (model, NEURONS), (&WHOLE, VALUES)]
            .map(|(name, ending)| Word(&format!("{name}{ending}")).to_string());
        let guess = format!("{guesses}(Row, Column, Typical, _), {values}(Row, Column, Value)");
        let rule = format!(
            "{}(Column, Right, Hidden) :- {neurons}(Column, _, _, _), Hidden = count {{ {guess} }}, \
             Right = count {{ {guess}, {neurons}(Column, Value, Typical, _) }}.",
            Word(&OUTCOMES)
        );
        state.add_rules(format!("<test of {model}>"), &[rule])?;
        state.compile()?;

        let outcomes = state.database.relation(&state.catalog.readable(&OUTCOMES, place)?, 3, job)?;
        let (mut notes, mut right, mut rows) = (Vec::new(), 0, 0);
        for outcome in outcomes.sorted(&[], None, state.dictionary(), job)?.chunks(3) {
            let column: Value = state.dictionary().value(outcome[0]).into_owned();
            let [own, hidden] = [1, 2].map(|at| outcome[at].as_inline().unwrap_or_default() as usize);
            notes.push(format!("{column}: {own} of {hidden} restored"));
            (right, rows) = (right + own, rows + hidden);
        }
        let accuracy = right as f64 / rows.max(1) as f64;
        self.report(ModelReport {
            model: model.to_string(),
            summary: format!("tested {} on {}, with one cell of each row hidden", Word(model), Word(table)),
            notes,
            rows,
            right,
            accuracy,
            ..ModelReport::default()
        })
    }
}
