//! A directory from a first id to the rows under it: shelves of 64 pages of 64 keys.

use super::page::Page;
use super::{Level, View, has, ones, rank};
use crate::value::Id;
use std::ops::ControlFlow::{self, Continue};
use std::sync::Arc;

#[derive(Clone)]
pub struct Branch {
    /// The number of `shelves[0]`.
    pub(super) first: u32,
    pub(super) shelves: Vec<Shelf>,
    /// How many columns follow the key.
    pub(super) rest: usize,
    pub(super) len: usize,
}

#[derive(Clone, Default)]
pub(super) struct Shelf {
    pub mask: u64,
    pub pages: Option<Arc<[Page]>>,
}

/// A page with its number: the ids of its keys, less their last six bits.
pub(super) type NumberedPage = (u32, Page);

#[inline]
pub(super) fn page_of(key: Id) -> u32 {
    key.0 >> 6
}

#[inline]
pub(super) fn slot_of(key: Id) -> u32 {
    key.0 & 63
}

impl Branch {
    /// Whether there are enough rows to pay for the shelves that they span.
    pub(super) fn suits(rows: usize, first: Id, last: Id, level: Level) -> bool {
        let fewest = match level {
            Level::Root => 32,
            Level::Inner => 1024,
        };
        rows > fewest && rows > (last.0 - first.0) as usize >> 13
    }

    /// `pages` are in order.
    pub(super) fn from_pages(pages: Vec<NumberedPage>, width: usize) -> Option<Branch> {
        let (first, last) = (pages.first()?.0 >> 6, pages.last()?.0 >> 6);
        let len = pages.iter().map(|(_, page)| page.len(width - 1)).sum();
        let mut shelves = vec![Shelf::default(); (last - first + 1) as usize];
        for (number, _) in &pages {
            shelves[((number >> 6) - first) as usize].mask |= 1 << (number & 63);
        }
        let mut pages = pages.into_iter().map(|(_, page)| page);
        for shelf in shelves.iter_mut().filter(|shelf| shelf.mask != 0) {
            shelf.pages = Some(pages.by_ref().take(shelf.mask.count_ones() as usize).collect());
        }
        Some(Branch { first, shelves, rest: width - 1, len })
    }

    #[inline]
    pub(super) fn shelf(&self, number: u32) -> Option<&Shelf> {
        self.shelves.get(number.wrapping_sub(self.first) as usize)
    }

    pub(super) fn numbered_shelves(&self) -> impl Iterator<Item = (u32, &Shelf)> {
        (self.first..).zip(&self.shelves).filter(|(_, shelf)| shelf.mask != 0)
    }

    #[inline(always)]
    pub(super) fn has_key(&self, key: Id) -> bool {
        let page = self.shelf(key.0 >> 12).and_then(|shelf| shelf.page(page_of(key) & 63));
        page.is_some_and(|page| has(page.mask, slot_of(key)))
    }

    #[inline(always)]
    pub(super) fn child(&self, key: Id) -> Option<View<'_>> {
        let page = self.shelf(key.0 >> 12)?.page(page_of(key) & 63)?;
        if !has(page.mask, slot_of(key)) {
            return None;
        }
        Some(page.bucket(rank(page.mask, slot_of(key)), self.rest))
    }

    #[inline]
    pub(super) fn each_from<'a, B>(
        &'a self,
        start: Id,
        mut visit: impl FnMut(Id, View<'a>) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let skipped = (start.0 >> 12).saturating_sub(self.first) as usize;
        for (shelf_number, shelf) in (self.first..).zip(&self.shelves).skip(skipped) {
            for (slot, page) in shelf.pages() {
                let number = shelf_number << 6 | slot;
                if number < page_of(start) {
                    continue;
                }
                let mask =
                    if number == page_of(start) { page.mask & u64::MAX << slot_of(start) } else { page.mask };
                let before = page.keys() - mask.count_ones() as usize;
                for (rank, slot) in (before..).zip(ones(mask)) {
                    visit(Id(number << 6 | slot), page.bucket(rank, self.rest))?;
                }
            }
        }
        Continue(())
    }

    /// Appends the rows at these ascending positions, less `skipped`, each with `prefix` before it.
    pub(super) fn append_at(
        &self,
        mut positions: &[usize],
        mut skipped: usize,
        prefix: &[Id],
        out: &mut Vec<Id>,
    ) {
        for (shelf_number, shelf) in self.numbered_shelves() {
            for (page_slot, page) in shelf.pages() {
                let len = page.len(self.rest);
                if positions.first().is_none_or(|&next| next >= skipped + len) {
                    skipped += len;
                    continue;
                }
                for (slot, bucket) in page.buckets(self.rest) {
                    let inside = positions.iter().take_while(|&&at| at < skipped + bucket.len()).count();
                    if inside > 0 {
                        let longer = [prefix, &[Id(shelf_number << 12 | page_slot << 6 | slot)]].concat();
                        bucket.append_at(self.rest, &positions[..inside], skipped, &longer, out);
                    }
                    positions = &positions[inside..];
                    skipped += bucket.len();
                }
            }
        }
    }
}

impl View<'_> {
    /// Appends the rows at these ascending positions, less `skipped`, each with `prefix` before it.
    pub fn append_at(
        self,
        width: usize,
        positions: &[usize],
        skipped: usize,
        prefix: &[Id],
        out: &mut Vec<Id>,
    ) {
        match self {
            View::Branch(branch) => branch.append_at(positions, skipped, prefix, out),
            View::Flat(flat) => {
                positions
                    .iter()
                    .for_each(|at| out.extend(prefix.iter().chain(flat.row(at - skipped, width))));
            }
            View::Bits(bits) => {
                let (mut ids, mut passed) = (bits.iter_from(Id(0)), skipped);
                for &at in positions {
                    out.extend(prefix.iter().copied().chain(ids.nth(at - passed)));
                    passed = at + 1;
                }
            }
        }
    }
}

impl Shelf {
    #[inline(always)]
    pub fn page(&self, slot: u32) -> Option<&Page> {
        if !has(self.mask, slot) {
            return None;
        }
        self.pages.as_ref()?.get(rank(self.mask, slot))
    }

    #[inline]
    pub fn pages(&self) -> impl Iterator<Item = (u32, &Page)> {
        ones(self.mask).zip(self.pages.as_deref().unwrap_or_default())
    }

    pub fn is_same(&self, other: &Shelf) -> bool {
        self.pages.as_ref().map(Arc::as_ptr) == other.pages.as_ref().map(Arc::as_ptr)
    }
}
