//! A query of one atom with a few answers is read straight off an index, with no plan and no budget.

use super::Database;
use super::relation::place_of;
use super::trie::View;
use crate::program::plain::{Atom, Part, Query, Term};
use crate::value::{Id, Value};
use smallvec::SmallVec;

/// More rows than this are left to the general way.
const MOST_ROWS: usize = 32;

/// Rows side by side, in the order of their values. A row of no columns is one null.
pub type FewRows = SmallVec<[Id; 4]>;

pub struct Lookup {
    atom: Atom,
    /// How many of its terms are values or parameters.
    given: usize,
    /// The atom's column for each of the answer's.
    columns: Vec<u32>,
}

impl Lookup {
    pub fn of(query: &Query) -> Option<Lookup> {
        let ([rule], [], []) = (&query.answer.rules[..], &query.helpers[..], &query.order[..]) else {
            return None;
        };
        let [Part::Atom(atom)] = &rule.body[..] else { return None };
        let column_of = |term: &Term| Some(atom.terms.iter().position(|other| other == term)? as u32);
        let is_first =
            |(at, term): (usize, &Term)| term.var().is_none() || column_of(term) == Some(at as u32);
        atom.terms.iter().enumerate().all(is_first).then_some(())?;
        let columns =
            rule.head.terms.iter().map(|term| term.var().and(column_of(term))).collect::<Option<_>>()?;
        Some(Lookup { atom: atom.clone(), given: atom.terms.len() - atom.vars().count(), columns })
    }

    /// `None` unless the relation is at hand, has a fitting index, and has few rows to give.
    #[inline]
    pub fn answer(&self, database: &Database, parameters: &[Value]) -> Option<FewRows> {
        let (predicate, dictionary, settled) =
            (&self.atom.predicate, database.dictionary(), std::cell::OnceCell::new());
        let facts = match database.program().stratum_of(predicate) {
            Some(_) => settled.get_or_init(|| database.settled.load()).get(predicate)?,
            None => database.stated(predicate)?,
        };
        let term = |column: &u32| &self.atom.terms[*column as usize];
        let index = facts
            .indexes()
            .find(|index| index.order[..self.given].iter().all(|column| term(column).var().is_none()))?;
        let (key, rest) = index.order.split_at(self.given);
        let mut view = index.trie.view();
        for column in key {
            let value = match term(column) {
                Term::Parameter(number) => parameters.get(*number)?,
                Term::Value(value) => value,
                Term::Var(_) => return None,
            };
            let Some(below) = dictionary.find(value).and_then(|id| view.child(id)) else {
                return Some(FewRows::new());
            };
            view = below;
        }
        match view {
            _ if view.is_empty() => Some(FewRows::new()),
            _ if self.columns.is_empty() => Some(FewRows::from_elem(Id::NULL, 1)),
            View::Flat(flat) if flat.len() <= MOST_ROWS => {
                let mut ids = FewRows::new();
                for row in (0..flat.len()).map(|at| flat.row(at, rest.len())) {
                    self.columns.iter().for_each(|&column| ids.push(row[place_of(rest, column)]));
                }
                if flat.len() > 1 {
                    let mut rows: Vec<&[Id]> = ids.chunks_exact(self.columns.len()).collect();
                    rows.sort_by_cached_key(|row| {
                        row.iter().map(|&id| dictionary.value(id)).collect::<SmallVec<[_; 2]>>()
                    });
                    rows.dedup();
                    return Some(rows.into_iter().flatten().copied().collect());
                }
                Some(ids)
            }
            _ => None,
        }
    }
}
