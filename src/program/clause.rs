//! A rule or a constraint, as it was written.

use super::atom::{self, Written};
use super::plain::{Predicate, Role};
use crate::error::{Place, Span};
use crate::syntax::ast::{Expr, ExprKind, Name};
use crate::value::Word;
use arcstr::ArcStr;
use std::collections::HashMap;
use std::fmt::{self, Write};

/// It prints as source, with its label.
#[derive(Debug)]
pub struct Clause {
    /// Without the `@`.
    pub label: ArcStr,
    /// The whole statement.
    pub place: Place,
    /// Written with `else`.
    pub fallback: bool,
    /// A constraint has none.
    pub(super) head: Option<Expr>,
    pub(super) body: Option<Expr>,
    /// The statement, less any label.
    unlabelled: Span,
    pub(super) shape: Shape,
}

impl Clause {
    /// `given` is the label that the statement at `place` starts with, if any.
    pub(super) fn new(
        label: ArcStr,
        given: Option<&Name>,
        fallback: bool,
        head: Option<Expr>,
        body: Option<Expr>,
        place: Place,
    ) -> Clause {
        let shape = Shape::of(fallback, head.as_ref(), body.as_ref());
        let unlabelled = Span { start: given.map_or(place.span.start, |name| name.span.end), ..place.span };
        Clause { label, place, fallback, head, body, unlabelled, shape }
    }

    /// The relation in its head. A constraint has none.
    pub fn relation(&self) -> Option<&ArcStr> {
        Some(Written::of(self.head.as_ref()?)?.name)
    }

    /// The relation that it helps to define: for a constraint, that of its matches.
    pub(super) fn defines(&self) -> Predicate {
        match self.relation() {
            Some(name) => Predicate::named(name),
            None => Predicate { name: self.label.clone(), role: Role::Helper(0) },
        }
    }

    /// The atoms that it reads.
    pub(super) fn reads(&self) -> impl Iterator<Item = Written<'_>> {
        self.head.iter().flat_map(atom::in_aggregates).chain(self.body.iter().flat_map(atom::in_body))
    }

    /// The relations that it reads, each with whether it names their columns.
    pub fn relations_read(&self) -> impl Iterator<Item = (&ArcStr, bool)> {
        self.reads().map(|atom| (atom.name, atom.names_columns()))
    }

    pub(super) fn at(&self, span: Span) -> Place {
        Place::new(&self.place.source, span)
    }
}

impl fmt::Display for Clause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "@{} {}", Word(&self.label), self.at(self.unlabelled).text().trim_start())
    }
}

/// Equal for clauses that differ only in their layout and in what their variables are called.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Shape(ArcStr);

impl Shape {
    fn of(fallback: bool, head: Option<&Expr>, body: Option<&Expr>) -> Shape {
        let mut writer = ShapeWriter { text: format!("{fallback}"), ..ShapeWriter::default() };
        for side in [head, body] {
            side.into_iter().for_each(|expr| writer.expr(expr));
            writer.text.push(';');
        }
        Shape(writer.text.into())
    }
}

#[derive(Default)]
struct ShapeWriter<'a> {
    text: String,
    /// Where in the text each variable first stood.
    first_seen: HashMap<&'a str, usize>,
}

impl<'a> ShapeWriter<'a> {
    fn expr(&mut self, expr: &'a Expr) {
        let here = self.text.len();
        let text = &mut self.text;
        // Writing to a string cannot fail.
        let _ = match &expr.kind {
            ExprKind::Value(value) => write!(text, "={value}"),
            ExprKind::Variable(name) => write!(text, "?{}", self.first_seen.entry(name).or_insert(here)),
            ExprKind::Wildcard => write!(text, "?{here}"),
            ExprKind::Parameter(name) => write!(text, "${name}"),
            ExprKind::Call { name, arguments } | ExprKind::Aggregate { name, arguments, .. } => {
                let columns =
                    arguments.iter().map(|argument| argument.column.as_ref().map(|name| &name.text));
                write!(text, "{:?}{:?}", name.text, columns.collect::<Vec<_>>())
            }
            ExprKind::List { tail, .. } => write!(text, "[{}", tail.is_some()),
            ExprKind::Selector(comparison, _) => write!(text, "{comparison:?}"),
            ExprKind::Infix(operator, ..) => write!(text, "{operator:?}"),
            other => write!(text, "{:?}", std::mem::discriminant(other)),
        };
        self.text.push('(');
        expr.children().for_each(|child| self.expr(child));
        self.text.push(')');
    }
}
