//! The step from one state to another, as rows to remove and add.

use super::layout::{self, StoredRelation, StoredRule, TableName};
use crate::base::state::{Ledger, Share, State};
use crate::engine::Relation;
use crate::error::Result;
use crate::job::Job;
use crate::program::Catalog;
use crate::store::{Change, Name, Table};
use crate::value::{Dictionary, Value};
use imbl::{OrdMap, ordmap, ordset};

/// The tables of relations and rules as the store has them, which another release may have worded otherwise.
pub type Entries = OrdMap<Name, Relation>;

/// Brings `entries` up to date too.
pub fn between(old: &State, new: &State, entries: &mut Entries, job: &Job) -> Result<Change> {
    let mut diff = Diff::new(new, job);
    diff.catalogs(&old.catalog, &new.catalog, entries)?;
    diff.ledgers(&old.ledger, &new.ledger)?;
    Ok(diff.change)
}

pub fn everything(state: &State, entries: &Entries, job: &Job) -> Result<Vec<Table>> {
    let mut diff = Diff::new(state, job);
    diff.change
        .added
        .extend(entries.iter().map(|(name, rows)| Table { name: name.clone(), rows: rows.clone() }));
    diff.ledgers(&Ledger::default(), &state.ledger)?;
    Ok(diff.change.added)
}

/// The entries that a new store would get.
pub fn entries(state: &State, job: &Job) -> Result<Entries> {
    let mut entries = Entries::new();
    Diff::new(state, job).catalogs(&Catalog::default(), &state.catalog, &mut entries)?;
    Ok(entries)
}

struct Diff<'a> {
    change: Change,
    dictionary: &'a Dictionary,
    job: &'a Job<'a>,
}

impl<'a> Diff<'a> {
    fn new(state: &'a State, job: &'a Job) -> Self {
        Diff { change: Change::default(), dictionary: state.dictionary(), job }
    }

    fn catalogs(&mut self, old: &Catalog, new: &Catalog, entries: &mut Entries) -> Result<()> {
        let relations = new.changed_relations(old).into_iter().map(|name| {
            let row = new.schema(&name).map(|schema| StoredRelation::row(schema));
            (TableName::Relation(name), row)
        });
        let rules = new.changed_labels(old).into_iter().map(|label| {
            let clause = new.clause(&label).zip(new.position(&label));
            let row = clause.map(|(clause, position)| StoredRule::row(clause, position, new));
            (TableName::Rule(label), row)
        });
        for (table, row) in relations.chain(rules) {
            self.job.check()?;
            let now = self.relation(row.into_iter().collect())?;
            let before = match &now {
                Some(rows) => entries.insert(table.to_values(), rows.clone()),
                None => entries.remove(&table.to_values()),
            };
            self.table(table, before.as_ref(), now.as_ref())?;
        }
        Ok(())
    }

    fn ledgers(&mut self, old: &Ledger, new: &Ledger) -> Result<()> {
        let (mut released, mut taken) = (Vec::new(), Vec::new());
        for difference in old.holdings().diff(new.holdings()) {
            match difference {
                ordset::DiffItem::Remove((owner, item)) => released.push(layout::holding_row(owner, item)),
                ordset::DiffItem::Add((owner, item)) => taken.push(layout::holding_row(owner, item)),
            }
        }
        let (released, taken) = (self.relation(released)?, self.relation(taken)?);
        self.push(TableName::Holdings, released, taken);

        let mut empty_shares = [Vec::new(), Vec::new()];
        for difference in old.shares().diff(new.shares()) {
            let ((relation, owner), before, now) = match difference {
                ordmap::DiffItem::Remove(key, Share(before)) => (key, Some(before), None),
                ordmap::DiffItem::Add(key, Share(now)) => (key, None, Some(now)),
                ordmap::DiffItem::Update { old: (key, Share(before)), new: (_, Share(now)) } => {
                    (key, Some(before), Some(now))
                }
            };
            self.table(TableName::Facts { relation: relation.clone(), owner: owner.clone() }, before, now)?;
            for (rows, share) in empty_shares.iter_mut().zip([before, now]) {
                let empty = share.filter(|share| share.is_empty());
                rows.extend(empty.map(|share| layout::empty_share_row(owner, relation, share.arity())));
            }
        }
        let [before, now] = empty_shares.map(|rows| self.relation(rows));
        self.push(TableName::Empty, before?, now?);
        Ok(())
    }

    fn table(&mut self, table: TableName, before: Option<&Relation>, now: Option<&Relation>) -> Result<()> {
        match (before, now) {
            (Some(before), Some(now)) if before.arity() == now.arity() && !before.is_empty() => {
                let changes = now.changes_since(before, self.job)?;
                self.push(table, Some(changes.removed), Some(changes.added));
            }
            _ => self.push(table, before.cloned(), now.cloned()),
        }
        Ok(())
    }

    fn push(&mut self, table: TableName, removed: Option<Relation>, added: Option<Relation>) {
        for (side, rows) in [(&mut self.change.removed, removed), (&mut self.change.added, added)] {
            side.extend(
                rows.filter(|rows| !rows.is_empty()).map(|rows| Table { name: table.to_values(), rows }),
            );
        }
    }

    fn relation(&self, rows: Vec<Vec<Value>>) -> Result<Option<Relation>> {
        let ids = || rows.iter().flatten().map(|value| self.dictionary.intern(value)).collect();
        rows.first().map(|row| Relation::from_rows(row.len(), vec![ids()], self.job)).transpose()
    }
}
