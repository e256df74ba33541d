//! Weka's attribute-relation format, dense and sparse.

use super::cells::Cell;
use super::flaw::{Flaw, counted, shown};
use super::reading::Style;
use super::schema::Head;
use super::{Chunks, Load};
use crate::value::{Id, Kind, Value};
use indexmap::IndexSet;
use std::borrow::Cow;

enum Domain<'a> {
    Number,
    Text,
    Nominal(IndexSet<Cow<'a, str>>),
}

/// What is left of one line.
#[derive(Clone)]
struct Tokens<'a> {
    rest: &'a str,
    /// The offset of the line's end.
    end: usize,
}

pub(super) fn read(text: &str, load: &mut Load) -> Result<Chunks, Flaw> {
    let (job, options) = (load.job, load.import.options);
    let mut lines = lines(text);
    let (head, domains) = header(&mut lines)?;
    let slots = load.schema.bind(&head)?;
    for (&slot, domain) in slots.iter().zip(&domains) {
        let kind = &mut load.schema.columns[slot].kind;
        *kind = kind.or(match domain {
            Domain::Number => Some(Kind::Number),
            Domain::Text => Some(Kind::Text),
            Domain::Nominal(_) => None,
        });
    }
    let arity = load.schema.columns.len();
    let style = Style { is_literal: true, quotes_all: true, missing: &options.missing, ..Style::default() };
    let ids = load.read_until_settled(style, |cells| {
        let mut ids = Vec::new();
        for line in lines.clone() {
            job.check()?;
            let row = ids.len();
            ids.resize(row + arity, Id::NULL);
            for ((cell, &slot), domain) in line.row(&domains)?.iter().zip(&slots).zip(&domains) {
                ids[row + slot] = match domain {
                    _ if !cell.is_quoted && matches!(&*cell.text, "?" | "") => {
                        cells.store(slot, &Value::Null, cell.at)?
                    }
                    Domain::Nominal(values) if !values.contains(&cell.text) => {
                        let cause = format!("{} is not among its attribute's values", shown(&cell.text));
                        return Err(Flaw::new(
                            cell.at,
                            cause,
                            "correct it, or add it to the `@attribute` line",
                        ));
                    }
                    _ => cells.read(slot, cell)?,
                };
            }
        }
        Ok(ids)
    })?;
    Ok(vec![ids])
}

/// The lines that hold more than a comment.
fn lines(text: &str) -> impl Iterator<Item = Tokens<'_>> + Clone {
    let line = |rest| Tokens { rest, end: str::as_ptr(rest).addr() - text.as_ptr().addr() + str::len(rest) };
    text.split(['\n', '\r']).map(line).filter(|line| !line.clone().is_done())
}

fn header<'a>(lines: &mut impl Iterator<Item = Tokens<'a>>) -> Result<(Head, Vec<Domain<'a>>), Flaw> {
    let help = "an ARFF file has `@relation`, an `@attribute NAME TYPE` for each column, and then `@data`";
    let (mut names, mut domains, mut at) = (Vec::new(), Vec::new(), 0);
    for mut line in lines {
        let keyword = line.word(ends_name)?;
        match keyword.text.to_lowercase().as_str() {
            "@relation" => at = keyword.at,
            "@attribute" => {
                names.push(line.word(ends_name)?.text.into_owned());
                domains.push(line.domain()?);
            }
            "@data" if names.is_empty() => return Err(Flaw::new(keyword.at, "there is no attribute", help)),
            "@data" => {
                line.finish()?;
                return Ok((Head { at, width: names.len(), names: Some(names), is_sparse: false }, domains));
            }
            _ => return Err(Flaw::new(keyword.at, "this is not a line of an ARFF header", help)),
        }
    }
    Err(Flaw::new(at, "the file has no `@data` line", help))
}

fn ends_name(c: char) -> bool {
    c.is_whitespace() || matches!(c, '{' | ',')
}

fn ends_value(c: char) -> bool {
    matches!(c, ',' | '\t' | '}')
}

impl<'a> Tokens<'a> {
    fn at(&self) -> usize {
        self.end - self.rest.len()
    }

    fn is_done(&mut self) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.is_empty() || self.rest.starts_with('%')
    }

    fn eat(&mut self, sign: char) -> bool {
        self.rest.trim_start().strip_prefix(sign).map(|rest| self.rest = rest).is_some()
    }

    fn finish(&mut self) -> Result<(), Flaw> {
        if self.is_done() {
            return Ok(());
        }
        Err(Flaw::new(
            self.at(),
            format!("{} is out of place", shown(self.rest)),
            "remove it, or put it in quotes",
        ))
    }

    /// Text in quotes, or up to a character that `ends` it or a comment.
    fn word(&mut self, ends: fn(char) -> bool) -> Result<Cell<'a>, Flaw> {
        self.rest = self.rest.trim_start();
        let (at, mut chars) = (self.at(), self.rest.chars());
        let Some(quote @ ('\'' | '"')) = chars.next() else {
            let word = self.rest.split(ends).next().unwrap_or_default();
            let word = word.split(" %").next().unwrap_or_default();
            self.rest = &self.rest[word.len()..];
            return Ok(Cell { text: word.trim_end().into(), is_quoted: false, at });
        };
        let mut text = String::new();
        while let Some(c) = chars.next() {
            if c == quote {
                self.rest = chars.as_str();
                return Ok(Cell { text: text.into(), is_quoted: true, at });
            }
            text.push(match (c == '\\').then(|| chars.next()).flatten() {
                Some('n') => '\n',
                Some('r') => '\r',
                Some('t') => '\t',
                escaped => escaped.unwrap_or(c),
            });
        }
        Err(Flaw::new(at, "this quote is never closed", "close it on the same line"))
    }

    /// Runs `item` for each item up to a `}`.
    fn braced(&mut self, mut item: impl FnMut(&mut Self) -> Result<(), Flaw>) -> Result<(), Flaw> {
        while !self.eat('}') {
            if self.is_done() {
                return Err(Flaw::new(self.at(), "a `{` is never closed", "add `}` on the same line"));
            }
            item(self)?;
            self.eat(',');
        }
        self.finish()
    }

    fn domain(&mut self) -> Result<Domain<'a>, Flaw> {
        if self.eat('{') {
            let mut values = IndexSet::new();
            self.braced(|line| line.word(ends_value).map(|value| _ = values.insert(value.text)))?;
            return Ok(Domain::Nominal(values));
        }
        let name = self.word(|c| !c.is_alphabetic())?;
        match name.text.to_lowercase().as_str() {
            "numeric" | "real" | "integer" => Ok(Domain::Number),
            "string" | "date" => Ok(Domain::Text),
            _ => {
                let cause = format!("an attribute of the type {} cannot be read", shown(&name.text));
                Err(Flaw::new(
                    name.at,
                    cause,
                    "the types are numeric, integer, real, string, date and {a, b}",
                ))
            }
        }
    }

    fn row(mut self, domains: &[Domain<'a>]) -> Result<Vec<Cell<'a>>, Flaw> {
        let at = self.at();
        if self.eat('{') {
            return self.sparse_row(domains, at);
        }
        let mut cells = Vec::with_capacity(domains.len());
        while !self.is_done() && !self.rest.starts_with('}') {
            cells.push(self.word(ends_value)?);
            if self.eat(',') && self.is_done() && cells.len() < domains.len() {
                cells.push(Cell { text: "".into(), is_quoted: false, at });
            }
        }
        if cells.len() != domains.len() {
            let cause = format!(
                "this row has {}, but there are {}",
                counted(cells.len(), "value"),
                counted(domains.len(), "attribute")
            );
            return Err(Flaw::new(
                at,
                cause,
                "separate values with commas, write `?` for a missing one, and give no weight",
            ));
        }
        self.finish().map(|()| cells)
    }

    /// A value that is left out is 0, or a nominal attribute's first.
    fn sparse_row(mut self, domains: &[Domain<'a>], at: usize) -> Result<Vec<Cell<'a>>, Flaw> {
        let zero = |domain: &Domain<'a>| match domain {
            Domain::Nominal(values) if let Some(first) = values.first() => {
                Cell { text: first.clone(), is_quoted: true, at }
            }
            Domain::Number => Cell { text: "0".into(), is_quoted: false, at },
            _ => Cell { text: "?".into(), is_quoted: false, at },
        };
        let mut cells: Vec<Cell> = domains.iter().map(zero).collect();
        self.braced(|line| {
            let index = line.word(|c| ends_name(c) || c == '}')?;
            let cell = index.text.parse().ok().and_then(|index: usize| cells.get_mut(index));
            let refuse = || {
                let help = format!("give each of the positions 0 to {} at most once", domains.len() - 1);
                Flaw::new(index.at, format!("{} is not a free position", shown(&index.text)), help)
            };
            *cell.filter(|cell| cell.at == at).ok_or_else(refuse)? = line.word(ends_value)?;
            Ok(())
        })?;
        Ok(cells)
    }
}
