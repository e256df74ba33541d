//! The parts of a body, and the scopes of their variables.

use super::terms::call;
use super::{Branches, Draft, Lowering, absent, equal, union};
use crate::error::{Code, Error, Result};
use crate::program::atom::Written;
use crate::program::plain::{Atom, Collection, Expr, Part, Predicate, Role, Term, VarSet, name};
use crate::program::{inclusion, literal::formula};
use crate::syntax::ast::{self, ExprKind, Operator};
use crate::value::{Comparison, Function, Value};

impl Lowering<'_> {
    /// `visible` are the named variables that also stand around it.
    pub(super) fn body(&mut self, body: &ast::Expr, visible: &VarSet) -> Result<Branches> {
        match &body.kind {
            ExprKind::And(_) => self.conjunction(body, visible),
            ExprKind::Or(alternatives) => {
                let each = alternatives.iter().map(|alternative| self.body(alternative, visible));
                let mut branches = each.collect::<Result<Vec<_>>>()?.concat();
                if self.is_counted {
                    self.tell_apart(&mut branches, visible, body.span);
                }
                Ok(as_membership(&branches).map_or(branches, |part| vec![vec![part]]))
            }
            ExprKind::Not(inner) => {
                let branches = self.counting(false, |lowering| lowering.body(inner, visible))?;
                Ok(vec![branches.into_iter().map(|branch| absent(branch, visible)).collect()])
            }
            _ => self.single_part(body, visible),
        }
    }

    pub(super) fn optional_body(&mut self, body: Option<&ast::Expr>, visible: &VarSet) -> Result<Branches> {
        body.map_or(Ok(vec![Vec::new()]), |body| self.body(body, visible))
    }

    /// The named variables that stand outside every `not` and braced aggregate.
    pub(super) fn exposed<'e>(&mut self, exprs: impl IntoIterator<Item = &'e ast::Expr>) -> VarSet {
        let mut found = VarSet::default();
        for expr in exprs {
            match &expr.kind {
                ExprKind::Variable(name) => found.insert(self.named(name, expr.span)),
                ExprKind::Not(_) | ExprKind::Aggregate { .. } => {}
                _ => found.extend(expr.children().flat_map(|child| self.exposed([child]))),
            }
        }
        found
    }

    fn conjunction(&mut self, conjunction: &ast::Expr, visible: &VarSet) -> Result<Branches> {
        let mut parts = Vec::new();
        flatten(conjunction, &mut parts);
        let exposed: Vec<VarSet> = parts.iter().map(|part| self.exposed([*part])).collect();
        let (mut all, mut shared) = (visible.clone(), visible.clone());
        for vars in &exposed {
            shared.extend(vars.iter().filter(|&var| all.contains(var)));
            all.extend(vars.iter());
        }
        let mut factors = Vec::new();
        for (part, own) in parts.into_iter().zip(&exposed) {
            // What only this `or` exposes is not around its other branches.
            factors.push(if matches!(part.kind, ExprKind::Or(_)) {
                self.body(
                    part,
                    &all.iter().filter(|&var| shared.contains(var) || !own.contains(var)).collect(),
                )?
            } else {
                self.body(part, &all)?
            });
        }
        self.conjoin(factors, visible)
    }

    fn single_part(&mut self, part: &ast::Expr, visible: &VarSet) -> Result<Branches> {
        let mut draft = Draft::new(union(visible.clone(), &self.exposed([part])));
        match (&part.kind, Written::of(part)) {
            (_, Some(atom)) if self.names.is_test(atom.name) => self.test(part, atom, &mut draft)?,
            (_, Some(atom)) => return self.atom(atom, draft),
            (ExprKind::Value(Value::Bool(true)), _) => {}
            (ExprKind::Value(Value::Bool(false)), _) => {
                draft.parts.push(equal(Term::Value(false.into()), Term::Value(true.into())));
            }
            (ExprKind::Infix(Operator::Compare(Comparison::Equal), left, right), _) => {
                self.equation(left, right, &mut draft)?;
            }
            (ExprKind::Infix(Operator::Compare(comparison), left, right), _) => {
                let (left, right) = (self.expr(left, &mut draft)?, self.expr(right, &mut draft)?);
                draft.parts.push(Part::Compare(*comparison, left, right));
            }
            (ExprKind::Infix(Operator::In, item, collection), _) => {
                let (item, collection) =
                    (self.term(item, &mut draft)?, self.collection(collection, &mut draft)?);
                draft.parts.push(Part::Member(item, collection));
            }
            _ => return Err(self.not_a_part(part)),
        }
        Ok(vec![draft.parts])
    }

    fn atom(&mut self, atom: Written, mut draft: Draft) -> Result<Branches> {
        let terms = self.arguments(atom, &mut draft)?;
        self.read(atom, terms, draft)
    }

    /// `draft` has what the arguments that became `terms` need.
    pub(super) fn read(&mut self, atom: Written, terms: Vec<Term>, draft: Draft) -> Result<Branches> {
        let reading = |name: &str, role| {
            vec![Part::Atom(Atom { predicate: Predicate { name: name.into(), role }, terms: terms.clone() })]
        };
        let mut branches = match self.names.templates.get(atom.name) {
            Some(template) => self.inline(template, &terms, atom.span)?,
            None => vec![reading(atom.name, Role::Named)],
        };
        branches.extend(inclusion::direct_of(atom.name).map(|operator| reading(operator, Role::Stated)));
        self.conjoin(vec![branches, vec![draft.parts]], &draft.visible)
    }

    /// A function that answers true or false, standing as a part.
    fn test(&mut self, part: &ast::Expr, atom: Written, draft: &mut Draft) -> Result<()> {
        let name = ast::Name { text: name::positive(atom.name).into(), span: atom.span };
        let function = self.names.callee(&name, atom.arguments, &self.origin.place.source)?;
        let call = Expr::Call(function, self.exprs(part.children(), draft)?);
        let answer = Term::Value((!name::is_denied(atom.name)).into());
        draft.parts.push(Part::Compare(Comparison::Equal, call, Expr::Term(answer)));
        Ok(())
    }

    fn equation(&mut self, left: &ast::Expr, right: &ast::Expr, draft: &mut Draft) -> Result<()> {
        if [left, right]
            .iter()
            .any(|side| matches!(side.kind, ExprKind::List { .. }) || formula(side).is_some())
        {
            let (left_pattern, right_pattern) = (self.pattern(left, draft)?, self.pattern(right, draft)?);
            self.unify(left_pattern, right_pattern, left.span, draft);
            return Ok(());
        }
        for (side, other) in [(left, right), (right, left)] {
            if let (ExprKind::Aggregate { name, arguments, body }, ExprKind::Variable(_)) =
                (&side.kind, &other.kind)
            {
                let result = self.term(other, draft)?;
                return self.braced_aggregate(name, arguments, body, result, draft);
            }
        }
        let (left, right) = (self.expr(left, draft)?, self.expr(right, draft)?);
        draft.parts.push(Part::Compare(Comparison::Equal, left, right));
        Ok(())
    }

    /// What follows `in`.
    pub(super) fn collection(&mut self, collection: &ast::Expr, draft: &mut Draft) -> Result<Collection> {
        Ok(match &collection.kind {
            ExprKind::Infix(Operator::Range, low, high) => {
                Collection::Range(self.expr(low, draft)?, self.expr(high, draft)?)
            }
            ExprKind::Set(items) => Collection::List(call(Function::List, self.exprs(items, draft)?)),
            _ => Collection::List(self.expr(collection, draft)?),
        })
    }

    fn not_a_part(&self, part: &ast::Expr) -> Error {
        const VALUE: &str = "a value cannot be a part of a body";
        let (message, help) = match &part.kind {
            ExprKind::Denied(_) => {
                ("only an atom can be denied by `~`", "to test that a condition fails, use `not`".into())
            }
            ExprKind::Possibly(_) => {
                ("`possibly` takes one atom", "put it before each atom, or ask `truth`".into())
            }
            ExprKind::Infix(Operator::Implies | Operator::Equivalent, ..) => (
                "`=>` and `<=>` cannot be parts of a body",
                "state it as a law, or ask `truth`; for \"whenever p, q\" here, write `not (p, not q)`"
                    .into(),
            ),
            ExprKind::Variable(name) => (
                VALUE,
                format!(
                    "to test it, write `{name} = true`; a relation's name starts with a lower-case letter"
                ),
            ),
            ExprKind::Aggregate { name, .. } => (VALUE, format!("name its result: `N = {} …`", name.text)),
            _ => (VALUE, "compare it, or name its value: `X = …`".into()),
        };
        Error::new(Code::Misplaced, message)
            .at(self.place(part.span), "neither true nor false")
            .with_help(help)
    }
}

/// `X = a or X = b` as `X in {a, b}`, which needs no alternatives.
fn as_membership(branches: &Branches) -> Option<Part> {
    let mut subject = None;
    let item = |branch: &Vec<Part>| match &branch[..] {
        [Part::Compare(Comparison::Equal, left, item @ Expr::Term(Term::Value(_)))] => {
            let var = left.var()?;
            (*subject.get_or_insert(var) == var).then(|| item.clone())
        }
        _ => None,
    };
    let items = branches.iter().map(item).collect::<Option<_>>()?;
    Some(Part::Member(Term::Var(subject?), Collection::List(call(Function::List, items))))
}

fn flatten<'a>(expr: &'a ast::Expr, parts: &mut Vec<&'a ast::Expr>) {
    match &expr.kind {
        ExprKind::And(inner) => inner.iter().for_each(|part| flatten(part, parts)),
        _ => parts.push(expr),
    }
}
