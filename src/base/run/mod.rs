//! Runs statements, in order, on a private copy of the state.

mod change;
mod common;
mod entry;
mod explain;
mod export;
mod faults;
mod import;
mod learn;
mod load;
mod owner;
mod question;
mod reasoning;
#[cfg(feature = "cluster")]
mod remote;
mod watch;

pub use entry::{Entry, read_bytes, read_source, read_text};
pub use export::Overwritten;
pub use faults::check;
#[cfg(feature = "cli")]
pub use load::LIBRARIES;
pub use question::{bind, unset, verify};
pub use watch::Watches;

use super::kb::Context;
use super::outcome::{Change, Listener, Outcome};
use super::paths::Reach;
use super::state::State;
use crate::error::{Code, Error, Place, Result, Source};
use crate::job::Job;
use crate::program;
use crate::syntax::ast::{Expr, Setting, Statement, StatementKind};
use crate::value::Value;
use arcstr::ArcStr;
use load::Frame;
use std::{collections::BTreeSet, sync::Arc};

/// A state that is being changed, and the states at its open `begin`s.
#[derive(Clone)]
pub struct Work {
    pub state: State,
    pub savepoints: Vec<(State, Place)>,
    pub watches: Watches,
}

impl Work {
    pub fn new(state: State) -> Work {
        Work { state, savepoints: Vec::new(), watches: Watches::default() }
    }

    /// What came before the first open `begin`, and so is final.
    pub fn lasting(&mut self) -> &mut State {
        self.savepoints.first_mut().map_or(&mut self.state, |(state, _)| state)
    }

    /// Fails if more than `depth` are open.
    pub fn require_closed(&self, depth: usize) -> Result<()> {
        let Some((_, place)) = self.savepoints.get(depth..).and_then(<[_]>::last) else { return Ok(()) };
        Err(Error::new(Code::Transaction, "`begin` has no `commit` or `rollback`")
            .at(place.clone(), "still open at the end")
            .with_help("add `commit.` to keep the changes, or `rollback.` to forget them"))
    }

    /// The result holds the new work, and undoes the exports unless it is told to keep them.
    pub fn run(
        self,
        entry: &Entry,
        context: &Context,
        listener: &mut dyn Listener,
    ) -> Result<(Work, Overwritten)> {
        let mut runner = Runner::new(self, entry, context, listener);
        runner.enter(entry)?;
        Ok((runner.work, runner.overwritten))
    }
}

struct Runner<'a> {
    work: Work,
    context: &'a Context,
    listener: &'a mut dyn Listener,
    parameters: &'a [(String, Value)],
    reach: Reach<'a>,
    /// The text whose statements are running.
    frame: Frame,
    /// The texts that have included it, the outermost first.
    callers: Vec<Frame>,
    facts: change::Batch,
    /// The rules whose kinds are still to be looked at.
    unexamined: Vec<ArcStr>,
    /// The relations whose `else` rules a reload has not yet put in their old places.
    displaced: BTreeSet<ArcStr>,
    overwritten: Overwritten,
    /// Set if statements are only checked.
    faults: Option<faults::Faults>,
}

impl<'a> Runner<'a> {
    fn new(work: Work, entry: &'a Entry, context: &'a Context, listener: &'a mut dyn Listener) -> Self {
        Runner {
            work,
            context,
            listener,
            parameters: &entry.parameters,
            reach: context.reach(entry.attached.as_deref()),
            frame: Frame::outermost(entry),
            callers: Vec::new(),
            facts: change::Batch::default(),
            unexamined: Vec::new(),
            displaced: BTreeSet::new(),
            overwritten: Overwritten::default(),
            faults: None,
        }
    }

    /// Runs all statements of the current frame.
    fn statements(&mut self, statements: &mut dyn Iterator<Item = Result<Statement>>) -> Result<()> {
        let source = Arc::clone(&self.frame.source);
        // A run of facts counts as one statement.
        let mut job = self.context.job();
        for statement in statements {
            let statement = statement?;
            let done = match &statement.kind {
                StatementKind::Fact(fact) => self.warn_of(&statement).and_then(|()| self.fact(fact, &job)),
                _ => {
                    self.state_facts(&job)?;
                    let done =
                        self.statement(&statement, &Place::new(&source, statement.span), &self.context.job());
                    job = self.context.job();
                    done
                }
            };
            done.or_else(|error| self.fault(error.or_at(&Place::new(&source, statement.span), "")))?;
        }
        self.state_facts(&job)
    }

    fn statement(&mut self, statement: &Statement, place: &Place, job: &Job) -> Result<()> {
        use StatementKind::*;
        job.check()?;
        if let (Some(origin), Rule(_) | Constraint { .. } | Law { .. } | Rough(_)) =
            (self.frame.origin.take(), &statement.kind)
        {
            return self.clause_at(&origin, place, job);
        }
        #[cfg(feature = "cluster")]
        if self.work.state.database.remote.is_some() {
            remote::admit(&statement.kind, place)?;
        }
        job.monitor().begin(format!("running {place}"));
        self.warn_of(statement)?;
        if let (Some(faults), Insert { .. } | Retract { .. }) = (&mut self.faults, &statement.kind) {
            faults.skipped_change = true;
        }
        match &statement.kind {
            kind if !self.listener.wants_results() && entry::asks(kind) && !matches!(kind, Export { .. }) => {
                Ok(())
            }
            Align(align) if align.result.is_none() && !self.listener.wants_results() => Ok(()),
            Align(align) => self.align(align, place, job),
            Query(query) => self.query(query, place, job),
            Why(atom) => self.why(atom, place, job),
            WhyNot(atom) => self.why_not(atom, place, job),
            Watch(body) => self.watch(body, place, job),
            Unwatch(number) => self.unwatch(number.as_ref()),
            Show(relation) => self.show(relation.as_ref(), job),
            Fact(fact) => self.fact(fact, job),
            Rule(rule) => self.add_clause(|catalog| catalog.add_rule(rule, place)),
            Constraint { label, body } => {
                self.add_clause(|catalog| catalog.add_constraint(label.as_ref(), body, place))
            }
            Declare { relation, columns } => self.declare(relation, columns, place, job),
            Import(import) => self.import(import, place, job),
            Export { relation, path, options } => self.export(relation, path, options, job),
            IncludeFile(path) => self.include_files(path, job),
            IncludeLibrary(name) => self.include_library(name, job),
            Insert { atom, condition } => self.insert(atom, condition.as_deref(), place, job),
            Retract { atom, condition } => self.retract(atom, condition.as_deref(), place, job),
            RetractRule(label) => self.retract_rule(label),
            DropRelation(relation) => self.drop_relation(relation, place, job),
            DropSource(path) => self.drop_source(path, job),
            Begin => self.begin(place),
            Commit => self.commit(place, job),
            Rollback => self.rollback(place),
            Law { label, formula } => {
                self.add_clause(|catalog| catalog.add_law(label.as_ref(), formula, place))
            }
            Rough(rough) => self.add_clause(|catalog| catalog.add_rough(rough, place)),
            Owner { owner, options } => self.owner(owner, options),
            Learn(learn) => self.learn(learn, place, job),
            Apply { model, table, result } => self.apply([model, table, result], place, job),
            Test { model, table, options } => self.test(model, table.as_ref(), options, job),
            Revise { model, options } => self.revise(model, options, job),
            Consult(consult) => self.consult(consult, place, job),
            Truth { formula, cut: None } => self.truth(formula, place, job),
            Truth { formula, cut: Some(cut) } => self.truth_over(formula, cut, place, job),
            Abduce { goal, from } => self.abduce(goal, from, place, job),
        }
    }

    fn begin(&mut self, place: &Place) -> Result<()> {
        self.restore_places();
        self.work.savepoints.push((self.work.state.clone(), place.clone()));
        self.confirm(|| Change::Begun)
    }

    fn commit(&mut self, place: &Place, job: &Job) -> Result<()> {
        self.close("commit", place)?;
        self.compile()?;
        if self.faults.is_none() {
            self.work
                .state
                .check_constraints(job)
                .map_err(|error| error.at(place.clone(), "at this commit"))?;
        }
        self.confirm(|| Change::Committed)?;
        let Work { state, savepoints, watches } = &mut self.work;
        if savepoints.is_empty() { watches.report(state, self.context, self.listener) } else { Ok(()) }
    }

    fn rollback(&mut self, place: &Place) -> Result<()> {
        self.work.state = self.close("rollback", place)?;
        self.confirm(|| Change::RolledBack)
    }

    fn close(&mut self, keyword: &str, place: &Place) -> Result<State> {
        let is_own = self.work.savepoints.len() > self.frame.open_before;
        self.work.savepoints.pop_if(|_| is_own).map(|(state, _)| state).ok_or_else(|| {
            Error::new(Code::Transaction, format!("`{keyword}` has no `begin`"))
                .at(place.clone(), "nothing is open here")
                .with_help(
                    "put `begin.` before the changes; without one, a file or entry commits when it ends",
                )
        })
    }

    /// Makes the state fit to be asked.
    fn compile(&mut self) -> Result<()> {
        self.restore_places();
        match &mut self.faults {
            Some(faults) => faults.extend(self.work.state.catalog.check()),
            None => self.work.state.compile()?,
        }
        Ok(())
    }

    /// A file's statements are confirmed all at once.
    fn confirm(&mut self, change: impl FnOnce() -> Change) -> Result<()> {
        if self.frame.is_file { Ok(()) } else { self.listener.receive(Outcome::Change(change())) }
    }

    fn warn_of(&mut self, statement: &Statement) -> Result<()> {
        self.warn(program::warnings(statement, &self.frame.source))
    }

    fn warn(&mut self, warnings: Vec<Error>) -> Result<()> {
        warnings.into_iter().try_for_each(|warning| self.listener.receive(Outcome::Warning(warning)))
    }

    fn source(&self) -> &Arc<Source> {
        &self.frame.source
    }

    fn place_of(&self, expr: &Expr) -> Place {
        Place::new(self.source(), expr.span)
    }

    fn parameter(&self) -> impl Fn(&str) -> Option<Value> + use<'a> {
        let parameters = self.parameters;
        move |name| parameters.iter().find(|(known, _)| known == name).map(|(_, value)| value.clone())
    }

    fn constant(&self, expr: &Expr) -> Result<Value> {
        self.work.state.catalog.constant(expr, self.source(), &self.parameter())
    }

    fn path(&self, expr: &Expr) -> Result<ArcStr> {
        match self.constant(expr)? {
            Value::Text(path) => Ok(path),
            other => Err(Error::new(Code::WrongType, format!("a path is text, not {other}"))
                .at(self.place_of(expr), "not text")
                .with_help("put it in quotes")),
        }
    }

    fn settings<'s>(&self, settings: &'s [Setting]) -> Result<Vec<(&'s str, Value, Place)>> {
        let setting = |Setting { name, value }: &'s Setting| {
            Ok((
                name.text.as_str(),
                self.constant(value)?,
                Place::new(self.source(), name.span.to(value.span)),
            ))
        };
        settings.iter().map(setting).collect()
    }
}
