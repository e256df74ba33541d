//! Orders the parts of a body, and plans those that only compute.

use super::planner::{Flow, Planner};
use super::{Computed, Node, Test};
use crate::error::Result;
use crate::program::plain::{Atom, Expr, Part, Term, Var, VarSet};
use crate::value::Comparison;

/// The sooner in this list, the sooner a part runs.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Test,
    Lookup,
    NestedTest,
    /// It binds variables, in at most one way.
    Function,
    Join,
    Aggregate,
    /// Members that no atom could give instead.
    Members,
    Product,
    NeedlessMembers,
}

/// The variables that these parts use, and the `wanted` ones.
pub(super) fn live(parts: &[&Part], wanted: &VarSet) -> VarSet {
    parts.iter().flat_map(|part| part.vars()).chain(wanted.iter()).collect()
}

impl<'a> Planner<'a, '_> {
    /// The matches of a body, for each row of `start`. They bind at least the `wanted` variables.
    pub(super) fn solve(&mut self, start: Option<Flow>, body: &'a [Part], wanted: &VarSet) -> Result<Flow> {
        let mut parts: Vec<&Part> = body.iter().collect();
        let mut flow = match start {
            Some(start) => start,
            None => self.first(&mut parts, wanted),
        };
        while let Some(next) = self.next(&parts, &flow.bound()) {
            let part = parts.remove(next);
            flow = match part {
                Part::Atom(atom) => self.atom(&flow, atom, &mut parts, wanted)?,
                Part::Not { outer, body } => self.absence(&flow, part, outer, body, &live(&parts, wanted))?,
                Part::Aggregate(aggregate) => {
                    self.aggregate(&flow, part, aggregate, &live(&parts, wanted))?
                }
                // One thread lists them, and all go on from there.
                Part::Member(..) if flow.columns.is_empty() && !parts.is_empty() => {
                    let members = self.computed(&flow, part, &live(&parts, wanted))?;
                    self.without_repeats(members)
                }
                _ => self.computed(&flow, part, &live(&parts, wanted))?,
            };
        }
        Ok(flow)
    }

    /// Takes out the atom that sets the pace. In a recursion, that is one of the recursion.
    fn first(&mut self, parts: &mut Vec<&'a Part>, wanted: &VarSet) -> Flow {
        let atoms: Vec<(usize, &Atom)> =
            parts.iter().enumerate().filter_map(|(at, part)| Some((at, part.as_atom()?))).collect();
        let (growing, finished): (Vec<_>, Vec<_>) = atoms.iter().partition(|(_, atom)| self.is_growing(atom));
        let meets = |atom: &Atom, other: &Atom| atom.vars().any(|var| other.vars().any(|it| it == var));
        let of_recursion =
            growing.iter().min_by_key(|(_, atom)| !finished.iter().any(|it| meets(atom, it.1)));
        let smallest_near_largest = || {
            let mut near = Vec::from_iter(finished.iter().max_by_key(|(_, atom)| self.estimate(atom)));
            let mut far: Vec<_> = finished.iter().collect();
            for seen in 0.. {
                let Some(&&(_, atom)) = near.get(seen) else { break };
                near.extend(far.extract_if(.., |other| meets(atom, other.1)));
            }
            near.into_iter().min_by_key(|(at, atom)| (self.estimate(atom), *at))
        };
        let Some(&(at, atom)) = of_recursion.or_else(smallest_near_largest) else {
            return Flow { node: self.add(Node::Feed(self.tables.unit)), columns: Vec::new() };
        };
        parts.remove(at);
        let live = live(parts, wanted);
        self.scan(atom, Node::Feed, &[], &live)
    }

    fn next(&self, parts: &[&Part], bound: &VarSet) -> Option<usize> {
        let in_atoms: VarSet = parts.iter().filter_map(|part| part.as_atom()).flat_map(Atom::vars).collect();
        let rank = |part: &Part| {
            let (known, unknown): (Vec<Var>, Vec<Var>) =
                part.vars().iter().partition(|&var| bound.contains(var));
            match part {
                Part::Atom(_) if unknown.is_empty() => Rank::Lookup,
                Part::Atom(_) if known.is_empty() => Rank::Product,
                Part::Atom(_) => Rank::Join,
                Part::Not { .. } => Rank::NestedTest,
                Part::Aggregate(_) => Rank::Aggregate,
                _ if unknown.is_empty() => Rank::Test,
                Part::Member(..) if known.is_empty() && in_atoms.contains(unknown[0]) => {
                    Rank::NeedlessMembers
                }
                Part::Member(..) => Rank::Members,
                _ => Rank::Function,
            }
        };
        let cost = |atom: &Atom| {
            let known = atom.vars().filter(|&var| bound.contains(var)).count();
            (std::cmp::Reverse(known), self.estimate(atom))
        };
        let ready = (0..parts.len()).filter(|&at| parts[at].binds(bound));
        ready.min_by_key(|&at| (rank(parts[at]), parts[at].as_atom().map(cost)))
    }

    fn computed(&mut self, flow: &Flow, part: &'a Part, live: &VarSet) -> Result<Flow> {
        let bound = flow.bound();
        if let Part::Compare(comparison, Expr::Term(left), Expr::Term(right)) = part
            && !comparison.is_ordering()
            && part.vars().is_subset(&bound)
        {
            let test = if *comparison == Comparison::Equal { Test::Same } else { Test::Differ };
            let tests = vec![test(self.cell(left, flow), self.cell(right, flow))];
            return Ok(self.filter(flow, tests, bound.iter().filter(|&var| live.contains(var)).collect()));
        }
        self.compute(flow, part, part, part.vars().iter().filter(|&var| bound.contains(var)).collect(), live)
    }

    /// Binds `key` to one side of an equation, so that the equation can be a join.
    pub(super) fn side(
        &mut self,
        flow: &Flow,
        equation: &'a Part,
        side: &Expr,
        key: Var,
        live: &VarSet,
    ) -> Result<Flow> {
        let part = Part::Compare(Comparison::Equal, Expr::Term(Term::Var(key)), side.clone());
        self.compute(flow, &part, equation, equation.vars(), live)
    }

    /// A fault of `part` counts as one of `written`, which would have had the `inputs`.
    fn compute(
        &mut self,
        flow: &Flow,
        part: &Part,
        written: &'a Part,
        inputs: VarSet,
        live: &VarSet,
    ) -> Result<Flow> {
        let (logged, new): (Vec<Var>, Vec<Var>) =
            part.vars().iter().partition(|var| flow.columns.contains(var));
        let columns: Vec<Var> =
            flow.columns.iter().copied().chain(new).filter(|&var| live.contains(var)).collect();
        let computed = Computed::new(&flow.columns, part, &columns, self.parameters)?;
        let places = logged.iter().map(|&var| flow.place(var)).collect();
        let log = self.site(written, inputs, logged);
        Ok(Flow {
            node: self.add(Node::Compute { input: flow.node, computed, logged: places, log }),
            columns,
        })
    }
}
