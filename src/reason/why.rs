//! Words the engine's derivations as a [`Proof`].

use super::wording::{alternatives, label, step_name};
use super::{Condition, ConditionKind, Explainer, Pattern, Proof, Step};
use crate::engine::Relation;
use crate::engine::proof::{self, Binding, Derivation, Derivations, Fact};
use crate::error::Result;
use crate::program::plain::{Aggregate, Best, Definition, Merge, Part, Rule, SortKey, Term};
use crate::value::Aggregator::{Max, Min};
use crate::value::Brief;
use hashbrown::HashMap;

/// A condition shows no more details than this.
const MOST_DETAILS: usize = 8;

/// What one step rests on.
#[derive(Default)]
struct Grounds {
    premises: Vec<Fact>,
    given: Vec<Condition>,
}

impl Explainer<'_> {
    /// `goal` holds.
    pub fn why(self, goal: Fact) -> Result<Proof> {
        let derivations = match self.definition(&goal.predicate) {
            Some(definition) => proof::shallowest(self.database, definition, &goal, self.job)?,
            None => Derivations::new(),
        };
        let (mut steps, mut positions) = (Vec::new(), HashMap::new());
        // Each fact is visited twice: to ask for its premises, and then to be written after them.
        let mut waiting: Vec<(Fact, Option<Grounds>)> = vec![(goal, None)];
        while let Some((fact, grounds)) = waiting.pop() {
            self.job.check()?;
            if positions.contains_key(&fact) {
                continue;
            }
            let derivation = derivations.get(&fact);
            let Some(Grounds { premises, given }) = grounds else {
                let grounds = self.grounds(&fact, derivation, &derivations)?;
                let below: Vec<_> = grounds.premises.iter().rev().map(|it| (it.clone(), None)).collect();
                waiting.push((fact, Some(grounds)));
                waiting.extend(below);
                continue;
            };
            let origin = derivation.map(|derivation| &*derivation.rule.origin);
            steps.push(Step {
                fact: self.fact_text(&fact),
                by: origin.map_or("stated", step_name),
                rule: origin.and_then(|origin| origin.label.as_ref()).map(label),
                place: origin.map(|origin| origin.place.clone()),
                using: origin.iter().flat_map(|origin| &origin.inlined).map(label).collect(),
                from: premises.iter().map(|premise| positions[premise]).collect(),
                given,
            });
            positions.insert(fact, steps.len() - 1);
        }
        Ok(Proof { steps })
    }

    fn grounds(self, fact: &Fact, derivation: Option<&Derivation>, all: &Derivations) -> Result<Grounds> {
        let mut grounds = Grounds::default();
        if let Some((derivation, definition)) = derivation.zip(self.definition(&fact.predicate)) {
            self.add_body(derivation, all, &mut grounds)?;
            grounds.given.extend(self.choice(fact, derivation, definition)?);
        }
        Ok(grounds)
    }

    /// A fact of a hidden relation is replaced by what it rests on.
    fn add_body(self, derivation: &Derivation, all: &Derivations, grounds: &mut Grounds) -> Result<()> {
        let Derivation { rule, binding, .. } = derivation;
        for part in &rule.body {
            let Part::Atom(atom) = part else {
                let condition = self.condition(rule, binding, part)?;
                grounds.given.extend(condition.filter(|condition| !grounds.given.contains(condition)));
                continue;
            };
            let premise = binding.fact(atom, self.dictionary());
            match all.get(&premise).filter(|_| premise.predicate.is_hidden()) {
                Some(hidden) => self.add_body(hidden, all, grounds)?,
                None if grounds.premises.contains(&premise) => {}
                None => grounds.premises.push(premise),
            }
        }
        Ok(())
    }

    fn condition(self, rule: &Rule, binding: &Binding, part: &Part) -> Result<Option<Condition>> {
        let wording = self.wording(rule, binding);
        let plain = |kind| Condition::new(kind, wording.part(part));
        Ok(Some(match (part, alternatives(part)) {
            _ if wording.is_trivial(part) => return Ok(None),
            (_, Some(branches)) => {
                let details = self.first_match_text(rule, binding, &branches)?.into_iter().collect();
                Condition { details, ..plain(ConditionKind::Comparison) }
            }
            (Part::Not { .. }, _) => plain(ConditionKind::Absence),
            (Part::Aggregate(aggregate), _) => {
                let (details, more) = self.contributions(rule, binding, aggregate)?;
                Condition { details, more, ..plain(ConditionKind::Aggregate) }
            }
            _ => plain(ConditionKind::Comparison),
        }))
    }

    /// The first of these bodies that has a match, as that match.
    pub(super) fn first_match_text(
        self,
        rule: &Rule,
        binding: &Binding,
        bodies: &[&[Part]],
    ) -> Result<Option<String>> {
        for body in bodies {
            if let Some(found) = binding.first_match(rule, body, self.database, self.job)? {
                return Ok(Some(self.wording(rule, &found).parts(body)));
            }
        }
        Ok(None)
    }

    /// The first matches of an aggregate, the best first under `min` or `max`, and how many others there are.
    fn contributions(
        self,
        rule: &Rule,
        binding: &Binding,
        aggregate: &Aggregate,
    ) -> Result<(Vec<String>, usize)> {
        let terms: Vec<Term> = aggregate.matched.iter().copied().map(Term::Var).collect();
        let mut matches = Relation::empty(terms.len());
        for branch in &aggregate.branches {
            matches.insert_all(&binding.matches(rule, branch, &terms, self.database, self.job)?, self.job)?;
        }
        let ranked = terms.iter().position(|term| *term == aggregate.value);
        let key = ranked.filter(|_| matches!(aggregate.aggregator, Min | Max));
        let key = key.map(|column| SortKey { column, descending: aggregate.aggregator == Max });
        let first = matches.sorted(key.as_slice(), Some(MOST_DETAILS), self.dictionary(), self.job)?;
        let bodies: Vec<&[Part]> = aggregate.branches.iter().map(Vec::as_slice).collect();
        let mut details = Vec::new();
        for row in first.chunks(terms.len().max(1)) {
            let binding = binding.clone().with(&terms, row);
            details.extend(match bodies[..] {
                [only] => Some(self.wording(rule, &binding).parts(only)),
                _ => self.first_match_text(rule, &binding, &bodies)?,
            });
        }
        Ok((details, matches.len().saturating_sub(MOST_DETAILS)))
    }

    /// Why the fact has this value rather than another, where its relation chooses.
    fn choice(
        self,
        fact: &Fact,
        derivation: &Derivation,
        definition: &Definition,
    ) -> Result<Option<Condition>> {
        let Some(column) = definition.chosen_column() else { return Ok(None) };
        let key = Pattern::of(fact).without(column);
        let (any, value) = (self.pattern_text(&key), self.dictionary().value(fact.row[column]));
        let value = Brief(&value);
        Ok(match definition.merge {
            _ if derivation.is_beaten => {
                Some(Condition::new(ConditionKind::Beaten, format!("{value} is later beaten for {any}")))
            }
            Merge::Best { best, .. } => {
                let word = if best == Best::Min { "least" } else { "greatest" };
                Some(Condition::new(ConditionKind::Best, format!("{value} is the {word} value for {any}")))
            }
            _ if derivation.rule.tier == 0 => None,
            _ => {
                let earlier = definition.rules.partition_point(|rule| rule.tier < derivation.rule.tier);
                let (misses, more) = self.misses(&key, &definition.rules[..earlier], MOST_DETAILS)?;
                let details = misses.iter().map(|(miss, _)| miss.summary()).collect();
                let text = format!("nothing earlier gives {any}");
                Some(Condition { kind: ConditionKind::Fallback, text, details, more })
            }
        })
    }
}
