//! What the planner knows of a relation, from a sample of it.

use super::Relation;
use crate::value::Id;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

pub(super) struct Statistics {
    len: usize,
    /// For each column, how many rows share a random row's value there.
    fan_out: Vec<f64>,
    /// For each column, how often the whole relation was read to find a value there.
    scans: Vec<AtomicU32>,
}

impl Statistics {
    pub fn still_hold(&self, len: usize) -> bool {
        (self.len * 2 / 3..=self.len * 4 / 3).contains(&len)
    }

    /// Counts the pairs in the sample that agree. A sample of a few times the root of the size has enough
    /// pairs, and values count by how often a join would meet them, so hubs are not averaged away.
    fn of(relation: &Relation) -> Statistics {
        let (len, trie) = (relation.len(), relation.trie());
        let mut random = fastrand::Rng::with_seed(len as u64);
        let wanted = 3 * len.isqrt();
        let mut positions: Vec<usize> = if len <= 4 * wanted {
            (0..len).collect()
        } else {
            (0..wanted).map(|_| random.usize(..len)).collect()
        };
        positions.sort_unstable();
        positions.dedup();
        let mut sample = Vec::new();
        trie.view().append_at(trie.width(), &positions, 0, &[], &mut sample);

        let all_pairs = (positions.len() * positions.len().saturating_sub(1)).max(1) as f64;
        let mut fan_out = vec![1.0; trie.width()];
        for (place, &column) in relation.order().iter().enumerate() {
            let mut ids: Vec<Id> = sample.iter().skip(place).step_by(trie.width()).copied().collect();
            ids.sort_unstable();
            let pairs: usize = ids.chunk_by(Id::eq).map(|run| run.len() * (run.len() - 1)).sum();
            fan_out[column as usize] += pairs as f64 / all_pairs * len.saturating_sub(1) as f64;
        }
        Statistics { len, scans: fan_out.iter().map(|_| AtomicU32::new(0)).collect(), fan_out }
    }
}

impl Relation {
    /// About how many rows share a random row's value in this column.
    pub(in crate::engine) fn fan_out(&self, column: usize) -> f64 {
        self.statistics().fan_out[column]
    }

    /// Notes that it may be read whole to find a value in this column, and gives how often that was so before.
    pub(in crate::engine) fn note_scan(&self, column: usize) -> u32 {
        self.statistics().scans[column].fetch_add(1, Relaxed)
    }

    fn statistics(&self) -> &Statistics {
        self.0.statistics.get_or_init(|| Arc::new(Statistics::of(self)))
    }
}
