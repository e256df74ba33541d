//! What a store needs: the difference between two catalogs, and clauses back as they were.

use super::Catalog;
use crate::error::Place;
use crate::program::Clause;
use crate::syntax::ast::{Statement, StatementKind};
use crate::value::Function;
use arcstr::ArcStr;
use imbl::HashMap;
use std::sync::Arc;

impl Catalog {
    /// The relations that were made known, declared otherwise or forgotten since `older`.
    pub fn changed_relations(&self, older: &Catalog) -> Vec<ArcStr> {
        changed(&older.names.schemas, &self.names.schemas, Arc::ptr_eq)
    }

    /// The clauses that were added, restated, moved or removed since `older`.
    pub fn changed_labels(&self, older: &Catalog) -> Vec<ArcStr> {
        changed(&older.clauses, &self.clauses, |old, new| old.0 == new.0 && Arc::ptr_eq(&old.1, &new.1))
    }

    /// Those of the host program.
    pub fn functions(&self) -> impl Iterator<Item = &Function> {
        self.names.functions.values()
    }

    /// Puts a clause at a free position, under a free label. Its relation must be known.
    /// `None` if the statement is no clause.
    pub fn restore(
        &mut self,
        label: ArcStr,
        position: u64,
        statement: Statement,
        place: Place,
    ) -> Option<()> {
        let mut clause = match &statement.kind {
            StatementKind::Rule(rule) => Clause::rule(rule, &place),
            StatementKind::Constraint { label, body } => Clause::constraint(label.as_ref(), body, &place),
            StatementKind::Law { label, formula } => {
                Clause::law(label.as_ref(), formula, &place, &self.names).ok()?
            }
            StatementKind::Rough(rough) => Clause::rough(rough, &place, &self.names).ok()?,
            _ => return None,
        };
        clause.label = label.clone();
        self.put(position, clause.finished(label));
        Some(())
    }
}

fn changed<V>(
    old: &HashMap<ArcStr, V>,
    new: &HashMap<ArcStr, V>,
    is_same: impl Fn(&V, &V) -> bool,
) -> Vec<ArcStr> {
    if old.ptr_eq(new) {
        return Vec::new();
    }
    let differing = new.iter().filter(|(key, new)| !old.get(*key).is_some_and(|old| is_same(old, new)));
    let gone = old.keys().filter(|key| !new.contains_key(*key));
    differing.map(|(key, _)| key).chain(gone).cloned().collect()
}
