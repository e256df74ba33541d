//! Reads patterns from a relation: a list in each fact, after its name, if any, and before its frequency, if any.

use super::list;
use crate::base::outcome::count;
use crate::base::state::State;
use crate::error::{Code, Error, Place, Result};
use crate::job::Job;
use crate::learn::patterns::{LONGEST, Patterns, Symbol};
use crate::program::plain::Title;
use crate::value::{Brief, Dictionary, Id, Value};
use arcstr::ArcStr;
use indexmap::IndexSet;
use std::ops::RangeInclusive;

const FREQUENCIES: RangeInclusive<f64> = 1e-6..=1e12;
const SHAPE: &str = "a fact holds one list, with an optional name before it and frequency after it, as in \
                     `word(cat, [c, a, t], 20).`; `split(Text, \"\")` lists letters, and `split(Text)` words";

/// A relation's patterns, in the order of their values.
pub(super) struct Collection<'a> {
    pub patterns: Patterns,
    /// Each symbol's value, in order.
    pub alphabet: Vec<Value>,
    /// For each pattern, the columns that name it, or else its list.
    names: Vec<Id>,
    name_width: usize,
    dictionary: &'a Dictionary,
}

impl Collection<'_> {
    pub fn name(&self, pattern: usize) -> Result<Value> {
        let value = |&id: &Id| self.dictionary.value(id).into_owned();
        match &self.names[pattern * self.name_width..][..self.name_width] {
            [only] => Ok(value(only)),
            several => list(several.iter().map(value)),
        }
    }

    pub fn values(&self, pattern: usize) -> Vec<Value> {
        self.patterns.get(pattern).iter().map(|&symbol| self.alphabet[symbol as usize].clone()).collect()
    }
}

/// The symbols of a value that is fit to be a pattern.
pub(super) fn symbols_of(pattern: &Value) -> Result<&[Value]> {
    match pattern {
        Value::List(items) if items.is_empty() => {
            Err(Error::new(Code::WrongType, "a pattern cannot be empty").with_help("leave out `[]`"))
        }
        Value::List(items) if items.len() > LONGEST => {
            let (length, most) = (count(items.len(), "symbol"), count(LONGEST, "symbol"));
            Err(Error::new(Code::TooComplex, format!("the pattern {} has {length}", Brief(pattern)))
                .with_help(format!("cut it into parts of at most {most}")))
        }
        Value::List(items) => Ok(items),
        other => Err(Error::new(Code::WrongType, format!("a pattern is a list, not {}", Brief(other)))
            .with_help(SHAPE)),
    }
}

fn frequency(value: &Value) -> Result<f64> {
    value.as_f64().filter(|it| FREQUENCIES.contains(it)).ok_or_else(|| {
        Error::new(Code::WrongType, format!("a frequency cannot be {}", Brief(value))).with_help(
            "the column after a pattern is its frequency, a number from 1e-6 to 1e12; a name goes before it",
        )
    })
}

impl State {
    pub(super) fn collection(&self, name: &ArcStr, place: &Place, job: &Job) -> Result<Collection<'_>> {
        let (predicate, arity) = (self.catalog.readable(name, place)?, self.catalog.known(name, place)?);
        let facts = self.database.relation(&predicate, arity.unwrap_or(1), job)?;
        let (arity, mut ids, mut rows) = (facts.arity(), Vec::new(), facts.rows());
        while let Some(row) = rows.next_row() {
            ids.extend(&row[..arity]);
        }
        if ids.is_empty() {
            return Err(Error::new(Code::CannotLearn, format!("`{}` has no patterns", Title(name)))
                .at(place.clone(), "")
                .with_help(SHAPE));
        }
        let rows: Vec<&[Id]> = ids.chunks(arity).collect();
        read(&rows, self.dictionary(), job).map_err(|error| error.or_at(place, "in this relation"))
    }
}

fn read<'a>(rows: &[&[Id]], dictionary: &'a Dictionary, job: &Job) -> Result<Collection<'a>> {
    let (arity, value) = (rows[0].len(), |id: Id| dictionary.value(id));
    let has_lists = |&column: &usize| rows.iter().any(|row| matches!(*value(row[column]), Value::List(_)));
    let column = (0..arity).rfind(has_lists).unwrap_or(arity - 1);
    if arity > column + 2 {
        let message = format!("{} follow the pattern", count(arity - column - 1, "column"));
        return Err(Error::new(Code::WrongArity, message).with_help(SHAPE));
    }
    let order = |a: &[Id], b: &[Id]| {
        a.iter()
            .zip(b)
            .map(|(&a, &b)| dictionary.compare(a, b))
            .fold(std::cmp::Ordering::Equal, |a, b| a.then(b))
    };
    let frequency_in = |row: &[Id]| row.get(column + 1).map_or(Ok(1.0), |&id| frequency(&value(id)));
    let fault = |row: &[Id]| symbols_of(&value(row[column])).and(frequency_in(row)).err();
    let first_faulty = rows.iter().filter(|row| fault(row).is_some()).min_by(|a, b| order(a, b));
    first_faulty.and_then(|row| fault(row)).map_or(Ok(()), Err)?;

    let (mut met, mut symbols, mut spans) =
        (IndexSet::<Value, foldhash::fast::RandomState>::default(), Vec::new(), Vec::new());
    for (at, &row) in rows.iter().enumerate() {
        if at.is_multiple_of(1024) {
            job.check()?;
        }
        let start = symbols.len();
        for symbol in symbols_of(&value(row[column]))? {
            symbols.push(met.get_index_of(symbol).unwrap_or_else(|| met.insert_full(symbol.clone()).0) as Symbol);
        }
        spans.push((start..symbols.len(), row));
    }
    let mut alphabet: Vec<(Value, usize)> = met.into_iter().zip(0..).collect();
    alphabet.sort_unstable();
    let mut ranks = vec![0; alphabet.len()];
    (0..).zip(&alphabet).for_each(|(rank, &(_, number))| ranks[number] = rank);
    symbols.iter_mut().for_each(|symbol| *symbol = ranks[*symbol as usize]);
    let mut sorted: Vec<_> = spans.into_iter().map(|(span, row)| (&symbols[span], row)).collect();
    sorted.sort_unstable_by(|a, b| a.0.cmp(b.0).then_with(|| order(a.1, b.1)));

    let (mut patterns, mut names, name_width) = (Patterns::default(), Vec::new(), column.max(1));
    for (symbols, row) in sorted {
        patterns.push(symbols, frequency_in(row)?);
        names.extend(&row[..name_width]);
    }
    let alphabet = alphabet.into_iter().map(|(value, _)| value).collect();
    Ok(Collection { patterns, alphabet, names, name_width, dictionary })
}
