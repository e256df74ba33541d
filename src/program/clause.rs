//! A rule, a constraint, a law or a rough statement, as it was written.

use super::atom::{self, Written};
use super::law::Law;
use super::literal::spelt_out;
use super::names::Names;
use super::plain::{Inference, Predicate, Role, name};
use super::rough::{self, Roughness, Scope};
use super::{inclusion, relation_name};
use crate::error::{Place, Result, Span};
use crate::syntax::ast::{self, Cover, Expr, ExprKind, Name};
use crate::value::Word;
use arcstr::ArcStr;
use std::collections::HashMap;
use std::fmt::{self, Write};
use std::sync::Arc;

/// It prints as source, with its label.
#[derive(Clone, Debug)]
pub struct Clause {
    /// Without the `@`.
    pub label: ArcStr,
    /// The whole statement.
    pub place: Place,
    /// Written with `else`.
    pub fallback: bool,
    /// Only a rule has one.
    pub(super) head: Option<Expr>,
    pub(super) body: Option<Expr>,
    pub(super) form: Form,
    pub(super) inference: Inference,
    /// The rules and constraints that it stands for, besides itself. They share its label and its place.
    parts: Vec<Arc<Clause>>,
    /// Tells it from the other parts of its statement.
    pub(super) key: ArcStr,
    /// The statement, less any label.
    unlabelled: Span,
    pub(super) shape: Shape,
}

#[derive(Clone, Debug)]
pub(super) enum Form {
    /// A rule or a constraint.
    Plain,
    /// A rule of the calculus of inclusion.
    BuiltIn,
    Law,
    Rough(Roughness),
    /// A part of a law or a rough statement: one of its directions.
    Step(Step),
    /// A part of a rough statement: the constraint that this cut puts no object in two cells.
    Partition(ArcStr),
}

#[derive(Clone, Debug)]
pub(super) struct Step {
    pub is_main: bool,
    /// Whether its head was a premise, whose variables may be left open.
    pub can_range: bool,
    pub scope: Option<Arc<Scope>>,
}

/// Until it is [finished](Clause::finished), a clause has no label.
impl Clause {
    pub(super) fn rule(rule: &ast::Rule, place: &Place) -> Clause {
        let (head, body) = (Some(spelt_out(&rule.head)), rule.body.as_ref().map(spelt_out));
        let shape = Shape::of(&rule.fallback, head.iter().chain(&body));
        Clause { fallback: rule.fallback, head, body, ..Clause::blank(rule.label.as_ref(), shape, place) }
    }

    pub(super) fn constraint(given: Option<&Name>, body: &Expr, place: &Place) -> Clause {
        let body = Some(spelt_out(body));
        let shape = Shape::of(&"constraint", &body);
        Clause { body, ..Clause::blank(given, shape, place) }
    }

    pub(super) fn law(given: Option<&Name>, formula: &Expr, place: &Place, names: &Names) -> Result<Clause> {
        let mut clause =
            Clause { form: Form::Law, ..Clause::blank(given, Shape::of(&"law", [formula]), place) };
        Law::new(names, &mut clause).state(formula, true, None)?;
        Ok(clause)
    }

    pub(super) fn rough(rough: &ast::Rough, place: &Place, names: &Names) -> Result<Clause> {
        let cut = relation_name(&rough.cut);
        let shape = match &rough.cover {
            Cover::Cells { core, envelope } => Shape::of(&("rough", cut), [&rough.formula, core, envelope]),
            Cover::Examples(examples) => {
                Shape::of(&("rough", cut, relation_name(examples)), [&rough.formula])
            }
        };
        let mut clause = Clause::blank(rough.label.as_ref(), shape, place);
        rough::expand(rough, &mut clause, names)?;
        Ok(clause)
    }

    /// `given` is the label that the statement at `place` starts with, if any.
    fn blank(given: Option<&Name>, shape: Shape, place: &Place) -> Clause {
        Clause {
            label: ArcStr::new(),
            place: place.clone(),
            fallback: false,
            head: None,
            body: None,
            form: Form::Plain,
            inference: Inference::Rule,
            parts: Vec::new(),
            key: ArcStr::new(),
            unlabelled: Span { start: given.map_or(place.span.start, |name| name.span.end), ..place.span },
            shape,
        }
    }

    pub(super) fn add_part(
        &mut self,
        form: Form,
        inference: Inference,
        head: Option<Expr>,
        body: Option<Expr>,
    ) {
        let blank = Clause::blank(None, self.shape.clone(), &self.place);
        self.parts.push(Arc::new(Clause {
            head,
            body,
            form,
            inference,
            unlabelled: self.unlabelled,
            ..blank
        }));
    }

    /// Hands its label down to its parts. `key` is unique among clauses.
    pub(super) fn finished(mut self, key: ArcStr) -> Arc<Clause> {
        let mut parts: Vec<Clause> = self.parts.drain(..).map(Arc::unwrap_or_clone).collect();
        let direct =
            |rule: &Clause| Some(Clause { head: Some(inclusion::direct_head(rule)?), ..rule.clone() });
        let directs: Vec<Clause> = parts.iter().chain([&self]).filter_map(direct).collect();
        parts.extend(directs);
        let keyed = |(at, part): (usize, Clause)| {
            let key: ArcStr = format!("{key}/{at}").into();
            // One check of a cut serves all statements over it.
            let shape = Shape::of(part.partition().unwrap_or(&key), []);
            Clause { label: self.label.clone(), key, shape, ..part }
        };
        let parts = parts.into_iter().enumerate().map(keyed).map(Arc::new).collect();
        Arc::new(Clause { parts, key, ..self })
    }

    /// The rules and constraints that are lowered for it.
    pub(super) fn units(self: &Arc<Self>) -> impl Iterator<Item = &Arc<Clause>> {
        let is_one = !matches!(self.form, Form::Law | Form::Rough(_));
        is_one.then_some(self).into_iter().chain(&self.parts)
    }

    /// Itself and its parts, if they have heads.
    pub(super) fn rules(&self) -> impl Iterator<Item = (&Clause, Written<'_>)> {
        let all = [self].into_iter().chain(self.parts.iter().map(Arc::as_ref));
        let rules = all.filter_map(|rule| Some((rule, Written::of(rule.head.as_ref()?)?)));
        rules.filter(|(_, head)| inclusion::direct_of(head.name).is_none())
    }

    /// The relations that it can give facts of, with repeats.
    pub fn relations(&self) -> impl Iterator<Item = &ArcStr> {
        self.rules().map(|(_, head)| head.name)
    }

    /// The cut, if it is a rough statement.
    pub fn cut(&self) -> Option<&ArcStr> {
        if let Form::Rough(rough) = &self.form { Some(&rough.cut) } else { None }
    }

    /// The cut, if it is the constraint that one puts no object in two cells.
    pub fn partition(&self) -> Option<&ArcStr> {
        if let Form::Partition(cut) = &self.form { Some(cut) } else { None }
    }

    /// The relation in its head. A constraint has none.
    pub fn relation(&self) -> Option<&ArcStr> {
        Some(Written::of(self.head.as_ref()?)?.name)
    }

    /// The relation that it helps to define: for a constraint, that of its matches.
    pub(super) fn defines(&self) -> Predicate {
        match (self.relation(), self.partition()) {
            (Some(name), _) => Predicate::named(name),
            (_, Some(cut)) => Predicate { name: format!("cells of {cut}").into(), role: Role::Helper(0) },
            _ => Predicate { name: self.label.clone(), role: Role::Helper(0) },
        }
    }

    /// The atoms that it reads.
    pub(super) fn reads(&self) -> impl Iterator<Item = Written<'_>> {
        let scope = if let Form::Step(step) = &self.form { step.scope.as_deref() } else { None };
        let in_scope =
            scope.into_iter().flat_map(|scope| scope.evidence.iter().flatten().chain([&scope.members]));
        let bodies = self.body.iter().chain(in_scope);
        self.head.iter().flat_map(atom::in_aggregates).chain(bodies.flat_map(atom::in_body))
    }

    /// The names of the relations that its plain rules may read.
    pub(super) fn inputs(&self) -> Vec<ArcStr> {
        let mut names: Vec<ArcStr> = self.reads().map(|atom| atom.name.clone()).collect();
        let stated: Vec<ArcStr> =
            names.iter().filter_map(|name| inclusion::direct_of(name)).map(ArcStr::from).collect();
        names.extend(stated);
        if let (Form::Step(Step { can_range: true, .. }), Some(head)) = (&self.form, self.relation()) {
            names.push(name::opposite(head));
        }
        names
    }

    pub(super) fn has_possibly(&self) -> bool {
        fn has(expr: &Expr) -> bool {
            matches!(expr.kind, ExprKind::Possibly(_)) || expr.children().any(has)
        }
        self.body.as_ref().is_some_and(has)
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
    /// `kind` is what sets it apart besides its expressions.
    fn of<'a>(kind: &dyn fmt::Debug, exprs: impl IntoIterator<Item = &'a Expr>) -> Shape {
        let mut writer = ShapeWriter { text: format!("{kind:?}"), ..ShapeWriter::default() };
        exprs.into_iter().for_each(|expr| writer.expr(expr));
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
