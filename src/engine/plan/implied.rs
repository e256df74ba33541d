//! Parts that follow from a body, and give the planner more ways through it.

use crate::program::plain::{Collection, Expr, Part, Term, Var};
use crate::value::{Comparison, Function, Value};

/// `N = V + 1` for each `V = N - 1` and the like, where `N` is in a range. Only whole numbers are sure to
/// come back exactly.
pub fn inverses(body: &[Part]) -> impl Iterator<Item = Part> {
    let is_whole = |var: Var| {
        body.iter()
            .any(|part| matches!(part, Part::Member(item, Collection::Range(..)) if item.var() == Some(var)))
    };
    body.iter().filter_map(move |part| {
        let Part::Compare(Comparison::Equal, left, right) = part else { return None };
        let ((result @ Expr::Term(_), Expr::Call(function, arguments))
        | (Expr::Call(function, arguments), result @ Expr::Term(_))) = (left, right)
        else {
            return None;
        };
        let [source, step @ Expr::Term(Term::Value(Value::Number(number)))] = &arguments[..] else {
            return None;
        };
        let inverse = match function {
            Function::Add => Function::Subtract,
            Function::Subtract => Function::Add,
            _ => return None,
        };
        let back = Expr::Call(inverse, vec![result.clone(), step.clone()]);
        (number.is_whole() && is_whole(source.var()?))
            .then(|| Part::Compare(Comparison::Equal, source.clone(), back))
    })
}
