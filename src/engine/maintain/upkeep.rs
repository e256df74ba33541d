//! The joins that maintain a stratum.

use super::ranks;
use crate::engine::derive::{Join, Rules, from_change, guarded_body, recursive_atoms};
use crate::engine::scope::{SEED, atom};
use crate::program::plain::{Atom, Best, Expr, Merge, Part, Predicate, Rule, Term, Var, VarSet};
use crate::value::{Comparison, Function};
use hashbrown::HashMap;
use std::sync::Arc;

#[derive(Default)]
pub struct Upkeep {
    pub triggers: HashMap<Predicate, Vec<Trigger>>,
    /// For each relation, its rules run backwards, from facts or, where it has them, from keys.
    pub backwards: Vec<Vec<Backwards>>,
    /// If the recursion carries a key: the rules that need no recursion, run for some keys.
    pub starts_of_keys: Vec<Join>,
    /// Whether a best value can have come from a worse one of the same key that it has replaced.
    pub may_outgrow_support: bool,
}

/// Finds the facts of a rule that a change to one of its atoms touches.
pub struct Trigger {
    pub head: usize,
    /// For an atom inside `not` or an aggregate: the joins, innermost first, that lead from its changed facts
    /// to the bindings for which the outermost such part may come out differently.
    pub outwards: Vec<Join>,
    pub join: Join,
}

pub struct Backwards {
    pub join: Join,
    /// If the rule is recursive: the same, through facts of lower rank only.
    pub ranked: Option<Join>,
}

impl Upkeep {
    pub fn new(rules: &Rules) -> Upkeep {
        let mut upkeep = Upkeep::default();
        for (head, definition) in rules.stratum.definitions.iter().enumerate() {
            let mut backwards = Vec::new();
            for rule in &definition.rules {
                let output = rules.layouts[head].arrange(&rule.head);
                upkeep.add_triggers(rules, head, rule, &output);
                let seed = match definition.merge {
                    Merge::Union => atom(&SEED, rule.head.terms.clone()),
                    _ => atom(&SEED, output[..output.len().saturating_sub(1)].to_vec()),
                };
                let is_recursive = recursive_atoms(rule, &rules.stratum).next().is_some();
                if let Some(columns) = rules.layouts[head].key_columns.filter(|_| !is_recursive) {
                    let body = [vec![atom(&SEED, output[..columns].to_vec())], rule.body.clone()].concat();
                    upkeep.starts_of_keys.push(Join::new(rule, body, output.clone()));
                }
                backwards.push(Backwards {
                    ranked: is_recursive.then(|| {
                        Join::new(rule, ranks::supporting_body(rule, &rules.stratum), output.clone())
                    }),
                    join: Join::new(rule, [vec![seed], guarded_body(rule, definition)].concat(), output),
                });
                upkeep.may_outgrow_support |= is_recursive && !follows_its_source(rule, rules);
            }
            upkeep.backwards.push(backwards);
        }
        upkeep
    }

    fn add_triggers(&mut self, rules: &Rules, head: usize, rule: &Arc<Rule>, output: &[Term]) {
        for (at, part) in rule.body.iter().enumerate() {
            for Route { input, outwards, keys } in routes(part, rule) {
                if rules.stratum.position(input).is_some() {
                    continue;
                }
                let body = match part {
                    Part::Atom(_) => from_change(&rule.body, at),
                    _ => [vec![atom(&SEED, keys)], rule.body.clone()].concat(),
                };
                let trigger = Trigger { head, outwards, join: Join::new(rule, body, output.to_vec()) };
                self.triggers.entry(input.clone()).or_default().push(trigger);
            }
        }
    }
}

/// The way from an atom out to a part that holds it.
struct Route<'a> {
    input: &'a Predicate,
    outwards: Vec<Join>,
    /// What the last of them gives.
    keys: Vec<Term>,
}

/// Only atoms narrow the way, as leaving a match out for a failed computation could hide a fault.
fn routes<'a>(part: &'a Part, rule: &Arc<Rule>) -> Vec<Route<'a>> {
    let outer = match part {
        Part::Atom(atom) => {
            return vec![Route { input: &atom.predicate, outwards: Vec::new(), keys: atom.terms.clone() }];
        }
        Part::Not { outer, .. } => outer,
        Part::Aggregate(aggregate) => &aggregate.group,
        _ => return Vec::new(),
    };
    let mut found = Vec::new();
    for body in part.nested() {
        for (at, inner) in body.iter().enumerate() {
            for Route { input, mut outwards, keys } in routes(inner, rule) {
                let others = body
                    .iter()
                    .enumerate()
                    .filter(|&(other, part)| other != at && matches!(part, Part::Atom(_)));
                let parts = connected(atom(&SEED, keys), others.map(|(_, part)| part).collect());
                let bound: VarSet = parts.iter().flat_map(Part::vars).collect();
                let keys: Vec<Term> =
                    outer.iter().copied().filter(|&var| bound.contains(var)).map(Term::Var).collect();
                outwards.push(Join::new(rule, parts, keys.clone()));
                found.push(Route { input, outwards, keys });
            }
        }
    }
    found
}

/// `first`, and those of `others` that share variables with it, directly or not.
fn connected(first: Part, mut others: Vec<&Part>) -> Vec<Part> {
    let (mut bound, mut parts) = (first.vars(), vec![first]);
    while let Some(at) = others.iter().position(|part| part.vars().iter().any(|var| bound.contains(var))) {
        bound.extend(others[at].vars());
        parts.push(others.swap_remove(at).clone());
    }
    parts
}

/// Whether a rule's value, if it has one, is either strictly monotone in each value that it reads from its
/// stratum, or never better than that.
fn follows_its_source(rule: &Rule, rules: &Rules) -> bool {
    let value_of = |atom: &Atom| match rules.definition(rules.stratum.position(&atom.predicate)?).merge {
        Merge::Best { column, best } => Some((atom.terms[column].var()?, best)),
        _ => None,
    };
    let Some((value, best)) = value_of(&rule.head) else { return false };
    recursive_atoms(rule, &rules.stratum).all(|(_, atom)| {
        let follows = |(source, _)| {
            let only_worse = |name: &str| name == if best == Best::Min { "max" } else { "min" };
            let flows = |through: &dyn Fn(&Function) -> bool| {
                flows(source, &Expr::Term(Term::Var(value)), &rule.body, through, 0)
            };
            flows(&|function| matches!(function, Function::Add | Function::Subtract))
                || flows(&|function| only_worse(function.name()))
        };
        value_of(atom).is_some_and(follows)
    })
}

/// Whether `expr` is made from `source` by way of such functions only.
fn flows(source: Var, expr: &Expr, body: &[Part], through: &dyn Fn(&Function) -> bool, depth: usize) -> bool {
    let defines = |part: &Part| match part {
        Part::Compare(Comparison::Equal, left, right) => [(left, right), (right, left)]
            .iter()
            .any(|(var, value)| *var == expr && flows(source, value, body, through, depth + 1)),
        _ => false,
    };
    match expr {
        Expr::Call(function, arguments) => {
            through(function) && arguments.iter().any(|it| flows(source, it, body, through, depth))
        }
        _ => expr.var() == Some(source) || (expr.var().is_some() && depth < 3 && body.iter().any(defines)),
    }
}
