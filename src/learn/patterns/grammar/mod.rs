//! Grammar induction: the grammar that makes itself and the sequences, encoded by it, shortest.
//!
//! Single changes to the bare list of sequences seldom pay. So the search starts from several guesses, which cut the
//! sequences into words and group the words by their neighbours, and then changes each while that shortens it.

mod changes;
mod classes;
mod model;
mod parse;
mod proposals;
mod words;

pub use model::{Grammar, Item, Length};

use super::{Patterns, budget::Budget};

pub const STEPS: usize = 2_000_000_000;
/// A guess that is this many times as long as the shortest is not worked on.
const HOPELESS: f64 = 1.5;

pub struct Induced {
    pub grammar: Grammar,
    /// The length with each sequence as a pattern of its own.
    pub unlearned: Length,
    pub is_cut_short: bool,
}

pub fn induce(sequences: &Patterns, steps: usize, goes_on: &dyn Fn() -> bool) -> Induced {
    let listed = Grammar::listing(sequences);
    // Guessing has a budget of its own, so that some is left to improve the guesses.
    let (guessing, improving) = (Budget::new(steps / 2, goes_on), Budget::new(steps - steps / 2, goes_on));
    let mut guesses = vec![listed.clone()];
    for cut in words::cuts(sequences, &guessing) {
        guesses.push(classes::grammar(&cut, sequences, &guessing));
    }
    guesses.sort_by_cached_key(Grammar::rank);
    guesses.dedup_by_key(|guess| guess.rank());
    let shortest = guesses[0].length().total();
    guesses.retain(|guess| guess.length().total() < HOPELESS * shortest);
    let improved = guesses.into_iter().map(|guess| improve(guess, sequences, &improving));
    Induced {
        unlearned: listed.length(),
        grammar: improved.min_by_key(Grammar::rank).unwrap_or(listed).renumbered(),
        is_cut_short: guessing.is_spent() || improving.is_spent(),
    }
}

fn improve(mut grammar: Grammar, sequences: &Patterns, budget: &Budget) -> Grammar {
    while !budget.is_spent() {
        let before = grammar.rank();
        let trial = |grammar: &Grammar, change: &changes::Change| {
            let changed = budget.spend(grammar.effort()).then(|| change.applied_to(grammar))??;
            Some((changed.rank(), changed))
        };
        let mut gains: Vec<_> = (proposals::changes(&grammar, budget).into_iter())
            .filter_map(|change| Some((trial(&grammar, &change)?.0, change)))
            .filter(|&(rank, _)| rank < before)
            .collect();
        gains.sort_by_key(|&(rank, _)| rank);
        // A change is made only while it still gains about what it promised, as the next round may offer better.
        let mut now = before;
        for (promised, change) in gains {
            if let Some((rank, changed)) = trial(&grammar, &change)
                && 2 * (now - rank) > before - promised
            {
                (now, grammar) = (rank, changed);
            }
        }
        if now == before {
            match parse::recount(&grammar, sequences, budget) {
                Some(recounted) if recounted.rank() < before => grammar = recounted,
                _ => break,
            }
        }
    }
    grammar
}
