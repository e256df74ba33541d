//! Finds the rules that add nothing to a knowledge base.

use super::Catalog;
use crate::error::{Code, Error};
use crate::program::Clause;
use crate::program::clause::Form;
use crate::program::plain::{Predicate, Role, Rule};
use crate::program::warn::{barren, clash, needs, subsumes};
use crate::value::Word;
use std::collections::HashSet;
use std::sync::Arc;

/// The rules of a relation that has more are not compared pair by pair.
const MAX_COMPARED: usize = 500;

impl Catalog {
    /// A warning for each rule that can never fire, and for each that another subsumes.
    pub fn review(&self) -> Vec<Error> {
        let all: Vec<&Rule> =
            self.units.keys().flat_map(|key| self.compiled.rules_of(key)).map(|it| &**it).collect();
        // A declaration or a law says that facts may come.
        let can_start = |predicate: &Predicate| {
            let name = &predicate.name;
            predicate.role == Role::Named
                && (self.stated.contains(name)
                    || self.schema(name).is_some_and(|schema| schema.columns.is_some())
                    || self.rules_of(name).any(|rule| !matches!(rule.form, Form::Plain)))
        };
        let barren = barren(&all, can_start);
        let rules = self.clauses().into_iter().filter(|clause| clause.head.is_some());
        rules.filter_map(|rule| self.never_fires(rule, &barren).or_else(|| self.subsumed(rule))).collect()
    }

    /// One for each branch of its body.
    fn branches<'a>(&'a self, clause: &'a Clause) -> impl Iterator<Item = &'a Arc<Rule>> {
        self.compiled.rules_of(&clause.key).filter(|rule| rule.head.predicate.role == Role::Named)
    }

    fn never_fires(&self, clause: &Clause, barren: &HashSet<&Predicate>) -> Option<Error> {
        let reason = |rule: &Arc<Rule>| {
            let empty = needs(rule).find(|read| barren.contains(read) && read.role == Role::Named);
            clash(rule).or_else(|| empty.map(|read| format!("nothing gives `{read}` a first fact")))
        };
        let reason = self.branches(clause).map(reason).collect::<Option<Vec<_>>>()?.pop()?;
        let warning = Error::new(Code::NeverFires, format!("rule @{} can never fire", Word(&clause.label)));
        Some(warning.at(clause.place.clone(), reason).with_help("correct it, or remove it"))
    }

    fn subsumed(&self, clause: &Clause) -> Option<Error> {
        let siblings = self.definitions.get(&clause.defines()).filter(|all| all.len() <= MAX_COMPARED)?;
        let covers = |general: &Clause, special: &Clause| {
            let mut branches = self.branches(special).peekable();
            branches.peek().is_some()
                && branches.all(|rule| self.branches(general).any(|other| subsumes(other, rule)))
        };
        // Of two that give the same, the first stays.
        let is_earlier = |other: &Clause| self.position(&other.label) < self.position(&clause.label);
        let general = siblings.values().find(|other| {
            other.label != clause.label
                && (!other.fallback || (clause.fallback && is_earlier(other)))
                && covers(other, clause)
                && (is_earlier(other) || !covers(clause, other))
        })?;
        let (special, label) = (Word(&clause.label), Word(&general.label));
        let warning = Error::new(Code::Subsumed, format!("rule @{special} is subsumed by @{label}"))
            .at(clause.place.clone(), "adds nothing")
            .at(general.place.clone(), "gives all of that");
        Some(warning.with_help(format!("remove it, or narrow @{label}")))
    }
}
