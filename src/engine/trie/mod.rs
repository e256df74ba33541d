//! A persistent, sorted set of rows of ids.
//!
//! A few rows are one flat array. More of them burst into a [`Branch`], which finds the rows under a first
//! id without searching, and a dense set of single ids is a bitmap. Clones share everything, and a change
//! copies only the pages that it touches.

mod bits;
mod branch;
mod build;
mod difference;
mod flat;
mod page;
mod pool;
mod reorder;
mod sieve;
mod sort;
#[cfg(test)]
mod tests;
mod update;
mod view;
mod writer;

pub use bits::Bits;
pub use build::Collector;
pub use pool::Pool;
pub use sieve::Sieve;
pub use sort::sort_rows;
pub use update::Edit;
pub use view::View;
pub use writer::Writer;

use crate::error::Result;
use crate::job::Job;
use crate::value::Id;
use branch::Branch;
use std::sync::Arc;

/// Below this many rows, sharing work between threads costs more than it saves.
const WORTH_SHARING: usize = 1 << 14;

#[derive(Clone)]
pub struct Trie {
    width: usize,
    root: Option<Node>,
}

/// Rows of one width, of which there is at least one.
#[derive(Clone)]
enum Node {
    Flat(Arc<[Id]>),
    Bits(Arc<Bits>),
    Branch(Arc<Branch>),
}

/// Where a node stands. A root is searched most, so it bursts soonest.
#[derive(Clone, Copy)]
enum Level {
    Root,
    Inner,
}

impl Trie {
    pub fn empty(width: usize) -> Trie {
        Trie { width, root: None }
    }

    pub fn width(&self) -> usize {
        self.width
    }

    #[inline]
    pub fn view(&self) -> View<'_> {
        self.root.as_ref().map_or(View::EMPTY, |root| root.view(self.width))
    }

    pub fn len(&self) -> usize {
        self.view().len()
    }

    pub fn is_empty(&self) -> bool {
        self.root.is_none()
    }

    /// Adds or removes the rows of `change`. After a failure the trie must be dropped.
    pub fn apply(&mut self, edit: Edit, change: &Trie, job: &Job) -> Result<()> {
        if edit == Edit::Insert && self.len() < change.len() {
            let smaller = std::mem::replace(self, change.clone());
            return self.apply(edit, &smaller, job);
        }
        match (&mut self.root, change.view()) {
            (_, change) if change.is_empty() => {}
            (Some(Node::Branch(target)), View::Branch(change)) if change.len >= WORTH_SHARING => {
                let target = Arc::make_mut(target);
                target.apply_in_parallel(edit, change, job)?;
                if target.len == 0 {
                    self.root = None;
                }
            }
            (root, change) => *root = update::apply(root.take(), edit, change, self.width, Level::Root),
        }
        Ok(())
    }

    /// The rows that `other` lacks. What the two share is skipped unread.
    pub fn minus(&self, other: &Trie, job: &Job) -> Result<Trie> {
        let root = match (self.view(), other.view()) {
            (_, other) if other.is_empty() => self.root.clone(),
            (View::Branch(kept), View::Branch(other)) => difference::of_large_branches(kept, other, job)?,
            (kept, other) => difference::of_views(kept, other, self.width, Level::Root),
        };
        Ok(Trie { width: self.width, root })
    }
}

impl Node {
    /// Picks the form that suits `rows`, which are sorted and distinct.
    fn from_sorted(rows: &[Id], width: usize, level: Level) -> Option<Node> {
        let (first, last) = (*rows.first()?, rows[rows.len() - width]);
        let count = rows.len() / width;
        if width == 1 && Bits::suits(count, first, last) {
            Some(Node::Bits(Arc::new(Bits::from_sorted(rows))))
        } else if width > 1 && Branch::suits(count, first, last, level) {
            Branch::from_pages(writer::pages_of(rows, width), width).map(Node::from)
        } else {
            Some(Node::Flat(rows.into()))
        }
    }

    fn from_view(view: View, width: usize, level: Level) -> Option<Node> {
        match view {
            View::Flat(rows) => Node::from_sorted(&rows.packed(width), width, level),
            View::Bits(bits) => Some(Node::Bits(Arc::new(bits.clone()))),
            View::Branch(branch) => Some(branch.clone().into()),
        }
    }

    #[inline(always)]
    fn view(&self, width: usize) -> View<'_> {
        match self {
            Node::Flat(rows) => View::of_rows(rows, width),
            Node::Bits(bits) => View::Bits(bits),
            Node::Branch(branch) => View::Branch(branch),
        }
    }
}

impl From<Branch> for Node {
    fn from(branch: Branch) -> Node {
        Node::Branch(Arc::new(branch))
    }
}

/// The positions of the set bits, lowest first.
#[inline]
fn ones(mut mask: u64) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let lowest = (mask != 0).then(|| mask.trailing_zeros())?;
        mask &= mask - 1;
        Some(lowest)
    })
}

/// How many of the bits below `slot` are set.
#[inline]
fn rank(mask: u64, slot: u32) -> usize {
    (mask & ((1 << slot) - 1)).count_ones() as usize
}

#[inline]
fn has(mask: u64, slot: u32) -> bool {
    mask >> slot & 1 != 0
}

/// Moves the ids to keep to the front, and counts them. It has no branch on the test, which is unpredictable.
#[inline(always)]
fn retain(ids: &mut [Id], mut keep: impl FnMut(Id) -> bool) -> usize {
    let mut kept = 0;
    for at in 0..ids.len() {
        let id = ids[at];
        ids[kept] = id;
        kept += usize::from(keep(id));
    }
    kept
}
