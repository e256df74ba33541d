//! Insertion and removal: in place where nothing else shares a node, and on a copy otherwise.

use super::branch::{Branch, NumberedPage, Shelf, page_of, slot_of};
use super::page::{Bucket, Page, PageWriter};
use super::{Bits, Level, Node, View, has, rank};
use crate::error::Result;
use crate::job::Job;
use crate::value::Id;
use smallvec::SmallVec;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edit {
    Insert,
    Remove,
}

pub(super) fn apply(
    node: Option<Node>,
    edit: Edit,
    change: View,
    width: usize,
    level: Level,
) -> Option<Node> {
    match node {
        None => apply_to_rows(&[], edit, change, width, level),
        Some(Node::Flat(rows)) => apply_to_rows(&rows, edit, change, width, level),
        Some(Node::Bits(bits)) => apply_to_bits(bits, edit, change, level),
        Some(Node::Branch(mut branch)) => {
            Arc::make_mut(&mut branch).apply(edit, change);
            (branch.len > 0).then_some(Node::Branch(branch))
        }
    }
}

fn apply_to_rows(rows: &[Id], edit: Edit, change: View, width: usize, level: Level) -> Option<Node> {
    if edit == Edit::Insert && !matches!(change, View::Flat(_)) {
        let copy = Node::from_view(change, width, level);
        return if rows.is_empty() {
            copy
        } else {
            apply(copy, edit, View::of_rows(rows, width), width, level)
        };
    }
    let mut merged = Vec::new();
    merge(rows, edit, change, width, &mut merged);
    Node::from_sorted(&merged, width, level)
}

fn apply_to_bits(mut shared: Arc<Bits>, edit: Edit, change: View, level: Level) -> Option<Node> {
    let ids = if let View::Bits(_) = change { [].as_slice().into() } else { change.packed(1) };
    let bounds = match change {
        View::Bits(bits) => bits.bounds(),
        _ => *ids.first()?..=*ids.last()?,
    };
    if edit == Edit::Insert && !shared.has_room(change.len(), Some(bounds)) {
        let mut merged = Vec::new();
        merge(&View::Bits(&shared).packed(1), edit, change, 1, &mut merged);
        return Node::from_sorted(&merged, 1, level);
    }
    let bits = Arc::make_mut(&mut shared);
    match (edit, change) {
        (Edit::Insert, View::Bits(other)) => bits.insert_all(other),
        (Edit::Remove, View::Bits(other)) => bits.remove_all(other),
        (Edit::Insert, _) => bits.insert_sorted(&ids),
        (Edit::Remove, _) => bits.remove_each(&ids),
    }
    if bits.has_room(0, None) {
        Some(Node::Bits(shared))
    } else {
        Node::from_sorted(&View::Bits(bits).packed(1), 1, level)
    }
}

/// Appends sorted `rows` with the edit made to them.
pub(super) fn merge(rows: &[Id], edit: Edit, change: View, width: usize, out: &mut Vec<Id>) {
    if edit == Edit::Remove && (change.len() * width > rows.len() || !matches!(change, View::Flat(_))) {
        let kept = rows.chunks_exact(width).filter(|row| change.descend(row).is_none());
        return kept.flatten().for_each(|&id| out.push(id));
    }
    let change = change.packed(width);
    out.reserve(rows.len() + change.len());
    if width == 1 && edit == Edit::Insert && change.len() * 8 > rows.len() {
        return unite_evenly(rows, &change, out);
    }
    let mut rest = rows;
    for row in change.chunks_exact(width) {
        let (before, after) = rest.split_at(rows_below(rest, row) * width);
        out.extend_from_slice(before);
        rest = if after.starts_with(row) { &after[width..] } else { after };
        if edit == Edit::Insert {
            row.iter().for_each(|&id| out.push(id));
        }
    }
    out.extend_from_slice(rest);
}

fn rows_below(rows: &[Id], row: &[Id]) -> usize {
    if let [id] = row {
        return rows.partition_point(|other| other < id);
    }
    let (mut low, mut high) = (0, rows.len() / row.len());
    while low < high {
        let middle = (low + high) / 2;
        if &rows[middle * row.len()..][..row.len()] < row { low = middle + 1 } else { high = middle }
    }
    low
}

/// Merges two sets of like size, without a branch that depends on the ids.
fn unite_evenly(left: &[Id], right: &[Id], out: &mut Vec<Id>) {
    let (mut i, mut j) = (0, 0);
    while let (Some(&a), Some(&b)) = (left.get(i), right.get(j)) {
        out.push(a.min(b));
        i += usize::from(a <= b);
        j += usize::from(b <= a);
    }
    out.extend_from_slice(&left[i..]);
    out.extend_from_slice(&right[j..]);
}

impl Branch {
    fn apply(&mut self, edit: Edit, change: View) {
        let mut editor = ShelfEditor::new(edit, self.rest);
        if let View::Branch(change) = change {
            for (number, changed) in change.numbered_shelves() {
                self.shelf_mut(number, edit).into_iter().for_each(|shelf| editor.edit_shelf(shelf, changed));
            }
        } else {
            let mut buckets: SmallVec<[(Id, View); 4]> = SmallVec::new();
            change.for_each(|key, rest| buckets.push((key, rest)));
            for on_shelf in buckets.chunk_by(|a, b| a.0.0 >> 12 == b.0.0 >> 12) {
                let Some(shelf) = self.shelf_mut(on_shelf[0].0.0 >> 12, edit) else { continue };
                for on_page in on_shelf.chunk_by(|a, b| page_of(a.0) == page_of(b.0)) {
                    let changes = on_page.iter().map(|&(key, rest)| (slot_of(key), rest));
                    editor.edit_page(shelf, page_of(on_page[0].0) & 63, changes);
                }
                editor.restock(shelf);
            }
        }
        self.len = self.len.wrapping_add_signed(editor.growth);
    }

    pub(super) fn apply_in_parallel(&mut self, edit: Edit, change: &Branch, job: &Job) -> Result<()> {
        // Making room at both ends makes room for all between.
        self.shelf_mut(change.first, edit);
        self.shelf_mut(change.first + change.shelves.len() as u32 - 1, edit);
        let rest = self.rest;
        let pairs = (self.first..).zip(&mut self.shelves);
        let mut pairs: Vec<_> =
            pairs.filter_map(|(number, shelf)| Some((shelf, change.shelf(number)?))).collect();
        let share = pairs.len() / 64 + 1;
        let growth = job.map(pairs.chunks_mut(share).collect(), |pairs| {
            let mut editor = ShelfEditor::new(edit, rest);
            pairs.iter_mut().for_each(|(shelf, changed)| editor.edit_shelf(shelf, changed));
            Ok(editor.growth)
        })?;
        self.len = self.len.wrapping_add_signed(growth.into_iter().sum());
        Ok(())
    }

    /// Makes room for the shelf if rows are to be inserted.
    fn shelf_mut(&mut self, number: u32, edit: Edit) -> Option<&mut Shelf> {
        if edit == Edit::Insert {
            if number < self.first {
                self.shelves.splice(..0, (number..self.first).map(|_| Shelf::default()));
                self.first = number;
            }
            self.shelves.resize(self.shelves.len().max((number - self.first) as usize + 1), Shelf::default());
        }
        self.shelves.get_mut(number.wrapping_sub(self.first) as usize)
    }
}

/// Edits the pages of one shelf at a time.
struct ShelfEditor {
    edit: Edit,
    width: usize,
    writer: PageWriter,
    merged: Vec<Id>,
    added: Vec<NumberedPage>,
    emptied: u64,
    growth: isize,
}

impl ShelfEditor {
    fn new(edit: Edit, width: usize) -> Self {
        let writer = PageWriter::new(width);
        ShelfEditor { edit, width, writer, merged: Vec::new(), added: Vec::new(), emptied: 0, growth: 0 }
    }

    fn edit_shelf(&mut self, shelf: &mut Shelf, changed: &Shelf) {
        for (slot, page) in changed.pages() {
            if has(shelf.mask, slot) {
                self.edit_page(shelf, slot, page.buckets(self.width));
            } else if self.edit == Edit::Insert {
                self.add(slot, Some(page.clone()));
            }
        }
        self.restock(shelf);
    }

    fn edit_page<'a>(
        &mut self,
        shelf: &mut Shelf,
        slot: u32,
        changes: impl Iterator<Item = (u32, View<'a>)>,
    ) {
        let ShelfEditor { edit, width, writer, merged, growth, .. } = self;
        let (edit, width) = (*edit, *width);
        let Some(pages) = shelf.pages.as_mut().filter(|_| has(shelf.mask, slot)) else {
            if edit == Edit::Insert {
                changes.for_each(|(slot, rows)| writer.push_view(slot, rows));
                let page = writer.finish();
                self.add(slot, page);
            }
            return;
        };
        let page = &mut Arc::make_mut(pages)[rank(shelf.mask, slot)];
        let rewritten = writer.rewrite(page, changes, |writer, slot, bucket, change| {
            let (old, node) = match bucket {
                Bucket::Inline(rows) => (View::of_rows(rows, width), None),
                Bucket::Node(Node::Flat(ref rows)) => (View::of_rows(rows, width), None),
                Bucket::Node(node) => (View::EMPTY, Some(node)),
            };
            *growth -= node.as_ref().map_or(old, |node| node.view(width)).len() as isize;
            if node.is_none() && matches!(change, View::Flat(_)) {
                merged.clear();
                merge(&old.packed(width), edit, change, width, merged);
                *growth += (merged.len() / width) as isize;
                return writer.push_rows(slot, merged);
            }
            let node = match node {
                None => apply_to_rows(&old.packed(width), edit, change, width, Level::Inner),
                node => apply(node, edit, change, width, Level::Inner),
            };
            *growth += node.as_ref().map_or(0, |node| node.view(width).len() as isize);
            writer.push_node(slot, node);
        });
        match rewritten {
            Some(rewritten) => *page = rewritten,
            None => self.emptied |= 1 << slot,
        }
    }

    fn add(&mut self, slot: u32, page: Option<Page>) {
        self.growth += page.as_ref().map_or(0, |page| page.len(self.width) as isize);
        self.added.extend(page.map(|page| (slot, page)));
    }

    /// Puts the new pages on the shelf, and takes the emptied ones off.
    fn restock(&mut self, shelf: &mut Shelf) {
        if self.added.is_empty() && self.emptied == 0 {
            return;
        }
        let emptied = std::mem::take(&mut self.emptied);
        let kept = shelf.pages().filter(|&(slot, _)| !has(emptied, slot));
        self.added.extend(kept.map(|(slot, page)| (slot, page.clone())));
        self.added.sort_by_key(|&(slot, _)| slot);
        shelf.mask = self.added.iter().fold(0, |mask, (slot, _)| mask | 1 << slot);
        shelf.pages = (shelf.mask != 0).then(|| self.added.drain(..).map(|(_, page)| page).collect());
    }
}
