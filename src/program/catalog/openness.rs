//! Which relations are open, and so what `possibly` means for each.

use super::Catalog;
use crate::program::Clause;
use crate::program::atom::{self, Written};
use crate::program::clause::Form;
use crate::program::literal::{call, each_part, not, spelt_out};
use crate::program::plain::name;
use crate::syntax::ast::{Expr, ExprKind};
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
        each_part(&mut body, &mut |part| {
            if let ExprKind::Possibly(inner) = &part.kind
                && let ExprKind::Or(either) = &inner.kind
                && let [denial, atom] = &either[..]
                && let Some(written) = Written::of(atom)
            {
                *part = match open.contains(name::positive(written.name)) {
                    true => self.not_denied(atom, denial, written),
                    false if name::is_denied(written.name) => not(denial.clone()),
                    false => atom.clone(),
                };
            }
        });
        body
    }

    /// A rough concept ranges over the objects of its cuts.
    fn not_denied(&self, atom: &Expr, denial: &Expr, written: Written) -> Expr {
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
            not(denial.clone())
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

/// The atoms of a body that do not stand under `not`.
fn affirmed(body: &Expr) -> Vec<Written<'_>> {
    match &body.kind {
        ExprKind::And(_) | ExprKind::Or(_) => body.children().flat_map(affirmed).collect(),
        ExprKind::Not(_) | ExprKind::Possibly(_) => Vec::new(),
        _ => atom::in_body(body),
    }
}
