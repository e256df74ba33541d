//! How relations become known and are forgotten.

use super::Catalog;
use crate::error::{Code, Error, Place, Result, Source};
use crate::program::atom::Written;
use crate::program::plain::Predicate;
use crate::program::{Clause, Column, Parameters, Schema};
use crate::syntax::ast::Expr;
use crate::value::{Value, Word};
use arcstr::ArcStr;
use std::collections::HashSet;
use std::sync::Arc;

/// A row of a relation.
#[derive(Clone, Debug)]
pub struct Fact {
    pub relation: ArcStr,
    pub values: Vec<Value>,
}

impl Catalog {
    /// `None` if the relation is not known.
    pub fn schema(&self, name: &str) -> Option<&Arc<Schema>> {
        self.names.schemas.get(name)
    }

    /// The relation's arity, unless it is [shapeless](Self::note_shapeless). The error has a suggestion.
    pub fn known(&self, name: &str, place: &Place) -> Result<Option<usize>> {
        match self.schema(name) {
            None if !self.names.shapeless.contains(name) => {
                Err(self.names.unknown_relation(name, place.clone()))
            }
            schema => Ok(schema.map(|schema| schema.arity)),
        }
    }

    /// All known relations, by name.
    pub fn relations(&self) -> Vec<&Arc<Schema>> {
        let mut schemas: Vec<_> = self.names.schemas.values().collect();
        schemas.sort_unstable_by_key(|schema| &schema.name);
        schemas
    }

    /// The declaration and the rules of a relation, one a line.
    pub fn source_of(&self, name: &str) -> String {
        let declaration = self.schema(name).filter(|schema| schema.columns.is_some());
        let rules = self.rules_of(name).map(|rule| format!("{rule}\n"));
        declaration.map(|schema| format!("{schema}\n")).into_iter().chain(rules).collect()
    }

    /// Names and types a relation's columns, and tells whether that changed anything. The caller checks the
    /// stated facts against new types.
    pub fn declare(&mut self, name: &ArcStr, columns: Vec<Column>, place: &Place) -> Result<bool> {
        let refuse = |message: String, help: String| {
            Err(Error::new(Code::BadDeclaration, message).at(place.clone(), "declared here").with_help(help))
        };
        let (word, mut seen) = (Word(name), HashSet::new());
        if let Some(twice) = columns.iter().find(|column| !seen.insert(&column.name)) {
            let message = format!("`{word}` has two columns called `{}`", Word(&twice.name));
            return refuse(message, "give each column its own name".into());
        }
        let schema = Schema { name: name.clone(), arity: columns.len(), columns: Some(columns) };
        if let Some(old) = self.names.schema(name) {
            let has_facts = self.stated.contains(name);
            if old.arity != schema.arity && (has_facts || self.rules_of(name).next().is_some()) {
                return Err(old.wrong_arity(schema.arity, place.clone()));
            }
            if has_facts && old.columns.is_some() && !old.column_names().eq(schema.column_names()) {
                let message = format!("`{word}` already holds facts under other column names");
                return refuse(
                    message,
                    format!("it is declared as `{old}`; to start afresh, `drop {word}.`"),
                );
            }
        }
        Ok(self.set_schema(schema))
    }

    /// Takes back a declaration. The relation stays known.
    pub fn undeclare(&mut self, name: &str) {
        if let Some(schema) = self.names.schema(name) {
            self.set_schema(Schema { columns: None, ..schema.clone() });
        }
    }

    /// Makes a relation known without giving it facts or rules, as when a store is opened.
    pub fn note_known(&mut self, name: &ArcStr, arity: usize, place: &Place) -> Result<()> {
        match self.names.schema(name) {
            Some(schema) if schema.arity == arity => {}
            Some(schema) if self.is_in_use(name) => return Err(schema.wrong_arity(arity, place.clone())),
            _ => _ = self.set_schema(Schema { name: name.clone(), arity, columns: None }),
        }
        Ok(())
    }

    /// Makes a relation known whose arity is not. It has no schema, and is empty however it is asked.
    pub fn note_shapeless(&mut self, name: &ArcStr) {
        if self.schema(name).is_none() {
            self.names.shapeless.insert(name.clone());
            self.meaning_changed(name);
        }
    }

    /// Notes that facts are stated or imported.
    pub fn note_stated(&mut self, name: &ArcStr, arity: usize, place: &Place) -> Result<()> {
        self.note_known(name, arity, place)?;
        if !self.stated.contains(name) {
            self.stated.insert(name.clone());
            self.compiled.mark_stale(Predicate::named(name));
        }
        Ok(())
    }

    /// Notes that the last stated fact is gone. The relation stays known, but its facts no longer fix its
    /// arity or column names, nor stand in the way of an aggregate in a head.
    pub fn note_no_facts(&mut self, name: &str) {
        if let Some(name) = self.stated.remove(name) {
            self.compiled.mark_stale(Predicate::named(name));
        }
    }

    /// Evaluates a fact, checks it against its relation's columns, and notes the relation as stated.
    pub fn fact(&mut self, fact: &Expr, source: &Arc<Source>, parameters: Parameters) -> Result<Fact> {
        let atom = Written::expect(fact, "a fact", source)?;
        let schema = self.names.schema(atom.name);
        let value = |(column, expr): (usize, &Expr)| {
            let value = self.constant(expr, source, parameters)?;
            let fits = schema.map_or(Ok(()), |schema| schema.check(column, &value));
            fits.map(|()| value).map_err(|error| error.at(Place::new(source, expr.span), "does not fit"))
        };
        let values: Vec<Value> = if atom.names_columns() {
            atom.complete(schema, source)?.into_iter().enumerate().map(value).collect::<Result<_>>()?
        } else {
            atom.arguments
                .iter()
                .map(|argument| &argument.value)
                .enumerate()
                .map(value)
                .collect::<Result<_>>()?
        };
        if schema.is_none_or(|schema| schema.arity != values.len()) || !self.stated.contains(atom.name) {
            self.note_stated(atom.name, values.len(), &Place::new(source, fact.span))?;
        }
        Ok(Fact { relation: atom.name.clone(), values })
    }

    /// The value of an expression without variables.
    pub fn constant(&self, expr: &Expr, source: &Arc<Source>, parameters: Parameters) -> Result<Value> {
        self.names.evaluate(expr, source, parameters)
    }

    /// Forgets a relation, unless others depend on it, and gives the rules that went with it.
    pub fn drop_relation(&mut self, name: &str, place: &Place) -> Result<Vec<Arc<Clause>>> {
        self.known(name, place)?;
        let is_foreign = |clause: &&Arc<Clause>| clause.relation().is_none_or(|head| head != name);
        if let Some(reader) = self.readers_of(name).find(is_foreign) {
            let (word, label) = (Word(name), Word(&reader.label));
            let (user, first) = match reader.relation() {
                Some(head) => (format!("`{}`", Word(head)), format!("`drop {}.` or ", Word(head))),
                None => ("a constraint".into(), String::new()),
            };
            return Err(Error::new(Code::InUse, format!("`{word}` cannot be dropped: {user} depends on it"))
                .at(place.clone(), "still in use")
                .at(reader.place.clone(), format!("@{label} reads it"))
                .with_help(format!("first {first}`retract @{label}.`")));
        }
        let rules: Vec<_> = self.rules_of(name).cloned().collect();
        rules.iter().for_each(|rule| _ = self.take(&rule.label));
        self.note_no_facts(name);
        self.undeclare(name);
        self.forget_if_unused(name);
        Ok(rules)
    }

    /// Makes a relation unknown again if it has no declaration, facts or rules, even if rules read it.
    pub fn forget_if_unused(&mut self, name: &str) {
        if let Some(name) = self.names.shapeless.remove(name) {
            self.meaning_changed(&name);
        }
        if !self.is_in_use(name)
            && let Some(schema) = self.names.schemas.remove(name)
        {
            self.meaning_changed(&schema.name);
        }
    }

    /// Whether it has a declaration, facts or rules.
    fn is_in_use(&self, name: &str) -> bool {
        self.stated.contains(name)
            || self.rules_of(name).next().is_some()
            || self.schema(name).is_some_and(|schema| schema.columns.is_some())
    }

    fn set_schema(&mut self, schema: Schema) -> bool {
        let name = schema.name.clone();
        if self.names.schema(&name) == Some(&schema) {
            return false;
        }
        self.names.schemas.insert(name.clone(), Arc::new(schema));
        for rule in self.rules_of(&name).cloned().collect::<Vec<_>>() {
            self.compiled.invalidate(&rule);
        }
        self.meaning_changed(&name);
        true
    }
}
