//! Which kinds of value each column holds.

use super::Relation;
use crate::engine::trie::{Trie, View};
use crate::job::{Cancel, Job, Resources};
use crate::value::{Dictionary, Id, Kind};
use parking_lot::Mutex;

const KINDS: [Kind; 6] = [Kind::Null, Kind::Bool, Kind::Number, Kind::Text, Kind::List, Kind::Formula];

/// A set of kinds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Kinds(u8);

impl Kinds {
    pub fn contains(self, kind: Kind) -> bool {
        self.0 >> kind as u8 & 1 != 0
    }

    pub fn iter(self) -> impl Iterator<Item = Kind> {
        KINDS.into_iter().filter(move |&kind| self.contains(kind))
    }
}

/// The last count, which later versions inherit and correct by what has changed since.
#[derive(Default)]
pub(super) struct Cache(Mutex<Option<Census>>);

#[derive(Clone)]
struct Census {
    counted: Trie,
    /// For each place in the trie, its dictionary entries by kind. All its other ids are numbers.
    entries: Vec<[isize; KINDS.len()]>,
}

impl Clone for Cache {
    fn clone(&self) -> Self {
        Cache(Mutex::new(self.0.lock().clone()))
    }
}

impl Relation {
    pub fn kinds(&self, column: usize, dictionary: &Dictionary) -> Kinds {
        let trie = self.trie();
        let mut cache = self.0.census.0.lock();
        let census = cache.get_or_insert_with(|| Census {
            counted: Trie::empty(trie.width()),
            entries: vec![Default::default(); trie.width()],
        });
        let (alone, never) = (Resources::unlimited(), Cancel::default());
        let job = Job::new(&alone, &never);
        if let (Ok(added), Ok(removed)) =
            (trie.minus(&census.counted, &job), census.counted.minus(trie, &job))
        {
            count(added.view(), 1, &mut census.entries, dictionary);
            count(removed.view(), -1, &mut census.entries, dictionary);
            census.counted = trie.clone();
        }
        let mut counts = census.entries[super::place_of(self.order(), column as u32)];
        counts[Kind::Number as usize] += trie.len() as isize - counts.iter().sum::<isize>();
        Kinds(KINDS.iter().filter(|&&kind| counts[kind as usize] > 0).map(|&kind| 1 << kind as u8).sum())
    }
}

fn count(view: View, sign: isize, entries: &mut [[isize; KINDS.len()]], dictionary: &Dictionary) {
    let tally = |place: usize, id: Id, rows: usize, entries: &mut [[isize; KINDS.len()]]| {
        if id.as_entry().is_some() {
            entries[place][dictionary.value(id).kind() as usize] += sign * rows as isize;
        }
    };
    match view {
        // Entries sort first, so a set that starts with a small number holds none.
        _ if entries.len() == 1
            && view.as_slice().is_some_and(|ids| ids.first().is_none_or(|id| id.as_entry().is_none())) => {}
        View::Flat(flat) => {
            for at in 0..flat.len() {
                flat.row(at, entries.len())
                    .iter()
                    .enumerate()
                    .for_each(|(place, &id)| tally(place, id, 1, entries));
            }
        }
        _ => view.for_each(|key, rest| {
            tally(0, key, rest.len(), entries);
            if entries.len() > 1 {
                count(rest, sign, &mut entries[1..], dictionary);
            }
        }),
    }
}
