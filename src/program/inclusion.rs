//! Reads the calculus of inclusion, which is written in the language.

use super::atom::Written;
use super::clause::{Clause, Form};
use super::literal::{call, each_part};
use super::plain::{Inference, name};
use super::{Column, Schema};
use crate::error::{Place, Source};
use crate::syntax::{self, ast::Expr, ast::ExprKind, ast::StatementKind};
use crate::value::Connective;
use arcstr::ArcStr;
use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

const TEXT: &str = include_str!("../../kb/inclusion.kb");

pub(super) struct Calculus {
    pub rules: Vec<Arc<Clause>>,
    /// Of the relations that it declares or keeps to itself.
    pub schemas: imbl::HashMap<ArcStr, Arc<Schema>>,
}

pub(super) static CALCULUS: LazyLock<Calculus> = LazyLock::new(|| {
    let source = Source::new("kb/inclusion.kb", TEXT);
    let (mut rules, mut schemas) = (Vec::new(), imbl::HashMap::new());
    for statement in syntax::parse(&source).expect("the tests read the calculus") {
        match statement.kind {
            StatementKind::Declare { relation, columns } => {
                let (name, columns) =
                    (relation.name.text, columns.iter().map(Column::from).collect::<Vec<_>>());
                schemas.insert(
                    name.clone(),
                    Arc::new(Schema { name, arity: columns.len(), columns: Some(columns) }),
                );
            }
            StatementKind::Rule(rule) => {
                let mut clause = Clause::rule(&rule, &Place::new(&source, statement.span));
                let sides = clause.head.iter_mut().chain(&mut clause.body);
                sides.for_each(|side| each_part(side, &mut |part| make_private(part, &mut schemas)));
                clause.label = rule.label.map(|label| label.text).unwrap_or_default();
                clause.inference = inference(&clause.label);
                clause.form = Form::BuiltIn;
                let key = format!("{}{}", name::PRIVATE, clause.label);
                rules.push(clause.finished(key.into()));
            }
            _ => {}
        }
    }
    Calculus { rules, schemas }
});

/// The schema of an operator's relation. These are always known.
pub(super) fn schema(name: &str) -> Option<&'static Arc<Schema>> {
    static ALL: LazyLock<HashMap<Connective, Arc<Schema>>> = LazyLock::new(|| {
        let schema = |it: Connective| Schema { name: it.name().into(), arity: it.arity(), columns: None };
        name::operators().map(|operator| (operator, Arc::new(schema(operator)))).collect()
    });
    ALL.get(&name::operator(name)?)
}

/// The relation that has the facts of `within` or `informs` that rules other than transitivity give.
fn direct(operator: &str) -> Option<ArcStr> {
    let is_transitive = matches!(name::operator(operator), Some(Connective::Within | Connective::Informs));
    is_transitive.then(|| format!("{}directly_{operator}", name::PRIVATE).into())
}

/// The operator, if the relation is its direct one. To read that is also to read the operator's stated facts.
pub(super) fn direct_of(relation: &str) -> Option<&str> {
    relation.strip_prefix(name::PRIVATE)?.strip_prefix("directly_")
}

/// The head under which a rule for `within` or `informs` also gives direct facts.
pub(super) fn direct_head(rule: &Clause) -> Option<Expr> {
    let head = Written::of(rule.head.as_ref()?)?;
    let direct = direct(head.name).filter(|direct| !rule.reads().any(|atom| atom.name == direct))?;
    Some(call(direct, head.arguments.iter().map(|argument| argument.value.clone()), head.span))
}

fn make_private(part: &mut Expr, schemas: &mut imbl::HashMap<ArcStr, Arc<Schema>>) {
    if let ExprKind::Call { name, arguments } = &mut part.kind
        && !schemas.contains_key(&name.text)
        && schema(name::positive(&name.text)).is_none()
    {
        name.text = format!("{}{}", name::PRIVATE, name.text).into();
        let schema = Schema { name: name.text.clone(), arity: arguments.len(), columns: None };
        schemas.insert(name.text.clone(), Arc::new(schema));
    }
}

/// A label that starts with `modus_ponens` names that step.
fn inference(label: &str) -> Inference {
    let modi = [Inference::Ponens, Inference::Tollens, Inference::Rectus, Inference::Obliquus];
    modi.into_iter()
        .find(|modus| label.replace('_', " ").starts_with(modus.name()))
        .unwrap_or(Inference::Rule)
}
