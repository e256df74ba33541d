//! Lowers questions, and refuses those whose answer would rest on an unknown relation.
//!
//! All of these take the catalog as it was last compiled.

use super::Catalog;
use crate::error::{Code, Error, Place, Result, Source};
use crate::program::atom::{self, Written};
use crate::program::lower::Lowering;
use crate::program::plain::{Definition, Predicate, Query, Role, Rule, Title, name};
use crate::program::{Clause, Parameters, StatedKinds, warn};
use crate::program::{clause::Form, inclusion::CALCULUS, rough::Roughness};
use crate::syntax::ast::{self, Expr};
use crate::value::Value;
use arcstr::ArcStr;
use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

/// How many unknown relations are reported at once: the suggestion for each looks at every known one.
const MAX_UNKNOWN: usize = 100;

/// A constraint holds if the relation of its matches is empty.
#[derive(Clone, Debug)]
pub struct Constraint {
    pub clause: Arc<Clause>,
    pub matches: Predicate,
    /// The variable that each column of `matches` holds.
    pub variables: Vec<ArcStr>,
}

/// The facts that an `insert` or a `retract` is about.
#[derive(Clone, Debug)]
pub struct Pick {
    pub relation: ArcStr,
    /// Its answers are whole rows of the relation.
    pub rows: Query,
}

impl Pick {
    /// What the pattern of a [retraction](Catalog::retraction) is matched against. It has no rules: the
    /// caller states the candidates under this name, in a scratch copy of the database.
    pub fn candidates(relation: &ArcStr) -> Predicate {
        Predicate { name: relation.clone(), role: Role::Helper(u32::MAX) }
    }
}

impl Catalog {
    /// `place` is the whole statement. `parameters` are read only for `limit $n`.
    pub fn query(&self, query: &ast::Query, place: &Place, parameters: Parameters) -> Result<Query> {
        let body = self.plain_body(&query.body);
        self.require_known(atom::in_body(&body), &place.source)?;
        let limit =
            query.limit.as_ref().map(|limit| self.limit(limit, &place.source, parameters)).transpose()?;
        Lowering::of_query(&self.names, place).query(&body, &query.order, limit)
    }

    /// The relation need not be known: the caller [notes](Catalog::note_stated) it, and checks the types.
    pub fn insertion(&self, atom: &Expr, condition: Option<&Expr>, place: &Place) -> Result<Pick> {
        let (atom, condition) =
            (&self.plain_body(atom), condition.map(|condition| self.plain_body(condition)));
        let condition = condition.as_ref();
        let head = Written::expect(atom, "what is inserted", &place.source)?;
        self.require_known_in(atom, condition, &place.source)?;
        let rows = Lowering::of_query(&self.names, place).insertion(head, condition)?;
        Ok(Pick { relation: head.name.clone(), rows })
    }

    /// Picks among the [candidates](Pick::candidates).
    pub fn retraction(&self, atom: &Expr, condition: Option<&Expr>, place: &Place) -> Result<Pick> {
        let (atom, condition) =
            (&self.plain_body(atom), condition.map(|condition| self.plain_body(condition)));
        let condition = condition.as_ref();
        let pattern = Written::expect(atom, "what is retracted", &place.source)?;
        self.known(pattern.name, &Place::new(&place.source, atom.span))?;
        self.require_known_in(atom, condition, &place.source)?;
        let candidates = Pick::candidates(pattern.name);
        let rows = Lowering::of_query(&self.names, place).retraction(pattern, candidates, condition)?;
        Ok(Pick { relation: pattern.name.clone(), rows })
    }

    /// The relation, if all of its facts can be asked for, as by `export`.
    pub fn readable(&self, name: &ArcStr, place: &Place) -> Result<Predicate> {
        self.require_known([Written { name, arguments: &[], span: place.span }], &place.source)?;
        match self.names.templates.get(name) {
            Some(template) => Err(template.cannot_be_listed(place)),
            None => Ok(Predicate::named(name)),
        }
    }

    /// The constraints that depend on these relations or have these labels, in their order. It fails if one
    /// depends on an unknown relation.
    pub fn constraints<'a>(
        &'a self,
        relations: impl Iterator<Item = &'a ArcStr>,
        labels: impl Iterator<Item = &'a ArcStr>,
    ) -> Result<Vec<Constraint>> {
        if self.constraints.is_empty() {
            return Ok(Vec::new());
        }
        let mut positions: BTreeSet<u64> = labels.filter_map(|label| self.position(label)).collect();
        let readers = self.affected(relations).into_iter().flat_map(|name| self.readers_of(name));
        positions
            .extend(readers.filter(|reader| reader.head.is_none()).filter_map(|it| self.position(&it.label)));
        let constraint = |clause: &Arc<Clause>| {
            self.require_known(clause.reads(), &clause.place.source)?;
            let matches = clause.defines();
            let rule = self.program().definition(&matches).and_then(|definition| definition.rules.first());
            let names = |rule: &Arc<Rule>| {
                rule.head.vars().map(|var| rule.variables[var.0 as usize].clone()).collect()
            };
            Ok(Constraint {
                clause: Arc::clone(clause),
                variables: rule.map(names).unwrap_or_default(),
                matches,
            })
        };
        positions.iter().filter_map(|position| self.constraints.get(position)).map(constraint).collect()
    }

    /// These relations, and all that depend on them.
    fn affected<'a>(&'a self, relations: impl Iterator<Item = &'a ArcStr>) -> HashSet<&'a ArcStr> {
        let mut pending: Vec<_> = relations.collect();
        let mut seen: HashSet<_> = pending.iter().copied().collect();
        while let Some(name) = pending.pop() {
            pending.extend(
                self.readers_of(name).filter_map(|it| it.relation()).filter(|head| seen.insert(head)),
            );
        }
        seen
    }

    /// The relations in which a change of these could make both a fact and its denial hold, in order. One that
    /// depends on an unknown relation has to wait.
    pub fn contestable<'a>(&'a self, relations: impl Iterator<Item = &'a ArcStr>) -> Vec<ArcStr> {
        if self.denials.is_empty() {
            return Vec::new();
        }
        let affected: BTreeSet<&str> =
            self.affected(relations).into_iter().map(|it| name::positive(it)).collect();
        let is_ready = |name: &ArcStr| {
            self.has_content(name)
                && (self.unknown.is_empty() || self.unknown_below(name, &mut HashSet::new()).is_none())
        };
        affected
            .into_iter()
            .filter(|relation| name::both(relation).iter().all(is_ready))
            .map(ArcStr::from)
            .collect()
    }

    /// The rules of a relation, whether they are in the program or inlined into their callers.
    pub fn definition(&self, name: &ArcStr) -> Option<&Definition> {
        let inlined = self.names.templates.get(name).map(|template| &template.definition);
        inlined.or_else(|| self.program().definition(&Predicate::named(name)).map(Arc::as_ref))
    }

    /// Fails if a rough statement is made from examples of which nothing can be a counter-example.
    /// `was_stated` tells whether a relation has had stated facts.
    pub fn require_counter_examples(&self, was_stated: impl Fn(&ArcStr) -> bool) -> Result<()> {
        for clause in self.exemplified.values() {
            let Form::Rough(Roughness { cut, examples: Some(examples), .. }) = &clause.form else { continue };
            let counter = name::opposite(examples);
            if self.schema(examples).is_some() && !self.has_content(&counter) && !was_stated(&counter) {
                let (cut, examples, counter) = (Title(cut), Title(examples), Title(&counter));
                let message =
                    format!("`{counter}` is neither stated nor defined, so there are no counter-examples");
                return Err(Error::new(Code::BadRough, message).at(clause.place.clone(), "needs them").with_help(
                    format!("state some, or make every other object one: `{counter}(X) :- {cut}(X, _), not {examples}(X).`"),
                ));
            }
        }
        Ok(())
    }

    /// An error for the first use of each unknown relation in a rule or a constraint.
    pub fn unknown_relations(&self) -> Vec<Error> {
        let mut seen = HashSet::new();
        let reads = self
            .clauses()
            .into_iter()
            .flat_map(Clause::units)
            .flat_map(|clause| clause.reads().map(move |atom| (clause, atom)));
        reads
            .filter(|(_, atom)| self.unknown.contains(atom.name) && seen.insert(atom.name))
            .take(MAX_UNKNOWN)
            .map(|(clause, atom)| self.names.unknown_relation(atom.name, clause.at(atom.span)))
            .collect()
    }

    /// Warns of joins and comparisons in a clause between columns that never hold the same kind of value.
    /// It is best asked at the commit, when the facts are there.
    pub fn clause_mismatches(&self, label: &str, stated: StatedKinds) -> Vec<Error> {
        let units = self.clause(label).into_iter().flat_map(Clause::units);
        let rules = units
            .flat_map(|unit| self.compiled.rules_of(&unit.key))
            .filter(|rule| !rule.origin.is_backward());
        warn::mismatches(rules, &self.names, self.program(), stated)
    }

    /// The same, for a query.
    pub fn query_mismatches(&self, query: &Query, stated: StatedKinds) -> Vec<Error> {
        let rules = query.helpers.iter().chain([&query.answer]).flat_map(|definition| &definition.rules);
        warn::mismatches(rules, &self.names, self.program(), stated)
    }

    /// The count that follows `limit`.
    pub fn limit(&self, limit: &Expr, source: &Arc<Source>, parameters: Parameters) -> Result<usize> {
        match self.constant(limit, source, parameters)? {
            Value::Number(number) if number.is_whole() && number.to_f64() >= 0.0 => {
                Ok(number.to_f64() as usize)
            }
            other => Err(Error::new(Code::WrongType, format!("the limit cannot be {other}"))
                .at(Place::new(source, limit.span), "not a count")
                .with_help("give a whole number, from 0 up")),
        }
    }

    fn require_known_in(&self, atom: &Expr, condition: Option<&Expr>, source: &Arc<Source>) -> Result<()> {
        let atoms =
            atom::in_aggregates(atom).into_iter().chain(condition.into_iter().flat_map(atom::in_body));
        self.require_known(atoms, source)
    }

    pub(super) fn require_known<'a>(
        &self,
        atoms: impl IntoIterator<Item = Written<'a>>,
        source: &Arc<Source>,
    ) -> Result<()> {
        let (atoms, mut seen): (Vec<Written>, _) = (atoms.into_iter().collect(), HashSet::new());
        // A question may be the first use of inclusion.
        let is_of_calculus = |name: &str| {
            atoms.iter().any(|atom| name::operator(name::positive(atom.name)).is_some())
                && CALCULUS.schemas.contains_key(name)
        };
        for asked in &atoms {
            if self.names.is_unknown(asked.name) && !is_of_calculus(asked.name) {
                return Err(self.names.unknown_relation(asked.name, Place::new(source, asked.span)));
            }
            if !self.unknown.is_empty()
                && let Some(error) = self.unknown_below(asked.name, &mut seen)
            {
                let label = format!("`{}` depends on it", Title(asked.name));
                return Err(error.at(Place::new(source, asked.span), label));
            }
        }
        Ok(())
    }

    fn unknown_below<'a>(&'a self, name: &str, seen: &mut HashSet<&'a ArcStr>) -> Option<Error> {
        let mut pending: Vec<&Arc<Clause>> = self.rules_of(name).collect();
        while let Some(clause) = pending.pop() {
            for atom in clause.reads().filter(|atom| seen.insert(atom.name)) {
                if self.unknown.contains(atom.name) {
                    return Some(self.names.unknown_relation(atom.name, clause.at(atom.span)));
                }
                pending.extend(self.rules_of(atom.name));
            }
        }
        None
    }
}
