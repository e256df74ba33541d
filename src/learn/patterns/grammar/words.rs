//! Cuts sequences into words: those that make a list of the words, and the text spelt in them, shortest.

use super::super::{Patterns, Symbol, budget::Budget, rank, x_log_x};
use super::model::FRAME;
use foldhash::{HashMap, HashSet};
use std::collections::{BTreeMap, BTreeSet};

/// Without classes, words that often meet look like one word. So the list is also tried at these times its price.
const PRICES: [f64; 5] = [0.5, 1.0, 2.0, 4.0, 8.0];
const LONGEST_WORD: usize = 48;
const MOST_ROUNDS: usize = 40;

#[derive(PartialEq)]
pub struct Cut {
    /// The commonest first.
    pub words: Vec<Vec<Symbol>>,
    pub sequences: Vec<Vec<usize>>,
}

/// In the first cut, each symbol is a word.
pub fn cuts(sequences: &Patterns, budget: &Budget) -> Vec<Cut> {
    let mut lexicon = Lexicon { counts: HashMap::default(), total: 0.0, symbol_bits: 0.0 };
    let mut text: Text = sequences.iter().map(|(symbols, _)| symbols.chunks(1).collect()).collect();
    let mut cuts = vec![numbered(&text)];
    lexicon.count(&text);
    for price in PRICES {
        lexicon.symbol_bits = price * libm::log2(sequences.alphabet() as f64 + 2.0);
        for _ in 0..MOST_ROUNDS {
            if !budget.spend(200 * sequences.symbols.len()) {
                break;
            }
            lexicon.join(&text, sequences);
            lexicon.split(budget);
            let recut: Text = sequences.iter().map(|(symbols, _)| lexicon.cut(symbols, budget)).collect();
            lexicon.count(&recut);
            if std::mem::replace(&mut text, recut) == text {
                break;
            }
        }
        cuts.push(numbered(&text));
    }
    cuts.dedup();
    cuts
}

type Word<'a> = &'a [Symbol];
type Text<'a> = Vec<Vec<Word<'a>>>;
/// What is added to the counts of some words.
type Shift<'a> = BTreeMap<Word<'a>, f64>;

fn numbered(text: &Text) -> Cut {
    let mut counts = HashMap::<Word, usize>::default();
    text.iter().flatten().for_each(|word| *counts.entry(word).or_default() += 1);
    let mut words: Vec<Word> = counts.keys().copied().collect();
    words.sort_unstable_by_key(|word| (std::cmp::Reverse(counts[word]), *word));
    let numbers: HashMap<Word, usize> = words.iter().copied().zip(0..).collect();
    Cut {
        words: words.into_iter().map(Vec::from).collect(),
        sequences: text.iter().map(|words| words.iter().map(|word| numbers[word]).collect()).collect(),
    }
}

struct Lexicon<'a> {
    counts: HashMap<Word<'a>, f64>,
    total: f64,
    symbol_bits: f64,
}

impl<'a> Lexicon<'a> {
    fn count(&mut self, text: &Text<'a>) {
        self.counts.clear();
        text.iter().flatten().for_each(|word| *self.counts.entry(word).or_default() += 1.0);
        self.total = text.iter().map(Vec::len).sum::<usize>() as f64;
    }

    fn count_of(&self, word: Word) -> f64 {
        self.counts.get(word).copied().unwrap_or(0.0)
    }

    /// The bits that a shift adds.
    fn cost(&self, shift: &Shift) -> f64 {
        let bits = |word: Word, count: f64| match count > 0.0 {
            true => (word.len() + FRAME) as f64 * self.symbol_bits - x_log_x(count),
            false => 0.0,
        };
        let words = shift
            .iter()
            .map(|(word, by)| bits(word, self.count_of(word) + by) - bits(word, self.count_of(word)));
        words.sum::<f64>() + x_log_x(self.total + shift.values().sum::<f64>()) - x_log_x(self.total)
    }

    fn apply(&mut self, shift: &Shift<'a>) {
        for (&word, by) in shift {
            let count = self.count_of(word) + by;
            self.total += by;
            _ = if count > 0.0 { self.counts.insert(word, count) } else { self.counts.remove(word) };
        }
    }

    /// Makes words of the neighbours for which that pays most. Each word takes part once.
    fn join(&mut self, text: &Text<'a>, sequences: &'a Patterns) {
        let mut pairs = HashMap::<(Word, usize), f64>::default();
        for (words, (mut rest, _)) in text.iter().zip(sequences.iter()) {
            let mut last = None;
            for [first, second] in words.array_windows() {
                let pair = (&rest[..first.len() + second.len()], first.len());
                // In a run of one word, the pairs overlap.
                last = Some(pair).filter(|&pair| last != Some(pair) && pair.0.len() <= LONGEST_WORD);
                *pairs.entry(pair).or_default() += f64::from(last.is_some());
                rest = &rest[first.len()..];
            }
        }
        let shift =
            |(word, at): (Word<'a>, usize), count: f64| split_shift(word, [&word[..at], &word[at..]], -count);
        let mut gains: Vec<_> = (pairs.iter().filter(|&(_, &count)| count > 1.0))
            .map(|(&pair, &count)| (rank(self.cost(&shift(pair, count))), pair))
            .filter(|&(cost, _)| cost < 0)
            .collect();
        gains.sort_unstable();
        // A word whose best partner is taken waits for the next round.
        let mut taken = HashSet::default();
        for (_, pair @ (word, at)) in gains {
            let (first, second) = word.split_at(at);
            if taken.insert(first) & (first == second || taken.insert(second)) {
                self.apply(&shift(pair, pairs[&pair]));
            }
        }
    }

    /// Gives up words that others can spell, and cuts off starts and ends that several words share.
    fn split(&mut self, budget: &Budget) {
        let words: BTreeSet<Word> = self.counts.keys().copied().filter(|word| word.len() > 1).collect();
        let mut sharing = BTreeMap::<(bool, Word), Vec<(Word, Word)>>::new();
        for &word in &words {
            let count = self.counts.remove(word).unwrap_or(0.0);
            let shift = split_shift(word, self.cut(word, budget), count);
            self.counts.insert(word, count);
            if self.cost(&shift) < 0.0 {
                self.apply(&shift);
                continue;
            }
            for (start, end) in (1..word.len()).map(|at| word.split_at(at)) {
                sharing.entry((true, start)).or_default().push((word, end));
                sharing.entry((false, end)).or_default().push((word, start));
            }
        }
        for (&(is_start, part), words) in sharing.iter().filter(|(_, words)| budget.spend(200 * words.len()))
        {
            let is_known =
                |rest: Word| self.counts.contains_key(rest) || sharing[&(!is_start, rest)].len() > 1;
            let mut shift = Shift::new();
            for &(word, rest) in words.iter().filter(|(_, rest)| is_known(rest)) {
                for (word, by) in split_shift(word, [part, rest], self.count_of(word)) {
                    *shift.entry(word).or_default() += by;
                }
            }
            if self.cost(&shift) < 0.0 {
                self.apply(&shift);
            }
        }
    }

    /// The cheapest way to spell some symbols. One that is no word by itself has to become one.
    fn cut(&self, symbols: Word<'a>, budget: &Budget) -> Vec<Word<'a>> {
        let (longest, any) = (LONGEST_WORD.min(symbols.len()), libm::log2(self.total));
        budget.spend(4 * longest * symbols.len());
        // For each end, the least bits and the start of the last word.
        let mut best = vec![(0.0, 0)];
        for end in 1..=symbols.len() {
            let mut least = (best[end - 1].0 + any + (1 + FRAME) as f64 * self.symbol_bits, end - 1);
            for start in end.saturating_sub(longest)..end {
                if let Some(&count) = self.counts.get(&symbols[start..end]) {
                    let bits = best[start].0 + any - libm::log2(count);
                    least = if bits < least.0 { (bits, start) } else { least };
                }
            }
            best.push(least);
        }
        let ends = std::iter::successors(Some(symbols.len()), |&end| Some(best[end].1).filter(|&it| it > 0));
        let mut words: Vec<Word> = ends.map(|end| &symbols[best[end].1..end]).collect();
        words.reverse();
        words
    }
}

/// Spells `count` uses of a word by its parts.
fn split_shift<'a>(word: Word<'a>, parts: impl IntoIterator<Item = Word<'a>>, count: f64) -> Shift<'a> {
    let mut shift = Shift::from([(word, -count)]);
    parts.into_iter().for_each(|part| *shift.entry(part).or_default() += count);
    shift
}
