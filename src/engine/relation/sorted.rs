//! The rows of a relation in the order of their values.

use super::{Relation, natural_order};
use crate::engine::trie::{Pool, Trie, View};
use crate::error::Result;
use crate::job::Job;
use crate::program::plain::SortKey;
use crate::value::{Dictionary, Id};
use std::cmp::Ordering;

/// Up to this many rows are sorted by comparing values. More are sorted by the ranks of their values.
const MOST_COMPARED: usize = 2048;
const CHUNK: usize = 1 << 16;

impl Relation {
    /// The first `limit` rows by `keys`, and then by every column, side by side.
    pub fn sorted(
        &self,
        keys: &[SortKey],
        limit: Option<usize>,
        dictionary: &Dictionary,
        job: &Job,
    ) -> Result<Vec<Id>> {
        let width = self.arity().max(1);
        let mut all_keys: Vec<SortKey> = Vec::new();
        for key in keys.iter().copied().chain((0..width).map(|column| SortKey { column, descending: false }))
        {
            if all_keys.iter().all(|known| known.column != key.column) {
                all_keys.push(key);
            }
        }
        let wanted = limit.unwrap_or(usize::MAX).min(self.len());
        if self.arity() == 0 {
            return Ok(vec![Id::NULL; wanted]);
        }
        if wanted <= MOST_COMPARED {
            return self.best_rows(&all_keys, wanted, dictionary, job);
        }
        job.reserve(self.len() * width * size_of::<Id>())?;
        let mut rows = self.sorted_by_rank(&all_keys, dictionary, job)?;
        rows.truncate(wanted * width);
        Ok(rows)
    }

    fn best_rows(
        &self,
        keys: &[SortKey],
        wanted: usize,
        dictionary: &Dictionary,
        job: &Job,
    ) -> Result<Vec<Id>> {
        let width = self.arity();
        let compare = |a: &[Id], b: &[Id]| {
            let by = |key: &SortKey| {
                let ordering = dictionary.compare(a[key.column], b[key.column]);
                if key.descending { ordering.reverse() } else { ordering }
            };
            keys.iter().map(by).find(|ordering| ordering.is_ne()).unwrap_or(Ordering::Equal)
        };
        let prune = |rows: &[Id]| {
            let mut rows: Vec<&[Id]> = rows.chunks_exact(width).collect();
            rows.sort_by(|a, b| compare(a, b));
            rows[..wanted.min(rows.len())].concat()
        };
        let (mut kept, mut worst, mut rows) = (Vec::new(), Vec::new(), self.rows());
        for seen in 1usize.. {
            let Some(row) = rows.next_row().filter(|_| wanted > 0) else { break };
            if worst.is_empty() || compare(row, &worst).is_lt() {
                kept.extend_from_slice(row);
            }
            if kept.len() > 2 * MOST_COMPARED * width {
                kept = prune(&kept);
                worst = kept[kept.len() - width..].to_vec();
            }
            if seen.is_multiple_of(CHUNK) {
                job.check()?;
            }
        }
        Ok(if kept.len() > width { prune(&kept) } else { kept })
    }

    fn sorted_by_rank(&self, keys: &[SortKey], dictionary: &Dictionary, job: &Job) -> Result<Vec<Id>> {
        let width = self.arity();
        let mut rows = self.trie().view().packed(width).into_owned();
        let plain_keys = keys.iter().enumerate().all(|(at, key)| key.column == at && !key.descending);
        if plain_keys
            && *self.order() == natural_order(width)
            && rows.iter().all(|id| id.as_inline().is_some())
        {
            return Ok(rows);
        }
        let ranks = Ranks::of(&rows, dictionary, job)?;
        let last = ranks.by_value.len() as u32 - 1;
        let turn = |key: &SortKey, rank: u32| if key.descending { last - rank } else { rank };
        let places: Vec<usize> =
            keys.iter().map(|key| super::place_of(self.order(), key.column as u32)).collect();
        rewrite_rows(&mut rows, width, job, |old, new| {
            for ((key, &place), cell) in keys.iter().zip(&places).zip(new) {
                *cell = Id(turn(key, ranks.of_id(old[place])));
            }
        })?;
        let mut rows = Trie::from_rows(width, vec![rows], job)?.view().packed(width).into_owned();
        rewrite_rows(&mut rows, width, job, |old, new| {
            for (key, rank) in keys.iter().zip(old) {
                new[key.column] = ranks.by_value[turn(key, rank.0) as usize];
            }
        })?;
        Ok(rows)
    }
}

fn rewrite_rows(
    rows: &mut [Id],
    width: usize,
    job: &Job,
    rewrite: impl Fn(&[Id], &mut [Id]) + Sync,
) -> Result<()> {
    let chunks = rows.chunks_mut(CHUNK.next_multiple_of(width)).collect();
    let done = job.map(chunks, |chunk| {
        let old = chunk.to_vec();
        old.chunks_exact(width).zip(chunk.chunks_exact_mut(width)).for_each(|(old, new)| rewrite(old, new));
        Ok(())
    });
    done.map(drop)
}

/// The position of each of some ids, were they sorted by value.
struct Ranks {
    by_value: Vec<Id>,
    positions: hashbrown::HashMap<Id, u32>,
}

impl Ranks {
    fn of(ids: &[Id], dictionary: &Dictionary, job: &Job) -> Result<Ranks> {
        let (mut seen, mut distinct) = (Pool::default(), Vec::new());
        ids.iter().for_each(|&id| seen.insert(id));
        seen.drain(View::EMPTY, |ids| ids.append_keys(&mut distinct));
        // A stable sort only merges the runs that it finds; doing so in steps keeps it interruptible.
        let lengths = std::iter::successors(Some(CHUNK), |&len| (len < distinct.len()).then_some(4 * len));
        for len in lengths.collect::<Vec<_>>() {
            job.map(distinct.chunks_mut(len).collect(), |runs| {
                runs.sort_by(|&a, &b| dictionary.compare(a, b));
                Ok(())
            })?;
        }
        Ok(Ranks { positions: distinct.iter().copied().zip(0..).collect(), by_value: distinct })
    }

    fn of_id(&self, id: Id) -> u32 {
        self.positions[&id]
    }
}
