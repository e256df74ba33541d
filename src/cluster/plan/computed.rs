//! A part that reads no relation, in a form that can be sent. Workers run it with the engine's own code.

use super::ColumnTypeForm;
use crate::cluster::packet::Constant;
use crate::engine::kernel::Computation;
use crate::error::{Code, Error, Result};
use crate::program::plain::{Collection, Expr, Part, Pattern, Term, Var};
use crate::value::{ColumnType, Comparison, Connective, Fault, Function, Guard, Value};
use serde::{Deserialize, Serialize};

const COMPARISONS: [Comparison; 6] = {
    use Comparison::*;
    [Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual]
};

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Computed {
    columns: Vec<u32>,
    part: Tree,
    output: Vec<u32>,
}

/// A part, an expression or a pattern.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
enum Tree {
    Var(u32),
    Value(Constant),
    Branch(Label, Vec<Tree>),
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
enum Label {
    /// A position in [`COMPARISONS`].
    Compare(usize),
    Match,
    Member,
    /// A position in [`functions`].
    Call(usize),
    NotNegative(String),
    Fits(String, #[serde(with = "ColumnTypeForm")] ColumnType),
    List {
        has_tail: bool,
    },
    /// A position in [`Connective::ALL`].
    Formula(usize),
}

/// Those that every process of one version has.
fn functions() -> impl Iterator<Item = Function> {
    use Function::*;
    let operators = [Negate, Add, Subtract, Multiply, Divide, FloorDivide, Modulo, List, Prepend];
    operators.into_iter().chain(Connective::ALL.map(Formula)).chain(Function::builtins().iter().cloned())
}

impl Computed {
    pub(super) fn new(
        columns: &[Var],
        part: &Part,
        output: &[Var],
        parameters: &[Value],
    ) -> Result<Computed> {
        let numbers = |vars: &[Var]| vars.iter().map(|var| var.0).collect();
        Ok(Computed {
            columns: numbers(columns),
            part: Writer(parameters).part(part)?,
            output: numbers(output),
        })
    }

    pub fn prepare(&self) -> Result<Computation> {
        let vars = |numbers: &[u32]| numbers.iter().copied().map(Var).collect::<Vec<_>>();
        let part = self.part.part().ok_or_else(|| Error::new(Code::WorkerLost, "a plan arrived damaged"))?;
        Ok(Computation::new(vars(&self.columns), part, &vars(&self.output)))
    }
}

/// Holds the values of the parameters.
struct Writer<'a>(&'a [Value]);

impl Writer<'_> {
    fn part(&self, part: &Part) -> Result<Tree> {
        let (label, children) = match part {
            Part::Compare(comparison, left, right) => {
                let at = COMPARISONS.iter().position(|it| it == comparison).unwrap_or_default();
                (Label::Compare(at), vec![self.expr(left)?, self.expr(right)?])
            }
            Part::Match(term, pattern) => (Label::Match, vec![self.term(term), self.pattern(pattern)]),
            Part::Member(term, Collection::List(list)) => {
                (Label::Member, vec![self.term(term), self.expr(list)?])
            }
            Part::Member(term, Collection::Range(low, high)) => {
                (Label::Member, vec![self.term(term), self.expr(low)?, self.expr(high)?])
            }
            Part::Atom(_) | Part::Not { .. } | Part::Aggregate(_) => unreachable!("these become joins"),
        };
        Ok(Tree::Branch(label, children))
    }

    fn term(&self, term: &Term) -> Tree {
        match term {
            Term::Var(var) => Tree::Var(var.0),
            Term::Value(value) => Tree::Value(Constant(value.clone())),
            Term::Parameter(at) => Tree::Value(Constant(self.0[*at].clone())),
        }
    }

    fn expr(&self, expr: &Expr) -> Result<Tree> {
        let (function, arguments) = match expr {
            Expr::Term(term) => return Ok(self.term(term)),
            Expr::Call(function, arguments) => (function, arguments),
        };
        let label = match function.as_guard() {
            Some(Guard::NotNegative) => Label::NotNegative(function.name().into()),
            Some(Guard::Fits(column)) => Label::Fits(function.name().into(), column),
            None => Label::Call(functions().position(|known| known == *function).ok_or_else(|| {
                Error::new(
                    Code::NotOnCluster,
                    format!("workers do not have the function `{}`", function.name()),
                )
                .with_help("it belongs to the program that stored the rule, so ask that program")
            })?),
        };
        Ok(Tree::Branch(label, arguments.iter().map(|argument| self.expr(argument)).collect::<Result<_>>()?))
    }

    fn pattern(&self, pattern: &Pattern) -> Tree {
        let (label, items, tail) = match pattern {
            Pattern::Term(term) => return self.term(term),
            Pattern::List { items, tail } => (Label::List { has_tail: tail.is_some() }, items, tail.as_ref()),
            Pattern::Formula(connective, operands) => (Label::Formula(*connective as usize), operands, None),
        };
        let items = items.iter().map(|item| self.pattern(item));
        Tree::Branch(label, items.chain(tail.map(|tail| self.term(tail))).collect())
    }
}

impl Tree {
    fn part(&self) -> Option<Part> {
        let Tree::Branch(label, children) = self else { return None };
        Some(match (label, &children[..]) {
            (Label::Compare(at), [left, right]) => {
                Part::Compare(*COMPARISONS.get(*at)?, left.expr()?, right.expr()?)
            }
            (Label::Match, [term, pattern]) => Part::Match(term.term()?, pattern.pattern()?),
            (Label::Member, [term, list]) => Part::Member(term.term()?, Collection::List(list.expr()?)),
            (Label::Member, [term, low, high]) => {
                Part::Member(term.term()?, Collection::Range(low.expr()?, high.expr()?))
            }
            _ => return None,
        })
    }

    fn term(&self) -> Option<Term> {
        match self {
            Tree::Var(number) => Some(Term::Var(Var(*number))),
            Tree::Value(Constant(value)) => Some(Term::Value(value.clone())),
            Tree::Branch(..) => None,
        }
    }

    fn expr(&self) -> Option<Expr> {
        let Tree::Branch(label, arguments) = self else { return self.term().map(Expr::Term) };
        // The client words a fault, from the values that cause it.
        let guard = |name, guard| Function::guard(name, guard, |_| Fault::new("refused"));
        let function = match label {
            Label::Call(at) => functions().nth(*at)?,
            Label::NotNegative(name) => guard(name, Guard::NotNegative),
            Label::Fits(name, column) => guard(name, Guard::Fits(*column)),
            _ => return None,
        };
        Some(Expr::Call(function, arguments.iter().map(Tree::expr).collect::<Option<_>>()?))
    }

    fn pattern(&self) -> Option<Pattern> {
        let Tree::Branch(label, children) = self else { return self.term().map(Pattern::Term) };
        let all = |trees: &[Tree]| trees.iter().map(Tree::pattern).collect::<Option<Vec<_>>>();
        Some(match (label, &children[..]) {
            (Label::List { has_tail: true }, [items @ .., tail]) => {
                Pattern::List { items: all(items)?, tail: Some(tail.term()?) }
            }
            (Label::List { .. }, items) => Pattern::List { items: all(items)?, tail: None },
            (Label::Formula(at), operands) => Pattern::Formula(*Connective::ALL.get(*at)?, all(operands)?),
            _ => return None,
        })
    }
}
