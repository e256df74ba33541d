//! Rows seen as a key and, in the last column, a value.

use crate::engine::Relation;
use crate::engine::relation::natural_order;
use crate::engine::trie::{Collector, Trie};
use crate::error::Result;
use crate::job::Job;
use crate::value::Id;

pub fn of(rows: &Trie, job: &Job) -> Result<Relation> {
    let columns = rows.width() - 1;
    let mut keys = Collector::new(columns.max(1));
    if !rows.is_empty() {
        rows.view().each_group(columns, &mut Vec::new(), &mut |key, _| {
            keys.rows.extend(if columns == 0 { &[Id::NULL] } else { key });
            keys.tidy(job)
        })?;
    }
    Ok(Relation::from_trie(columns, natural_order(columns), keys.finish(job)?))
}

/// The rows of `all` that start with the first `columns` ids of a row of `rows`.
pub fn extending(rows: &Trie, columns: usize, all: &Trie, job: &Job) -> Result<Trie> {
    let mut found = Collector::new(all.width());
    if !rows.is_empty() {
        rows.view().each_group(columns, &mut Vec::new(), &mut |key, _| {
            if let Some(rest) = all.view().descend(key) {
                rest.append_rows(all.width() - columns, key, &mut found.rows);
            }
            found.tidy(job)
        })?;
    }
    found.finish(job)
}
