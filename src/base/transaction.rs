use super::outcome::{Answers, Outcome};
use super::run::{Entry, Work};
use super::state::{Owner, State};
use super::writer::{Turn, Writer};
use super::{Script, Snapshot, typed};
use crate::error::{Place, Result};
use arcstr::ArcStr;
use serde::Serialize;

/// Changes that others see all at once, or never: dropping it rolls them back. Other writers wait meanwhile,
/// and readers do not. A call that fails changes nothing, and the transaction can go on.
///
/// ```
/// let kb = sorites::Kb::in_memory();
/// kb.run("relation stock(item: text, count: int).  :- stock(_, N), N < 0.")?;
///
/// let mut transaction = kb.transaction()?;
/// transaction.insert("stock", [("bolt", 40), ("nut", -1)])?;
/// assert_eq!(transaction.commit().unwrap_err().code(), sorites::Code::Violation);
/// assert!(kb.ask("?- stock(Item, _).")?.is_empty());
/// # Ok::<(), sorites::Error>(())
/// ```
#[must_use = "a transaction rolls back unless it is committed"]
pub struct Transaction<'a> {
    writer: Writer<'a>,
    state: State,
}

impl<'a> Transaction<'a> {
    pub(super) fn new(writer: Writer<'a>) -> Self {
        Transaction { state: (*writer.start).clone(), writer }
    }

    /// Runs statements in order.
    pub fn run(&mut self, script: impl Into<Script>) -> Result<Vec<Outcome>> {
        let (context, mut outcomes) = (&self.writer.kb.context, Vec::new());
        let entry = Entry::read(script.into(), context)?;
        let (work, exports) = Work::new(self.state.clone()).run(&entry, context, &mut outcomes)?;
        work.require_closed(0)?;
        exports.keep();
        self.state = work.state;
        Ok(outcomes)
    }

    /// Runs statements, and gives the answers to the last query among them.
    pub fn ask(&mut self, script: impl Into<Script>) -> Result<Answers> {
        Answers::last_of(self.run(script)?)
    }

    /// States one fact for each row, and gives how many were new. They have no owner.
    ///
    /// A tuple or a `Vec` fills the columns in order, and a plain value fills the only one. A struct or a map
    /// fills them by name; if they have no names yet, it gives them its own. Within a row, `None` is null, a
    /// sequence is a list, and an enum's variant is text.
    pub fn insert<T: Serialize>(
        &mut self,
        relation: &str,
        rows: impl IntoIterator<Item = T>,
    ) -> Result<usize> {
        let (name, job) = (ArcStr::from(relation), self.writer.kb.context.job());
        let mut state = self.state.clone();
        let place = Place::nowhere();
        let Some(table) = typed::Table::of(rows, &name, &state, &job)? else {
            if state.catalog.schema(&name).is_none() {
                self.state.add_no_facts(&Owner::Nobody, &name);
            }
            return Ok(0);
        };
        if let Some(columns) = &table.names {
            state.name_columns(&Owner::Nobody, &name, columns, &place)?;
        }
        state.check_types(&name, &table.rows, &job)?;
        let added = state.add_facts(&Owner::Nobody, &name, table.rows, &place, &job)?;
        state.compile()?;
        self.state = state;
        Ok(added)
    }

    /// Retracts stated facts, given as for [`insert`](Self::insert), and gives how many there were.
    pub fn remove<T: Serialize>(
        &mut self,
        relation: &str,
        rows: impl IntoIterator<Item = T>,
    ) -> Result<usize> {
        let (name, job) = (ArcStr::from(relation), self.writer.kb.context.job());
        let mut state = self.state.clone();
        let Some(arity) = state.catalog.known(&name, &Place::nowhere())? else { return Ok(0) };
        let Some(table) = typed::Table::of(rows, &name, &state, &job)? else { return Ok(0) };
        if table.rows.arity() != arity {
            return Err(typed::wrong_width(&name, arity, table.rows.arity()));
        }
        let size = |state: &State| state.stated(&name).map_or(0, |facts| facts.len());
        state.remove_facts(&name, &table.rows, &job)?;
        state.compile()?;
        let removed = size(&self.state) - size(&state);
        self.state = state;
        Ok(removed)
    }

    /// The state so far, for [prepared queries](Snapshot::query).
    pub fn snapshot(&self) -> Snapshot {
        Snapshot::new(self.state.clone().into(), self.writer.kb.context.clone())
    }

    /// Checks the constraints, and makes the changes last. In a store, they are on the disk when it returns.
    pub fn commit(mut self) -> Result<()> {
        self.writer.commit(&mut self.state, Turn::Pass)
    }

    /// Forgets the changes, as dropping it would.
    pub fn rollback(self) {}
}
