//! Picks the index through which an atom is read.

use super::FEWEST_TO_NARROW;
use crate::engine::relation::{Order, natural_order};
use crate::engine::scope::Scope;
use crate::program::plain::{Atom, Expr, Part, Var, VarSet};

/// Another index of a relation wider than this costs too much to build for one pass.
pub const WIDEST_NARROW: usize = 3;
/// Up to this many rows are cheaper to read and discard than to index.
const FEW_ROWS: f64 = 4.0;

/// An index of a wide relation costs about as much as so many passes, and is built once they have been made.
const SCANS_BEFORE_INDEXING: u32 = 8;

/// What a join wants of an atom.
pub struct Need<'a> {
    pub bound: &'a VarSet,
    pub needed: &'a VarSet,
    /// Is compared with what is bound, so that a loop can skip most of it if it comes first.
    pub compared: Option<Var>,
    /// Must come after all else that is bound or needed.
    pub set: Option<Var>,
    /// Are best found first, in this order.
    pub lead: &'a [Var],
    /// Whether the atom is read just once, and nothing multiplies its rows.
    pub is_scan: bool,
}

/// In the order that an ideal index has them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Use {
    Constant,
    Bound,
    Compared,
    Needed,
    Set,
    Ignored,
}

impl Need<'_> {
    pub fn use_of(&self, atom: &Atom, column: u32) -> Use {
        let Some(term) = atom.terms.get(column as usize) else { return Use::Ignored };
        match term.var() {
            None => Use::Constant,
            var if var == self.set => Use::Set,
            Some(var) if self.bound.contains(var) => Use::Bound,
            var if var == self.compared => Use::Compared,
            Some(var) if self.needed.contains(var) => Use::Needed,
            Some(_) => Use::Ignored,
        }
    }

    /// Whether no index has to be built.
    pub fn is_served(&self, atom: &Atom, scope: &dyn Scope) -> bool {
        self.existing(atom, scope).is_some()
    }

    pub fn index(&self, atom: &Atom, scope: &dyn Scope) -> Order {
        self.existing(atom, scope).unwrap_or_else(|| self.new_index(atom))
    }

    /// One that reads nothing in vain.
    pub fn exact_index(&self, atom: &Atom, scope: &dyn Scope) -> Order {
        self.existing_exact(atom, scope).unwrap_or_else(|| self.new_index(atom))
    }

    fn new_index(&self, atom: &Atom) -> Order {
        let mut order = natural_order(atom.terms.len());
        order.sort_by_key(|&column| (self.use_of(atom, column), self.place_in_lead(atom, column)));
        order
    }

    fn existing_exact(&self, atom: &Atom, scope: &dyn Scope) -> Option<Order> {
        let orders = scope.get(&atom.predicate)?.indexes().map(|index| &index.order);
        let lead =
            |order: &&Order| order.iter().map(|&column| self.place_in_lead(atom, column)).collect::<Vec<_>>();
        orders.filter(|order| self.uses(atom, order).is_sorted()).min_by_key(lead).cloned()
    }

    fn existing(&self, atom: &Atom, scope: &dyn Scope) -> Option<Order> {
        let relation = scope.get(&atom.predicate)?;
        let wastes_little = |order: &&Order| {
            let uses = || self.uses(atom, order);
            let set_is_last =
                uses().filter(|&used| used != Use::Ignored).skip_while(|&used| used != Use::Set).count() <= 1;
            let finds_bound = uses().map(|used| used != Use::Bound).is_sorted();
            let finds_few =
                || uses().next() == Some(Use::Bound) && relation.fan_out(order[0] as usize) <= FEW_ROWS;
            // Trying each id of the first column costs no more than reading the matches.
            let skips_few = || {
                let bound = order.iter().zip(uses()).filter(|&(_, used)| used == Use::Bound);
                let matches =
                    bound.map(|(&column, _)| relation.fan_out(column as usize)).fold(f64::MAX, f64::min);
                order.len() > 1
                    && uses().skip(1).map(|used| used != Use::Bound).is_sorted()
                    && uses().nth(1) == Some(Use::Bound)
                    && relation.len() as f64 / relation.fan_out(order[0] as usize) <= 2.0 * matches
            };
            let is_wide = order.len() > WIDEST_NARROW;
            let is_seldom_searched = || {
                let is_given = |&column: &u32| self.use_of(atom, column) <= Use::Bound;
                let given = (0..order.len() as u32).find(is_given);
                given.is_none_or(|column| relation.note_scan(column as usize) < SCANS_BEFORE_INDEXING)
            };
            let is_read_whole = match finds_bound {
                true => self.is_scan || is_wide,
                false => self.is_scan && is_wide && is_seldom_searched(),
            };
            set_is_last
                && self.compared.is_none()
                && (is_read_whole || finds_few() || (!finds_bound && skips_few()))
        };
        let orders = relation.indexes().map(|index| &index.order);
        self.existing_exact(atom, scope).or_else(|| orders.into_iter().find(wastes_little).cloned())
    }

    /// Constants count as bound.
    fn uses(&self, atom: &Atom, order: &Order) -> impl Iterator<Item = Use> {
        order.iter().map(|&column| self.use_of(atom, column).max(Use::Bound))
    }

    fn place_in_lead(&self, atom: &Atom, column: u32) -> usize {
        let var = atom.terms.get(column as usize).and_then(|term| term.var());
        self.lead.iter().position(|&lead| Some(lead) == var).unwrap_or(usize::MAX)
    }
}

/// The variable of an atom with many matches that the most comparisons hold against bound variables.
pub fn compared(atom: &Atom, parts: &[Part], bound: &VarSet, scope: &dyn Scope) -> Option<Var> {
    let bounds = |var: Var| {
        let is_known = |side: &Expr| side.vars().iter().next().is_some() && side.vars().is_subset(bound);
        let is_bound = |part: &&Part| {
            matches!(part, Part::Compare(comparison, left, right) if comparison.is_ordering()
                && ((left.var() == Some(var) && is_known(right)) || (right.var() == Some(var) && is_known(left))))
        };
        parts.iter().filter(is_bound).count()
    };
    let free = atom.vars().filter(|&var| !bound.contains(var));
    let (_, var) = free.map(|var| (bounds(var), var)).max().filter(|&(bounds, _)| bounds > 0)?;
    let relation = scope.get(&atom.predicate)?;
    let given =
        atom.terms.iter().enumerate().filter(|(_, term)| term.var().is_none_or(|var| bound.contains(var)));
    let matches = given.map(|(column, _)| relation.fan_out(column)).fold(relation.len() as f64, f64::min);
    (matches >= FEWEST_TO_NARROW as f64).then_some(var)
}

/// The atom of a `not` that is no more than a failed lookup.
pub fn negated_atom(part: &Part) -> Option<&Atom> {
    let Part::Not { outer, body } = part else { return None };
    let [Part::Atom(atom)] = body.as_slice() else { return None };
    let mut seen = VarSet::default();
    for var in atom.vars().filter(|var| !outer.contains(var)) {
        if seen.contains(var) {
            return None;
        }
        seen.insert(var);
    }
    Some(atom)
}
