//! Reads stored rules again, to make other rules of them.

use crate::error::{Result, Source, Span};
use crate::program::plain::name::{is_denied, positive};
use crate::program::{Clause, Schema};
use crate::syntax::{self, ast::*};

/// The statement, without its label.
pub fn parse(clause: &Clause) -> Result<StatementKind> {
    let statement = syntax::parse(&Source::new("", clause.place.text()))?.pop();
    let mut statement = statement.ok_or_else(|| crate::store::unknown("statement"))?.kind;
    match &mut statement {
        StatementKind::Rule(rule) => rule.label = None,
        StatementKind::Rough(rough) => rough.label = None,
        StatementKind::Law { label, .. } => *label = None,
        _ => {}
    }
    Ok(statement)
}

/// The same, but its atoms of `table` name the columns that they use, and leave out the others.
pub fn parse_over(clause: &Clause, table: &Schema) -> Result<StatementKind> {
    let mut statement = parse(clause)?;
    if let StatementKind::Rule(rule) = &mut statement {
        rule.body.iter_mut().for_each(|body| name_denials(body, table));
    }
    name_arguments(&mut statement, table);
    Ok(statement)
}

/// Hands over the name and the arguments of each atom or call, a head's included. A cut has no arguments.
pub fn visit_atoms(statement: &mut StatementKind, visit: &mut dyn FnMut(&mut Name, &mut Vec<Argument>)) {
    match statement {
        StatementKind::Rule(rule) => {
            [&mut rule.head].into_iter().chain(&mut rule.body).for_each(|expr| visit_calls(expr, visit));
        }
        StatementKind::Rough(rough) => {
            visit_calls(&mut rough.formula, visit);
            visit(&mut rough.cut.name, &mut Vec::new());
            if let Cover::Examples(examples) = &mut rough.cover {
                visit(&mut examples.name, &mut Vec::new());
            }
        }
        StatementKind::Law { formula, .. } => visit_calls(formula, visit),
        _ => {}
    }
}

fn visit_calls(expr: &mut Expr, visit: &mut dyn FnMut(&mut Name, &mut Vec<Argument>)) {
    if let ExprKind::Call { name, arguments } = &mut expr.kind {
        visit(name, arguments);
    }
    expr.children_mut().into_iter().for_each(|child| visit_calls(child, visit));
}

/// If the table is `~p`, its atoms become calls of that name, like those of any other table.
fn name_denials(expr: &mut Expr, table: &Schema) {
    if let ExprKind::Denied(atom) = &mut expr.kind
        && let ExprKind::Call { name, .. } = &mut atom.kind
        && is_denied(&table.name)
        && name.text == positive(&table.name)
    {
        name.text = table.name.clone();
        *expr = Expr::clone(atom);
    }
    expr.children_mut().into_iter().for_each(|child| name_denials(child, table));
}

fn name_arguments(statement: &mut StatementKind, table: &Schema) {
    visit_atoms(statement, &mut |name, arguments| {
        if name.text != table.name {
            return;
        }
        for (argument, column) in arguments.iter_mut().zip(table.column_names()) {
            argument.column.get_or_insert_with(|| Name { text: column.clone(), span: Span::default() });
        }
        let mut is_first = true;
        arguments
            .retain(|argument| std::mem::take(&mut is_first) || argument.value.kind != ExprKind::Wildcard);
    });
}
