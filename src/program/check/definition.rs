//! Gathers a relation's rules, and decides how the facts that they give are merged.

use crate::error::{Code, Error, Result};
use crate::program::lower::{Input, Lowered, Reduction, Template};
use crate::program::plain::{Definition, Merge, Predicate, Rule, name};
use crate::program::{Clause, Schema};
use crate::value::Word;
use std::{collections::BTreeMap, sync::Arc};

type Clauses = [(Arc<Clause>, Arc<Lowered>)];

pub enum Defined {
    Computed(Definition),
    Inlined(Template),
}

/// `clauses` are in their order, and `cycle` are the relations that are defined together with theirs.
pub fn define(
    clauses: &Clauses,
    schema: Option<&Schema>,
    has_facts: bool,
    cycle: &[Predicate],
) -> Result<Option<Defined>> {
    let rules = in_tiers(clauses);
    let Some(head) = rules.first().map(|rule| &rule.head) else { return Ok(None) };
    let (predicate, arity) = (head.predicate.clone(), head.terms.len());
    let merge = merge(clauses, &predicate, arity, has_facts)?;
    // A backward step may deny a fact that the columns could never hold.
    let types =
        schema.filter(|_| !name::is_denied(&predicate.name)).into_iter().flat_map(Schema::types).collect();
    let definition = Definition { predicate, arity, merge, rules, types };

    let inputs = inputs(clauses)?;
    let (Some(input), Some(schema)) = (inputs.first(), schema) else {
        return Ok(Some(Defined::Computed(definition)));
    };
    if cycle.len() > 1
        || clauses
            .iter()
            .flat_map(|(clause, _)| clause.reads())
            .any(|atom| *atom.name == definition.predicate.name)
    {
        let (variable, relation) = (&input.variable, Word(&schema.name));
        return Err(Error::new(
            Code::Unbound,
            format!("nothing binds `{variable}` in this rule for `{relation}`"),
        )
        .at(input.place.clone(), format!("only tests `{variable}`"))
        .with_help(format!(
            "`{relation}` is recursive, so its callers cannot bind `{variable}`: bind it by an atom"
        )));
    }
    let depth = clauses.iter().map(|(_, lowered)| lowered.depth).max().unwrap_or(0);
    Ok(Some(Defined::Inlined(Template { definition, schema: schema.clone(), has_facts, inputs, depth })))
}

fn in_tiers(clauses: &Clauses) -> Vec<Arc<Rule>> {
    let rules = |fallback| {
        clauses.iter().filter(move |(clause, _)| clause.fallback == fallback).map(|(_, it)| &it.rules)
    };
    let fallbacks = rules(true)
        .zip(1..)
        .flat_map(|(rules, tier)| rules.iter().map(move |rule| Arc::new(Rule { tier, ..Rule::clone(rule) })));
    rules(false).flatten().cloned().chain(fallbacks).collect()
}

/// The columns that callers bind. A rule may ignore one only if another rule, or branch, tests it.
fn inputs(clauses: &Clauses) -> Result<Vec<Input>> {
    let mut inputs = BTreeMap::new();
    for (clause, lowered) in clauses {
        for (column, variable) in &lowered.tested {
            let input = || Input { column: *column, variable: variable.clone(), place: clause.place.clone() };
            inputs.entry(*column).or_insert_with(input);
        }
    }
    match clauses
        .iter()
        .flat_map(|(_, lowered)| &lowered.ignored)
        .find(|(column, _)| !inputs.contains_key(column))
    {
        Some((_, error)) => Err(error.clone()),
        None => Ok(inputs.into_values().collect()),
    }
}

fn merge(clauses: &Clauses, relation: &Predicate, arity: usize, has_facts: bool) -> Result<Merge> {
    let fallback = clauses.iter().find(|(clause, _)| clause.fallback).map(|(clause, _)| clause);
    if let Some(fallback) = fallback.filter(|_| arity == 0) {
        return Err(Error::new(
            Code::Misplaced,
            format!("`{relation}` has no argument for `else` to choose"),
        )
        .at(fallback.place.clone(), "a fallback for the last argument")
        .with_help("leave out `else`"));
    }
    let Some((reducing, lowered)) = clauses.iter().find(|(_, lowered)| lowered.reduction != Reduction::None)
    else {
        return Ok(if fallback.is_some() { Merge::Fallback } else { Merge::Union });
    };
    let refusal = |message: String, help: &str| {
        Error::new(Code::BadAggregate, message)
            .at(reducing.place.clone(), "aggregates in its head")
            .with_help(help)
    };
    let apart = "give the aggregate a relation of its own, or write it with braces in the body";
    let Reduction::Best(column, best) = lowered.reduction else {
        let alone =
            || refusal(format!("`{relation}` aggregates in its head, so it can have just that rule"), apart);
        return match clauses.iter().find(|(other, _)| other.label != reducing.label) {
            Some((other, _)) => Err(alone().at(other.place.clone(), "another rule")),
            None if has_facts => Err(alone().with_message(format!(
                "`{relation}` aggregates in its head, so it can have just that rule and no stated facts"
            ))),
            None => Ok(Merge::Union),
        };
    };
    if let Some(fallback) = fallback {
        let message = format!("`{relation}` cannot both keep the best value and have `else` rules");
        return Err(refusal(message, apart).at(fallback.place.clone(), "a fallback"));
    }
    match clauses.iter().find(|(_, other)| ![Reduction::None, lowered.reduction].contains(&other.reduction)) {
        Some((other, _)) => {
            let help = "the rules of one relation must all use `min`, or all `max`, and in the same column";
            Err(refusal(format!("the rules of `{relation}` aggregate in different ways"), help)
                .at(other.place.clone(), "aggregates differently"))
        }
        None => Ok(Merge::Best { column, best }),
    }
}
