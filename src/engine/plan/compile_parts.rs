//! The steps for the parts that are computed rather than looked up.

use super::compile::{Compiler, Goal, Nest};
use super::step::Enclosing;
use super::{AggregateStep, Calc, Gather, Items, SetOf, Shape, Site, Step, Sweep};
use crate::program::plain::{Aggregate, Collection, Expr, Part, Pattern, Term, Var, VarSet};
use crate::value::{Comparison, Id, Value};
use std::sync::Arc;

impl Compiler<'_> {
    pub(super) fn computed_part(&mut self, nest: &mut Nest, part: &Part) {
        let bound = &nest.bound;
        let is_free = |term: &Term| term.var().is_some_and(|var| !bound.contains(var));
        let step = match part {
            Part::Atom(_) => return,
            Part::Compare(Comparison::Equal, Expr::Term(target), value)
            | Part::Compare(Comparison::Equal, value, Expr::Term(target))
                if is_free(target) =>
            {
                Step::Let { into: self.term(target), value: self.calc(value), site: self.site(part, bound) }
            }
            Part::Compare(comparison, Expr::Term(left), Expr::Term(right)) if !comparison.is_ordering() => {
                Step::Same {
                    left: self.term(left),
                    right: self.term(right),
                    wanted: *comparison == Comparison::Equal,
                }
            }
            Part::Compare(comparison, left, right) => {
                let (left, right) = (self.calc(left), self.calc(right));
                Step::Test { comparison: *comparison, left, right, site: self.site(part, bound) }
            }
            Part::Match(term, pattern) => {
                let (register, shape) = (self.term(term), self.shape(pattern, &mut bound.clone()));
                if is_free(term) {
                    Step::Pack { into: register, shape, site: self.site(part, bound) }
                } else {
                    Step::Unpack { value: register, shape }
                }
            }
            Part::Member(item, collection) => {
                nest.loops.extend(is_free(item).then_some(None));
                let items = self.items(collection);
                Step::Member {
                    item: self.term(item),
                    binds: is_free(item),
                    items,
                    site: self.site(part, bound),
                }
            }
            Part::Not { outer, body } => {
                let mut inner = self.nested(&Arc::new(part.clone()), body, outer, &VarSet::default());
                inner.steps.push(Step::Found);
                Step::Not(inner.steps)
            }
            Part::Aggregate(aggregate) => self.aggregate(&Arc::new(part.clone()), aggregate, bound),
        };
        nest.steps.push(step);
    }

    fn nested(&mut self, part: &Arc<Part>, body: &[Part], outer: &[Var], wanted: &VarSet) -> Nest {
        let given = outer.iter().copied().collect();
        let parts = self.in_order(body, &given, wanted);
        let runs_once = outer.is_empty() && matches!(**part, Part::Aggregate(_));
        self.within.push(Arc::new(Enclosing { part: Arc::clone(part), body: body.to_vec() }));
        let mut nest = self.open(&parts, &Goal { given: &given, wanted, set: None, lead: &[], runs_once });
        self.fill(&mut nest, &parts, wanted);
        self.within.pop();
        nest
    }

    fn aggregate(&mut self, part: &Arc<Part>, aggregate: &Aggregate, bound: &VarSet) -> Step {
        let Aggregate { aggregator, value, group, matched, branches, result } = aggregate;
        let counts_repeats = aggregator.counts_repeats();
        let is_told_apart = |part: &Part| {
            !matches!(part, Part::Atom(_) | Part::Member(..))
                || part.vars().iter().all(|var| matched.contains(&var) || group.contains(&var))
        };
        let may_repeat = branches.len() > 1 || !branches.iter().flatten().all(is_told_apart);
        let distinct_by = (counts_repeats && may_repeat).then_some(matched.len());

        let mut wanted: VarSet = value.var().into_iter().collect();
        wanted.extend(matched.iter().copied().filter(|_| distinct_by.is_some()));
        let mut compile_branch = |branch: &Vec<Part>| {
            let mut nest = self.nested(part, branch, group, &wanted);
            let value = self.term(value);
            let times: Vec<_> = nest
                .walks
                .iter()
                .filter(|walk| walk.has_more && !walk.is_negated)
                .map(|walk| walk.cursor)
                .collect();
            let gather = match nest.steps.last() {
                _ if distinct_by.is_some() => Gather::Match(
                    std::iter::once(value).chain(matched.iter().map(|&var| self.var(var))).collect(),
                ),
                Some(Step::Each { moves, into, .. })
                    if *into == value && moves.len() == 1 && times.is_empty() =>
                {
                    let column = Gather::Column(moves[0].0);
                    nest.steps.pop();
                    column
                }
                Some(Step::Each { moves, into, .. })
                    if *into != value && counts_repeats && moves.len() > 1 && times.is_empty() =>
                {
                    let present = moves.iter().map(|&(from, _)| from).collect();
                    nest.steps.pop();
                    Gather::Shared { value, set: SetOf { present, absent: Vec::new(), except: Vec::new() } }
                }
                _ => Gather::Value { value, times: if counts_repeats { times } else { Vec::new() } },
            };
            nest.steps.push(Step::Gather(gather));
            Sweep::add_to(&mut nest.steps);
            nest.steps
        };
        let branches = branches.iter().map(&mut compile_branch).collect();
        self.stage.aggregates += 1;
        Step::Aggregate(Box::new(AggregateStep {
            aggregator: *aggregator,
            group: group.iter().map(|&var| self.var(var)).collect(),
            branches,
            distinct_by,
            result: self.term(result),
            binds: result.var().is_some_and(|var| !bound.contains(var)),
            number: self.stage.aggregates - 1,
            site: self.site(part, bound),
        }))
    }

    fn calc(&mut self, expr: &Expr) -> Calc {
        match expr {
            Expr::Term(term) => Calc::Reg(self.term(term)),
            Expr::Call(function, arguments) => {
                Calc::Call(function.clone(), arguments.iter().map(|argument| self.calc(argument)).collect())
            }
        }
    }

    fn items(&mut self, collection: &Collection) -> Items {
        match collection {
            Collection::List(Expr::Term(Term::Value(Value::List(items)))) => {
                let mut ids: Vec<Id> = items.iter().map(|item| self.dictionary.intern(item)).collect();
                ids.sort_unstable();
                ids.dedup();
                Items::Fixed(ids)
            }
            Collection::List(list) => Items::List(self.calc(list)),
            Collection::Range(low, high) => Items::Range(self.calc(low), self.calc(high)),
        }
    }

    fn shape(&mut self, pattern: &Pattern, bound: &mut VarSet) -> Shape {
        match pattern {
            Pattern::Term(Term::Var(var)) if !bound.contains(*var) => {
                bound.insert(*var);
                Shape::Bind(self.var(*var))
            }
            Pattern::Term(term) => Shape::Known(self.term(term)),
            Pattern::Formula(connective, operands) => Shape::Formula(
                *connective,
                operands.iter().map(|operand| self.shape(operand, bound)).collect(),
            ),
            Pattern::List { items, tail } => Shape::List {
                items: items.iter().map(|item| self.shape(item, bound)).collect(),
                tail: tail.clone().map(|tail| Box::new(self.shape(&Pattern::Term(tail), bound))),
            },
        }
    }

    fn site(&mut self, part: &Part, bound: &VarSet) -> usize {
        let incoming = self.within.iter().flat_map(|enclosing| match &*enclosing.part {
            Part::Aggregate(aggregate) => aggregate.group.iter().copied().collect(),
            part => part.vars(),
        });
        let vars: VarSet = part.vars().iter().filter(|&var| bound.contains(var)).chain(incoming).collect();
        let site = Site {
            part: part.clone(),
            within: self.within.clone(),
            registers: vars.iter().map(|var| self.var(var)).collect(),
            vars: vars.iter().collect(),
        };
        self.stage.sites.push(Arc::new(site));
        self.stage.sites.len() - 1
    }
}
