//! Groups words by their neighbours, the most alike first, and keeps the stage with the shortest grammar.

use super::super::{Patterns, budget::Budget, x_log_x};
use super::model::{Grammar, Item, Member};
use super::words::Cut;

/// Only this many of the commonest words are grouped here.
const MOST_WORDS: usize = 500;
/// Of more stages than this, only some are measured.
const MEASURED: usize = 40;

pub fn grammar(cut: &Cut, sequences: &Patterns, budget: &Budget) -> Grammar {
    let mut uses = vec![0.0; cut.words.len()];
    for (words, (_, frequency)) in cut.sequences.iter().zip(sequences.iter()) {
        words.iter().for_each(|&word| uses[word] += frequency);
    }
    let stage = |class_of: &[usize]| {
        let mut classes = vec![Vec::new(); cut.words.len() + 1];
        let slot = |&word: &usize| Item::Class(class_of[word] as u32 + 1);
        for (words, (_, uses)) in cut.sequences.iter().zip(sequences.iter()) {
            classes[0].push(Member { items: words.iter().map(slot).collect(), uses });
        }
        for ((symbols, &uses), class) in cut.words.iter().zip(&uses).zip(class_of) {
            classes[class + 1]
                .push(Member { items: symbols.iter().copied().map(Item::Symbol).collect(), uses });
        }
        let grammar = Grammar::new(classes, sequences);
        budget.spend(grammar.effort() + 16 * cut.sequences.iter().map(Vec::len).sum::<usize>());
        grammar
    };
    let mut class_of = Vec::from_iter(0..cut.words.len());
    let mut best = stage(&class_of);
    let mut neighbours = Neighbours::of(cut);
    while budget.spend(8 * neighbours.alive.len().pow(2))
        && let Some((kept, gone)) = neighbours.most_alike()
    {
        neighbours.merge(kept, gone);
        class_of.iter_mut().filter(|class| **class == gone).for_each(|class| *class = kept);
        if neighbours.alive.len() <= MEASURED || neighbours.alive.len().is_multiple_of(MEASURED) {
            best = std::cmp::min_by_key(best, stage(&class_of), Grammar::rank);
        }
    }
    best.renumbered()
}

/// How often each class follows each. After the classes come the rarer words as one, and the ends of a sequence.
struct Neighbours {
    pairs: Vec<Vec<f64>>,
    totals: Vec<f64>,
    /// For two classes, the sum of [`mixing`] over the neighbours that they share.
    shared: Vec<Vec<f64>>,
    alive: Vec<usize>,
}

/// The bits that it takes to tell two kinds apart.
fn mixing(a: f64, b: f64) -> f64 {
    if a > 0.0 && b > 0.0 { x_log_x(a + b) - x_log_x(a) - x_log_x(b) } else { 0.0 }
}

impl Neighbours {
    fn of(cut: &Cut) -> Self {
        let words = cut.words.len().min(MOST_WORDS);
        let (size, edge) = (words + 2, words + 1);
        let mut pairs = vec![vec![0.0; size]; size];
        for sequence in &cut.sequences {
            let mut before = edge;
            for class in sequence.iter().map(|&word| word.min(words)).chain([edge]) {
                pairs[before][class] += 1.0;
                before = class;
            }
        }
        let totals = pairs.iter().map(|row| row.iter().sum()).collect();
        let mut it =
            Neighbours { pairs, totals, shared: vec![vec![0.0; size]; size], alive: (0..words).collect() };
        (0..size).for_each(|neighbour| it.count_neighbour(neighbour, 1.0));
        it
    }

    /// Adds what one neighbour gives to each two classes, or takes it away.
    fn count_neighbour(&mut self, neighbour: usize, sign: f64) {
        let before = self.alive.iter().map(|&class| (class, self.pairs[neighbour][class])).collect();
        let after = self.alive.iter().map(|&class| (class, self.pairs[class][neighbour])).collect();
        for mut counts in [before, after] as [Vec<(usize, f64)>; 2] {
            counts.retain(|&(_, count)| count > 0.0);
            for (at, &(a, of_a)) in counts.iter().enumerate() {
                counts[at + 1..].iter().for_each(|&(b, of_b)| self.shared[a][b] += sign * mixing(of_a, of_b));
            }
        }
    }

    /// The two classes whose neighbours tell least about which is which.
    fn most_alike(&self) -> Option<(usize, usize)> {
        let mut best = (1e-9, None);
        for (at, &a) in self.alive.iter().enumerate() {
            for &b in self.alive[at + 1..].iter().filter(|&&b| self.shared[a][b] > 1e-6) {
                let likeness = self.shared[a][b] / mixing(self.totals[a], self.totals[b]);
                if likeness > best.0 {
                    best = (likeness, Some((a, b)));
                }
            }
        }
        best.1
    }

    fn merge(&mut self, kept: usize, gone: usize) {
        self.alive.retain(|&class| class != gone);
        [kept, gone].into_iter().for_each(|neighbour| self.count_neighbour(neighbour, -1.0));
        for other in 0..self.pairs.len() {
            self.pairs[kept][other] += std::mem::take(&mut self.pairs[gone][other]);
        }
        for row in &mut self.pairs {
            row[kept] += std::mem::take(&mut row[gone]);
        }
        self.totals[kept] += self.totals[gone];
        self.count_neighbour(kept, 1.0);
        let pairs = &self.pairs;
        for &other in self.alive.iter().filter(|&&other| other != kept) {
            let by = |it: usize| {
                mixing(pairs[kept][it], pairs[other][it]) + mixing(pairs[it][kept], pairs[it][other])
            };
            self.shared[kept.min(other)][kept.max(other)] = (0..pairs.len()).map(by).sum();
        }
    }
}
