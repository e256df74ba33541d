//! What a proof of the goal may need: for each derived relation, values of some of its columns.

use super::Fact;
use super::probe::{Probe, Prover};
use crate::engine::Relation;
use crate::engine::scope::{Relations, SEED, With, atom, temporary};
use crate::error::Result;
use crate::program::plain::{Atom, Definition, Expr, Part, Predicate, Program, Rule, Term, VarSet};
use crate::value::{Comparison, Id};
use indexmap::IndexMap;
use std::collections::BTreeMap;
use std::sync::Arc;

/// A relation that is called in more ways than this is wanted whole.
const MOST_CALLS: usize = 8;

/// Which atoms may give values to the atoms after them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// Those of the rule's own recursion too, and of two that are as good, the first.
    FromFirst,
    /// The same, but the last.
    FromLast,
    BelowRecursion,
    /// The search ends where it would make a difference.
    Undecided,
}

pub struct Wanted {
    pub goal: Fact,
    /// The derived relations that have been met, the goal's first.
    pub relations: IndexMap<Predicate, Called>,
    calls: Vec<Call>,
    /// The values of each call so far.
    pub values: Relations,
    /// Those that have not been passed on yet, by call.
    news: BTreeMap<usize, Relation>,
    depth: usize,
    reach: Reach,
}

pub struct Called {
    pub definition: Arc<Definition>,
    calls: Vec<usize>,
}

/// One way of asking for a relation.
struct Call {
    relation: usize,
    columns: Vec<usize>,
    /// Made when they are first needed.
    passes: Option<Vec<Pass>>,
}

/// Turns values of one call into values of another.
struct Pass {
    to: usize,
    probe: Probe,
}

impl Wanted {
    pub fn new(prover: Prover, definition: &Arc<Definition>, goal: &Fact, reach: Reach) -> Result<Wanted> {
        let (relations, calls, values, news) = Default::default();
        let mut wanted = Wanted { goal: goal.clone(), relations, calls, values, news, depth: 0, reach };
        let call = wanted.call(definition, |_| true);
        let row: Vec<Id> = wanted.calls[call].columns.iter().map(|&column| goal.row[column]).collect();
        wanted.add(call, prover.context().one_row(&row)?, prover)?;
        Ok(wanted)
    }

    /// Whether it covers proofs of any height.
    pub fn is_complete(&self) -> bool {
        self.news.is_empty()
    }

    /// For each call of a relation, what holds its values, and the columns that they are for.
    pub fn calls_of(&self, relation: usize) -> impl Iterator<Item = (Predicate, &[usize])> {
        self.relations[relation].calls.iter().map(|&call| (values_of(call), &self.calls[call].columns[..]))
    }

    /// Goes on until it covers all proofs of this height. It is of no more use, and gives `false`, if its reach
    /// has to be decided.
    pub fn deepen(&mut self, prover: Prover, depth: usize) -> Result<bool> {
        while self.depth < depth && !self.is_complete() {
            self.depth += 1;
            let mut news = std::mem::take(&mut self.news);
            while !news.is_empty() {
                for (call, values) in news {
                    if !self.pass_on(call, &values, prover)? {
                        return Ok(false);
                    }
                }
                // A helper relation adds nothing to the height.
                let is_hidden = |call: usize| self.relations[self.calls[call].relation].is_hidden();
                (news, self.news) =
                    std::mem::take(&mut self.news).into_iter().partition(|it| is_hidden(it.0));
            }
        }
        Ok(true)
    }

    fn pass_on(&mut self, call: usize, news: &Relation, prover: Prover) -> Result<bool> {
        prover.job.check()?;
        let passes = self.calls[call].passes.take().or_else(|| self.passes(call, prover.database.program()));
        let Some(mut passes) = passes else { return Ok(false) };
        for Pass { to, probe } in &mut passes {
            let values = probe.run(&With(&Relations::new(), &SEED, news), prover)?;
            self.add(*to, values, prover)?;
        }
        self.calls[call].passes = Some(passes);
        Ok(true)
    }

    fn add(&mut self, call: usize, values: Relation, prover: Prover) -> Result<()> {
        let empty = || Relation::empty(values.arity());
        let known = self.values.entry(values_of(call)).or_insert_with(empty);
        let new = values.minus(known, prover.job)?;
        if !new.is_empty() {
            known.insert_all(&new, prover.job)?;
            self.news.entry(call).or_insert_with(empty).insert_all(&new, prover.job)?;
        }
        Ok(())
    }

    /// A call that is given only some of these columns serves as well.
    fn call(&mut self, definition: &Arc<Definition>, is_given: impl Fn(usize) -> bool) -> usize {
        let entry = self.relations.entry(definition.predicate.clone());
        let relation = entry.index();
        let called =
            entry.or_insert_with(|| Called { definition: Arc::clone(definition), calls: Vec::new() });
        let serves = |call: &&usize| self.calls[**call].columns.iter().all(|&column| is_given(column));
        called.calls.iter().find(serves).copied().unwrap_or_else(|| {
            let is_key =
                |column| called.calls.len() < MOST_CALLS && Some(column) != definition.chosen_column();
            let columns =
                (0..definition.arity).filter(|&column| is_given(column) && is_key(column)).collect();
            called.calls.push(self.calls.len());
            self.calls.push(Call { relation, columns, passes: None });
            self.calls.len() - 1
        })
    }

    fn passes(&mut self, call: usize, program: &Program) -> Option<Vec<Pass>> {
        let definition = Arc::clone(&self.relations[self.calls[call].relation].definition);
        let columns = self.calls[call].columns.clone();
        let each = definition.rules.iter().map(|rule| self.passes_in(rule, &columns, program));
        Some(each.collect::<Option<Vec<_>>>()?.into_iter().flatten().collect())
    }

    /// Takes the parts in the order in which values reach them. Each derived atom gets what those before give.
    fn passes_in(&mut self, rule: &Rule, columns: &[usize], program: &Program) -> Option<Vec<Pass>> {
        let stratum = program.stratum_of(&rule.head.predicate);
        let is_own = |atom: &Atom| stratum.is_some_and(|it| it.position(&atom.predicate).is_some());
        let is_recursive = rule.body.iter().flat_map(Part::atoms).any(is_own);
        let mut context = vec![atom(&SEED, at_columns(&rule.head.terms, columns))];
        let mut bound = context[0].vars();
        let (mut waiting, mut has_withheld): (Vec<&Part>, _) = (rule.body.iter().collect(), false);
        if self.reach == Reach::FromLast {
            waiting.reverse();
        }
        let mut passes = Vec::new();
        loop {
            let urgency = |at: usize| Some((urgency(waiting[at], &bound, is_recursive, program)?, at));
            let Some((urgency, at)) = (0..waiting.len()).filter_map(urgency).min() else {
                return Some(passes);
            };
            if urgency == Urgency::Unreached && self.reach == Reach::Undecided && has_withheld {
                return None;
            }
            let part = waiting.remove(at);
            if let Part::Atom(atom) = part
                && let Some(definition) = program.definition(&atom.predicate)
            {
                let to = self.call(definition, |column| is_known(&atom.terms[column], &bound));
                let output = at_columns(&atom.terms, &self.calls[to].columns);
                let body = if output.is_empty() { context[..1].to_vec() } else { context.clone() };
                passes.push(Pass { to, probe: Probe::new(rule, body, output) });
                if urgency == Urgency::Unreached || part.vars().is_subset(&bound) {
                    continue;
                } else if is_own(atom) && !matches!(self.reach, Reach::FromFirst | Reach::FromLast) {
                    has_withheld = true;
                    continue;
                }
            }
            bound.extend(part.vars());
            context.push(part.clone());
        }
    }
}

impl Called {
    pub fn is_hidden(&self) -> bool {
        self.definition.predicate.is_hidden()
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Urgency {
    Computation,
    /// With so many unknown terms.
    Stated(usize),
    Derived(usize),
    /// A derived atom that no value reaches.
    Unreached,
}

/// `None` for a part that is of no use, for now.
fn urgency(part: &Part, bound: &VarSet, is_recursive: bool, program: &Program) -> Option<Urgency> {
    let is_of_use = match part {
        Part::Atom(atom) => {
            let unknown = atom.terms.iter().filter(|term| !is_known(term, bound)).count();
            return match (unknown < atom.terms.len(), program.stratum_of(&atom.predicate)) {
                (true, None) => Some(Urgency::Stated(unknown)),
                (true, Some(_)) => Some(Urgency::Derived(unknown)),
                (false, stratum) => stratum.map(|_| Urgency::Unreached),
            };
        }
        Part::Not { .. } | Part::Aggregate(_) => false,
        Part::Compare(Comparison::Equal, Expr::Term(_), Expr::Term(_)) => true,
        Part::Match(whole, _) if is_known(whole, bound) => true,
        // In a recursion, new values could be wanted without end.
        _ => !is_recursive || part.vars().is_subset(bound),
    };
    (is_of_use && part.binds(bound)).then_some(Urgency::Computation)
}

fn is_known(term: &Term, bound: &VarSet) -> bool {
    term.var().is_none_or(|var| bound.contains(var))
}

fn values_of(call: usize) -> Predicate {
    temporary(arcstr::literal!("wanted"), call as u32)
}

pub fn at_columns(terms: &[Term], columns: &[usize]) -> Vec<Term> {
    columns.iter().map(|&column| terms[column].clone()).collect()
}
