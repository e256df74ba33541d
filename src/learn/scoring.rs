//! Models that give each class of a row a score, and take the class with the highest.

use super::effort::Effort;
use super::options::{count, flag};
use super::paths::Weights;
use super::print::{Printer, SCORES};
use super::table::{Class, Table};
use crate::error::{Code, Error, Result};
use crate::value::{List, Value, Word};
use arcstr::ArcStr;
use std::collections::BTreeMap;

/// Scores that differ by less are equal, so that rounding never breaks a tie.
pub const TIE: f64 = 1e-6;
const ROWS_PER_TASK: usize = 1024;
const MOST_TERMS: i64 = 1_000;

pub type Tables = BTreeMap<ArcStr, Weights>;

/// The options of `bayes` and `holographic`.
#[derive(Clone, Copy)]
pub struct Scoring {
    pub m: f64,
    pub is_naive: bool,
    /// How many equally full intervals a column of numbers gets.
    pub intervals: Option<usize>,
    /// How many higher-order terms.
    pub terms: Option<usize>,
    pub degree: usize,
    pub epochs: usize,
}

impl Default for Scoring {
    fn default() -> Self {
        Scoring { m: 2.0, is_naive: false, intervals: None, terms: None, degree: 3, epochs: 50 }
    }
}

impl Scoring {
    pub fn set(&mut self, name: &str, value: &Value) -> Result<(), &'static str> {
        match name {
            "m" => {
                let m = value.as_f64().filter(|m| (1e-12..=1e12).contains(m));
                self.m = m.ok_or("a number from 1e-12 to 1e12; at 0, one value could rule a class out")?;
            }
            "naive" => self.is_naive = flag(value)?,
            "intervals" => {
                let intervals = count(value).ok().filter(|intervals| (2..=1_000).contains(intervals));
                self.intervals = Some(intervals.ok_or("a whole number from 2 to 1000")?);
            }
            "terms" => {
                let terms = value.as_i64().filter(|terms| (0..=MOST_TERMS).contains(terms));
                self.terms = Some(terms.ok_or("a whole number from 0 to 1000")? as usize);
            }
            "degree" => self.degree = count(value)?,
            _ => self.epochs = count(value)?,
        }
        Ok(())
    }
}

/// Its statements give the same scores as [`scores`](Scorer::scores).
pub trait Scorer: Sync {
    /// One for each class. `rows` has the columns and the codes of the table that was learned from.
    fn scores(&self, rows: &Table, row: usize) -> Vec<f64>;

    /// The probability of a class, if scores can be read as such.
    fn probability(&self, _scores: &[f64], _class: Class) -> Option<f64> {
        None
    }

    /// How many of each of its parts it has, such as 3 and "join".
    fn size(&self) -> Vec<(usize, &'static str)>;

    fn is_constant(&self) -> bool;

    /// The rules that define the scores, and any relations beside them.
    fn rules(&self, printer: &Printer) -> Result<Vec<String>>;

    /// The facts that the rules read.
    fn tables(&self, printer: &Printer) -> Result<Tables>;
}

/// What a model makes of a row.
#[derive(Clone, Copy)]
pub struct Opinion {
    pub class: Option<Class>,
    /// The probability that it gives the row's own class.
    pub belief: f64,
}

impl dyn Scorer + '_ {
    /// If the effort is stopped, there are fewer than rows.
    pub fn opinions(&self, rows: &Table, effort: &Effort) -> Vec<Opinion> {
        let opinion = |row: usize| {
            let (scores, label) = (self.scores(rows, row), rows.labels[row]);
            let top = scores.iter().copied().fold(f64::MIN, f64::max);
            let class = scores.iter().position(|&score| score >= top - TIE).unwrap_or(0) as Class;
            Opinion {
                class: Some(class),
                belief: self.probability(&scores, label).unwrap_or(f64::from(class == label)),
            }
        };
        let task = |start: usize| -> Vec<Opinion> {
            let rows = start..rows.len().min(start + ROWS_PER_TASK);
            if effort.goes_on() { rows.map(opinion).collect() } else { Vec::new() }
        };
        effort.job.workers().map((0..rows.len()).step_by(ROWS_PER_TASK).collect(), task).concat()
    }

    pub fn statements(&self, printer: &Printer) -> Result<Vec<String>> {
        let (model, scores, row) = (Word(printer.model), printer.helper(SCORES), printer.row(&[]));
        let choice = format!(
            "{model}(Row, Class) :- {row}, Top = max(Score) {{ {scores}(Row, _, Score) }}, \
             Class = min(Leader) {{ {scores}(Row, Leader, >= Top - {TIE:e}) }}."
        );
        Ok([vec![choice], self.rules(printer)?].concat())
    }
}

impl Printer<'_> {
    /// An atom of the table, with selectors such as `age: > 30`.
    pub(super) fn row(&self, selectors: &[String]) -> String {
        let selectors: String = selectors.iter().flat_map(|selector| [", ", selector]).collect();
        format!("{}({}: Row{selectors})", Word(self.source), Word(self.key))
    }

    /// Defines a relation of the model, with a row and these columns, where there is no column to give it facts.
    pub(super) fn nothing(&self, ending: &str, columns: &str) -> String {
        format!("{}(Row, {columns}) :- {}, [{columns}] in [].", self.helper(ending), self.row(&[]))
    }

    /// A table of the model, by the ending of its name.
    pub(super) fn facts(&self, ending: &str, columns: &[&str], cells: Vec<Value>) -> (ArcStr, Weights) {
        let columns = columns.iter().map(|&column| column.into()).collect();
        (arcstr::format!("{}{ending}", self.model), Weights { columns, cells })
    }
}

pub(super) fn number(float: f64) -> Result<Value> {
    Value::try_from(float).map_err(|fault| Error::new(Code::CannotLearn, fault.to_string()))
}

pub(super) fn list(items: Vec<Value>) -> Result<Value> {
    List::new(items).map(Value::List).map_err(|fault| Error::new(Code::CannotLearn, fault.to_string()))
}
