//! Where each key of a recursion is a search of its own, a deep change is best met by searching again.

use super::Derived;
use super::keys;
use super::update::Update;
use crate::engine::trie::Edit;
use crate::error::Result;

impl Update<'_> {
    /// `None` if the keys that are touched hold most of the facts.
    pub fn search_again(mut self) -> Result<Option<Derived>> {
        let (rules, job) = (self.new.rules, self.new.context.job);
        let columns = rules.layouts[0].key_columns.unwrap_or_default();
        let Some(touched) = self.touched()? else { return self.finish().map(Some) };
        let (keys, current) = (keys::of(&touched, columns, job)?, self.new.relation(0).trie().clone());
        let mut held = 0;
        keys.trie().view().for_each_row(columns, &[], |key| {
            held += current.view().descend(key).map_or(0, |rows| rows.len())
        });
        if held > current.len() / 4 {
            return Ok(None);
        }
        let mut start = rules.no_rows(0);
        for join in &self.compiled.upkeep().starts_of_keys {
            start.apply(Edit::Insert, &self.new.run(join, Some(&keys), None)?, job)?;
        }
        let (old, new) = (keys::extending(&touched, columns, &current, job)?, self.new.search_from(&start)?);
        self.new.edit(0, Edit::Remove, &rules.facts(0, old.minus(&new, job)?))?;
        self.new.edit(0, Edit::Insert, &rules.facts(0, new.minus(&old, job)?))?;
        self.new.settle_faults()?;
        self.finish().map(Some)
    }
}
