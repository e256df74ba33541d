//! Evaluates expressions that have no variables.

use super::literal::{formula, operands};
use super::names::Names;
use crate::error::{Code, Error, Place, Result, Source};
use crate::syntax;
use crate::syntax::ast::{Expr, ExprKind, Operator, Statement, StatementKind};
use crate::value::{Function, Value};
use std::sync::Arc;

/// The value of each `$name`, asked for without the `$`.
pub type Parameters<'a> = &'a dyn Fn(&str) -> Option<Value>;

impl Names {
    pub fn evaluate(&self, expr: &Expr, source: &Arc<Source>, parameters: Parameters) -> Result<Value> {
        let place = || Place::new(source, expr.span);
        match &expr.kind {
            ExprKind::Value(value) => Ok(value.clone()),
            ExprKind::Parameter(name) => parameters(name).ok_or_else(|| {
                Error::new(Code::BadParameter, format!("the parameter `${name}` has no value"))
                    .at(place(), "not set")
                    .with_help(format!("pass one, as with `--set {name}=VALUE`"))
            }),
            ExprKind::Variable(_) | ExprKind::Wildcard => {
                let place = place();
                let name = place.text();
                Err(Error::new(Code::Unbound, format!("nothing gives `{name}` a value"))
                    .with_help(format!(
                        "to ask, start with `?-`; for text, write `\"{name}\"`; a rule needs `:-` and a body"
                    ))
                    .at(place, "a variable, where a value is needed"))
            }
            _ => {
                let function = self.operation(expr, source)?;
                let values = operands(expr).into_iter().map(|child| self.evaluate(child, source, parameters));
                function.apply(&values.collect::<Result<Vec<_>>>()?).map_err(|fault| {
                    Error::new(Code::Fault, fault.to_string())
                        .at(place(), "has no value")
                        .with_help("correct it, or put it in quotes if it is meant as text")
                })
            }
        }
    }

    /// The function that computes `expr` from its operands.
    pub fn operation(&self, expr: &Expr, source: &Arc<Source>) -> Result<Function> {
        Ok(match &expr.kind {
            ExprKind::Call { name, arguments } => self.callee(name, arguments, source)?,
            ExprKind::List { tail: None, .. } => Function::List,
            ExprKind::List { .. } => Function::Prepend,
            ExprKind::Minus(_) => Function::Negate,
            ExprKind::Infix(Operator::Add, ..) => Function::Add,
            ExprKind::Infix(Operator::Subtract, ..) => Function::Subtract,
            ExprKind::Infix(Operator::Multiply, ..) => Function::Multiply,
            ExprKind::Infix(Operator::Divide, ..) => Function::Divide,
            ExprKind::Infix(Operator::FloorDivide, ..) => Function::FloorDivide,
            ExprKind::Infix(Operator::Modulo, ..) => Function::Modulo,
            _ => Function::Formula(formula(expr).ok_or_else(|| not_a_value(expr, source))?.0),
        })
    }
}

/// The formula that prints as `text`. No function is called for it.
pub fn read_formula(text: &str) -> Option<Value> {
    fn is_literal(expr: &Expr) -> bool {
        !matches!(expr.kind, ExprKind::Call { .. }) && expr.children().all(is_literal)
    }
    let source = Source::new("", format!("?- {text}."));
    let [Statement { kind: StatementKind::Query(query), .. }] = &syntax::parse(&source).ok()?[..] else {
        return None;
    };
    formula(&query.body).filter(|_| is_literal(&query.body))?;
    Names::default().evaluate(&query.body, &source, &|_| None).ok()
}

fn not_a_value(expr: &Expr, source: &Arc<Source>) -> Error {
    let (what, help) = match &expr.kind {
        ExprKind::Set(_) => {
            ("a set", "a set follows `in`, or selects in a body's atom; a list, `[a, b]`, is a value")
        }
        ExprKind::Infix(Operator::Range, ..) => {
            ("a range", "a range follows `in`, as in `X in 1..10`, or selects in a body's atom")
        }
        ExprKind::Selector(..) => ("a selector", "a selector is a whole argument of an atom in a body"),
        ExprKind::Aggregate { .. } => {
            ("an aggregate", "compute it in a rule, or state it with `insert … where …`")
        }
        ExprKind::Open => {
            ("`*`", "write `_` for any value; `*` leaves one side of `within` or `informs` open")
        }
        ExprKind::And(parts)
            if parts.iter().all(|part| matches!(part.kind, ExprKind::Value(_) | ExprKind::Variable(_))) =>
        {
            ("a tuple", "write a set, as in `X in {a, b}`, or a list, `[a, b]`")
        }
        _ => ("a condition", "make it a part of the body; to name a column, write `column: value`"),
    };
    Error::new(Code::Misplaced, format!("{what} cannot stand for a value here"))
        .at(Place::new(source, expr.span), "a value is needed")
        .with_help(help)
}
