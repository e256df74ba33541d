//! Runs a method on a table, and gives all methods' models one face.

use super::effort::Effort;
use super::network::Network;
use super::options::{Method, Options};
use super::print::{CELLS, DEGREES, Printer, VOTES};
use super::report::Branch;
use super::rough::{self, Reduction};
use super::rule::{Coverage, Model, Rule};
use super::scoring::{Opinion, Scorer, Tables};
use super::table::{Class, Table};
use super::{aq, bayes::Bayes, boost, fuzzy, hcv, holographic::Holographic, id3, list};
use crate::error::Result;
use crate::value::Value;
use std::borrow::Cow;

/// A model, and what its learner has to tell.
pub struct Learned<'a> {
    kind: Kind,
    /// What the model refers to. Its rows are those that were given.
    table: Cow<'a, Table>,
    /// The rows that were chosen to learn from, if not all.
    pub examples: Option<Vec<usize>>,
    pub tree: Vec<Branch>,
}

enum Kind {
    Rules(Model),
    /// Its rules give cells: the sets of classes that a row may have.
    Rough(Model, Reduction),
    Fuzzy(fuzzy::Model),
    Network(Network),
    Scores(Box<dyn Scorer>),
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
    let tidy = |mut model: Model| {
        model.tidy(&seen, options.size, effort);
        model
    };
    let (rules, mut tree) = (|model| Kind::Rules(tidy(model)), Vec::new());
    let kind = match options.method {
        Method::List => rules(list::learn(&seen, options.size, effort)),
        Method::Boost => rules(boost::learn(&seen, options.size, effort)),
        Method::Aq => rules(aq::learn(&seen.reconciled(), options, effort)),
        Method::Hcv => rules(hcv::learn(&seen.reconciled(), effort)),
        Method::Id3 => {
            let rows = if options.prune { Cow::Borrowed(&*seen) } else { Cow::Owned(seen.reconciled()) };
            let grown = id3::Tree::learn(&rows, options, effort);
            tree = grown.drawing(&rows);
            let model = grown.model(&rows);
            rules(if options.simplify { id3::simplified(model, &rows, effort) } else { model })
        }
        Method::Uniclass => {
            let only = options.class.as_ref().map(|class| seen.class_named(class)).transpose()?;
            let classes =
                only.map_or_else(|| (0..seen.classes.len() as Class).collect(), |class| vec![class as Class]);
            rules(aq::uniclass::learn(&seen, &classes, options.density, effort))
        }
        Method::Rough => {
            let reduction = Reduction::of(&seen, effort);
            let mut model = tidy(reduction.model(&seen, effort));
            // Rows that no rule takes may have any class.
            model.rules.last_mut().into_iter().for_each(|last| last.class = seen.classes.len() as Class - 1);
            Kind::Rough(model, reduction)
        }
        Method::Fuzzy => Kind::Fuzzy(fuzzy::Model::learn(&seen, options, effort)),
        Method::Network => Kind::Network(Network::learn(&seen, options.training, effort)),
        Method::Bayes => Kind::Scores(Box::new(Bayes::learn(&seen, options.scoring, effort)?)),
        Method::Holographic => Kind::Scores(Box::new(Holographic::learn(&seen, options.scoring, effort)?)),
    };
    Ok(Learned { kind, table, examples, tree })
}

/// Defines all the relations that a method's model may have, and learns nothing. `printer` has an empty table.
pub fn outline(method: Method, printer: &Printer, effort: &Effort) -> Result<(Vec<String>, Tables)> {
    let mut votes = vec![printer.nothing(VOTES, "Number, Class, Points")];
    votes.extend(printer.counting());
    let rules = match method {
        Method::List | Method::Aq | Method::Hcv | Method::Id3 | Method::Uniclass => Vec::new(),
        Method::Rough => vec![printer.nothing(CELLS, "Cell")],
        Method::Boost => votes,
        Method::Fuzzy => [votes, vec![printer.nothing(DEGREES, "Column, Term, Degree")]].concat(),
        Method::Network => return Ok(Network::outline(printer)),
        Method::Bayes | Method::Holographic => {
            return learn(printer.table, &Options::of(method), effort)?.source(printer);
        }
    };
    Ok((rules, Tables::new()))
}

impl Learned<'_> {
    /// How many of each of its parts it has, such as 3 and "rule".
    pub fn size(&self) -> Vec<(usize, &'static str)> {
        match &self.kind {
            Kind::Rules(model) | Kind::Rough(model, _) => vec![(model.rules.len(), "rule")],
            Kind::Fuzzy(model) => vec![(model.rule_count(), "rule")],
            Kind::Network(network) => {
                vec![(network.encoding.width(), "input"), (network.layers.hidden.targets, "hidden unit")]
            }
            Kind::Scores(scorer) => scorer.size(),
        }
    }

    pub fn tests_nothing(&self) -> bool {
        match &self.kind {
            Kind::Rules(model) | Kind::Rough(model, _) => {
                model.rules.iter().all(|rule| rule.conditions.is_empty())
            }
            Kind::Fuzzy(model) => model.rule_count() <= 1,
            Kind::Network(network) => network.encoding.width() == 0,
            Kind::Scores(scorer) => scorer.is_constant(),
        }
    }

    /// None, unless its rules give classes by sharp conditions.
    pub(super) fn into_rules(self) -> Vec<Rule> {
        if let Kind::Rules(model) = self.kind { model.rules } else { Vec::new() }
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
        let Kind::Rough(_, reduction) = &self.kind else { return (Vec::new(), None) };
        let names = |attributes: &Vec<usize>| self.column_names(attributes.iter().copied());
        (reduction.reducts.iter().map(names).collect(), Some(names(&reduction.core)))
    }

    /// One statement for each rule and then those that put them together, and the facts that they read.
    /// `given` has the table that was given.
    pub fn source(&self, given: &Printer) -> Result<(Vec<String>, Tables)> {
        let printer = &Printer { table: &self.table, ..*given };
        Ok(match &self.kind {
            Kind::Rules(model) => (printer.model(model), Tables::new()),
            Kind::Rough(model, _) => {
                let cut = format!("{}{CELLS}", printer.model);
                let mut statements = Printer { model: &cut, ..*printer }.model(model);
                let used = |(_, cell): &(&Value, Class)| model.rules.iter().any(|rule| rule.class == *cell);
                let cells: Vec<Value> =
                    self.table.classes.iter().zip(0..).filter(used).map(|(cell, _)| cell.clone()).collect();
                statements.extend(rough::concepts(printer.model, &given.table.classes, &cells));
                (statements, Tables::new())
            }
            Kind::Fuzzy(model) => (model.statements(printer), Tables::new()),
            Kind::Network(network) => (
                network.statements(printer.model, printer.source, printer.key),
                network.tables(printer.model)?,
            ),
            Kind::Scores(scorer) => (scorer.statements(printer)?, scorer.tables(printer)?),
        })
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

    pub(super) fn opinions(&self, rows: &Table, effort: &Effort) -> Vec<Opinion> {
        let sure = |(class, &label)| Opinion { class, belief: f64::from(class == Some(label)) };
        match &self.kind {
            Kind::Scores(scorer) => scorer.opinions(&self.narrowed(rows), effort),
            _ => self.run(rows, effort).0.into_iter().zip(&rows.labels).map(sure).collect(),
        }
    }

    /// The class that each row of `rows` gets, and each rule's coverage. They have the codes of the given table.
    pub fn run(&self, rows: &Table, effort: &Effort) -> (Vec<Option<Class>>, Vec<Coverage>) {
        let rows = self.narrowed(rows);
        match &self.kind {
            Kind::Rules(model) => model.run(&rows, effort, |class, label| class == label),
            Kind::Rough(model, _) => {
                let is_right = |cell: Class, label: Class| {
                    rough::admits(&self.table.classes[cell as usize], &rows.classes[label as usize])
                };
                let (cells, coverage) = model.run(&rows, effort, is_right);
                let certain = |cell: Option<Class>| match &self.table.classes[cell? as usize] {
                    Value::List(classes) if classes.len() == 1 => {
                        Some(rows.classes.binary_search(&classes[0]).ok()? as Class)
                    }
                    _ => None,
                };
                (cells.into_iter().map(certain).collect(), coverage)
            }
            Kind::Fuzzy(model) => model.run(&rows, effort),
            Kind::Network(network) => (network.run(&rows, effort), Vec::new()),
            Kind::Scores(scorer) => {
                (scorer.opinions(&rows, effort).iter().map(|opinion| opinion.class).collect(), Vec::new())
            }
        }
    }
}
