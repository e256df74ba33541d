//! Rows seen as a key, in their first columns, and the rest.

use crate::engine::Relation;
use crate::engine::trie::{Collector, Trie, Writer};
use crate::error::Result;
use crate::job::Job;
use crate::value::Id;

pub fn of(rows: &Trie, columns: usize, job: &Job) -> Result<Relation> {
    let mut keys = Collector::new(columns.max(1));
    if !rows.is_empty() {
        rows.view().each_group(columns, &mut Vec::new(), &mut |key, _| {
            keys.rows.extend(if columns == 0 { &[Id::NULL] } else { key });
            keys.tidy(job)
        })?;
    }
    Ok(Relation::in_natural_order(columns, keys.finish(job)?))
}

/// The rows of `all` that start with the first `columns` ids of a row of `rows`.
pub fn extending(rows: &Trie, columns: usize, all: &Trie, job: &Job) -> Result<Trie> {
    let (mut found, mut writer) = (Collector::new(all.width()), Writer::new(all.width()));
    if !rows.is_empty() {
        rows.view().each_group(columns, &mut Vec::new(), &mut |key, _| {
            match (all.view().descend(key), key) {
                (Some(rest), &[key]) => writer.push(key, rest),
                (Some(rest), _) => rest.append_rows(all.width() - columns, key, &mut found.rows),
                (None, _) => {}
            }
            found.tidy(job)
        })?;
    }
    if columns == 1 { Ok(writer.finish()) } else { found.finish(job) }
}
