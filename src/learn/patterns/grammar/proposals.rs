//! The changes that look worth measuring.

use super::super::budget::Budget;
use super::changes::{Change, Side};
use super::model::{FRAME, Grammar, Item, size};
use foldhash::HashMap;
use std::{cmp::Reverse, hash::Hash};

/// How many of each kind are measured in a round.
const MOST: usize = 16;
/// How many of the members or classes that follow it in a list each is compared with.
const NEIGHBOURS: usize = 6;

pub fn changes(grammar: &Grammar, budget: &Budget) -> Vec<Change> {
    if !budget.spend(8 * NEIGHBOURS * grammar.effort()) {
        return Vec::new();
    }
    let mut changes =
        [merges(grammar), differences(grammar), repeats(grammar), vec![Change::Factor(0)]].concat();
    for (class, members) in (0..).zip(&grammar.classes).skip(1).filter(|(_, members)| !members.is_empty()) {
        changes.push(Change::Reuse(class));
        if members.len() > 1 {
            changes.extend([Change::Dissolve(class), Change::Factor(class)]);
            for side in [Side::Start, Side::End] {
                changes.extend([Change::Trim(class, side), Change::Absorb(class, side)]);
            }
        }
    }
    changes
}

/// The keys with the most votes.
fn leading<Key: Ord + Hash>(votes: impl IntoIterator<Item = (Key, usize)>) -> impl Iterator<Item = Key> {
    let mut ranked: Vec<_> = votes.into_iter().map(|(key, votes)| (Reverse(votes), key)).collect();
    if ranked.len() > MOST {
        ranked.select_nth_unstable(MOST);
        ranked.truncate(MOST);
    }
    ranked.sort_unstable();
    ranked.into_iter().map(|(_, key)| key)
}

fn near_pairs<T>(list: &[T]) -> impl Iterator<Item = (&T, &T)> {
    (list.iter().enumerate()).flat_map(|(at, a)| list[at + 1..].iter().take(NEIGHBOURS).map(move |b| (a, b)))
}

/// Classes that have the same neighbours or members, or of which one is a member of the other.
fn merges(grammar: &Grammar) -> Vec<Change> {
    #[derive(PartialEq, Eq, PartialOrd, Ord)]
    enum Trait<'a> {
        Follows(&'a [Item]),
        Precedes(&'a [Item]),
        Has(&'a [Item]),
    }
    let (mut traits, mut votes) = (Vec::new(), HashMap::<_, usize>::default());
    for (class, member) in grammar.members() {
        let items = &member.items[..];
        traits.push((Trait::Has(items), class));
        for (at, item) in items.iter().enumerate() {
            let &Item::Class(slot) = item else { continue };
            traits.push((Trait::Follows(&items[at.saturating_sub(1)..at]), slot));
            traits.push((Trait::Precedes(&items[at + 1..items.len().min(at + 2)]), slot));
            if items.len() == 1 {
                *votes.entry((class.min(slot), class.max(slot))).or_default() += FRAME;
            }
        }
    }
    traits.sort_unstable();
    traits.dedup();
    for (a, b) in near_pairs(&traits).filter(|(a, b)| a.0 == b.0) {
        *votes.entry((a.1, b.1)).or_default() +=
            if let Trait::Has(items) = a.0 { size(items) + FRAME } else { 1 };
    }
    leading(votes).map(|(kept, gone)| Change::Merge(kept, gone)).collect()
}

/// Aligns members of a class by their ends. What they share is a frame, and what differs is a class.
fn differences(grammar: &Grammar) -> Vec<Change> {
    let (mut frames, mut contrasts) = (HashMap::<_, usize>::default(), HashMap::<_, usize>::default());
    for (class, members) in (0..).zip(&grammar.classes) {
        let by_start: Vec<&[Item]> = members.iter().map(|member| &member.items[..]).collect();
        let mut by_end = by_start.clone();
        by_end.sort_unstable_by(|a, b| a.iter().rev().cmp(b.iter().rev()));
        for (&a, &b) in near_pairs(&by_start).chain(near_pairs(&by_end)) {
            let (a, b) = (a.min(b), a.max(b));
            let start = a.iter().zip(b).take_while(|(a, b)| a == b).count();
            let end = a.iter().rev().zip(b.iter().rev()).take_while(|(a, b)| a == b).count();
            // Neither middle may be empty, so one end or the other may have to give way.
            let room = a.len().min(b.len()) - 1;
            let (most_start, most_end) = (start.min(room), end.min(room));
            let cuts = [(most_start, end.min(room - most_start)), (start.min(room - most_end), most_end)];
            for (start, end) in cuts.into_iter().chain([(most_start, 0), (0, most_end)]) {
                let frame = (class, &a[..start], &a[a.len() - end..]);
                *frames.entry(frame).or_default() += size(frame.1) + size(frame.2);
            }
            for (start, end) in cuts.into_iter().filter(|&cut| cut != (0, 0)) {
                let middles = [a, b].map(|items| &items[start..items.len() - end]);
                *contrasts.entry(middles).or_default() += size(a) - size(middles[0]);
            }
        }
    }
    frames.retain(|_, votes| *votes > 0);
    let unify = |(class, start, end): (u32, &[Item], &[Item])| Change::Unify {
        class,
        start: start.into(),
        end: end.into(),
    };
    let gather = |middles: [&[Item]; 2]| Change::Gather(middles.map(Vec::from).into());
    leading(frames).map(unify).chain(leading(contrasts).map(gather)).collect()
}

/// Stretches that occur often enough to be shorter as patterns of their own.
fn repeats(grammar: &Grammar) -> Vec<Change> {
    let mut tails: Vec<&[Item]> = grammar
        .members()
        .flat_map(|(_, member)| (0..member.items.len()).map(|at| &member.items[at..]))
        .collect();
    tails.sort_unstable();
    let shared = |[a, b]: &[&[Item]; 2]| a.iter().zip(*b).take_while(|(a, b)| a == b).count();
    // The stretches that the tails so far start with, by rising length, and the first tail that does.
    let (mut open, mut savings) = (Vec::<(usize, usize)>::new(), Vec::new());
    for (at, length) in tails.array_windows().map(shared).chain([0]).enumerate() {
        let mut first = at;
        while let Some((longer, since)) = open.pop_if(|&mut (longer, _)| longer > length) {
            let (stretch, count) = (&tails[at][..longer], at + 1 - since);
            let saved = ((count - 1) * size(stretch)).saturating_sub(2 * count + 2);
            savings.extend((saved > 0).then_some((stretch, saved)));
            first = since;
        }
        if length > open.last().map_or(1, |&(shorter, _)| shorter) {
            open.push((length, first));
        }
    }
    leading(savings).map(|stretch| Change::Gather(vec![stretch.into()])).collect()
}
