//! Takes away what a source owns, and tells afterwards what is really gone.

use super::{Item, Owner, State};
use crate::base::outcome::Removed;
use crate::error::Result;
use crate::job::Job;
use crate::program::{Clause, plain::name};
use arcstr::ArcStr;
use std::collections::BTreeSet;
use std::sync::Arc;

/// Items that were let go, and the state that still had them.
pub struct Released {
    before: State,
    items: BTreeSet<Item>,
}

impl State {
    /// Lets go of all that these sources own. That includes the sources which only they hold.
    pub fn release(&mut self, mut sources: Vec<Owner>, job: &Job) -> Result<Released> {
        let mut released = Released::new(self.clone(), []);
        while let Some(source) = sources.pop() {
            for item in self.ledger.clone().items_of(&source) {
                job.check()?;
                match item {
                    Item::Facts(name) => self.release_facts(&source, name, job)?,
                    _ => self.ledger.release(&source, item),
                }
                match item {
                    Item::Rule(label) if !self.ledger.is_held(item) => self.release_rule(label)?,
                    Item::Source(inner) if !self.ledger.is_held(item) => sources.push(inner.clone()),
                    Item::Declaration(name) | Item::Header(name) => self.release_columns(name)?,
                    _ => {}
                }
                released.items.insert(item.clone());
            }
        }
        Ok(released)
    }
}

impl Released {
    pub fn new(before: State, items: impl IntoIterator<Item = Item>) -> Released {
        Released { before, items: items.into_iter().collect() }
    }

    pub fn before(&self) -> &State {
        &self.before
    }

    /// What `now` lacks of it.
    pub fn removed(&self, now: &State, job: &Job) -> Result<Removed> {
        let (mut removed, mut relations) = (Removed::default(), BTreeSet::new());
        for item in &self.items {
            match item {
                Item::Facts(name) => {
                    self.count_facts(name, now, &mut removed, job)?;
                    relations.insert(name);
                }
                Item::Rule(label) => {
                    let Some(clause) = self.before.catalog.clause(label) else { continue };
                    removed.rules.extend((!now.catalog.has_like(clause)).then(|| label.to_string()));
                    relations.extend(clause.relations());
                }
                Item::Declaration(name) | Item::Header(name) => _ = relations.insert(name),
                Item::Source(_) | Item::Model(..) => {}
            }
        }
        let is_gone =
            |name: &&ArcStr| self.before.catalog.schema(name).is_some() && now.catalog.schema(name).is_none();
        // `p` and `~p` are one relation.
        let gone: BTreeSet<&str> =
            relations.into_iter().filter(is_gone).map(|it| name::positive(it)).collect();
        removed.relations = gone.into_iter().map(String::from).collect();
        Ok(removed)
    }

    /// Puts the rules that were stated for `relation` since the release in the places of those that went, so
    /// that a reload does not move its `else` rules behind other sources'.
    pub fn restore_places(&self, relation: &str, now: &mut State) {
        let is_in = |state: &State, clause: &Arc<Clause>| {
            state.catalog.clause(&clause.label).is_some_and(|same| Arc::ptr_eq(same, clause))
        };
        let old: Vec<_> = self.before.catalog.rules_of(relation).filter(|rule| rule.fallback).collect();
        let Some(last_place) = old.iter().rposition(|rule| !is_in(now, rule)) else { return };
        let mut fresh =
            now.catalog.rules_of(relation).filter(|rule| rule.fallback && !is_in(&self.before, rule));
        let mut order = Vec::new();
        for (place, rule) in old.into_iter().enumerate() {
            order.extend(if is_in(now, rule) { Some(rule) } else { fresh.next() });
            if place == last_place {
                order.extend(fresh.by_ref());
            }
        }
        drop(fresh);
        let labels: Vec<_> = order.into_iter().map(|rule| rule.label.clone()).collect();
        now.catalog.reorder(&labels);
        labels.into_iter().for_each(|label| now.ledger.touch(&Item::Rule(label)));
    }

    fn count_facts(&self, name: &ArcStr, now: &State, removed: &mut Removed, job: &Job) -> Result<()> {
        let Some(old) = self.before.stated(name) else { return Ok(()) };
        let gone = match now.stated(name).filter(|new| new.arity() == old.arity()) {
            Some(new) => old.minus(new, job)?,
            None => old.clone(),
        };
        removed.facts += gone.len();
        let room = Removed::MAX_EXAMPLES - removed.examples.len();
        if room > 0 {
            let rows = gone.sorted(&[], Some(room), now.dictionary(), job)?;
            removed
                .examples
                .extend(rows.chunks(old.arity().max(1)).map(|row| now.fact_text(name, old.arity(), row)));
        }
        Ok(())
    }
}
