//! What the engine lends to a [`Remote`](super::Remote), so that both rewrite, compute and complain alike.

pub use super::derive::diagnose::{cause, fault_error, require_fit};
pub use super::derive::{Rules, ever_better, guarded_body, too_deep};
pub use super::run::Tally;
pub use super::scope::{Context, atom};
pub use super::trie::sort_rows;

use super::demand::{self, Strategy};
use super::derive::{Fixpoint, Join};
use super::run::Faults;
use super::scope::{Relations, SEED, With};
use super::{Database, Relation, maintain, normal};
use crate::error::{Place, Result};
use crate::program::plain::{Atom, Origin, Part, Predicate, Query, Role, Rule, Term, Var};
use crate::value::Id;
use hashbrown::HashSet;
use std::sync::Arc;

/// All the strata that something needs, in the order in which the engine would derive them.
#[derive(Default)]
pub struct Course {
    pub strata: Vec<Rules>,
    /// Whether some of them are parts of relations, so that a fault must be confirmed by the whole.
    pub has_demand: bool,
    listed: HashSet<Predicate>,
}

impl Course {
    pub fn to_relation(predicate: &Predicate, database: &Database) -> Course {
        let mut course = Course::default();
        course.add(predicate, database);
        course
    }

    pub fn to_answer(query: &Query, database: &Database, on_demand: bool) -> Course {
        let strategy = if on_demand { Strategy::DemandAfresh } else { Strategy::Whole };
        let rewritten = demand::rewrite(query, database, strategy);
        let own: Vec<Rules> = rewritten.strata.iter().map(Rules::new).collect();
        let mut inputs: Vec<&Predicate> = own.iter().flat_map(|rules| &rules.inputs).collect();
        inputs.sort_unstable();
        let mut course = Course { has_demand: !rewritten.demanded.is_empty(), ..Course::default() };
        inputs.into_iter().for_each(|input| course.add(input, database));
        course.strata.extend(own);
        course
    }

    fn add(&mut self, predicate: &Predicate, database: &Database) {
        // Each stratum is visited twice: to ask for its inputs, and then to be listed.
        let mut wanted = vec![(predicate.clone(), None::<Rules>)];
        while let Some((predicate, rules)) = wanted.pop() {
            let Some(stratum) = database.program().stratum_of(&predicate) else { continue };
            match rules {
                _ if self.listed.contains(&predicate) => {}
                Some(rules) => {
                    self.listed.extend(stratum.definitions.iter().map(|it| it.predicate.clone()));
                    self.strata.push(rules);
                }
                None => {
                    let rules = Rules::new(&normal::stratum(stratum, &database.has_stated(stratum)));
                    let inputs = rules.inputs.clone();
                    wanted.push((predicate, Some(rules)));
                    wanted.extend(inputs.into_iter().map(|input| (input, None)));
                }
            }
        }
    }
}

/// Whether a relation lasts only as long as one query.
pub fn is_transient(predicate: &Predicate) -> bool {
    demand::is_own(predicate)
}

/// The facts of a relation that has no rules.
pub fn stated<'a>(predicate: &Predicate, database: &'a Database) -> Option<&'a Relation> {
    let role = if predicate.role == Role::Stated { Role::Named } else { predicate.role };
    database.stated(&Predicate { role, ..predicate.clone() })
}

/// Derives the first strata of a course in this process, for the sake of their error.
pub fn rehearse(strata: &[Rules], database: &Database, context: Context) -> Result<()> {
    let mut relations = Relations::new();
    for rules in strata {
        for input in &rules.inputs {
            if let Some(facts) = stated(input, database) {
                relations.entry(input.clone()).or_insert_with(|| facts.clone());
            }
        }
        relations = maintain::derive(Fixpoint::new(rules, relations, context))?.scope;
    }
    Ok(())
}

/// A part that reads no relation, ready to run on rows of bindings.
pub struct Computation {
    columns: Vec<Var>,
    join: Join,
}

impl Computation {
    pub fn new(columns: Vec<Var>, part: Part, output: &[Var]) -> Computation {
        let terms = |vars: &[Var]| vars.iter().copied().map(Term::Var).collect::<Vec<_>>();
        let body = vec![atom(&SEED, terms(&columns)), part];
        let head = Atom { predicate: SEED, terms: terms(output) };
        let rule = Rule::new(head, body.clone(), &Arc::new(Origin::new(None, &Place::nowhere())));
        Computation { join: Join::new(&Arc::new(rule), body, terms(output)), columns }
    }

    /// What the part gives. `on_fault` gets each of the rows for which it faults.
    pub fn run(&self, rows: &[Id], on_fault: &mut dyn FnMut(&[Id]), context: Context) -> Result<Relation> {
        let seed = Relation::from_rows(self.columns.len(), vec![rows.to_vec()], context.job)?;
        let mut faults = Faults::default();
        let found = self.join.run(&With(&Relations::new(), &SEED, &seed), None, context, &mut faults)?;
        for suspect in faults.into_suspects() {
            let place = |var| self.columns.iter().position(|column| column == var);
            let places: Vec<usize> = suspect.site.vars.iter().filter_map(place).collect();
            let faulty: HashSet<&[Id]> = suspect.rows.chunks(places.len().max(1)).collect();
            let is_faulty = |row: &&[Id]| {
                places.is_empty()
                    || faulty.contains(&places.iter().map(|&at| row[at]).collect::<Vec<_>>()[..])
            };
            rows.chunks(self.columns.len().max(1)).filter(is_faulty).for_each(&mut *on_fault);
        }
        Ok(Relation::in_natural_order(self.join.arity(), found))
    }
}
