//! Rows as Soufflé reads and writes them: tabs, with no header, quotes or nulls.

use super::{Encoder, Rows, push_small};
use crate::value::{Brief, Value};
use std::io::{self, Write};
use std::ops::Range;

pub(super) struct Facts<'a>(pub Rows<'a>);

impl Encoder for Facts<'_> {
    fn encode(&self, rows: Range<usize>, out: &mut Vec<u8>) -> io::Result<()> {
        for row in rows.map(|at| self.0.row(at)) {
            for (column, &id) in row.iter().enumerate() {
                out.extend((column > 0).then_some(b'\t'));
                match id.as_inline() {
                    Some(number) => push_small(out, number),
                    None => push_value(out, &self.0.dictionary.value(id))?,
                }
            }
            out.push(b'\n');
        }
        Ok(())
    }
}

fn push_value(out: &mut Vec<u8>, value: &Value) -> io::Result<()> {
    match value {
        Value::Text(text) if !text.contains(['\t', '\r', '\n']) => out.write_all(text.as_bytes()),
        Value::Text(_) | Value::Null => {
            let cause = format!("its format has no way to spell {}", Brief(value));
            Err(io::Error::new(io::ErrorKind::InvalidData, cause))
        }
        _ => write!(out, "{value}"),
    }
}
