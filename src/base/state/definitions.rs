//! Keeps the catalog's rules and declarations in step with who holds them.

use super::{Item, Owner, State};
use crate::engine::Relation;
use crate::error::{Place, Result};
use crate::job::Job;
use crate::program::{Added, Change, Clause, Column, plain::Predicate, plain::name};
use arcstr::ArcStr;

impl State {
    /// Notes the owner of what the catalog has just taken.
    pub fn hold_rule(&mut self, owner: &Owner, added: &Added) {
        let item = Item::Rule(added.clause.label.clone());
        if let Change::Replaced(old) = &added.change {
            self.forget_rule(old);
        }
        if let Some(absorbed) = added.absorbed.clone().map(Item::Rule) {
            for holder in self.ledger.clone().holders_of(&absorbed) {
                self.ledger.release(holder, &absorbed);
                self.ledger.hold(holder, &item);
            }
        }
        self.ledger.hold(owner, &item);
        for head in added.clause.relations().filter(|_| !matches!(added.change, Change::Same)) {
            self.ledger.touch(&Item::Facts(head.clone()));
        }
    }

    /// Takes the rule from every owner. Its relation stays known.
    pub fn retract_rule(&mut self, label: &str, place: &Place) -> Result<()> {
        let clause = self.catalog.remove(label, place)?;
        self.forget_rule(&clause);
        Ok(())
    }

    pub fn declare(
        &mut self,
        owner: &Owner,
        name: &ArcStr,
        columns: Vec<Column>,
        place: &Place,
        job: &Job,
    ) -> Result<()> {
        let signs = name::both(name);
        let (name, item) = (&signs[0], Item::Declaration(signs[0].clone()));
        let old = self.catalog.schema(name).cloned();
        if self.catalog.declare(name, columns, place)? {
            self.ledger.forget(&item);
            if old
                .zip(self.catalog.schema(name))
                .is_some_and(|(old, new)| !old.column_names().eq(new.column_names()))
            {
                self.ledger.forget(&Item::Header(name.clone()));
            }
            signs
                .iter()
                .filter_map(|name| self.stated(name))
                .try_for_each(|facts| self.check_types(name, facts, job))?;
        }
        self.ledger.hold(owner, &item);
        Ok(())
    }

    /// Names the columns of a relation, unless they have names.
    pub fn name_columns(
        &mut self,
        owner: &Owner,
        name: &ArcStr,
        names: &[ArcStr],
        place: &Place,
    ) -> Result<()> {
        if self.catalog.schema(name).is_none_or(|schema| schema.columns.is_none()) {
            self.catalog.declare(name, untyped(names), place)?;
        }
        self.ledger.hold(owner, &Item::Header(name::positive(name).into()));
        Ok(())
    }

    /// Takes a relation and its rules from every owner, unless others depend on it.
    pub fn drop_relation(&mut self, name: &ArcStr, place: &Place) -> Result<Vec<Item>> {
        let rules = self.catalog.drop_relation(name, place)?;
        let dropped = &name::both(name)[usize::from(name::is_denied(name))..];
        let mut items: Vec<_> = dropped.iter().cloned().map(Item::Facts).collect();
        let owners: Vec<_> = items.iter().flat_map(|facts| self.ledger.holders_of(facts)).cloned().collect();
        items.extend([Item::Declaration(name.clone()), Item::Header(name.clone())]);
        items.extend(rules.iter().map(|rule| Item::Rule(rule.label.clone())));
        items.iter().for_each(|item| self.ledger.forget(item));
        for data in owners.into_iter().filter(|owner| matches!(owner, Owner::Data { .. })) {
            self.ledger.forget(&Item::Source(data));
        }
        dropped.iter().for_each(|name| _ = self.database.remove_stated(&Predicate::named(name)));
        Ok(items)
    }

    /// Removes a rule that its last owner has let go.
    pub(super) fn release_rule(&mut self, label: &str) -> Result<()> {
        let Some(clause) = self.catalog.clause(label).cloned() else { return Ok(()) };
        self.catalog.remove(label, &clause.place)?;
        for head in clause.relations() {
            self.ledger.touch(&Item::Facts(head.clone()));
            self.settle(head);
        }
        Ok(())
    }

    /// Leaves of a relation's columns what is still held: names and types, names alone, or nothing.
    pub(super) fn release_columns(&mut self, name: &ArcStr) -> Result<()> {
        if self.ledger.is_held(&Item::Declaration(name.clone())) {
            return Ok(());
        }
        match self.catalog.schema(name).filter(|_| self.ledger.is_held(&Item::Header(name.clone()))) {
            Some(schema) => {
                let names: Vec<_> = schema.column_names().cloned().collect();
                self.catalog.declare(name, untyped(&names), &Place::nowhere())?;
            }
            None => self.catalog.undeclare(name),
        }
        self.settle(name);
        Ok(())
    }

    /// Forgets a relation of which nothing is held.
    pub(super) fn settle(&mut self, name: &ArcStr) {
        if !name::both(name).into_iter().any(|name| self.ledger.is_held(&Item::Facts(name))) {
            self.catalog.forget_if_unused(name);
        }
    }

    /// Its holders get an empty share instead, which keeps the relation known.
    fn forget_rule(&mut self, clause: &Clause) {
        let item = Item::Rule(clause.label.clone());
        for (head, schema) in clause.relations().filter_map(|head| Some((head, self.catalog.schema(head)?))) {
            self.ledger.touch(&Item::Facts(head.clone()));
            for holder in self.ledger.clone().holders_of(&item) {
                if self.ledger.share(head, holder).is_none_or(Relation::is_empty) {
                    self.ledger.set_share(head, holder, Relation::empty(schema.arity));
                }
            }
        }
        self.ledger.forget(&item);
    }
}

fn untyped(names: &[ArcStr]) -> Vec<Column> {
    names.iter().map(|name| Column { name: name.clone(), accepts: None }).collect()
}
