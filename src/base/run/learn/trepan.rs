//! `learn … using trepan`

use super::install::Definition;
use super::oracle::Oracle;
use crate::base::outcome::count;
use crate::base::run::Runner;
use crate::error::{Code, Error, Place, Result};
use crate::job::Job;
use crate::learn::trepan::{self, Pool, Tree};
use crate::learn::{Attribute, Effort, Method, ModelReport, Options, Printer, Sheet, read_options, word};
use crate::syntax::ast::Learn;
use crate::value::{Id, Value, Word};

const OPTIONS: [&str; 5] = ["model", "sample", "max_rules", "max_conditions", "order"];
const LARGEST_SAMPLE: i64 = 100_000;
/// How many rows are asked about again, to see whether the model reads anything but their cells.
const PROBES: usize = 200;

impl Runner<'_> {
    pub(super) fn learn_by_trepan(&mut self, learn: &Learn, place: &Place, job: &Job) -> Result<()> {
        let (mut options, mut sample) =
            (Options { size: trepan::SIZE, ..Options::of(Method::List) }, trepan::SAMPLE);
        let names = [&OPTIONS[..], &Options::COLUMNS].concat();
        read_options(
            "the method `trepan`",
            &names,
            &self.settings(&learn.options)?,
            |name, value| match name {
                "model" => word(value).map(drop).ok_or("the name of a model"),
                "sample" => {
                    let rows = value.as_i64().filter(|rows| (0..=LARGEST_SAMPLE).contains(rows));
                    rows.map(|rows| sample = rows as usize).ok_or("a whole number from 0 to 100000")
                }
                _ => options.set(name, value),
            },
        )?;
        let (mut recipe, schema) = self.extraction(learn)?;
        let (state, model) = (self.work.state.clone(), recipe.parts[0].clone());
        let oracle = state.oracle(&recipe, place)?;
        if self.faults.is_some() {
            return self.install_on(&schema, &mut recipe, Definition::default(), place, job);
        }

        let sheet = state.sheet(&schema, place, job)?;
        let labels = some_labels(&oracle, &sheet, job)?;
        let (attributes, notices) =
            sheet.attributes(sheet.position(&recipe.class).ok(), &options, None, job)?;
        self.notify(notices)?;
        if sample > 0 && !reads_only_cells(&oracle, &sheet, &labels, job)? {
            sample = 0;
            self.notify([format!(
                "{} reads more than the cells of a row, so it is not asked about new rows",
                Word(&oracle.name)
            )])?;
        }
        let values =
            |ids: Vec<Id>| ids.into_iter().map(|id| sheet.dictionary.value(id).into_owned()).collect();
        let ask = |attributes: &[Attribute], origins: &[usize]| {
            let rows = made_rows(&sheet, attributes, origins)?;
            job.monitor().aside(|| oracle.labels_of(&schema, rows, job)).map(values)
        };
        let effort = Effort::new(job, format!("learning {}", Word(&model)));
        let mut pool = Pool::new(attributes, values(labels), &ask)?;
        let tree = Tree::extract(&mut pool, options.size, sample, &effort)?;
        self.finish_or_keep(effort, &model, (tree.leaves() > 1).then(|| count(tree.leaves(), "rule")))?;

        let (source, key) = (&recipe.table, sheet.name_of(0));
        let rules =
            tree.statements(&Printer { model: &model, source, key, taxonomy: None, table: &pool.table });
        let summary = recipe.summary(format!(
            "{}, from {} and {}",
            count(tree.leaves(), "rule"),
            count(sheet.len(), "row"),
            count(pool.made_rows(), "made row")
        ));
        self.install_on(&schema, &mut recipe, Definition { rules, ..Definition::default() }, place, job)?;
        let report = self.assess(recipe, Some(&oracle), &sheet, place, job)?;
        self.report(ModelReport { summary, tree: tree.drawing(&pool.table), ..report })
    }
}

/// Fails if the model classifies no row.
fn some_labels(oracle: &Oracle, sheet: &Sheet, job: &Job) -> Result<Vec<Id>> {
    let labels = oracle.labels(sheet, job)?;
    if labels.iter().any(|&label| label != Id::NULL) {
        return Ok(labels);
    }
    let (model, table) = (Word(&oracle.name), Word(&sheet.schema.name));
    Err(Error::new(Code::CannotLearn, format!("`{model}` gives no row of `{table}` one class"))
        .with_help(format!("see that `{table}` has rows, and that the model's rules match them")))
}

/// Whether copies of rows get the same classes. They do not if the model joins their keys with other facts.
fn reads_only_cells(oracle: &Oracle, sheet: &Sheet, labels: &[Id], job: &Job) -> Result<bool> {
    let probes = Vec::from_iter((0..sheet.len()).step_by(sheet.len().div_ceil(PROBES)));
    let again = oracle.labels_of(sheet.schema, made_rows(sheet, &[], &probes)?, job)?;
    Ok(probes.iter().map(|&row| labels[row]).eq(again))
}

/// The last rows of the attributes, with new keys, and with the other cells of their origins.
fn made_rows(sheet: &Sheet, attributes: &[Attribute], origins: &[usize]) -> Result<Vec<Id>> {
    let (width, mut cells) = (sheet.schema.arity, Vec::new());
    for (&origin, key) in origins.iter().zip(1..) {
        cells.push(sheet.dictionary.intern(&Value::from(-key)));
        cells.extend((1..width).map(|column| sheet.column(column)[origin]));
    }
    for Attribute { name, values, codes, .. } in attributes {
        let column = cells.iter_mut().skip(sheet.position(name)?).step_by(width);
        for (cell, &code) in column.zip(&codes[codes.len() - origins.len()..]) {
            *cell = sheet.dictionary.intern(&values[code as usize]);
        }
    }
    Ok(cells)
}
