//! Copies of recursive relations. A linear recursion costs one walk, whichever of its ends is given.

use super::Rewriter;
use super::body::{Known, Setting};
use super::calls::{Columns, at_columns, given_columns};
use crate::engine::derive::recursive_atoms;
use crate::engine::scope::atom;
use crate::program::plain::{Atom, Definition, Merge, Part, Predicate, Rule, Stratum, Term, Var};
use std::sync::Arc;

/// A recursion that needs more copies than this, for different given columns, is computed whole.
const MOST_COPIES: usize = 64;

/// The copies that are being made of a stratum's relations.
pub struct Recursion<'a> {
    stratum: &'a Stratum,
    copies: Vec<Copy>,
    /// Set if it turns out to need all of one of its relations.
    is_in_vain: bool,
}

#[derive(Clone)]
struct Copy {
    of: usize,
    columns: Columns,
    predicate: Predicate,
    wanted: Predicate,
}

impl Recursion<'_> {
    pub fn has(&self, predicate: &Predicate) -> bool {
        self.stratum.position(predicate).is_some()
    }
}

impl Rewriter<'_> {
    pub(super) fn copy_recursive(
        &mut self,
        stratum: &Stratum,
        call: &Atom,
        columns: Columns,
        known: &Known,
        caller: Setting,
    ) -> Option<Predicate> {
        let of = stratum.position(&call.predicate)?;
        let definition = &stratum.definitions[of];
        let carried = carried_columns(definition, stratum);
        let (keys, moving): (Columns, Columns) = columns.iter().partition(|column| carried.contains(column));
        let walks_back = moving.len() + carried.len() == definition.arity
            && can_walk_back(definition, stratum, &carried, &moving);
        // A constant is one start, where a variable may stand for any number.
        let is_fixed = |columns: &Columns| at_columns(call, columns).iter().all(|term| term.var().is_none());
        if walks_back && !moving.is_empty() && (keys.is_empty() || (is_fixed(&moving) && !is_fixed(&keys))) {
            let wanted = self.wanted(call, &moving, known, caller.rule);
            return self.copy_backwards(definition, stratum, &wanted, &moving, caller.in_cycle);
        }
        if !keys.is_empty() {
            let wanted = self.wanted(call, &keys, known, caller.rule);
            return Some(self.copy_forwards(definition, stratum, &wanted, &keys, caller.in_cycle));
        }
        let mut recursion = Recursion { stratum, copies: Vec::new(), is_in_vain: false };
        let first = self.copy_for(of, columns, &mut recursion);
        self.ask(&first.wanted, call, &first.columns, known, caller.rule);
        let mut done = 0;
        while let Some(copy) = recursion.copies.get(done).cloned().filter(|_| !recursion.is_in_vain) {
            for rule in &stratum.definitions[copy.of].rules {
                let start = atom(&copy.wanted, at_columns(&rule.head, &copy.columns));
                let body = self.body(
                    &rule.body,
                    Known::starting_from(start.clone()),
                    cyclic(rule, stratum),
                    Some(&mut recursion),
                );
                self.add_rule(
                    &copy.predicate,
                    rule.head.terms.clone(),
                    [vec![start], body].concat(),
                    rule,
                    0,
                );
            }
            done += 1;
        }
        (!recursion.is_in_vain).then_some(first.predicate)
    }

    /// Redirects an atom of the stratum that is being copied.
    pub(super) fn call_within(
        &mut self,
        call: &mut Atom,
        known: &Known,
        caller: Setting,
        recursion: &mut Recursion,
    ) {
        let of = recursion.stratum.position(&call.predicate).unwrap_or_default();
        let columns = given_columns(call, &recursion.stratum.definitions[of], known);
        let reads_copy = |part: &Part| matches!(part, Part::Atom(atom) if recursion.copies.iter().any(|copy| copy.predicate == atom.predicate));
        let asks_by_best = caller.has_best && known.parts.iter().any(reads_copy);
        recursion.is_in_vain |= columns.is_empty() || asks_by_best || recursion.copies.len() > MOST_COPIES;
        let copy = self.copy_for(of, columns, recursion);
        self.ask(&copy.wanted, call, &copy.columns, known, caller.rule);
        call.predicate = copy.predicate;
    }

    /// A copy that is given some of these columns serves as well.
    fn copy_for(&mut self, of: usize, columns: Columns, recursion: &mut Recursion) -> Copy {
        let serves =
            |copy: &&Copy| copy.of == of && copy.columns.iter().all(|column| columns.contains(column));
        recursion.copies.iter().find(serves).cloned().unwrap_or_else(|| {
            let definition = &recursion.stratum.definitions[of];
            let predicate = self.define(&definition.predicate.name, definition.arity, Some(definition));
            let copy = Copy { of, wanted: self.define("wanted", columns.len(), None), columns, predicate };
            recursion.copies.push(copy.clone());
            copy
        })
    }

    /// Where the recursion carries the given columns, it is enough to narrow where it starts.
    fn copy_forwards(
        &mut self,
        definition: &Definition,
        stratum: &Stratum,
        wanted: &Predicate,
        columns: &Columns,
        in_cycle: bool,
    ) -> Predicate {
        let copy = self.define(&definition.predicate.name, definition.arity, Some(definition));
        for rule in &definition.rules {
            let mut rest = rule.body.clone();
            let recursive: Vec<(usize, &Atom)> = recursive_atoms(rule, stratum).collect();
            let mut starts: Vec<Part> =
                recursive.iter().map(|(_, read)| atom(&copy, read.terms.clone())).collect();
            recursive.iter().rev().for_each(|&(at, _)| _ = rest.remove(at));
            let setting = cyclic(rule, stratum);
            let setting =
                if recursive.is_empty() && !in_cycle { Setting { in_cycle, ..setting } } else { setting };
            if recursive.is_empty() {
                starts.push(atom(wanted, at_columns(&rule.head, columns)));
            }
            let rest = self.body(&rest, Known::starting_from(starts[0].clone()), setting, None);
            self.add_rule(&copy, rule.head.terms.clone(), [starts, rest].concat(), rule, 0);
        }
        copy
    }

    /// Where the recursion changes just the given columns, it is run backwards from them to where it can start.
    fn copy_backwards(
        &mut self,
        definition: &Definition,
        stratum: &Stratum,
        wanted: &Predicate,
        columns: &Columns,
        in_cycle: bool,
    ) -> Option<Predicate> {
        let copy = self.define(&definition.predicate.name, definition.arity, Some(definition));
        let leads_to = self.define("leads_to", 2 * columns.len(), None);
        let goal = |rule: &Rule| {
            (0..columns.len())
                .map(|at| Term::Var(Var((rule.variables.len() + at) as u32)))
                .collect::<Vec<_>>()
        };
        let any = definition.rules.first()?;
        self.add_rule(&leads_to, [goal(any), goal(any)].concat(), vec![atom(wanted, goal(any))], any, 0);
        for rule in &definition.rules {
            let start = atom(&leads_to, [goal(rule), at_columns(&rule.head, columns)].concat());
            let (mut rest, mut setting) = (rule.body.clone(), cyclic(rule, stratum));
            let (head, terms) = match recursive_atoms(rule, stratum).next() {
                Some((at, read)) => {
                    rest.remove(at);
                    (&leads_to, [goal(rule), at_columns(read, columns)].concat())
                }
                None => {
                    let mut terms = rule.head.terms.clone();
                    columns.iter().zip(goal(rule)).for_each(|(&column, goal)| terms[column] = goal);
                    setting.in_cycle = in_cycle;
                    (&copy, terms)
                }
            };
            let rest = self.body(&rest, Known::starting_from(start.clone()), setting, None);
            self.add_rule(head, terms, [vec![start], rest].concat(), rule, 0);
        }
        Some(copy)
    }
}

fn cyclic<'a>(rule: &'a Arc<Rule>, stratum: &Stratum) -> Setting<'a> {
    let has_best = stratum.definitions.iter().any(|definition| definition.merge != Merge::Union);
    Setting { rule, in_cycle: true, has_best, is_query: false, is_nested: false }
}

/// The columns in which every recursive atom has just what its rule's head has.
fn carried_columns(definition: &Definition, stratum: &Stratum) -> Columns {
    let carries = |rule: &Arc<Rule>, column: usize| {
        let head = &rule.head.terms[column];
        recursive_atoms(rule, stratum).all(|(_, read)| read.terms[column] == *head)
    };
    let columns = (0..definition.arity).filter(|_| stratum.definitions.len() == 1);
    columns.filter(|&column| definition.rules.iter().all(|rule| carries(rule, column))).collect()
}

/// Whether each recursive rule has one recursive atom, which its other atoms lead back to, and cares nothing
/// for what is carried.
fn can_walk_back(definition: &Definition, stratum: &Stratum, carried: &Columns, moving: &Columns) -> bool {
    let can = |rule: &Arc<Rule>| match recursive_atoms(rule, stratum).collect::<Vec<_>>()[..] {
        [] => true,
        [(at, read)] => {
            let others =
                || rule.body.iter().enumerate().filter(|&(other, _)| other != at).map(|(_, part)| part);
            let once = |atom: &Atom, var: Var| atom.vars().filter(|&other| other == var).count() == 1;
            let is_idle = |var: Var| {
                once(read, var) && once(&rule.head, var) && !others().any(|part| part.vars().contains(var))
            };
            let is_found = |term: &Term| {
                let finds = |part: &Part| matches!(part, Part::Atom(atom) if atom.terms.contains(term));
                term.var().is_none() || rule.head.terms.contains(term) || others().any(finds)
            };
            at_columns(read, carried).iter().all(|term| term.var().is_some_and(is_idle))
                && at_columns(read, moving).iter().all(is_found)
        }
        _ => false,
    };
    stratum.definitions.len() == 1 && definition.merge == Merge::Union && definition.rules.iter().all(can)
}
