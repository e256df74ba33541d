//! A model is applied by copying its rules, with another table in the place of its own. The copy is made again
//! whenever the rules change.

use super::record::{Applied, Record};
use super::rewrite::{parse_over, visit_atoms};
use crate::base::state::{Item, Owner, State};
use crate::error::{Code, Error, Place, Result};
use crate::program::Schema;
use crate::program::plain::{Title, name};
use crate::syntax::ast::StatementKind;
use crate::value::Word;
use arcstr::ArcStr;
use indexmap::IndexSet;
use std::sync::Arc;

/// A model, and the relations through which it reads its table.
pub struct Family {
    pub table: Arc<Schema>,
    /// The model first.
    pub members: Vec<ArcStr>,
}

impl State {
    /// `p` and `~p` share a schema, which has the name of `p`. This one keeps the sign.
    pub fn signed_schema(&self, name: &ArcStr) -> Option<Schema> {
        self.catalog.schema(name).map(|schema| Schema { name: name.clone(), ..Schema::clone(schema) })
    }

    /// The schema of a relation whose columns have names.
    pub fn table(&self, name: &ArcStr, place: &Place) -> Result<Arc<Schema>> {
        let schema = self
            .catalog
            .known(name, place)?
            .and(self.signed_schema(name))
            .filter(|schema| schema.column_names().next().is_some());
        schema.map(Arc::new).ok_or_else(|| {
            let name = Title(name);
            Error::new(Code::CannotLearn, format!("`{name}` is not a table: its columns have no names"))
                .at(place.clone(), "")
                .with_help(format!("name them, with a key first: `relation {name}(id, …).`"))
        })
    }

    /// Of rules that were not learned here, the table is the first relation that they read by column names.
    pub fn family(&self, model: &ArcStr, place: &Place) -> Result<Family> {
        self.catalog.known(model, place)?;
        if let Some(learned) = self.learned(model).filter(|it| it.class.is_empty() && !it.completes_rows()) {
            let model = Word(model);
            return Err(Error::new(Code::CannotLearn, format!("`{model}` is not a model of a table"))
                .at(place.clone(), learned.origin())
                .with_help("its rules follow the facts as they are: ask it with `?-`, or learn it again"));
        }
        let mut table = self.record(model).map(|record| match record {
            Record::Learned(it) => it.table,
            Record::Applied(it) => it.table,
        });
        let (mut reached, mut edges) = (IndexSet::from([model.clone()]), IndexSet::new());
        let parts = self.record(model).map(|record| record.parts().to_vec()).unwrap_or_default();
        for at in 0.. {
            // Some parts of a model, such as its probabilities, are not read by it.
            if at == reached.len() {
                reached.extend(parts.iter().filter(|part| !name::is_denied(part)).cloned());
            }
            let Some(name) = reached.get_index(at).cloned() else { break };
            for rule in self
                .catalog
                .rules_of(&name)
                .filter(|_| table.as_ref() != Some(&name))
                .cloned()
                .collect::<Vec<_>>()
            {
                for (read, names_columns) in rule.relations_read() {
                    table = table.or_else(|| names_columns.then(|| read.clone()));
                    edges.insert((at, reached.insert_full(read.clone()).0));
                }
            }
        }
        let has_names =
            |name: &&ArcStr| self.catalog.schema(name).is_some_and(|schema| schema.columns.is_some());
        let Some(table) = table.or_else(|| reached.iter().skip(1).find(has_names).cloned()) else {
            return Err(Error::new(
                Code::CannotLearn,
                format!("`{}` is not a model: it has no rules that read a table", Word(model)),
            )
            .at(place.clone(), "")
            .with_help(format!("learn one, as with `learn {} from TABLE for COLUMN.`", Word(model))));
        };
        let mut readers = IndexSet::<usize>::from_iter(reached.get_index_of(&table));
        for at in 0.. {
            let Some(&read) = readers.get_index(at) else { break };
            readers.extend(edges.iter().filter(|edge| edge.1 == read).map(|edge| edge.0));
        }
        let is_member = |(at, name): &(usize, ArcStr)| *at == 0 || (readers.contains(at) && *name != table);
        let members = reached.into_iter().enumerate().filter(is_member).map(|(_, name)| name).collect();
        Ok(Family { table: self.table(&table, place)?, members })
    }

    /// The family's rules, with the table's columns named.
    pub fn rules_in(&self, family: &Family) -> Result<Vec<StatementKind>> {
        self.rules_of_all(&family.members).iter().map(|clause| parse_over(clause, &family.table)).collect()
    }

    /// Defines `result`, or defines it anew.
    pub fn apply(&mut self, model: &ArcStr, table: &ArcStr, result: &ArcStr, place: &Place) -> Result<()> {
        let (family, table) = (self.family(model, place)?, self.table(table, place)?);
        let renamed = |member: &ArcStr| match member.strip_prefix(model.as_str()) {
            Some(ending) if ending.is_empty() || ending.starts_with('_') => {
                arcstr::format!("{result}{ending}")
            }
            _ => arcstr::format!("{result}_{member}"),
        };
        let parts: Vec<ArcStr> = family.members.iter().map(renamed).collect();
        let statements = self.copies(&family, &table, &parts).map_err(|error| error.or_at(place, ""))?;

        let (mut old_parts, mut additions) = (Vec::new(), Vec::new());
        if let Some(Record::Applied(old)) = self.record(result).filter(|_| result != model) {
            for label in &old.labels {
                if self
                    .catalog
                    .clause(label)
                    .is_some_and(|clause| clause.relations().any(|head| old.parts.contains(head)))
                {
                    self.retract_rule(label, place)?;
                }
            }
            additions = self.rules_of_all(&old.parts);
            old_parts = old.parts;
        }
        parts
            .iter()
            .filter(|part| !old_parts.contains(part))
            .try_for_each(|part| self.require_free(part, place))?;
        old_parts.retain(|part| !parts.contains(part));
        self.drop_all(&old_parts, place)?;
        for (member, part) in family.members.iter().zip(&parts) {
            if let Some(columns) = self.catalog.schema(member).and_then(|schema| schema.columns.clone()) {
                self.catalog.declare(part, columns, place)?;
                self.ledger.hold(&Owner::Nobody, &Item::Declaration(part.clone()));
            }
        }
        let copies = self.add_rules(format!("<{model} applied to {}>", table.name), &statements)?;
        let is_copy = |label: &ArcStr| additions.iter().all(|own| own.label != *label);
        let labels = copies.iter().map(|clause| clause.label.clone()).filter(is_copy).collect();
        let fingerprint = self.fingerprint(&family.members);
        self.set_record(&Record::Applied(Applied {
            model: model.clone(),
            table: table.name.clone(),
            parts,
            fingerprint,
            labels,
        }));
        Ok(())
    }

    fn copies(&self, family: &Family, table: &Schema, parts: &[ArcStr]) -> Result<Vec<String>> {
        if let Some(denied) = family.members.iter().find(|member| name::is_denied(member)) {
            let message = format!("rules that read `{}` cannot be moved to another table", Title(denied));
            return Err(
                Error::new(Code::CannotLearn, message).with_help("say that condition with `not` instead")
            );
        }
        let (old_key, new_key) = (family.table.column_names().next(), table.column_names().next());
        let (mut rules, mut missing) = (self.rules_in(family)?, None);
        for rule in &mut rules {
            visit_atoms(rule, &mut |name, arguments| {
                if let Some(at) = family.members.iter().position(|member| *member == name.text) {
                    name.text = parts[at].clone();
                } else if name.text == family.table.name {
                    name.text = table.name.clone();
                    for column in arguments.iter_mut().filter_map(|argument| argument.column.as_mut()) {
                        column.text =
                            new_key.filter(|_| Some(&column.text) == old_key).unwrap_or(&column.text).clone();
                        missing =
                            missing.take().or_else(|| table.position(&column.text, Place::nowhere()).err());
                    }
                }
            });
        }
        if let Some(error) = missing {
            let message =
                format!("{}, which the rules of `{}` read", error.message(), Word(&family.members[0]));
            return Err(error.with_message(message));
        }
        Ok(rules.iter().map(StatementKind::to_string).collect())
    }

    pub(super) fn applications(&self) -> Vec<Applied> {
        let applied = |(_, record)| match Record::from_value(record)? {
            Record::Applied(applied) => Some(applied),
            Record::Learned(_) => None,
        };
        self.ledger.models_from(&ArcStr::new()).filter_map(applied).collect()
    }

    /// Copies again the rules of the models that have changed.
    pub(in crate::base) fn follow_models(&mut self) -> Result<()> {
        for Applied { model, table, parts, fingerprint, .. } in self.applications() {
            let place = Place::nowhere();
            let advise = |error: Error| {
                let result = Word(&parts[0]);
                error.with_help(format!(
                    "`{result}` applies `{}` to `{}`: first `drop {result}.`",
                    Word(&model),
                    Word(&table)
                ))
            };
            if self.fingerprint(&self.family(&model, &place).map_err(advise)?.members) != fingerprint {
                self.apply(&model, &table, &parts[0], &place).map_err(advise)?;
            }
        }
        Ok(())
    }
}
