//! Statements that change facts, rules and relations.

use super::Runner;
use crate::base::outcome::Change;
use crate::base::state::{Owner, Released};
use crate::engine::Relation;
use crate::error::{Code, Error, Place, Result, Span};
use crate::job::Job;
use crate::program::{self, Added, Catalog, Column, Pick, plain::Title, relation_name};
use crate::syntax::ast::{self, Expr, Name, RelationName};
use crate::value::Id;
use arcstr::ArcStr;
use indexmap::IndexMap;

/// Consecutive facts, which become a relation all at once.
#[derive(Default)]
pub(super) struct Batch {
    by_relation: IndexMap<ArcStr, Pending, foldhash::fast::RandomState>,
    count: usize,
}

struct Pending {
    arity: usize,
    ids: Vec<Id>,
    first: Span,
}

impl Runner<'_> {
    pub(super) fn fact(&mut self, expr: &Expr, job: &Job) -> Result<()> {
        let parameter = self.parameter();
        let state = &mut self.work.state;
        let fact = state.catalog.fact(expr, &self.frame.source, &parameter)?;
        let start = || Pending { arity: fact.values.len(), ids: Vec::new(), first: expr.span };
        let ids = &mut self.facts.by_relation.entry(fact.relation).or_insert_with(start).ids;
        ids.extend(fact.values.iter().map(|value| state.dictionary().intern(value)));
        ids.extend(fact.values.is_empty().then_some(Id::NULL));
        self.facts.count += 1;
        if self.facts.count.is_multiple_of(256) { job.check() } else { Ok(()) }
    }

    pub(super) fn state_facts(&mut self, job: &Job) -> Result<()> {
        for (name, Pending { arity, ids, first }) in std::mem::take(&mut self.facts).by_relation {
            let (rows, place) =
                (Relation::from_rows(arity, vec![ids], job)?, Place::new(self.source(), first));
            self.frame.facts += rows.len();
            let added = self.work.state.add_facts(&self.frame.owner, &name, rows, &place, job)?;
            self.confirm(|| Change::Stated { relation: name.to_string(), added })?;
        }
        Ok(())
    }

    pub(super) fn add_clause(&mut self, add: impl FnOnce(&mut Catalog) -> Result<Added>) -> Result<()> {
        let added = add(&mut self.work.state.catalog)?;
        self.work.state.hold_rule(&self.frame.owner, &added);
        self.frame.rules += 1;
        self.unexamined.push(added.clause.label.clone());
        self.displaced.extend(added.clause.relation().filter(|_| added.clause.fallback).cloned());
        let label = || added.clause.label.to_string();
        self.confirm(|| match added.change {
            program::Change::New => Change::RuleAdded { label: label() },
            program::Change::Same => Change::RuleKept { label: label() },
            program::Change::Replaced(_) => Change::RuleReplaced { label: label() },
        })
    }

    pub(super) fn declare(
        &mut self,
        relation: &RelationName,
        columns: &[ast::Column],
        place: &Place,
        job: &Job,
    ) -> Result<()> {
        let name = &relation_name(relation);
        self.work.state.declare(
            &self.frame.owner,
            name,
            columns.iter().map(Column::from).collect(),
            place,
            job,
        )?;
        self.confirm(|| Change::Declared { relation: name.to_string() })
    }

    pub(super) fn insert(
        &mut self,
        atom: &Expr,
        condition: Option<&Expr>,
        place: &Place,
        job: &Job,
    ) -> Result<()> {
        self.compile()?;
        let Pick { relation, rows } = self.work.state.catalog.insertion(atom, condition, place)?;
        let rows = self.evaluate(&self.work.state.database, &rows, place, job)?;
        self.work.state.check_types(&relation, &rows, job)?;
        let added = self.work.state.add_facts(&Owner::Nobody, &relation, rows, &self.place_of(atom), job)?;
        self.confirm(|| Change::Stated { relation: relation.to_string(), added })
    }

    pub(super) fn retract(
        &mut self,
        atom: &Expr,
        condition: Option<&Expr>,
        place: &Place,
        job: &Job,
    ) -> Result<()> {
        self.compile()?;
        let state = &self.work.state;
        let Pick { relation, rows: query } = state.catalog.retraction(atom, condition, place)?;
        let arity = query.answer.arity;
        let pick_among = |candidates: Relation| {
            let mut scratch = state.database.clone();
            scratch.set_stated(Pick::candidates(&relation), candidates);
            self.evaluate(&scratch, &query, place, job)
        };
        let rows = pick_among(state.stated(&relation).cloned().unwrap_or_else(|| Relation::empty(arity)))?;
        if rows.is_empty() && state.catalog.rules_of(&relation).next().is_some() && self.faults.is_none() {
            let all = state.database.relation(&state.catalog.readable(&relation, place)?, arity, job)?;
            let derived = pick_among(all)?.sorted(&[], Some(1), state.dictionary(), job)?;
            if !derived.is_empty() {
                let (fact, word) = (state.fact_text(&relation, arity, &derived), Title(&relation));
                return Err(Error::new(
                    Code::NotStated,
                    format!("`{fact}` is only derived, so it cannot be retracted"),
                )
                .at(self.place_of(atom), "matches no stated fact")
                .with_help(format!(
                    "retract what it follows from, or its rule: `show {word}.` gives the labels"
                )));
            }
        }
        self.work.state.remove_facts(&relation, &rows, job)?;
        self.confirm(|| Change::Retracted { relation: relation.to_string(), removed: rows.len() })
    }

    pub(super) fn retract_rule(&mut self, label: &Name) -> Result<()> {
        self.work.state.retract_rule(&label.text, &Place::new(&self.frame.source, label.span))?;
        self.confirm(|| Change::RuleRetracted { label: label.text.to_string() })
    }

    pub(super) fn drop_relation(&mut self, relation: &RelationName, place: &Place, job: &Job) -> Result<()> {
        let (name, before) = (&relation_name(relation), self.work.state.clone());
        let items = self.work.state.drop_with_parts(name, place)?;
        let removed = Released::new(before, items).removed(&self.work.state, job)?;
        self.confirm(|| Change::Dropped { name: Title(name).to_string(), removed })
    }
}
