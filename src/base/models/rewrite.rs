//! Reads stored rules again, to make other rules of them.

use crate::error::{Result, Source, Span};
use crate::program::{Clause, Schema};
use crate::syntax::{self, ast::*};

/// The rule, without its label. `None` for any other statement.
pub fn parse(clause: &Clause) -> Result<Option<Rule>> {
    let statement = syntax::parse(&Source::new("", clause.place.text()))?.pop();
    Ok(match statement.map(|statement| statement.kind) {
        Some(StatementKind::Rule(rule)) => Some(Rule { label: None, ..*rule }),
        _ => None,
    })
}

/// Hands over the name and the arguments of each atom or call, the head's included.
pub fn visit_atoms(rule: &mut Rule, visit: &mut dyn FnMut(&mut Name, &mut Vec<Argument>)) {
    [&mut rule.head].into_iter().chain(&mut rule.body).for_each(|expr| visit_calls(expr, visit));
}

fn visit_calls(expr: &mut Expr, visit: &mut dyn FnMut(&mut Name, &mut Vec<Argument>)) {
    if let ExprKind::Call { name, arguments } = &mut expr.kind {
        visit(name, arguments);
    }
    expr.children_mut().into_iter().for_each(|child| visit_calls(child, visit));
}

/// Makes each atom of the table name the columns that it uses, and leave out the others.
pub fn name_arguments(rule: &mut Rule, table: &Schema) {
    visit_atoms(rule, &mut |name, arguments| {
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
