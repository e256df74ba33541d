//! `watch` and `unwatch`. A watch belongs to its session, and tells it what each commit did to a query.

use super::Runner;
use crate::base::kb::Context;
use crate::base::live::Live;
use crate::base::outcome::{Change, Listener, Outcome};
use crate::base::state::State;
use crate::engine::Relation;
use crate::error::{Code, Error, Place, Result};
use crate::job::Job;
use crate::syntax::ast::{self, Expr};
use std::collections::BTreeMap;

#[derive(Clone, Default)]
pub struct Watches {
    by_number: BTreeMap<usize, Watch>,
    last_number: usize,
}

#[derive(Clone)]
struct Watch {
    live: Live,
    /// Why it last had no answer, so that the same is not said at every commit.
    trouble: Option<String>,
}

impl Watches {
    /// The next watch gets this number.
    pub fn going_on_at(self, number: usize) -> Watches {
        Watches { last_number: number.saturating_sub(1), ..self }
    }

    /// The statement that started each.
    pub fn statements(&self) -> BTreeMap<usize, String> {
        self.by_number.iter().map(|(&number, watch)| (number, watch.live.place().text().into())).collect()
    }

    /// Only the listener can make it fail.
    pub fn report(&mut self, state: &State, context: &Context, listener: &mut dyn Listener) -> Result<()> {
        for (&watch, Watch { live, trouble }) in &mut self.by_number {
            let changes = live.changes(state, &context.job());
            let before = std::mem::replace(trouble, changes.as_ref().err().map(Error::to_string));
            match changes {
                Ok(Some((added, removed))) => listener.receive(Outcome::Watched { watch, added, removed })?,
                Err(error) if before != *trouble => listener
                    .receive(Outcome::Notice(format!("watch {watch} has no answer for now: {error}")))?,
                _ => {}
            }
        }
        Ok(())
    }
}

impl Runner<'_> {
    /// The present rows count as added.
    pub(super) fn watch(&mut self, body: &Expr, place: &Place, job: &Job) -> Result<()> {
        self.compile()?;
        let query = ast::Query { body: body.clone(), order: Vec::new(), limit: None };
        self.warn_of_kinds(Some(&self.work.state.catalog.query(&query, place, &self.parameter())?))?;
        if self.faults.is_some() {
            return Ok(());
        }
        let mut live = Live::new(query, place.clone(), self.parameters.to_vec(), &self.work.state)?;
        let none: Relation = live.advance(&self.work.state, job)?;
        let (added, removed) = (live.answers(live.rows(), job)?, live.answers(&none, job)?);
        let watches = &mut self.work.watches;
        watches.last_number = watches.last_number.saturating_add(1);
        let watch = watches.last_number;
        watches.by_number.insert(watch, Watch { live, trouble: None });
        self.confirm(|| Change::Watching { watch })?;
        self.give(Outcome::Watched { watch, added, removed })
    }

    pub(super) fn unwatch(&mut self, number: Option<&Expr>) -> Result<()> {
        let Some(number) = number.filter(|_| self.faults.is_none()) else {
            let watches = std::mem::take(&mut self.work.watches.by_number).len();
            return self.confirm(|| Change::Unwatched { watches });
        };
        let value = self.constant(number)?;
        let all = &mut self.work.watches.by_number;
        if value.as_i64().and_then(|number| all.remove(&usize::try_from(number).ok()?)).is_some() {
            return self.confirm(|| Change::Unwatched { watches: 1 });
        }
        let help = match all.keys().map(usize::to_string).collect::<Vec<_>>().join(", ") {
            numbers if numbers.is_empty() => "nothing is being watched".into(),
            numbers => format!("the watches are {numbers}; `unwatch.` ends them all"),
        };
        Err(Error::new(Code::UnknownName, format!("there is no watch {value}"))
            .at(self.place_of(number), "no such watch")
            .with_help(help))
    }
}
