//! Brings a computed stratum up to date with new inputs and rules, at a cost that follows the effect.
//!
//! What changed is found by comparing versions, so any version can be reached from any other: a rollback is
//! a change like all the rest.

mod by_key;
mod keys;
mod ranks;
mod update;
mod upkeep;

use super::derive::{Allowance, Fixpoint, Rules, diagnose};
use super::scope::{Context, Relations};
use super::{Changes, Relation, normal};
use crate::error::Result;
use crate::program::plain::{Merge, Predicate, Stratum};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};
use update::Update;
use upkeep::Upkeep;

/// An update gives way to a fresh start once it has taken this share of the time that that took.
const SHARE_OF_FRESH_START: f64 = 0.3;
const LEAST_PATIENCE: Duration = Duration::from_millis(2);
/// Nor does it go on once a good share of an input or of the result has changed, if that is over this many facts.
const FEW_FACTS: usize = 512;
/// After this many rounds, a recursion that carries a key searches again for the keys that were touched.
const FEW_ROUNDS: usize = 64;

/// A stratum of the program, with the joins that compute and maintain it.
pub struct Compiled {
    pub source: Arc<Stratum>,
    pub has_stated: Vec<bool>,
    pub rules: Rules,
    upkeep: OnceLock<Upkeep>,
}

/// The relations of a stratum, with all that they were computed from.
#[derive(Clone)]
pub struct Derived {
    pub compiled: Arc<Compiled>,
    /// Its inputs, its own relations, and any ranks.
    pub scope: Relations,
    /// How long a fresh start took, and ranking the facts if they have ranks.
    cost: Duration,
    /// The next rank, if facts have ranks.
    clock: Option<i64>,
    /// How many facts deletions have taken out in vain, for want of ranks.
    waste: usize,
}

impl Compiled {
    pub fn new(source: &Arc<Stratum>, has_stated: Vec<bool>) -> Compiled {
        let rules = Rules::new(&normal::stratum(source, &has_stated));
        Compiled { source: Arc::clone(source), has_stated, rules, upkeep: OnceLock::new() }
    }

    fn upkeep(&self) -> &Upkeep {
        self.upkeep.get_or_init(|| Upkeep::new(&self.rules))
    }

    /// Whether it has the same relations, stored and checked in the same way.
    fn is_shaped_like(&self, other: &Compiled) -> bool {
        let shape = |rules: &'_ Rules| {
            let definitions = rules.stratum.definitions.iter().zip(&rules.layouts);
            let shape = definitions.map(|(it, layout)| {
                (it.predicate.clone(), it.arity, it.merge, it.types.clone(), layout.order.clone())
            });
            shape.collect::<Vec<_>>()
        };
        std::ptr::eq(self, other) || shape(&self.rules) == shape(&other.rules)
    }

    fn predicates(&self) -> impl Iterator<Item = &Predicate> {
        self.rules.stratum.definitions.iter().map(|definition| &definition.predicate)
    }
}

impl Derived {
    pub fn fresh(compiled: &Arc<Compiled>, inputs: Relations, context: Context) -> Result<Derived> {
        let started = Instant::now();
        let scope = derive(Fixpoint::new(&compiled.rules, inputs, context))?.scope;
        Ok(Derived { compiled: Arc::clone(compiled), scope, cost: started.elapsed(), clock: None, waste: 0 })
    }

    /// The same stratum, by these rules and from these inputs.
    pub fn updated(
        self: &Arc<Self>,
        compiled: &Arc<Compiled>,
        inputs: Relations,
        context: Context,
    ) -> Result<Arc<Derived>> {
        let is_same = |input: &Predicate| match (inputs.get(input), self.scope.get(input)) {
            (Some(new), Some(old)) => new.is_same(old),
            (new, old) => new.is_none() && old.is_none(),
        };
        if Arc::ptr_eq(compiled, &self.compiled) && compiled.rules.inputs.iter().all(is_same) {
            return Ok(Arc::clone(self));
        }
        let changes = match self.changes(compiled, &inputs, context)? {
            Some(changes) if compiled.is_shaped_like(&self.compiled) => changes,
            _ => {
                return Ok(Arc::new(Derived {
                    waste: self.waste,
                    ..Derived::fresh(compiled, inputs, context)?
                }));
            }
        };
        let ranked = self.wants_ranks(&changes).then(|| self.ranked(context)).transpose()?;
        let old = ranked.as_ref().unwrap_or(self);
        let mut doomed = 0;
        let updated = old.update(compiled, &inputs, &changes, &mut doomed, context)?;
        let is_fresh = updated.is_none();
        let mut new = match updated {
            Some(updated) => updated,
            None => Derived { waste: old.waste, ..Derived::fresh(compiled, inputs, context)? },
        };
        let lost = old.size().saturating_sub(new.size());
        if new.clock.is_none() && old.clock.is_none() {
            // An update that was given up would have gone on to waste more.
            let was_in_vain = is_fresh && doomed > FEW_FACTS.max(2 * lost);
            new.waste += if was_in_vain { old.size() } else { doomed.saturating_sub(lost) };
        }
        Ok(Arc::new(new))
    }

    /// `None` once it is clear that a fresh start is the better way.
    fn update(
        &self,
        compiled: &Arc<Compiled>,
        inputs: &Relations,
        changes: &[(Predicate, Changes)],
        doomed: &mut usize,
        context: Context,
    ) -> Result<Option<Derived>> {
        let has_keys =
            self.clock.is_none() && compiled.rules.layouts[0].key_columns.is_some_and(|columns| columns > 0);
        let allowance =
            Allowance::new(FEW_FACTS.max(self.size() / 16), if has_keys { FEW_ROUNDS } else { usize::MAX });
        let updated =
            context.job.within(self.cost.mul_f64(SHARE_OF_FRESH_START).max(LEAST_PATIENCE), |job| {
                let context = Context { job, follows_change: true, ..context };
                let update = || Update::new(self, compiled, inputs.clone(), changes, context);
                match update().run(allowance, doomed)? {
                    None if has_keys => update().search_again(),
                    updated => Ok(updated),
                }
            })?;
        Ok(updated.flatten())
    }

    /// How each input has changed. `None` if one has changed too much for an update to pay.
    fn changes(
        &self,
        compiled: &Compiled,
        inputs: &Relations,
        context: Context,
    ) -> Result<Option<Vec<(Predicate, Changes)>>> {
        let mut all = Vec::new();
        for input in compiled
            .rules
            .inputs
            .iter()
            .filter(|input| self.compiled.rules.inputs.binary_search(input).is_ok())
        {
            let (new, old) = match (inputs.get(input).cloned(), self.scope.get(input).cloned()) {
                (Some(new), Some(old)) if new.is_same(&old) => continue,
                (Some(new), Some(old)) if new.arity() != old.arity() => return Ok(None),
                (Some(new), Some(old)) => (new, old),
                (Some(new), None) => (new.clone(), Relation::empty(new.arity())),
                (None, Some(old)) => (Relation::empty(old.arity()), old),
                (None, None) => continue,
            };
            let most = FEW_FACTS.max(old.len() / 8);
            if new.len().abs_diff(old.len()) > most {
                return Ok(None);
            }
            let changes = new.changes_since(&old, context.job)?;
            if changes.added.len() + changes.removed.len() > most {
                return Ok(None);
            }
            new.share_indexes(&old, &changes, context.job)?;
            all.push((input.clone(), changes));
        }
        Ok(Some(all))
    }

    /// Ranks are built once going without them has cost about as much as building them does.
    fn wants_ranks(&self, changes: &[(Predicate, Changes)]) -> bool {
        let rules = &self.compiled.rules;
        let are_sets = rules.stratum.definitions.iter().all(|definition| definition.merge == Merge::Union);
        let has_wasted = self.waste > self.size() / 8;
        self.clock.is_none() && are_sets && rules.is_recursive() && has_wasted && !changes.is_empty()
    }

    fn ranked(&self, context: Context) -> Result<Derived> {
        let (rules, started) = (&self.compiled.rules, Instant::now());
        let mut inputs = self.scope.clone();
        self.compiled.predicates().for_each(|own| _ = inputs.remove(own));
        let mut fixpoint = Fixpoint::new(rules, inputs, context);
        fixpoint.journal = Some(Vec::new());
        let mut fixpoint = derive(fixpoint)?;
        let clock = ranks::enter(&mut fixpoint, 0)?;
        // The relations themselves stay, as later strata compare their versions by what they share.
        let mut scope = fixpoint.scope;
        scope.extend(self.scope.clone());
        Ok(Derived { scope, clock: Some(clock), cost: self.cost + started.elapsed(), ..self.clone() })
    }

    pub fn own(&self) -> impl Iterator<Item = &Relation> {
        self.compiled.predicates().filter_map(|own| self.scope.get(own))
    }

    /// How many facts its own relations hold.
    pub fn size(&self) -> usize {
        self.own().map(Relation::len).sum()
    }
}

/// Completes the relations, and checks their types.
pub fn derive(mut fixpoint: Fixpoint) -> Result<Fixpoint> {
    fixpoint.derive_all()?;
    for (at, definition) in fixpoint.rules.stratum.definitions.iter().enumerate() {
        diagnose::types(definition, fixpoint.relation(at), &fixpoint.scope, fixpoint.context)?;
    }
    Ok(fixpoint)
}
