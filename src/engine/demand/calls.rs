//! Gives a call its own copy of the relation that it calls.

use super::body::{Known, Setting};
use super::{Rewriter, Strategy};
use crate::engine::derive::recursive_atoms;
use crate::engine::normal;
use crate::engine::scope::atom;
use crate::program::plain::{Atom, Definition, Merge, Part, Predicate, Role, Rule, Stratum, Term};
use std::sync::Arc;

/// Beyond these, calls read whole relations: copies could multiply without bound.
const MOST_CALLS: usize = 256;
const DEEPEST: usize = 24;

/// The columns whose values a call gives.
pub type Columns = Vec<usize>;

/// An earlier call in a body. Its copy also serves any later one that gives the same terms, such as that of
/// an aggregate over the groups which the first has found.
#[derive(Clone)]
pub struct Served {
    call: Atom,
    columns: Columns,
    copy: Predicate,
}

impl Served {
    fn serves(&self, call: &Atom) -> bool {
        self.call.predicate == call.predicate
            && self.columns.iter().all(|&column| self.call.terms[column] == call.terms[column])
    }
}

impl<'a> Rewriter<'a> {
    /// The stratum of a relation, unless it is better read whole.
    pub(super) fn may_copy(&self, predicate: &Predicate) -> Option<&'a Arc<Stratum>> {
        let stratum = self.database.program().stratum_of(predicate)?;
        let is_at_hand = self.whole.contains(predicate)
            || self.database.settled.load().contains_key(predicate)
            || (self.strategy == Strategy::UseWhatIsKept && self.database.cache.get(stratum).is_some());
        (!is_at_hand && self.strategy != Strategy::Whole).then_some(stratum)
    }

    /// Redirects an atom of a lower stratum, if that saves work.
    pub(super) fn call(&mut self, call: &mut Atom, known: &mut Known, caller: Setting) {
        if let Some(served) = known.served.iter().find(|served| !caller.in_cycle && served.serves(call)) {
            call.predicate = served.copy.clone();
            return;
        }
        let Some(source) =
            self.may_copy(&call.predicate).filter(|_| self.calls < MOST_CALLS && self.depth < DEEPEST)
        else {
            return;
        };
        let stratum = normal::stratum(source, &self.database.has_stated(source));
        let definition = &stratum.definitions[stratum.position(&call.predicate).unwrap_or_default()];
        let columns = given_columns(call, definition, known);
        let is_recursive = stratum.rules().any(|rule| recursive_atoms(rule, &stratum).next().is_some());
        let can_join_cycle = !caller.is_nested && !caller.has_best && definition.merge == Merge::Union;
        let pays_in_cycle =
            || is_recursive || definition.rules.iter().any(|rule| is_join_from(rule, &columns));
        if (caller.in_cycle && !(can_join_cycle && pays_in_cycle())) || (is_recursive && columns.is_empty()) {
            return;
        }
        let before = (self.definitions.len(), self.copied.len());
        (self.calls, self.depth) = (self.calls + 1, self.depth + 1);
        self.copied.extend(stratum.definitions.iter().map(|definition| definition.predicate.clone()));
        let in_cycle = caller.in_cycle;
        let copy = match is_recursive {
            true => self.copy_recursive(&stratum, call, columns, known, caller),
            false if columns.is_empty() => {
                Some(self.copy(definition, None, in_cycle)).filter(|_| self.copied.len() > before.1 + 1)
            }
            false => {
                let wanted = self.wanted(call, &columns, known, caller.rule);
                let copy = self.copy(definition, Some((&wanted, &columns)), in_cycle);
                known.served.push(Served { call: call.clone(), columns, copy: copy.clone() });
                Some(copy)
            }
        };
        self.depth -= 1;
        match copy {
            Some(copy) => call.predicate = copy,
            None => {
                self.definitions.truncate(before.0);
                self.copied.truncate(before.1);
            }
        }
    }

    /// A copy of a relation that is not recursive, for the wanted values of some columns or for all.
    fn copy(
        &mut self,
        definition: &Definition,
        wanted: Option<(&Predicate, &Columns)>,
        in_cycle: bool,
    ) -> Predicate {
        let copy = self.define(&definition.predicate.name, definition.arity, Some(definition));
        for rule in &definition.rules {
            let start = wanted.map(|(wanted, columns)| atom(wanted, at_columns(&rule.head, columns)));
            let setting = Setting { rule, in_cycle, has_best: false, is_query: false, is_nested: false };
            let body = self.body(
                &rule.body,
                start.clone().map(Known::starting_from).unwrap_or_default(),
                setting,
                None,
            );
            self.add_rule(
                &copy,
                rule.head.terms.clone(),
                start.into_iter().chain(body).collect(),
                rule,
                rule.tier,
            );
        }
        copy
    }

    /// A new relation of the values that a call asks for.
    pub(super) fn wanted(
        &mut self,
        call: &Atom,
        columns: &Columns,
        known: &Known,
        caller: &Rule,
    ) -> Predicate {
        let wanted = self.define("wanted", columns.len(), None);
        self.ask(&wanted, call, columns, known, caller);
        wanted
    }

    pub(super) fn ask(
        &mut self,
        wanted: &Predicate,
        call: &Atom,
        columns: &Columns,
        known: &Known,
        caller: &Rule,
    ) {
        let terms = at_columns(call, columns);
        if !known.parts.contains(&atom(wanted, terms.clone())) {
            self.add_rule(wanted, terms, known.parts.clone(), caller, 0);
        }
    }

    /// A new relation, as yet without rules, that merges and checks its facts as `like` does.
    pub(super) fn define(&mut self, name: &str, arity: usize, like: Option<&Definition>) -> Predicate {
        let predicate = Predicate { name: name.into(), role: Role::Demanded(self.definitions.len() as u32) };
        let (merge, types) = like.map_or((Merge::Union, Vec::new()), |like| (like.merge, like.types.clone()));
        self.definitions.push(Definition {
            predicate: predicate.clone(),
            arity,
            merge,
            rules: Vec::new(),
            types,
        });
        predicate
    }

    /// The rule has the variables and the origin of `like`, and any further variables that it mentions.
    pub(super) fn add_rule(
        &mut self,
        to: &Predicate,
        terms: Vec<Term>,
        body: Vec<Part>,
        like: &Rule,
        tier: u32,
    ) {
        let mut variables = like.variables.clone();
        let end = body.iter().map(Part::variables_end).max().unwrap_or(0) as usize;
        variables.resize(variables.len().max(end), arcstr::literal!("_"));
        let rule = Rule {
            head: Atom { predicate: to.clone(), terms },
            body,
            variables,
            tier,
            origin: Arc::clone(&like.origin),
        };
        if let Some(definition) =
            self.definitions.iter_mut().rev().find(|definition| definition.predicate == *to)
        {
            definition.rules.push(Arc::new(rule));
        }
    }
}

/// A best value or a fallback is decided among all the values of its key, so only keys can be given.
pub fn given_columns(call: &Atom, definition: &Definition, known: &Known) -> Columns {
    let value = definition.chosen_column();
    (0..call.terms.len()).filter(|&column| Some(column) != value && known.has(&call.terms[column])).collect()
}

pub fn at_columns(atom: &Atom, columns: &[usize]) -> Vec<Term> {
    columns.iter().map(|&column| atom.terms[column].clone()).collect()
}

/// Whether a rule joins atoms, and can start doing so from the given columns. Any other costs no more to
/// run once and for all than its input did to load.
fn is_join_from(rule: &Rule, columns: &Columns) -> bool {
    let atoms: Vec<&Atom> = rule.body.iter().filter_map(Part::as_atom).collect();
    atoms.len() > 1
        && at_columns(&rule.head, columns)
            .iter()
            .any(|term| atoms.iter().any(|atom| atom.terms.contains(term)))
}
