//! One direction of a law.

use super::{Draft, Lowering, absent, union, vars_of};
use crate::error::{Code, Result};
use crate::program::atom::Written;
use crate::program::clause::Step;
use crate::program::plain::{Atom, Direction, Part, Predicate, Rule, Term, Var, VarSet, evaluable, name};
use crate::program::rough::Scope;
use crate::syntax::ast;
use std::sync::Arc;

impl Lowering<'_> {
    pub(super) fn step(
        &mut self,
        head: Written,
        body: Option<&ast::Expr>,
        step: &Step,
    ) -> Result<Vec<Arc<Rule>>> {
        // A function in a premise is a condition, unless a relation takes its name.
        if self.names.is_test(head.name) {
            return Ok(Vec::new());
        }
        if !step.can_range {
            head.complete(self.names.schema(head.name), &self.origin.place.source)?;
        }
        let in_head = self.exposed(head.arguments.iter().map(|argument| &argument.value));
        let mut draft = Draft::new(union(in_head, &self.exposed(body)));
        let terms = self.arguments(head, &mut draft)?;
        let atom = Atom { predicate: Predicate::named(head.name), terms };
        if let Some(scope) = &step.scope {
            draft.parts.push(Part::Atom(self.scope(scope)?));
        }
        let branches = self.optional_body(body, &union(vars_of(&draft.parts), &atom.vars().collect()))?;

        let mut rules = Vec::new();
        for mut body in self.conjoin(vec![vec![draft.parts], branches], &draft.visible)? {
            let open_variables = if step.can_range { self.let_range(&atom, &mut body) } else { 0 };
            match self.require_bound(&body, VarSet::default(), atom.vars()) {
                // A relation that its callers bind has no column to range over, and cannot be run backwards.
                Err(error) if error.code() == Code::Unbound && !step.is_main => continue,
                bound => bound?,
            }
            Arc::make_mut(&mut self.origin).direction =
                Some(Direction { is_main: step.is_main, open_variables });
            rules.push(self.finish(&atom, &body));
        }
        Ok(rules)
    }

    /// Lets each variable of `head` that `body` leaves open range over its column, and tells how many do.
    fn let_range(&mut self, head: &Atom, body: &mut Vec<Part>) -> usize {
        let (premise, before) = (name::opposite(&head.predicate.name), body.len());
        let mut bound = VarSet::default();
        for (column, term) in head.terms.iter().enumerate() {
            evaluable(body, &mut bound);
            if term.var().is_some_and(|var| !bound.contains(var))
                && !self.names.templates.contains_key(&premise)
            {
                let span = self.origin.place.span;
                let mut terms: Vec<Term> = head.terms.iter().map(|_| Term::Var(self.fresh(span))).collect();
                terms[column] = term.clone();
                body.push(Part::Atom(Atom { predicate: Predicate::named(&premise), terms }));
            }
        }
        body.len() - before
    }

    /// A hidden relation of the objects in scope. The cut is then a condition, even if it is open.
    fn scope(&mut self, scope: &Scope) -> Result<Atom> {
        let [object, cell] = [&scope.object, &scope.cell].map(|it| self.exposed([it]));
        let columns = |vars: &VarSet| vars.iter().collect::<Vec<Var>>();
        let mut tests = Vec::new();
        for (evidence, is_wanted) in scope.evidence.iter().flatten().zip([true, false]) {
            let branches = self.body(evidence, &cell)?;
            let cells = Part::Atom(self.helper(&columns(&cell), &branches)?);
            tests.push(if is_wanted { cells } else { absent(vec![cells], &cell) });
        }
        let members = self.body(&scope.members, &object)?;
        let branches = self.conjoin(vec![members, vec![tests]], &object)?;
        self.helper(&columns(&object), &branches)
    }
}
