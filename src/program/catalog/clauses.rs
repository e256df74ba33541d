//! Adds, replaces, orders and removes rules and constraints.

use super::{Catalog, labels};
use crate::error::{Code, Error, Place, Result, closest};
use crate::program::Clause;
use crate::program::atom::Written;
use crate::program::clause::{Form, Step};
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
        let clause = Clause::rule(rule, place);
        clause
            .head
            .iter()
            .try_for_each(|head| Written::expect(head, "the head of a rule", &place.source).map(drop))?;
        self.add(rule.label.as_ref(), clause)
    }

    /// `place` is the whole statement.
    pub fn add_constraint(&mut self, label: Option<&Name>, body: &Expr, place: &Place) -> Result<Added> {
        self.add(label, Clause::constraint(label, body, place))
    }

    /// `place` is the whole statement.
    pub fn add_law(&mut self, label: Option<&Name>, formula: &Expr, place: &Place) -> Result<Added> {
        self.add(label, Clause::law(label, formula, place, &self.names)?)
    }

    /// `place` is the whole statement.
    pub fn add_rough(&mut self, rough: &ast::Rough, place: &Place) -> Result<Added> {
        self.add(rough.label.as_ref(), Clause::rough(rough, place, &self.names)?)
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

    /// The constraints that read a relation themselves, by label.
    pub fn constraints_on(&self, name: &str) -> impl Iterator<Item = &Arc<Clause>> {
        self.readers_of(name).filter(|reader| reader.head.is_none())
    }

    fn add(&mut self, given: Option<&Name>, mut clause: Clause) -> Result<Added> {
        let (stem, place) = (&*labels::stem(&clause).to_owned(), &clause.place.clone());
        let twins = self.shapes.get(&clause.shape).cloned().unwrap_or_default();
        let label = match given.map(|name| &name.text).or(twins.get_min()) {
            Some(label) => label.clone(),
            None => self.labels.make(stem, &place.source, |label| self.clauses.contains_key(label)),
        };

        // The rule that gives way no longer fixes the arity.
        let old = self.take(&label);
        let before = (clause.relations().count() > 1).then(|| self.clone());
        if let Err(error) = clause.rules().try_for_each(|(rule, head)| self.note_head(rule, head)) {
            before.into_iter().for_each(|before| *self = before);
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
        clause.label = label.clone();
        let clause = clause.finished(label);
        self.put(position, Arc::clone(&clause));
        Ok(Added { clause, change, absorbed })
    }

    fn note_head(&mut self, rule: &Clause, head: Written) -> Result<()> {
        let (schema, source) = (self.names.schema(head.name), &rule.place.source);
        let was_premise = matches!(rule.form, Form::Step(Step { can_range: true, .. }));
        match (was_premise, head.names_columns()) {
            (true, _) if self.names.is_test(head.name) => Ok(()),
            (true, true) => head.columns(schema, source).map(drop),
            (false, true) => head.complete(schema, source).map(drop),
            (_, false) => self.note_known(head.name, head.arguments.len(), &rule.at(head.span)),
        }
    }

    pub(super) fn put(&mut self, position: u64, clause: Arc<Clause>) {
        self.next_position = self.next_position.max(position + 1);
        self.index(position, &clause);
        if matches!(&clause.form, Form::Rough(rough) if rough.examples.is_some()) {
            self.exemplified.insert(position, Arc::clone(&clause));
        }
        self.shapes.entry(clause.shape.clone()).or_default().insert(clause.label.clone());
        self.clauses.insert(clause.label.clone(), (position, clause));
    }

    pub(super) fn take(&mut self, label: &str) -> Option<(u64, Arc<Clause>)> {
        let (position, clause) = self.clauses.remove(label)?;
        self.labels.release(label);
        self.unindex(position, &clause);
        self.exemplified.remove(&position);
        unlist(&mut self.shapes, &clause.shape, label);
        Some((position, clause))
    }

    pub(super) fn index(&mut self, position: u64, clause: &Arc<Clause>) {
        for (at, unit) in clause.units().enumerate() {
            self.compiled.invalidate(unit);
            if unit.has_possibly() {
                self.compiled.modal.insert(unit.key.clone(), None);
            }
            self.units.insert(unit.key.clone(), Arc::clone(unit));
            self.definitions.entry(unit.defines()).or_default().insert((position, at), Arc::clone(unit));
            match unit.relation() {
                Some(head) => self.note_if_denial(head),
                None => _ = self.constraints.insert(position, Arc::clone(unit)),
            }
            for input in unit.inputs() {
                self.readers.entry(input.clone()).or_default().insert(unit.key.clone());
                self.note_if_unknown(&input);
            }
        }
    }

    pub(super) fn unindex(&mut self, position: u64, clause: &Arc<Clause>) {
        self.constraints.remove(&position);
        for (at, unit) in clause.units().enumerate() {
            let defined = unit.defines();
            self.compiled.invalidate(unit);
            self.compiled.modal.remove(&unit.key);
            self.units.remove(&unit.key);
            if let Some(siblings) = self.definitions.get_mut(&defined) {
                siblings.remove(&(position, at));
                if siblings.is_empty() {
                    self.definitions.remove(&defined);
                }
            }
            self.note_if_denial(&defined.name);
            for input in unit.inputs() {
                unlist(&mut self.readers, &input, &unit.key);
                self.note_if_unknown(&input);
            }
        }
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
