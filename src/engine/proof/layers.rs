//! Derives the wanted facts in rounds, all strata together, so that each first appears at its least height.
//!
//! An atom of a body reads what has been proved so far. `not` and aggregates read the database.

use super::guard::{filter, guard};
use super::probe::{Probe, Prover};
use super::wanted::{Wanted, at_columns};
use crate::engine::Relation;
use crate::engine::derive::from_change;
use crate::engine::scope::{Relations, SEED, With, atom, temporary};
use crate::error::Result;
use crate::program::plain::{Atom, Definition, Merge, Part, Predicate, Role, Rule, Term, Var};
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

/// Whether a recursion through `min` or `max` may rest on values that it later improved on. It has to where
/// the best values only support each other.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Beaten {
    Unused,
    Used,
}

pub struct Layers<'a> {
    pub prover: Prover<'a>,
    pub wanted: &'a Wanted,
    /// What is proved so far, and all that guards read.
    pub scope: Relations,
    pub ways: Vec<Way>,
    /// For each relation, its ways, in the order of its rules.
    pub ways_to: Vec<Range<usize>>,
    /// For each relation, the ways that read it, and at which of their reads.
    readers: Vec<Vec<(usize, usize)>>,
    pub done: Vec<Layer>,
}

/// A rule, made to read what is proved.
pub struct Way {
    pub relation: usize,
    pub rule: Arc<Rule>,
    /// The rule's parts, and then any further conditions.
    pub body: Vec<Part>,
    /// The position and the relation of each derived atom.
    pub reads: Vec<(usize, usize)>,
    /// One for each call, by the read that they start from. They are made when they are first needed.
    probes: BTreeMap<Option<usize>, Vec<Probe>>,
}

/// What one round gave.
pub struct Layer {
    /// The first layer whose facts were new to that round; `None` if all facts were.
    pub since: Option<usize>,
    pub facts: Vec<(usize, Relation)>,
}

pub fn proved(relation: usize) -> Predicate {
    temporary(arcstr::literal!("proved"), relation as u32)
}

/// The wanted facts of a relation that keeps only best values.
pub fn winners(relation: usize) -> Predicate {
    temporary(arcstr::literal!("winners"), relation as u32)
}

impl<'a> Layers<'a> {
    pub fn new(prover: Prover<'a>, wanted: &'a Wanted, beaten: Beaten) -> Result<Layers<'a>> {
        let (scope, readers) = (wanted.values.clone(), vec![Vec::new(); wanted.relations.len()]);
        let mut layers =
            Layers { prover, wanted, scope, ways: vec![], ways_to: vec![], readers, done: vec![] };
        for (relation, called) in wanted.relations.values().enumerate() {
            prover.job.check()?;
            let (definition, first) = (&called.definition, layers.ways.len());
            let stated = prover.database.stated(&definition.predicate).cloned();
            let mut stated = stated.unwrap_or_else(|| Relation::empty(definition.arity));
            let mut ways: Vec<Way> =
                definition.rules.iter().map(|it| layers.way(relation, it, beaten)).collect();
            match definition.merge {
                Merge::Union => {}
                Merge::Best { .. } => {
                    let best = layers.winners_of(relation, definition)?;
                    if beaten == Beaten::Unused {
                        stated = best.minus(&best.minus(&stated, prover.job)?, prover.job)?;
                        ways.iter_mut()
                            .for_each(|it| it.body.push(filter(&winners(relation), &it.rule.head.terms)));
                    }
                    layers.scope.insert(winners(relation), best);
                }
                Merge::Fallback => layers.keep_to_open_keys(&mut ways, definition, first)?,
            }
            layers.scope.insert(proved(relation), stated);
            for (number, way) in (first..).zip(&ways) {
                way.reads.iter().for_each(|&(at, read)| layers.readers[read].push((number, at)));
            }
            layers.ways.extend(ways);
            layers.ways_to.push(first..layers.ways.len());
        }
        Ok(layers)
    }

    fn way(&self, relation: usize, rule: &Arc<Rule>, beaten: Beaten) -> Way {
        let program = self.prover.database.program();
        let own = program.stratum_of(&rule.head.predicate);
        let (mut body, mut reads) = (rule.body.clone(), Vec::new());
        for (at, part) in rule.body.iter().enumerate() {
            let Part::Atom(Atom { predicate, terms }) = part else { continue };
            let Some(definition) = program.definition(predicate) else { continue };
            // One that has not been met lies too deep to matter, and nothing is proved of it.
            let read = self.wanted.relations.get_index_of(predicate);
            body[at] = atom(&proved(read.unwrap_or(self.wanted.relations.len())), terms.clone());
            reads.extend(read.map(|read| (at, read)));
            let is_outside = own.is_none_or(|own| own.position(predicate).is_none());
            if beaten == Beaten::Used && is_outside && matches!(definition.merge, Merge::Best { .. }) {
                body.extend(read.map(|read| filter(&winners(read), terms)));
            }
        }
        Way { relation, rule: Arc::clone(rule), body, reads, probes: BTreeMap::new() }
    }

    /// The `output` of the wanted matches of a rule, in the database as it is.
    fn wanted_of(&self, relation: usize, rule: &Rule, output: &[Term]) -> Result<Relation> {
        let mut all = Relation::empty(output.len());
        for mut probe in probes(self.wanted, relation, rule, &rule.body, output) {
            all.insert_all(&probe.run(&self.scope, self.prover)?, self.prover.job)?;
        }
        Ok(all)
    }

    fn winners_of(&self, relation: usize, definition: &Definition) -> Result<Relation> {
        if self.prover.database.program().stratum_of(&definition.predicate).is_none() {
            // It is inlined into its callers, so it is the goal's, and the goal holds.
            return self.prover.context().one_row(&self.wanted.goal.row);
        }
        let all = reading(definition, Role::Named);
        self.wanted_of(relation, &all, &all.head.terms)
    }

    /// Keeps each `else` from the keys that stated facts or earlier tiers decide.
    fn keep_to_open_keys(&mut self, ways: &mut [Way], definition: &Definition, first: usize) -> Result<()> {
        let (relation, width) = (self.ways_to.len(), definition.arity - 1);
        let stated = reading(definition, Role::Stated);
        let mut decided = self.wanted_of(relation, &stated, &stated.head.terms[..width])?;
        for (number, tier) in (first as u32..).zip(ways.chunk_by_mut(|a, b| a.rule.tier == b.rule.tier)) {
            let (open, mut keys) = (temporary(arcstr::literal!("open"), number), Relation::empty(width));
            for Way { rule, body, .. } in tier {
                let key = &rule.head.terms[..width];
                keys.insert_all(&self.wanted_of(relation, rule, key)?, self.prover.job)?;
                body.extend((rule.tier > 0).then(|| filter(&open, key)));
            }
            let keys = keys.minus(&decided, self.prover.job)?;
            decided.insert_all(&keys, self.prover.job)?;
            self.scope.insert(open, keys);
        }
        Ok(())
    }

    /// Adds layers until the goal is proved, and tells whether it is within this height.
    pub fn reach(&mut self, height: usize) -> Result<bool> {
        let is_proved = |layers: &Self| layers.scope[&proved(0)].contains(&layers.wanted.goal.row);
        let has_helpers = self.wanted.relations.values().any(|called| called.is_hidden());
        let (mut named, mut hidden) = (None, None);
        for _ in 0..height {
            if is_proved(self) {
                break;
            }
            // Helper relations add nothing to the height, so they catch up first.
            while has_helpers && self.round(true, &mut hidden)? {}
            if !self.round(false, &mut named)? {
                break;
            }
        }
        Ok(is_proved(self))
    }

    /// Runs the rules of the hidden relations, or of the others, on what is new to them. Tells if that gave any.
    fn round(&mut self, of_hidden: bool, seen: &mut Option<usize>) -> Result<bool> {
        let (since, job) = (seen.replace(self.done.len()), self.prover.job);
        let mut starts: Vec<(usize, Option<(usize, &Relation)>)> = Vec::new();
        match since {
            None => starts.extend((0..self.ways.len()).map(|way| (way, None))),
            Some(since) => {
                self.done[since..].iter().flat_map(|layer| &layer.facts).for_each(|(read, news)| {
                    starts.extend(self.readers[*read].iter().map(|&(way, at)| (way, Some((at, news)))));
                })
            }
        }
        let mut found: BTreeMap<usize, Relation> = BTreeMap::new();
        for (way, start) in starts {
            let Way { relation, rule, body, probes: made, .. } = &mut self.ways[way];
            if self.wanted.relations[*relation].is_hidden() != of_hidden {
                continue;
            }
            job.check()?;
            let known = &self.scope[&proved(*relation)];
            let make = || {
                let body = start.map_or(body.clone(), |(at, _)| from_change(body, at));
                probes(self.wanted, *relation, rule, &body, &rule.head.terms)
            };
            for probe in made.entry(start.map(|(at, _)| at)).or_insert_with(make) {
                let given = With(&self.scope, &SEED, start.map_or(known, |(_, news)| news));
                let new = probe.run(&given, self.prover)?.minus(known, job)?;
                if !new.is_empty() {
                    found
                        .entry(*relation)
                        .or_insert_with(|| Relation::empty(new.arity()))
                        .insert_all(&new, job)?;
                }
            }
        }
        for (&relation, facts) in &found {
            self.scope.get_mut(&proved(relation)).map_or(Ok(()), |known| known.insert_all(facts, job))?;
        }
        let has_news = !found.is_empty();
        self.done.extend(has_news.then(|| Layer { since, facts: found.into_iter().collect() }));
        Ok(has_news)
    }
}

/// For each call of a relation, `body` where the head of `rule` is wanted.
fn probes(wanted: &Wanted, relation: usize, rule: &Rule, body: &[Part], output: &[Term]) -> Vec<Probe> {
    let probe = |(values, columns): (Predicate, &[usize])| {
        let mut parts = guard(rule, &values, &at_columns(&rule.head.terms, columns));
        parts.extend_from_slice(body);
        // Demand starts from the first atom.
        parts.sort_by_key(|part| !matches!(part, Part::Atom(atom) if atom.predicate == SEED));
        Probe::new(rule, parts, output.to_vec())
    };
    wanted.calls_of(relation).map(probe).collect()
}

/// A rule that gives a relation's own facts, or just its stated ones.
fn reading(definition: &Definition, role: Role) -> Rule {
    let terms: Vec<Term> = (0..definition.arity as u32).map(|at| Term::Var(Var(at))).collect();
    Rule {
        body: vec![atom(&Predicate { role, ..definition.predicate.clone() }, terms.clone())],
        head: Atom { predicate: definition.predicate.clone(), terms },
        variables: vec![arcstr::literal!("_"); definition.arity],
        tier: 0,
        origin: Arc::clone(&definition.rules[0].origin),
    }
}
