//! A body that is matched again and again, against the database and against relations of the search.

use crate::engine::demand::{self, Strategy};
use crate::engine::derive::{Fixpoint, Rules};
use crate::engine::run::Faults;
use crate::engine::scope::{Context, Relations, Scope};
use crate::engine::{Database, Relation, maintain};
use crate::error::{Code, Result};
use crate::job::Job;
use crate::program::plain::{Atom, Definition, Merge, Part, Predicate, Query, Role, Rule, Term};
use std::sync::Arc;
use std::time::Instant;

/// What every part of a search works with.
#[derive(Clone, Copy)]
pub struct Prover<'a> {
    pub database: &'a Database,
    pub job: &'a Job<'a>,
}

impl<'a> Prover<'a> {
    pub fn context(self) -> Context<'a> {
        Context {
            dictionary: self.database.dictionary(),
            job: self.job,
            parameters: &[],
            follows_change: true,
        }
    }
}

/// It serves one version of the database, whose derived relations it computes on demand. A match that faults
/// is just none: the body may lack the parts that guard against that.
pub struct Probe {
    query: Query,
    route: Option<Route>,
}

struct Route {
    /// In order. The last is the body's own.
    strata: Vec<Rules>,
    whole: Relations,
    demanded: Vec<Predicate>,
    generation: u64,
}

impl Probe {
    /// `body` has the variables of `like`, and perhaps more.
    pub fn new(like: &Rule, body: Vec<Part>, output: Vec<Term>) -> Probe {
        let predicate = Predicate { name: arcstr::literal!("probe"), role: Role::Query(0) };
        let mut variables = like.variables.clone();
        let end = body.iter().map(Part::variables_end).max().unwrap_or(0) as usize;
        variables.resize(variables.len().max(end), arcstr::literal!("_"));
        let (arity, head) = (output.len(), Atom { predicate: predicate.clone(), terms: output });
        let rule = Arc::new(Rule { head, body, variables, tier: 0, origin: Arc::clone(&like.origin) });
        let answer =
            Arc::new(Definition { predicate, arity, merge: Merge::Union, rules: vec![rule], types: vec![] });
        let (columns, parameters, helpers, order, limit) = Default::default();
        Probe { query: Query { columns, parameters, helpers, answer, order, limit }, route: None }
    }

    pub fn run(&mut self, given: &dyn Scope, prover: Prover) -> Result<Relation> {
        let generation = prover.database.cache.generation();
        let suits = |route: &Route| route.demanded.is_empty() || route.generation == generation;
        let route = self.route.take().filter(suits);
        match self.run_by(route, Strategy::UseWhatIsKept, given, prover) {
            // Demand can pass on values that the body would have ruled out.
            Err(error) if matches!(error.code(), Code::Fault | Code::WrongType) => {
                self.run_by(None, Strategy::Whole, given, prover)
            }
            outcome => outcome,
        }
    }

    fn run_by(
        &mut self,
        route: Option<Route>,
        strategy: Strategy,
        given: &dyn Scope,
        prover: Prover,
    ) -> Result<Relation> {
        let route = route.map_or_else(|| Route::new(&self.query, strategy, prover), Ok)?;
        self.route.insert(route).run(given, prover)
    }
}

impl Route {
    fn new(query: &Query, strategy: Strategy, Prover { database, job }: Prover) -> Result<Route> {
        let rewritten = demand::rewrite(query, database, strategy);
        let strata: Vec<Rules> = rewritten.strata.iter().map(Rules::new).collect();
        let mut whole = Relations::new();
        for input in strata.iter().flat_map(|rules| &rules.inputs) {
            whole.extend(database.facts(input, job)?.map(|facts| (input.clone(), facts)));
        }
        Ok(Route { strata, whole, demanded: rewritten.demanded, generation: database.cache.generation() })
    }

    fn run(&self, given: &dyn Scope, prover: Prover) -> Result<Relation> {
        let (copies, own) = self.strata.split_at(self.strata.len() - 1);
        let (own, scope) = (&own[0], Either(&self.whole, given));
        let copied = if copies.is_empty() { Relations::new() } else { self.derive(copies, &scope, prover)? };
        let join = &own.bases[0][0];
        Ok(own.facts(0, join.run(&Either(&copied, &scope), None, prover.context(), &mut Faults::default())?))
    }

    fn derive(&self, copies: &[Rules], scope: &dyn Scope, prover: Prover) -> Result<Relations> {
        let (started, inputs) = (Instant::now(), copies.iter().flat_map(|rules| &rules.inputs));
        let mut relations = inputs.filter_map(|it| Some((it.clone(), scope.get(it)?.clone()))).collect();
        for rules in copies {
            relations = maintain::derive(Fixpoint::new(rules, relations, prover.context()))?.scope;
        }
        prover.database.note_demand(&self.demanded, started.elapsed(), prover.job)?;
        Ok(relations)
    }
}

struct Either<'a>(&'a Relations, &'a dyn Scope);

impl Scope for Either<'_> {
    fn get(&self, predicate: &Predicate) -> Option<&Relation> {
        self.0.get(predicate).or_else(|| self.1.get(predicate))
    }
}
