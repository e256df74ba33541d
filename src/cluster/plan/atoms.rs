//! Joins bindings with relations.

use super::body::live;
use super::planner::{Flow, Planner, Table};
use super::{Cell, JoinKind, Keep, Memory, Node, NodeId, Pick, Route, Shape, TableId, Test};
use crate::error::Result;
use crate::program::plain::{Atom, Expr, Part, Var, VarSet};
use crate::value::Comparison;

/// A finished relation of at most this many rows is copied to every thread, so that bindings need not move.
const FEW_ROWS: usize = 256;

/// The side of a join that bindings are looked up in.
#[derive(Clone)]
pub(super) struct Side {
    pub flow: Flow,
    pub key: Vec<Var>,
    pub growth: Growth,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Growth {
    Finished {
        is_small: bool,
    },
    /// It is part of the recursion.
    Growing,
    /// It gets the rows of a key when bindings first ask for that.
    OnDemand,
}

impl<'a> Planner<'a, '_> {
    pub(super) fn table(&self, atom: &Atom) -> Table {
        let empty = || Table { id: TableId(u32::MAX), order: (0..atom.terms.len()).collect(), len: Some(0) };
        self.tables.by_predicate.get(&atom.predicate).cloned().unwrap_or_else(empty)
    }

    pub(super) fn is_growing(&self, atom: &Atom) -> bool {
        self.table(atom).len.is_none()
    }

    /// A guess at the number of its matches.
    pub(super) fn estimate(&self, atom: &Atom) -> usize {
        let constants = atom.terms.iter().filter(|term| term.var().is_none());
        self.table(atom).len.map_or(usize::MAX, |len| constants.fold(len, |len, _| len.isqrt()))
    }

    /// The matches of an atom: the `key`, and then its other `live` variables.
    pub(super) fn scan(
        &mut self,
        atom: &Atom,
        read: fn(TableId) -> Node,
        key: &[Var],
        live: &VarSet,
    ) -> Flow {
        let table = self.table(atom);
        let mut rows = Flow { node: self.add(read(table.id)), columns: Vec::new() };
        let mut tests = Vec::new();
        for (place, term) in table.order.iter().map(|&column| &atom.terms[column]).enumerate() {
            let first_use = term.var().filter(|var| !rows.columns.contains(var));
            if first_use.is_none() {
                tests.push(Test::Same(Cell::Column(place), self.cell(term, &rows)));
            }
            rows.columns.push(first_use.unwrap_or_else(|| self.fresh_var()));
        }
        let others = rows.columns.iter().filter(|&var| live.contains(*var) && !key.contains(var));
        self.filter(&rows, tests, key.iter().chain(others).copied().collect())
    }

    /// An atom, by those of its variables that are `known`.
    pub(super) fn side_of(&mut self, atom: &Atom, known: &VarSet, live: &VarSet) -> Side {
        let Table { order, len, .. } = self.table(atom);
        let mut key = Vec::new();
        for var in order.iter().filter_map(|&column| atom.terms[column].var()) {
            if known.contains(var) && !key.contains(&var) {
                key.push(var);
            }
        }
        let flow = self.scan(atom, if len.is_some() { Node::Load } else { Node::Feed }, &key, live);
        let growth = len.map_or(Growth::Growing, |len| Growth::Finished { is_small: len <= FEW_ROWS });
        Side { flow, key, growth }
    }

    /// Joins with an atom, and with any of the remaining `parts` that is better done at the same time.
    pub(super) fn atom(
        &mut self,
        flow: &Flow,
        atom: &Atom,
        parts: &mut Vec<&'a Part>,
        wanted: &VarSet,
    ) -> Result<Flow> {
        let bound = flow.bound();
        if let Some((at, rival)) = self.rival(atom, parts, &bound) {
            parts.remove(at);
            return Ok(self.intersect(flow, [atom, rival], &live(parts, wanted)));
        }
        let Some((at, [known, unknown])) = equation(atom, parts, &bound) else {
            return Ok(self.each(flow, atom, &live(parts, wanted)));
        };
        let (equation, key) = (parts.remove(at), self.fresh_var());
        let live = live(parts, wanted);
        let with_key: VarSet = live.iter().chain([key]).collect();
        let side = self.side_of(atom, &bound, &live.iter().chain(unknown.vars()).collect());
        let side =
            Side { flow: self.side(&side.flow, equation, unknown, key, &with_key)?, key: vec![key], ..side };
        let flow = self.side(flow, equation, known, key, &with_key)?;
        Ok(self.join(&flow, &side, JoinKind::Each, &live))
    }

    fn each(&mut self, flow: &Flow, atom: &Atom, live: &VarSet) -> Flow {
        let side = self.side_of(atom, &flow.bound(), live);
        self.join(flow, &side, JoinKind::Each, live)
    }

    /// Another atom that could give a variable which this one gives, as in a cyclic join.
    fn rival(&self, atom: &Atom, parts: &[&'a Part], bound: &VarSet) -> Option<(usize, &'a Atom)> {
        let can_lead = |atom: &Atom| {
            self.table(atom).len.is_some_and(|len| len > FEW_ROWS)
                && atom.vars().any(|var| bound.contains(var))
        };
        let competes =
            |other: &Atom| other.vars().any(|var| !bound.contains(var) && atom.vars().any(|it| it == var));
        let mut others = parts.iter().enumerate().filter_map(|(at, part)| Some((at, part.as_atom()?)));
        others.find(|(_, other)| can_lead(atom) && can_lead(other) && competes(other))
    }

    /// Each binding goes first to the atom that has fewer rows for it, and then to the other. So a hub is
    /// never multiplied out with all that touches it.
    fn intersect(&mut self, flow: &Flow, atoms: [&Atom; 2], live: &VarSet) -> Flow {
        let needed: VarSet = live.iter().chain(atoms.iter().flat_map(|atom| atom.vars())).collect();
        let (counts, bound) = ([self.fresh_var(), self.fresh_var()], flow.bound());
        let mut counted = flow.clone();
        for (atom, count) in atoms.into_iter().zip(counts) {
            let side = self.side_of(atom, &bound, &needed);
            let kept = counted.columns.iter().copied().chain([count]).collect();
            counted = self.join_finding(&counted, &side, JoinKind::Count, &[count], &kept);
        }
        let columns: Vec<Var> = live
            .iter()
            .filter(|&var| bound.contains(var) || atoms.iter().any(|atom| atom.vars().any(|it| it == var)))
            .collect();
        let branches = [(true, atoms), (false, [atoms[1], atoms[0]])].map(|(is_fewer, [first, second])| {
            let fewer = Test::Fewer(counted.place(counts[0]), counted.place(counts[1]), is_fewer);
            let chosen = self.filter(&counted, vec![fewer], flow.columns.clone());
            let proposed = self.each(&chosen, first, &needed);
            let confirmed = self.each(&proposed, second, live);
            self.filter(&confirmed, Vec::new(), columns.clone()).node
        });
        Flow { node: self.concat(branches.into()), columns }
    }

    pub(super) fn join(&mut self, flow: &Flow, side: &Side, kind: JoinKind, live: &VarSet) -> Flow {
        let found: Vec<Var> =
            side.flow.columns.iter().copied().filter(|var| !side.key.contains(var)).collect();
        self.join_finding(flow, side, kind, &found, live)
    }

    /// `found` names what a binding gets.
    fn join_finding(
        &mut self,
        flow: &Flow,
        side: &Side,
        kind: JoinKind,
        found: &[Var],
        live: &VarSet,
    ) -> Flow {
        let Side { key, growth, .. } = side;
        let width = side.flow.columns.len();
        let (relation_route, route) = match growth {
            Growth::Finished { is_small: true } => (Route::Everywhere, Route::Here),
            _ if !key.is_empty() => (Route::By(key.len()), Route::By(key.len())),
            _ if width == 0 || kind != JoinKind::Each => (Route::Everywhere, Route::Here),
            _ => (Route::By(width), Route::Everywhere),
        };
        let (relation_memory, memory) = match growth {
            Growth::Growing => (Memory::Distinct, Memory::Distinct),
            _ => (Memory::Everything, Memory::Nothing),
        };
        let relation = self.keyed(&side.flow, key, &side.flow.bound());
        let relation = self.sorted(&relation, relation_route, relation_memory, None);
        let flow = self.keyed(flow, key, live);
        let bindings = self.sorted(&flow, route, memory, (*growth == Growth::OnDemand).then_some(relation));

        let picks = (0..).map(Pick::Binding).zip(&flow.columns).chain((0..).map(Pick::Found).zip(found));
        let (output, columns) =
            picks.filter(|(_, var)| live.contains(**var)).map(|(pick, &var)| (pick, var)).unzip();
        Flow { node: self.add(Node::Join { bindings, relation, key: key.len(), kind, output }), columns }
    }

    fn keyed(&mut self, flow: &Flow, key: &[Var], live: &VarSet) -> Flow {
        let others = flow.columns.iter().filter(|&var| live.contains(*var) && !key.contains(var));
        self.filter(flow, Vec::new(), key.iter().chain(others).copied().collect())
    }

    fn sorted(&mut self, flow: &Flow, route: Route, memory: Memory, after: Option<NodeId>) -> NodeId {
        let shape = Shape { columns: flow.columns.len(), keep: Keep::One };
        self.add(Node::Arrange { input: flow.node, shape, route, memory, after })
    }
}

/// An equation that can stand in for a shared variable: its side over what is bound, and that over the atom.
fn equation<'a>(atom: &Atom, parts: &[&'a Part], bound: &VarSet) -> Option<(usize, [&'a Expr; 2])> {
    let own: VarSet = atom.vars().collect();
    let is_over =
        |side: &Expr, vars: &VarSet| side.vars().iter().next().is_some() && side.vars().is_subset(vars);
    parts.iter().enumerate().find_map(|(at, part)| match part {
        _ if own.iter().any(|var| bound.contains(var)) => None,
        Part::Compare(Comparison::Equal, left, right) => {
            let mut sides = [[left, right], [right, left]].into_iter();
            Some((at, sides.find(|[known, unknown]| is_over(known, bound) && is_over(unknown, &own))?))
        }
        _ => None,
    })
}
