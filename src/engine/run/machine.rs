//! Interprets the steps of a stage, on one thread.

use super::aggregate::Aggregates;
use super::faults::{Faults, Log};
use super::sorted::Columns;
use crate::engine::plan::{Cursor, FEWEST_TO_NARROW, Reg, Stage, Step};
use crate::engine::scope::{Context, Scope};
use crate::engine::trie::{Sieve, View};
use crate::error::{Error, Result};
use crate::job::Job;
use crate::program::plain::Role;
use crate::value::Id;
use smallvec::SmallVec;
use std::ops::ControlFlow::{self, Break, Continue};

/// How many units of work pass between two looks at the budget. A unit takes a few nanoseconds.
const FUEL: i64 = 1 << 15;
/// Into how many pieces the outermost loop is cut for each thread, to even out their loads.
const PIECES: usize = 32;

/// Takes what a stage gives.
pub trait Sink {
    fn row(&mut self, registers: &[Id], output: &[Reg]);

    /// A row for each id that comes next in `set`, after the ids in the registers `prefix`.
    fn set(&mut self, registers: &[Id], prefix: &[Reg], set: View);

    /// [`set`](Self::set) for what follows each of `keys` in `sets`. It adds their sizes to `work`.
    #[inline(always)]
    fn sets(&mut self, registers: &[Id], prefix: &[Reg], keys: &[Id], sets: View, work: &mut usize) {
        sets.each_child(keys, work, |set| self.set(registers, prefix, set));
    }

    /// Called now and then, for work that can fail.
    fn tidy(&mut self, _job: &Job) -> Result<()> {
        Ok(())
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stop {
    /// A search has its match.
    Found,
    /// The outermost loop has done its share.
    Paused,
    /// See [`Machine::failure`].
    Failed,
}

pub(super) type Flow = ControlFlow<Stop>;

pub struct Machine<'a, S> {
    pub registers: Vec<Id>,
    pub sink: S,
    pub(super) cursors: Vec<View<'a>>,
    pub(super) stage: &'a Stage,
    pub(super) context: Context<'a>,
    pub(super) log: Log,
    pub(super) aggregates: Aggregates,
    pub(super) sorted: Columns<'a>,
    fuel: i64,
    refuellings: u64,
    failure: Option<Error>,
    /// The ids that the outermost loop runs over.
    window: std::ops::Range<Id>,
    /// Where the pieces start that are left for sharing; `None` while it must not pause.
    rest: Option<Vec<Id>>,
    pub(super) filtered: Vec<Id>,
    pub(super) sieve: Sieve<'a>,
}

/// The indexes that a stage reads, which are built here if need be.
pub fn inputs_of<'a>(stage: &Stage, scope: &'a dyn Scope, job: &Job) -> Result<SmallVec<[View<'a>; 4]>> {
    let mut views = SmallVec::new();
    for input in &stage.inputs {
        views.push(match scope.get(&input.predicate) {
            Some(relation) if let Some(index) = relation.existing_index(&input.order) => index.view(),
            Some(relation) if matches!(input.predicate.role, Role::Temporary(_)) => {
                relation.index(&input.order, job)?.view()
            }
            Some(relation) => job.invest(|job| relation.index(&input.order, job))?.view(),
            None => View::EMPTY,
        });
    }
    Ok(views)
}

impl<'a, S: Sink> Machine<'a, S> {
    #[inline]
    pub fn new(stage: &'a Stage, inputs: &[View<'a>], context: Context<'a>, sink: S) -> Self {
        let mut registers = stage.registers.clone();
        stage
            .parameters
            .iter()
            .for_each(|&(number, register)| registers[register] = context.parameters[number]);
        let mut cursors = vec![View::EMPTY; stage.cursors];
        stage.inputs.iter().zip(inputs).for_each(|(input, &view)| cursors[input.cursor] = view);
        Machine {
            registers,
            sink,
            cursors,
            stage,
            context,
            log: Log::default(),
            aggregates: Aggregates::default(),
            sorted: Columns::default(),
            fuel: FUEL,
            refuellings: 0,
            failure: None,
            window: Id(0)..Id(u32::MAX),
            rest: None,
            filtered: Vec::new(),
            sieve: Sieve::default(),
        }
    }

    /// Runs some steps of its stage, and tells whether they reached [`Step::Found`].
    #[inline]
    pub fn run(&mut self, steps: &'a [Step]) -> Result<bool> {
        match self.spend(1).continue_value().map_or(Break(Stop::Failed), |()| self.step(steps)) {
            Break(Stop::Failed) => self.failure.take().map_or(Ok(false), Err),
            flow => Ok(flow == Break(Stop::Found)),
        }
    }

    /// Brings into the cache what the stage will first read with each of `ids` in a register.
    pub fn fetch(&self, register: Reg, ids: &[Id]) {
        if let Some(&Step::Seek { from, key, .. }) = self.stage.steps.first()
            && key == register
        {
            self.cursors[from].each_child(ids, &mut 0, drop);
        }
    }

    /// Runs the stage once with each of `ids` in a register.
    pub fn run_each(&mut self, register: Reg, ids: &[Id]) -> Result<()> {
        let steps = self.stage.steps.as_slice();
        let _ = self.spend(ids.len()).is_continue()
            && match *steps {
                [Step::SetBelow { from, key }] if key == register => self.give_sets_below(from, ids),
                _ => ids.iter().try_for_each(|&id| {
                    self.registers[register] = id;
                    self.step(steps)
                }),
            }
            .is_continue();
        self.failure.take().map_or(Ok(()), Err)
    }

    /// Gives the first id of each piece of the outermost loop that it has left undone.
    pub(super) fn run_until_worth_sharing(&mut self) -> Result<Vec<Id>> {
        self.rest = Some(Vec::new());
        self.run(&self.stage.steps)?;
        Ok(self.rest.take().unwrap_or_default())
    }

    pub(super) fn run_between(&mut self, start: Id, end: Id) -> Result<bool> {
        self.window = start..end;
        self.run(&self.stage.steps)
    }

    pub fn finish(self, faults: &mut Faults) -> S {
        faults.add(self.log, self.stage);
        self.sink
    }

    pub(super) fn step(&mut self, mut steps: &'a [Step]) -> Flow {
        while let Some((step, rest)) = steps.split_first() {
            let passes = match step {
                &Step::Seek { from, to, key } => {
                    let Some(below) = self.cursors[from].child(self.registers[key]) else { break };
                    self.cursors[to] = below;
                    true
                }
                &Step::Probe { from, to, key } => {
                    self.cursors[to] = self.cursors[from].child(self.registers[key]).unwrap_or(View::EMPTY);
                    true
                }
                &Step::Present(cursor) => !self.cursors[cursor].is_empty(),
                &Step::Absent(cursor) => self.cursors[cursor].is_empty(),
                Step::Each { moves, into, is_outermost } => {
                    if *is_outermost {
                        return self.each_in_window(moves, *into, rest);
                    }
                    let &[(from, to)] = &**moves else { return self.each_shared(moves, *into, rest) };
                    let Some((id, below)) = self.cursors[from].as_single() else {
                        return self.each(from, to, *into, rest);
                    };
                    (self.registers[*into], self.cursors[to]) = (id, below);
                    true
                }
                &Step::Same { left, right, wanted } => {
                    (self.registers[left] == self.registers[right]) == wanted
                }
                Step::Test { comparison, left, right, site } => self.test(*comparison, left, right, *site)?,
                Step::Let { into, value, site } => self.assign(*into, value, *site)?,
                Step::Unpack { value, shape } => self.unpack(*value, shape)?,
                Step::Pack { into, shape, site } => self.pack(*into, shape, *site)?,
                Step::Member { item, binds: true, items, site } => {
                    return self.each_item(*item, items, *site, rest);
                }
                Step::Member { item, binds: false, items, site } => self.has_item(*item, items, *site)?,
                Step::Not(body) => match (self.log.len(), self.finds_none(body)?) {
                    (logged, true) if self.log.len() > logged => return self.step_in_doubt(rest),
                    (_, passes) => passes,
                },
                Step::Aggregate(aggregate) => match (self.log.len(), self.aggregate(aggregate)?) {
                    (logged, true) if self.log.len() > logged => return self.step_in_doubt(rest),
                    (_, passes) => passes,
                },
                Step::Sweep(sweep) => !self.sweep(sweep, rest)?,
                Step::Exists(body) => self.finds(body)?,
                Step::Found => return self.log.found(),
                Step::Gather(gather) => return self.gather(gather),
                Step::Row => {
                    self.sink.row(&self.registers, &self.stage.output);
                    false
                }
                Step::Set(set) => return self.give_set(set),
                &Step::Unite { keys, sets } => return self.unite(keys, sets),
                &Step::SetBelow { from, key } => return self.give_set_below(from, self.registers[key]),
            };
            if !passes {
                break;
            }
            steps = rest;
        }
        Continue(())
    }

    pub(super) fn finds(&mut self, steps: &'a [Step]) -> ControlFlow<Stop, bool> {
        match self.step(steps) {
            Break(Stop::Found) => Continue(true),
            flow => flow.map_continue(|()| false),
        }
    }

    #[inline(never)]
    fn each(&mut self, from: Cursor, to: Cursor, into: Reg, rest: &'a [Step]) -> Flow {
        if self.cursors[from].len() >= FEWEST_TO_NARROW
            && let Some(flow) = self.each_within(from, to, into, rest)
        {
            return flow;
        }
        self.cursors[from].each(
            #[inline(always)]
            |id, below| {
                (self.registers[into], self.cursors[to]) = (id, below);
                self.spend(1)?;
                self.step(rest)
            },
        )
    }

    #[inline(never)]
    fn each_shared(&mut self, moves: &[(Cursor, Cursor)], into: Reg, rest: &'a [Step]) -> Flow {
        let smallest = self.smallest(moves);
        self.cursors[moves[smallest].0].each(
            #[inline(always)]
            |id, below| self.enter(moves, smallest, (into, id, below), rest),
        )
    }

    #[inline(never)]
    fn each_in_window(&mut self, moves: &[(Cursor, Cursor)], into: Reg, rest: &'a [Step]) -> Flow {
        let smallest = self.smallest(moves);
        let driver = self.cursors[moves[smallest].0];
        driver.each_from(self.window.start, |id, below| {
            if id >= self.window.end
                || (self.refuellings > 0 && self.rest.is_some() && self.leave_rest(driver, id))
            {
                return Break(Stop::Paused);
            }
            self.enter(moves, smallest, (into, id, below), rest)
        })
    }

    /// Cuts what is left of a loop into pieces of about as many rows, unless there is no one to share with.
    #[cold]
    fn leave_rest(&mut self, driver: View, start: Id) -> bool {
        let threads = self.context.job.workers().threads();
        self.rest = (threads > 1).then(|| driver.cut(start, threads * PIECES));
        self.rest.is_some()
    }

    #[inline]
    fn smallest(&self, moves: &[(Cursor, Cursor)]) -> usize {
        (0..moves.len()).min_by_key(|&at| self.cursors[moves[at].0].len()).unwrap_or(0)
    }

    #[inline(always)]
    pub(super) fn enter(
        &mut self,
        moves: &[(Cursor, Cursor)],
        driver: usize,
        next: (Reg, Id, View<'a>),
        rest: &'a [Step],
    ) -> Flow {
        let (into, id, below) = next;
        self.spend(1)?;
        for (at, &(from, to)) in moves.iter().enumerate() {
            let Some(below) = (if at == driver { Some(below) } else { self.cursors[from].child(id) }) else {
                return Continue(());
            };
            self.cursors[to] = below;
        }
        self.registers[into] = id;
        self.step(rest)
    }

    /// All the work so far, in units.
    pub(super) fn spent(&self) -> u64 {
        (self.refuellings + 1) * FUEL as u64 - self.fuel.max(0) as u64
    }

    #[inline]
    pub(super) fn spend(&mut self, work: usize) -> Flow {
        self.fuel -= work as i64;
        if self.fuel > 0 { Continue(()) } else { self.refuel() }
    }

    #[cold]
    fn refuel(&mut self) -> Flow {
        (self.fuel, self.refuellings) = (FUEL, self.refuellings + 1);
        let job = self.context.job;
        let outcome = job.check().and_then(|()| self.context.check_room()).and_then(|()| self.sink.tidy(job));
        self.or_fail(outcome)
    }

    pub(super) fn or_fail(&mut self, outcome: Result<()>) -> Flow {
        self.failure = outcome.err();
        if self.failure.is_some() { Break(Stop::Failed) } else { Continue(()) }
    }
}
