//! Copies parts under new variables, keeping the local ones of each nested body apart.

use super::Lowering;
use crate::program::plain::{Aggregate, Atom, Collection, Expr, Part, Pattern, Rule, Term, Var, VarSet};
use foldhash::HashMap;
use std::sync::Arc;

pub(super) struct Renumbering<F> {
    /// The new variable for each old one in the present scope.
    pub scope: HashMap<Var, Var>,
    /// Makes the new variable for an old one.
    pub allot: F,
}

impl Lowering<'_> {
    pub(super) fn finish(&self, head: &Atom, body: &[Part]) -> Arc<Rule> {
        let mut variables = Vec::new();
        let allot = |old| {
            variables.push(self.variable(old).name.clone());
            Var(variables.len() as u32 - 1)
        };
        let mut renumbering = Renumbering { scope: HashMap::default(), allot };
        let (head, body) = (renumbering.atom(head), renumbering.parts(body));
        Arc::new(Rule { head, body, variables, tier: 0, origin: Arc::clone(&self.origin) })
    }
}

impl<F: FnMut(Var) -> Var> Renumbering<F> {
    pub fn parts(&mut self, parts: &[Part]) -> Vec<Part> {
        parts.iter().map(|part| self.part(part)).collect()
    }

    pub fn term(&mut self, term: &Term) -> Term {
        term.var().map_or_else(|| term.clone(), |var| Term::Var(self.var(var)))
    }

    fn var(&mut self, var: Var) -> Var {
        *self.scope.entry(var).or_insert_with(|| (self.allot)(var))
    }

    fn vars(&mut self, vars: &[Var]) -> Vec<Var> {
        vars.iter().map(|&var| self.var(var)).collect::<VarSet>().into_iter().collect()
    }

    fn atom(&mut self, atom: &Atom) -> Atom {
        Atom {
            predicate: atom.predicate.clone(),
            terms: atom.terms.iter().map(|term| self.term(term)).collect(),
        }
    }

    fn part(&mut self, part: &Part) -> Part {
        match part {
            Part::Atom(atom) => Part::Atom(self.atom(atom)),
            Part::Not { outer, body } => {
                self.nested(outer, |inner, outer| Part::Not { outer, body: inner.parts(body) })
            }
            Part::Compare(comparison, left, right) => {
                Part::Compare(*comparison, self.expr(left), self.expr(right))
            }
            Part::Match(term, pattern) => Part::Match(self.term(term), self.pattern(pattern)),
            Part::Member(term, Collection::List(list)) => {
                Part::Member(self.term(term), Collection::List(self.expr(list)))
            }
            Part::Member(term, Collection::Range(low, high)) => {
                Part::Member(self.term(term), Collection::Range(self.expr(low), self.expr(high)))
            }
            Part::Aggregate(aggregate) => {
                let result = self.term(&aggregate.result);
                self.nested(&aggregate.group, |inner, group| {
                    let branches = aggregate.branches.iter().map(|branch| inner.parts(branch)).collect();
                    let (value, matched) = (inner.term(&aggregate.value), inner.vars(&aggregate.matched));
                    Part::Aggregate(Aggregate {
                        aggregator: aggregate.aggregator,
                        value,
                        group,
                        matched,
                        branches,
                        result,
                    })
                })
            }
        }
    }

    /// Runs `copy` in a scope that has only the `shared` variables, and passes it their new numbers.
    fn nested(&mut self, shared: &[Var], copy: impl FnOnce(&mut Self, Vec<Var>) -> Part) -> Part {
        let inner = shared.iter().map(|&var| (var, self.var(var))).collect();
        let outer = std::mem::replace(&mut self.scope, inner);
        let shared = self.vars(shared);
        let part = copy(self, shared);
        self.scope = outer;
        part
    }

    fn expr(&mut self, expr: &Expr) -> Expr {
        match expr {
            Expr::Term(term) => Expr::Term(self.term(term)),
            Expr::Call(function, arguments) => {
                Expr::Call(function.clone(), arguments.iter().map(|argument| self.expr(argument)).collect())
            }
        }
    }

    fn pattern(&mut self, pattern: &Pattern) -> Pattern {
        match pattern {
            Pattern::Term(term) => Pattern::Term(self.term(term)),
            Pattern::Formula(connective, operands) => {
                Pattern::Formula(*connective, operands.iter().map(|operand| self.pattern(operand)).collect())
            }
            Pattern::List { items, tail } => Pattern::List {
                items: items.iter().map(|item| self.pattern(item)).collect(),
                tail: tail.as_ref().map(|tail| self.term(tail)),
            },
        }
    }
}
