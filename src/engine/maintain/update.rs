//! One update of a stratum: take out what may have lost its support, then add back and add on.

use super::upkeep::Trigger;
use super::{Compiled, Derived, keys, ranks};
use crate::engine::derive::{Allowance, Fixpoint, Join, diagnose};
use crate::engine::run::Faults;
use crate::engine::scope::{Context, Relations, SEED, Scope, With};
use crate::engine::trie::{Edit, Trie};
use crate::engine::{Changes, Relation};
use crate::error::Result;
use crate::program::plain::{Merge, Predicate, Rule};
use hashbrown::HashSet;
use std::collections::BTreeMap;
use std::sync::Arc;

pub struct Update<'a> {
    old: &'a Derived,
    pub(super) compiled: &'a Arc<Compiled>,
    changes: &'a [(Predicate, Changes)],
    /// The new inputs, and the stratum's own relations on their way from old to new.
    pub(super) new: Fixpoint<'a>,
}

/// Rows of the stratum's relations, by position.
#[derive(Default)]
struct Batch(BTreeMap<usize, Trie>);

impl<'a> Update<'a> {
    pub fn new(
        old: &'a Derived,
        compiled: &'a Arc<Compiled>,
        mut scope: Relations,
        changes: &'a [(Predicate, Changes)],
        context: Context<'a>,
    ) -> Self {
        for own in
            compiled.predicates().cloned().chain((0..compiled.rules.layouts.len()).map(ranks::predicate))
        {
            scope.extend(old.scope.get(&own).map(|relation| (own, relation.clone())));
        }
        let mut new = Fixpoint::new(&compiled.rules, scope, context);
        new.journal = old.clock.map(|_| Vec::new());
        Update { old, compiled, changes, new }
    }

    /// `None` if it passes the allowance, or only a fresh start can tell. `doomed` counts the facts that were
    /// taken out on the way.
    pub fn run(mut self, allowance: Allowance, doomed: &mut usize) -> Result<Option<Derived>> {
        if self.new.rules.definition(0).merge == Merge::Fallback {
            return self.decide_again();
        }
        self.new.allowance = allowance;
        let removed = self.take_out(self.lost_derivations()?, doomed)?;
        if self.new.allowance.is_spent() {
            return Ok(None);
        }
        let mut found = self.new_derivations()?;
        for (relation, rows) in removed.0 {
            self.derive_again(relation, rows, &mut found)?;
        }
        found.0.into_iter().try_for_each(|(relation, rows)| self.new.admit(relation, rows))?;
        self.new.saturate()?;
        if self.new.allowance.is_spent() {
            return Ok(None);
        }
        self.new.settle_faults()?;
        self.finish().map(Some)
    }

    /// The rows of the stratum's one relation that have lost or gained a derivation at first hand.
    pub(super) fn touched(&mut self) -> Result<Option<Trie>> {
        let mut touched = self.lost_derivations()?;
        for (relation, rows) in self.new_derivations()?.0 {
            touched.add(relation, rows, self.new.context)?;
        }
        Ok(touched.0.remove(&0))
    }

    /// The heads of the old derivations that may no longer hold.
    fn lost_derivations(&self) -> Result<Batch> {
        let (mut lost, old) = (Batch::default(), &self.old.scope);
        for (input, changes) in self.changes {
            for trigger in self.old.compiled.upkeep().triggers.get(input).into_iter().flatten() {
                let seed = self.seed(trigger, &changes.removed, changes)?;
                if !seed.is_empty() {
                    lost.add(
                        trigger.head,
                        self.quietly(&trigger.join, &With(old, &SEED, &seed))?,
                        self.new.context,
                    )?;
                }
            }
        }
        for (head, join) in only_in(&self.old.compiled, self.compiled) {
            lost.add(head, self.quietly(&join, old)?, self.new.context)?;
        }
        Ok(lost)
    }

    /// The heads of the derivations that may be new.
    fn new_derivations(&mut self) -> Result<Batch> {
        let mut found = Batch::default();
        let is_fallback = self.new.rules.definition(0).merge == Merge::Fallback;
        // A fact that is known may have come from a later tier, and then its key has to be decided again.
        let known = |head| (!is_fallback).then_some(head);
        for (input, changes) in self.changes {
            for trigger in self.compiled.upkeep().triggers.get(input).into_iter().flatten() {
                let seed = self.seed(trigger, &changes.added, changes)?;
                if !seed.is_empty() {
                    found.add(
                        trigger.head,
                        self.new.run(&trigger.join, Some(&seed), known(trigger.head))?,
                        self.new.context,
                    )?;
                }
            }
        }
        for (head, join) in only_in(self.compiled, &self.old.compiled) {
            found.add(head, self.new.run(&join, None, known(head))?, self.new.context)?;
        }
        Ok(found)
    }

    /// What a trigger starts from: `direct` for a plain atom, and for a nested one the bindings that it touches.
    fn seed(&self, trigger: &Trigger, direct: &Relation, changes: &Changes) -> Result<Relation> {
        if trigger.outwards.is_empty() {
            return Ok(direct.clone());
        }
        let job = self.new.context.job;
        let mut seed = changes.added.clone();
        seed.insert_all(&changes.removed, job)?;
        for join in &trigger.outwards {
            let mut keys = self.quietly(join, &With(&self.old.scope, &SEED, &seed))?;
            keys.apply(Edit::Insert, &self.quietly(join, &With(&self.new.scope, &SEED, &seed))?, job)?;
            seed = Relation::in_natural_order(join.arity(), keys);
        }
        Ok(seed)
    }

    /// Runs a join whose faults belong to the past.
    fn quietly(&self, join: &Join, scope: &dyn Scope) -> Result<Trie> {
        join.run(scope, None, self.new.context, &mut Faults::default())
    }

    /// Removes the suspects that have no sure support, and in turn what rested on them.
    fn take_out(&mut self, mut suspects: Batch, count: &mut usize) -> Result<Batch> {
        let (rules, context) = (self.new.rules, self.new.context);
        let mut removed = Batch::default();
        while let Some((relation, rows)) = suspects.0.pop_first() {
            let rows = self.unsupported(relation, &rows)?;
            if rows.is_empty() {
                continue;
            }
            *count += rows.len();
            self.new.allowance.spend(rows.len());
            if self.new.allowance.is_spent() {
                break;
            }
            let facts = rules.facts(relation, rows.clone());
            for (head, join) in &rules.steps[relation] {
                suspects.add(*head, self.quietly(join, &With(&self.new.scope, &SEED, &facts))?, context)?;
            }
            self.new.edit(relation, Edit::Remove, &facts)?;
            ranks::forget(&mut self.new, relation, &rows)?;
            removed.add(relation, rows, context)?;
            context.job.check()?;
        }
        Ok(removed)
    }

    fn unsupported(&self, relation: usize, suspects: &Trie) -> Result<Trie> {
        let (rules, job, upkeep) = (self.new.rules, self.new.context.job, self.compiled.upkeep());
        let current = self.new.relation(relation).trie();
        let is_set = rules.definition(relation).merge == Merge::Union;
        if !is_set && (upkeep.may_outgrow_support || self.old.compiled.upkeep().may_outgrow_support) {
            return keys::extending(suspects, suspects.width() - 1, current, job);
        }
        let mut rows = suspects.minus(&suspects.minus(current, job)?, job)?;
        for backwards in upkeep.backwards[relation].iter().filter(|_| is_set) {
            let join = match &backwards.ranked {
                _ if rows.is_empty() => break,
                None => &backwards.join,
                Some(ranked) if self.old.clock.is_some() => ranked,
                Some(_) => continue,
            };
            let supported =
                self.quietly(join, &With(&self.new.scope, &SEED, &rules.facts(relation, rows.clone())))?;
            rows = rows.minus(&supported, job)?;
        }
        Ok(rows)
    }

    /// Finds what the remaining facts give for those that were removed or, where they have keys, for those.
    fn derive_again(&mut self, relation: usize, removed: Trie, found: &mut Batch) -> Result<()> {
        let (rules, context) = (self.new.rules, self.new.context);
        let is_set = rules.definition(relation).merge == Merge::Union;
        let seed = if is_set {
            rules.facts(relation, removed)
        } else {
            keys::of(&removed, removed.width() - 1, context.job)?
        };
        for backwards in
            self.compiled.upkeep().backwards[relation].iter().filter(|it| !is_set || it.ranked.is_some())
        {
            found.add(relation, self.new.run(&backwards.join, Some(&seed), None)?, context)?;
        }
        Ok(())
    }

    /// Goes through the tiers again for each key that was touched. It gives up if a fault is met, which is an
    /// error or not by what the tiers before it give.
    fn decide_again(mut self) -> Result<Option<Derived>> {
        let (rules, context) = (self.new.rules, self.new.context);
        if let Some(touched) = self.touched()? {
            let decided =
                keys::extending(&touched, touched.width() - 1, self.new.relation(0).trie(), context.job)?;
            self.new.edit(0, Edit::Remove, &rules.facts(0, decided))?;
            let keys = keys::of(&touched, touched.width() - 1, context.job)?;
            for tier in
                self.compiled.upkeep().backwards[0].chunk_by(|a, b| a.join.rule.tier == b.join.rule.tier)
            {
                let mut rows = rules.no_rows(0);
                for backwards in tier {
                    rows.apply(
                        Edit::Insert,
                        &self.new.run(&backwards.join, Some(&keys), None)?,
                        context.job,
                    )?;
                }
                self.new.admit(0, rows)?;
            }
        }
        if self.new.has_met_faults() { Ok(None) } else { self.finish().map(Some) }
    }

    pub(super) fn finish(mut self) -> Result<Derived> {
        let clock = self.old.clock.map(|clock| ranks::enter(&mut self.new, clock)).transpose()?;
        let (scope, context) = (self.new.scope, self.new.context);
        for definition in &self.compiled.rules.stratum.definitions {
            let (new, old) = (&scope[&definition.predicate], &self.old.scope[&definition.predicate]);
            if !definition.types.is_empty() || new.indexes().count() != old.indexes().count() {
                let changes = new.changes_since(old, context.job)?;
                diagnose::types(definition, &changes.added, &scope, context)?;
                new.share_indexes(old, &changes, context.job)?;
            }
        }
        for (input, changes) in self.changes {
            if let Some((new, old)) = scope.get(input).zip(self.old.scope.get(input)) {
                new.share_indexes(old, changes, context.job)?;
            }
        }
        Ok(Derived { compiled: Arc::clone(self.compiled), scope, clock, ..*self.old })
    }
}

/// A join for each rule of `these` that `others` lacks, with the position of its relation.
fn only_in(these: &Compiled, others: &Compiled) -> Vec<(usize, Join)> {
    if std::ptr::eq(these, others) {
        return Vec::new();
    }
    let (rules, shared): (_, HashSet<&Arc<Rule>>) = (&these.rules, others.rules.stratum.rules().collect());
    let join = |rule: &Arc<Rule>| {
        let head = rules.stratum.position(&rule.head.predicate)?;
        Some((head, Join::new(rule, rule.body.clone(), rules.layouts[head].arrange(&rule.head))))
    };
    rules.stratum.rules().filter(|rule| !shared.contains(rule)).filter_map(join).collect()
}

impl Batch {
    fn add(&mut self, relation: usize, rows: Trie, context: Context) -> Result<()> {
        match self.0.get_mut(&relation) {
            _ if rows.is_empty() => {}
            Some(known) => known.apply(Edit::Insert, &rows, context.job)?,
            None => _ = self.0.insert(relation, rows),
        }
        Ok(())
    }
}
