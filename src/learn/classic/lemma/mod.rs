//! Explanation-based generalisation: the rules that prove a fact are unfolded into one, which keeps nothing of the
//! fact itself. It follows from those rules, so it changes no answer.

mod draft;

use crate::engine::Database;
use crate::engine::proof::{self, Binding, Derivation, Derivations, Fact};
use crate::error::{Code, Error, Result};
use crate::job::Job;
use crate::program::plain::{Atom, Merge, Part, Term};
use crate::syntax::ast::{Argument, Expr, ExprKind, Rule};
use crate::value::Aggregator;
use arcstr::ArcStr;
use draft::Draft;

/// How many uses of rules go into one.
const MOST_STEPS: usize = 100;

pub struct Generaliser<'a> {
    pub database: &'a Database,
    /// The rule with a label, as it was written.
    pub written: &'a dyn Fn(&ArcStr) -> Option<Rule>,
    /// The relations that are not unfolded, besides stated facts.
    pub operational: &'a [ArcStr],
    pub job: &'a Job<'a>,
}

struct Unfolding<'a> {
    generaliser: &'a Generaliser<'a>,
    derivations: &'a Derivations,
    draft: Draft,
    steps: usize,
}

impl Generaliser<'_> {
    /// Computes no more of the fact's relation than this needs.
    pub fn holds(&self, fact: &Fact) -> Result<bool> {
        let rules = self.database.program().definition(&fact.predicate).map(|definition| &definition.rules);
        let Some(like) = rules.and_then(|rules| rules.first()) else { return Ok(false) };
        let terms = fact.row.iter().map(|&id| Term::Value(self.database.dictionary().value(id).into_owned()));
        let atom = Part::Atom(Atom { predicate: fact.predicate.clone(), terms: terms.collect() });
        Ok(Binding::default().first_match(like, &[atom], self.database, self.job)?.is_some())
    }

    /// `fact` holds. `None` if no rule that can be unfolded gives it.
    pub fn rule_for(&self, fact: &Fact) -> Result<Option<Rule>> {
        let Some(definition) = self.database.program().definition(&fact.predicate) else { return Ok(None) };
        let derivations = proof::shallowest(self.database, definition, fact, self.job)?;
        let Some((rule, derivation)) = self.step(fact, &derivations) else { return Ok(None) };
        let mut unfolding =
            Unfolding { generaliser: self, derivations: &derivations, draft: Draft::default(), steps: 0 };
        let mut head = rule.head.clone();
        head.children_mut().into_iter().for_each(|argument| *argument = unfolding.draft.fresh());
        unfolding.unfold(&head, &rule, derivation)?;
        Ok(Some(unfolding.draft.finish(head)).filter(|rule| rule.body.is_some()))
    }

    /// The rule that gave a fact, unless the fact also rests on what other matches give, as under `min` or `else`.
    fn step<'d>(&self, fact: &Fact, derivations: &'d Derivations) -> Option<(Rule, &'d Derivation)> {
        let derivation = derivations.get(fact)?;
        self.database.program().definition(&fact.predicate).filter(|it| it.merge == Merge::Union)?;
        let rule = (self.written)(derivation.rule.origin.label.as_ref()?)?;
        let (name, arguments) = as_atom(&rule.head)?;
        let is_plain = arguments.iter().all(|it| it.column.is_none() && !has_aggregate(&it.value));
        (is_plain && *name == fact.predicate.name).then_some((rule, derivation))
    }
}

impl Unfolding<'_> {
    /// Replaces `call` by the body of the rule that proved it.
    fn unfold(&mut self, call: &Expr, rule: &Rule, derivation: &Derivation) -> Result<()> {
        self.steps += 1;
        if self.steps > MOST_STEPS {
            return Err(Error::new(
                Code::CannotLearn,
                format!("a proof has more than {MOST_STEPS} steps, too many for one rule"),
            )
            .with_help(
                "choose a simpler example, or stop at a recursive relation by listing it as `operational`",
            ));
        }
        let scope = self.draft.new_scope();
        let head = Draft::in_scope(&rule.head, scope);
        call.children().zip(head.children()).for_each(|(given, taken)| self.draft.unify(given, taken));
        rule.body.iter().try_for_each(|body| self.add(body, scope, derivation))
    }

    fn add(&mut self, part: &Expr, scope: usize, derivation: &Derivation) -> Result<()> {
        if let ExprKind::And(parts) = &part.kind {
            return parts.iter().try_for_each(|part| self.add(part, scope, derivation));
        }
        if let ExprKind::Or(branches) = &part.kind
            && let Some(taken) = branches.iter().find(|branch| was_taken(branch, derivation))
        {
            return self.add(taken, scope, derivation);
        }
        let generaliser = self.generaliser;
        let premise =
            lowered(part, derivation).filter(|atom| !generaliser.operational.contains(&atom.predicate.name));
        let premise = premise.map(|atom| derivation.binding.fact(atom, generaliser.database.dictionary()));
        let call = Draft::in_scope(part, scope);
        match premise.and_then(|premise| generaliser.step(&premise, self.derivations)) {
            Some((rule, derivation)) => self.unfold(&call, &rule, derivation),
            None => {
                self.draft.body.push(call);
                Ok(())
            }
        }
    }
}

fn as_atom(expr: &Expr) -> Option<(&ArcStr, &[Argument])> {
    match &expr.kind {
        ExprKind::Value(crate::value::Value::Text(name)) => Some((name, &[])),
        ExprKind::Call { name, arguments } => Some((&name.text, arguments)),
        _ => None,
    }
}

fn has_aggregate(expr: &Expr) -> bool {
    matches!(&expr.kind, ExprKind::Call { name, .. } if Aggregator::named(&name.text).is_some())
        || expr.children().any(has_aggregate)
}

/// The atom that a written one became in the rule that the proof used. Selectors and named columns find none.
fn lowered<'d>(written: &Expr, derivation: &'d Derivation) -> Option<&'d Atom> {
    let (name, arguments) = as_atom(written)?;
    let agrees = |(argument, term): (&Argument, &Term)| {
        let variable = term.var().and_then(|var| derivation.rule.variables.get(var.0 as usize));
        argument.column.is_none()
            && match (&argument.value.kind, term) {
                (ExprKind::Variable(name), _) => variable == Some(name),
                (ExprKind::Value(written), Term::Value(value)) => written == value,
                (ExprKind::Wildcard | ExprKind::List { .. }, _) => true,
                (ExprKind::Infix(operator, ..), _) => *operator != crate::syntax::ast::Operator::Range,
                _ => false,
            }
    };
    derivation.rule.body.iter().find_map(|part| match part {
        Part::Atom(atom) if atom.predicate.name == *name && !atom.predicate.is_hidden() => {
            arguments.iter().zip(&atom.terms).all(agrees).then_some(atom)
        }
        _ => None,
    })
}

/// Whether the proof went through this branch of an `or`.
fn was_taken(branch: &Expr, derivation: &Derivation) -> bool {
    let parts =
        if let ExprKind::And(parts) = &branch.kind { &parts[..] } else { std::slice::from_ref(branch) };
    let mut atoms = parts.iter().filter(|part| as_atom(part).is_some()).peekable();
    atoms.peek().is_some() && atoms.all(|atom| lowered(atom, derivation).is_some())
}
