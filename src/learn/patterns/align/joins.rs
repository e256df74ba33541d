//! The ways in which a stored pattern can become a row of an alignment.
//!
//! Between two of its symbols that join columns, either the pattern or the alignment may have more, but not both:
//! the order of those would be open. The same holds before the first and after the last.

use super::super::budget::Budget;
use super::{Alignment, Store};

/// Every join is worth this many bits more, so that of two ways the closer knit wins.
const BITS_PER_JOIN: f64 = 0.5;

/// A symbol of the pattern and an equal column.
#[derive(Clone, Copy)]
struct Pair {
    symbol: usize,
    column: usize,
    gain: f64,
}

/// The best way from a pair to one end: its gain, and the next pair.
type Way = Option<(f64, Option<usize>)>;

/// For each of the `places` between columns where the pattern can put symbols of its own, the best way to do so:
/// the column that each symbol joins.
pub fn joins(
    alignment: &Alignment,
    pattern: usize,
    places: &[usize],
    store: &Store,
    budget: &Budget,
) -> Vec<Vec<Option<usize>>> {
    let (length, width) = (store.patterns.get(pattern).len(), alignment.columns.len());
    if !budget.spend(length * width) {
        return Vec::new();
    }
    let Some(pairs) = pairs(alignment, pattern, store, budget) else { return Vec::new() };
    let to_start = ways(&pairs, 0..pairs.len(), |pair| pair.symbol == 0 || pair.column == 0, budget);
    let is_at_end = |pair: Pair| pair.symbol + 1 == length || pair.column + 1 == width;
    let to_end = ways(&pairs, (0..pairs.len()).rev(), is_at_end, budget);

    let mut found = Vec::new();
    for &place in places.iter().take_while(|_| budget.spend(pairs.len())) {
        // At either end of the alignment, the pattern needs no pair on the outer side.
        let side = |column: Option<usize>, ways: &[Way]| match column {
            None => vec![(None, 0.0)],
            Some(column) => (0..pairs.len())
                .filter(|&at| pairs[at].column == column)
                .filter_map(|at| Some((Some(at), ways[at]?.0)))
                .collect(),
        };
        let (lefts, rights) =
            (side(place.checked_sub(1), &to_start), side(Some(place).filter(|&it| it < width), &to_end));
        let both = lefts.iter().flat_map(|left| rights.iter().map(move |right| (left, right)));
        let leaves_room = |left: Option<usize>, right: Option<usize>| {
            left.map_or(0, |at| pairs[at].symbol + 1) < right.map_or(length, |at| pairs[at].symbol)
        };
        let best = both
            .filter(|(left, right)| leaves_room(left.0, right.0))
            .max_by(|(a, b), (c, d)| (a.1 + b.1).total_cmp(&(c.1 + d.1)));
        let Some((left, right)) = best else { continue };
        let mut joins = vec![None; length];
        for (first, ways) in [(left.0, &to_start), (right.0, &to_end)] {
            for at in std::iter::successors(first, |&at| ways[at]?.1) {
                joins[pairs[at].symbol] = Some(pairs[at].column);
            }
        }
        if !found.contains(&joins) {
            found.push(joins);
        }
    }
    found
}

/// In order. Where a pattern appears twice, a symbol is never matched with itself.
///
/// Each pair will be compared with each, and pays for that now, so that too many are refused before they are listed.
fn pairs(alignment: &Alignment, pattern: usize, store: &Store, budget: &Budget) -> Option<Vec<Pair>> {
    let twins: Vec<_> = alignment.rows(store.patterns).filter(|&(other, _)| other == pattern).collect();
    let mut pairs = Vec::new();
    for (at, &symbol) in store.patterns.get(pattern).iter().enumerate() {
        for (column, held) in alignment.columns.iter().enumerate() {
            if held.symbol == symbol && twins.iter().all(|(_, cells)| cells[at] != column) {
                let freed = if held.is_unmatched() { store.price(symbol).unmatched } else { 0.0 };
                budget.spend(pairs.len()).then_some(())?;
                pairs.push(Pair { symbol: at, column, gain: freed + BITS_PER_JOIN });
            }
        }
    }
    Some(pairs)
}

/// Each pair's best way to the end at which `order` starts. Of equal ones, it takes the nearest.
fn ways(
    pairs: &[Pair],
    order: impl Iterator<Item = usize>,
    is_at_end: impl Fn(Pair) -> bool,
    budget: &Budget,
) -> Vec<Way> {
    let (mut ways, mut reached) = (vec![None; pairs.len()], Vec::<(usize, f64)>::new());
    for at in order.take_while(|_| budget.spend(1)) {
        let mut best: Way = is_at_end(pairs[at]).then_some((0.0, None));
        for &(other, gain) in &reached {
            let (first, second) = (pairs[at.min(other)], pairs[at.max(other)]);
            let follows = first.symbol < second.symbol
                && first.column < second.column
                && (first.symbol + 1 == second.symbol || first.column + 1 == second.column);
            if follows && best.is_none_or(|(most, _)| gain >= most) {
                best = Some((gain, Some(other)));
            }
        }
        budget.spend(reached.len());
        ways[at] = best.map(|(gain, next)| (gain + pairs[at].gain, next));
        reached.extend(ways[at].map(|(gain, _)| (at, gain)));
    }
    ways
}
