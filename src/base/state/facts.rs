//! Keeps each relation's stated facts equal to the union of its owners' shares.

use super::{Item, Owner, State};
use crate::engine::Relation;
use crate::error::{Place, Result};
use crate::job::Job;
use crate::program::plain::Predicate;
use arcstr::ArcStr;

impl State {
    /// Gives how many were new. The caller has [checked their types](Self::check_types).
    pub fn add_facts(
        &mut self,
        owner: &Owner,
        name: &ArcStr,
        rows: Relation,
        place: &Place,
        job: &Job,
    ) -> Result<usize> {
        let old_share = self.ledger.share(name, owner).filter(|share| !share.is_empty()).cloned();
        if rows.is_empty() {
            self.catalog.note_known(name, rows.arity(), place)?;
            if self.ledger.share(name, owner).is_none() {
                self.ledger.set_share(name, owner, rows);
            }
            self.settle(name);
            return Ok(0);
        }
        self.catalog.note_stated(name, rows.arity(), place)?;
        let with_rows = |old: Option<&Relation>| match old.cloned() {
            Some(mut all) => all.insert_all(&rows, job).map(|()| all),
            None => Ok(rows.clone()),
        };
        let share = with_rows(old_share.as_ref())?;
        if old_share.as_ref().is_some_and(|old| old.len() == share.len()) {
            return Ok(0);
        }
        let old = self.stated(name);
        let before = old.map_or(0, Relation::len);
        let is_sole_owner = old_share.map_or(0, |old| old.len()) == before;
        let all = if is_sole_owner { share.clone() } else { with_rows(old)? };
        let added = all.len() - before;
        self.ledger.set_share(name, owner, share);
        if added > 0 {
            self.set_stated(name, all);
        }
        Ok(added)
    }

    /// Makes a relation known that has neither facts nor an arity.
    pub fn add_no_facts(&mut self, owner: &Owner, name: &ArcStr) {
        self.ledger.hold(owner, &Item::Facts(name.clone()));
        self.catalog.note_shapeless(name);
    }

    /// Takes stated facts from every owner.
    pub fn remove_facts(&mut self, name: &ArcStr, rows: &Relation, job: &Job) -> Result<()> {
        let Some(old) = self.stated(name).filter(|_| !rows.is_empty()).cloned() else { return Ok(()) };
        let without_rows = |old: &Relation| {
            let mut rest = old.clone();
            rest.remove_all(rows, job).map(|()| rest)
        };
        let all = without_rows(&old)?;
        for (owner, share) in self.ledger.clone().shares_of(name) {
            if share.len() == old.len() {
                self.ledger.set_share(name, owner, all.clone());
            } else if overlap(share, rows) {
                self.ledger.set_share(name, owner, without_rows(share)?);
            }
        }
        self.set_stated(name, all);
        Ok(())
    }

    /// Takes away what only `owner` states.
    pub(super) fn release_facts(&mut self, owner: &Owner, name: &ArcStr, job: &Job) -> Result<()> {
        let share = self.ledger.share(name, owner).cloned();
        self.ledger.release(owner, &Item::Facts(name.clone()));
        let Some((mut gone, mut all)) =
            share.filter(|share| !share.is_empty()).zip(self.stated(name).cloned())
        else {
            self.settle(name);
            return Ok(());
        };
        let others = self.ledger.shares_of(name).map(|(_, share)| share).filter(|share| !share.is_empty());
        match others.collect::<Vec<_>>().as_slice() {
            [] => all = Relation::empty(all.arity()),
            &[only] => all = only.clone(),
            others => {
                for other in others {
                    if overlap(other, &gone) {
                        gone = gone.minus(other, job)?;
                    }
                }
                all.remove_all(&gone, job)?;
            }
        }
        self.set_stated(name, all);
        Ok(())
    }

    /// Fails, without a place, if a typed column refuses one of the values.
    pub fn check_types(&self, name: &str, facts: &Relation, job: &Job) -> Result<()> {
        let Some(schema) = self.catalog.schema(name).filter(|schema| schema.arity == facts.arity()) else {
            return Ok(());
        };
        for (column, accepts) in schema.types() {
            job.check()?;
            let (mut rows, mut misfit) = (facts.rows(), None);
            while let Some(row) = rows.next_row() {
                let value = self.dictionary().value(row[column]);
                // The least one, so that the message does not depend on ids.
                if !accepts.accepts(&value) && misfit.as_ref().is_none_or(|least| value < *least) {
                    misfit = Some(value);
                }
            }
            misfit.map_or(Ok(()), |value| schema.check(column, &value))?;
        }
        Ok(())
    }

    fn set_stated(&mut self, name: &ArcStr, all: Relation) {
        if all.is_empty() {
            self.database.remove_stated(&Predicate::named(name));
            self.catalog.note_no_facts(name);
            self.settle(name);
        } else {
            self.database.set_stated(Predicate::named(name), all);
        }
    }
}

fn overlap(a: &Relation, b: &Relation) -> bool {
    let (smaller, larger) = if a.len() < b.len() { (a, b) } else { (b, a) };
    let mut rows = smaller.rows();
    std::iter::from_fn(|| rows.next_row().map(|row| larger.contains(row))).any(|is_shared| is_shared)
}
