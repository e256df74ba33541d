//! `why` and `why not`.

use super::Runner;
use crate::base::outcome::Outcome;
use crate::engine::proof::Fact;
use crate::error::{Code, Error, Place, Result};
use crate::job::Job;
use crate::program::Goal;
use crate::reason::{Explainer, Pattern};
use crate::syntax::ast::Expr;

impl Runner<'_> {
    /// An atom with variables stands for the first fact that fits it. What chaining does not give is left to
    /// the cases.
    pub(super) fn why(&mut self, asked: &Expr, place: &Place, job: &Job) -> Result<()> {
        let (proof, hint) = if asked.is_law() {
            (
                self.why_true(asked, place, job)?,
                format!("`truth {asked}.` tells whether it is false or unknown"),
            )
        } else {
            let proof = match self.first_fact(asked, place, job)? {
                (goal, Some(fact)) => {
                    let evidence = self.work.state.evidence(&fact, job)?;
                    let mut proof = self.explainer(&goal, job).why(fact)?;
                    let last = proof.steps.last_mut().filter(|step| step.rule.is_some());
                    last.into_iter().for_each(|step| step.given.extend_from_slice(&evidence));
                    Some(proof)
                }
                _ => self
                    .why_true(asked, place, job)
                    .or_else(|it| if it.code() == Code::Unbound { Ok(None) } else { Err(it) })?,
            };
            (proof, format!("to see what is missing, ask `why not {asked}.`"))
        };
        match proof {
            Some(proof) => self.give(Outcome::Proof(proof)),
            None if self.faults.is_some() => Ok(()),
            None => Err(Error::new(Code::NoProof, format!("`{asked}` does not hold, so it has no proof"))
                .at(self.place_of(asked), "does not hold")
                .with_help(hint)),
        }
    }

    pub(super) fn why_not(&mut self, atom: &Expr, place: &Place, job: &Job) -> Result<()> {
        let (goal, first) = self.first_fact(atom, place, job)?;
        let explainer = self.explainer(&goal, job);
        if let Some(fact) = first.map(|fact| explainer.fact_text(&fact)) {
            return Err(Error::new(Code::NoProof, format!("`{fact}` does hold"))
                .at(self.place_of(atom), "holds")
                .with_help(format!("to see its proof, ask `why {fact}.`")));
        }
        let state = &self.work.state;
        let values = state.catalog.pattern(atom, place, &self.parameter())?;
        if self.faults.is_some() {
            return Ok(());
        }
        let values = values.iter().map(|value| Some(state.dictionary().intern(value.as_ref()?))).collect();
        let report = explainer.why_not(Pattern { predicate: goal.predicate.clone(), values }, place)?;
        self.give(Outcome::WhyNot(report))
    }

    fn first_fact(&mut self, atom: &Expr, place: &Place, job: &Job) -> Result<(Goal, Option<Fact>)> {
        self.compile()?;
        let goal = self.work.state.catalog.goal(atom, place)?;
        self.warn_of_kinds(Some(&goal.instances))?;
        let state = &self.work.state;
        let facts = self.evaluate(&state.database, &goal.instances, place, job)?;
        let first = facts.sorted(&[], Some(1), state.dictionary(), job)?;
        let fact = || Fact { predicate: goal.predicate.clone(), row: first[..facts.arity()].into() };
        let fact = (!facts.is_empty()).then(fact);
        Ok((goal, fact))
    }

    fn explainer<'e>(&'e self, goal: &'e Goal, job: &'e Job) -> Explainer<'e> {
        Explainer { database: &self.work.state.database, inlined: goal.inlined.as_ref(), job }
    }
}
