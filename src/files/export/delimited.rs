//! Rows as CSV or TSV.

use super::{Encoder, Rows, push_small, write_json_value};
use crate::files::Options;
use crate::files::format::Format;
use crate::files::spelling::{NULL_ROW, SEPARATORS, is_lookalike, is_missing_mark, needs_formula_guard};
use crate::value::{Id, Value};
use std::io::{self, Write};
use std::ops::Range;

pub(super) struct Delimited<'a> {
    rows: Rows<'a>,
    delimiter: u8,
    guards_formulas: bool,
    null: String,
    /// The bytes that put a cell in quotes.
    special: [bool; 256],
    /// The columns of text that would be read back as another kind, so that each cell gets a `'`.
    lookalikes: Vec<bool>,
}

impl<'a> Delimited<'a> {
    pub fn new(rows: Rows<'a>, format: Format, options: &Options) -> Self {
        let is_csv = format == Format::Csv;
        let delimiter = options.delimiter.unwrap_or(if is_csv { b',' } else { b'\t' });
        // Import looks for another separator only in these files.
        let rivals: &[u8] = if is_csv || rows.arity == 1 { &SEPARATORS } else { &[] };
        let mut special = [false; 256];
        for &byte in [delimiter, b'"', b'\r', b'\n', 0].iter().chain(rivals) {
            special[usize::from(byte)] = true;
        }
        let null = options.missing.first().cloned().unwrap_or_default();
        let lookalikes = vec![false; rows.arity];
        Delimited { rows, delimiter, guards_formulas: is_csv, null, special, lookalikes }
    }

    /// For a file that must give back the same kinds.
    pub fn for_import(rows: Rows<'a>, format: Format, options: &Options, looks: &[Looks]) -> Self {
        let lookalikes = looks.iter().map(|&column| column == Looks::Misleading).collect();
        Delimited { lookalikes, ..Delimited::new(rows, format, options) }
    }

    fn push_value(&self, out: &mut Vec<u8>, value: &Value, is_lookalike: bool) -> io::Result<()> {
        let start = out.len();
        match value {
            Value::Null => out.extend(self.null.as_bytes()),
            Value::Text(text) => {
                self.push_text(out, text, is_lookalike);
                return Ok(());
            }
            Value::List(items) if items.is_empty() => out.extend(b"[ ]"),
            Value::List(_) | Value::Formula(_) => {
                write_json_value(out, value)?;
                out.insert(start + 1, b' ');
                out.insert(out.len() - 1, b' ');
            }
            Value::Bool(_) | Value::Number(_) => write!(out, "{value}")?,
        }
        if self.has_special(&out[start..]) {
            let cell = out.split_off(start);
            push_quoted(out, b"", &cell);
        }
        Ok(())
    }

    fn push_text(&self, out: &mut Vec<u8>, text: &str, is_lookalike: bool) {
        let is_guarded =
            is_lookalike && !text.is_empty() || self.guards_formulas && needs_formula_guard(text);
        let guard: &[u8] = if is_guarded { b"'" } else { b"" };
        let needs_quotes = self.has_special(text.as_bytes())
            || text.is_empty()
            || text.trim_ascii().len() < text.len()
            || text.starts_with('\u{feff}')
            || text.starts_with("sep=")
            || text == NULL_ROW
            || text == self.null;
        if needs_quotes {
            push_quoted(out, guard, text.as_bytes());
        } else {
            out.extend(guard);
            out.extend(text.as_bytes());
        }
    }

    fn has_special(&self, cell: &[u8]) -> bool {
        cell.iter().any(|&byte| self.special[usize::from(byte)])
    }

    /// Turns the separator after a row's last cell into a line end.
    fn end_row(&self, out: &mut Vec<u8>) {
        out.truncate(out.len() - self.rows.arity.min(1));
        out.push(b'\n');
    }
}

impl Encoder for Delimited<'_> {
    fn encode(&self, rows: Range<usize>, out: &mut Vec<u8>) -> io::Result<()> {
        if let Some(names) = self.rows.names.filter(|_| rows.start == 0) {
            for name in names {
                self.push_text(out, name, false);
                out.push(self.delimiter);
            }
            self.end_row(out);
        }
        for row in rows.map(|at| self.rows.row(at)) {
            if row.first() == Some(&Id::NULL) && self.null.is_empty() && row.iter().all(|&id| id == Id::NULL)
            {
                out.extend(NULL_ROW.as_bytes());
            }
            for (&id, &is_lookalike) in row.iter().zip(&self.lookalikes) {
                match id.as_inline() {
                    Some(number) => push_small(out, number),
                    None => self.push_value(out, &self.rows.dictionary.value(id), is_lookalike)?,
                }
                out.push(self.delimiter);
            }
            self.end_row(out);
        }
        Ok(())
    }
}

fn push_quoted(out: &mut Vec<u8>, guard: &[u8], cell: &[u8]) {
    out.push(b'"');
    out.extend(guard);
    for &byte in cell {
        out.extend(std::iter::repeat_n(byte, 1 + usize::from(byte == b'"')));
    }
    out.push(b'"');
}

/// What import would make of a column, as far as its cells have been seen.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Looks {
    Plain,
    /// All of it is text that reads as another kind.
    Misleading,
    /// Some cell settles its kind, whatever the others hold.
    Mixed,
}

impl Looks {
    pub fn note(columns: &mut [Looks], rows: Rows) {
        for (column, looks) in columns.iter_mut().enumerate() {
            let mut cells = rows.ids.iter().skip(column).step_by(rows.arity);
            while *looks != Looks::Mixed
                && let Some(&id) = cells.next()
            {
                match &*rows.dictionary.value(id) {
                    Value::Null => {}
                    Value::Text(text) if text.is_empty() || is_missing_mark(text) => {}
                    Value::Text(text) if is_lookalike(text) => *looks = Looks::Misleading,
                    _ => *looks = Looks::Mixed,
                }
            }
        }
    }
}
