//! Adds, replaces, orders and removes rules and constraints.

use super::{Catalog, labels};
use crate::error::{Code, Error, Place, Result, closest};
use crate::program::Clause;
use crate::program::atom::Written;
use crate::program::plain::Predicate;
use crate::syntax::ast::{self, Expr, Name};
use crate::value::Word;
use arcstr::ArcStr;
use imbl::{HashMap, OrdSet};
use std::{hash::Hash, sync::Arc};

/// What stating a rule or a constraint did.
#[derive(Clone, Debug)]
pub struct Added {
    pub clause: Arc<Clause>,
    pub change: Change,
    /// The made label that the same rule had until now. That label is gone.
    pub absorbed: Option<ArcStr>,
}

#[derive(Clone, Debug)]
pub enum Change {
    New,
    /// It was there already, under this label.
    Same,
    /// It took the label and the place of this one.
    Replaced(Arc<Clause>),
}

impl Catalog {
    /// `place` is the whole statement.
    pub fn add_rule(&mut self, rule: &ast::Rule, place: &Place) -> Result<Added> {
        self.add(rule.label.as_ref(), rule.fallback, Some(&rule.head), rule.body.as_ref(), place)
    }

    /// `place` is the whole statement.
    pub fn add_constraint(&mut self, label: Option<&Name>, body: &Expr, place: &Place) -> Result<Added> {
        self.add(label, false, None, Some(body), place)
    }

    /// Removes a rule or a constraint. Its relation stays known.
    pub fn remove(&mut self, label: &str, place: &Place) -> Result<Arc<Clause>> {
        self.take(label).map(|(_, clause)| clause).ok_or_else(|| {
            let help = match closest(label, self.clauses.keys().map(ArcStr::as_str)) {
                Some(meant) => format!("did you mean `@{}`?", Word(meant)),
                None => "`show NAME.` prints a relation's rules with their labels".into(),
            };
            Error::new(Code::UnknownName, format!("no rule has the label `@{}`", Word(label)))
                .at(place.clone(), "no such label")
                .with_help(help)
        })
    }

    /// Puts these clauses in this order, within the positions that they hold. A repeat is ignored.
    pub fn reorder(&mut self, labels: &[ArcStr]) {
        let labels: indexmap::IndexSet<_> = labels.iter().collect();
        let mut positions: Vec<u64> = labels.iter().filter_map(|label| self.position(label)).collect();
        if positions.is_sorted() {
            return;
        }
        positions.sort_unstable();
        let taken: Vec<_> = labels.into_iter().filter_map(|label| self.take(label)).collect();
        for (position, (_, clause)) in positions.into_iter().zip(taken) {
            self.put(position, clause);
        }
    }

    pub fn clause(&self, label: &str) -> Option<&Arc<Clause>> {
        self.clauses.get(label).map(|(_, clause)| clause)
    }

    /// Clauses that are added again in the order of their positions keep their meaning.
    pub fn position(&self, label: &str) -> Option<u64> {
        self.clauses.get(label).map(|(position, _)| *position)
    }

    /// All rules and constraints, in their order.
    pub fn clauses(&self) -> Vec<&Arc<Clause>> {
        let mut all: Vec<_> = self.clauses.values().collect();
        all.sort_unstable_by_key(|(position, _)| position);
        all.into_iter().map(|(_, clause)| clause).collect()
    }

    /// The rules of a relation, in their order.
    pub fn rules_of(&self, name: &str) -> impl Iterator<Item = &Arc<Clause>> + use<'_> {
        self.clauses_of(&Predicate::named(name))
    }

    fn add(
        &mut self,
        given: Option<&Name>,
        fallback: bool,
        head: Option<&Expr>,
        body: Option<&Expr>,
        place: &Place,
    ) -> Result<Added> {
        let atom = head.map(|head| Written::expect(head, "the head of a rule", &place.source)).transpose()?;
        let stem = labels::stem(atom.map(|atom| atom.name));
        let mut clause =
            Clause::new(ArcStr::new(), given, fallback, head.cloned(), body.cloned(), place.clone());
        let twins = self.shapes.get(&clause.shape).cloned().unwrap_or_default();
        let label = match given.map(|name| &name.text).or(twins.get_min()) {
            Some(label) => label.clone(),
            None => self.labels.make(stem, &place.source, |label| self.clauses.contains_key(label)),
        };

        // The rule that gives way no longer fixes the arity.
        let old = self.take(&label);
        if let Some(Err(error)) = atom.map(|atom| self.note_head(atom, place)) {
            old.into_iter().for_each(|(position, clause)| self.put(position, clause));
            return Err(error);
        }

        // Two labels that users chose both stay, so that retracting one leaves the other.
        let absorbed = twins.into_iter().find(|twin| *twin != label && labels::is_made(twin, stem));
        let inherited = absorbed.as_ref().and_then(|twin| self.take(twin));
        let position =
            old.as_ref().or(inherited.as_ref()).map_or(self.next_position, |(position, _)| *position);
        let change = match old {
            None => Change::New,
            Some((_, old)) if old.shape == clause.shape => Change::Same,
            Some((_, old)) => Change::Replaced(old),
        };
        clause.label = label;
        let clause = Arc::new(clause);
        self.put(position, Arc::clone(&clause));
        Ok(Added { clause, change, absorbed })
    }

    fn note_head(&mut self, head: Written, rule: &Place) -> Result<()> {
        if head.names_columns() {
            return head.complete(self.names.schema(head.name), &rule.source).map(drop);
        }
        self.note_known(head.name, head.arguments.len(), &Place::new(&rule.source, head.span))
    }

    pub(super) fn put(&mut self, position: u64, clause: Arc<Clause>) {
        let label = &clause.label;
        self.next_position = self.next_position.max(position + 1);
        self.compiled.invalidate(&clause);
        self.definitions.entry(clause.defines()).or_default().insert(position, Arc::clone(&clause));
        if clause.head.is_none() {
            self.constraints.insert(position, Arc::clone(&clause));
        }
        self.shapes.entry(clause.shape.clone()).or_default().insert(label.clone());
        for atom in clause.reads() {
            self.readers.entry(atom.name.clone()).or_default().insert(label.clone());
            self.note_if_unknown(atom.name);
        }
        self.clauses.insert(label.clone(), (position, clause));
    }

    pub(super) fn take(&mut self, label: &str) -> Option<(u64, Arc<Clause>)> {
        let (position, clause) = self.clauses.remove(label)?;
        let defined = clause.defines();
        self.compiled.invalidate(&clause);
        self.labels.release(label);
        if let Some(siblings) = self.definitions.get_mut(&defined) {
            siblings.remove(&position);
            if siblings.is_empty() {
                self.definitions.remove(&defined);
            }
        }
        self.constraints.remove(&position);
        unlist(&mut self.shapes, &clause.shape, label);
        for atom in clause.reads() {
            unlist(&mut self.readers, atom.name, label);
            self.note_if_unknown(atom.name);
        }
        Some((position, clause))
    }
}

fn unlist<K: Hash + Eq + Clone>(index: &mut HashMap<K, OrdSet<ArcStr>>, key: &K, label: &str) {
    if let Some(labels) = index.get_mut(key) {
        labels.remove(label);
        if labels.is_empty() {
            index.remove(key);
        }
    }
}
