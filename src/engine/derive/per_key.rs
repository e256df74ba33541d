//! A linear recursion that carries some columns unchanged is a search of its own for each of their values.
//! Each search runs to its end in scratch, with no rounds and no barrier between threads.

use super::Rules;
use super::flood::Flood;
use super::join::{blame, profile};
use super::layout::recursive_atoms;
use super::relax::Relax;
use crate::engine::plan::{Compiler, Reg, Stage, Step};
use crate::engine::run::{Faults, Machine, Sink, inputs_of};
use crate::engine::scope::{Context, Scope};
use crate::engine::trie::{Edit, Trie, View, Writer};
use crate::error::Result;
use crate::program::plain::{Merge, Rule, Term, Var};
use crate::value::Id;
use std::cell::RefCell;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

/// After this many facts, the other threads are called in.
const WORTH_SHARING: usize = 1 << 12;
const PIECES: usize = 256;

/// The state of the search for one key. The rules give it the columns that change.
pub trait Search: Sink + Sized {
    /// Searches from the rows `start`, and hands `done` all the rows that it finds.
    fn run(this: &RefCell<Self>, start: View, moves: &mut Moves<Self>, done: impl FnOnce(View))
    -> Result<()>;
}

/// One recursive rule, compiled to run on a single fact.
struct Move {
    rule: Arc<Rule>,
    stage: Stage,
    /// Runs once for each key.
    prelude: Vec<Step>,
    /// Take the columns of the fact.
    registers: Vec<Reg>,
}

/// One thread's machines for all the recursive rules.
pub struct Moves<'a, S> {
    pub rules: &'a Rules,
    pub context: Context<'a>,
    machines: Vec<Mover<'a, S>>,
    key_columns: usize,
    unreported: usize,
}

struct Mover<'a, S> {
    compiled: &'a Move,
    machine: Machine<'a, &'a RefCell<S>>,
    /// Whether the rule can apply under the present key.
    applies: bool,
}

type Suspects = Vec<(Arc<Rule>, Faults)>;

/// All the rows of the stratum's one relation, given those that need no recursion.
pub fn finish(rules: &Rules, start: &Trie, scope: &dyn Scope, context: Context) -> Result<(Trie, Suspects)> {
    let started = Instant::now();
    let (layout, key_columns) = (&rules.layouts[0], rules.layouts[0].key_columns.unwrap_or_default());
    let compile = |rule: &Arc<Rule>| {
        let (at, atom) = recursive_atoms(rule, &rules.stratum).next()?;
        let vars: Vec<Var> = layout.arrange(atom).iter().filter_map(Term::var).collect();
        let mut body = rule.body.clone();
        body.remove(at);
        let (key, state) = vars.split_at(key_columns);
        let output = &layout.arrange(&rule.head)[key_columns..];
        let (stage, prelude, registers) =
            Compiler::new(scope, context.dictionary).repeated(&body, key, state, output);
        Some(Move { rule: Arc::clone(rule), stage, prelude, registers })
    };
    let moves: Vec<Move> = rules.stratum.rules().filter_map(compile).collect();
    let inputs = moves
        .iter()
        .map(|compiled| Ok(inputs_of(&compiled.stage, scope, context.job)?.into_vec()))
        .collect::<Result<Vec<_>>>();
    let found = inputs.and_then(|inputs| {
        let keys = Keys { rules, moves: &moves, inputs: &inputs, start, key_columns, context };
        match rules.definition(0).merge {
            Merge::Best { best, .. } => keys.search_all(|| Relax::new(best, context.dictionary)),
            _ => keys.search_all(Flood::default),
        }
    });
    let (rows, suspects) =
        found.map_err(|error| blame(error, rules.inventive.as_ref().unwrap_or(&moves[0].rule)))?;
    if context.job.monitor().is_profiling() {
        // The rules run interleaved, so the first is charged for all.
        for (at, Move { rule, stage, .. }) in moves.iter().enumerate() {
            let (started, facts) =
                if at == 0 { (started, rows.len().saturating_sub(start.len())) } else { (Instant::now(), 0) };
            profile(
                rule,
                started,
                facts,
                format!("one search for each key: {}", stage.describe(&rule.variables)),
                context,
            );
        }
    }
    Ok((rows, suspects))
}

struct Keys<'a> {
    rules: &'a Rules,
    moves: &'a [Move],
    inputs: &'a [Vec<View<'a>>],
    start: &'a Trie,
    key_columns: usize,
    context: Context<'a>,
}

impl Keys<'_> {
    fn search_all<S: Search>(&self, new_search: impl Fn() -> S + Sync) -> Result<(Trie, Suspects)> {
        let job = self.context.job;
        let pieces = self.start.view().ranges(if self.key_columns == 0 { 1 } else { PIECES });
        let next = AtomicUsize::new(0);
        let drain = |enough| {
            let outcome = self.search_pieces(&pieces, &next, enough, new_search());
            outcome.inspect_err(|_| next.store(pieces.len(), Relaxed))
        };
        let (mut rows, mut suspects) = drain(WORTH_SHARING)?;
        if next.load(Relaxed) < pieces.len() {
            let (own, others) = job.workers().together(|| drain(usize::MAX), || drain(usize::MAX));
            for outcome in std::iter::once(own).chain(others) {
                let (more, faults) = outcome?;
                rows.apply(Edit::Insert, &more, job)?;
                suspects.extend(faults);
            }
        }
        Ok((rows, suspects))
    }

    /// Takes pieces until there is none left, or it has found `enough` facts.
    fn search_pieces<S: Search>(
        &self,
        pieces: &[Range<Id>],
        next: &AtomicUsize,
        enough: usize,
        search: S,
    ) -> Result<(Trie, Suspects)> {
        let (search, width, key_columns) = (RefCell::new(search), self.start.width(), self.key_columns);
        let mover = |(compiled, inputs): (_, &Vec<_>)| {
            let compiled: &Move = compiled;
            Mover {
                compiled,
                machine: Machine::new(&compiled.stage, inputs, self.context, &search),
                applies: false,
            }
        };
        let machines = self.moves.iter().zip(self.inputs).map(mover).collect();
        let mut moves =
            Moves { rules: self.rules, context: self.context, machines, key_columns, unreported: 0 };
        let (mut rows, mut writer, mut group, mut found) =
            (Trie::empty(width), Writer::new(width), Vec::new(), 0);
        while found < enough {
            let at = next.fetch_add(1, Relaxed);
            let Some(piece) = pieces.get(at) else { break };
            if key_columns == 0 {
                moves.enter(&[])?;
                S::run(&search, self.start.view(), &mut moves, |all| rows = Trie::from_view(all, width))?;
                continue;
            }
            let mut key = Vec::new();
            self.start.view().each_between(piece.clone(), |id, below| {
                key.splice(.., [id]);
                below.each_group(key_columns - 1, &mut key, &mut |key, start| {
                    moves.enter(key)?;
                    S::run(&search, start, &mut moves, |all| {
                        found += all.len();
                        if key_columns == 1 {
                            writer.push(id, all)
                        } else {
                            all.append_rows(width - key_columns, &key[1..], &mut group)
                        }
                    })
                })?;
                if !group.is_empty() {
                    writer.push(id, View::of_rows(&group, width - 1));
                    group.clear();
                }
                Ok(())
            })?;
        }
        let faults_of = |Mover { compiled, machine, .. }: Mover<S>| {
            let mut faults = Faults::default();
            machine.finish(&mut faults);
            (!faults.is_empty()).then(|| (Arc::clone(&compiled.rule), faults))
        };
        let suspects = moves.machines.into_iter().filter_map(faults_of).collect();
        Ok((if key_columns == 0 { rows } else { writer.finish() }, suspects))
    }
}

impl<S: Search> Moves<'_, S> {
    fn enter(&mut self, key: &[Id]) -> Result<()> {
        for Mover { compiled, machine, applies } in &mut self.machines {
            compiled.registers.iter().zip(key).for_each(|(&register, &id)| machine.registers[register] = id);
            *applies = machine.run(&compiled.prelude)?;
        }
        Ok(())
    }

    /// Brings into the cache what the rules will first read for these ids.
    pub fn fetch(&self, ids: &[Id]) {
        for Mover { compiled, machine, .. } in self.machines.iter().filter(|_| ids.len() > 1) {
            machine.fetch(compiled.registers[self.key_columns], ids);
        }
    }

    /// Applies every rule to the fact that has `id` and `value` after the present key.
    #[inline]
    pub fn apply_to(&mut self, id: Id, value: Id) -> Result<()> {
        self.expanded(1);
        for Mover { compiled, machine, .. } in self.machines.iter_mut().filter(|mover| mover.applies) {
            machine.registers[compiled.registers[self.key_columns + 1]] = value;
            machine.run_each(compiled.registers[self.key_columns], &[id])?;
        }
        Ok(())
    }

    /// Applies every rule to the facts that have one of `ids` after the present key.
    #[inline]
    pub fn apply_to_each(&mut self, ids: &[Id]) -> Result<()> {
        self.expanded(ids.len());
        for Mover { compiled, machine, .. } in self.machines.iter_mut().filter(|mover| mover.applies) {
            machine.run_each(compiled.registers[self.key_columns], ids)?;
        }
        Ok(())
    }

    #[inline]
    fn expanded(&mut self, facts: usize) {
        self.unreported += facts;
        if self.unreported >= WORTH_SHARING {
            self.context.job.monitor().add_facts(std::mem::take(&mut self.unreported));
        }
    }
}

impl<S: Sink> Sink for &RefCell<S> {
    #[inline]
    fn row(&mut self, registers: &[Id], output: &[Reg]) {
        self.borrow_mut().row(registers, output);
    }

    #[inline(always)]
    fn set(&mut self, registers: &[Id], prefix: &[Reg], set: View) {
        self.borrow_mut().set(registers, prefix, set);
    }

    #[inline(always)]
    fn sets(&mut self, registers: &[Id], prefix: &[Reg], keys: &[Id], sets: View, work: &mut usize) {
        self.borrow_mut().sets(registers, prefix, keys, sets, work);
    }
}
