//! `abduce`: the smallest sets of facts that would make a goal hold.
//!
//! Sets are tried in order of size, each on a scratch copy of the database. One that fails tells what is in the
//! way, and grows only by the facts that could change that ([`leads`]).

mod influence;
mod leads;

use super::Knowledge;
use super::cases::{Seeds, Theory};
use super::truth::asking;
use crate::engine::proof::{Binding, Fact};
use crate::engine::{Database, Relation};
use crate::error::{Code, Error, Result};
use crate::job::Job;
use crate::program::plain::{Predicate, Rule, name};
use crate::value::Id;
use arcstr::ArcStr;
use indexmap::IndexSet;
use influence::Influence;
use leads::Leads;
use std::collections::BTreeSet;

const MAX_TRIALS: usize = 50_000;

pub struct Abduction<'a> {
    pub knowledge: Knowledge<'a>,
    /// It has a fact if the goal holds.
    pub goal: Predicate,
    /// The relations whose facts may be supposed.
    pub causes: Vec<ArcStr>,
}

/// What a set of facts must not bring about.
struct Bounds<'a> {
    constraints: Vec<&'a Rule>,
    contestable: Vec<ArcStr>,
}

impl Abduction<'_> {
    /// Each set is sorted, as source.
    pub fn explanations(&self) -> Result<Vec<Vec<String>>> {
        let Knowledge { catalog, database, job } = self.knowledge;
        let constraints = catalog.constraints(self.causes.iter(), [].into_iter())?;
        let constraints = constraints.iter().flat_map(|constraint| self.rules(&constraint.matches)).collect();
        let bounds = Bounds { constraints, contestable: catalog.contestable(self.causes.iter()) };
        let contested = bounds.contestable.iter().flat_map(|it| name::both(it)).map(Predicate::named);
        let roots = bounds.constraints.iter().map(|rule| rule.head.predicate.clone()).chain(contested);
        let influence = Influence::new(database.program(), &self.causes, roots.chain([self.goal.clone()]));

        let (mut facts, mut found) = (IndexSet::<Fact>::new(), Vec::<BTreeSet<usize>>::new());
        let (mut sets, mut trials) = (BTreeSet::from([BTreeSet::new()]), 0);
        while !sets.is_empty() {
            for set in std::mem::take(&mut sets) {
                if found.iter().any(|smaller| smaller.is_subset(&set)) {
                    continue;
                }
                trials += 1;
                if trials + sets.len() > MAX_TRIALS {
                    return Err(too_many());
                }
                job.monitor().begin(format!("trying explanations of size {}", set.len()));
                let supposed: Vec<&Fact> = set.iter().map(|&at| &facts[at]).collect();
                let database = self.supposing(&supposed)?;
                let knowledge = Knowledge { database: &database, ..self.knowledge };
                let mut leads = Leads::new(knowledge, &influence);
                if !self.is_hindered(knowledge, &bounds, &mut leads)? {
                    found.extend(has_a_case(knowledge, &supposed)?.then_some(set));
                    continue;
                }
                for fact in leads.follow()? {
                    sets.insert(set.iter().copied().chain([facts.insert_full(fact).0]).collect());
                }
            }
        }
        let text = |&at: &usize| facts[at].text(database.dictionary());
        let mut found: Vec<Vec<String>> = found.iter().map(|set| set.iter().map(text).collect()).collect();
        found.iter_mut().for_each(|set| set.sort_unstable());
        found.sort_unstable_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
        Ok(found)
    }

    fn rules(&self, predicate: &Predicate) -> impl Iterator<Item = &Rule> + use<'_> {
        let definition = self.knowledge.database.program().definition(predicate);
        definition.into_iter().flat_map(|definition| &definition.rules).map(|rule| &**rule)
    }

    fn supposing(&self, facts: &[&Fact]) -> Result<Database> {
        let (mut database, job) = (self.knowledge.database.clone(), self.knowledge.job);
        for fact in facts {
            let mut stated =
                database.stated(&fact.predicate).cloned().unwrap_or_else(|| Relation::empty(fact.row.len()));
            stated.insert_all(&alone(fact, job)?, job)?;
            database.set_stated(fact.predicate.clone(), stated);
        }
        Ok(database)
    }

    /// Whether a constraint is broken, a contradiction holds or the goal does not. `leads` learn of the first.
    fn is_hindered(&self, knowledge: Knowledge, bounds: &Bounds, leads: &mut Leads) -> Result<bool> {
        let Knowledge { database, job, .. } = knowledge;
        for rule in &bounds.constraints {
            if !database.relation(&rule.head.predicate, rule.head.terms.len(), job)?.is_empty() {
                let broken = self.rules(&rule.head.predicate);
                broken
                    .into_iter()
                    .try_for_each(|rule| leads.lose_match(rule, &rule.body, &Binding::default()))?;
                return Ok(true);
            }
        }
        for relation in &bounds.contestable {
            if let Some(fact) = knowledge.contradicted(relation)? {
                for name in name::both(relation) {
                    leads.lose_fact(Fact { predicate: Predicate::named(name), row: fact.row.clone() });
                }
                return Ok(true);
            }
        }
        for rule in self.rules(&self.goal) {
            if !database.answer(&asking(rule, Vec::new(), rule.body.clone()), &[], job)?.is_empty() {
                return Ok(false);
            }
        }
        self.rules(&self.goal).try_for_each(|rule| leads.gain_match(rule, &rule.body, Binding::default()))?;
        Ok(true)
    }
}

/// Whether the laws leave some case, now that these facts are stated.
fn has_a_case(knowledge: Knowledge, supposed: &[&Fact]) -> Result<bool> {
    let relations: Vec<ArcStr> =
        supposed.iter().map(|fact| name::positive(&fact.predicate.name).into()).collect();
    let theory = Theory::new(knowledge, &[]).connected(&relations);
    let mut seeds = Seeds { is_local: theory.is_local(), ..Seeds::default() };
    for (fact, relation) in supposed.iter().zip(relations) {
        let atoms = seeds.atoms.entry(relation).or_insert_with(|| Relation::empty(fact.row.len()));
        atoms.insert_all(&alone(fact, knowledge.job)?, knowledge.job)?;
    }
    match knowledge.require_cases(&theory, &seeds) {
        Err(error) if error.code() == Code::Contradiction => Ok(false),
        outcome => outcome.map(|()| true),
    }
}

fn alone(fact: &Fact, job: &Job) -> Result<Relation> {
    let row = if fact.row.is_empty() { vec![Id::NULL] } else { fact.row.to_vec() };
    Relation::from_rows(fact.row.len(), vec![row], job)
}

fn too_many() -> Error {
    Error::new(
        Code::TooManyCases,
        format!("more than {MAX_TRIALS} possible explanations would have to be tried"),
    )
    .with_help("name fewer relations after `from`, or rule some facts out by constraints")
}
