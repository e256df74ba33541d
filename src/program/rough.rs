//! Turns a rough statement into two laws: its formula holds in the core, and fails outside the envelope.

use super::atom::relation_name;
use super::clause::{Clause, Form};
use super::law::Law;
use super::literal::{call, not, variables};
use super::names::Names;
use super::plain::{Inference, name};
use crate::error::{Code, Error, Place, Result};
use crate::syntax::ast::{self, Cover, Expr, ExprKind, Operator};
use crate::value::{Brief, Comparison, Value};
use arcstr::ArcStr;
use std::collections::BTreeSet;
use std::sync::Arc;

/// What a rough statement is about.
#[derive(Clone, Debug)]
pub(super) struct Roughness {
    pub cut: ArcStr,
    /// Its one variable.
    pub object: Expr,
    pub examples: Option<ArcStr>,
}

/// The objects in some cells of a cut.
#[derive(Debug)]
pub(super) struct Scope {
    pub object: Expr,
    pub cell: Expr,
    /// A body that finds the objects and their cells.
    pub members: Expr,
    /// Bodies that find cells: those that are in it, and those that are not after all.
    pub evidence: Option<[Expr; 2]>,
}

/// The one variable of a formula that is stated or asked over a cut.
pub(super) fn object<'e>(formula: &'e Expr, place: &Place) -> Result<&'e Expr> {
    let named: Vec<&Expr> =
        variables(formula).into_iter().filter(|it| it.kind != ExprKind::Wildcard).collect();
    let (span, label) = match (named.first(), named.iter().find(|other| Some(*other) != named.first())) {
        (Some(only), None) => return Ok(only),
        (_, Some(second)) => (second.span, "a second variable"),
        (None, _) => (formula.span, "has no variable"),
    };
    Err(Error::new(Code::BadRough, "a formula over a cut needs exactly one variable, for the cut's objects")
        .at(Place::new(&place.source, span), label)
        .with_help("write it as in `stable(X) => safe(X)`, with values or `_` in the other columns"))
}

/// Gives `clause` its form and its parts.
pub(super) fn expand(rough: &ast::Rough, clause: &mut Clause, names: &Names) -> Result<()> {
    let (object, cut) = (object(&rough.formula, &clause.place)?, relation_name(&rough.cut));
    let span = rough.cut.name.span;
    let variable = |name: &str| Expr::new(ExprKind::Variable(format!("{name} of {object}").into()), span);
    let (cell, other) = (variable("cell"), variable("other cell"));
    let member = |cell: &Expr| call(cut.clone(), [object.clone(), cell.clone()], span);
    let infix = |operator, right: &Expr| {
        Expr::new(ExprKind::Infix(operator, Box::new(cell.clone()), Box::new(right.clone())), span)
    };
    let with = |parts: Vec<Expr>| Expr::new(ExprKind::And([vec![member(&cell)], parts].concat()), span);
    let scope =
        |members, evidence| Arc::new(Scope { object: object.clone(), cell: cell.clone(), members, evidence });

    let (core, outside, examples) = match &rough.cover {
        Cover::Cells { core, envelope } => {
            require_nested(core, envelope, clause, names)?;
            let inside = if is_all(core) { member(&cell) } else { with(vec![infix(Operator::In, core)]) };
            let outside = (!is_all(envelope)).then(|| with(vec![not(infix(Operator::In, envelope))]));
            (scope(inside, None), outside.map(|members| scope(members, None)), None)
        }
        Cover::Examples(relation) => {
            let examples = relation_name(relation);
            let [pro, con] = [examples.clone(), name::opposite(&examples)]
                .map(|name| with(vec![call(name, [object.clone()], relation.name.span)]));
            let core = scope(member(&cell), Some([pro.clone(), con.clone()]));
            (core, Some(scope(member(&cell), Some([con, pro]))), Some(examples))
        }
    };
    let mut law = Law::new(names, clause);
    law.state(&rough.formula, true, Some(&core))?;
    outside.map_or(Ok(()), |outside| law.state(&rough.formula, false, Some(&outside)))?;

    let twice = with(vec![member(&other), infix(Operator::Compare(Comparison::NotEqual), &other)]);
    clause.add_part(Form::Partition(cut.clone()), Inference::Rule, None, Some(twice));
    clause.form = Form::Rough(Roughness { cut, object: object.clone(), examples });
    Ok(())
}

fn is_all(cells: &Expr) -> bool {
    cells.kind == ExprKind::Value("all".into())
}

fn require_nested(core: &Expr, envelope: &Expr, clause: &Clause, names: &Names) -> Result<()> {
    let cells = |set: &Expr| match &set.kind {
        _ if is_all(set) => Ok(None),
        ExprKind::Set(items) | ExprKind::List { items, tail: None } => {
            let value = |item| names.evaluate(item, &clause.place.source, &|_| None);
            items.iter().map(value).collect::<Result<BTreeSet<Value>>>().map(Some)
        }
        _ => Err(Error::new(Code::BadRough, "a core or an envelope is a set of cells, or `all`")
            .at(clause.at(set.span), "neither")
            .with_help("write it as in `= [{cube}, {cube, prism}]`; `{}` has no cells")),
    };
    let (Some(inner), Some(outer)) = (cells(core)?, cells(envelope)?) else { return Ok(()) };
    let Some(stray) = inner.difference(&outer).next().map(Brief) else { return Ok(()) };
    Err(Error::new(Code::BadRough, format!("the cell {stray} is in the core, but outside the envelope"))
        .at(clause.at(envelope.span), format!("lacks {stray}"))
        .with_help(
            "the envelope holds the core and the doubtful cells: add it there, or take it from the core",
        ))
}
