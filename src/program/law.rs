//! Turns a law into rules: it is multiplied out into disjunctions, and each alternative of a disjunction
//! follows once the others are ruled out.

use super::atom::Written;
use super::clause::{Clause, Form, Step};
use super::literal::{all_of, denied, not, spelt_out, variables};
use super::names::Names;
use super::plain::{Inference, name};
use super::rough::Scope;
use crate::error::{Code, Error, Place, Result};
use crate::syntax::ast::{Expr, ExprKind, Operator};
use crate::value::Value;
use std::sync::Arc;

/// How many parts the rules of one law may have in all.
const MAX_PARTS: usize = 200_000;

#[derive(Clone, Copy)]
struct Alternative<'a> {
    /// An atom or a condition.
    part: &'a Expr,
    /// Whether the alternative is that it holds, or that it does not.
    holds: bool,
    /// Whether it was written before a `=>`.
    is_premise: bool,
}

type Disjunctions<'a> = Vec<Vec<Alternative<'a>>>;

pub(super) struct Law<'a> {
    names: &'a Names,
    /// The statement, which gains the rules as its parts.
    clause: &'a mut Clause,
    size: usize,
}

impl<'a> Law<'a> {
    pub fn new(names: &'a Names, clause: &'a mut Clause) -> Self {
        Law { names, clause, size: 0 }
    }

    /// Says that `formula` holds, or that it does not, for all values or for those in `scope`.
    pub fn state(&mut self, formula: &Expr, holds: bool, scope: Option<&Arc<Scope>>) -> Result<()> {
        for alternatives in self.multiplied(formula, holds, false)? {
            self.spend(alternatives.len() * alternatives.len())?;
            self.add_rules(alternatives, scope)?;
        }
        Ok(())
    }

    fn multiplied<'e>(
        &mut self,
        formula: &'e Expr,
        holds: bool,
        is_premise: bool,
    ) -> Result<Disjunctions<'e>> {
        self.spend(1)?;
        match &formula.kind {
            ExprKind::Denied(inner) => self.multiplied(inner, !holds, is_premise),
            ExprKind::And(parts) | ExprKind::Or(parts) => {
                let each = parts.iter().map(|part| self.multiplied(part, holds, is_premise));
                let each = each.collect::<Result<_>>()?;
                self.joined(each, matches!(formula.kind, ExprKind::And(_)) == holds)
            }
            ExprKind::Infix(Operator::Implies, left, right) => {
                self.implication(left, right, holds, is_premise)
            }
            ExprKind::Infix(Operator::Equivalent, left, right) => {
                let forwards = self.implication(left, right, holds, is_premise)?;
                let backwards = self.implication(right, left, holds, is_premise)?;
                self.joined(vec![forwards, backwards], holds)
            }
            ExprKind::Value(Value::Bool(value)) => Ok(if *value == holds { vec![] } else { vec![vec![]] }),
            _ => Ok(vec![vec![Alternative { part: formula, holds, is_premise }]]),
        }
    }

    fn implication<'e>(
        &mut self,
        premise: &'e Expr,
        conclusion: &'e Expr,
        holds: bool,
        is_premise: bool,
    ) -> Result<Disjunctions<'e>> {
        let premise = self.multiplied(premise, !holds, holds || is_premise)?;
        let conclusion = self.multiplied(conclusion, holds, is_premise)?;
        self.joined(vec![premise, conclusion], !holds)
    }

    /// Says that all of `each` hold, or that one does.
    fn joined<'e>(&mut self, each: Vec<Disjunctions<'e>>, all: bool) -> Result<Disjunctions<'e>> {
        if all {
            return Ok(each.concat());
        }
        each.iter().try_fold(vec![Vec::new()], |starts: Disjunctions, ends| {
            let size = |all: &Disjunctions| all.iter().map(Vec::len).sum::<usize>();
            self.spend(size(&starts) * ends.len() + size(ends) * starts.len())?;
            Ok(starts
                .iter()
                .flat_map(|start| ends.iter().map(move |end| [&start[..], end].concat()))
                .collect())
        })
    }

    fn add_rules(&mut self, alternatives: Vec<Alternative>, scope: Option<&Arc<Scope>>) -> Result<()> {
        // Without `=>`, what is denied serves as the premise: `~(p(X) and q(X))`.
        let is_bare = !alternatives.iter().any(|alternative| alternative.is_premise);
        let (mut atoms, mut conditions): (Vec<Atom>, _) = (Vec::new(), Vec::new());
        for Alternative { part, holds, is_premise } in alternatives {
            let (part, binds) = (spelt_out(part), is_premise || (is_bare && !holds));
            if Written::of(&part).is_some() {
                let literal = if holds { part } else { denied(&part) };
                match atoms.iter_mut().find(|atom| atom.literal == literal) {
                    Some(same) => same.binds |= binds,
                    None => atoms.push(Atom { literal, is_premise, binds }),
                }
            } else if binds {
                conditions.push(if holds { not(part) } else { part });
            } else {
                return Err(self.not_a_conclusion(&part));
            }
        }
        self.require_premised(&atoms, &conditions, scope)?;
        let is_test = |atom: &Atom| atom.binds && self.names.is_test(atom.name());
        let rank = |atom: &Atom| (is_test(atom), atom.binds, variables(&atom.literal).len());
        let Some(main) = (0..atoms.len()).min_by_key(|&at| rank(&atoms[at])) else {
            return Err(Error::new(Code::Misplaced, "this law has no atom to conclude anything about")
                .at(self.clause.place.clone(), "only conditions")
                .with_help("to forbid a match, write a constraint: `:- body.`"));
        };
        let is_conditional = scope.is_some() || !conditions.is_empty();
        for (at, atom) in atoms.iter().enumerate() {
            let others = atoms.iter().enumerate().filter(|&(other, _)| other != at);
            let body = others.map(|(_, other)| denied(&other.literal)).chain(conditions.iter().cloned());
            let body = all_of(body.collect(), self.clause.place.span);
            let inference = inference(atom, &atoms, is_conditional);
            let step = Step { is_main: at == main, can_range: atom.binds, scope: scope.cloned() };
            self.clause.add_part(Form::Step(step), inference, Some(atom.literal.clone()), body);
        }
        Ok(())
    }

    fn require_premised(
        &self,
        atoms: &[Atom],
        conditions: &[Expr],
        scope: Option<&Arc<Scope>>,
    ) -> Result<()> {
        let premises = atoms.iter().filter(|atom| atom.binds).map(|atom| &atom.literal).chain(conditions);
        let given: Vec<&Expr> =
            premises.chain(scope.map(|scope| &scope.object)).flat_map(variables).collect();
        let mut concluded = atoms.iter().filter(|atom| !atom.binds).flat_map(|atom| variables(&atom.literal));
        let Some(stray) = concluded.find(|it| it.kind == ExprKind::Wildcard || !given.contains(it)) else {
            return Ok(());
        };
        let message = format!("`{stray}` stands in a conclusion of this law, but not in its premise");
        Err(Error::new(Code::Unbound, message)
            .at(self.clause.at(stray.span), "nothing binds it")
            .with_help("say what it ranges over before the `=>`, as in `person(X) => young(X) or old(X).`"))
    }

    fn not_a_conclusion(&self, part: &Expr) -> Error {
        Error::new(Code::Misplaced, "a law can conclude only atoms, and this is a condition")
            .at(self.clause.at(part.span), "may stand only in a premise")
            .with_help(
                "write `~p` to conclude that `p` is false; to forbid a match, write a constraint: `:- body.`",
            )
    }

    fn spend(&mut self, parts: usize) -> Result<()> {
        self.size = self.size.saturating_add(parts);
        if self.size > MAX_PARTS { Err(too_large(&self.clause.place)) } else { Ok(()) }
    }
}

fn too_large(place: &Place) -> Error {
    Error::new(Code::TooComplex, "this law grows too large when it is multiplied out")
        .at(place.clone(), "too many alternatives")
        .with_help("name some of its parts by laws of their own: `part(X) <=> p(X) and q(X).`")
}

/// An alternative that can be concluded.
struct Atom {
    literal: Expr,
    is_premise: bool,
    /// Whether its variables count as standing in the premise.
    binds: bool,
}

impl Atom {
    fn name(&self) -> &str {
        Written::of(&self.literal).map_or("", |atom| atom.name)
    }
}

fn inference(concluded: &Atom, all: &[Atom], is_conditional: bool) -> Inference {
    let conclusions = || all.iter().filter(|atom| !atom.is_premise);
    match (concluded.is_premise, conclusions().count()) {
        (true, 0) => Inference::PonendoTollens,
        (true, _) => Inference::Tollens,
        (false, 1) if all.len() == 1 && !is_conditional => Inference::Law,
        (false, 1) => Inference::Ponens,
        _ if conclusions().all(|atom| name::is_denied(atom.name())) => Inference::PonendoTollens,
        _ => Inference::TollendoPonens,
    }
}
