//! The rows under 64 neighbouring keys, in one allocation.

use super::{Level, Node, View, ones, rank};
use crate::value::Id;
use std::{ops::Range, sync::Arc};

/// A key with more ids than this under it gets a node of its own, so that copying a page stays cheap.
const MOST_INLINE: usize = 32;

/// In a start, the low half counts the inline rows before a key, and the high half the nodes.
const ONE_NODE: u32 = 1 << 16;

#[derive(Clone)]
pub(super) struct Page {
    pub mask: u64,
    /// A start for each key and one for the end, then the inline rows without their keys.
    words: Arc<[Id]>,
    nodes: Option<Arc<Vec<Node>>>,
}

impl Page {
    #[inline]
    pub fn keys(&self) -> usize {
        self.mask.count_ones() as usize
    }

    /// The rows, of `width` more columns, under the key of this rank.
    #[inline(always)]
    pub fn bucket(&self, rank: usize, width: usize) -> View<'_> {
        let [Id(start), Id(end)] = self.words[rank..rank + 2] else { return View::EMPTY };
        if end - start < ONE_NODE {
            let first = self.keys() + 1 + (start % ONE_NODE) as usize * width;
            return View::strided(&self.words[first..], width, (end - start) as usize);
        }
        match &self.nodes {
            Some(nodes) => nodes[(start / ONE_NODE) as usize].view(width),
            None => View::EMPTY,
        }
    }

    #[inline]
    pub fn buckets(&self, width: usize) -> impl Iterator<Item = (u32, View<'_>)> {
        ones(self.mask).enumerate().map(move |(rank, slot)| (slot, self.bucket(rank, width)))
    }

    pub fn len(&self, width: usize) -> usize {
        let nodes = self.nodes.iter().flat_map(|nodes| nodes.iter());
        (self.words.len() - self.keys() - 1) / width + nodes.map(|node| node.view(width).len()).sum::<usize>()
    }

    pub fn is_same(&self, other: &Page) -> bool {
        let nodes = |page: &Page| page.nodes.as_ref().map(Arc::as_ptr);
        Arc::ptr_eq(&self.words, &other.words) && nodes(self) == nodes(other)
    }
}

/// The rows under one key of a page that is being rewritten.
pub(super) enum Bucket<'a> {
    Inline(&'a [Id]),
    Node(Node),
}

/// Builds pages, key by key in order.
pub(super) struct PageWriter {
    width: usize,
    mask: u64,
    starts: Vec<Id>,
    rows: Vec<Id>,
    nodes: Vec<Node>,
    end: u32,
}

impl PageWriter {
    /// `width` does not count the key.
    pub fn new(width: usize) -> Self {
        PageWriter { width, mask: 0, starts: Vec::new(), rows: Vec::new(), nodes: Vec::new(), end: 0 }
    }

    /// `rows` are sorted and distinct.
    #[inline]
    pub fn push_rows(&mut self, slot: u32, rows: &[Id]) {
        self.push_view(slot, View::of_rows(rows, self.width));
    }

    #[inline]
    pub fn push_view(&mut self, slot: u32, view: View) {
        match view {
            _ if view.is_empty() => {}
            View::Flat(flat) if self.fits_inline(flat.len()) => {
                self.open(slot, flat.len() as u32);
                match view.as_slice() {
                    Some(ids) => self.rows.extend_from_slice(ids),
                    None if self.width == 1 => self.rows.extend((0..flat.len()).map(|at| flat.row(at, 1)[0])),
                    None => (0..flat.len())
                        .for_each(|at| self.rows.extend(flat.row(at, self.width).iter().copied())),
                }
            }
            _ => self.push_node(slot, Node::from_view(view, self.width, Level::Inner)),
        }
    }

    /// Like [`push_view`](Self::push_view) for the first rows of `pairs` that share a key. Counts them.
    #[inline]
    pub fn push_pairs(&mut self, slot: u32, pairs: &[[Id; 2]]) -> usize {
        let start = self.rows.len();
        self.rows.extend(pairs.iter().take_while(|pair| pair[0] == pairs[0][0]).map(|pair| pair[1]));
        let count = self.rows.len() - start;
        if self.fits_inline(count) {
            self.open(slot, count as u32);
        } else {
            let node = Node::from_sorted(&self.rows[start..], 1, Level::Inner);
            self.rows.truncate(start);
            self.push_node(slot, node);
        }
        count
    }

    pub fn push_node(&mut self, slot: u32, node: Option<Node>) {
        let Some(node) = node else { return };
        let view = node.view(self.width);
        if self.fits_inline(view.len()) {
            return self.push_rows(slot, &view.packed(self.width));
        }
        self.open(slot, ONE_NODE);
        self.nodes.push(node);
    }

    /// Writes `page` again, but for the changed slots, which `rewrite` is given to push afresh.
    pub fn rewrite<C>(
        &mut self,
        page: &mut Page,
        changes: impl Iterator<Item = (u32, C)>,
        mut rewrite: impl FnMut(&mut Self, u32, Bucket, C),
    ) -> Option<Page> {
        let mut nodes = page.nodes.take().map(Arc::unwrap_or_clone).unwrap_or_default().into_iter();
        self.nodes.reserve(nodes.len());
        let (mut copied, mut changed) = (0, 0);
        for (slot, change) in changes {
            let at = rank(page.mask, slot);
            self.copy(page, copied..at, &mut nodes);
            copied = at + usize::from(super::has(page.mask, slot));
            changed |= 1 << slot;
            let (start, end) = (page.words[at].0, page.words[copied].0);
            let node = if end - start >= ONE_NODE { nodes.next() } else { None };
            let bucket =
                node.map_or_else(|| Bucket::Inline(self.inline_rows(page, start, end)), Bucket::Node);
            rewrite(self, slot, bucket, change);
        }
        self.copy(page, copied..page.keys(), &mut nodes);
        self.mask |= page.mask & !changed;
        self.finish()
    }

    /// `None` if nothing was pushed. Either way it is ready for the next page.
    pub fn finish(&mut self) -> Option<Page> {
        let mask = Some(std::mem::take(&mut self.mask)).filter(|&mask| mask != 0)?;
        self.starts.push(Id(std::mem::take(&mut self.end)));
        self.starts.append(&mut self.rows);
        let words = self.starts.as_slice().into();
        self.starts.clear();
        let nodes = (!self.nodes.is_empty()).then(|| Arc::new(std::mem::take(&mut self.nodes)));
        Some(Page { mask, words, nodes })
    }

    #[inline]
    fn fits_inline(&self, rows: usize) -> bool {
        rows == 1 || rows * self.width <= MOST_INLINE
    }

    #[inline]
    fn open(&mut self, slot: u32, size: u32) {
        self.mask |= 1 << slot;
        self.starts.push(Id(self.end));
        self.end += size;
    }

    fn inline_rows<'a>(&self, page: &'a Page, start: u32, end: u32) -> &'a [Id] {
        let offset = |start: u32| page.keys() + 1 + (start % ONE_NODE) as usize * self.width;
        &page.words[offset(start)..offset(end)]
    }

    fn copy(&mut self, page: &Page, ranks: Range<usize>, nodes: &mut impl Iterator<Item = Node>) {
        if ranks.is_empty() {
            return;
        }
        let (start, end) = (page.words[ranks.start].0, page.words[ranks.end].0);
        let shift = self.end.wrapping_sub(start);
        self.starts.extend(page.words[ranks].iter().map(|start| Id(start.0.wrapping_add(shift))));
        self.rows.extend_from_slice(self.inline_rows(page, start, end));
        self.nodes.extend(nodes.take(((end - start) / ONE_NODE) as usize));
        self.end += end - start;
    }
}
