//! Which relations are open, and so what `possibly` means for each.

use super::Catalog;
use crate::error::Span;
use crate::program::Clause;
use crate::program::atom::{self, Written};
use crate::program::clause::Form;
use crate::program::literal::{call, each_part, not, spelt_out, variables};
use crate::program::plain::name;
use crate::syntax::ast::{Expr, ExprKind, Operator};
use crate::value::Comparison;
use arcstr::ArcStr;
use std::cell::LazyCell;
use std::collections::BTreeSet;

impl Catalog {
    /// The relations of which a fact that is not derived may still be true. None has a `~`.
    pub fn open_relations(&self) -> BTreeSet<ArcStr> {
        let in_laws = self.units.values().filter(|unit| matches!(unit.form, Form::Step(_)));
        let seeds = in_laws.filter_map(|step| step.relation()).chain(&self.denials);
        let mut pending: Vec<&ArcStr> = seeds.filter(|name| !self.names.is_test(name)).collect();
        let mut open = BTreeSet::new();
        while let Some(relation) = pending.pop() {
            if !open.insert(name::positive(relation).into()) {
                continue;
            }
            for read in name::both(relation) {
                let derives = |reader: &&std::sync::Arc<Clause>| {
                    let atoms = reader.head.iter().flat_map(atom::in_aggregates);
                    atoms.chain(reader.body.iter().flat_map(affirmed)).any(|atom| *atom.name == read)
                };
                pending.extend(self.readers_of(&read).filter(derives).filter_map(|reader| reader.relation()));
            }
        }
        open
    }

    /// A body as it is lowered: with its atoms spelt out, and without `possibly`.
    pub(super) fn plain_body(&self, body: &Expr) -> Expr {
        self.without_possibly(spelt_out(body), &LazyCell::new(|| self.open_relations()))
    }

    pub(super) fn without_possibly(
        &self,
        mut body: Expr,
        open: &LazyCell<BTreeSet<ArcStr>, impl FnOnce() -> BTreeSet<ArcStr>>,
    ) -> Expr {
        let mut uses = Vec::new();
        note_uses(&body, &mut uses);
        each_part(&mut body, &mut |part| {
            if let ExprKind::Possibly(inner) = &part.kind
                && let ExprKind::Or(either) = &inner.kind
                && let [denial, atom] = &either[..]
                && let Some(written) = Written::of(atom)
            {
                *part = match open.contains(name::positive(written.name)) {
                    true => self.not_denied(atom, denial, written, &uses),
                    false if name::is_denied(written.name) => not(denial.clone()),
                    false => atom.clone(),
                };
            }
        });
        body
    }

    /// A rough concept ranges over the objects of its cuts.
    fn not_denied(&self, atom: &Expr, denial: &Expr, written: Written, uses: &[(ArcStr, Span)]) -> Expr {
        let (span, mut alternatives) = (atom.span, vec![atom.clone()]);
        for (cut, at) in self.cuts_of(written) {
            let (mut denial, mut object) = (denial.clone(), written.arguments[at].value.clone());
            if let (ExprKind::Wildcard, ExprKind::Call { arguments, .. }) = (&object.kind, &mut denial.kind) {
                object.kind = ExprKind::Variable(format!("_object {}", span.start).into());
                arguments[at].value = object.clone();
            }
            let member = call(cut, [object, Expr::new(ExprKind::Wildcard, span)], span);
            alternatives.push(Expr::new(ExprKind::And(vec![member, not(denial)]), span));
        }
        if alternatives.len() == 1 {
            let lone = variables(atom).into_iter().filter(|variable| is_lone(variable, uses));
            lone.fold(not(denial.clone()), with_value)
        } else {
            Expr::new(ExprKind::Or(alternatives), span)
        }
    }

    /// The cuts of the rough statements that an atom's relation is in, each with the argument for its objects.
    fn cuts_of(&self, asked: Written) -> BTreeSet<(ArcStr, usize)> {
        let mut cuts = BTreeSet::new();
        for step in name::both(asked.name).iter().flat_map(|name| self.rules_of(name)) {
            let Some(Form::Rough(rough)) = self.clause(&step.label).map(|it| &it.form) else { continue };
            let columns = |atom: Written| atom.columns(self.names.schema(atom.name), &step.place.source).ok();
            let argument = |stated: Written| {
                let at = stated.arguments.iter().position(|argument| argument.value == rough.object)?;
                let column = columns(stated)?.1[at];
                columns(asked)?.1.iter().position(|&other| other == column)
            };
            cuts.extend(
                step.head.as_ref().and_then(Written::of).and_then(argument).map(|at| (rough.cut.clone(), at)),
            );
        }
        cuts
    }
}

/// Where each named variable is written.
fn note_uses(expr: &Expr, uses: &mut Vec<(ArcStr, Span)>) {
    match &expr.kind {
        ExprKind::Variable(name) => uses.push((name.clone(), expr.span)),
        _ => expr.children().for_each(|inner| note_uses(inner, uses)),
    }
}

fn is_lone(variable: &Expr, uses: &[(ArcStr, Span)]) -> bool {
    matches!(&variable.kind, ExprKind::Variable(name) if !name.starts_with('_')
        && uses.iter().all(|(other, span)| other != name || *span == variable.span))
}

/// Alone under `not`, a variable would mean "for no value", and one denial would make the atom impossible.
fn with_value(test: Expr, variable: &Expr) -> Expr {
    let (span, side) = (test.span, Box::new(variable.clone()));
    let same = ExprKind::Infix(Operator::Compare(Comparison::Equal), side.clone(), side);
    Expr::new(ExprKind::And(vec![test, Expr::new(same, variable.span)]), span)
}

/// The atoms of a body that do not stand under `not`.
fn affirmed(body: &Expr) -> Vec<Written<'_>> {
    match &body.kind {
        ExprKind::And(_) | ExprKind::Or(_) => body.children().flat_map(affirmed).collect(),
        ExprKind::Not(_) | ExprKind::Possibly(_) => Vec::new(),
        _ => atom::in_body(body),
    }
}
