//! Which tables a knowledge base is stored as, in format 1. A later release may add names and words
//! here, but must never change what one means.

use crate::base::models::Record;
use crate::base::state::{Item, Owner};
use crate::program::{Catalog, Clause, Schema};
use crate::store::Name;
use crate::value::{List, Value};
use arcstr::ArcStr;

pub enum TableName {
    /// What one owner states in one relation.
    Facts { relation: ArcStr, owner: Owner },
    /// Pairs of an owner and an item.
    Holdings,
    /// Pairs of an owner, and a relation with its arity, for each share that has no facts.
    Empty,
    /// One row: a [`StoredRelation`].
    Relation(ArcStr),
    /// One row: the [`StoredRule`] with this label.
    Rule(ArcStr),
}

impl TableName {
    pub fn to_values(&self) -> Name {
        match self {
            TableName::Facts { relation, owner } => vec!["facts".into(), text(relation), owner.to_value()],
            TableName::Holdings => vec!["holdings".into()],
            TableName::Empty => vec!["empty".into()],
            TableName::Relation(name) => vec!["relation".into(), text(name)],
            TableName::Rule(label) => vec!["rule".into(), text(label)],
        }
    }

    pub fn from_values(name: &[Value]) -> Option<TableName> {
        Some(match tagged(name)? {
            ("facts", [Value::Text(relation), owner]) => {
                TableName::Facts { relation: relation.clone(), owner: Owner::from_value(owner)? }
            }
            ("holdings", []) => TableName::Holdings,
            ("empty", []) => TableName::Empty,
            ("relation", [Value::Text(name)]) => TableName::Relation(name.clone()),
            ("rule", [Value::Text(label)]) => TableName::Rule(label.clone()),
            _ => return None,
        })
    }
}

impl Owner {
    /// Dumps write it in the same way.
    pub(in crate::base) fn to_value(&self) -> Value {
        match self {
            Owner::Nobody => "nobody".into(),
            Owner::File(path) => list(["file".into(), text(path)]),
            Owner::Library(name) => list(["library".into(), text(name)]),
            Owner::Named(name) => list(["named".into(), text(name)]),
            Owner::Data { path, relation } => list(["data".into(), text(path), text(relation)]),
        }
    }

    pub(in crate::base) fn from_value(value: &Value) -> Option<Owner> {
        let Value::List(parts) = value else { return (*value == "nobody".into()).then_some(Owner::Nobody) };
        Some(match tagged(parts)? {
            ("file", [Value::Text(path)]) => Owner::File(path.clone()),
            ("library", [Value::Text(name)]) => Owner::Library(name.clone()),
            ("named", [Value::Text(name)]) => Owner::Named(name.clone()),
            ("data", [Value::Text(path), Value::Text(relation)]) => {
                Owner::Data { path: path.clone(), relation: relation.clone() }
            }
            _ => return None,
        })
    }
}

pub fn holding_row(owner: &Owner, item: &Item) -> Vec<Value> {
    let (kind, which) = match item {
        Item::Facts(relation) => ("facts", text(relation)),
        Item::Rule(label) => ("rule", text(label)),
        Item::Declaration(relation) => ("declaration", text(relation)),
        Item::Header(relation) => ("header", text(relation)),
        Item::Source(source) => ("source", source.to_value()),
        Item::Model(_, record) => ("model", record.clone()),
    };
    vec![owner.to_value(), kind.into(), which]
}

pub fn holding(row: &[Value]) -> Option<(Owner, Item)> {
    let (owner, item) = row.split_first()?;
    let item = match tagged(item)? {
        ("facts", [Value::Text(relation)]) => Item::Facts(relation.clone()),
        ("rule", [Value::Text(label)]) => Item::Rule(label.clone()),
        ("declaration", [Value::Text(relation)]) => Item::Declaration(relation.clone()),
        ("header", [Value::Text(relation)]) => Item::Header(relation.clone()),
        ("model", [record]) => Item::Model(Record::name_in(record)?, record.clone()),
        ("source", [source]) => Item::Source(Owner::from_value(source)?),
        _ => return None,
    };
    Some((Owner::from_value(owner)?, item))
}

pub fn empty_share_row(owner: &Owner, relation: &ArcStr, arity: usize) -> Vec<Value> {
    vec![owner.to_value(), Numbered(relation.clone(), arity).to_value()]
}

pub fn empty_share(row: &[Value]) -> Option<(Owner, Numbered)> {
    let [owner, relation] = row else { return None };
    Owner::from_value(owner).zip(Numbered::from_value(relation))
}

pub struct StoredRelation {
    pub arity: usize,
    pub columns: Vec<ArcStr>,
    /// As source.
    pub declaration: Option<ArcStr>,
}

impl StoredRelation {
    pub fn row(schema: &Schema) -> Vec<Value> {
        let declaration = schema.columns.as_ref().map(|_| schema.to_string().as_str().into());
        vec![whole(schema.arity), words(schema.column_names()), declaration.unwrap_or(Value::Null)]
    }

    pub fn from_row(row: &[Value]) -> Option<StoredRelation> {
        let [arity, columns, declaration] = row else { return None };
        Some(StoredRelation {
            arity: count(arity)?,
            columns: as_words(columns)?,
            declaration: as_text(declaration),
        })
    }
}

/// A labelled statement, as it was written.
pub struct StoredRule {
    pub position: usize,
    /// The relation in its head.
    pub defines: Option<ArcStr>,
    pub text: ArcStr,
    /// A file and a line.
    pub place: Numbered,
    /// The functions of the host program that it may call, with their arities.
    pub calls: Vec<Numbered>,
}

impl StoredRule {
    pub fn row(clause: &Clause, position: u64, catalog: &Catalog) -> Vec<Value> {
        let place = &clause.place;
        let called = catalog.functions().filter(|function| place.text().contains(function.name()));
        let mut calls: Vec<_> =
            called.map(|it| Numbered(it.name().into(), *it.arity().start()).to_value()).collect();
        calls.sort_unstable();
        vec![
            whole(position as usize),
            clause.relation().map_or(Value::Null, text),
            place.text().into(),
            Numbered(place.source.name().into(), place.line()).to_value(),
            list(calls),
        ]
    }

    pub fn from_row(row: &[Value]) -> Option<StoredRule> {
        let [position, defines, Value::Text(text), place, Value::List(calls)] = row else { return None };
        Some(StoredRule {
            position: count(position)?,
            defines: as_text(defines),
            text: text.clone(),
            place: Numbered::from_value(place)?,
            calls: calls.iter().map(Numbered::from_value).collect::<Option<_>>()?,
        })
    }
}

/// `[name, 2]`
#[derive(Clone)]
pub struct Numbered(pub ArcStr, pub usize);

impl Numbered {
    pub fn to_value(&self) -> Value {
        list([text(&self.0), whole(self.1)])
    }

    pub fn from_value(value: &Value) -> Option<Numbered> {
        let Value::List(parts) = value else { return None };
        let [Value::Text(name), number] = &parts[..] else { return None };
        Some(Numbered(name.clone(), count(number)?))
    }
}

pub fn words<'a>(words: impl IntoIterator<Item = &'a ArcStr>) -> Value {
    list(words.into_iter().map(text).collect::<Vec<_>>())
}

pub fn as_words(value: &Value) -> Option<Vec<ArcStr>> {
    let Value::List(words) = value else { return None };
    words.iter().map(as_text).collect()
}

fn tagged(values: &[Value]) -> Option<(&str, &[Value])> {
    let (Value::Text(tag), rest) = values.split_first()? else { return None };
    Some((tag, rest))
}

fn text(text: &ArcStr) -> Value {
    Value::Text(text.clone())
}

pub fn as_text(value: &Value) -> Option<ArcStr> {
    if let Value::Text(text) = value { Some(text.clone()) } else { None }
}

pub fn whole(number: usize) -> Value {
    (number as i64).into()
}

pub fn count(value: &Value) -> Option<usize> {
    value.as_i64()?.try_into().ok()
}

/// The lists here are far below the limits.
pub fn list(items: impl Into<Vec<Value>>) -> Value {
    List::new(items.into()).map_or(Value::Null, Value::List)
}
