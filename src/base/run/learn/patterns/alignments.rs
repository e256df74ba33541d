//! The alignments of one new pattern, as rows and as drawings.

use super::read::Collection;
use super::{bits, label, list, whole};
use crate::error::Result;
use crate::learn::Effort;
use crate::learn::patterns::Symbol;
use crate::learn::patterns::align::{Bounds, Drawing, Found, Layout, Ranked, Store, align};
use crate::value::{Brief, Value};

pub(super) const ALIGNMENT: [&str; 9] =
    ["new", "rank", "saved", "absolute", "relative", "code", "inferred", "patterns", "unified"];
pub(super) const ROW: [&str; 5] = ["new", "rank", "row", "pattern", "positions"];
pub(super) const SYMBOL: [&str; 3] = ["new", "symbol", "probability"];

pub(super) struct New {
    pub name: Value,
    pub values: Vec<Value>,
}

pub(super) struct Alignments<'a> {
    new: New,
    /// One that no stored pattern has is numbered by its first position, after those that some have.
    symbols: Vec<Symbol>,
    stored: &'a Collection<'a>,
    pub found: Found,
}

/// To seven digits.
fn probability(probability: f64) -> Value {
    format!("{probability:.6e}").parse::<f64>().ok().and_then(|it| it.try_into().ok()).unwrap_or(Value::Null)
}

impl<'a> Alignments<'a> {
    pub fn find(new: New, stored: &'a Collection, store: &Store, bounds: Bounds, effort: &Effort) -> Self {
        let symbol = |value: &Value| {
            let unknown = |_| stored.alphabet.len() + new.values.iter().take_while(|&it| it != value).count();
            stored.alphabet.binary_search(value).unwrap_or_else(unknown) as Symbol
        };
        let symbols: Vec<Symbol> = new.values.iter().map(symbol).collect();
        Alignments { found: align(&symbols, store, bounds, &|| effort.goes_on()), new, symbols, stored }
    }

    fn value(&self, symbol: Symbol) -> Value {
        let (alphabet, at) = (&self.stored.alphabet, symbol as usize);
        alphabet.get(at).unwrap_or_else(|| &self.new.values[at - alphabet.len()]).clone()
    }

    fn ranked(&self) -> impl Iterator<Item = (usize, &Ranked)> {
        (1..).zip(&self.found.best)
    }

    /// The cells of [`ALIGNMENT`].
    pub fn alignments(&self) -> Result<Vec<Value>> {
        let mut cells = Vec::new();
        for (rank, Ranked { alignment, saved, absolute, relative }) in self.ranked() {
            let names = alignment.patterns.iter().map(|&pattern| self.stored.name(pattern));
            cells.extend([
                self.new.name.clone(),
                whole(rank),
                bits(*saved),
                probability(*absolute),
                probability(*relative),
                list(alignment.code().map(|symbol| self.value(symbol)))?,
                list(alignment.inferred().map(|symbol| self.value(symbol)))?,
                list(names.collect::<Result<Vec<_>>>()?)?,
                list(alignment.unified().map(|symbol| self.value(symbol)))?,
            ]);
        }
        Ok(cells)
    }

    /// The cells of [`ROW`].
    pub fn rows(&self) -> Result<Vec<Value>> {
        let (mut cells, name) = (Vec::new(), || self.new.name.clone());
        for (rank, Ranked { alignment, .. }) in self.ranked() {
            let mut positions = vec![Value::Null; self.symbols.len()];
            for (at, column) in alignment.columns.iter().enumerate() {
                column.hit.into_iter().for_each(|hit| positions[hit as usize] = whole(at));
            }
            cells.extend([name(), whole(rank), whole(0), name(), list(positions)?]);
            for (row, (pattern, columns)) in (1..).zip(alignment.rows(&self.stored.patterns)) {
                let positions = list(columns.iter().copied().map(whole))?;
                cells.extend([name(), whole(rank), whole(row), self.stored.name(pattern)?, positions]);
            }
        }
        Ok(cells)
    }

    /// The cells of [`SYMBOL`].
    pub fn symbols(&self) -> Result<Vec<Value>> {
        let row = |(&symbol, &share)| [self.new.name.clone(), self.value(symbol), probability(share)];
        Ok(self.found.inferred.iter().flat_map(row).collect())
    }

    pub fn drawings(&self, layout: Layout) -> impl Iterator<Item = String> {
        self.ranked().map(move |(rank, Ranked { alignment, saved, relative, .. })| {
            let name = |symbol| label(&self.value(symbol));
            let lines = Drawing::new(alignment, &self.symbols, &self.stored.patterns, name).lines(layout);
            let code: String = alignment.code().map(|symbol| format!(" {}", name(symbol))).collect();
            let code = if code.is_empty() { "no code".into() } else { format!("code{code}") };
            format!(
                "alignment {rank}: saves {saved:.1} bits, relative probability {relative:.2}, {code}\n{}\n",
                lines.join("\n")
            )
        })
    }

    /// Tells of a pattern that nothing matches, and of digits that are text on one side and a number on the other.
    pub fn remark(&self) -> Option<String> {
        let twin = |value: &Value| match value {
            Value::Text(text) => text.parse::<i64>().ok().map(Value::from),
            _ => value.as_i64().map(|number| number.to_string().into()),
        };
        let is_stored = |value: &Value| self.stored.alphabet.binary_search(value).is_ok();
        let unknown = self.new.values.iter().filter(|value| !is_stored(value));
        let mistaken = unknown.filter_map(|value| Some((value, twin(value).filter(is_stored)?))).next();
        match mistaken {
            Some((value, twin)) => {
                Some(format!("the stored patterns have {twin} but not {value}: text never matches a number"))
            }
            None if self.symbols.iter().all(|&symbol| symbol as usize >= self.stored.alphabet.len()) => {
                Some(format!("no stored pattern has any symbol of {}", Brief(&self.new.name)))
            }
            None => None,
        }
    }
}
