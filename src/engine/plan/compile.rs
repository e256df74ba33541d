//! Turns ordered parts into loops that bind one variable at a time.
//!
//! All atoms are walked together: whenever a variable is bound, each atom that has it next in its index moves
//! down by it. So a loop runs over the smallest set that offers its variable, which makes cyclic joins
//! worst-case optimal, and a binding is dropped as soon as any atom rules it out.

use super::access::{self, Need, Use};
use super::order::Start;
use super::step::{Enclosing, Input};
use super::{Cursor, Reg, SetOf, Stage, Step, order, segment};
use crate::engine::scope::Scope;
use crate::program::plain::{Atom, Expr, Part, Term, Var, VarSet};
use crate::value::{Dictionary, Id, Value};
use hashbrown::HashMap;
use std::sync::Arc;

pub struct Compiler<'a> {
    pub(super) scope: &'a dyn Scope,
    pub(super) dictionary: &'a Dictionary,
    pub(super) stage: Stage,
    /// The parts whose bodies are being compiled.
    pub(super) within: Vec<Arc<Enclosing>>,
    registers: HashMap<Var, Reg>,
}

/// The loops of one body, as far as they have been built.
pub(super) struct Nest {
    pub steps: Vec<Step>,
    pub bound: VarSet,
    pub walks: Vec<Walk>,
    /// The variable of each loop; `None` for one that runs in no order.
    pub loops: Vec<Option<Var>>,
    set: Option<Var>,
}

/// How far an atom has been read.
pub(super) struct Walk {
    part: usize,
    /// The terms still to be read, last first.
    ahead: Vec<Term>,
    pub cursor: Cursor,
    pub is_negated: bool,
    /// Whether the index has further columns, which nothing needs.
    pub has_more: bool,
}

/// What is wanted of a body.
pub(super) struct Goal<'a> {
    pub given: &'a VarSet,
    pub wanted: &'a VarSet,
    pub set: Option<Var>,
    pub lead: &'a [Var],
    pub runs_once: bool,
}

impl<'a> Compiler<'a> {
    pub fn new(scope: &'a dyn Scope, dictionary: &'a Dictionary) -> Self {
        Compiler { scope, dictionary, stage: Stage::default(), within: Vec::new(), registers: HashMap::new() }
    }

    /// `parts` are in order already.
    pub(super) fn stage(mut self, parts: &[Part], output: &[Term], set: Option<Var>) -> Stage {
        let mut lead: Vec<Var> = Vec::new();
        for var in output[..output.len() - 1].iter().filter_map(Term::var) {
            lead.extend((!lead.contains(&var)).then_some(var));
        }
        let wanted = output.iter().filter_map(Term::var).collect();
        let goal = Goal { given: &VarSet::default(), wanted: &wanted, set, lead: &lead, runs_once: true };
        let mut nest = self.open(parts, &goal);
        let end = self.fill_and_end(&mut nest, parts, &wanted);
        nest.steps.push(end);
        let first_loop = nest
            .steps
            .iter_mut()
            .find(|step| matches!(step, Step::Each { .. } | Step::Member { binds: true, .. }));
        if let Some(Step::Each { is_outermost, .. }) = first_loop {
            *is_outermost = true;
        }
        self.stage.is_ordered =
            lead.len() <= nest.loops.len() && lead.iter().zip(&nest.loops).all(|(a, b)| Some(*a) == *b);
        self.finish(nest.steps, output)
    }

    /// A stage that runs many times over: the steps that are returned whenever the registers of `slow` change,
    /// and, if they find a match, its own whenever those of `fast` do.
    pub fn repeated(
        mut self,
        body: &[Part],
        slow: &[Var],
        fast: &[Var],
        output: &[Term],
    ) -> (Stage, Vec<Step>, Vec<Reg>) {
        let given: VarSet = slow.iter().chain(fast).copied().collect();
        let wanted = output.iter().filter_map(Term::var).collect();
        let parts = self.in_order(body, &given, &wanted);
        let set = segment::set_variable(&parts, &given, output, 0.0, self.scope).map(|(var, _)| var);
        let mut nest =
            self.open(&parts, &Goal { given: &given, wanted: &wanted, set, lead: slow, runs_once: false });
        nest.bound = slow.iter().copied().collect();
        self.advance(&mut nest);
        let mut prelude = std::mem::take(&mut nest.steps);
        prelude.push(Step::Found);
        nest.bound = given;
        let end = self.fill_and_end(&mut nest, &parts, &wanted);
        nest.steps.push(end);
        let registers = slow.iter().chain(fast).map(|&var| self.var(var)).collect();
        (self.finish(nest.steps, output), prelude, registers)
    }

    fn finish(mut self, steps: Vec<Step>, output: &[Term]) -> Stage {
        self.stage.output = output.iter().map(|term| self.term(term)).collect();
        Stage { steps, ..self.stage }
    }

    pub(super) fn in_order(&self, body: &[Part], given: &VarSet, wanted: &VarSet) -> Vec<Part> {
        order::best(body, given, wanted, &[], Start::ONCE, self.scope)
            .iter()
            .map(|placed| body[placed.part].clone())
            .collect()
    }

    /// Picks each atom's index.
    pub(super) fn open(&mut self, parts: &[Part], goal: &Goal) -> Nest {
        let needed = order::needed(parts, goal.wanted);
        let mut nest = Nest {
            steps: Vec::new(),
            bound: goal.given.clone(),
            walks: Vec::new(),
            loops: Vec::new(),
            set: goal.set,
        };
        let is_loop = |part: &Part, bound: &VarSet| {
            matches!(part, Part::Atom(_) | Part::Member(..))
                && part.vars().iter().any(|var| needed.contains(var) && !bound.contains(var))
        };
        let mut bound = goal.given.clone();
        let loops: Vec<usize> = (0..parts.len())
            .filter(|&at| (is_loop(&parts[at], &bound), bound.extend(parts[at].vars())).0)
            .collect();
        bound = goal.given.clone();
        for (at, part) in parts.iter().enumerate() {
            let negated = access::negated_atom(part);
            if let Some(atom) = negated.or(part.as_atom()) {
                let is_wide = atom.terms.len() > access::WIDEST_NARROW;
                let is_first = goal.runs_once
                    && loops.first().map_or(is_wide, |&first| first == at)
                    && !atom.terms.iter().any(Term::is_parameter);
                let is_scan = is_first && (is_wide || loops.len() == 1);
                let is_inner = !is_first && negated.is_none();
                let compared = is_inner.then(|| access::compared(atom, parts, &bound, self.scope)).flatten();
                let need = Need {
                    compared,
                    bound: &bound,
                    needed: &needed,
                    set: goal.set,
                    lead: goal.lead,
                    is_scan,
                };
                self.open_walk(&mut nest, at, atom, &need, negated.is_some());
            }
            bound.extend(part.vars());
        }
        nest
    }

    fn open_walk(&mut self, nest: &mut Nest, part: usize, atom: &Atom, need: &Need, is_negated: bool) {
        // A negated atom is never looped over, so its index has to start with all that is known.
        let order =
            if is_negated { need.exact_index(atom, self.scope) } else { need.index(atom, self.scope) };
        let read = order
            .iter()
            .rposition(|&column| need.use_of(atom, column) != Use::Ignored)
            .map_or(0, |last| last + 1);
        let terms: Vec<Term> =
            order[..read].iter().map(|&column| atom.terms[column as usize].clone()).collect();
        let cursor = self.cursor();
        if read == 0 {
            nest.steps.push(if is_negated { Step::Absent(cursor) } else { Step::Present(cursor) });
        }
        let ahead = terms.iter().rev().cloned().collect();
        nest.walks.push(Walk { part, ahead, cursor, is_negated, has_more: read < order.len() });
        self.stage.inputs.push(Input { predicate: atom.predicate.clone(), order, cursor, terms, is_negated });
    }

    /// Adds the steps of all parts. Gives how many steps there were when `wanted` were first all bound.
    pub(super) fn fill(&mut self, nest: &mut Nest, parts: &[Part], wanted: &VarSet) -> Option<usize> {
        self.advance(nest);
        let mut settled = None;
        for (at, part) in parts.iter().enumerate() {
            let mut note =
                |nest: &Nest| settled = settled.or(wanted.is_subset(&nest.bound).then_some(nest.steps.len()));
            note(nest);
            match nest.walks.iter().position(|walk| walk.part == at) {
                Some(walk) if !nest.walks[walk].is_negated => {
                    let next = |nest: &Nest| {
                        nest.walks[walk].ahead.last()?.var().filter(|&var| Some(var) != nest.set)
                    };
                    while let Some(var) = next(nest) {
                        self.loop_over(nest, var);
                        note(nest);
                    }
                }
                Some(_) => {}
                None if nest.set.is_some_and(|set| part.vars().contains(set)) => {}
                None => {
                    self.computed_part(nest, part);
                    nest.bound.extend(part.vars());
                    self.advance(nest);
                }
            }
        }
        settled
    }

    fn fill_and_end(&mut self, nest: &mut Nest, parts: &[Part], wanted: &VarSet) -> Step {
        let settled = self.fill(nest, parts, wanted);
        if let Some(set) = nest.set {
            let set = self.set_of(nest, parts, set);
            let fused = fused(nest, &set, wanted);
            nest.steps.truncate(nest.steps.len() - fused.iter().len());
            return fused.unwrap_or(Step::Set(set));
        }
        // Stopping at the first match must not decide whether a fault is met.
        let tail = &nest.steps[settled.unwrap_or(nest.steps.len())..];
        if tail.iter().any(|step| matches!(step, Step::Each { .. })) && !tail.iter().any(Step::can_fault) {
            let mut search = nest.steps.split_off(nest.steps.len() - tail.len());
            search.push(Step::Found);
            nest.steps.push(Step::Exists(search));
        }
        Step::Row
    }

    fn set_of(&mut self, nest: &Nest, parts: &[Part], set: Var) -> SetOf {
        let mut found = SetOf::default();
        for walk in nest.walks.iter().filter(|walk| !walk.ahead.is_empty()) {
            if walk.is_negated { &mut found.absent } else { &mut found.present }.push(walk.cursor);
        }
        for part in parts.iter().filter(|part| part.vars().contains(set)) {
            if let Part::Compare(_, Expr::Term(left), Expr::Term(right)) = part {
                found.except.push(self.term(if left.var() == Some(set) { right } else { left }));
            }
        }
        found
    }

    fn loop_over(&mut self, nest: &mut Nest, var: Var) {
        let offers = |walk: &&mut Walk| !walk.is_negated && walk.ahead.last() == Some(&Term::Var(var));
        let moves = nest.walks.iter_mut().filter(offers).map(|walk| self.move_down(walk)).collect();
        nest.steps.push(Step::Each { moves, into: self.var(var), is_outermost: false });
        nest.loops.push(Some(var));
        nest.bound.insert(var);
        self.advance(nest);
    }

    /// Moves each atom down by all that is known.
    fn advance(&mut self, nest: &mut Nest) {
        for walk in &mut nest.walks {
            while let Some(term) =
                walk.ahead.last().filter(|term| term.var().is_none_or(|var| nest.bound.contains(var)))
            {
                let key = self.term(term);
                let (from, to) = self.move_down(walk);
                nest.steps.push(if walk.is_negated {
                    Step::Probe { from, to, key }
                } else {
                    Step::Seek { from, to, key }
                });
                if walk.is_negated && walk.ahead.is_empty() {
                    nest.steps.push(Step::Absent(to));
                }
            }
        }
    }

    fn move_down(&mut self, walk: &mut Walk) -> (Cursor, Cursor) {
        walk.ahead.pop();
        let to = self.cursor();
        (std::mem::replace(&mut walk.cursor, to), to)
    }

    fn cursor(&mut self) -> Cursor {
        self.stage.cursors += 1;
        self.stage.cursors - 1
    }

    pub(super) fn var(&mut self, var: Var) -> Reg {
        let registers = &mut self.stage.registers;
        *self.registers.entry(var).or_insert_with(|| (registers.len(), registers.push(Id::NULL)).0)
    }

    pub(super) fn term(&mut self, term: &Term) -> Reg {
        let register = self.stage.registers.len();
        let value = match term {
            Term::Var(var) => return self.var(*var),
            Term::Value(value) => value,
            Term::Parameter(number) => {
                self.stage.parameters.push((*number, register));
                &Value::Null
            }
        };
        self.stage.registers.push(self.dictionary.intern(value));
        register
    }
}

/// One step for both the last so far and a plain set after it.
fn fused(nest: &Nest, set: &SetOf, wanted: &VarSet) -> Option<Step> {
    let (&[only], [], []) = (&*set.present, &*set.absent, &*set.except) else { return None };
    // The outermost loop stays as it is, so that threads can share it.
    let is_inner_and_dead = matches!(nest.loops[..], [_, .., Some(var)] if !wanted.contains(var));
    match nest.steps.last()? {
        Step::Each { moves, .. } if is_inner_and_dead => match **moves {
            [(keys, _), (sets, to)] | [(sets, to), (keys, _)] if to == only => {
                Some(Step::Unite { keys, sets })
            }
            _ => None,
        },
        &Step::Seek { from, to, key } if to == only => Some(Step::SetBelow { from, key }),
        _ => None,
    }
}
