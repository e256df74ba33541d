//! Explains a formula that only the cases show to be true.

use super::cases::{Cases, Reason, Theory, signed};
use super::truth::Question;
use super::wording::label;
use super::{Condition, ConditionKind, Explainer, Knowledge, Proof, Step};
use crate::engine::proof::Fact;
use crate::error::Result;
use crate::program::Proposition;
use crate::value::Id;
use indexmap::IndexMap;

impl Knowledge<'_> {
    /// `proposition` is true, and is written as `text`. The proof has the facts and the instances of laws that
    /// together leave no case in which it is false.
    pub fn why_true(self, proposition: &Proposition, text: String) -> Result<Proof> {
        let question = Question::new(self, proposition, vec![Id::NULL])?;
        let (chained, asked) = (question.chain()?, question.relations());
        let is_settled = question.value(&chained, Id::NULL).is_some();
        let theory = if is_settled {
            Theory { disjunctions: Vec::new() }
        } else {
            Theory::new(self, &asked).connected(&asked)
        };
        let grounded = question.ground(&theory)?;
        let ground = &grounded.ground;
        let mut cases = Cases::traced(ground, self.job)?;
        let claim = question.claim(&grounded, &chained, Id::NULL, &mut cases);

        let (mut steps, mut from) = (IndexMap::<String, Step>::new(), Vec::new());
        let mut add = |step: Step| {
            let entry = steps.entry(step.fact.clone());
            let at = entry.index();
            entry.or_insert(step);
            at
        };
        for (reason, literals) in cases.refutation(!claim)?.into_iter().map(|at| &ground.clauses[at]) {
            let Reason::Instance(rule) = &ground.reasons[*reason] else {
                let (atom, holds) = (&ground.atoms[literals[0].0 as usize], literals[0].1);
                let fact = Fact { predicate: signed(&atom.predicate.name, holds), row: atom.row.clone() };
                let mut moved: Vec<usize> = Vec::new();
                for step in
                    (Explainer { database: self.database, inlined: None, job: self.job }).why(fact)?.steps
                {
                    moved.push(add(Step { from: step.from.iter().map(|&at| moved[at]).collect(), ..step }));
                }
                from.extend(moved.pop());
                continue;
            };
            let by = if rule.origin.direction.is_some() { "law" } else { "rule" };
            let (rule, place) = (rule.origin.label.as_ref().map(label), Some(rule.origin.place.clone()));
            from.push(add(Step { rule, place, ..step(ground.text(literals), by) }));
        }
        let closed = proposition.leaves.iter().enumerate().filter(|(_, leaf)| leaf.open.is_none());
        let given = closed.map(|(at, leaf)| match question.leaf_value(&chained, at, Id::NULL) {
            Some(true) => Condition::new(ConditionKind::Comparison, leaf.text.clone()),
            _ => Condition::new(ConditionKind::Absence, format!("not {}", leaf.text)),
        });
        let last = Step { from, given: given.collect(), ..step(text, "cases") };
        Ok(Proof { steps: steps.into_values().chain([last]).collect() })
    }
}

fn step(fact: String, by: &'static str) -> Step {
    Step { fact, by, rule: None, place: None, using: Vec::new(), from: Vec::new(), given: Vec::new() }
}
