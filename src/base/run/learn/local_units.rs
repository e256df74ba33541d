//! `learn … using local_units` and `using rulex`

use super::install::Definition;
use crate::base::outcome::count;
use crate::base::run::Runner;
use crate::error::{Place, Result};
use crate::job::Job;
use crate::learn::local_units::{self, ADMITTED, LocalUnits, RANGES, RIDGES, UNITS};
use crate::learn::{self, Effort, Method, ModelReport, Options, Reading, read_options, word};
use crate::syntax::ast::Learn;
use crate::value::Word;

const UNITS_A_CLASS: usize = 10;

impl Runner<'_> {
    pub(super) fn learn_local_units(&mut self, learn: &Learn, place: &Place, job: &Job) -> Result<()> {
        let (mut options, mut units, mut seed) = (Options::of(Method::List), UNITS_A_CLASS, 1);
        let names = [&["units", "seed"][..], &Options::COLUMNS].concat();
        read_options("the method `local_units`", &names, &self.settings(&learn.options)?, |name, value| {
            match name {
                "units" => learn::count(value).map(|it| units = it),
                "seed" => learn::seed(value).map(|it| seed = it),
                _ => options.set(name, value),
            }
        })?;
        let ((mut recipe, schema), state) = (self.classification(learn, place)?, self.work.state.clone());
        let model = recipe.parts[0].clone();
        if self.faults.is_some() {
            let tables = LocalUnits::default().tables(&model)?;
            return self.install_on(&schema, &mut recipe, Definition::of(tables), place, job);
        }
        let sheet = state.sheet(&schema, place, job)?;
        let Reading { table, notices, .. } = state.read(&sheet, &recipe.class, &options, place, job)?;
        self.notify(notices)?;
        let effort = Effort::new(job, format!("learning {}", Word(&model)));
        let network = local_units::train(&table, units, seed, &effort);
        let size = count(network.units.len(), "unit");
        self.finish_or_keep(effort, &model, (network.units.len() > 1).then(|| size.clone()))?;
        self.notify((network.units.len() == 1).then(|| {
            format!("no unit with a ridge was learned, as no region sets one `{}` apart", Word(&recipe.class))
        }))?;
        let rules = network.statements(&model, &schema.name, sheet.name_of(0));
        let definition = Definition { rules, tables: network.tables(&model)?, ..Definition::default() };
        self.install_on(&schema, &mut recipe, definition, place, job)?;
        let summary = recipe.summary(size);
        let report = self.assess(recipe, None, &sheet, place, job)?;
        self.report(ModelReport { summary, rules: Vec::new(), ..report })
    }

    pub(super) fn learn_by_rulex(&mut self, learn: &Learn, place: &Place, job: &Job) -> Result<()> {
        read_options("the method `rulex`", &["model"], &self.settings(&learn.options)?, |_, value| {
            word(value).map(drop).ok_or("the name of a network of local units")
        })?;
        let ((mut recipe, schema), state) = (self.extraction(learn)?, self.work.state.clone());
        let oracle = state.oracle(&recipe, place)?;
        if self.faults.is_some() {
            return self.install_on(&schema, &mut recipe, Definition::default(), place, job);
        }
        let facts = state.parts_of(&oracle.name, [UNITS, RIDGES, ADMITTED, RANGES], place, job)?;
        let network = LocalUnits::from_facts(&facts)
            .ok_or_else(|| oracle.is_no("network of local units", "local_units"))?;
        let sheet = state.sheet(&schema, place, job)?;
        // This refuses a table that the network cannot read.
        oracle.labels(&sheet, job)?;
        let rules = network.rules(&recipe.parts[0], &schema.name, sheet.name_of(0));
        let summary = recipe.summary(count(rules.len(), "rule"));
        self.install_on(&schema, &mut recipe, Definition { rules, ..Definition::default() }, place, job)?;
        let report = self.assess(recipe, Some(&oracle), &sheet, place, job)?;
        self.report(ModelReport { summary, ..report })
    }
}
