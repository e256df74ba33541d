//! A store's tables, sorted out but not yet understood: nothing is parsed or checked.

use super::changes::Entries;
use super::layout::{self, Numbered, StoredRelation, StoredRule, TableName};
use crate::base::state::Ledger;
use crate::engine::Relation;
use crate::error::Result;
use crate::store::{Name, unknown};
use crate::value::{Dictionary, Value};
use arcstr::ArcStr;
use std::collections::BTreeMap;

#[derive(Default)]
pub struct Image {
    pub relations: BTreeMap<ArcStr, StoredRelation>,
    /// With their labels, in their order.
    pub rules: Vec<(ArcStr, StoredRule)>,
    pub ledger: Ledger,
    pub entries: Entries,
}

impl Image {
    pub fn of(tables: impl IntoIterator<Item = (Name, Relation)>, dictionary: &Dictionary) -> Result<Image> {
        let mut image = Image::default();
        for (name, rows) in tables {
            image.add(name, rows, dictionary).ok_or_else(|| unknown("statement"))?;
        }
        image.rules.sort_by_key(|(_, rule)| rule.position);
        Ok(image)
    }

    fn add(&mut self, name: Name, table: Relation, dictionary: &Dictionary) -> Option<()> {
        let mut rows = table.rows();
        let mut next_row = || -> Option<Vec<Value>> {
            Some(rows.next_row()?.iter().map(|&id| dictionary.value(id).into_owned()).collect())
        };
        match TableName::from_values(&name)? {
            TableName::Facts { relation, owner } => self.ledger.set_share(&relation, &owner, table),
            TableName::Holdings => {
                while let Some(row) = next_row() {
                    let (owner, item) = layout::holding(&row)?;
                    self.ledger.hold(&owner, &item);
                }
            }
            TableName::Empty => {
                while let Some(row) = next_row() {
                    let (owner, Numbered(relation, arity)) = layout::empty_share(&row)?;
                    self.ledger.set_share(&relation, &owner, Relation::empty(arity));
                }
            }
            TableName::Relation(relation) => {
                self.relations.insert(relation, StoredRelation::from_row(&next_row()?)?);
                self.entries.insert(name, table);
            }
            TableName::Rule(label) => {
                self.rules.push((label, StoredRule::from_row(&next_row()?)?));
                self.entries.insert(name, table);
            }
        }
        Some(())
    }
}
