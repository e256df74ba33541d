//! Reads expressions as atoms, and finds the atoms of a body.

use super::Schema;
use super::plain::name;
use crate::error::{Code, Error, Place, Result, Source, Span};
use crate::syntax::ast::{Argument, Expr, ExprKind, RelationName};
use crate::value::{Value, Word};
use arcstr::ArcStr;
use std::sync::Arc;

/// `edge(X, Y)` or `raining`, as written.
#[derive(Clone, Copy)]
pub(super) struct Written<'a> {
    pub name: &'a ArcStr,
    pub arguments: &'a [Argument],
    pub span: Span,
}

impl<'a> Written<'a> {
    pub fn of(expr: &'a Expr) -> Option<Written<'a>> {
        match &expr.kind {
            ExprKind::Value(Value::Text(name)) => Some(Written { name, arguments: &[], span: expr.span }),
            ExprKind::Call { name, arguments } => {
                Some(Written { name: &name.text, arguments, span: expr.span })
            }
            _ => None,
        }
    }

    /// `role` says where the atom stands: "a fact".
    pub fn expect(expr: &'a Expr, role: &str, source: &Arc<Source>) -> Result<Written<'a>> {
        Written::of(expr).ok_or_else(|| {
            let help = match expr.kind {
                ExprKind::And(_) => "write a statement for each atom",
                _ => "a relation's name starts with a lower-case letter, and a question with `?-`",
            };
            Error::new(Code::Misplaced, format!("{role} must be one atom, such as `edge(a, b)`"))
                .at(Place::new(source, expr.span), "not an atom")
                .with_help(help)
        })
    }

    pub fn names_columns(&self) -> bool {
        self.arguments.iter().any(|argument| argument.column.is_some())
    }

    /// The relation's arity, and the column of each argument.
    pub fn columns(&self, schema: Option<&Schema>, source: &Arc<Source>) -> Result<(usize, Vec<usize>)> {
        let place = |span| Place::new(source, span);
        let given = self.arguments.len();
        if !self.names_columns() {
            return match schema {
                Some(schema) if schema.arity != given => Err(schema.wrong_arity(given, place(self.span))),
                _ => Ok((given, (0..given).collect())),
            };
        }
        let Some(schema) = schema else {
            let name = Word(name::positive(self.name));
            return Err(Error::new(Code::UnknownRelation, format!("the columns of `{name}` are not known"))
                .at(place(self.span), "its columns are named here")
                .with_help(format!("declare them first, with `relation {name}(…).`")));
        };
        let unnamed = self.arguments.iter().take_while(|argument| argument.column.is_none()).count();
        let column = |(at, argument): (usize, &Argument)| match &argument.column {
            Some(name) => schema.position(&name.text, place(name.span)),
            None if at >= unnamed => {
                Err(Error::new(Code::Misplaced, "an argument without a name follows a named one")
                    .at(place(argument.value.span), "which column is this?")
                    .with_help("name its column too, or put it before the named arguments"))
            }
            None if at >= schema.arity => Err(schema.wrong_arity(given, place(self.span))),
            None => Ok(at),
        };
        Ok((schema.arity, self.arguments.iter().enumerate().map(column).collect::<Result<_>>()?))
    }

    /// The arguments in the order of the columns, for a head or a fact: each must be given once.
    pub fn complete(&self, schema: Option<&Schema>, source: &Arc<Source>) -> Result<Vec<&'a Expr>> {
        let (arity, columns) = self.columns(schema, source)?;
        let name = |column| {
            Word(schema.and_then(|schema| schema.column_names().nth(column)).map_or("", ArcStr::as_str))
        };
        let mut values = vec![None; arity];
        for (column, argument) in columns.into_iter().zip(self.arguments) {
            if values[column].replace(&argument.value).is_some() {
                return Err(Error::new(
                    Code::Misplaced,
                    format!("the column `{}` is given twice", name(column)),
                )
                .at(Place::new(source, argument.value.span), "its second value")
                .with_help("a fact has one value in each column"));
            }
        }
        let missing = |column| {
            Error::new(Code::Unbound, format!("nothing gives the column `{}` a value", name(column)))
                .at(Place::new(source, self.span), "left out here")
                .with_help(format!(
                    "a fact needs every column: write `{}: null` for a missing value",
                    name(column)
                ))
        };
        values.into_iter().enumerate().map(|(column, value)| value.ok_or_else(|| missing(column))).collect()
    }
}

/// The atoms of a body, those under `not` and in aggregates included.
pub(super) fn in_body(body: &Expr) -> Vec<Written<'_>> {
    match &body.kind {
        ExprKind::And(_) | ExprKind::Or(_) | ExprKind::Not(_) | ExprKind::Possibly(_) => {
            body.children().flat_map(in_body).collect()
        }
        _ => Written::of(body).into_iter().chain(in_aggregates(body)).collect(),
    }
}

/// The atoms in the aggregates of an expression.
pub(super) fn in_aggregates(expr: &Expr) -> Vec<Written<'_>> {
    match &expr.kind {
        ExprKind::Aggregate { arguments, body, .. } => arguments
            .iter()
            .flat_map(|argument| in_aggregates(&argument.value))
            .chain(in_body(body))
            .collect(),
        _ => expr.children().flat_map(in_aggregates).collect(),
    }
}

/// The relation that a statement names.
pub fn relation_name(relation: &RelationName) -> ArcStr {
    if relation.denied { name::opposite(&relation.name.text) } else { relation.name.text.clone() }
}
