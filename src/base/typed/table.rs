//! From many Rust values to a relation.

use super::write::Cells;
use crate::base::outcome::count;
use crate::base::state::State;
use crate::engine::Relation;
use crate::error::{Code, Error, Result};
use crate::job::Job;
use crate::value::{Id, Word};
use arcstr::ArcStr;
use serde::Serialize;
use std::borrow::Cow;

/// Rows in the order of a relation's columns.
pub struct Table {
    pub rows: Relation,
    /// Set if the rows have named columns that had no names.
    pub names: Option<Vec<ArcStr>>,
}

impl Table {
    /// `None` if there are no rows.
    pub fn of<T: Serialize>(
        rows: impl IntoIterator<Item = T>,
        name: &str,
        state: &State,
        job: &Job,
    ) -> Result<Option<Table>> {
        let schema = state.catalog.schema(name).filter(|schema| schema.columns.is_some());
        let mut columns: Option<Vec<ArcStr>> = schema.map(|schema| schema.column_names().cloned().collect());
        let mut arity = columns.as_ref().map(Vec::len);
        let (mut cells, mut ids) = (Cells::default(), Vec::new());
        // Which cell each column takes, for rows with these fields.
        let (mut fields, mut order) = (Vec::<Cow<str>>::new(), Vec::new());
        for (at, row) in rows.into_iter().enumerate() {
            if at.is_multiple_of(1024) {
                job.check()?;
            }
            let mut add = || {
                cells.fill(&row)?;
                let width = *arity.get_or_insert(cells.values.len());
                if cells.names.is_empty() {
                    ids.extend(cells.values.iter().map(|value| state.dictionary().intern(value)));
                    ids.extend((width == 0).then_some(Id::NULL));
                } else {
                    if cells.names != fields {
                        let columns = columns.get_or_insert_with(|| {
                            cells.names.iter().map(|name| ArcStr::from(&**name)).collect()
                        });
                        order = positions(&cells, columns, name)?;
                        fields.clone_from(&cells.names);
                    }
                    ids.extend(order.iter().map(|&cell| state.dictionary().intern(&cells.values[cell])));
                }
                if cells.values.len() == width {
                    Ok(())
                } else {
                    Err(wrong_width(name, width, cells.values.len()))
                }
            };
            add().map_err(|error: Error| {
                let message = format!("row {}: {error}", at + 1);
                error.with_message(message)
            })?;
        }
        let Some(arity) = arity.filter(|_| !ids.is_empty()) else { return Ok(None) };
        Ok(Some(Table {
            rows: Relation::from_rows(arity, vec![ids], job)?,
            names: columns.filter(|_| schema.is_none()),
        }))
    }
}

fn positions(cells: &Cells, columns: &[ArcStr], relation: &str) -> Result<Vec<usize>> {
    let missing = |column: &ArcStr| {
        Error::new(
            Code::UnknownColumn,
            format!("no field fills the column `{column}` of `{}`", Word(relation)),
        )
        .with_help(format!(
            "the fields are {}; rename one with `#[serde(rename = …)]`",
            cells.names.join(", ")
        ))
    };
    columns.iter().map(|column| cells.position(column).ok_or_else(|| missing(column))).collect()
}

pub fn wrong_width(relation: &str, arity: usize, given: usize) -> Error {
    Error::new(Code::WrongArity, format!("`{}` has {}, not {given}", Word(relation), count(arity, "column")))
        .with_help("give every row one value for each column")
}
