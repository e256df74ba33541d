//! Models are ordinary rules. This keeps what else must be known of them: what each was learned from, and which
//! relations follow it.

mod apply;
mod record;
mod rewrite;

pub use apply::Family;
pub use record::{Learned, Record};
pub use rewrite::{parse, parse_over, visit_atoms};

use super::state::{Item, Owner, State};
use crate::error::{Code, Error, Place, Result, Source};
use crate::job::Job;
use crate::learn::schema::label_start;
use crate::program::plain::Title;
use crate::program::{Clause, Column};
use crate::syntax::{self, ast::StatementKind};
use crate::value::Word;
use arcstr::ArcStr;
use indexmap::IndexSet;
use std::collections::HashMap;
use std::fmt::Write;
use std::sync::Arc;

impl State {
    pub fn record(&self, name: &ArcStr) -> Option<Record> {
        Record::from_value(self.ledger.models_from(name).next().filter(|(own, _)| *own == name)?.1)
    }

    pub fn learned(&self, name: &ArcStr) -> Option<Learned> {
        if let Record::Learned(learned) = self.record(name)? { Some(learned) } else { None }
    }

    pub fn set_record(&mut self, record: &Record) {
        let name = &record.parts()[0];
        self.forget_record(name);
        self.ledger.hold(&Owner::Nobody, &Item::Model(name.clone(), record.to_value()));
    }

    pub fn forget_record(&mut self, name: &ArcStr) {
        let found = self.ledger.models_from(name).next().filter(|(own, _)| *own == name);
        if let Some(item) = found.map(|(name, record)| Item::Model(name.clone(), record.clone())) {
            self.ledger.forget(&item);
        }
    }

    /// The rules, laws and rough statements that give facts of these relations, in order, and the constraints
    /// that a learner has made for them.
    pub fn rules_of_all(&self, relations: &[ArcStr]) -> Vec<Arc<Clause>> {
        let rules = relations
            .iter()
            .flat_map(|name| self.catalog.written_rules(name).chain(self.own_constraints(name)));
        let labels: IndexSet<_> = rules.map(|rule| &rule.label).collect();
        labels.into_iter().filter_map(|label| self.catalog.clause(label)).cloned().collect()
    }

    fn own_constraints(&self, name: &str) -> impl Iterator<Item = &Arc<Clause>> {
        let start = label_start(name);
        self.catalog.constraints_on(name).filter(move |constraint| constraint.label.starts_with(&start))
    }

    /// A digest of these relations' rules, which does not depend on their layout.
    pub fn fingerprint(&self, relations: &[ArcStr]) -> u32 {
        let mut hasher = crc32fast::Hasher::new();
        for rule in self.rules_of_all(relations) {
            rule.to_string().split_whitespace().for_each(|word| hasher.update(word.as_bytes()));
        }
        hasher.finalize()
    }

    /// The same as their [`fingerprint`](Self::fingerprint), if they have no stated facts.
    pub fn fingerprint_with_facts(&self, relations: &[ArcStr]) -> u32 {
        let mut digest = self.fingerprint(relations);
        for (name, facts) in relations.iter().filter_map(|name| Some((name, self.stated(name)?))) {
            let mut rows = facts.rows();
            while let Some(row) = rows.next_row() {
                digest =
                    digest.wrapping_add(crc32fast::hash(self.fact_text(name, facts.arity(), row).as_bytes()));
            }
        }
        digest
    }

    pub fn is_edited(&self, learned: &Learned) -> bool {
        self.fingerprint_with_facts(&learned.parts) != learned.fingerprint
    }

    /// Fails if a relation that is to be defined has facts or rules already.
    pub fn require_free(&self, name: &ArcStr, place: &Place) -> Result<()> {
        if self.stated(name).is_none() && self.catalog.rules_of(name).next().is_none() {
            return Ok(());
        }
        Err(Error::new(Code::InUse, format!("`{}` already has facts or rules", Word(name)))
            .at(place.clone(), "this would define it")
            .with_help(format!("choose another name, or first `drop {}.`", Word(name))))
    }

    /// States rules that nobody owns, as if they stood in a file of this name.
    pub fn add_rules(&mut self, title: String, statements: &[String]) -> Result<Vec<Arc<Clause>>> {
        let (source, mut clauses) = (Source::new(title, statements.join("\n")), Vec::new());
        for statement in syntax::statements(&source) {
            let statement = statement?;
            let place = Place::new(&source, statement.span);
            let added = match &statement.kind {
                StatementKind::Rule(rule) => self.catalog.add_rule(rule, &place)?,
                StatementKind::Rough(rough) => self.catalog.add_rough(rough, &place)?,
                StatementKind::Law { formula, .. } => self.catalog.add_law(None, formula, &place)?,
                StatementKind::Constraint { label: Some(label), body } => {
                    if let Some(other) = self.catalog.clause(&label.text) {
                        let label = Word(&label.text);
                        return Err(Error::new(Code::InUse, format!("the model needs the label `@{label}`"))
                            .at(other.place.clone(), "has it already")
                            .with_help(format!("choose another name, or first `retract @{label}.`")));
                    }
                    self.catalog.add_constraint(Some(label), body, &place)?
                }
                _ => continue,
            };
            self.hold_rule(&Owner::Nobody, &added);
            clauses.push(added.clause);
        }
        Ok(clauses)
    }

    pub fn name_model_columns(
        &mut self,
        name: &ArcStr,
        columns: &[&ArcStr],
        place: &Place,
        job: &Job,
    ) -> Result<()> {
        let columns = columns.iter().map(|&name| Column { name: name.clone(), accepts: None }).collect();
        self.declare(&Owner::Nobody, name, columns, place, job)
    }

    /// Like [`drop_relation`](Self::drop_relation), but a model goes with the relations that were made for it.
    pub fn drop_with_parts(&mut self, name: &ArcStr, place: &Place) -> Result<Vec<Item>> {
        let follower = self.applications().into_iter().find(|it| it.model == *name);
        if let Some(result) = follower.map(|it| Word(&it.parts[0]).to_string()) {
            return Err(Error::new(
                Code::InUse,
                format!("`{}` cannot be dropped: `{result}` applies it", Word(name)),
            )
            .at(place.clone(), "still in use")
            .with_help(format!("first `drop {result}.`")));
        }
        let mut items = self.drop_relation(name, place)?;
        if let Some(record) = self.record(name) {
            self.forget_record(name);
            items.extend(self.drop_all(&record.parts()[1..], place)?);
        }
        Ok(items)
    }

    /// They may depend on each other.
    pub fn drop_all(&mut self, relations: &[ArcStr], place: &Place) -> Result<Vec<Item>> {
        let mut items = Vec::new();
        for rule in self.rules_of_all(relations) {
            self.retract_rule(&rule.label, place)?;
            items.push(Item::Rule(rule.label.clone()));
        }
        for name in relations {
            if self.catalog.schema(name).is_some() {
                items.extend(self.drop_relation(name, place)?);
            }
        }
        Ok(items)
    }

    /// The declaration and the rules of a relation and, if it is a model, of the relations that were made for it.
    pub fn source_with_parts(&self, name: &ArcStr) -> String {
        let Some(record) = self.record(name) else { return self.catalog.source_of(name) };
        let (mut text, mut notes) = (String::new(), HashMap::new());
        _ = match &record {
            Record::Applied(it) => writeln!(text, "% {} applied to {}", Word(&it.model), Word(&it.table)),
            Record::Learned(it) if self.is_edited(it) => {
                writeln!(text, "% {}, and edited since", it.origin())
            }
            Record::Learned(it) => {
                notes.extend(it.coverage.iter().map(|(label, coverage)| (label, coverage)));
                writeln!(text, "% {}", it.origin())
            }
        };
        for part in record.parts() {
            text.extend(
                self.catalog
                    .schema(part)
                    .filter(|schema| schema.columns.is_some())
                    .map(|schema| format!("{schema}\n")),
            );
            for rule in self.catalog.written_rules(part).chain(self.own_constraints(part)) {
                let note = notes.get(&rule.label).map(|coverage| format!("  % {coverage}"));
                _ = writeln!(text, "{rule}{}", note.unwrap_or_default());
            }
        }
        text
    }
}

impl Learned {
    /// The method in the record of what `align` has stored.
    pub const ALIGNMENT: &str = "alignment";

    /// How it came about.
    pub fn origin(&self) -> String {
        match self.method == Self::ALIGNMENT {
            true => format!("aligned to {}{}", Title(&self.table), self.written_options()),
            false => format!("learned {}", self.recipe()),
        }
    }

    /// The rest of its `learn` statement.
    pub fn recipe(&self) -> String {
        let mut text = format!("from {}", Title(&self.table));
        for (word, name) in [("for", &self.class), ("using", &self.method)] {
            text.extend((!name.is_empty()).then(|| format!(" {word} {}", Word(name))));
        }
        text + &self.written_options()
    }

    fn written_options(&self) -> String {
        let mut text = String::new();
        for (at, (name, value)) in self.options.iter().enumerate() {
            _ = write!(text, "{} {}: {value}", if at == 0 { " with" } else { "," }, Word(name));
        }
        text
    }
}
