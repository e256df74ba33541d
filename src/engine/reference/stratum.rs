//! Applies the rules of a stratum until they give nothing new.

use super::Evaluator;
use super::binding::Binding;
use super::body::{Matches, Search, Solution};
use super::table::{Row, Table};
use crate::error::{Code, Error, Result};
use crate::program::plain::{Definition, Merge, Part, Predicate, Rule};
use crate::value::{Comparison, Value};
use foldhash::{HashMap, HashSet};
use std::sync::Arc;

/// The facts that each relation gained in the last round.
type News<'a> = HashMap<&'a Predicate, Vec<Row>>;

impl<'a> Evaluator<'a> {
    /// Fills the tables of relations that read only each other and those that are complete.
    pub(super) fn derive(&mut self, definitions: &'a [Arc<Definition>]) -> Result<()> {
        for definition in definitions {
            self.tables.insert(definition.predicate.clone(), Table::default());
        }
        match definitions {
            [definition] if definition.merge == Merge::Fallback => self.derive_by_tier(definition)?,
            _ => self.derive_in_rounds(definitions)?,
        }
        definitions.iter().for_each(|definition| self.note_wrong_types(definition));
        Ok(())
    }

    fn derive_by_tier(&mut self, definition: &'a Definition) -> Result<()> {
        let key_len = definition.arity.saturating_sub(1);
        let mut rows = self.stated(&definition.predicate)?;
        for tier in definition.rules.chunk_by(|a, b| a.tier == b.tier) {
            let earlier = if tier[0].tier == 0 { &[][..] } else { &rows };
            let taken: HashSet<Vec<Value>> = earlier.iter().map(|row| row[..key_len].to_vec()).collect();
            for rule in tier {
                let is_open = |binding: &Binding| {
                    binding.get_all(&rule.head.terms[..key_len]).is_none_or(|key| !taken.contains(&key))
                };
                let solution = self.apply(rule)?;
                self.note_errors(rule, solution.errors.into_iter().filter(|(binding, _)| is_open(binding)));
                rows.extend(heads(rule, solution.matches.into_iter().filter(is_open)));
            }
        }
        self.merge(definition, rows);
        Ok(())
    }

    fn derive_in_rounds(&mut self, definitions: &'a [Arc<Definition>]) -> Result<()> {
        let mut news = News::default();
        let mut suspects = Vec::new();
        for round in 0.. {
            let mut found = Vec::new();
            for definition in definitions {
                let mut rows = if round == 0 { self.stated(&definition.predicate)? } else { Vec::new() };
                for rule in &definition.rules {
                    let solutions =
                        if round == 0 { vec![self.apply(rule)?] } else { self.reapply(rule, &news)? };
                    for solution in solutions {
                        if !solution.errors.is_empty() && !suspects.contains(&rule) {
                            suspects.push(rule);
                        }
                        if !solution.matches.is_empty() && makes_values(rule) {
                            self.check_rounds(round, rule)?;
                        }
                        rows.extend(heads(rule, solution.matches.into_iter()));
                    }
                }
                found.push((definition, rows));
            }
            news = found.into_iter().map(|(it, rows)| (&it.predicate, self.merge(it, rows))).collect();
            if news.values().all(Vec::is_empty) {
                break;
            }
        }
        // A fault on a value that a better one has replaced does not count, so look again at the end.
        for rule in suspects {
            self.note_errors(rule, self.apply(rule)?.errors.into_iter());
        }
        Ok(())
    }

    /// All the matches of a rule.
    fn apply(&self, rule: &'a Rule) -> Result<Solution<'a>> {
        let matches = Matches::from_iter([(Binding::empty(rule.variables.len(), self.parameters), None)]);
        let search = Search { parts: rule.body.iter().collect(), bound: Default::default(), matches };
        self.solve(search, &rule.head.vars().collect())
    }

    /// The matches that use a new fact, for each atom in turn.
    fn reapply(&self, rule: &'a Rule, news: &News) -> Result<Vec<Solution<'a>>> {
        let mut solutions = Vec::new();
        for (at, part) in rule.body.iter().enumerate() {
            let Part::Atom(atom) = part else { continue };
            let Some(rows) = news.get(&atom.predicate) else { continue };
            let empty = Binding::empty(rule.variables.len(), self.parameters);
            let matches =
                rows.iter().filter_map(|row| Some((empty.unify_all(&atom.terms, row)?, None))).collect();
            let parts = rule.body[..at].iter().chain(&rule.body[at + 1..]).collect();
            let search = Search { parts, bound: atom.vars().collect(), matches };
            solutions.push(self.solve(search, &rule.head.vars().collect())?);
        }
        Ok(solutions)
    }

    /// Gives back the rows that changed the relation.
    fn merge(&mut self, definition: &Definition, rows: Vec<Row>) -> Vec<Row> {
        let table = self.tables.entry(definition.predicate.clone()).or_default();
        match definition.merge {
            Merge::Best { column, best } => table.improve(rows, column, best),
            Merge::Union | Merge::Fallback => table.add(rows),
        }
    }

    fn check_rounds(&self, round: u64, rule: &Rule) -> Result<()> {
        let limit = self.job.limits().max_rounds;
        if round <= limit {
            return Ok(());
        }
        let message = format!("{} still gives facts after {limit} rounds", rule.origin.title());
        Err(Error::new(Code::Endless, message)
            .at(rule.origin.place.clone(), "")
            .with_help("bound the values that it computes"))
    }
}

fn heads<'a>(rule: &Rule, matches: impl Iterator<Item = Binding<'a>>) -> impl Iterator<Item = Row> {
    matches.map(|binding| binding.get_all(&rule.head.terms).expect("a body binds its head").into())
}

/// Whether it may give values that no fact has. Other recursions end by themselves.
fn makes_values(rule: &Rule) -> bool {
    rule.body.iter().any(|part| match part {
        Part::Atom(_) | Part::Not { .. } => false,
        Part::Compare(comparison, ..) => *comparison == Comparison::Equal,
        Part::Match(..) | Part::Member(..) | Part::Aggregate(_) => true,
    })
}
