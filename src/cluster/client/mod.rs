//! Has workers derive what the statements of this process need.

mod crew;
mod derive;
mod diagnose;
mod read;
mod session;

use super::net::Token;
use crate::engine::kernel::Course;
use crate::engine::{Database, Relation, Remote, Visit};
use crate::error::{Code, Result};
use crate::job::Job;
use crate::program::plain::{Predicate, Query};
use crate::value::Value;
use crew::Crew;
use derive::Derivation;
use parking_lot::Mutex;
use session::Session;
use std::fmt;

pub struct Cluster {
    addresses: Vec<String>,
    token: Token,
    most_threads: usize,
    /// `None` after a failure that may have left the workers in the middle of something.
    session: Mutex<Option<Session>>,
}

impl Cluster {
    pub fn new(addresses: Vec<String>, token: Token, most_threads: usize) -> Cluster {
        Cluster { addresses, token, most_threads, session: Mutex::new(None) }
    }

    /// Takes hold of the workers now, rather than when they are first needed.
    pub fn connect(&self, job: &Job) -> Result<()> {
        *self.session.lock() = Some(self.open(job)?);
        Ok(())
    }

    fn open(&self, job: &Job) -> Result<Session> {
        Ok(Session::new(Crew::gather(&self.addresses, &self.token, self.most_threads, job)?))
    }

    /// Derives a course, and lets `read` at its tables.
    fn derive<T>(
        &self,
        course: &Course,
        database: &Database,
        parameters: &[Value],
        job: &Job,
        read: impl FnOnce(&mut Derivation) -> Result<T>,
    ) -> Result<T> {
        let mut held = self.session.lock();
        let mut session = held.take().map_or_else(|| self.open(job), Ok)?;
        let mut derivation = Derivation { session: &mut session, database, parameters, job };
        let outcome = derivation.follow(course).and_then(|()| read(&mut derivation));
        if outcome.as_ref().err().is_none_or(|error| is_fault(error.code())) {
            session.tidy();
            *held = Some(session);
        }
        outcome
    }
}

impl fmt::Debug for Cluster {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.addresses.fmt(f)
    }
}

fn is_fault(code: Code) -> bool {
    matches!(code, Code::Fault | Code::WrongType)
}

impl Remote for Cluster {
    fn answer(
        &self,
        database: &Database,
        query: &Query,
        parameters: &[Value],
        job: &Job,
    ) -> Result<Relation> {
        let Query { answer, order, limit, .. } = query;
        let attempt = |course: &Course| {
            self.derive(course, database, parameters, job, |it| {
                it.gather(&answer.predicate, answer.arity, order, *limit)
            })
        };
        let course = Course::to_answer(query, database, true);
        attempt(&course).or_else(|error| {
            if !course.has_demand || !is_fault(error.code()) {
                return Err(error);
            }
            // As in one process, the way that demand is passed on must not be the cause of an error.
            let is_own_limit = |code| matches!(code, Code::OutOfMemory | Code::Endless);
            attempt(&Course::to_answer(query, database, false))
                .map_err(|other| if is_own_limit(other.code()) { error } else { other })
        })
    }

    fn relation(
        &self,
        database: &Database,
        predicate: &Predicate,
        arity: usize,
        job: &Job,
    ) -> Result<Relation> {
        self.derive(&Course::to_relation(predicate, database), database, &[], job, |it| {
            it.gather(predicate, arity, &[], None)
        })
    }

    fn count(&self, database: &Database, predicate: &Predicate, job: &Job) -> Result<usize> {
        self.derive(&Course::to_relation(predicate, database), database, &[], job, |it| {
            Ok(it.table(predicate).len.unwrap_or(0))
        })
    }

    fn read_sorted(
        &self,
        database: &Database,
        predicate: &Predicate,
        visit: &mut Visit,
        job: &Job,
    ) -> Result<()> {
        self.derive(&Course::to_relation(predicate, database), database, &[], job, |it| {
            it.read_sorted(predicate, visit)
        })
    }
}
