//! Finds a fact that holds together with its denial.
//!
//! Where a backward step gives one of the two, the main direction of the same law ends in a contradiction
//! too. So backward steps can be left out here, and with them the products of their open variables.

use super::{Explainer, Knowledge};
use crate::engine::proof::Fact;
use crate::error::{Code, Error, Place, Result};
use crate::program::plain::{
    Atom, Definition, Merge, Origin, Part, Predicate, Query, Role, Rule, Term, Title, Var, name,
};
use crate::value::{Brief, Dictionary, Id};
use arcstr::ArcStr;
use std::sync::Arc;

/// How many lines of each proof a refusal shows.
const MAX_LINES: usize = 40;

impl Knowledge<'_> {
    /// The least such fact of `relation`.
    pub fn contradicted(self, relation: &ArcStr) -> Result<Option<Fact>> {
        let Some(arity) = self.catalog.schema(relation).map(|schema| schema.arity) else { return Ok(None) };
        let [mut tested, mut listed] = name::both(relation).map(|name| self.sources(&name, arity));
        if tested.is_empty() || listed.is_empty() {
            return Ok(None);
        }
        if !listed.iter().all(|rule| Rule::can_run(rule.premises(), &rule.head)) {
            std::mem::swap(&mut tested, &mut listed);
        }
        listed.retain(|rule| Rule::can_run(&rule.body, &rule.head));
        let listed = Definition::of_query(1, arity, listed);
        let test = |rule: Rule| {
            let opposite = Atom { predicate: listed.predicate.clone(), terms: rule.head.terms.clone() };
            Rule { body: [&[Part::Atom(opposite)], rule.premises()].concat(), ..rule }
        };
        let answer = Definition::of_query(0, arity, tested.into_iter().map(test).collect());
        let both = self.database.answer(&Query::new(vec![listed], answer), &[], self.job)?;
        let first = both.sorted(&[], Some(1), self.database.dictionary(), self.job)?;
        Ok((!both.is_empty())
            .then(|| Fact { predicate: Predicate::named(relation), row: first[..arity].into() }))
    }

    /// Rules that give a relation's facts, other than by a backward step.
    fn sources(self, name: &ArcStr, arity: usize) -> Vec<Rule> {
        let predicate = Predicate::named(name);
        let reading = |role| {
            let terms = (0..arity as u32).map(|at| Term::Var(Var(at))).collect();
            let atom = Atom { predicate: Predicate { role, ..predicate.clone() }, terms };
            Rule::new(atom.clone(), vec![Part::Atom(atom)], &Arc::new(Origin::new(None, &Place::nowhere())))
        };
        let is_inlined = self.database.program().definition(&predicate).is_none();
        let is_opened = |definition: &&Definition| {
            let has_laws = definition.rules.iter().any(|rule| rule.origin.direction.is_some());
            definition.merge == Merge::Union && (has_laws || is_inlined)
        };
        let Some(definition) = self.catalog.definition(name).filter(is_opened) else {
            return vec![reading(Role::Named)];
        };
        let rules =
            definition.rules.iter().filter(|rule| !rule.origin.is_backward()).map(|rule| Rule::clone(rule));
        self.database.stated(&predicate).map(|_| reading(Role::Stated)).into_iter().chain(rules).collect()
    }

    /// The refusal, with both proofs.
    pub fn contradiction(self, fact: Fact) -> Result<Error> {
        let (mut facts, mut proofs, mut places) = (Vec::new(), String::new(), Vec::new());
        for name in name::both(&fact.predicate.name) {
            let inlined = self.catalog.definition(&name).cloned().map(Arc::new);
            let explainer = Explainer { database: self.database, inlined: inlined.as_ref(), job: self.job };
            let fact = Fact { predicate: Predicate::named(name), row: fact.row.clone() };
            let text = explainer.fact_text(&fact);
            // A fact that was tested on its own may lie outside the columns that a step ranges over.
            match explainer.why(fact) {
                Ok(proof) => {
                    places.extend(
                        proof.steps.last().and_then(|step| step.place.clone()).map(|at| (at, text.clone())),
                    );
                    let tree = proof.to_string();
                    let mut lines = tree.lines();
                    proofs.extend(lines.by_ref().take(MAX_LINES).flat_map(|line| ["\n", line]));
                    proofs.extend(lines.next().map(|_| "\n…"));
                }
                Err(error) if error.code() == Code::NoProof => {}
                Err(error) => return Err(error),
            }
            facts.push(text);
        }
        let message = format!("a contradiction: both `{}` would hold", facts.join("` and `"));
        let help = format!("nothing was committed: take away something that one of these rests on\n{proofs}");
        let at = |error: Error, (place, fact)| error.at(place, format!("gives `{fact}`"));
        Ok(places.into_iter().fold(Error::new(Code::Contradiction, message).with_help(help), at))
    }
}

pub fn in_two_cells(cut: &str, object: Id, cells: [Id; 2], dictionary: &Dictionary) -> Error {
    let [object, one, other] =
        [object, cells[0], cells[1]].map(|id| Brief(&dictionary.value(id)).to_string());
    Error::new(
        Code::BadRough,
        format!("the cut `{}` puts {object} in two cells, {one} and {other}", Title(cut)),
    )
    .with_help("a cut puts each object in just one cell: take it out of the other")
}
