//! Matches a body against facts that have conditions.

use super::circuit::{Gate, Guarded, NO, NULL, Node, YES, beyond_reach};
use super::ground::{Grounder, Rows, STEP};
use crate::error::Result;
use crate::program::plain::{
    Aggregate, Atom, Best, Collection, Expr, Part, Pattern, Rule, Term, Var, VarSet,
};
use crate::value::{Aggregator, Comparison, Function, Value};

type Binding = Vec<Option<Node>>;

/// One way in which a part holds.
#[derive(Clone)]
struct Way {
    binding: Binding,
    guards: Vec<Node>,
}

impl Way {
    fn given(mut self, guard: Node) -> Way {
        self.guards.push(guard);
        self
    }
}

impl Grounder<'_, '_> {
    pub fn solve_rule(&mut self, rule: &Rule) -> Result<Vec<(Vec<Node>, Node)>> {
        let matches =
            self.solve(&rule.body, vec![None; rule.variables.len()], &rule.head.vars().collect())?;
        let head = |binding: &Binding| {
            rule.head.terms.iter().map(|it| self.bound(it, binding)).collect::<Result<_>>()
        };
        matches.iter().map(|(binding, &guard)| Ok((head(binding)?, guard))).collect()
    }

    /// The matches have only the `wanted` variables.
    fn solve(&mut self, body: &[Part], start: Binding, wanted: &VarSet) -> Result<Rows<Binding>> {
        let mut bound: VarSet = (0..).zip(&start).filter_map(|(at, node)| node.map(|_| Var(at))).collect();
        let mut parts: Vec<(&Part, VarSet)> = body.iter().map(|part| (part, part.vars())).collect();
        let mut matches = Rows::from_iter([(start, YES)]);
        while !parts.is_empty() && !matches.is_empty() {
            self.budget.spend(parts.len() * STEP)?;
            let ready = (0..parts.len()).filter(|&at| parts[at].0.binds(&bound));
            let next =
                ready.min_by_key(|&at| rank(parts[at].0, &parts[at].1, &bound)).ok_or_else(beyond_reach)?;
            let (part, vars) = parts.remove(next);
            bound.extend(vars);
            let live: VarSet = parts.iter().flat_map(|(_, vars)| vars.iter()).chain(wanted.iter()).collect();
            for (binding, guard) in std::mem::take(&mut matches) {
                for Way { binding, guards } in self.ways(part, Way { binding, guards: vec![guard] })? {
                    self.budget.spend(STEP + binding.len())?;
                    let binding =
                        (0..).zip(binding).map(|(at, node)| node.filter(|_| live.contains(Var(at))));
                    let guard = self.circuit.all(guards);
                    self.add(&mut matches, binding.collect(), guard);
                }
            }
        }
        Ok(matches)
    }

    fn ways(&mut self, part: &Part, way: Way) -> Result<Vec<Way>> {
        Ok(match part {
            Part::Atom(atom) => self.join(atom, way)?,
            Part::Not { body, .. } => {
                let matches = self.solve(body, way.binding.clone(), &VarSet::default())?;
                vec![way.given(self.circuit.none(matches.into_values().collect()))]
            }
            Part::Compare(comparison, left, right) => {
                match (self.evaluate(left, &way.binding), self.evaluate(right, &way.binding), left, right) {
                    (Some(left), Some(right), ..) => {
                        vec![way.given(self.circuit.compare(*comparison, left, right))]
                    }
                    (None, Some(value), Expr::Term(term), _) | (Some(value), None, _, Expr::Term(term)) => {
                        vec![self.unify(term, value, way)]
                    }
                    _ => return Err(beyond_reach()),
                }
            }
            Part::Match(term, pattern) => match self.get(term, &way.binding) {
                Some(whole) => vec![self.take_apart(pattern, whole, way)?],
                None => {
                    let whole = self.build(pattern, &way.binding)?;
                    vec![self.unify(term, whole, way)]
                }
            },
            Part::Member(term, collection) => self.members(term, collection, way)?,
            Part::Aggregate(aggregate) => {
                let results = self.aggregate(aggregate, &way.binding)?.into_iter();
                results
                    .map(|it| self.unify(&aggregate.result, it.value, way.clone().given(it.guard)))
                    .collect()
            }
        })
    }

    fn get(&self, term: &Term, binding: &Binding) -> Option<Node> {
        match term {
            Term::Var(var) => binding[var.0 as usize],
            Term::Value(value) => Some(self.circuit.known(value)),
            Term::Parameter(_) => None,
        }
    }

    fn bound(&self, term: &Term, binding: &Binding) -> Result<Node> {
        self.get(term, binding).ok_or_else(beyond_reach)
    }

    fn evaluate(&mut self, expr: &Expr, binding: &Binding) -> Option<Node> {
        match expr {
            Expr::Term(term) => self.get(term, binding),
            Expr::Call(function, arguments) => {
                let arguments =
                    arguments.iter().map(|it| self.evaluate(it, binding)).collect::<Option<_>>()?;
                Some(self.circuit.call(function, arguments))
            }
        }
    }

    fn unify(&mut self, term: &Term, value: Node, mut way: Way) -> Way {
        let old = self.get(term, &way.binding);
        way.guards.extend(old.map(|old| self.circuit.same(&[old], &[value])));
        // Where the two are equal, the known one serves better.
        if let Some(var) = term.var().filter(|_| old.is_none() || value.id().is_some()) {
            way.binding[var.0 as usize] = Some(value);
        }
        way
    }

    fn join(&mut self, atom: &Atom, way: Way) -> Result<Vec<Way>> {
        let known = |(at, term)| Some((at, self.get(term, &way.binding)?.id()?));
        let (columns, key) = atom.terms.iter().enumerate().filter_map(known).unzip();
        let (budget, facts) = (self.budget, self.facts(&atom.predicate, atom.terms.len())?);
        let candidates = facts.candidates(columns, key);
        budget.spend((candidates.len() + 1) * (STEP + way.binding.len()))?;
        let rows = candidates.into_iter().filter_map(|at| facts.rows.get_index(at));
        let rows: Vec<(Vec<Node>, Node)> = rows.map(|(row, &guard)| (row.clone(), guard)).collect();
        let unified = |(row, guard): (Vec<Node>, Node)| {
            atom.terms
                .iter()
                .zip(row)
                .fold(way.clone().given(guard), |way, (term, cell)| self.unify(term, cell, way))
        };
        Ok(rows.into_iter().map(unified).collect())
    }

    /// `None` if it is no list.
    fn items(&self, list: Node) -> Result<Option<Vec<Node>>> {
        match (self.circuit.value(list).as_deref(), list.gate().map(|at| &self.circuit.gates[at])) {
            (Some(Value::List(items)), _) => {
                Ok(Some(items.iter().map(|it| self.circuit.known(it)).collect()))
            }
            (Some(_), _) => Ok(None),
            (_, Some(Gate::Call(Function::List, items))) => Ok(Some(items.clone())),
            _ => Err(beyond_reach()),
        }
    }

    fn take_apart(&mut self, pattern: &Pattern, whole: Node, mut way: Way) -> Result<Way> {
        let (patterns, tail) = match pattern {
            Pattern::Term(term) => return Ok(self.unify(term, whole, way)),
            Pattern::List { items, tail } => (items, tail),
            Pattern::Formula(..) => return Err(beyond_reach()),
        };
        let fits = |items: &Vec<Node>| {
            items.len() == patterns.len() || tail.is_some() && items.len() > patterns.len()
        };
        let Some(mut items) = self.items(whole)?.filter(fits) else { return Ok(way.given(NO)) };
        if let Some(tail) = tail {
            let rest = self.circuit.call(&Function::List, items.split_off(patterns.len()));
            way = self.unify(tail, rest, way);
        }
        patterns.iter().zip(items).try_fold(way, |way, (pattern, item)| self.take_apart(pattern, item, way))
    }

    fn build(&mut self, pattern: &Pattern, binding: &Binding) -> Result<Node> {
        let (patterns, tail) = match pattern {
            Pattern::Term(term) => return self.bound(term, binding),
            Pattern::List { items, tail } => (items, tail),
            Pattern::Formula(..) => return Err(beyond_reach()),
        };
        let mut items = patterns.iter().map(|item| self.build(item, binding)).collect::<Result<Vec<_>>>()?;
        if let Some(tail) = tail {
            items.extend(self.items(self.bound(tail, binding)?)?.ok_or_else(beyond_reach)?);
        }
        Ok(self.circuit.call(&Function::List, items))
    }

    fn members(&mut self, term: &Term, collection: &Collection, way: Way) -> Result<Vec<Way>> {
        let mut evaluate = |expr: &Expr| self.evaluate(expr, &way.binding).ok_or_else(beyond_reach);
        let items = match collection {
            Collection::List(list) => match evaluate(list)? {
                NULL => Vec::new(),
                list => self.items(list)?.ok_or_else(beyond_reach)?,
            },
            Collection::Range(low, high) => {
                let ends = [evaluate(low)?, evaluate(high)?].map(|end| self.circuit.value(end)?.as_i64());
                let [Some(low), Some(high)] = ends else { return Err(beyond_reach()) };
                self.budget.spend((high.saturating_sub(low).max(0) as usize).saturating_mul(STEP))?;
                (low..=high).map(|number| self.circuit.known(&number.into())).collect()
            }
        };
        self.budget.spend(items.len() * STEP)?;
        // A test leaves its variable as it is, and so it gives one match.
        let Some(own) = self.get(term, &way.binding) else {
            return Ok(items.into_iter().map(|item| self.unify(term, item, way.clone())).collect());
        };
        let equalities = items.into_iter().map(|item| self.circuit.same(&[own], &[item])).collect();
        Ok(vec![way.given(self.circuit.any(equalities))])
    }

    /// Its possible results.
    fn aggregate(&mut self, aggregate: &Aggregate, outside: &Binding) -> Result<Vec<Guarded>> {
        let Aggregate { aggregator, value, matched, branches, .. } = aggregate;
        let told_apart = if aggregator.counts_repeats() { &matched[..] } else { &[] };
        let terms: Vec<Term> =
            [value.clone()].into_iter().chain(told_apart.iter().copied().map(Term::Var)).collect();
        let (wanted, mut rows) = (terms.iter().filter_map(Term::var).collect(), Rows::default());
        for branch in branches {
            for (binding, guard) in self.solve(branch, outside.clone(), &wanted)? {
                let row = terms.iter().map(|term| self.bound(term, &binding)).collect::<Result<_>>()?;
                self.add(&mut rows, row, guard);
            }
        }
        if let Aggregator::Min | Aggregator::Max = aggregator {
            let best =
                self.best(rows, 0, if *aggregator == Aggregator::Min { Best::Min } else { Best::Max })?;
            return Ok(best.into_iter().map(|(row, guard)| Guarded { guard, value: row[0] }).collect());
        }
        let items = self.distinct(&rows)?;
        Ok(vec![match aggregator {
            Aggregator::Count | Aggregator::CountDistinct => {
                Guarded { guard: YES, value: self.count(&items) }
            }
            Aggregator::Avg => {
                let (count, sum) = (self.count(&items), self.circuit.reduce(Aggregator::Sum, items));
                let guard = self.circuit.compare(Comparison::Greater, count, self.circuit.known(&0.into()));
                Guarded { guard, value: self.circuit.call(&Function::Divide, vec![sum, count]) }
            }
            _ => Guarded { guard: YES, value: self.circuit.reduce(*aggregator, items) },
        }])
    }

    /// The first column of each row, which counts only where no other row that counts is equal to it.
    fn distinct(&mut self, rows: &Rows) -> Result<Vec<Guarded>> {
        let (mut before, vague): (Vec<_>, Vec<_>) =
            rows.iter().partition(|(row, _)| row.iter().all(|it| it.id().is_some()));
        let mut items = Vec::from_iter(before.iter().map(|&(row, &guard)| Guarded { guard, value: row[0] }));
        for (row, guard) in vague {
            self.budget.spend(before.len())?;
            let mut twins = Vec::new();
            for &(other, &holds) in &before {
                let same = self.circuit.same(row, other);
                twins.extend((same != NO).then(|| self.circuit.all(vec![holds, same])));
            }
            let is_new = self.circuit.none(twins);
            items.push(Guarded { guard: self.circuit.all(vec![*guard, is_new]), value: row[0] });
            before.push((row, guard));
        }
        Ok(items)
    }

    fn count(&mut self, items: &[Guarded]) -> Node {
        let one = self.circuit.known(&1.into());
        let counted = |item: &Guarded| {
            let is_known = self.circuit.compare(Comparison::NotEqual, item.value, NULL);
            Guarded { guard: self.circuit.all(vec![item.guard, is_known]), value: one }
        };
        let ones = items.iter().map(counted).collect();
        self.circuit.reduce(Aggregator::Sum, ones)
    }
}

/// Any part that can run would give the same matches. The lowest avoids needless products and repeats.
fn rank(part: &Part, vars: &VarSet, bound: &VarSet) -> (usize, usize) {
    let free = vars.iter().filter(|&var| !bound.contains(var)).count();
    match part {
        _ if free == 0 => (0, 0),
        Part::Atom(atom) => (if free < atom.terms.len() { 2 } else { 3 }, free),
        Part::Member(..) => (4, 0),
        _ => (1, 0),
    }
}
