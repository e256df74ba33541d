//! Bernstein's synthesis: tables in third normal form that keep a cover's dependencies and join without loss.

use super::columns::{Columns, Dependency};
use super::cover::{key_within, without_needless};
use crate::error::Result;
use crate::job::Job;
use indexmap::IndexMap;
use std::cmp::Reverse;

pub struct Part {
    pub columns: Columns,
    /// At least one. The table is named after the first.
    pub keys: Vec<Columns>,
    /// Those that it has to keep besides, whose determinants are not keys.
    pub dependencies: Vec<Dependency>,
}

/// A table comes before those that it refers to.
pub fn synthesize(all: Columns, cover: &[Dependency], job: &Job) -> Result<Vec<Part>> {
    // Determinants that determine each other are keys of one table.
    let mut by_closure = IndexMap::<Columns, Part>::new();
    for (key, _) in Dependency::grouped(cover) {
        let empty = Part { columns: key, keys: Vec::new(), dependencies: Vec::new() };
        let part = by_closure.entry(key.closure(cover)).or_insert(empty);
        part.columns = part.columns | key;
        part.keys.push(key);
    }
    let between_keys: Vec<_> = by_closure.values().flat_map(Part::by_keys).collect();
    // With those given, some others may be transitive.
    for dependency in without_needless(cover.to_vec(), &between_keys, job)? {
        let part = &mut by_closure[&dependency.determinant.closure(cover)];
        part.columns = part.columns.with(dependency.column);
    }
    by_closure.entry(all).or_insert_with(|| {
        let key = key_within(all, all, cover);
        Part { columns: key, keys: vec![key], dependencies: Vec::new() }
    });
    by_closure.sort_by_cached_key(|closure, _| Reverse(closure.len()));

    let mut parts = Vec::<Part>::new();
    for part in by_closure.into_values() {
        match parts.iter_mut().find(|wider| wider.columns.includes(part.columns)) {
            Some(wider) => wider.dependencies.extend(part.by_keys()),
            None => parts.push(part),
        }
    }
    Ok(parts)
}

impl Part {
    /// That each key determines the first, and the first all of the columns.
    fn by_keys(&self) -> impl Iterator<Item = Dependency> {
        let others = self.keys[1..].iter().flat_map(|&key| Dependency::each(key, self.keys[0]));
        Dependency::each(self.keys[0], self.columns).chain(others)
    }
}
