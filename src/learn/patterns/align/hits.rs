//! The best ways to match the fresh columns of an alignment with what is still free of the new pattern.

use super::super::{Symbol, budget::Budget};
use super::Alignment;
use std::{cmp::Reverse, ops::Range};

const WAYS: usize = 4;
// What a way is worth. These only choose the ways that get a real score.
const HIT: i32 = 16;
const SKIP_COLUMNS: i32 = 1;
const SKIP_NEW: i32 = 2;

/// The last hit of the best way that ends in it.
struct Hit {
    column: u32,
    position: u32,
    before: Option<u32>,
}

/// A way's worth and its last hit.
type Way = Option<(i32, Reverse<u32>)>;

/// Each way is a list of columns and their positions in `new`. The best comes first.
pub fn ways(
    alignment: &Alignment,
    fresh: &[usize],
    new: &[Symbol],
    budget: &Budget,
) -> Vec<Vec<(usize, u32)>> {
    let windows = windows(alignment, fresh, new.len());
    let (Some(first), Some(last)) = (windows.first(), windows.last()) else { return Vec::new() };
    let span = first.start..last.end;
    if !budget.spend(fresh.len() * span.len()) {
        return Vec::new();
    }
    let (mut hits, mut endings) = (Vec::new(), Vec::new());
    // By position: the way that ends there in the column before, and the best that ends there or earlier in any.
    let mut above: Vec<(Way, Way)> = vec![(None, None); span.len()];
    for (at, (&column, window)) in fresh.iter().zip(&windows).enumerate() {
        let (mut diagonal, mut so_far): ((Way, Way), Way) = ((None, None), None);
        for (position, above) in span.clone().zip(&mut above) {
            let mut here = None;
            if new[position] == alignment.columns[column].symbol && window.contains(&position) {
                let skipped =
                    |columns: bool, new: bool| SKIP_COLUMNS * columns as i32 + SKIP_NEW * new as i32;
                let start = (-skipped(at > 0, position > window.start), None);
                let after = |way: Way, cost: i32| way.map(|(worth, hit)| (worth - cost, Some(hit)));
                let choices = [after(diagonal.0, 0), after(diagonal.1, skipped(true, true))];
                let (worth, before) = choices.into_iter().flatten().fold(start, Ord::max);
                let hit = Reverse(hits.len() as u32);
                hits.push(Hit {
                    column: column as u32,
                    position: position as u32,
                    before: before.map(|it| it.0),
                });
                here = Some((worth + HIT, hit));
                endings.push((worth + HIT - skipped(at + 1 < fresh.len(), position + 1 < window.end), hit));
            }
            so_far = so_far.max(here).max(above.1);
            diagonal = std::mem::replace(above, (here, so_far));
        }
    }
    best_ways(&hits, endings)
}

/// For each column, the positions between the hits on either side of it.
fn windows(alignment: &Alignment, fresh: &[usize], length: usize) -> Vec<Range<usize>> {
    let mut windows = Vec::with_capacity(fresh.len());
    for gap in alignment.gaps(length) {
        windows.resize(fresh.partition_point(|&column| column < gap.columns.end), gap.new);
    }
    windows
}

/// Leaves out those that are far from the best, or only the start of a better one.
fn best_ways(hits: &[Hit], mut endings: Vec<(i32, Reverse<u32>)>) -> Vec<Vec<(usize, u32)>> {
    let most = endings.iter().map(|&(worth, _)| worth).max().unwrap_or(0);
    endings.retain(|&(worth, _)| most - worth <= HIT + SKIP_NEW);
    endings.sort_unstable_by(|a, b| b.cmp(a));
    let mut ways: Vec<Vec<(usize, u32)>> = Vec::new();
    let cell = |hit: u32| (hits[hit as usize].column as usize, hits[hit as usize].position);
    for (_, Reverse(last)) in endings {
        if ways.len() < WAYS && !ways.iter().any(|way| way.contains(&cell(last))) {
            ways.push(
                std::iter::successors(Some(last), |&hit| hits[hit as usize].before).map(cell).collect(),
            );
        }
    }
    ways
}
