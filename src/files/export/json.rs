//! Rows as JSON: objects if the columns have names, and arrays otherwise.

use super::{Encoder, Rows, push_small};
use crate::engine::Page;
use crate::value::Value;
use std::io::{self, Write};
use std::ops::Range;

#[derive(Clone, Copy)]
pub(super) enum Layout {
    /// One array, with a row on each line.
    Array,
    Lines,
    OneLine,
}

pub(super) struct Json<'a> {
    rows: Rows<'a>,
    layout: Layout,
    /// What comes before each column's value.
    leads: Vec<String>,
    is_first: bool,
    is_last: bool,
}

impl<'a> Json<'a> {
    pub fn new(rows: Rows<'a>, layout: Layout) -> Self {
        let lead = |column: usize| {
            let key =
                rows.names.map(|names| format!("{}: ", serde_json::Value::from(names[column].as_str())));
            format!("{}{}", if column == 0 { "" } else { ", " }, key.unwrap_or_default())
        };
        Json { rows, layout, leads: (0..rows.arity).map(lead).collect(), is_first: true, is_last: true }
    }

    /// For rows that are one page of many.
    pub fn within(self, page: Page) -> Self {
        Json { is_first: page.is_first, is_last: page.is_last, ..self }
    }
}

impl Encoder for Json<'_> {
    fn encode(&self, rows: Range<usize>, out: &mut Vec<u8>) -> io::Result<()> {
        let [start, between, end] = match (self.layout, self.rows.count()) {
            (Layout::Array, 0) => ["[", "", "]\n"],
            (Layout::Array, _) => ["[\n  ", ",\n  ", "\n]\n"],
            (Layout::Lines, 0) => ["", "", ""],
            (Layout::Lines, _) => ["", "\n", "\n"],
            (Layout::OneLine, _) => ["[", ", ", "]"],
        };
        let [open, close] = *if self.rows.names.is_some() { b"{}" } else { b"[]" };
        if rows.start == 0 && self.is_first {
            out.extend(start.as_bytes());
        }
        for at in rows.clone() {
            if at > 0 || !self.is_first {
                out.extend(between.as_bytes());
            }
            out.push(open);
            for (&id, lead) in self.rows.row(at).iter().zip(&self.leads) {
                out.extend(lead.as_bytes());
                match id.as_inline() {
                    Some(number) => push_small(out, number),
                    None => write_json_value(out, &self.rows.dictionary.value(id))?,
                }
            }
            out.push(close);
        }
        if rows.end == self.rows.count() && self.is_last {
            out.extend(end.as_bytes());
        }
        Ok(())
    }
}

/// Whole numbers keep all of their digits.
pub fn write_json_value<W: Write + ?Sized>(out: &mut W, value: &Value) -> io::Result<()> {
    match value {
        Value::Null | Value::Bool(_) | Value::Number(_) => write!(out, "{value}"),
        Value::Text(text) => Ok(serde_json::to_writer(out, text.as_str())?),
        Value::Formula(formula) => {
            write!(out, r#"{{"formula": {}}}"#, serde_json::to_string(&formula.to_string())?)
        }
        Value::List(items) => {
            out.write_all(b"[")?;
            for (at, item) in items.iter().enumerate() {
                out.write_all(if at == 0 { b"" } else { b", " })?;
                write_json_value(out, item)?;
            }
            out.write_all(b"]")
        }
    }
}
