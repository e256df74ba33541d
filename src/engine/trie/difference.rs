//! The rows of one trie that another lacks.

use super::branch::{Branch, NumberedPage, Shelf};
use super::page::{Page, PageWriter};
use super::update::{self, Edit};
use super::{Level, Node, View, WORTH_SHARING, Writer, has, rank};
use crate::error::Result;
use crate::job::Job;
use crate::value::Id;

pub(super) fn of_views(kept: View, other: View, width: usize, level: Level) -> Option<Node> {
    match (kept, other) {
        (View::Flat(_), _) => {
            let mut rows = Vec::new();
            of_flat(kept, other, width, &mut rows);
            Node::from_sorted(&rows, width, level)
        }
        (View::Bits(a), View::Bits(b)) if std::ptr::eq(a, b) => None,
        (View::Bits(_), _) => {
            update::apply(Node::from_view(kept, width, level), Edit::Remove, other, width, level)
        }
        (View::Branch(a), View::Branch(b)) if std::ptr::eq(a, b) => None,
        (View::Branch(a), View::Branch(b)) => {
            assemble(of_shelves(&changed_shelves(a, b), a.rest), width, level)
        }
        (View::Branch(_), _) => {
            let mut writer = Writer::new(width);
            kept.for_each(|key, rest| match other.child(key) {
                None => writer.push(key, rest),
                Some(other) => {
                    let node = of_views(rest, other, width - 1, Level::Inner);
                    node.into_iter().for_each(|node| writer.push(key, node.view(width - 1)));
                }
            });
            writer.into_node(level)
        }
    }
}

pub(super) fn of_large_branches(kept: &Branch, other: &Branch, job: &Job) -> Result<Option<Node>> {
    let shelves = changed_shelves(kept, other);
    // Two versions of one trie differ in a few pages, however large they are.
    let changed_pages = || {
        let changed = |(_, shelf, other): &ShelfPair| {
            let is_shared =
                |slot, page: &Page| other.and_then(|other| other.page(slot)).is_some_and(|o| o.is_same(page));
            shelf.pages().filter(|&(slot, page)| !is_shared(slot, page)).count()
        };
        shelves.iter().map(changed).sum::<usize>()
    };
    let pages = if kept.len < WORTH_SHARING || changed_pages() < 256 {
        of_shelves(&shelves, kept.rest)
    } else {
        let shares = shelves.chunks(shelves.len() / 64 + 1).collect();
        job.map(shares, |share| Ok(of_shelves(share, kept.rest)))?.into_iter().flatten().collect()
    };
    Ok(assemble(pages, kept.rest + 1, Level::Root))
}

fn of_flat(kept: View, other: View, width: usize, out: &mut Vec<Id>) {
    let rows = kept.packed(width);
    if kept.len() < 8 || kept.len().abs_diff(other.len()) > kept.len() / 2 || !matches!(other, View::Flat(_))
    {
        return update::merge(&rows, Edit::Remove, other, width, out);
    }
    // Of like size, they are likely two versions of one array, with the same ends.
    let other = other.packed(width);
    if std::ptr::eq(&*rows, &*other) {
        return;
    }
    let head = rows.iter().zip(&*other).take_while(|(a, b)| a == b).count() / width * width;
    let (rows, other) = (&rows[head..], &other[head..]);
    let tail = rows.iter().rev().zip(other.iter().rev()).take_while(|(a, b)| a == b).count() / width * width;
    let other = View::of_rows(&other[..other.len() - tail], width);
    update::merge(&rows[..rows.len() - tail], Edit::Remove, other, width, out);
}

type ShelfPair<'a> = (u32, &'a Shelf, Option<&'a Shelf>);

fn changed_shelves<'a>(kept: &'a Branch, other: &'a Branch) -> Vec<ShelfPair<'a>> {
    let pairs = kept.numbered_shelves().map(|(number, shelf)| (number, shelf, other.shelf(number)));
    pairs.filter(|(_, shelf, other)| !other.is_some_and(|other| other.is_same(shelf))).collect()
}

fn of_shelves(shelves: &[ShelfPair], width: usize) -> Vec<NumberedPage> {
    let (mut writer, mut rows, mut pages) = (PageWriter::new(width), Vec::new(), Vec::new());
    for &(number, shelf, other) in shelves {
        for (slot, page) in shelf.pages() {
            let rest = match other.and_then(|other| other.page(slot)) {
                Some(other) if other.is_same(page) => None,
                Some(other) if other.mask & page.mask != 0 => {
                    of_pages(page, other, width, &mut writer, &mut rows)
                }
                _ => Some(page.clone()),
            };
            pages.extend(rest.map(|page| (number << 6 | slot, page)));
        }
    }
    pages
}

fn of_pages(
    page: &Page,
    other: &Page,
    width: usize,
    writer: &mut PageWriter,
    rows: &mut Vec<Id>,
) -> Option<Page> {
    for (slot, kept) in page.buckets(width) {
        if !has(other.mask, slot) {
            writer.push_view(slot, kept);
            continue;
        }
        let other = other.bucket(rank(other.mask, slot), width);
        if let View::Flat(_) = kept {
            rows.clear();
            of_flat(kept, other, width, rows);
            writer.push_rows(slot, rows);
        } else {
            writer.push_node(slot, of_views(kept, other, width, Level::Inner));
        }
    }
    writer.finish()
}

/// A handful of rows is kept flat, so that a small difference is small to hold and to walk.
fn assemble(pages: Vec<NumberedPage>, width: usize, level: Level) -> Option<Node> {
    if pages.len() > 32 || pages.iter().map(|(_, page)| page.len(width - 1)).sum::<usize>() > 32 {
        return Branch::from_pages(pages, width).map(Node::from);
    }
    let mut rows = Vec::new();
    for (number, page) in &pages {
        page.buckets(width - 1)
            .for_each(|(slot, rest)| rest.append_rows(width - 1, &[Id(number << 6 | slot)], &mut rows));
    }
    Node::from_sorted(&rows, width, level)
}
