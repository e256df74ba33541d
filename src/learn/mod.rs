//! Learns rules from a table. Every learner reads one [`Table`], gives one form of rule, and shares one printer.

mod aq;
pub mod automaton;
pub mod bayes;
mod binned;
mod boost;
pub mod classic;
pub mod decompose;
mod effort;
pub mod formula;
mod fuzzy;
mod hcv;
mod holographic;
mod hull;
mod id3;
mod information;
mod list;
pub mod local_units;
pub mod network;
mod options;
pub mod paths;
pub mod patterns;
mod print;
mod read;
pub mod refine;
pub mod relational;
mod report;
mod rough;
mod rule;
pub mod schema;
mod scoring;
mod table;
pub mod theory;
mod tidy;
pub mod trepan;
pub mod validity;

pub use aq::standing::{Standing, conditions, verdict};
pub use aq::{Stars, revise::revise, simplify::simplify};
pub use effort::Effort;
pub use information::InformationScore;
pub use options::{Method, Options, count, each, flag, read_options, seed, word};
pub use print::{CELLS, DEGREES, KINDS, Printer, SCORES, VOTES, kind_rules};
pub use read::{Reading, Sheet, Taxonomy};
pub use report::{Branch, ClassScore, Fidelity, ModelReport, RuleScore};
pub use rough::admits;
pub use rule::{Coverage, Rule};
pub use table::{Attribute, Class, Rows, Table};

use crate::error::{Code, Error, Result};
use crate::value::Value;
use rule::Model;
use scoring::{Opinion, Scorer};
use std::borrow::Cow;

/// A model, and what its learner has to tell.
pub struct Learned<'a> {
    model: Model,
    /// What the rules refer to. Its rows are those that were given.
    table: Cow<'a, Table>,
    /// The rows that were chosen to learn from, if not all.
    pub examples: Option<Vec<usize>>,
    pub tree: Vec<Branch>,
    reduction: Option<rough::Reduction>,
    /// It stands in the place of the rules.
    pub network: Option<network::Network>,
    /// So does this.
    fuzzy: Option<fuzzy::Model>,
    /// And this.
    pub scorer: Option<Box<dyn Scorer>>,
}

/// If the effort is stopped, the model is the best so far.
pub fn learn<'a>(given: &'a Table, options: &Options, effort: &Effort) -> Result<Learned<'a>> {
    let mut table = Cow::Borrowed(given);
    if let Some(wanted) = options.attributes {
        table = Cow::Owned(
            given.select(&Vec::from_iter(0..given.len()), &aq::choose::attributes(given, wanted, effort)),
        );
    }
    if options.method == Method::Rough {
        table = Cow::Owned(rough::by_cell(&table));
    }
    let examples = options.examples.map(|wanted| aq::choose::rows(&table, wanted, effort));
    let seen = examples.as_ref().map_or(Cow::Borrowed(&*table), |rows| Cow::Owned(table.with_rows(rows)));
    let (mut tree, mut reduction, mut fuzzy) = (Vec::new(), None, None);
    let mut scorer = None::<Box<dyn Scorer>>;
    let mut model = match options.method {
        Method::List => list::learn(&seen, options.size, effort),
        Method::Boost => boost::learn(&seen, options.size, effort),
        Method::Aq => aq::learn(&seen.reconciled(), options, effort),
        Method::Hcv => hcv::learn(&seen.reconciled(), effort),
        Method::Id3 => {
            let rows = if options.prune { Cow::Borrowed(&*seen) } else { Cow::Owned(seen.reconciled()) };
            let grown = id3::Tree::learn(&rows, options, effort);
            tree = grown.drawing(&rows);
            if options.simplify {
                id3::simplified(grown.model(&rows), &rows, effort)
            } else {
                grown.model(&rows)
            }
        }
        Method::Rough => reduction.insert(rough::Reduction::of(&seen, effort)).model(&seen, effort),
        Method::Network => {
            let network = Some(network::Network::learn(&seen, options.training, effort));
            let model = Model::list(Vec::new());
            return Ok(Learned { model, table, examples, tree, reduction, network, fuzzy, scorer });
        }
        Method::Fuzzy => {
            fuzzy = Some(fuzzy::Model::learn(&seen, options, effort));
            Model::list(Vec::new())
        }
        Method::Bayes => {
            scorer = Some(Box::new(bayes::Bayes::learn(&seen, options.scoring, effort)?));
            Model::list(Vec::new())
        }
        Method::Holographic => {
            scorer = Some(Box::new(holographic::Holographic::learn(&seen, options.scoring, effort)?));
            Model::list(Vec::new())
        }
        Method::Uniclass => {
            let only = options.class.as_ref().map(|class| seen.class_named(class)).transpose()?;
            let classes =
                only.map_or_else(|| (0..seen.classes.len() as Class).collect(), |class| vec![class as Class]);
            aq::uniclass::learn(&seen, &classes, options.density, effort)
        }
    };
    model.tidy(&seen, options.size, effort);
    if reduction.is_some() {
        // Rows that no rule takes may have any class.
        model.rules.last_mut().into_iter().for_each(|last| last.class = seen.classes.len() as Class - 1);
    }
    Ok(Learned { model, table, examples, tree, reduction, network: None, fuzzy, scorer })
}

impl Learned<'_> {
    pub fn rule_count(&self) -> usize {
        self.fuzzy.as_ref().map_or(self.model.rules.len(), fuzzy::Model::rule_count)
    }

    pub fn tests_nothing(&self) -> bool {
        let has_inputs = self.network.as_ref().is_some_and(|network| network.encoding.width() > 0);
        let is_graded = self.fuzzy.as_ref().is_some_and(|fuzzy| fuzzy.rule_count() > 1);
        let is_scored = self.scorer.as_ref().is_some_and(|scorer| !scorer.is_constant());
        !has_inputs
            && !is_scored
            && !is_graded
            && self.model.rules.iter().all(|rule| rule.conditions.is_empty())
    }

    pub fn column_names(&self, attributes: impl IntoIterator<Item = usize>) -> Vec<String> {
        attributes
            .into_iter()
            .filter_map(|at| self.table.attributes.get(at))
            .map(|it| it.name.to_string())
            .collect()
    }

    /// The reducts and the core, if the method finds them.
    pub fn reduction(&self) -> (Vec<Vec<String>>, Option<Vec<String>>) {
        let names = |attributes: &Vec<usize>| self.column_names(attributes.iter().copied());
        let reducts = self.reduction.iter().flat_map(|reduction| &reduction.reducts).map(names).collect();
        (reducts, self.reduction.as_ref().map(|reduction| names(&reduction.core)))
    }

    /// One statement for each rule, and then those that put them together. `printer` has the table that was given.
    pub fn statements(&self, printer: &Printer) -> Vec<String> {
        if let Some(network) = &self.network {
            return network.statements(printer.model, printer.source, printer.key);
        }
        if let Some(fuzzy) = &self.fuzzy {
            return fuzzy.statements(&Printer { table: &self.table, ..*printer });
        }
        if self.reduction.is_none() {
            return Printer { table: &self.table, ..*printer }.model(&self.model);
        }
        let cut = format!("{}{CELLS}", printer.model);
        let mut statements = Printer { model: &cut, table: &self.table, ..*printer }.model(&self.model);
        let used = |(_, cell): &(&Value, Class)| self.model.rules.iter().any(|rule| rule.class == *cell);
        let cells: Vec<Value> =
            self.table.classes.iter().zip(0..).filter(used).map(|(cell, _)| cell.clone()).collect();
        statements.extend(rough::concepts(printer.model, &printer.table.classes, &cells));
        statements
    }

    /// The rules and the facts of a model that scores, if it is one.
    pub fn scored(&self, printer: &Printer) -> Result<Option<(Vec<String>, scoring::Tables)>> {
        let printer = &Printer { table: &self.table, ..*printer };
        self.scorer.as_ref().map(|it| Ok((it.statements(printer)?, it.tables(printer)?))).transpose()
    }

    /// The rows with only the columns that were chosen to learn from.
    fn narrowed<'r>(&self, rows: &'r Table) -> Cow<'r, Table> {
        let mut rows = Cow::Borrowed(rows);
        if rows.attributes.len() > self.table.attributes.len() {
            rows.to_mut()
                .attributes
                .retain(|own| self.table.attributes.iter().any(|kept| kept.name == own.name));
        }
        rows
    }

    fn opinions(&self, rows: &Table, effort: &Effort) -> Vec<Opinion> {
        let sure = |(class, &label)| Opinion { class, belief: f64::from(class == Some(label)) };
        match &self.scorer {
            Some(scorer) => scorer.opinions(&self.narrowed(rows), effort),
            None => self.run(rows, effort).0.into_iter().zip(&rows.labels).map(sure).collect(),
        }
    }

    /// The class that each row of `rows` gets, and each rule's coverage. They have the codes of the given table.
    pub fn run(&self, rows: &Table, effort: &Effort) -> (Vec<Option<Class>>, Vec<Coverage>) {
        if let Some(network) = &self.network {
            return (network.run(rows, effort), Vec::new());
        }
        if self.scorer.is_some() {
            return (self.opinions(rows, effort).iter().map(|opinion| opinion.class).collect(), Vec::new());
        }
        let rows = self.narrowed(rows);
        if let Some(fuzzy) = &self.fuzzy {
            return fuzzy.run(&rows, effort);
        }
        if self.reduction.is_none() {
            return self.model.run(&rows, effort, |class, label| class == label);
        }
        let is_right = |cell: Class, label: Class| {
            admits(&self.table.classes[cell as usize], &rows.classes[label as usize])
        };
        let (cells, coverage) = self.model.run(&rows, effort, is_right);
        let certain = |cell: Option<Class>| match &self.table.classes[cell? as usize] {
            Value::List(classes) if classes.len() == 1 => {
                Some(rows.classes.binary_search(&classes[0]).ok()? as Class)
            }
            _ => None,
        };
        (cells.into_iter().map(certain).collect(), coverage)
    }
}

/// The class that each row gets from a model of the other folds.
pub fn cross_validate(
    table: &Table,
    folds: usize,
    options: &Options,
    job: &crate::job::Job,
) -> Result<(Vec<Option<Class>>, InformationScore)> {
    let opinions = by_folds(table, folds, job, |training, held_out, effort| {
        Ok(learn(&table.with_rows(training), options, effort)?.opinions(&table.with_rows(held_out), effort))
    })?;
    let priors = Vec::from_iter(table.by_class().iter().map(|rows| rows.len() as f64 / table.len() as f64));
    let answers =
        table.labels.iter().map(|&label| priors[label as usize]).zip(opinions.iter().map(|it| it.belief));
    Ok((opinions.iter().map(|it| it.class).collect(), InformationScore::new(&priors, answers)))
}

/// `judge` learns from the first rows, and tells of each of the second. Each fold has its share of every class.
pub fn by_folds<T>(
    table: &Table,
    folds: usize,
    job: &crate::job::Job,
    judge: impl Fn(&[usize], &[usize], &Effort) -> Result<Vec<T>>,
) -> Result<Vec<T>> {
    if folds > table.len() {
        let message =
            format!("only {} of the rows have a class, which is too few for {folds} folds", table.len());
        return Err(Error::new(Code::BadOption, message).with_help("ask for no more folds than rows"));
    }
    let (mut order, mut judged) = (Vec::from_iter(0..table.len()), Vec::new());
    binned::shuffle(&mut order, &mut fastrand::Rng::with_seed(1));
    order.sort_by_key(|&row| table.labels[row]);
    for fold in 0..folds {
        let effort = Effort::new(job, format!("testing fold {} of {folds}", fold + 1));
        let held_out: Vec<usize> = order.iter().copied().skip(fold).step_by(folds).collect();
        let rest = table::without(table.all_rows(), &held_out.iter().copied().collect());
        let given = judge(&Vec::from_iter(rest.ones()), &held_out, &effort)?;
        effort.finish()?;
        judged.extend(held_out.into_iter().zip(given));
    }
    judged.sort_unstable_by_key(|&(row, _)| row);
    Ok(judged.into_iter().map(|(_, it)| it).collect())
}
