//! Notes the faults of a whole evaluation, and which of them no evaluation on demand can avoid.

use super::Evaluator;
use super::binding::Binding;
use crate::program::plain::{Atom, Definition, Part, Predicate, Query, Rule, Term};
use crate::value::{Brief, Fault, Value};

/// What went wrong on the way to an answer.
pub enum Faults {
    None,
    /// Only in facts that the question may not need.
    Avoidable,
    /// In the query itself, or in a fact that it names.
    Needed(String),
}

impl Evaluator<'_> {
    pub(super) fn note_errors<'b>(
        &mut self,
        rule: &Rule,
        errors: impl Iterator<Item = (Binding<'b>, Fault)>,
    ) {
        for (binding, fault) in errors {
            let fact: Vec<_> = rule.head.terms.iter().map(|term| binding.get(term)).collect();
            self.note(&rule.head.predicate, &fact, || format!("in {}, {fault}", rule.origin.title()));
        }
    }

    pub(super) fn note_wrong_types(&mut self, Definition { predicate, types, .. }: &Definition) {
        for &(column, wanted) in types {
            for row in self.tables[predicate].rows().iter().filter(|row| !wanted.accepts(&row[column])) {
                let cause =
                    || format!("`{predicate}` gets {} for a column of type `{wanted}`", Brief(&row[column]));
                self.note(predicate, &row.iter().map(Some).collect::<Vec<_>>(), cause);
            }
        }
    }

    /// `fact` has what is known of the fact that was being derived.
    fn note(&mut self, predicate: &Predicate, fact: &[Option<&Value>], cause: impl FnOnce() -> String) {
        let fits = |(term, value): (&Term, &Option<&Value>)| match term {
            Term::Var(_) => true,
            Term::Value(wanted) => *value == Some(wanted),
            Term::Parameter(at) => *value == self.parameters.get(*at),
        };
        let is_asked_for =
            |atom: &Atom| atom.predicate == *predicate && atom.terms.iter().zip(fact).all(fits);
        match self.faults {
            Faults::Needed(_) => {}
            _ if *predicate == self.query.answer.predicate
                || lone_atom(self.query).is_some_and(is_asked_for) =>
            {
                self.faults = Faults::Needed(cause());
            }
            _ => self.faults = Faults::Avoidable,
        }
    }
}

/// The atom of a query that just lists all the facts that match it.
fn lone_atom(query: &Query) -> Option<&Atom> {
    let [rule] = &query.answer.rules[..] else { return None };
    let [Part::Atom(atom)] = &rule.body[..] else { return None };
    atom.vars().eq(rule.head.vars()).then_some(atom)
}
