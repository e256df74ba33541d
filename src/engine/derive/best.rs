//! Relations that keep one best value, in their last column, for each value of the others.

use crate::engine::scope::Context;
use crate::engine::trie::{Collector, Trie, View};
use crate::error::Result;
use crate::program::plain::Best;
use crate::value::{Dictionary, Id};

#[inline]
pub fn is_better(best: Best, new: Id, old: Id, dictionary: &Dictionary) -> bool {
    let ordering = dictionary.compare(new, old);
    if best == Best::Min { ordering.is_lt() } else { ordering.is_gt() }
}

/// The candidates that win, and the rows of `current` that they beat.
pub fn improvements(best: Best, candidates: &Trie, current: &Trie, context: Context) -> Result<(Trie, Trie)> {
    let width = candidates.width();
    let (mut winners, mut beaten) = (Collector::new(width), Collector::new(width));
    candidates.view().each_group(width - 1, &mut Vec::new(), &mut |key, values| {
        let old = current.view().descend(key).and_then(View::as_single).map(|(old, _)| old);
        let mut winner = old;
        values.for_each(|value, _| {
            if value != Id::NULL
                && winner.is_none_or(|winner| is_better(best, value, winner, context.dictionary))
            {
                winner = Some(value);
            }
        });
        for (value, rows) in [(winner, &mut winners), (old, &mut beaten)] {
            if let Some(value) = value.filter(|_| winner != old) {
                rows.rows.extend(key.iter().chain([&value]));
                rows.tidy(context.job)?;
            }
        }
        Ok(())
    })?;
    Ok((winners.finish(context.job)?, beaten.finish(context.job)?))
}
