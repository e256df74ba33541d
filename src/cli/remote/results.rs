//! Reads the lines of a reply back into outcomes.

use super::link::garbled;
use crate::base::{Answers, Outcome, RelationSummary};
use crate::cli::render::Format;
use crate::error::{Error, Result};
use crate::files::read_json_value;
use crate::server::wire::{Cells, Event};
use crate::value::{Dictionary, Value};
use arcstr::ArcStr;
use serde::Deserialize;
use serde_json::value::RawValue;
use std::sync::Arc;

pub enum Line {
    /// It is shown as it is.
    Verbatim,
    Result(Outcome),
    Event(Event),
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Answers,
    Proof,
    Source,
    Report,
    #[serde(other)]
    Event,
}

/// Whatever a result may have.
#[derive(Deserialize)]
struct Fields<'a> {
    kind: Kind,
    text: Option<String>,
    watch: Option<usize>,
    cells: Option<Cells>,
    #[serde(borrow)]
    relations: Option<&'a RawValue>,
    #[serde(borrow)]
    columns: Option<&'a RawValue>,
    #[serde(borrow, alias = "added")]
    rows: Option<&'a RawValue>,
    #[serde(borrow)]
    removed: Option<&'a RawValue>,
}

pub fn read(line: &str, format: Format) -> Result<Line> {
    let fields: Fields = serde_json::from_str(line).map_err(garbled)?;
    let dictionary = Arc::default();
    let answers = |rows| answers(&fields, rows, &dictionary);
    Ok(Line::Result(match (fields.kind, fields.watch) {
        (Kind::Event, _) => return serde_json::from_str(line).map(Line::Event).map_err(garbled),
        (_, Some(watch)) => {
            Outcome::Watched { watch, added: answers(fields.rows)?, removed: answers(fields.removed)? }
        }
        _ if format == Format::Json => return Ok(Line::Verbatim),
        (Kind::Answers, _) => {
            let answers = answers(fields.rows)?;
            Outcome::Answers(fields.cells.into_iter().fold(answers, |it, cells| it.showing(cells.into())))
        }
        _ => match fields.text {
            Some(text) => Outcome::Source(text),
            None => Outcome::Relations(parse(fields.relations)?),
        },
    }))
}

/// Those in a reply to `show.`
pub fn relations(reply: &str) -> Result<Vec<RelationSummary>> {
    match read(reply.lines().next().unwrap_or_default(), Format::Table)? {
        Line::Result(Outcome::Relations(relations)) => Ok(relations),
        Line::Event(Event::Error(problem)) => Err(Error::from(problem)),
        _ => Err(garbled("it lists no relations")),
    }
}

fn answers(fields: &Fields, rows: Option<&RawValue>, dictionary: &Arc<Dictionary>) -> Result<Answers> {
    let columns: Vec<ArcStr> = parse::<Vec<String>>(fields.columns)?.into_iter().map(ArcStr::from).collect();
    let mut ids = Vec::new();
    for row in parse::<Vec<&RawValue>>(rows)? {
        let cells: Vec<&RawValue> = parse(Some(row))?;
        if cells.len() != columns.len() {
            return Err(garbled("a row does not fit its columns"));
        }
        for cell in &cells {
            ids.push(dictionary.intern(&read_json_value(cell).map_err(garbled)?));
        }
        ids.extend(cells.is_empty().then(|| dictionary.intern(&Value::Null)));
    }
    Ok(Answers::new(columns, ids, Arc::clone(dictionary)))
}

fn parse<'a, T: Deserialize<'a>>(field: Option<&'a RawValue>) -> Result<T> {
    serde_json::from_str(field.ok_or_else(|| garbled("a field is missing"))?.get()).map_err(garbled)
}
