//! The strings in a column: texts, whose symbols are characters, or lists.

use super::source::Legend;
use crate::error::{Code, Error, Result};
use crate::job::Job;
use crate::learn::Sheet;
use crate::value::{Brief, Value, Word};
use std::collections::{BTreeMap, BTreeSet};

const LONGEST: usize = 1_000;
const MOST_SYMBOLS: usize = 256;
const MOST_CLASSES: usize = 100;
/// A network is trained and judged on about this many strings at most.
const MOST_SAMPLES: usize = 4_000;

pub struct Sample {
    pub string: Vec<usize>,
    pub class: usize,
}

/// The shortest first, each with its class.
pub struct Strings(Vec<(Vec<Value>, Value)>);

/// Null is the empty string, as that is what an empty cell of a file becomes.
fn symbols(string: &Value) -> Option<Vec<Value>> {
    match string {
        Value::Null => Some(Vec::new()),
        Value::Text(text) => {
            Some(text.chars().take(LONGEST + 1).map(|symbol| symbol.to_string().into()).collect())
        }
        Value::List(items) => {
            (!items.contains(&Value::Null)).then(|| items.iter().take(LONGEST + 1).cloned().collect())
        }
        _ => None,
    }
}

impl Strings {
    /// Those of the rows that have a class, or of all rows if there is no such column. Of too many, each class
    /// keeps its shortest, and some of every length.
    pub fn read(sheet: &Sheet, column: usize, class: Option<usize>, job: &Job) -> Result<Strings> {
        let mut by_class = BTreeMap::<Value, Vec<(usize, usize)>>::new();
        for row in 0..sheet.len() {
            job.check()?;
            let length = checked_length(sheet, row, column)?;
            let label = class.map_or(Value::Null, |class| sheet.value(row, class).into_owned());
            if class.is_none() || label != Value::Null {
                by_class.entry(label).or_default().push((length, row));
            }
        }
        if by_class.len() > MOST_CLASSES {
            let message =
                format!("the strings have {} classes, and the limit is {MOST_CLASSES}", by_class.len());
            return Err(Error::new(Code::CannotLearn, message)
                .with_help("derive a table that puts the classes in groups"));
        }
        let (half, mut strings) = (MOST_SAMPLES / 2 / by_class.len().max(1), Vec::new());
        for (label, mut rows) in by_class {
            rows.sort_unstable();
            let (shortest, rest) = rows.split_at(half.min(rows.len()));
            let chosen = shortest.iter().chain(rest.iter().step_by(rest.len().div_ceil(half).max(1)));
            strings.extend(
                chosen.filter_map(|&(_, row)| Some((symbols(&sheet.value(row, column))?, label.clone()))),
            );
        }
        strings.sort_by(|a, b| (a.0.len(), a).cmp(&(b.0.len(), b)));
        Ok(Strings(strings))
    }

    pub fn legend(&self) -> Result<Legend> {
        let symbols: BTreeSet<_> = self.0.iter().flat_map(|(string, _)| string).collect();
        let classes: BTreeSet<_> = self.0.iter().map(|(_, class)| class).collect();
        let (message, help) = match symbols.len() {
            0 => {
                ("every string is empty".into(), "name the column of the strings, as in `with column: text`")
            }
            1..=MOST_SYMBOLS => {
                let [symbols, classes] =
                    [symbols, classes].map(|values| values.into_iter().cloned().collect());
                return Ok(Legend { symbols, classes });
            }
            many => (
                format!("the strings have {many} symbols, and the limit is {MOST_SYMBOLS}"),
                "derive strings in which symbols that act alike are one",
            ),
        };
        Err(Error::new(Code::CannotLearn, message).with_help(help))
    }

    /// Those whose symbols are all in the legend. A class that is not counts as the first.
    pub fn samples(&self, legend: &Legend) -> Vec<Sample> {
        let sample = |(string, class): &(Vec<Value>, Value)| {
            let string = string
                .iter()
                .map(|symbol| legend.symbols.binary_search(symbol).ok())
                .collect::<Option<_>>()?;
            Some(Sample { string, class: legend.classes.binary_search(class).unwrap_or(0) })
        };
        self.0.iter().filter_map(sample).collect()
    }
}

fn checked_length(sheet: &Sheet, row: usize, column: usize) -> Result<usize> {
    let (cell, name) = (sheet.value(row, column), Word(sheet.name_of(column)));
    let (problem, help) = match symbols(&cell).map(|symbols| symbols.len()) {
        Some(length) if length <= LONGEST => return Ok(length),
        Some(_) => (format!("a string of more than {LONGEST} symbols"), "cut it into shorter ones".into()),
        None => (
            format!("{}, which is no string,", Brief(&cell)),
            format!(
                "a string is text, or a list without null; to import digits as text, first declare `{name}: text?`"
            ),
        ),
    };
    let place = format!("where `{}` is {}", Word(sheet.name_of(0)), Brief(&sheet.value(row, 0)));
    Err(Error::new(Code::CannotLearn, format!("the column `{name}` has {problem} {place}")).with_help(help))
}
