//! Parts of plain rules as source, with values in place of the variables that have them.

use super::Explainer;
use crate::engine::proof::{Binding, Fact};
use crate::program::plain::{Aggregate, Atom, Collection, Expr, Origin, Part, Pattern, Rule, Term, Var};
use crate::value::{Aggregator, Brief, Comparison, Function, Value, Word};
use arcstr::ArcStr;
use indexmap::IndexSet;
use std::cell::OnceCell;

/// What a step by a rule is called.
pub(super) fn step_name(origin: &Origin) -> &'static str {
    origin.inference.name()
}

/// With its `@`.
pub(super) fn label(name: &ArcStr) -> String {
    format!("@{}", Word(name))
}

pub(super) struct Wording<'a> {
    explainer: Explainer<'a>,
    rule: &'a Rule,
    binding: &'a Binding,
    /// The cells that selectors test. They have no names of their own.
    selected: OnceCell<IndexSet<Var>>,
}

impl<'a> Explainer<'a> {
    pub(super) fn wording(self, rule: &'a Rule, binding: &'a Binding) -> Wording<'a> {
        Wording { explainer: self, rule, binding, selected: OnceCell::new() }
    }

    pub fn fact_text(self, fact: &Fact) -> String {
        fact.text(self.dictionary())
    }
}

impl Wording<'_> {
    /// Whether a part that holds only does a lowering's bookkeeping, or would read as `a = a`.
    pub fn is_trivial(&self, part: &Part) -> bool {
        match part {
            Part::Match(..) | Part::Compare(Comparison::Equal, Expr::Term(_), Expr::Term(_)) => true,
            Part::Compare(Comparison::Equal, Expr::Call(function, _), _) => is_check(function),
            Part::Compare(Comparison::NotEqual, Expr::Term(cell), Expr::Term(Term::Value(Value::Null))) => {
                self.name(cell) == "_"
            }
            _ => false,
        }
    }

    pub fn parts(&self, parts: &[Part]) -> String {
        let is_known = |part: &Part| part.vars().is_subset(&self.binding.vars());
        let is_copy = |part: &Part| {
            matches!(part, Part::Compare(Comparison::Equal, Expr::Term(copy @ Term::Var(_)), Expr::Term(_))
                if self.name(copy) == "_")
        };
        let is_hidden = |part: &Part| is_copy(part) || self.is_trivial(part) && is_known(part);
        let shown = parts.iter().filter(|part| !(is_hidden(part) && parts.len() > 1));
        shown.map(|part| self.part(part)).reduce(|all, next| all + ", " + &next).unwrap_or("true".into())
    }

    pub fn part(&self, part: &Part) -> String {
        match part {
            Part::Atom(atom) => self.atom(atom),
            Part::Not { body, .. } => match (alternatives(part), &body[..]) {
                (Some(branches), _) => format!("({})", self.branches(branches)),
                (None, [atom @ Part::Atom(Atom { predicate, .. })]) if !predicate.is_helper() => {
                    format!("not {}", self.part(atom))
                }
                (None, _) => format!("not ({})", self.parts(body)),
            },
            Part::Compare(
                Comparison::Equal,
                test @ Expr::Call(function, _),
                Expr::Term(Term::Value(value)),
            ) if function.is_test() && *value == Value::Bool(true) => self.expr(test, 0),
            Part::Compare(comparison, left, right) => {
                format!("{} {} {}", self.expr(left, 0), comparison.symbol(), self.expr(right, 0))
            }
            Part::Match(whole, pattern) => format!("{} = {}", self.term(whole), self.pattern(pattern)),
            Part::Member(item, Collection::List(list)) => {
                format!("{} in {}", self.term(item), self.expr(list, 0))
            }
            Part::Member(item, Collection::Range(low, high)) => {
                format!("{} in {}..{}", self.term(item), self.expr(low, 0), self.expr(high, 0))
            }
            Part::Aggregate(aggregate) => {
                format!("{} = {}", self.term(&aggregate.result), self.reduction(aggregate))
            }
        }
    }

    fn reduction(&self, Aggregate { aggregator, value, branches, .. }: &Aggregate) -> String {
        let body = self.branches(branches.iter().map(Vec::as_slice));
        match (aggregator, value) {
            (Aggregator::Count, Term::Value(_)) => format!("count {{ {body} }}"),
            _ => format!("{}({}) {{ {body} }}", aggregator.name(), self.term(value)),
        }
    }

    fn branches<'p>(&self, branches: impl IntoIterator<Item = &'p [Part]>) -> String {
        branches.into_iter().map(|branch| self.parts(branch)).collect::<Vec<_>>().join(" or ")
    }

    /// A hidden relation is shown as the bodies of its rules.
    fn atom(&self, Atom { predicate, terms }: &Atom) -> String {
        let dictionary = self.explainer.dictionary();
        let ids = || terms.iter().map(|term| self.binding.get(term, dictionary));
        let Some(helper) = self.explainer.definition(predicate).filter(|_| predicate.is_helper()) else {
            let text = |(term, id): (&Term, Option<_>)| {
                id.map_or_else(|| self.variable(term), |id| dictionary.value(id).to_string())
            };
            return predicate.atom_text(&terms.iter().zip(ids()).map(text).collect::<Vec<_>>());
        };
        let body = |rule: &Rule| {
            let mut binding = Binding::default();
            rule.head.vars().zip(ids()).for_each(|(var, id)| binding.set(var, id));
            self.explainer.wording(rule, &binding).parts(&rule.body)
        };
        match &helper.rules[..] {
            [only] => body(only),
            rules => format!("({})", rules.iter().map(|rule| body(rule)).collect::<Vec<_>>().join(" or ")),
        }
    }

    /// `around` is how tightly the operator beside it binds.
    pub fn expr(&self, expr: &Expr, around: u8) -> String {
        use Function::*;
        let (function, arguments) = match expr {
            Expr::Term(term) => return self.term(term),
            Expr::Call(function, arguments) => (function, &arguments[..]),
        };
        let list =
            |items: &[Expr]| items.iter().map(|item| self.expr(item, 0)).collect::<Vec<_>>().join(", ");
        match (function, arguments) {
            (_, [checked, ..]) if is_check(function) => self.expr(checked, around),
            (Negate, [value]) => format!("-{}", self.expr(value, 3)),
            (Formula(connective), operands) => {
                let operands: Vec<String> = operands.iter().map(|operand| self.expr(operand, 0)).collect();
                format!("({})", connective.spell(&operands))
            }
            (List, items) => format!("[{}]", list(items)),
            (Prepend, [items @ .., tail]) => format!("[{} | {}]", list(items), self.expr(tail, 0)),
            (Add | Subtract | Multiply | Divide | FloorDivide | Modulo, [left, right]) => {
                let own = if matches!(function, Add | Subtract) { 1 } else { 2 };
                let text =
                    format!("{} {} {}", self.expr(left, own), function.name(), self.expr(right, own + 1));
                if own < around { format!("({text})") } else { text }
            }
            _ => format!("{}({})", function.name(), list(arguments)),
        }
    }

    fn pattern(&self, pattern: &Pattern) -> String {
        match pattern {
            Pattern::Term(term) => self.term(term),
            Pattern::Formula(connective, operands) => {
                let operands: Vec<String> = operands.iter().map(|operand| self.pattern(operand)).collect();
                format!("({})", connective.spell(&operands))
            }
            Pattern::List { items, tail } => {
                let items: Vec<String> = items.iter().map(|item| self.pattern(item)).collect();
                let tail = tail.as_ref().map(|tail| format!(" | {}", self.term(tail)));
                format!("[{}{}]", items.join(", "), tail.unwrap_or_default())
            }
        }
    }

    pub fn term(&self, term: &Term) -> String {
        let dictionary = self.explainer.dictionary();
        let id = self.binding.get(term, dictionary);
        id.map_or_else(|| self.variable(term), |id| Brief(&dictionary.value(id)).to_string())
    }

    /// A selector's cell is numbered, as `p(_), _ < 7` would not say what is less than 7.
    fn variable(&self, term: &Term) -> String {
        let selected = self.selected.get_or_init(|| {
            let mut cells = IndexSet::new();
            self.note_selected(&self.rule.body, &mut cells);
            cells
        });
        let number = term.var().and_then(|var| selected.get_index_of(&var));
        number.map_or_else(|| self.name(term).into(), |number| format!("_{}", number + 1))
    }

    fn note_selected(&self, parts: &[Part], cells: &mut IndexSet<Var>) {
        for part in parts {
            match part {
                Part::Compare(Comparison::Equal, ..) => {}
                Part::Compare(_, Expr::Term(cell), _) | Part::Member(cell, _) if self.name(cell) == "_" => {
                    cells.extend(cell.var());
                }
                Part::Not { body, .. } => self.note_selected(body, cells),
                Part::Aggregate(aggregate) => {
                    aggregate.branches.iter().for_each(|branch| self.note_selected(branch, cells));
                }
                _ => {}
            }
        }
    }

    fn name(&self, term: &Term) -> &str {
        term.var().and_then(|var| self.rule.variables.get(var.0 as usize)).map_or("_", |name| name)
    }
}

/// The branches of an `or` that was folded into `not (not a, not b)`.
pub(super) fn alternatives(part: &Part) -> Option<Vec<&[Part]>> {
    let Part::Not { body, .. } = part else { return None };
    let branches =
        body.iter().map(|part| if let Part::Not { body, .. } = part { Some(&body[..]) } else { None });
    branches.collect::<Option<Vec<_>>>().filter(|branches| branches.len() > 1)
}

/// Lowerings name their checks by phrases, which no rule could call.
fn is_check(function: &Function) -> bool {
    matches!(function, Function::Named(_)) && function.name().contains(' ')
}
