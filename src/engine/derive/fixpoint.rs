//! Semi-naive evaluation: each new fact is joined once with all that is known.

use super::join::{Join, blame};
use super::{Rules, best, diagnose, fallback, per_key};
use crate::engine::Relation;
use crate::engine::run::Faults;
use crate::engine::scope::{Context, Relations, SEED, With};
use crate::engine::trie::{Edit, Trie};
use crate::error::{Code, Error, Result};
use crate::program::plain::{Merge, Rule};
use std::collections::VecDeque;
use std::sync::Arc;

/// The relations of a stratum, on their way to being complete.
pub struct Fixpoint<'a> {
    pub rules: &'a Rules,
    pub context: Context<'a>,
    /// The stratum's inputs, and its own relations as they stand.
    pub scope: Relations,
    /// If it is kept: the rows that were admitted, round by round, each with its relation.
    pub journal: Option<Vec<(usize, Trie)>>,
    /// [`saturate`](Self::saturate) stops early if this is spent.
    pub allowance: Allowance,
    /// For each wave, the facts whose consequences are still to be drawn.
    news: Vec<Option<Relation>>,
    /// The waves that have news, by urgency.
    queues: [VecDeque<usize>; 3],
    suspects: Vec<(Arc<Rule>, Faults)>,
    /// How often a best value has been beaten.
    improvements: u64,
}

/// How many more facts may change, in how many more rounds.
#[derive(Clone, Copy)]
pub struct Allowance {
    facts: usize,
    rounds: usize,
}

impl Allowance {
    pub fn new(facts: usize, rounds: usize) -> Self {
        Allowance { facts, rounds }
    }

    /// For one round.
    pub fn spend(&mut self, facts: usize) {
        *self = Allowance::new(self.facts.saturating_sub(facts), self.rounds.saturating_sub(1));
    }

    pub fn is_spent(self) -> bool {
        self.facts == 0 || self.rounds == 0
    }
}

impl<'a> Fixpoint<'a> {
    /// Own relations that `scope` lacks start empty.
    pub fn new(rules: &'a Rules, mut scope: Relations, context: Context<'a>) -> Self {
        for (at, definition) in rules.stratum.definitions.iter().enumerate() {
            scope.entry(definition.predicate.clone()).or_insert_with(|| rules.facts(at, rules.no_rows(at)));
        }
        let news = vec![None; rules.waves.len()];
        Fixpoint {
            rules,
            context,
            scope,
            journal: None,
            allowance: Allowance::new(usize::MAX, usize::MAX),
            news,
            queues: Default::default(),
            suspects: Vec::new(),
            improvements: 0,
        }
    }

    pub fn derive_all(&mut self) -> Result<()> {
        let rules = self.rules;
        for relation in 0..rules.layouts.len() {
            let mut rows = rules.no_rows(relation);
            let mut tier = 0;
            for join in &rules.bases[relation] {
                if join.rule.tier != std::mem::replace(&mut tier, join.rule.tier) {
                    self.settle_faults()?;
                    self.admit(relation, std::mem::replace(&mut rows, rules.no_rows(relation)))?;
                }
                let more = self.run(join, None, None)?;
                rows.apply(Edit::Insert, &more, self.context.job)?;
            }
            if rules.definition(relation).merge == Merge::Fallback {
                self.settle_faults()?;
            }
            self.admit(relation, rows)?;
        }
        if rules.layouts[0].key_columns.is_some() && self.journal.is_none() {
            self.news.fill(None);
            let rows = self.search_from(&self.relation(0).trie().clone())?;
            self.scope.insert(rules.definition(0).predicate.clone(), rules.facts(0, rows));
        }
        self.saturate()?;
        self.settle_faults()
    }

    /// All the rows of a recursion that carries a key, for the keys that `start` has the first rows of.
    pub fn search_from(&mut self, start: &Trie) -> Result<Trie> {
        let (rows, suspects) = per_key::finish(self.rules, start, &self.scope, self.context)?;
        self.suspects.extend(suspects);
        Ok(rows)
    }

    pub fn relation(&self, relation: usize) -> &Relation {
        &self.scope[&self.rules.definition(relation).predicate]
    }

    pub fn edit(&mut self, relation: usize, edit: Edit, facts: &Relation) -> Result<()> {
        let own = self.scope.get_mut(&self.rules.definition(relation).predicate);
        own.map_or(Ok(()), |own| own.edit(edit, facts, self.context.job))
    }

    /// Runs a join on the relations as they stand. It leaves out what the relation `known` holds.
    pub fn run(&mut self, join: &Join, seed: Option<&Relation>, known: Option<usize>) -> Result<Trie> {
        let mut faults = Faults::default();
        let known = known.map(|relation| self.relation(relation).trie());
        let rows = match seed {
            Some(seed) => join.run(&With(&self.scope, &SEED, seed), known, self.context, &mut faults)?,
            None => join.run(&self.scope, known, self.context, &mut faults)?,
        };
        if !faults.is_empty() {
            match self.suspects.iter_mut().find(|(rule, _)| Arc::ptr_eq(rule, &join.rule)) {
                Some((_, known)) => known.append(faults),
                None => self.suspects.push((Arc::clone(&join.rule), faults)),
            }
        }
        Ok(rows)
    }

    /// Adds rows that are new to a relation or, where it keeps best values, those of them that win.
    pub fn admit(&mut self, relation: usize, mut rows: Trie) -> Result<()> {
        let (rules, job) = (self.rules, self.context.job);
        if let Merge::Best { best, .. } = rules.definition(relation).merge {
            let beaten;
            (rows, beaten) = best::improvements(best, &rows, self.relation(relation).trie(), self.context)?;
            self.improvements += beaten.len() as u64;
            let beaten = rules.facts(relation, beaten);
            self.edit(relation, Edit::Remove, &beaten)?;
            self.news[rules.waves_from[relation].clone()]
                .iter_mut()
                .flatten()
                .try_for_each(|news| news.remove_all(&beaten, job))?;
        }
        if rows.is_empty() {
            return Ok(());
        }
        self.journal.iter_mut().for_each(|journal| journal.push((relation, rows.clone())));
        let facts = rules.facts(relation, rows);
        self.edit(relation, Edit::Insert, &facts)?;
        for wave in rules.waves_from[relation].clone() {
            match &mut self.news[wave] {
                Some(news) => news.insert_all(&facts, job)?,
                news => {
                    *news = Some(facts.clone());
                    self.queues[rules.waves[wave].urgency as usize].push_back(wave);
                }
            }
        }
        Ok(())
    }

    /// Draws all the consequences of what has been admitted.
    pub fn saturate(&mut self) -> Result<()> {
        let rules = self.rules;
        let mut rounds = vec![0; self.news.len()];
        let mut found: Vec<(usize, Trie)> = Vec::new();
        while let Some(wave) = self.queues.iter_mut().find_map(VecDeque::pop_front) {
            let Some(news) = self.news[wave].take() else { continue };
            self.allowance.spend(news.len());
            if self.allowance.is_spent() {
                break;
            }
            let steps = &rules.steps[rules.waves[wave].from][rules.waves[wave].steps.clone()];
            for (head, join) in steps {
                let rows = self.run(join, Some(&news), Some(*head))?;
                match found.last_mut() {
                    Some((last, known)) if last == head => {
                        known.apply(Edit::Insert, &rows, self.context.job)?
                    }
                    _ => found.push((*head, rows)),
                }
            }
            drop(news);
            rounds[wave] += 1;
            let blame = |error| blame(error, &steps[0].1.rule);
            found.drain(..).try_for_each(|(head, rows)| self.admit(head, rows)).map_err(blame)?;
            self.context.job.check().map_err(blame)?;
            self.check_for_end(rounds[wave])?;
        }
        Ok(())
    }

    fn check_for_end(&self, rounds: u64) -> Result<()> {
        let (Some(rule), limit) = (&self.rules.inventive, self.context.job.limits().max_rounds) else {
            return Ok(());
        };
        if rounds > limit {
            return Err(too_deep(rule, limit));
        }
        // With more rounds than keys, some key has improved on itself.
        let keys =
            || (0..self.rules.layouts.len()).map(|relation| self.relation(relation).len() as u64).sum();
        if self.improvements > limit / 10 && rounds > keys() { Err(ever_better(rule)) } else { Ok(()) }
    }

    pub fn has_met_faults(&self) -> bool {
        !self.suspects.is_empty()
    }

    /// Fails if any fault that has been met is an error, given the relations as they stand.
    pub fn settle_faults(&mut self) -> Result<()> {
        for (rule, faults) in std::mem::take(&mut self.suspects) {
            let relation = self.rules.stratum.position(&rule.head.predicate).unwrap_or_default();
            let body = fallback::guarded_body(&rule, self.rules.definition(relation));
            diagnose::faults(&rule, &body, faults, &self.scope, self.context)?;
        }
        Ok(())
    }
}

pub fn too_deep(rule: &Rule, limit: u64) -> Error {
    Error::new(Code::Endless, format!("{} still gives new facts after {limit} steps", rule.origin.title()))
        .at(rule.origin.place.clone(), "this recursion looks endless")
        .with_help(
            "bound the value that it computes, as in `X < 100`, or raise the limit with `--max-rounds`",
        )
}

pub fn ever_better(rule: &Rule) -> Error {
    Error::new(Code::Endless, format!("{} improves its values without end", rule.origin.title()))
        .at(rule.origin.place.clone(), "each trip round a cycle gives a better value")
        .with_help("remove the negative cycle under `min`, or the positive cycle under `max`")
}
