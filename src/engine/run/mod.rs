//! Runs plans.

mod aggregate;
mod bounds;
mod compute;
mod faults;
mod machine;
mod sets;
mod sink;
mod sorted;

#[cfg(feature = "cluster")]
pub use aggregate::Tally;
pub use faults::{Faults, Suspect};
pub use machine::{Machine, Sink, inputs_of};

use super::Relation;
use super::plan::{Method, PREVIOUS, Plan, Segment, Stage};
use super::scope::{Context, Scope, With};
use super::trie::{Edit, Trie, View};
use crate::error::Result;
use crate::value::Id;
use sink::{Ordered, Scattered};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

impl Plan {
    /// The rows of the output that `known` lacks. A part that faults fails, and is noted in `faults`.
    pub fn run(
        &self,
        scope: &dyn Scope,
        known: Option<&Trie>,
        context: Context,
        faults: &mut Faults,
    ) -> Result<Trie> {
        let mut previous: Option<Relation> = None;
        for (at, segment) in self.segments.iter().enumerate() {
            let is_last = at + 1 == self.segments.len();
            let known = known.filter(|_| is_last);
            let rows = match &previous {
                Some(previous) => segment.run(&With(scope, &PREVIOUS, previous), known, context, faults)?,
                None => segment.run(scope, known, context, faults)?,
            };
            if is_last {
                return Ok(rows);
            }
            if rows.is_empty() {
                break;
            }
            previous = Some(as_relation(rows));
        }
        Ok(Trie::empty(self.segments.last().map_or(1, |last| last.output.len())))
    }
}

impl Segment {
    fn run(
        &self,
        scope: &dyn Scope,
        known: Option<&Trie>,
        context: Context,
        faults: &mut Faults,
    ) -> Result<Trie> {
        match self.method(scope, context.dictionary) {
            Method::Direct(stage) => run_stage(stage, scope, known, context, faults),
            Method::Linked { name, links, pull } => {
                let links = as_relation(links.run(scope, None, context, faults)?);
                pull.run(&With(scope, name, &links), known, context, faults)
            }
        }
    }
}

fn as_relation(rows: Trie) -> Relation {
    Relation::in_natural_order(rows.width(), rows)
}

fn run_stage(
    stage: &Stage,
    scope: &dyn Scope,
    known: Option<&Trie>,
    context: Context,
    faults: &mut Faults,
) -> Result<Trie> {
    let (width, job) = (stage.output.len(), context.job);
    let inputs = inputs_of(stage, scope, job)?;
    if stage.is_ordered {
        let known = known.map_or(View::EMPTY, Trie::view);
        let (own, others) = share(stage, &inputs, context, faults, || Ordered::new(width, known))?;
        let mut rows = own.finish();
        others.into_iter().try_for_each(|other| rows.apply(Edit::Insert, &other.finish(), job))?;
        return Ok(rows);
    }
    let (mut own, others) = share(stage, &inputs, context, faults, || Scattered::new(width))?;
    others.into_iter().try_for_each(|other| own.rows.absorb(other.rows, job))?;
    let rows = own.rows.finish(job)?;
    known.map_or(Ok(rows.clone()), |known| rows.minus(known, job))
}

/// Starts on this thread, and calls in the others only once the work has proved to be large.
fn share<'a, S: Sink + Send>(
    stage: &'a Stage,
    inputs: &[View<'a>],
    context: Context<'a>,
    faults: &mut Faults,
    new_sink: impl Fn() -> S + Sync,
) -> Result<(S, Vec<S>)> {
    let mut machine = Machine::new(stage, inputs, context, new_sink());
    let rest = machine.run_until_worth_sharing()?;
    if rest.is_empty() {
        return Ok((machine.finish(faults), Vec::new()));
    }
    let next = AtomicUsize::new(0);
    let drain = |mut machine: Machine<'a, S>| loop {
        let at = next.fetch_add(1, Relaxed);
        let Some(&start) = rest.get(at) else { return Ok(machine) };
        if let Err(error) = machine.run_between(start, rest.get(at + 1).copied().unwrap_or(Id(u32::MAX))) {
            next.store(rest.len(), Relaxed);
            return Err(error);
        }
    };
    let help = || drain(Machine::new(stage, inputs, context, new_sink()));
    let (own, others) = context.job.workers().together(|| drain(machine), help);
    let others = others.into_iter().map(|other| Ok(other?.finish(faults))).collect::<Result<_>>()?;
    Ok((own?.finish(faults), others))
}
