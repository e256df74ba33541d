//! `not` and aggregates.
//!
//! A body that is as cheap to solve for all keys as for some is solved in an earlier stage. Any other starts
//! from the keys that the bindings bring, and they wait for its result.

use super::atoms::{Growth, Side};
use super::planner::{Flow, Planner, constant};
use super::{Cell, JoinKind, Keep, Memory, Node, NodeId, Route, Shape, Test};
use crate::cluster::packet::Constant;
use crate::error::Result;
use crate::program::plain::{Aggregate, Best, Part, Var, VarSet};
use crate::value::{Aggregator, Value};

impl<'a> Planner<'a, '_> {
    pub(super) fn absence(
        &mut self,
        flow: &Flow,
        part: &'a Part,
        outer: &[Var],
        body: &'a [Part],
        live: &VarSet,
    ) -> Result<Flow> {
        let shared: VarSet = outer.iter().copied().collect();
        let side = if let [Part::Atom(atom)] = body {
            self.side_of(atom, &shared, &VarSet::default())
        } else {
            let key: Vec<Var> = shared.iter().collect();
            let (node, growth) = self.for_keys(flow, part, &key, &mut |planner, keys| {
                let matches = planner.inner(part, body, keys, &shared)?;
                let matches = planner.filter(&matches, Vec::new(), key.clone());
                Ok(planner.distinct(matches.node, key.len()))
            })?;
            let node = if growth == Growth::OnDemand { self.add(Node::Flatten(node)) } else { node };
            Side { flow: Flow { node, columns: key.clone() }, key, growth }
        };
        Ok(self.join(flow, &side, JoinKind::Absent, live))
    }

    pub(super) fn aggregate(
        &mut self,
        flow: &Flow,
        part: &'a Part,
        aggregate: &'a Aggregate,
        live: &VarSet,
    ) -> Result<Flow> {
        let key: Vec<Var> = aggregate.group.iter().copied().collect::<VarSet>().iter().collect();
        let (aggregator, shape) = reduction(aggregate.aggregator, key.len());
        let (mut input, growth) = self.for_keys(flow, part, &key, &mut |planner, keys| {
            let memory = if keys.is_some() { Memory::Nothing } else { Memory::Everything };
            let values = planner.values(part, aggregate, &key, keys)?;
            Ok(planner.arrange(values, shape, Route::By(key.len()), memory))
        })?;
        if growth != Growth::OnDemand {
            input = self.arrange(input, shape, Route::Here, Memory::Nothing);
        }
        let log = self.site(part, key.iter().copied().collect(), key.clone());
        let (result, has_result) = (self.fresh_var(), self.fresh_var());
        let columns = key.iter().copied().chain([result, has_result]).collect();
        let side = Side {
            flow: Flow { node: self.add(Node::Reduce { input, aggregator, log }), columns },
            key,
            growth,
        };

        let of_none = aggregator.apply(Vec::new()).ok().flatten();
        let of_none = vec![Constant(of_none.clone().into()), Constant(of_none.is_some().into())];
        let kept = live.iter().chain(aggregate.result.var()).chain([result, has_result]).collect();
        let mut flow = self.join(flow, &side, JoinKind::OrElse(of_none), &kept);
        let mut tests = vec![Test::Same(Cell::Column(flow.place(has_result)), constant(true))];
        let place = flow.place(result);
        match aggregate.result.var().filter(|var| !flow.columns.contains(var)) {
            Some(var) => flow.columns[place] = var,
            None => tests.push(Test::Same(Cell::Column(place), self.cell(&aggregate.result, &flow))),
        }
        Ok(self.filter(
            &flow,
            tests,
            flow.columns.iter().copied().filter(|&var| live.contains(var)).collect(),
        ))
    }

    /// The arrangement that `plan` makes from the keys on demand, or the rows of one that it has made for all.
    fn for_keys(
        &mut self,
        flow: &Flow,
        part: &Part,
        key: &[Var],
        plan: &mut dyn FnMut(&mut Self, Option<Flow>) -> Result<NodeId>,
    ) -> Result<(NodeId, Growth)> {
        let is_one_pass = |body: &Vec<Part>| {
            let mut sources = body.iter().filter(|part| matches!(part, Part::Atom(_) | Part::Member(..)));
            let gives_key =
                |part: &Part| part.as_atom().is_some() && key.iter().all(|&var| part.vars().contains(var));
            sources.next().is_some_and(gives_key) && sources.next().is_none()
        };
        if key.is_empty() || part.nested().iter().all(is_one_pass) {
            let rows = self.beforehand(&mut |planner| plan(planner, None))?;
            return Ok((rows, Growth::Finished { is_small: key.is_empty() }));
        }
        let keys = self.filter(flow, Vec::new(), key.to_vec());
        let keys = self.without_repeats(keys);
        Ok((plan(self, Some(keys))?, Growth::OnDemand))
    }

    fn inner(
        &mut self,
        part: &'a Part,
        body: &'a [Part],
        keys: Option<Flow>,
        wanted: &VarSet,
    ) -> Result<Flow> {
        self.within.push((part, body));
        let matches = self.solve(keys, body, wanted);
        self.within.pop();
        matches
    }

    pub(super) fn without_repeats(&mut self, flow: Flow) -> Flow {
        let distinct = self.distinct(flow.node, flow.columns.len());
        Flow { node: self.add(Node::Flatten(distinct)), ..flow }
    }

    /// A row of the aggregate's [`reduction`] for each match whose value is not null.
    fn values(
        &mut self,
        part: &'a Part,
        aggregate: &'a Aggregate,
        key: &[Var],
        keys: Option<Flow>,
    ) -> Result<NodeId> {
        let Aggregate { aggregator, value, matched, branches, .. } = aggregate;
        let telling = matched.iter().filter(|_| aggregator.counts_repeats());
        let wanted: VarSet = key.iter().chain(telling).copied().chain(value.var()).collect();
        let columns: Vec<Var> = wanted.iter().collect();
        let mut inputs = Vec::new();
        for branch in branches {
            let matches = self.inner(part, branch, keys.clone(), &wanted)?;
            inputs.push(self.filter(&matches, Vec::new(), columns.clone()).node);
        }
        let mut matches = Flow { node: self.concat(inputs), columns };

        let is_told_apart =
            |part: &Part| !matches!(part, Part::Atom(_) | Part::Member(..)) || part.vars().is_subset(&wanted);
        let is_distinct = matches!(&branches[..], [only] if only.iter().all(is_told_apart));
        let (aggregator, shape) = reduction(*aggregator, key.len());
        if shape.keep == Keep::Weight && !is_distinct {
            matches = self.without_repeats(matches);
        }
        let value = self.cell(value, &matches);
        let tests = vec![Test::Differ(value.clone(), constant(Value::Null))];
        let mut output = matches.cells(key);
        output.push(if aggregator == Aggregator::Count { constant(true) } else { value });
        output.extend([0, 1].into_iter().filter(|_| shape.keep == Keep::Weight).map(constant));
        Ok(self.select(&matches, tests, output))
    }
}

/// What finishes an aggregate, and the shape in which the threads gather its values: the group, a value, and
/// perhaps how often that came. So a count is one row for each group, however many matches it has.
fn reduction(aggregator: Aggregator, group: usize) -> (Aggregator, Shape) {
    let best = |best| (aggregator, Shape { columns: group + 1, keep: Keep::Best(best) });
    let weighted = Shape { columns: group + 3, keep: Keep::Weight };
    match aggregator {
        Aggregator::Min => best(Best::Min),
        Aggregator::Max => best(Best::Max),
        Aggregator::CountDistinct => (Aggregator::Count, weighted),
        _ => (aggregator, weighted),
    }
}
