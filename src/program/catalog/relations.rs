//! How relations become known and are forgotten.

use super::Catalog;
use crate::error::{Code, Error, Place, Result, Source};
use crate::program::atom::Written;
use crate::program::plain::{Predicate, Title, name};
use crate::program::{Clause, Column, Parameters, Schema};
use crate::program::{clause::Form, inclusion, literal::spelt_out};
use crate::syntax::ast::{Expr, ExprKind};
use crate::value::{Value, Word};
use arcstr::ArcStr;
use std::collections::{BTreeMap, HashSet};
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
        self.names.shared_schema(name)
    }

    /// The relation's arity, unless it is [shapeless](Self::note_shapeless). The error has a suggestion.
    pub fn known(&self, name: &str, place: &Place) -> Result<Option<usize>> {
        match self.schema(name) {
            None if !self.names.shapeless.contains(name::positive(name)) => {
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

    /// The known relations, and the denials and operators of inclusion that are stated or have rules of the
    /// user's, by name.
    pub fn listed(&self) -> Vec<ArcStr> {
        let operators = name::operators().map(|operator| ArcStr::from(operator.name()));
        let is_used = |name: &ArcStr| self.stated.contains(name) || self.written_rules(name).next().is_some();
        let others = operators.chain(self.denials.iter().cloned()).filter(is_used);
        let mut names: Vec<_> = self.names.schemas.keys().cloned().chain(others).collect();
        names.retain(|name| self.schema(name).is_some());
        names.sort_unstable_by(|a, b| (name::positive(a), a.len()).cmp(&(name::positive(b), b.len())));
        names
    }

    /// One rule for each statement that can give facts of the relation.
    pub fn written_rules(&self, name: &str) -> impl Iterator<Item = &Arc<Clause>> + use<'_> {
        let mut seen = HashSet::new();
        self.rules_of(name)
            .filter(move |rule| !matches!(rule.form, Form::BuiltIn) && seen.insert(&rule.label))
    }

    /// The declaration, the rules and the laws of a relation, one a line.
    pub fn source_of(&self, name: &str) -> String {
        let declaration = self.schema(name).filter(|schema| schema.columns.is_some());
        let laws =
            self.written_rules(&name::opposite(name)).filter(|rule| matches!(rule.form, Form::Step(_)));
        let rules: BTreeMap<_, _> =
            self.written_rules(name).chain(laws).map(|it| (self.position(&it.label), it)).collect();
        let rules = rules.into_values().map(|rule| format!("{rule}\n"));
        declaration.map(|schema| format!("{schema}\n")).into_iter().chain(rules).collect()
    }

    /// Names and types a relation's columns, and tells whether that changed anything. The caller checks the
    /// stated facts against new types.
    pub fn declare(&mut self, name: &ArcStr, columns: Vec<Column>, place: &Place) -> Result<bool> {
        let refuse = |message: String, help: String| {
            Err(Error::new(Code::BadDeclaration, message).at(place.clone(), "declared here").with_help(help))
        };
        let signs = name::both(name);
        let (name, mut seen) = (&signs[0], HashSet::new());
        let word = Word(name);
        if inclusion::schema(name).is_some() {
            return refuse(format!("`{name}` is built in"), "give your relation another name".into());
        }
        if let Some(twice) = columns.iter().find(|column| !seen.insert(&column.name)) {
            let message = format!("`{word}` has two columns called `{}`", Word(&twice.name));
            return refuse(message, "give each column its own name".into());
        }
        let schema = Schema { name: name.clone(), arity: columns.len(), columns: Some(columns) };
        if let Some(old) = self.names.schemas.get(name) {
            let has_facts = signs.iter().any(|name| self.stated.contains(name));
            if old.arity != schema.arity && signs.iter().any(|name| self.has_content(name)) {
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
        if let Some(schema) = self.names.schemas.get(name) {
            self.set_schema(Schema { columns: None, ..Schema::clone(schema) });
        }
    }

    /// Makes a relation known without giving it facts or rules, as when a store is opened.
    pub fn note_known(&mut self, name: &ArcStr, arity: usize, place: &Place) -> Result<()> {
        let name = name::positive(name);
        let fixed = inclusion::schema(name);
        match fixed.or(self.names.schemas.get(name)) {
            Some(schema) if schema.arity == arity => {}
            Some(schema) if fixed.is_some() || self.is_in_use(name) => {
                return Err(schema.wrong_arity(arity, place.clone()));
            }
            _ => _ = self.set_schema(Schema { name: name.into(), arity, columns: None }),
        }
        Ok(())
    }

    /// Makes a relation known whose arity is not. It has no schema, and is empty however it is asked.
    pub fn note_shapeless(&mut self, name: &ArcStr) {
        if self.schema(name).is_none() {
            self.names.shapeless.insert(name::positive(name).into());
            self.meaning_changed(name);
        }
    }

    /// Notes that facts are stated or imported.
    pub fn note_stated(&mut self, name: &ArcStr, arity: usize, place: &Place) -> Result<()> {
        self.note_known(name, arity, place)?;
        if !self.stated.contains(name) {
            self.stated.insert(name.clone());
            self.note_if_denial(name);
            self.compiled.mark_stale(Predicate::named(name));
        }
        Ok(())
    }

    /// Notes that the last stated fact is gone. The relation stays known, but its facts no longer fix its
    /// arity or column names, nor stand in the way of an aggregate in a head.
    pub fn note_no_facts(&mut self, name: &str) {
        if let Some(name) = self.stated.remove(name) {
            self.note_if_denial(&name);
            self.compiled.mark_stale(Predicate::named(name));
        }
    }

    /// Evaluates a fact, checks it against its relation's columns, and notes the relation as stated.
    pub fn fact(&mut self, fact: &Expr, source: &Arc<Source>, parameters: Parameters) -> Result<Fact> {
        let spelt = (!matches!(fact.kind, ExprKind::Call { .. })).then(|| spelt_out(fact));
        let atom = Written::expect(spelt.as_ref().unwrap_or(fact), "a fact", source)?;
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

    /// Forgets a relation and its denial, or a denial alone, unless others depend on it. Gives the rules that
    /// went with it.
    pub fn drop_relation(&mut self, name: &str, place: &Place) -> Result<Vec<Arc<Clause>>> {
        self.known(name, place)?;
        let dropped = &name::both(name)[usize::from(name::is_denied(name))..];
        let users = dropped.iter().flat_map(|name| self.readers_of(name).chain(self.rules_of(name)));
        let is_foreign = |unit: &&Arc<Clause>| {
            let statement = self.clause(&unit.label).filter(|_| !matches!(unit.form, Form::BuiltIn));
            statement
                .is_some_and(|it| unit.head.is_none() || it.relations().any(|head| !dropped.contains(head)))
        };
        if let Some(reader) = users.into_iter().find(is_foreign) {
            let (word, label) = (Title(name), Word(&reader.label));
            let (user, first) = match reader.relation() {
                _ if !matches!(reader.form, Form::Plain) => ("a law".into(), String::new()),
                Some(head) => (format!("`{}`", Title(head)), format!("`drop {}.` or ", Title(head))),
                None => ("a constraint".into(), String::new()),
            };
            return Err(Error::new(Code::InUse, format!("`{word}` cannot be dropped: {user} depends on it"))
                .at(place.clone(), "still in use")
                .at(reader.place.clone(), format!("@{label} reads it"))
                .with_help(format!("first {first}`retract @{label}.`")));
        }
        let labels: Vec<_> =
            dropped.iter().flat_map(|name| self.written_rules(name)).map(|it| it.label.clone()).collect();
        let rules = labels.iter().filter_map(|label| Some(self.take(label)?.1)).collect();
        dropped.iter().for_each(|name| self.note_no_facts(name));
        self.undeclare(name);
        self.forget_if_unused(name);
        Ok(rules)
    }

    /// Makes a relation unknown again if it has no declaration, facts or rules, even if rules read it.
    pub fn forget_if_unused(&mut self, name: &str) {
        let name = name::positive(name);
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
        name::both(name).iter().any(|name| self.has_content(name))
            || self.names.schemas.get(name).is_some_and(|schema| schema.columns.is_some())
    }

    fn set_schema(&mut self, schema: Schema) -> bool {
        let name = schema.name.clone();
        if self.names.schemas.get(&name).is_some_and(|old| **old == schema) {
            return false;
        }
        self.names.schemas.insert(name.clone(), Arc::new(schema));
        for rule in name::both(&name).iter().flat_map(|name| self.rules_of(name)).cloned().collect::<Vec<_>>()
        {
            self.compiled.invalidate(&rule);
        }
        self.meaning_changed(&name);
        true
    }
}
