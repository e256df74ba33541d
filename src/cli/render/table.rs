//! Rows as aligned columns.

use super::text::{cell, clip, width};
use crate::base::count;
use crate::files::Rows;
use crate::value::Value;
use std::io::{self, Write};

/// A terminal shows no more rows than this.
const MAX_ROWS: usize = 100;
/// One long cell does not pad the rest of its column beyond this.
const MAX_PADDED: usize = 200;
const MIN_FITTED: usize = 6;
const GAP: usize = 2;

struct Column {
    width: usize,
    /// Numbers line up on the right.
    is_numeric: bool,
}

/// Writes `rows`, which have at least one column. Given a terminal's width, it cuts them to fit.
pub fn write(out: &mut dyn Write, rows: Rows, screen: Option<usize>) -> io::Result<()> {
    let total = rows.ids.len() / rows.arity;
    if total == 0 {
        return writeln!(out, "no rows");
    }
    let shown = if screen.is_some() { total.min(MAX_ROWS) } else { total };
    let ids = || rows.ids.chunks_exact(rows.arity).take(shown);
    let names = rows.names.unwrap_or_default();
    let mut buffer = String::new();

    let mut columns: Vec<_> =
        names.iter().map(|name| Column { width: width(name), is_numeric: true }).collect();
    for row in ids() {
        for (column, &id) in columns.iter_mut().zip(row) {
            let value = rows.dictionary.value(id);
            column.width = column.width.max(width(&cell(&value, &mut buffer)).min(MAX_PADDED));
            column.is_numeric &= matches!(*value, Value::Number(_) | Value::Null);
        }
    }
    if let Some(screen) = screen {
        fit(&mut columns, screen);
    }

    let mut line = Line { text: String::new(), clips: screen.is_some() };
    columns.iter().zip(names).for_each(|(column, name)| line.push(name, column));
    line.end(out)?;
    columns.iter().for_each(|column| line.push(&"─".repeat(column.width), column));
    line.end(out)?;
    for row in ids() {
        for (column, &id) in columns.iter().zip(row) {
            line.push(&cell(&rows.dictionary.value(id), &mut buffer), column);
        }
        line.end(out)?;
    }

    if columns.len() < rows.arity {
        writeln!(out, "{} of {} columns", columns.len(), rows.arity)?;
    }
    match total - shown {
        0 => writeln!(out, "{}", count(total, "row")),
        _ => writeln!(out, "first {shown} of {}", count(total, "row")),
    }
}

/// Narrows the widest columns, and leaves out the last ones if that is not enough.
fn fit(columns: &mut Vec<Column>, screen: usize) {
    // A number that is cut would read as another.
    let narrowed =
        |column: &Column, cap: usize| column.width.min(if column.is_numeric { cap.max(24) } else { cap });
    let fitting = |cap: usize| {
        let mut used = 0;
        let fits = |column: &&Column| {
            used += narrowed(column, cap) + GAP;
            used <= screen + GAP
        };
        columns.iter().take_while(fits).count()
    };
    let kept =
        fitting(MIN_FITTED * 2).max(if fitting(MIN_FITTED) == columns.len() { columns.len() } else { 1 });
    let cap = (MIN_FITTED..=MAX_PADDED).rev().find(|&cap| fitting(cap) >= kept).unwrap_or(MIN_FITTED);
    columns.truncate(kept);
    columns.iter_mut().for_each(|column| column.width = narrowed(column, cap));
}

struct Line {
    text: String,
    clips: bool,
}

impl Line {
    fn push(&mut self, text: &str, column: &Column) {
        let text = if self.clips { clip(text, column.width) } else { text.into() };
        let padding = column.width.saturating_sub(width(&text));
        let (before, after) = if column.is_numeric { (padding, GAP) } else { (0, padding + GAP) };
        self.text.extend(std::iter::repeat_n(' ', before));
        self.text += &text;
        self.text.extend(std::iter::repeat_n(' ', after));
    }

    fn end(&mut self, out: &mut dyn Write) -> io::Result<()> {
        self.text.truncate(self.text.trim_end_matches(' ').len());
        self.text.push('\n');
        out.write_all(self.text.as_bytes())?;
        self.text.clear();
        Ok(())
    }
}
