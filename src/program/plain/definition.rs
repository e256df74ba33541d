//! Plain rules grouped by relation and by stratum.

use super::{Predicate, PredicateMap, Rule};
use crate::value::ColumnType;
use arcstr::ArcStr;
use std::sync::Arc;

/// All the rules of one relation. Its stated facts count as one more rule, of tier 0.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Definition {
    pub predicate: Predicate,
    pub arity: usize,
    pub merge: Merge,
    /// In order of tier.
    pub rules: Vec<Arc<Rule>>,
    /// The typed columns. Deriving a value that one refuses is an error.
    pub types: Vec<(usize, ColumnType)>,
}

/// How the facts that the rules give make up the relation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Merge {
    Union,
    /// For each value of the other columns, only the best value of `column` that is not null.
    Best {
        column: usize,
        best: Best,
    },
    /// For each value of all columns but the last, only the facts of the lowest tier that gives any.
    /// Faults in higher tiers are no error there. Such a relation is never recursive.
    Fallback,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Best {
    Min,
    Max,
}

/// Relations that depend on each other, and so are computed together. They do so only through
/// atoms that stand directly in a body.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Stratum {
    /// Sorted by predicate.
    pub definitions: Vec<Arc<Definition>>,
}

/// A checked, stratified program. Clones share their contents.
#[derive(Clone, Debug, Default)]
pub struct Program {
    strata: PredicateMap<Arc<Stratum>>,
}

impl Program {
    /// `None` for a relation without rules.
    pub fn stratum_of(&self, predicate: &Predicate) -> Option<&Arc<Stratum>> {
        self.strata.get(predicate)
    }

    pub fn definition(&self, predicate: &Predicate) -> Option<&Arc<Definition>> {
        let stratum = self.stratum_of(predicate)?;
        Some(&stratum.definitions[stratum.position(predicate)?])
    }

    pub fn insert(&mut self, stratum: Arc<Stratum>) {
        for definition in &stratum.definitions {
            self.strata.insert(definition.predicate.clone(), Arc::clone(&stratum));
        }
    }

    pub fn remove(&mut self, predicate: &Predicate) {
        self.strata.remove(predicate);
    }

    /// Whether one is an unchanged clone of the other.
    pub fn is_same(&self, other: &Program) -> bool {
        self.strata.ptr_eq(&other.strata)
    }
}

impl Definition {
    /// The column whose value `min`, `max` or `else` decides, for each value of the others.
    pub fn chosen_column(&self) -> Option<usize> {
        match self.merge {
            Merge::Union => None,
            Merge::Best { column, .. } => Some(column),
            Merge::Fallback => self.arity.checked_sub(1),
        }
    }
}

impl Stratum {
    pub fn position(&self, predicate: &Predicate) -> Option<usize> {
        self.definitions.binary_search_by(|definition| definition.predicate.cmp(predicate)).ok()
    }

    pub fn rules(&self) -> impl Iterator<Item = &Arc<Rule>> {
        self.definitions.iter().flat_map(|definition| &definition.rules)
    }

    /// The relations that its rules read, with repeats, its own among them if it is recursive.
    pub fn reads(&self) -> impl Iterator<Item = &Predicate> {
        self.rules().flat_map(|rule| &rule.body).flat_map(|part| part.atoms()).map(|atom| &atom.predicate)
    }
}

/// A question, as a relation whose rows are the answers.
#[derive(Clone, Debug)]
pub struct Query {
    pub columns: Vec<ArcStr>,
    /// Without the `$`.
    pub parameters: Vec<ArcStr>,
    /// Each is computed from the program and those before it.
    pub helpers: Vec<Arc<Definition>>,
    pub answer: Arc<Definition>,
    /// Ties, and all rows if there are no keys, are in the order of their values.
    pub order: Vec<SortKey>,
    pub limit: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SortKey {
    pub column: usize,
    pub descending: bool,
}
