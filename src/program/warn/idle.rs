//! Rules that can never give a fact.

use crate::program::plain::{Atom, Expr, Part, Predicate, Rule, Term, Title, name};
use crate::value::{Comparison, Value};
use std::collections::{HashMap, HashSet};

/// `term`, compared with a constant.
pub(super) type Bound<'a> = (&'a Term, Comparison, &'a Value);

/// Why no match of the body can exist, if its own parts show that.
pub(in crate::program) fn clash(rule: &Rule) -> Option<String> {
    let atoms =
        || rule.body.iter().filter_map(|part| if let Part::Atom(atom) = part { Some(atom) } else { None });
    let opposed = atoms().find(|atom| {
        let denial = Atom {
            predicate: Predicate::named(name::opposite(&atom.predicate.name)),
            terms: atom.terms.clone(),
        };
        atoms().any(|other| *other == denial) || rule.body.iter().any(|part| excludes(part, atom))
    });
    if let Some(atom) = opposed {
        return Some(format!(
            "it needs a fact of `{}` both to hold and not to",
            Title(name::positive(&atom.predicate.name))
        ));
    }
    let is_false = |part: &Part| match part {
        Part::Compare(comparison, Expr::Term(Term::Value(left)), Expr::Term(Term::Value(right))) => {
            !comparison.accepts(left.cmp(right))
        }
        Part::Compare(comparison, left, right) => {
            left == right && !comparison.accepts(std::cmp::Ordering::Equal)
        }
        _ => false,
    };
    let bounds: Vec<Bound> = rule.body.iter().filter_map(bound).collect();
    let exclude = |one: &Bound| bounds.iter().any(|other| are_disjoint(*one, *other));
    (rule.body.iter().any(is_false) || bounds.iter().any(exclude))
        .then(|| "its comparisons cannot all hold".into())
}

/// Whether `part` is a `not` that `atom` matches.
fn excludes(part: &Part, atom: &Atom) -> bool {
    let Part::Not { outer, body } = part else { return false };
    let [Part::Atom(absent)] = &body[..] else { return false };
    let is_any = |term: &Term| {
        term.var().is_some_and(|var| !outer.contains(&var))
            && absent.terms.iter().filter(|&it| it == term).count() == 1
    };
    absent.predicate == atom.predicate
        && absent.terms.iter().zip(&atom.terms).all(|(a, b)| a == b || is_any(a))
}

pub(super) fn bound(part: &Part) -> Option<Bound<'_>> {
    use Comparison::*;
    match part {
        Part::Compare(comparison, Expr::Term(term), Expr::Term(Term::Value(value))) => {
            Some((term, *comparison, value))
        }
        Part::Compare(comparison, Expr::Term(Term::Value(value)), Expr::Term(term)) => {
            let mirrored = match comparison {
                Less => Greater,
                LessOrEqual => GreaterOrEqual,
                Greater => Less,
                GreaterOrEqual => LessOrEqual,
                Equal | NotEqual => *comparison,
            };
            Some((term, mirrored, value))
        }
        _ => None,
    }
}

/// How a value can lie to two constants: below both, on one, between them, and so on.
pub(super) fn positions(one: &Value, other: &Value) -> impl Iterator<Item = [std::cmp::Ordering; 2]> {
    use std::cmp::Ordering::*;
    let order = one.cmp(other);
    [[Less, Less], [Equal, order], [order.reverse(), order], [order.reverse(), Equal], [Greater, Greater]]
        .into_iter()
}

fn are_disjoint(one: Bound, other: Bound) -> bool {
    one.0 == other.0 && !positions(one.2, other.2).any(|[a, b]| one.1.accepts(a) && other.1.accepts(b))
}

/// The relations among the heads of `rules` that never get a first fact. `can_start` tells of other sources.
pub(in crate::program) fn barren<'a>(
    rules: &[&'a Rule],
    can_start: impl Fn(&Predicate) -> bool,
) -> HashSet<&'a Predicate> {
    let mut barren: HashSet<&Predicate> =
        rules.iter().map(|rule| &rule.head.predicate).filter(|head| !can_start(head)).collect();
    let (mut readers, mut lacking) = (HashMap::<&Predicate, Vec<usize>>::new(), vec![0; rules.len()]);
    for (at, rule) in rules.iter().enumerate() {
        for read in needs(rule).filter(|read| barren.contains(read)) {
            readers.entry(read).or_default().push(at);
            lacking[at] += 1;
        }
    }
    let mut firing: Vec<usize> = (0..rules.len()).filter(|&at| lacking[at] == 0).collect();
    while let Some(at) = firing.pop() {
        barren.remove(&rules[at].head.predicate);
        for reader in readers.remove(&rules[at].head.predicate).into_iter().flatten() {
            lacking[reader] -= 1;
            firing.extend((lacking[reader] == 0).then_some(reader));
        }
    }
    barren
}

/// The relations that must have a fact for the rule to fire.
pub(in crate::program) fn needs(rule: &Rule) -> impl Iterator<Item = &Predicate> {
    rule.body.iter().filter_map(|part| if let Part::Atom(atom) = part { Some(&atom.predicate) } else { None })
}
