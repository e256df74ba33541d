//! Spells `~p(X)` and `a within b` as calls of relations, so that all atoms have one form.

use super::atom::Written;
use super::plain::name;
use crate::error::Span;
use crate::syntax::ast::{Argument, Expr, ExprKind, Name, Operator};
use crate::value::Connective;
use arcstr::ArcStr;

/// A head, a fact or a body. `possibly p` keeps both `p` and `~p`, since it may come to read either.
pub(super) fn spelt_out(expr: &Expr) -> Expr {
    let mut expr = expr.clone();
    each_part(&mut expr, &mut |part| match &part.kind {
        ExprKind::Denied(inner) => *part = Expr::new(denied(&spelt_out(inner)).kind, part.span),
        ExprKind::Possibly(inner) => {
            let atom = spelt_out(inner);
            if Written::of(&atom).is_some() {
                let either = Expr::new(ExprKind::Or(vec![denied(&atom), atom]), inner.span);
                *part = Expr::new(ExprKind::Possibly(Box::new(either)), part.span);
            }
        }
        _ => {
            if let Some((operator, operands)) = formula(part).filter(|(operator, _)| operator.is_atomic()) {
                *part = call(operator.name().into(), operands.into_iter().cloned(), part.span);
            }
        }
    });
    expr
}

/// Visits what `and`, `or` and `not` join, in aggregates too.
pub(super) fn each_part(body: &mut Expr, visit: &mut dyn FnMut(&mut Expr)) {
    match &mut body.kind {
        ExprKind::And(parts) | ExprKind::Or(parts) => {
            parts.iter_mut().for_each(|part| each_part(part, visit))
        }
        ExprKind::Not(inner) => each_part(inner, visit),
        _ => {
            in_aggregates(body, visit);
            visit(body);
        }
    }
}

fn in_aggregates(expr: &mut Expr, visit: &mut dyn FnMut(&mut Expr)) {
    if let ExprKind::Aggregate { arguments, body, .. } = &mut expr.kind {
        arguments.iter_mut().for_each(|argument| in_aggregates(&mut argument.value, visit));
        each_part(body, visit);
    } else if !matches!(expr.kind, ExprKind::Denied(_) | ExprKind::Possibly(_)) {
        children_mut(expr).into_iter().for_each(|inner| in_aggregates(inner, visit));
    }
}

pub(super) fn children_mut(expr: &mut Expr) -> Vec<&mut Expr> {
    use ExprKind::*;
    match &mut expr.kind {
        Value(_) | Variable(_) | Wildcard | Parameter(_) | Open => Vec::new(),
        Call { arguments, .. } => arguments.iter_mut().map(|argument| &mut argument.value).collect(),
        Aggregate { arguments, body, .. } => {
            arguments.iter_mut().map(|it| &mut it.value).chain([&mut **body]).collect()
        }
        List { items, tail } => items.iter_mut().chain(tail.as_deref_mut()).collect(),
        Set(items) | And(items) | Or(items) => items.iter_mut().collect(),
        Selector(_, inner) | Minus(inner) | Not(inner) | Denied(inner) | Possibly(inner) => vec![inner],
        Infix(_, left, right) => vec![left, right],
    }
}

/// `~` of what has been spelt out, moved in to its atoms.
pub(super) fn denied(expr: &Expr) -> Expr {
    let kind = match (&expr.kind, Written::of(expr)) {
        (_, Some(atom)) => ExprKind::Call {
            name: Name { text: name::opposite(atom.name), span: atom.span },
            arguments: atom.arguments.to_vec(),
        },
        (ExprKind::And(parts), _) => ExprKind::Or(parts.iter().map(denied).collect()),
        (ExprKind::Or(parts), _) => ExprKind::And(parts.iter().map(denied).collect()),
        _ => ExprKind::Denied(Box::new(expr.clone())),
    };
    Expr::new(kind, expr.span)
}

pub(super) fn call(name: ArcStr, values: impl IntoIterator<Item = Expr>, span: Span) -> Expr {
    let arguments = values.into_iter().map(|value| Argument { column: None, value }).collect();
    Expr::new(ExprKind::Call { name: Name { text: name, span }, arguments }, span)
}

/// All of `parts`; `None` if there are none.
pub(super) fn all_of(mut parts: Vec<Expr>, span: Span) -> Option<Expr> {
    if parts.len() > 1 { Some(Expr::new(ExprKind::And(parts), span)) } else { parts.pop() }
}

pub(super) fn not(part: Expr) -> Expr {
    let span = part.span;
    Expr::new(ExprKind::Not(Box::new(part)), span)
}

/// The connective and the operands, if `expr` can stand for a formula of inclusion.
pub(super) fn formula(expr: &Expr) -> Option<(Connective, Vec<&Expr>)> {
    use Connective::*;
    let connective = match &expr.kind {
        ExprKind::Infix(operator @ (Operator::Within | Operator::Informs), left, right) => {
            let [both, to_any, from_any] = match operator {
                Operator::Within => [Within, WithinAny, AnyWithin],
                _ => [Informs, InformsAny, AnyInforms],
            };
            return Some(match (&left.kind, &right.kind) {
                (_, ExprKind::Open) => (to_any, vec![left]),
                (ExprKind::Open, _) => (from_any, vec![right]),
                _ => (both, vec![left, right]),
            });
        }
        ExprKind::Denied(_) => Denied,
        ExprKind::And(_) => And,
        ExprKind::Or(_) => Or,
        ExprKind::Infix(Operator::Implies, ..) => Implies,
        ExprKind::Infix(Operator::Equivalent, ..) => Equivalent,
        _ => return None,
    };
    let can_be_one = |operand: &Expr| {
        matches!(operand.kind, ExprKind::Variable(_) | ExprKind::Wildcard | ExprKind::Parameter(_))
            || formula(operand).is_some()
    };
    expr.children().all(can_be_one).then(|| (connective, expr.children().collect()))
}

/// What the value of `expr` is computed from.
pub(super) fn operands(expr: &Expr) -> Vec<&Expr> {
    formula(expr).map_or_else(|| expr.children().collect(), |(_, operands)| operands)
}

/// The variables, `_` included, that stand outside every `not` and aggregate.
pub(super) fn variables(expr: &Expr) -> Vec<&Expr> {
    match expr.kind {
        ExprKind::Variable(_) | ExprKind::Wildcard => vec![expr],
        ExprKind::Not(_) | ExprKind::Aggregate { .. } => Vec::new(),
        _ => expr.children().flat_map(variables).collect(),
    }
}
