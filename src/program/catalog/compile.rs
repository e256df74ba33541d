//! Brings the program up to date, redoing only what a change can reach.

use super::Catalog;
use crate::error::{Error, Result};
use crate::program::Clause;
use crate::program::check::{self, Defined};
use crate::program::lower::{Lowered, Lowering};
use crate::program::plain::{Definition, Predicate, Program, Role, Rule};
use crate::syntax::ast::Expr;
use arcstr::ArcStr;
use indexmap::IndexSet;
use std::{cell::LazyCell, collections::HashSet, sync::Arc};

/// How many errors one failed compilation reports.
const MAX_ERRORS: usize = 20;

#[derive(Clone, Default)]
pub(super) struct Compiled {
    program: Program,
    /// By key.
    lowered: imbl::HashMap<ArcStr, Arc<Lowered>>,
    /// By key, the bodies that have `possibly`, as they were last lowered.
    pub modal: imbl::HashMap<ArcStr, Option<Expr>>,
    /// The component that each relation with rules was last compiled in.
    components: imbl::HashMap<Predicate, Arc<Component>>,
    /// The relations whose definitions are out of date.
    stale: imbl::OrdSet<Predicate>,
}

/// Relations whose written rules read each other.
struct Component {
    members: Vec<Predicate>,
    /// What they put into the program, helpers included.
    outputs: Vec<Predicate>,
}

impl Compiled {
    pub fn invalidate(&mut self, clause: &Clause) {
        self.lowered.remove(&clause.key);
        self.mark_stale(clause.defines());
    }

    pub fn mark_stale(&mut self, predicate: Predicate) {
        self.stale.insert(predicate);
    }

    /// The plain rules that a clause was lowered to.
    pub fn rules_of(&self, key: &str) -> impl Iterator<Item = &Arc<Rule>> + use<'_> {
        self.lowered.get(key).into_iter().flat_map(|lowered| {
            lowered.rules.iter().chain(lowered.helpers.iter().flat_map(|helper| &helper.rules))
        })
    }

    /// Takes out the components that have a stale member, since they may fall apart.
    fn dissolve(&mut self, predicate: &Predicate) {
        let Some(component) = self.components.get(predicate).cloned() else { return };
        component.outputs.iter().for_each(|output| self.program.remove(output));
        for member in &component.members {
            self.components.remove(member);
            self.mark_stale(member.clone());
        }
    }
}

impl Catalog {
    /// The program for the present rules. Strata that no change reaches stay the same `Arc`s. Further faults
    /// come as [related](Error::related) errors. It costs nothing if nothing has changed.
    pub fn compile(&mut self) -> Result<&Program> {
        if !self.compiled.stale.is_empty() {
            let mut next = self.clone();
            if let Some(error) = next.check().into_iter().take(MAX_ERRORS).reduce(Error::and) {
                return Err(error);
            }
            *self = next;
        }
        Ok(self.program())
    }

    /// The program as it was last compiled.
    pub fn program(&self) -> &Program {
        &self.compiled.program
    }

    /// Compiles what can be compiled, leaves out the rest, and gives each fault once. This is for finding
    /// faults without running: the program is not fit to answer from if there were any.
    pub fn check(&mut self) -> Vec<Error> {
        self.provide_calculus();
        self.reread_possibly();
        for predicate in self.compiled.stale.clone() {
            self.compiled.dissolve(&predicate);
        }
        let mut errors = Vec::new();
        for members in self.affected_components() {
            if members.iter().any(|member| self.compiled.stale.contains(member)) {
                self.compile_component(members, &mut errors);
            }
        }
        self.compiled.stale.clear();
        errors.sort_by_cached_key(|error| {
            error.place().map(|at| (at.source.name().to_owned(), at.line(), at.span.start))
        });
        // The parts of one statement may share a fault.
        let mut seen = HashSet::new();
        errors.retain(|error| {
            seen.insert((error.message().to_owned(), error.place().map(ToString::to_string)))
        });
        errors
    }

    /// What `possibly` means depends on the whole catalog.
    fn reread_possibly(&mut self) {
        let open = LazyCell::new(|| self.open_relations());
        let reread = |(key, old): (&ArcStr, &Option<Expr>)| {
            let unit = self.units.get(key)?;
            let body = unit.body.clone().map(|body| self.without_possibly(body, &open));
            (body != *old).then(|| (Arc::clone(unit), body))
        };
        for (unit, body) in self.compiled.modal.iter().filter_map(reread).collect::<Vec<_>>() {
            self.compiled.invalidate(&unit);
            self.compiled.modal.insert(unit.key.clone(), body);
        }
    }

    /// The stale relations and all that depend on them, each component after those that it reads.
    fn affected_components(&self) -> Vec<Vec<Predicate>> {
        let mut affected: IndexSet<Predicate> = self.compiled.stale.iter().cloned().collect();
        let mut edges = Vec::new();
        let mut next = 0;
        while let Some(read) = affected.get_index(next).cloned() {
            if read.role == Role::Named {
                for reader in self.readers_of(&read.name) {
                    edges.push((affected.insert_full(reader.defines()).0, next));
                }
            }
            next += 1;
        }
        check::components(affected.len(), edges)
            .map(|nodes| nodes.into_iter().map(|node| affected[node].clone()).collect())
            .collect()
    }

    fn compile_component(&mut self, mut members: Vec<Predicate>, errors: &mut Vec<Error>) {
        members.sort_unstable();
        for member in &members {
            self.compiled.dissolve(member);
            if member.role == Role::Named && self.names.templates.remove(&member.name).is_some() {
                self.meaning_changed(&member.name);
            }
        }
        members.retain(|member| self.definitions.contains_key(member));

        let mut definitions = Vec::new();
        for member in &members {
            let clauses = self.lower_clauses(member, &members, errors);
            definitions.extend(clauses.iter().flat_map(|(_, lowered)| lowered.helpers.iter().cloned()));
            match self.define(member, &clauses, &members) {
                Ok(definition) => definitions.extend(definition),
                Err(error) => errors.push(error),
            }
        }
        let outputs = definitions.iter().map(|definition| definition.predicate.clone()).collect();
        for stratum in check::stratify(definitions) {
            match stratum {
                Ok(stratum) => self.compiled.program.insert(Arc::new(stratum)),
                Err(error) => errors.push(error),
            }
        }
        let component = Arc::new(Component { members, outputs });
        for member in &component.members {
            self.compiled.components.insert(member.clone(), Arc::clone(&component));
        }
    }

    fn lower_clauses(
        &mut self,
        member: &Predicate,
        cycle: &[Predicate],
        errors: &mut Vec<Error>,
    ) -> Vec<(Arc<Clause>, Arc<Lowered>)> {
        let mut shapes = HashSet::new();
        let clauses = self.definitions.get(member).cloned().unwrap_or_default();
        let mut all = Vec::new();
        for clause in clauses.values().filter(|clause| shapes.insert(&clause.shape)) {
            let cached = self.compiled.lowered.get(&clause.key).filter(|lowered| !lowered.depends_on_cycle);
            if let Some(lowered) = cached {
                all.push((Arc::clone(clause), Arc::clone(lowered)));
                continue;
            }
            // It waits for the columns to be named. Until then, whatever depends on it is refused.
            if clause.reads().any(|atom| atom.names_columns() && self.unknown.contains(atom.name)) {
                continue;
            }
            let body = self.compiled.modal.get(&clause.key).unwrap_or(&clause.body);
            match Lowering::clause(&self.names, clause, body.as_ref(), cycle).map(Arc::new) {
                Ok(lowered) => {
                    self.compiled.lowered.insert(clause.key.clone(), Arc::clone(&lowered));
                    all.push((Arc::clone(clause), lowered));
                }
                Err(error) => errors.push(error),
            }
        }
        all
    }

    /// `None` for a relation that is inlined into its callers, or whose rules all wait.
    fn define(
        &mut self,
        member: &Predicate,
        clauses: &[(Arc<Clause>, Arc<Lowered>)],
        cycle: &[Predicate],
    ) -> Result<Option<Arc<Definition>>> {
        let schema = self.names.schema(&member.name).filter(|_| member.role == Role::Named);
        let has_facts = schema.is_some() && self.stated.contains(&member.name);
        Ok(match check::define(clauses, schema, has_facts, cycle)? {
            None => None,
            Some(Defined::Computed(definition)) => Some(Arc::new(definition)),
            Some(Defined::Inlined(template)) => {
                self.names.templates.insert(member.name.clone(), Arc::new(template));
                self.meaning_changed(&member.name);
                None
            }
        })
    }
}
