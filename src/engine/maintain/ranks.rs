//! A rank for each fact, such that some derivation of it uses only facts of lower rank.
//!
//! A fact that still has such a derivation cannot be resting on itself, so a deletion may leave it be.
//! The ranks of a relation are one more relation, with the rank as a last column.

use super::keys;
use crate::engine::Relation;
use crate::engine::derive::{Fixpoint, Rules, recursive_atoms};
use crate::engine::scope::{SEED, atom};
use crate::engine::trie::{Collector, Edit, Trie};
use crate::error::Result;
use crate::program::plain::{Atom, Expr, Part, Predicate, Role, Rule, Stratum, Term, Var};
use crate::value::{Comparison, Value};

/// The facts of one round are spread over this many ranks, so that they can support each other too.
const RANKS_IN_A_ROUND: i64 = 16;

pub fn predicate(relation: usize) -> Predicate {
    Predicate { name: arcstr::literal!("rank"), role: Role::Ranks(relation as u32) }
}

/// Matches those facts of [`SEED`] that the rule derives from facts of lower rank.
pub fn supporting_body(rule: &Rule, stratum: &Stratum) -> Vec<Part> {
    let rank = |number: usize| Term::Var(Var((rule.variables.len() + number) as u32));
    let ranked = |of: &Atom, rank: Term| {
        let terms = if of.terms.is_empty() { vec![Term::Value(Value::Null)] } else { of.terms.clone() };
        atom(&predicate(stratum.position(&of.predicate).unwrap_or_default()), terms.into_iter().chain([rank]))
    };
    let mut body = rule.body.clone();
    for (number, (at, read)) in (1..).zip(recursive_atoms(rule, stratum)) {
        body[at] = ranked(read, rank(number));
        body.push(Part::Compare(Comparison::Less, Expr::Term(rank(number)), Expr::Term(rank(0))));
    }
    body.extend([atom(&SEED, rule.head.terms.clone()), ranked(&rule.head, rank(0))]);
    body
}

/// Ranks the facts in the journal from `clock` on, and gives the next free rank.
pub fn enter(fixpoint: &mut Fixpoint, mut clock: i64) -> Result<i64> {
    let (rules, dictionary, job) = (fixpoint.rules, fixpoint.context.dictionary, fixpoint.context.job);
    let mut ranked: Vec<Collector> =
        rules.layouts.iter().map(|layout| Collector::new(layout.order.len() + 1)).collect();
    for (relation, rows) in fixpoint.journal.take().unwrap_or_default() {
        let ranked = &mut ranked[relation];
        rows.view().each_group(rows.width(), &mut Vec::new(), &mut |row, _| {
            let spread = row.iter().fold(0u32, |hash, id| (hash ^ id.0).wrapping_mul(0x9E37_79B1)) >> 24;
            ranked.rows.extend(
                row.iter()
                    .copied()
                    .chain([dictionary.intern_int(clock + i64::from(spread) % RANKS_IN_A_ROUND)]),
            );
            ranked.tidy(job)
        })?;
        clock += RANKS_IN_A_ROUND;
    }
    for (relation, ranked) in ranked.into_iter().enumerate() {
        let ranks = as_relation(rules, relation, ranked.finish(job)?);
        fixpoint
            .scope
            .entry(predicate(relation))
            .or_insert_with(|| as_relation(rules, relation, Trie::empty(ranks.arity())))
            .insert_all(&ranks, job)?;
    }
    Ok(clock)
}

pub fn forget(fixpoint: &mut Fixpoint, relation: usize, rows: &Trie) -> Result<()> {
    let (rules, job) = (fixpoint.rules, fixpoint.context.job);
    let Some(ranks) = fixpoint.scope.get_mut(&predicate(relation)) else { return Ok(()) };
    let ranked = keys::extending(rows, rows.width(), ranks.trie(), job)?;
    ranks.edit(Edit::Remove, &as_relation(rules, relation, ranked), job)
}

fn as_relation(rules: &Rules, relation: usize, rows: Trie) -> Relation {
    let order = &rules.layouts[relation].order;
    Relation::from_trie(rows.width(), order.iter().copied().chain([order.len() as u32]).collect(), rows)
}
