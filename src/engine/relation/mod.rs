//! A set of facts, with indexes that are built as they are needed.

mod census;
mod rows;
mod sorted;
mod statistics;

pub use rows::Rows;

use super::trie::{Edit, Trie};
use crate::error::Result;
use crate::job::Job;
use crate::value::Id;
use smallvec::SmallVec;
use std::sync::{Arc, OnceLock};

/// An index of fewer rows than this is built again sooner than waited for.
const LARGE: usize = 1 << 14;

/// The columns of a relation, in the order that an index holds them.
pub(super) type Order = SmallVec<[u32; 4]>;

/// A set of rows. Clones share their contents until one of them changes.
///
/// A relation without columns is stored as one with a single column, of null.
#[derive(Clone)]
pub struct Relation(Arc<Contents>);

#[derive(Clone)]
struct Contents {
    arity: usize,
    first: Index,
    statistics: OnceLock<Arc<statistics::Statistics>>,
    census: census::Cache,
}

/// One of a list that readers can add to, and walk without a lock.
#[derive(Clone)]
pub(super) struct Index {
    pub order: Order,
    pub trie: Trie,
    next: OnceLock<Box<Index>>,
}

/// How one version of a relation differs from another.
#[derive(Clone)]
pub struct Changes {
    pub added: Relation,
    pub removed: Relation,
}

pub(super) fn natural_order(arity: usize) -> Order {
    (0..arity.max(1) as u32).collect()
}

impl Relation {
    pub fn empty(arity: usize) -> Relation {
        Relation::in_natural_order(arity, Trie::empty(arity.max(1)))
    }

    /// Each chunk holds whole rows, in any order, perhaps with repeats. A row of no columns is one null.
    pub fn from_rows(arity: usize, chunks: Vec<Vec<Id>>, job: &Job) -> Result<Relation> {
        Ok(Relation::in_natural_order(arity, Trie::from_rows(arity.max(1), chunks, job)?))
    }

    /// `trie` has the columns in their written order.
    pub(super) fn in_natural_order(arity: usize, trie: Trie) -> Relation {
        Relation::from_trie(arity, natural_order(arity), trie)
    }

    pub(super) fn from_trie(arity: usize, order: Order, trie: Trie) -> Relation {
        let first = Index { order, trie, next: OnceLock::new() };
        Relation(Arc::new(Contents { arity, first, statistics: OnceLock::new(), census: Default::default() }))
    }

    pub fn arity(&self) -> usize {
        self.0.arity
    }

    pub fn len(&self) -> usize {
        self.0.first.trie.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.first.trie.is_empty()
    }

    pub fn contains(&self, row: &[Id]) -> bool {
        let Index { order, trie, .. } = &self.0.first;
        let cell = |column: u32| row.get(column as usize).copied().unwrap_or(Id::NULL);
        order.iter().try_fold(trie.view(), |view, &column| view.child(cell(column))).is_some()
    }

    /// Whether one is an unchanged clone of the other.
    pub fn is_same(&self, other: &Relation) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// The same for two exactly if one is an unchanged clone of the other.
    pub(super) fn address(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    /// The rows, in no useful order.
    pub fn rows(&self) -> Rows {
        Rows::new(self.clone())
    }

    /// After a failure the relation must be dropped.
    pub fn insert_all(&mut self, rows: &Relation, job: &Job) -> Result<()> {
        self.edit(Edit::Insert, rows, job)
    }

    /// After a failure the relation must be dropped.
    pub fn remove_all(&mut self, rows: &Relation, job: &Job) -> Result<()> {
        self.edit(Edit::Remove, rows, job)
    }

    /// The rows that `other` lacks.
    pub fn minus(&self, other: &Relation, job: &Job) -> Result<Relation> {
        if self.is_empty() || other.is_empty() {
            return Ok(self.clone());
        }
        let common = self.indexes().find(|index| other.existing_index(&index.order).is_some());
        let smaller_yields = || if self.len() < other.len() { other.order() } else { self.order() };
        let order = common.map_or_else(smaller_yields, |index| &index.order);
        let rest = self.index(order, job)?.minus(other.index(order, job)?, job)?;
        Ok(Relation::from_trie(self.arity(), order.clone(), rest))
    }

    /// If one was made from the other, this costs no more than making it did.
    pub fn changes_since(&self, older: &Relation, job: &Job) -> Result<Changes> {
        Ok(Changes { added: self.minus(older, job)?, removed: older.minus(self, job)? })
    }

    /// The order of its first index.
    pub(super) fn order(&self) -> &Order {
        &self.0.first.order
    }

    /// The rows, in the order of its first index.
    pub(super) fn trie(&self) -> &Trie {
        &self.0.first.trie
    }

    pub(super) fn indexes(&self) -> impl Iterator<Item = &Index> {
        std::iter::successors(Some(&self.0.first), |index| index.next.get().map(|next| &**next))
    }

    #[inline]
    pub(super) fn existing_index(&self, order: &[u32]) -> Option<&Trie> {
        self.indexes().find(|index| index.order.iter().eq(order)).map(|index| &index.trie)
    }

    /// The rows with their columns in this order. A new index is kept, and follows all changes.
    pub(super) fn index(&self, order: &[u32], job: &Job) -> Result<&Trie> {
        if let Some(trie) = self.existing_index(order) {
            return Ok(trie);
        }
        let _turn = if self.len() < LARGE { None } else { job.take_turn((self.address(), order))? };
        if let Some(trie) = self.existing_index(order) {
            return Ok(trie);
        }
        let places: Vec<usize> = order.iter().map(|&column| place_of(self.order(), column)).collect();
        Ok(self.keep_index(order, self.trie().reordered(&places, job)?))
    }

    /// Gives each of two versions the indexes that only the other has, so that neither is built again.
    pub(super) fn share_indexes(&self, older: &Relation, changes: &Changes, job: &Job) -> Result<()> {
        let Changes { added, removed } = changes;
        for (from, to, gained, lost) in [(older, self, added, removed), (self, older, removed, added)] {
            for Index { order, trie, .. } in
                from.indexes().filter(|it| to.existing_index(&it.order).is_none())
            {
                let mut trie = trie.clone();
                trie.apply(Edit::Remove, lost.index(order, job)?, job)?;
                trie.apply(Edit::Insert, gained.index(order, job)?, job)?;
                to.keep_index(order, trie);
            }
        }
        Ok(())
    }

    fn keep_index(&self, order: &[u32], trie: Trie) -> &Trie {
        let mut link = &self.0.first;
        while link.order.as_slice() != order {
            let new = || Box::new(Index { order: order.into(), trie: trie.clone(), next: OnceLock::new() });
            link = link.next.get_or_init(new);
        }
        &link.trie
    }

    pub(super) fn edit(&mut self, edit: Edit, rows: &Relation, job: &Job) -> Result<()> {
        if rows.is_empty() || (self.is_empty() && edit == Edit::Remove) {
            return Ok(());
        }
        if self.is_empty() && self.indexes().count() == 1 && self.order() == rows.order() {
            *self = rows.clone();
            return Ok(());
        }
        let contents = Arc::make_mut(&mut self.0);
        let mut link = Some(&mut contents.first);
        while let Some(index) = link {
            index.trie.apply(edit, rows.index(&index.order, job)?, job)?;
            link = index.next.get_mut().map(|next| &mut **next);
        }
        if contents.statistics.get().is_some_and(|known| !known.still_hold(contents.first.trie.len())) {
            contents.statistics.take();
        }
        Ok(())
    }
}

/// Where `order` puts a column.
pub(super) fn place_of(order: &[u32], column: u32) -> usize {
    order.iter().position(|&other| other == column).unwrap_or_default()
}

impl std::fmt::Debug for Relation {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} rows of {} columns", self.len(), self.arity())
    }
}
