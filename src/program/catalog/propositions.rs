//! What `truth` and `abduce` ask about.

use super::Catalog;
use crate::error::{Code, Error, Place, Result};
use crate::program::atom::{Written, in_body};
use crate::program::literal::{children_mut, denied, spelt_out, variables};
use crate::program::lower::Lowering;
use crate::program::plain::{Predicate, Query, Role, name};
use crate::program::{Clause, Parameters, rough};
use crate::syntax::ast::{Expr, ExprKind, Operator};
use arcstr::ArcStr;
use std::collections::BTreeSet;

/// A formula, taken apart.
pub struct Proposition {
    pub logic: Logic,
    pub leaves: Vec<Leaf>,
}

pub enum Logic {
    Leaf(usize),
    Not(Box<Logic>),
    And(Vec<Logic>),
    Or(Vec<Logic>),
    Equivalent(Box<[Logic; 2]>),
}

/// An atom or a condition. Its queries pick among the [objects](Proposition::OBJECTS).
pub struct Leaf {
    pub text: String,
    pub holds: Query,
    /// `None` if it is false wherever it does not hold.
    pub open: Option<OpenAtom>,
}

pub struct OpenAtom {
    /// One rule, from the object to the object and the atom's values. Its body ends in the atom. `None` for a
    /// relation that is inlined.
    pub instances: Option<Query>,
    /// `None` if some column is left open, so that no one fact denies it.
    pub denied: Option<Query>,
}

impl Proposition {
    /// The one column that the caller states in a scratch copy of the database: the objects of a cut, or any
    /// one value for a formula without variables.
    pub const OBJECTS: Predicate =
        Predicate { name: arcstr::literal!("objects"), role: Role::Helper(u32::MAX - 1) };
}

struct Reading<'a> {
    catalog: &'a Catalog,
    open: BTreeSet<ArcStr>,
    object: &'a Expr,
    place: &'a Place,
    leaves: Vec<Leaf>,
}

impl Catalog {
    /// `place` is the whole statement. Over a cut the formula has one variable, and otherwise none.
    pub fn proposition(
        &self,
        formula: &Expr,
        is_over_cut: bool,
        place: &Place,
        parameters: Parameters,
    ) -> Result<Proposition> {
        let formula = &self.filled_in(formula, place, parameters)?;
        let unnamed = Expr::new(ExprKind::Wildcard, formula.span);
        let object = if is_over_cut { rough::object(formula, place)? } else { &unnamed };
        if let Some(stray) = variables(formula).into_iter().find(|&it| *it != unnamed && it != object) {
            return Err(Error::new(
                Code::Unbound,
                format!("`truth` takes no variables, and `{stray}` is one"),
            )
            .at(Place::new(&place.source, stray.span), "has no value")
            .with_help(
                "write `_` for \"some value\", list the values with `?-`, or ask `truth … over CUT.`",
            ));
        }
        let mut reading =
            Reading { catalog: self, open: self.open_relations(), object, place, leaves: Vec::new() };
        Ok(Proposition { logic: reading.logic(formula)?, leaves: reading.leaves })
    }

    /// Whether `expr` says something, rather than computes a value.
    pub fn is_formula(&self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Call { name, .. } => self.schema(&name.text).is_some(),
            ExprKind::Infix(operator, ..) => matches!(operator, Operator::Implies | Operator::Equivalent),
            kind => matches!(
                kind,
                ExprKind::And(_)
                    | ExprKind::Or(_)
                    | ExprKind::Denied(_)
                    | ExprKind::Not(_)
                    | ExprKind::Possibly(_)
            ),
        }
    }

    /// Defines a hidden relation that has a fact if `goal` holds, and gives it with the goal's own atoms. This is
    /// for a scratch copy of the catalog.
    pub fn add_goal(
        &mut self,
        goal: &Expr,
        place: &Place,
        parameters: Parameters,
    ) -> Result<(Predicate, Vec<Expr>)> {
        let goal = self.filled_in(goal, place, parameters)?;
        self.require_known(in_body(&self.plain_body(&goal)), &place.source)?;
        let mut clause = Clause::constraint(None, &goal, place);
        clause.label = arcstr::literal!("the goal");
        let clause = clause.finished(arcstr::literal!("the goal"));
        self.index(self.next_position, &clause);
        let goal = spelt_out(&goal);
        let parts = if let ExprKind::And(parts) = goal.kind { parts } else { vec![goal] };
        let is_fact = |part: &Expr| Written::of(part).is_some_and(|atom| !self.names.is_test(atom.name));
        Ok((clause.defines(), parts.into_iter().filter(is_fact).collect()))
    }

    /// With the value of each parameter in its place.
    fn filled_in(&self, expr: &Expr, place: &Place, parameters: Parameters) -> Result<Expr> {
        let mut whole = expr.clone();
        let mut pending = vec![&mut whole];
        while let Some(expr) = pending.pop() {
            if matches!(expr.kind, ExprKind::Parameter(_)) {
                expr.kind = ExprKind::Value(self.constant(expr, &place.source, parameters)?);
            }
            pending.extend(children_mut(expr));
        }
        Ok(whole)
    }
}

impl Reading<'_> {
    fn logic(&mut self, formula: &Expr) -> Result<Logic> {
        let not = |logic| Logic::Not(Box::new(logic));
        let mut all = |parts: &[Expr]| parts.iter().map(|part| self.logic(part)).collect::<Result<_>>();
        Ok(match &formula.kind {
            ExprKind::And(parts) => Logic::And(all(parts)?),
            ExprKind::Or(parts) => Logic::Or(all(parts)?),
            ExprKind::Denied(inner) => not(self.logic(inner)?),
            ExprKind::Infix(Operator::Implies, left, right) => {
                Logic::Or(vec![not(self.logic(left)?), self.logic(right)?])
            }
            ExprKind::Infix(Operator::Equivalent, left, right) => {
                Logic::Equivalent(Box::new([self.logic(left)?, self.logic(right)?]))
            }
            _ => {
                let part = self.catalog.plain_body(formula);
                let is_atom = !matches!(formula.kind, ExprKind::Possibly(_));
                match Written::of(&part).filter(|_| is_atom) {
                    Some(atom) if name::is_denied(atom.name) => {
                        not(self.leaf(&denied(&part), formula, true)?)
                    }
                    atom => self.leaf(&part, formula, atom.is_some())?,
                }
            }
        })
    }

    fn leaf(&mut self, part: &Expr, written: &Expr, is_atom: bool) -> Result<Logic> {
        let Reading { catalog, object, place, .. } = *self;
        catalog.require_known(in_body(part), &place.source)?;
        let lowering = || Lowering::of_query(&catalog.names, place);
        let open = |atom: Written| {
            let (instances, is_ground) = lowering().object_instances(object, atom)?;
            let denial = denied(part);
            catalog.require_known(in_body(&denial), &place.source)?;
            Ok::<_, Error>(OpenAtom {
                instances: Some(instances).filter(|_| !catalog.names.templates.contains_key(atom.name)),
                denied: is_ground.then(|| lowering().objects(object, &denial)).transpose()?,
            })
        };
        let atom = Written::of(part).filter(|atom| is_atom && self.open.contains(atom.name));
        let (holds, open) = (lowering().objects(object, part)?, atom.map(open).transpose()?);
        self.leaves.push(Leaf { text: written.to_string(), holds, open });
        Ok(Logic::Leaf(self.leaves.len() - 1))
    }
}

impl Logic {
    /// By Kleene's three values, where `None` is unknown.
    pub fn value(&self, leaf: &dyn Fn(usize) -> Option<bool>) -> Option<bool> {
        let (parts, decisive) = match self {
            Logic::Leaf(at) => return leaf(*at),
            Logic::Not(inner) => return inner.value(leaf).map(|value| !value),
            Logic::Equivalent(sides) => return Some(sides[0].value(leaf)? == sides[1].value(leaf)?),
            Logic::And(parts) => (parts, false),
            Logic::Or(parts) => (parts, true),
        };
        let values: Vec<_> = parts.iter().map(|part| part.value(leaf)).collect();
        if values.contains(&Some(decisive)) {
            Some(decisive)
        } else {
            (!values.contains(&None)).then_some(!decisive)
        }
    }
}
