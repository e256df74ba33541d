//! `learn … using recurrent` and `using automaton`

use super::install::Definition;
use crate::base::models::Learned;
use crate::base::outcome::count;
use crate::base::run::Runner;
use crate::error::{Code, Error, Place, Result};
use crate::job::Job;
use crate::learn::automaton::{
    Extraction, Legend, Machine, OUTPUT_WEIGHTS, Reader, Recurrent, STEP_WEIGHTS, Strings, Training,
};
use crate::learn::{self, Effort, ModelReport, Sheet, read_options, word};
use crate::program::Schema;
use crate::syntax::ast::Learn;
use crate::value::Word;
use arcstr::ArcStr;

const MOST_UNITS: usize = 32;

#[derive(Default)]
struct Options {
    column: Option<ArcStr>,
    units: Option<usize>,
    seed: Option<u64>,
}

impl Runner<'_> {
    pub(super) fn learn_recurrent(&mut self, learn: &Learn, place: &Place, job: &Job) -> Result<()> {
        let options = self.string_options(learn, "the method `recurrent`", &["column", "units", "seed"])?;
        let ((mut recipe, schema), state) = (self.classification(learn, place)?, self.work.state.clone());
        let (model, column) = (recipe.parts[0].clone(), string_column(&schema, &recipe, &options, place)?);
        if self.faults.is_some() {
            let tables = Recurrent::default().tables(&model, &Legend::default())?;
            return self.install_on(&schema, &mut recipe, Definition::of(tables), place, job);
        }
        let sheet = state.sheet(&schema, place, job)?;
        let (network, legend, _) = self.train_recurrent(&recipe, &sheet, column, &options, job)?;
        let rules = network.statements(&reader(&model, &sheet, column));
        let definition =
            Definition { rules, tables: network.tables(&model, &legend)?, ..Definition::default() };
        self.install_on(&schema, &mut recipe, definition, place, job)?;
        let summary = recipe.summary(format!(
            "{} over {}",
            count(network.units, "unit"),
            count(network.symbols, "symbol")
        ));
        let report = self.assess(recipe, None, &sheet, place, job)?;
        self.report(ModelReport { summary, rules: Vec::new(), ..report })
    }

    pub(super) fn learn_automaton(&mut self, learn: &Learn, place: &Place, job: &Job) -> Result<()> {
        let (state, has_model) =
            (self.work.state.clone(), learn.options.iter().any(|it| it.name.text == "model"));
        let (options, (mut recipe, schema)) = if has_model {
            (
                self.string_options(learn, "`automaton` with a model", &["model", "column"])?,
                self.extraction(learn)?,
            )
        } else {
            let names = ["model", "column", "units", "seed"];
            (
                self.string_options(learn, "the method `automaton`", &names)?,
                self.classification(learn, place)?,
            )
        };
        let oracle = has_model.then(|| state.oracle(&recipe, place)).transpose()?;
        let inherited = || {
            let network = state.learned(&oracle.as_ref()?.name)?;
            word(&network.options.iter().find(|(name, _)| name == "column")?.1)
        };
        let options = Options { column: options.column.or_else(inherited), ..options };
        let (model, column) = (recipe.parts[0].clone(), string_column(&schema, &recipe, &options, place)?);
        if self.faults.is_some() {
            let tables = Machine::default().tables(&model, &Legend::default());
            return self.install_on(&schema, &mut recipe, Definition::of(tables), place, job);
        }

        let sheet = state.sheet(&schema, place, job)?;
        let (network, legend, strings) = match &oracle {
            None => self.train_recurrent(&recipe, &sheet, column, &options, job)?,
            Some(oracle) => {
                let facts = state.parts_of(&oracle.name, [STEP_WEIGHTS, OUTPUT_WEIGHTS], place, job)?;
                let (network, legend) = Recurrent::from_facts(&facts)
                    .ok_or_else(|| oracle.is_no("whole recurrent network", "recurrent"))?;
                (network, legend, Strings::read(&sheet, column, None, job)?)
            }
        };
        let effort = Effort::new(job, format!("extracting {}", Word(&model)));
        let extraction = Machine::extract(&network, &strings.samples(&legend), &effort);
        effort.finish()?;
        let Extraction { machine, intervals, cells } = extraction.ok_or_else(|| {
            Error::new(Code::CannotLearn, "the states of the network fall into no small number of clusters")
                .with_help("train it with fewer `units`; the language may not be regular")
        })?;
        let rules = Machine::statements(&reader(&model, &sheet, column));
        let definition =
            Definition { rules, tables: machine.tables(&model, &legend), ..Definition::default() };
        self.install_on(&schema, &mut recipe, definition, place, job)?;
        let summary = recipe.summary(format!(
            "{}, minimised from {cells} ({}, each cut into {intervals} intervals)",
            count(machine.classes.len(), "state"),
            count(network.units, "unit")
        ));
        let report = self.assess(recipe, oracle.as_ref(), &sheet, place, job)?;
        self.report(ModelReport { summary, notes: machine.drawing(&legend), rules: Vec::new(), ..report })
    }

    fn string_options(&self, learn: &Learn, statement: &str, names: &[&str]) -> Result<Options> {
        let mut options = Options::default();
        read_options(statement, names, &self.settings(&learn.options)?, |name, value| {
            match name {
                "model" => _ = word(value).ok_or("the name of a recurrent network")?,
                "column" => options.column = Some(word(value).ok_or("the column of the strings")?),
                "units" => {
                    let units = learn::count(value).ok().filter(|&units| units <= MOST_UNITS);
                    options.units = Some(units.ok_or("a whole number from 1 to 32")?);
                }
                _ => options.seed = Some(learn::seed(value)?),
            }
            Ok(())
        })?;
        Ok(options)
    }

    fn train_recurrent(
        &mut self,
        recipe: &Learned,
        sheet: &Sheet,
        column: usize,
        options: &Options,
        job: &Job,
    ) -> Result<(Recurrent, Legend, Strings)> {
        let (model, class) = (&recipe.parts[0], sheet.position(&recipe.class)?);
        sheet.labelled(class)?;
        let strings = Strings::read(sheet, column, Some(class), job)?;
        let (legend, effort) = (strings.legend()?, Effort::new(job, format!("learning {}", Word(model))));
        let training = Training {
            samples: &strings.samples(&legend),
            symbols: legend.symbols.len(),
            classes: legend.classes.len(),
            units: options.units,
            seed: options.seed.unwrap_or(1),
            effort: &effort,
        };
        let network = training.run();
        self.finish_or_keep(effort, model, network.as_ref().map(|it| count(it.units, "unit")))?;
        Ok((network.unwrap_or_default(), legend, strings))
    }
}

fn reader<'a>(model: &'a str, sheet: &'a Sheet, column: usize) -> Reader<'a> {
    Reader { model, source: &sheet.schema.name, key: sheet.name_of(0), column: sheet.name_of(column) }
}

/// The one that is named, or the only one beside the key and the class, or else the key.
fn string_column(table: &Schema, recipe: &Learned, options: &Options, place: &Place) -> Result<usize> {
    let others: Vec<_> =
        table.column_names().enumerate().skip(1).filter(|(_, name)| **name != recipe.class).collect();
    match (&options.column, &others[..]) {
        (Some(column), _) if *column != recipe.class => table.position(column, place.clone()),
        (None, []) => Ok(0),
        (None, [(only, _)]) => Ok(*only),
        _ => Err(Error::new(
            Code::CannotLearn,
            format!("it is not clear which column of `{}` holds the strings", Word(&table.name)),
        )
        .at(place.clone(), "")
        .with_help("name one that is not the class, as in `with column: text`")),
    }
}
