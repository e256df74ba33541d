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
use std::borrow::Cow;
use std::ops::{Range, RangeInclusive};

type Alphabet = IndexSet<Value, foldhash::fast::RandomState>;

const ROWS_PER_BATCH: usize = 1 << 14;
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

    /// Whether each symbol is one character, and of this kind.
    pub fn is_characters(&self, is_of_kind: fn(char) -> bool) -> bool {
        self.alphabet
            .iter()
            .all(|symbol| symbol.as_str().and_then(|it| it.parse().ok()).is_some_and(is_of_kind))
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
    /// Fails if there are no patterns.
    pub(super) fn collection(&self, name: &ArcStr, place: &Place, job: &Job) -> Result<Collection<'_>> {
        self.collection_if_any(name, place, job)?.ok_or_else(|| {
            Error::new(Code::CannotLearn, format!("`{}` has no patterns", Title(name)))
                .at(place.clone(), "")
                .with_help(SHAPE)
        })
    }

    pub(super) fn collection_if_any(
        &self,
        name: &ArcStr,
        place: &Place,
        job: &Job,
    ) -> Result<Option<Collection<'_>>> {
        let (predicate, arity) = (self.catalog.readable(name, place)?, self.catalog.known(name, place)?);
        let facts = self.database.relation(&predicate, arity.unwrap_or(1), job)?;
        let (arity, mut ids, mut rows) = (facts.arity(), Vec::new(), facts.rows());
        while let Some(row) = rows.next_row() {
            ids.extend(&row[..arity]);
        }
        if ids.is_empty() {
            return Ok(None);
        }
        let rows: Vec<&[Id]> = ids.chunks(arity).collect();
        read(&rows, self.dictionary(), job).map(Some).map_err(|error| error.or_at(place, "in this relation"))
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
    let first_fault = || fault(rows.iter().filter(|row| fault(row).is_some()).min_by(|a, b| order(a, b))?);
    let blame = |error| first_fault().unwrap_or(error);

    let batch = |rows: &[&[Id]]| Batch::read(rows.iter().map(|row| value(row[column])), job);
    let mut batches = job.map(rows.chunks(ROWS_PER_BATCH).collect(), batch).map_err(blame)?;
    let alphabet = renumber(&mut batches);
    let mut sorted: Vec<_> = batches.iter().flat_map(Batch::patterns).zip(rows.iter().copied()).collect();
    sorted.sort_unstable_by(|a, b| a.0.cmp(b.0).then_with(|| order(a.1, b.1)));

    let (mut patterns, mut names, name_width) = (Patterns::default(), Vec::new(), column.max(1));
    for (symbols, row) in sorted {
        patterns.push(symbols, frequency_in(row).map_err(blame)?);
        names.extend(&row[..name_width]);
    }
    Ok(Collection { patterns, alphabet, names, name_width, dictionary })
}

/// The patterns that one thread reads, with their symbols numbered as it meets them.
#[derive(Default)]
struct Batch {
    met: Alphabet,
    symbols: Vec<Symbol>,
    spans: Vec<Range<usize>>,
}

impl Batch {
    fn read<'a>(patterns: impl Iterator<Item = Cow<'a, Value>>, job: &Job) -> Result<Batch> {
        let mut batch = Batch::default();
        for (at, pattern) in patterns.enumerate() {
            if at.is_multiple_of(1024) {
                job.check()?;
            }
            let Batch { met, symbols, spans } = &mut batch;
            let start = symbols.len();
            let number =
                |it: &Value| met.get_index_of(it).unwrap_or_else(|| met.insert_full(it.clone()).0) as Symbol;
            symbols.extend(symbols_of(&pattern)?.iter().map(number));
            spans.push(start..symbols.len());
        }
        Ok(batch)
    }

    fn patterns(&self) -> impl Iterator<Item = &[Symbol]> {
        self.spans.iter().map(|span| &self.symbols[span.clone()])
    }
}

/// Numbers the symbols of all batches in the order of their values, and gives those.
fn renumber(batches: &mut [Batch]) -> Vec<Value> {
    let mut alphabet: Alphabet = batches.iter().flat_map(|batch| &batch.met).cloned().collect();
    alphabet.sort_unstable();
    for Batch { met, symbols, .. } in batches {
        let ranks: Vec<usize> = met.iter().filter_map(|value| alphabet.get_index_of(value)).collect();
        symbols.iter_mut().for_each(|symbol| *symbol = ranks[*symbol as usize] as Symbol);
    }
    alphabet.into_iter().collect()
}
