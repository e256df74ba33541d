//! Builds a trie from rows that arrive in order.

use super::branch::{Branch, NumberedPage, page_of, slot_of};
use super::page::PageWriter;
use super::{Level, Node, Trie, View};
use crate::value::Id;

/// Up to this many rows are kept flat, as they may well stay so.
const MOST_FLAT: usize = 256;

pub struct Writer {
    width: usize,
    flat: Vec<Id>,
    paged: Option<Paged>,
}

/// Pages in the making.
pub(super) struct Paged {
    done: Vec<NumberedPage>,
    number: u32,
    page: PageWriter,
}

impl Writer {
    pub fn new(width: usize) -> Writer {
        Writer { width, flat: Vec::new(), paged: None }
    }

    /// Adds the rows `rest` under `key`, which is above all keys so far. The width must be at least 2.
    #[inline]
    pub fn push(&mut self, key: Id, rest: View) {
        if self.paged.is_none() && self.flat.len() / self.width + rest.len() <= MOST_FLAT {
            return rest.append_rows(self.width - 1, &[key], &mut self.flat);
        }
        self.paged.get_or_insert_with(|| Paged::of(&self.flat, self.width)).push(key, rest);
    }

    pub fn finish(self) -> Trie {
        Trie { width: self.width, root: self.into_node(Level::Root) }
    }

    pub(super) fn into_node(self, level: Level) -> Option<Node> {
        match self.paged {
            Some(paged) => Branch::from_pages(paged.finish(), self.width).map(Node::from),
            None => Node::from_sorted(&self.flat, self.width, level),
        }
    }
}

impl Trie {
    /// `rows` are sorted and distinct.
    pub fn from_view(rows: View, width: usize) -> Trie {
        Trie { width, root: Node::from_view(rows, width, Level::Root) }
    }
}

/// The pages for sorted, distinct rows.
pub(super) fn pages_of(rows: &[Id], width: usize) -> Vec<NumberedPage> {
    Paged::of(rows, width).finish()
}

impl Paged {
    pub fn of(rows: &[Id], width: usize) -> Paged {
        let mut paged = Paged { done: Vec::new(), number: 0, page: PageWriter::new(width - 1) };
        if width > 2 {
            View::of_rows(rows, width).for_each(|key, rest| paged.push(key, rest));
            return paged;
        }
        let mut pairs = rows.as_chunks().0;
        while let Some(&[key, _]) = pairs.first() {
            pairs = &pairs[paged.at(key).push_pairs(slot_of(key), pairs)..];
        }
        paged
    }

    #[inline]
    pub fn push(&mut self, key: Id, rest: View) {
        self.at(key).push_view(slot_of(key), rest);
    }

    #[inline]
    fn at(&mut self, key: Id) -> &mut PageWriter {
        if page_of(key) != self.number {
            self.done.extend(self.page.finish().map(|page| (self.number, page)));
            self.number = page_of(key);
        }
        &mut self.page
    }

    pub fn finish(mut self) -> Vec<NumberedPage> {
        self.done.extend(self.page.finish().map(|page| (self.number, page)));
        self.done
    }
}
