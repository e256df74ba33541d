//! A rule that is being put together from others, whose variables are kept apart until they are unified.

use crate::error::Span;
use crate::learn::classic::variable;
use crate::syntax::ast::{Expr, ExprKind, Operator, Rule};
use crate::value::Comparison;
use arcstr::ArcStr;
use std::collections::HashMap;

#[derive(Default)]
pub struct Draft {
    pub body: Vec<Expr>,
    /// What each unified variable stands for.
    bound: HashMap<ArcStr, Expr>,
    variables: usize,
}

fn each_variable(expr: &mut Expr, visit: &mut dyn FnMut(&mut Expr)) {
    match expr.kind {
        ExprKind::Variable(_) => visit(expr),
        _ => expr.children_mut().into_iter().for_each(|child| each_variable(child, visit)),
    }
}

fn name_of(expr: &Expr) -> Option<&ArcStr> {
    if let ExprKind::Variable(name) = &expr.kind { Some(name) } else { None }
}

/// Whether it is a variable, `_` or a constant.
fn is_simple(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Variable(_) | ExprKind::Wildcard | ExprKind::Value(_))
}

impl Draft {
    /// A number that sets the variables of one use of a rule apart.
    pub fn new_scope(&mut self) -> usize {
        self.variables += 1;
        self.variables
    }

    pub fn in_scope(expr: &Expr, scope: usize) -> Expr {
        let mut expr = expr.clone();
        each_variable(&mut expr, &mut |it| {
            it.kind = ExprKind::Variable(arcstr::format!("{}#{scope}", name_of(it).map_or("", |name| name)));
        });
        expr
    }

    pub fn fresh(&mut self) -> Expr {
        Expr::new(ExprKind::Variable(arcstr::format!("#{}", self.new_scope())), Span::default())
    }

    fn resolve<'e>(&'e self, mut expr: &'e Expr) -> &'e Expr {
        while let Some(other) = name_of(expr).and_then(|name| self.bound.get(name)) {
            expr = other;
        }
        expr
    }

    /// The proof has shown that they can be equal. What is computed becomes an equation.
    pub fn unify(&mut self, left: &Expr, right: &Expr) {
        let (left, right) = (self.resolve(left).clone(), self.resolve(right).clone());
        match (name_of(&left), name_of(&right)) {
            _ if left == right || left.kind == ExprKind::Wildcard => {}
            (_, Some(name)) if is_simple(&left) => _ = self.bound.insert(name.clone(), left),
            (Some(name), _) if is_simple(&right) => _ = self.bound.insert(name.clone(), right),
            _ => {
                let equation =
                    ExprKind::Infix(Operator::Compare(Comparison::Equal), left.into(), right.into());
                self.body.push(Expr::new(equation, Span::default()));
            }
        }
    }

    /// The variables are named in the order in which they appear.
    pub fn finish(mut self, head: Expr) -> Rule {
        let mut parts: Vec<Expr> = Vec::new();
        for mut part in [head].into_iter().chain(std::mem::take(&mut self.body)) {
            each_variable(&mut part, &mut |it| *it = self.resolve(it).clone());
            if !parts.iter().skip(1).any(|earlier| *earlier == part) {
                parts.push(part);
            }
        }
        let mut uses = HashMap::<Option<ArcStr>, usize>::new();
        parts.iter_mut().for_each(|part| {
            each_variable(part, &mut |it| *uses.entry(name_of(it).cloned()).or_default() += 1)
        });
        let (mut names, mut of_head, mut others) =
            (HashMap::new(), ["X", "Y", "Z"].into_iter(), (0..).map(variable));
        for (at, part) in parts.iter_mut().enumerate() {
            each_variable(part, &mut |it| {
                let old = name_of(it).cloned();
                if uses[&old] == 1 && at > 0 {
                    it.kind = ExprKind::Wildcard;
                    return;
                }
                let next = || of_head.next().filter(|_| at == 0).map(String::from).or_else(|| others.next());
                it.kind = ExprKind::Variable(
                    names.entry(old).or_insert_with(next).as_deref().unwrap_or("_").into(),
                );
            });
        }
        let head = parts.remove(0);
        let body = if parts.len() > 1 {
            Some(Expr::new(ExprKind::And(parts), Span::default()))
        } else {
            parts.pop()
        };
        Rule { label: None, fallback: false, head, body }
    }
}
