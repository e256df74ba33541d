//! Joins and comparisons between columns that never hold the same kind of value.

use crate::error::{Code, Error};
use crate::program::names::Names;
use crate::program::plain::{Atom, Expr, Part, Predicate, Program, Role, Rule, Term, Var};
use crate::value::{BaseType, Comparison, Function, Kind, Word};
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

/// The kinds of value among the stated facts of a relation, in one column.
pub type StatedKinds<'a> = &'a dyn Fn(&Predicate, usize) -> Vec<Kind>;

/// How many rules are followed to learn the kinds of one derived column.
const MAX_RULES: usize = 32;

/// Never null, and never empty.
type Kinds = BTreeSet<Kind>;

/// Where a value comes from, in words, and what it can be.
type Source = (String, Kinds);

/// At most one warning, since several rules may come from one statement.
pub fn mismatches<'a>(
    rules: impl IntoIterator<Item = &'a Arc<Rule>>,
    names: &Names,
    program: &Program,
    stated: StatedKinds,
) -> Vec<Error> {
    let columns = Columns { names, program, stated };
    let warning = |rule: &Arc<Rule>| {
        let (a, b) = columns.clash(&rule.body, &HashMap::new())?;
        let (a, b) = (describe(&a), describe(&b));
        let warning = Error::new(Code::KindMismatch, format!("{a}, but {b}"))
            .at(rule.origin.place.clone(), "joins or compares them")
            .with_help("values of different kinds are never equal: convert one side, or declare the column's type before importing");
        Some(warning)
    };
    rules.into_iter().find_map(warning).into_iter().collect()
}

fn describe((source, kinds): &Source) -> String {
    let noun = |kind: &Kind| match kind {
        Kind::Null => "null",
        Kind::Bool => "booleans",
        Kind::Number => "numbers",
        Kind::Text => "text",
        Kind::List => "lists",
        Kind::Formula => "formulas",
    };
    format!("{source} holds {}", kinds.iter().map(noun).collect::<Vec<_>>().join(" and "))
}

struct Columns<'a> {
    names: &'a Names,
    program: &'a Program,
    stated: StatedKinds<'a>,
}

/// The first column that each variable stands in.
type Homes<'a> = HashMap<Var, (&'a Predicate, usize)>;

impl Columns<'_> {
    fn clash<'a>(&self, body: &'a [Part], outer: &Homes<'a>) -> Option<(Source, Source)> {
        let mut homes = outer.clone();
        let differ = |a: (&Predicate, usize), b: (&Predicate, usize)| {
            let (a, b) = (self.source(a)?, self.source(b)?);
            a.1.is_disjoint(&b.1).then_some((a, b))
        };
        for (var, column) in atoms(body).flat_map(columns_of) {
            let home = *homes.entry(var).or_insert(column);
            if let Some(clash) = (home != column).then(|| differ(home, column)).flatten() {
                return Some(clash);
            }
        }
        body.iter().find_map(|part| match part {
            Part::Compare(_, left, right) => differ(*homes.get(&left.var()?)?, *homes.get(&right.var()?)?),
            _ => part.nested().iter().find_map(|inner| self.clash(inner, &homes)),
        })
    }

    /// `None` if nothing is known of the column, or if it is empty.
    fn source(&self, (predicate, column): (&Predicate, usize)) -> Option<Source> {
        let schema = self.names.schema(&predicate.name).filter(|_| predicate.role == Role::Named)?;
        let kinds = self.kinds(predicate, column).filter(|kinds| !kinds.is_empty())?;
        let name = schema.column_names().nth(column).map(|name| format!("`{}`", Word(name)));
        Some((format!("column {} of `{predicate}`", name.unwrap_or_else(|| (column + 1).to_string())), kinds))
    }

    /// All that a column can hold, found by following each rule to the column that it copies.
    fn kinds(&self, predicate: &Predicate, column: usize) -> Option<Kinds> {
        let mut kinds = Kinds::new();
        let mut seen = indexmap::IndexSet::from([(predicate, column)]);
        let (mut next, mut budget) = (0, MAX_RULES);
        while let Some(&(predicate, column)) = seen.get_index(next) {
            next += 1;
            if let Some(declared) = self.declared(predicate, column) {
                kinds.insert(declared);
                continue;
            }
            kinds.extend((self.stated)(predicate, column).into_iter().filter(|&kind| kind != Kind::Null));
            for rule in
                self.program.definition(predicate).into_iter().flat_map(|definition| &definition.rules)
            {
                budget = budget.checked_sub(1)?;
                match &rule.head.terms[column] {
                    Term::Value(value) => kinds.extend(Some(value.kind()).filter(|&kind| kind != Kind::Null)),
                    term => {
                        match atoms(&rule.body).flat_map(columns_of).find(|(var, _)| Some(*var) == term.var())
                        {
                            Some((_, copied)) => _ = seen.insert(copied),
                            None => _ = kinds.insert(computed(term, &rule.body)?),
                        }
                    }
                }
            }
        }
        Some(kinds)
    }

    fn declared(&self, predicate: &Predicate, column: usize) -> Option<Kind> {
        let schema = self.names.schema(&predicate.name).filter(|_| predicate.role == Role::Named)?;
        Some(match schema.columns.as_ref()?.get(column)?.accepts?.base {
            BaseType::Text => Kind::Text,
            BaseType::Int | BaseType::Number | BaseType::Share => Kind::Number,
            BaseType::Bool => Kind::Bool,
            BaseType::List => Kind::List,
        })
    }
}

/// The kind of a variable that arithmetic gives.
fn computed(term: &Term, body: &[Part]) -> Option<Kind> {
    body.iter().find_map(|part| match part {
        Part::Compare(Comparison::Equal, Expr::Term(result), Expr::Call(function, _)) if result == term => {
            let is_arithmetic = !matches!(
                function,
                Function::Named(_) | Function::List | Function::Prepend | Function::Formula(_)
            );
            is_arithmetic.then_some(Kind::Number)
        }
        _ => None,
    })
}

fn atoms(body: &[Part]) -> impl Iterator<Item = &Atom> {
    body.iter().filter_map(|part| if let Part::Atom(atom) = part { Some(atom) } else { None })
}

fn columns_of(atom: &Atom) -> impl Iterator<Item = (Var, (&Predicate, usize))> {
    atom.terms.iter().enumerate().filter_map(|(column, term)| Some((term.var()?, (&atom.predicate, column))))
}
