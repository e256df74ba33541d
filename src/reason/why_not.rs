//! Finds how near each rule comes to giving a fact, and follows the atoms that fail.

use super::wording::{alternatives, label};
use super::{Check, Explainer, Gap, Miss, Verdict, WhyNot};
use crate::engine::proof::{Binding, Fact};
use crate::error::{Place, Result};
use crate::program::plain::{Aggregate, Atom, Expr, Origin, Part, Predicate, Rule, Term, Var, VarSet};
use crate::value::{Comparison, Id};
use indexmap::IndexMap;
use std::sync::Arc;

/// Missing facts are followed this deep, and until there are this many.
const DEEPEST: usize = 6;
const MOST_GAPS: usize = 24;
/// How many rules are tried for each fact below the one that was asked about.
const MOST_RULES: usize = 8;
/// In a longer body, no part is given up in favour of later ones.
const MOST_PARTS_RETRIED: usize = 12;

/// A fact, some of whose values may be any.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Pattern {
    pub predicate: Predicate,
    pub values: Vec<Option<Id>>,
}

impl Pattern {
    pub(super) fn of(fact: &Fact) -> Pattern {
        Pattern { predicate: fact.predicate.clone(), values: fact.row.iter().copied().map(Some).collect() }
    }

    pub(super) fn without(mut self, column: usize) -> Pattern {
        self.values[column] = None;
        self
    }
}

/// The atoms of a miss that fail, each with its position among the checks.
type Leads = Vec<(usize, Pattern)>;

/// How each part of a rule fares, with as many holding together as were found to.
struct Attempt<'a> {
    rule: &'a Rule,
    head: Binding,
    verdicts: Vec<Verdict>,
}

impl Attempt<'_> {
    fn held(&self) -> Vec<Part> {
        let parts = self.rule.body.iter().zip(&self.verdicts);
        parts.filter(|(_, verdict)| **verdict == Verdict::Holds).map(|(part, _)| part.clone()).collect()
    }

    fn distance(&self) -> usize {
        self.verdicts.iter().filter(|&&verdict| verdict != Verdict::Holds).count()
    }
}

impl<'a> Explainer<'a> {
    /// No fact fits `goal`, which is asked about at `place`.
    pub fn why_not(self, goal: Pattern, place: &Place) -> Result<WhyNot> {
        let mut patterns = IndexMap::from([(goal, 0)]);
        let mut missing = Vec::new();
        while let Some((pattern, depth)) = patterns.get_index(missing.len()).map(|(it, &at)| (it.clone(), at))
        {
            let rules = self.rules_of(&pattern);
            let (misses, more) =
                self.misses(&pattern, rules, if depth == 0 { usize::MAX } else { MOST_RULES })?;
            let follow = |(mut miss, leads): (Miss, Leads)| {
                for (at, lead) in leads {
                    let check = &mut miss.parts[at];
                    check.see = patterns.get_index_of(&lead);
                    if check.see.is_none() && depth < DEEPEST && patterns.len() < MOST_GAPS {
                        check.see = Some(patterns.insert_full(lead, depth + 1).0);
                    }
                }
                miss
            };
            let rules = misses.into_iter().map(follow).collect();
            let nearest = self.nearest(&pattern, place)?;
            missing.push(Gap { fact: self.pattern_text(&pattern), nearest, rules, more });
        }
        Ok(WhyNot { missing })
    }

    /// The nearest miss of each of the first statements among `rules` that fit, and how many others do.
    pub(super) fn misses(
        self,
        pattern: &Pattern,
        rules: &[Arc<Rule>],
        most: usize,
    ) -> Result<(Vec<(Miss, Leads)>, usize)> {
        let fitting: Vec<(&Rule, Binding)> =
            rules.iter().filter_map(|rule| Some((&**rule, self.fit(rule, pattern)?))).collect();
        let mut statements = fitting.chunk_by(|(a, _), (b, _)| a.origin == b.origin);
        let mut misses = Vec::new();
        for branches in statements.by_ref().take(most) {
            let attempts = branches.iter().map(|(rule, head)| self.nearest_attempt(rule, head));
            let nearest = attempts.collect::<Result<Vec<_>>>()?.into_iter().min_by_key(Attempt::distance);
            misses.extend(nearest.map(|attempt| self.miss(attempt)).transpose()?);
        }
        Ok((misses, statements.count()))
    }

    /// The values that `pattern` gives the head, unless they clash.
    pub(super) fn fit(self, rule: &Rule, pattern: &Pattern) -> Option<Binding> {
        let mut given =
            rule.head.terms.iter().zip(&pattern.values).filter_map(|(term, id)| Some((term, (*id)?)));
        given.try_fold(Binding::default(), |binding, (term, id)| {
            let fits = binding.get(term, self.dictionary()).is_none_or(|known| known == id);
            fits.then(|| binding.with(std::slice::from_ref(term), &[id]))
        })
    }

    /// A part that holds can rule out two that would have, so each gets a turn at being tried last.
    fn nearest_attempt<'r>(self, rule: &'r Rule, head: &Binding) -> Result<Attempt<'r>> {
        let mut best = self.attempt(rule, head, None)?;
        for last in (0..rule.body.len()).rev().filter(|_| rule.body.len() <= MOST_PARTS_RETRIED) {
            if best.distance() > 1 && best.verdicts[last] == Verdict::Holds {
                best = std::cmp::min_by_key(best, self.attempt(rule, head, Some(last))?, Attempt::distance);
            }
        }
        Ok(best)
    }

    /// Keeps each part in turn that has a match together with those kept before.
    fn attempt<'r>(self, rule: &'r Rule, head: &Binding, last: Option<usize>) -> Result<Attempt<'r>> {
        let verdicts = vec![Verdict::Untried; rule.body.len()];
        let mut attempt = Attempt { rule, head: head.clone(), verdicts };
        let (mut bound, mut lost) = (head.vars(), VarSet::default());
        loop {
            self.job.check()?;
            // Atoms that a value reaches come first, then tests, and then atoms that start afresh.
            let urgency = |at: usize| {
                let part = &rule.body[at];
                let Part::Atom(atom) = part else { return part.binds(&bound).then_some(1) };
                let is_known = |term: &Term| term.var().is_none_or(|var| bound.contains(var));
                match atom.terms.iter().any(is_known) {
                    true => Some(0),
                    false => atom.vars().all(|var| !lost.contains(var)).then_some(2),
                }
            };
            let untried = (0..rule.body.len()).filter(|&at| attempt.verdicts[at] == Verdict::Untried);
            let next = untried.filter_map(|at| Some((Some(at) == last, urgency(at)?, at))).min();
            let Some((.., at)) = next else { return Ok(attempt) };
            attempt.verdicts[at] = Verdict::Holds;
            if head.matches(rule, &attempt.held(), &[], self.database, self.job)?.is_empty() {
                attempt.verdicts[at] = Verdict::Fails;
                lost.extend(rule.body[at].vars());
            } else {
                bound.extend(rule.body[at].vars());
            }
        }
    }

    fn miss(self, attempt: Attempt) -> Result<(Miss, Leads)> {
        let rule = attempt.rule;
        let binding = attempt.head.first_match(rule, &attempt.held(), self.database, self.job)?;
        let binding = binding.unwrap_or(attempt.head);
        let (wording, mut parts, mut leads) = (self.wording(rule, &binding), Vec::new(), Vec::new());
        for (part, verdict) in rule.body.iter().zip(attempt.verdicts) {
            if verdict != Verdict::Fails && wording.is_trivial(part) {
                continue;
            }
            let mut because = None;
            if verdict == Verdict::Fails {
                let lead = self.lead(part, &binding);
                if let Some((inner, further)) = self.hidden_miss(lead.as_ref())? {
                    leads.extend(further.into_iter().map(|(at, lead)| (parts.len() + at, lead)));
                    parts.extend(inner.parts);
                    continue;
                }
                because = self.obstacle(rule, &binding, part)?;
                leads.extend(lead.filter(|lead| !lead.predicate.is_hidden()).map(|lead| (parts.len(), lead)));
            }
            parts.push(Check { part: wording.part(part), verdict, because, see: None });
        }
        let name = rule.origin.label.as_ref().map(label).unwrap_or_default();
        Ok((Miss { rule: name, place: rule.origin.place.clone(), parts }, leads))
    }

    /// The parts of a hidden relation's rule were written as parts of the rule that reads it.
    fn hidden_miss(self, lead: Option<&Pattern>) -> Result<Option<(Miss, Leads)>> {
        let Some(lead) = lead.filter(|lead| lead.predicate.is_helper()) else { return Ok(None) };
        Ok(self.misses(lead, self.rules_of(lead), 1)?.0.pop())
    }

    fn rules_of(self, pattern: &Pattern) -> &'a [Arc<Rule>] {
        self.definition(&pattern.predicate).map_or(&[], |definition| &definition.rules)
    }

    /// The facts that an atom lacks. An unknown that stands twice is beyond a pattern.
    fn lead(self, part: &Part, binding: &Binding) -> Option<Pattern> {
        let Part::Atom(Atom { predicate, terms }) = part else { return None };
        let values: Vec<_> = terms.iter().map(|term| binding.get(term, self.dictionary())).collect();
        let is_repeated = |at: usize| values[at].is_none() && terms[..at].contains(&terms[at]);
        (!(0..terms.len()).any(is_repeated)).then(|| Pattern { predicate: predicate.clone(), values })
    }

    fn obstacle(self, rule: &Rule, binding: &Binding, part: &Part) -> Result<Option<String>> {
        let result = Term::Var(Var(rule.variables.len() as u32));
        let (subject, open) = match part {
            Part::Not { body, .. } if alternatives(part).is_none() => {
                return Ok(self
                    .first_match_text(rule, binding, &[body])?
                    .map(|found| format!("{found} holds")));
            }
            Part::Aggregate(aggregate) => (
                aggregate.aggregator.name().into(),
                Part::Aggregate(Aggregate { result: result.clone(), ..aggregate.clone() }),
            ),
            Part::Compare(_, _, call @ Expr::Call(function, _))
            | Part::Compare(_, call @ Expr::Call(function, _), _)
                if !function.is_test() =>
            {
                let open = Part::Compare(Comparison::Equal, Expr::Term(result.clone()), call.clone());
                (self.wording(rule, binding).expr(call, 0), open)
            }
            _ => return Ok(None),
        };
        let found = binding.first_match(rule, &[open], self.database, self.job)?;
        let value = found.map(|found| self.wording(rule, &found).term(&result));
        Ok(Some(format!("{subject} gives {}", value.as_deref().unwrap_or("no value"))))
    }

    /// The value that was chosen instead or, among stated facts, the one that differs in the latest column.
    fn nearest(self, pattern: &Pattern, place: &Place) -> Result<Option<String>> {
        let given: Vec<usize> =
            (0..pattern.values.len()).filter(|&at| pattern.values[at].is_some()).collect();
        let columns = match self.definition(&pattern.predicate) {
            Some(definition) => definition.chosen_column().into_iter().collect(),
            None => given.iter().copied().skip(1).rev().take(MOST_PARTS_RETRIED).collect::<Vec<_>>(),
        };
        for column in columns {
            let (rule, binding) = reading(&pattern.clone().without(column), place);
            if let Some(found) = self.first_match_text(&rule, &binding, &[&rule.body])? {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    pub(super) fn pattern_text(self, pattern: &Pattern) -> String {
        let (rule, binding) = reading(pattern, &Place::nowhere());
        self.wording(&rule, &binding).parts(&rule.body)
    }
}

/// A rule whose body is the pattern.
fn reading(pattern: &Pattern, place: &Place) -> (Rule, Binding) {
    let vars = (0..pattern.values.len() as u32).map(Var);
    let head = Atom { predicate: pattern.predicate.clone(), terms: vars.clone().map(Term::Var).collect() };
    let mut binding = Binding::default();
    vars.zip(&pattern.values).for_each(|(var, &id)| binding.set(var, id));
    let origin = Arc::new(Origin::new(None, place));
    (Rule { body: vec![Part::Atom(head.clone())], head, variables: Vec::new(), tier: 0, origin }, binding)
}
