//! A query that keeps its plans from one asking to the next.

use super::cache::Cache;
use super::demand::{self, Strategy};
use super::derive::{Fixpoint, Rules};
use super::lookup::{FewRows, Lookup};
use super::run::Faults;
use super::scope::{Context, Relations, Scope};
use super::{Database, Relation, maintain};
use crate::error::{Code, Error, Result};
use crate::job::Job;
use crate::program::plain::{Predicate, Program, Query};
use crate::value::{Id, Value};
use arc_swap::ArcSwapOption;
use smallvec::SmallVec;
use std::sync::{Arc, Weak};
use std::time::Instant;

/// With fewer facts than this in it, the cache cannot be why memory ran out.
const SIZEABLE_CACHE: usize = 1 << 20;

pub struct Prepared {
    query: Query,
    lookup: Option<Lookup>,
    route: ArcSwapOption<Route>,
}

/// How the query is answered, and the circumstances that this was chosen for.
struct Route {
    /// In order. The last is the answer's.
    strata: Vec<Rules>,
    /// The relations that it reads whole.
    whole: Vec<Predicate>,
    /// Those that it computes a part of.
    demanded: Vec<Predicate>,
    /// The relations with rules that had no stated facts, and that it counts on having none.
    unstated: Vec<Predicate>,
    program: Program,
    /// Plans hold ids, which mean nothing to a database with another cache, as that has another dictionary.
    cache: Weak<Cache>,
    generation: u64,
}

impl Prepared {
    pub fn new(query: Query) -> Prepared {
        Prepared { lookup: Lookup::of(&query), query, route: ArcSwapOption::empty() }
    }

    pub fn query(&self) -> &Query {
        &self.query
    }

    /// The answer, sorted, if it can be read off an index at once.
    #[inline]
    pub fn look_up(&self, database: &Database, parameters: &[Value]) -> Option<FewRows> {
        self.lookup.as_ref()?.answer(database, parameters)
    }

    pub fn answer(&self, database: &Database, parameters: &[Value], job: &Job) -> Result<Relation> {
        let dictionary = database.dictionary();
        let parameters: SmallVec<[Id; 4]> = parameters.iter().map(|value| dictionary.intern(value)).collect();
        let context = Context { parameters: &parameters, ..Context::new(dictionary, job) };
        let cached = self.route.load();
        let attempt = |route: &Route| route.run(database, context);
        let outcome = match cached.as_ref().filter(|route| route.suits(database)) {
            Some(route) => attempt(route),
            None => {
                let route = Arc::new(Route::new(&self.query, database, Strategy::UseWhatIsKept));
                self.route.store(Some(Arc::clone(&route)));
                attempt(&route)
            }
        };
        outcome.or_else(|error| self.recover(error, database, context))
    }

    /// Neither what is kept nor the way that demand is passed on may be the cause of an error.
    #[cold]
    fn recover(&self, mut error: Error, database: &Database, context: Context) -> Result<Relation> {
        let is_fault = |code| matches!(code, Code::Fault | Code::WrongType);
        let was_crowded = error.code() == Code::OutOfMemory && database.cache.size() >= SIZEABLE_CACHE;
        if error.code() == Code::OutOfMemory {
            database.cache.clear();
            database.settled.store(Arc::default());
        } else if error.code().is_interruption() {
            return Err(error);
        }
        let route = Route::new(&self.query, database, Strategy::DemandAfresh);
        let first_demanded = self.route.load().as_ref().map(|first| first.demanded.clone());
        if was_crowded || first_demanded.as_ref() != Some(&route.demanded) {
            error = match route.run(database, context) {
                Ok(answer) => return Ok(answer),
                Err(error) => error,
            };
        }
        if route.demanded.is_empty() || !is_fault(error.code()) {
            return Err(error);
        }
        let whole = Route::new(&self.query, database, Strategy::Whole).run(database, context);
        whole.map_err(
            |other| if other.code().is_interruption() || is_fault(other.code()) { other } else { error },
        )
    }
}

impl Route {
    fn new(query: &Query, database: &Database, strategy: Strategy) -> Route {
        let generation = database.cache.generation();
        let demand::Rewritten { strata, demanded, unstated } = demand::rewrite(query, database, strategy);
        let strata: Vec<Rules> = strata.iter().map(Rules::new).collect();
        let inputs = strata.iter().flat_map(|rules| &rules.inputs);
        let mut whole: Vec<Predicate> = inputs.filter(|input| !demand::is_own(input)).cloned().collect();
        whole.sort_unstable();
        whole.dedup();
        Route {
            strata,
            whole,
            demanded,
            unstated,
            program: database.program().clone(),
            cache: Arc::downgrade(&database.cache),
            generation,
        }
    }

    #[inline]
    fn suits(&self, database: &Database) -> bool {
        self.program.is_same(database.program())
            && self.cache.as_ptr() == Arc::as_ptr(&database.cache)
            && self.generation == database.cache.generation()
            && self.unstated.iter().all(|predicate| database.stated(predicate).is_none())
    }

    fn run(&self, database: &Database, context: Context) -> Result<Relation> {
        if let Some(answer) = self.run_one_join(database, context)? {
            return Ok(answer);
        }
        let mut relations = Relations::new();
        for input in &self.whole {
            relations.extend(database.facts(input, context.job)?.map(|facts| (input.clone(), facts)));
        }
        let (started, mut answer) = (Instant::now(), Relation::empty(0));
        context.job.monitor().begin("answering the query".into());
        for rules in &self.strata {
            let fixpoint = maintain::derive(Fixpoint::new(rules, relations, context))?;
            answer = fixpoint.relation(0).clone();
            relations = fixpoint.scope;
        }
        database.note_demand(&self.demanded, started.elapsed(), context.job)?;
        Ok(answer)
    }

    /// Answers a single join over settled relations with no set-up at all, unless it meets a fault.
    #[inline]
    fn run_one_join(&self, database: &Database, context: Context) -> Result<Option<Relation>> {
        let [rules] = self.strata.as_slice() else { return Ok(None) };
        let [join] = rules.bases[0].as_slice() else { return Ok(None) };
        let settled = database.settled.load();
        let mut scope = Few(SmallVec::new());
        for input in &self.whole {
            match settled.get(input) {
                Some(facts) => scope.0.push((input, facts)),
                None if database.program().stratum_of(input).is_some() => return Ok(None),
                None => scope.0.extend(database.known(&settled, input).map(|facts| (input, facts))),
            }
        }
        let mut faults = Faults::default();
        let rows = join.run(&scope, None, context, &mut faults)?;
        Ok(faults.is_empty().then(|| rules.facts(0, rows)))
    }
}

struct Few<'a>(SmallVec<[(&'a Predicate, &'a Relation); 4]>);

impl Scope for Few<'_> {
    fn get(&self, predicate: &Predicate) -> Option<&Relation> {
        self.0.iter().find(|(known, _)| *known == predicate).map(|&(_, relation)| relation)
    }
}
