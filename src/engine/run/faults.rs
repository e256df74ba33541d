//! A part that faults just fails, and is noted here. Whether that is an error is settled afterwards.

use super::machine::{Flow, Machine, Sink, Stop};
use crate::engine::plan::{Site, Stage, Step};
use crate::value::{Fault, Id};
use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::Arc;

/// The faults that some runs have met.
#[derive(Default)]
pub struct Faults(Vec<Suspect>);

/// The faults at one site.
pub struct Suspect {
    pub site: Arc<Site>,
    /// The values of the site's variables each time, side by side; a null where it has none.
    pub rows: Vec<Id>,
    /// The last fault of the machine that met them.
    pub last: Option<Fault>,
}

/// What one machine has met.
#[derive(Default)]
pub(super) struct Log {
    /// For each fault, its site's number and then the values.
    entries: Vec<Id>,
    last: Option<Fault>,
    /// How many nested parts the binding has passed, since the nearest `not` began, that may prove to be faults.
    doubts: u32,
    found_in_doubt: bool,
}

impl Faults {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn append(&mut self, other: Faults) {
        self.0.extend(other.0);
    }

    pub fn into_suspects(self) -> Vec<Suspect> {
        self.0
    }

    #[inline]
    pub(super) fn add(&mut self, log: Log, stage: &Stage) {
        let mut entries = log.entries.as_slice();
        while let Some((Id(number), rest)) = entries.split_first() {
            let site = &stage.sites[*number as usize];
            let (row, rest) = rest.split_at(site.vars.len());
            let is_same = |known: &Suspect| Arc::ptr_eq(&known.site, site);
            let at = self.0.iter().position(is_same).unwrap_or_else(|| {
                self.0.push(Suspect { site: Arc::clone(site), rows: Vec::new(), last: log.last.clone() });
                self.0.len() - 1
            });
            self.0[at].rows.extend_from_slice(if row.is_empty() { &[Id::NULL] } else { row });
            entries = rest;
        }
    }
}

impl Log {
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    #[cold]
    pub fn note(&mut self, number: usize, site: &Site, registers: &[Id], fault: Fault) {
        self.entries.push(Id(number as u32));
        self.entries.extend(site.registers.iter().map(|&register| registers[register]));
        self.last = Some(fault);
    }

    /// Only a match that is beyond doubt ends a search.
    #[inline]
    pub fn found(&mut self) -> Flow {
        self.found_in_doubt |= self.doubts > 0;
        if self.doubts > 0 { Continue(()) } else { Break(Stop::Found) }
    }
}

impl<'a, S: Sink> Machine<'a, S> {
    /// Whether `body` has no match. A match makes the faults on the way to it harmless.
    #[inline(never)]
    pub(super) fn finds_none(&mut self, body: &'a [Step]) -> ControlFlow<Stop, bool> {
        let logged = self.log.len();
        let outside = (std::mem::take(&mut self.log.doubts), std::mem::take(&mut self.log.found_in_doubt));
        let found = self.finds(body)?;
        let found_in_doubt = self.log.found_in_doubt;
        (self.log.doubts, self.log.found_in_doubt) = outside;
        if found {
            self.log.entries.truncate(logged);
        }
        Continue(!found && !found_in_doubt)
    }

    /// Goes on with `rest` after a nested part that has met faults.
    #[cold]
    pub(super) fn step_in_doubt(&mut self, rest: &'a [Step]) -> Flow {
        self.log.doubts += 1;
        let flow = self.step(rest);
        self.log.doubts -= 1;
        flow
    }
}
