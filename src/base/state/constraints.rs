//! What every commit checks.

use super::{Item, State};
use crate::base::outcome::count;
use crate::engine::Relation;
use crate::error::{Code, Error, Result};
use crate::job::Job;
use crate::program::Constraint;
use crate::reason::{self, Knowledge};
use crate::value::{Brief, Word};
use arcstr::ArcStr;

const MAX_MATCHES_SHOWN: usize = 3;

impl State {
    /// Compiles the rules, and checks the constraints that the changes since the last check can reach.
    pub fn check_constraints(&mut self, job: &Job) -> Result<()> {
        self.compile()?;
        self.require_counter_examples()?;
        for constraint in self.constraints_at_stake()? {
            let matches = self.database.relation(&constraint.matches, constraint.variables.len(), job)?;
            if !matches.is_empty() {
                return Err(self.violation(&constraint, &matches, job)?);
            }
        }
        for relation in self.catalog.contestable(self.touched_relations()) {
            let knowledge = self.knowledge(job);
            if let Some(fact) = knowledge.contradicted(&relation)? {
                return Err(knowledge.contradiction(fact)?);
            }
        }
        self.ledger.note_checked();
        Ok(())
    }

    /// Fails if one of them depends on an unknown relation.
    pub fn constraints_at_stake(&self) -> Result<Vec<Constraint>> {
        let touched = self.ledger.touched().iter();
        let labels = touched.filter_map(|item| if let Item::Rule(label) = item { Some(label) } else { None });
        self.catalog.constraints(self.touched_relations(), labels)
    }

    fn touched_relations(&self) -> impl Iterator<Item = &ArcStr> {
        self.ledger.touched().iter().filter_map(|item| match item {
            Item::Facts(name) | Item::Declaration(name) | Item::Header(name) => Some(name),
            Item::Rule(_) | Item::Source(_) | Item::Model(..) => None,
        })
    }

    pub fn require_counter_examples(&self) -> Result<()> {
        self.catalog.require_counter_examples(|name| self.ledger.is_held(&Item::Facts(name.clone())))
    }

    pub fn knowledge<'a>(&'a self, job: &'a Job) -> Knowledge<'a> {
        Knowledge { catalog: &self.catalog, database: &self.database, job }
    }

    fn violation(&self, constraint: &Constraint, matches: &Relation, job: &Job) -> Result<Error> {
        let rows = matches.sorted(&[], Some(MAX_MATCHES_SHOWN), self.dictionary(), job)?;
        if let (Some(cut), &[object, one, other, ..]) = (constraint.clause.partition(), &rows[..]) {
            let error = reason::in_two_cells(cut, object, [one, other], self.dictionary());
            return Ok(error.at(constraint.clause.place.clone(), "uses it as a cut"));
        }
        let describe = |row: &[_]| {
            let binding = |(name, &id)| format!("{name} = {}", Brief(&self.dictionary().value(id)));
            constraint.variables.iter().zip(row).map(binding).collect::<Vec<_>>().join(", ")
        };
        let mut message = format!("the constraint @{} would be broken", Word(&constraint.clause.label));
        if matches.arity() > 0 {
            message +=
                &format!(" by {}", rows.chunks(matches.arity()).map(describe).collect::<Vec<_>>().join("; "));
        }
        if matches.len() > MAX_MATCHES_SHOWN {
            message += &format!("; and {}", count(matches.len() - MAX_MATCHES_SHOWN, "other"));
        }
        let help = format!(
            "nothing was committed: change the facts that match, or `retract @{}.`",
            Word(&constraint.clause.label)
        );
        Ok(Error::new(Code::Violation, message)
            .at(constraint.clause.place.clone(), "must never hold")
            .with_help(help))
    }
}
