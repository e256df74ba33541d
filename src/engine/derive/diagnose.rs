//! Settles whether what went wrong in a rule is an error, and words it.

use super::Join;
use crate::engine::Relation;
use crate::engine::run::{Faults, Suspect};
use crate::engine::scope::{Context, SEED, Scope, With, atom, temporary};
use crate::error::{Code, Error, Result};
use crate::program::plain::{Definition, Part, Rule, Term, VarSet, evaluable};
use crate::value::{Brief, ColumnType, Dictionary, Id};
use std::sync::Arc;

/// A fault is an error if the rest of the body has a match for its values. Finding that out is a join too,
/// which may meet further faults; those parts are then left out in turn.
pub fn faults(
    rule: &Arc<Rule>,
    body: &[Part],
    faults: Faults,
    scope: &dyn Scope,
    context: Context,
) -> Result<()> {
    let mut names = (0..).map(|number| temporary(arcstr::literal!("faulty"), number));
    let name = names.find(|name| scope.get(name).is_none()).unwrap_or(SEED);
    for Suspect { site, rows, .. } in faults.into_suspects() {
        let terms: Vec<Term> = site.vars.iter().copied().map(Term::Var).collect();
        let is_left_out =
            |part: &Part| *part == site.part || site.within.iter().any(|around| *around.part == *part);
        let others = body.iter().chain(site.within.iter().flat_map(|around| &around.body));
        let others = others.filter(|part| !is_left_out(part));
        let others: Vec<Part> = others.cloned().chain([atom(&name, terms.clone())]).collect();
        let rest: Vec<Part> =
            evaluable(&others, &mut VarSet::default()).into_iter().map(|at| others[at].clone()).collect();

        let faulty = Relation::from_rows(terms.len(), vec![rows], context.job)?;
        let scope = With(scope, &name, &faulty);
        let mut further = Faults::default();
        let errors = Join::new(rule, rest.clone(), terms.clone()).run(&scope, None, context, &mut further)?;
        if errors.is_empty() {
            self::faults(rule, &rest, further, &scope, context)?;
            continue;
        }
        let errors = Relation::in_natural_order(terms.len(), errors);
        let least = errors.sorted(&[], Some(1), context.dictionary, context.job)?;
        let least = &least[..terms.len()];

        return Err(fault_error(
            rule,
            &terms,
            least,
            &cause(rule, &site.part, &terms, least, &scope, context)?,
            context,
        ));
    }
    Ok(())
}

/// Why `part` faults where `terms` have the values of `row`.
pub fn cause(
    rule: &Arc<Rule>,
    part: &Part,
    terms: &[Term],
    row: &[Id],
    scope: &dyn Scope,
    context: Context,
) -> Result<String> {
    let again = vec![atom(&SEED, terms.to_vec()), part.clone()];
    let mut met = Faults::default();
    Join::new(rule, again, Vec::new()).run(
        &With(scope, &SEED, &context.one_row(row)?),
        None,
        context,
        &mut met,
    )?;
    let cause = met.into_suspects().pop().and_then(|suspect| suspect.last);
    Ok(cause.map_or("a computation fails".into(), |fault| fault.to_string()))
}

pub fn fault_error(rule: &Rule, terms: &[Term], row: &[Id], cause: &str, context: Context) -> Error {
    Error::new(Code::Fault, format!("in {}, {cause}", rule.origin.title()))
        .at(rule.origin.place.clone(), bindings(rule, terms, row, context))
        .with_help("add a condition that rules such values out; it may stand anywhere in the body")
}

fn bindings(rule: &Rule, terms: &[Term], row: &[Id], context: Context) -> String {
    let binding = |(term, &id): (&Term, &Id)| {
        let name = rule.variables.get(term.var()?.0 as usize).filter(|name| *name != "_")?;
        Some(format!("{name} = {}", Brief(&context.dictionary.value(id))))
    };
    let bindings: Vec<String> = terms.iter().zip(row).filter_map(binding).collect();
    if bindings.is_empty() { "here".into() } else { format!("where {}", bindings.join(", ")) }
}

/// Fails if one of `facts` has a value that its column refuses.
pub fn types(definition: &Definition, facts: &Relation, scope: &dyn Scope, context: Context) -> Result<()> {
    if definition.types.is_empty() {
        return Ok(());
    }
    let dictionary = context.dictionary;
    let misfits = |row: &[Id]| misfit(definition, row, dictionary).is_some();
    let values = |row: &[Id]| row.iter().map(|&id| dictionary.value(id).into_owned()).collect::<Vec<_>>();
    let (mut rows, mut least) = (facts.rows(), None::<Vec<Id>>);
    while let Some(row) = rows.next_row() {
        if misfits(row) && least.as_ref().is_none_or(|least| values(row) < values(least)) {
            least = Some(row.to_vec());
        }
    }
    let Some(row) = least else { return Ok(()) };
    let seed = context.one_row(&row)?;
    require_fit(definition, &row, dictionary, &mut |rule| {
        let body = rule.body.iter().cloned().chain([atom(&SEED, rule.head.terms.clone())]).collect();
        let scope = With(scope, &SEED, &seed);
        Ok(!Join::new(rule, body, Vec::new()).run(&scope, None, context, &mut Faults::default())?.is_empty())
    })
}

fn misfit(definition: &Definition, row: &[Id], dictionary: &Dictionary) -> Option<(usize, ColumnType)> {
    definition.types.iter().copied().find(|(column, kind)| !kind.accepts(&dictionary.value(row[*column])))
}

/// Fails if a column refuses its value in `row`, and points at the first rule that `gives` the row.
pub fn require_fit(
    definition: &Definition,
    row: &[Id],
    dictionary: &Dictionary,
    gives: &mut dyn FnMut(&Arc<Rule>) -> Result<bool>,
) -> Result<()> {
    let Some((column, kind)) = misfit(definition, row, dictionary) else { return Ok(()) };
    let shown: Vec<String> = row.iter().map(|&id| Brief(&dictionary.value(id)).to_string()).collect();
    let fact = format!("{}({})", definition.predicate, shown.join(", "));
    let error = Error::new(
        Code::WrongType,
        format!("`{fact}` is derived, but column {} has the type `{kind}`", column + 1),
    )
    .with_help(match kind.base {
        crate::value::BaseType::Share => "a share is a number from 0 to 1: keep the value within that",
        _ => "convert the value, rule it out, or change the type in the declaration",
    });
    for rule in &definition.rules {
        if gives(rule)? {
            return Err(error
                .at(rule.origin.place.clone(), format!("{} gives {}", rule.origin.title(), shown[column])));
        }
    }
    Err(error)
}
