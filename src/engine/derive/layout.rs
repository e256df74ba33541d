//! Chooses the order in which a derived relation stores its columns, whatever order it is written in.

use crate::engine::relation::{Order, natural_order};
use crate::program::plain::{Atom, Definition, Merge, Part, Role, Rule, Stratum, Term};

pub struct Layout {
    pub order: Order,
    /// If each value of some leading columns can be finished on its own, how many those are.
    pub key_columns: Option<usize>,
}

impl Layout {
    pub fn of(definition: &Definition, stratum: &Stratum) -> Layout {
        let mut order = natural_order(definition.arity);
        let best = if let Merge::Best { column, .. } = definition.merge { Some(column) } else { None };
        if let Some(places) = places_in_full_join(definition, stratum) {
            order.sort_by(|&a, &b| places[a as usize].total_cmp(&places[b as usize]));
            return Layout { order, key_columns: None };
        }
        let moving = moving_column(definition, best, stratum);
        let last = moving.or_else(|| set_column(definition, stratum).filter(|_| best.is_none()));
        order.sort_by_key(|&column| (Some(column as usize) == best, Some(column as usize) == last));
        Layout { key_columns: moving.map(|_| order.len() - 1 - best.iter().len()), order }
    }

    /// An atom's terms in this order.
    pub fn arrange(&self, atom: &Atom) -> Vec<Term> {
        self.order.iter().filter_map(|&column| atom.terms.get(column as usize)).cloned().collect()
    }
}

/// The atoms of a rule that are of its own stratum, with their positions.
pub fn recursive_atoms<'a>(rule: &'a Rule, stratum: &Stratum) -> impl Iterator<Item = (usize, &'a Atom)> {
    rule.body.iter().enumerate().filter_map(|(at, part)| match part {
        Part::Atom(atom) if stratum.position(&atom.predicate).is_some() => Some((at, atom)),
        _ => None,
    })
}

/// For a join that keeps all of its variables: how early each column stands in the atoms, on average. Its rows
/// come out sorted if they are stored in that order.
fn places_in_full_join(definition: &Definition, stratum: &Stratum) -> Option<Vec<f64>> {
    let ([rule], Merge::Union, Role::Named) =
        (&definition.rules[..], definition.merge, definition.predicate.role)
    else {
        return None;
    };
    let atoms: Vec<&Atom> = rule.body.iter().filter_map(Part::as_atom).collect();
    let keeps_all = atoms.iter().flat_map(|atom| &atom.terms).all(|term| rule.head.terms.contains(term));
    (keeps_all && atoms.len() > 1 && definition.arity > 2 && recursive_atoms(rule, stratum).next().is_none())
        .then_some(())?;
    let place = |term: &Term| {
        let places: Vec<usize> =
            atoms.iter().filter_map(|atom| atom.terms.iter().position(|it| it == term)).collect();
        (!places.is_empty()).then(|| places.iter().sum::<usize>() as f64 / places.len() as f64)
    };
    rule.head.terms.iter().map(place).collect()
}

/// In a linear recursion that carries all else unchanged, but for a best value, the one column that changes.
fn moving_column(definition: &Definition, best: Option<usize>, stratum: &Stratum) -> Option<usize> {
    let mut moving = None;
    for rule in definition.rules.iter().filter(|_| stratum.definitions.len() == 1) {
        let atom = match recursive_atoms(rule, stratum).collect::<Vec<_>>()[..] {
            [] => continue,
            [(_, atom)] => atom,
            _ => return None,
        };
        for (column, term) in atom.terms.iter().enumerate() {
            let moves = *term != rule.head.terms[column] && Some(column) != best;
            if term.var().is_none()
                || atom.terms[..column].contains(term)
                || (moves && *moving.get_or_insert(column) != column)
            {
                return None;
            }
        }
    }
    moving
}

/// The column whose values the recursive rules most often just hand on, so that they can move as sets.
fn set_column(definition: &Definition, stratum: &Stratum) -> Option<usize> {
    let handed_on = |rule: &Rule, column: usize| {
        let term = &rule.head.terms[column];
        let uses =
            rule.body.iter().filter(|part| term.var().is_some_and(|var| part.vars().contains(var))).count();
        let keeps_it =
            |(_, atom): (usize, &Atom)| atom.predicate == rule.head.predicate && atom.terms[column] == *term;
        uses == 1 && recursive_atoms(rule, stratum).any(keeps_it)
    };
    (0..definition.arity)
        .max_by_key(|&column| definition.rules.iter().filter(|rule| handed_on(rule, column)).count())
}
