//! Builds alignments a row at a time.
//!
//! Partial alignments compete only with those that match as many symbols, so a row that matches nothing yet, such as
//! the phrase between two words, gets its turn. At the end, the best ones take any row that shortens their code.

use super::super::{Symbol, budget::Budget, rank};
use super::openings::{Openings, Sides, places};
use super::score::{Leftovers, Score};
use super::store::RAW_BITS;
use super::{Alignment, Bound, Bounds, Store, hits, joins::joins};
use foldhash::HashSet;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

/// At least this many of the best alignments are finished.
const FINISHED: usize = 12;
/// A new pattern shorter than this has fewer beams, and so each may be wider.
const SHORT: usize = 16;
// What a partial alignment is charged for each row, and for each symbol that it has skipped but may yet match.
const ROW_BITS: f64 = 0.5;
const SKIPPED_BITS: f64 = 4.0;
/// And for each unmatched symbol of a kind that the new pattern shows, as it should have shown this one.
const UNSEEN_BITS: f64 = 8.0;

/// One that can at best come within this many bits of the best so far is given up.
const MARGIN_BITS: f64 = 16.0;

/// Bits, columns, the first pattern, and the order of arrival.
type Key = (i64, usize, usize, usize);

struct Search<'a> {
    new: &'a [Symbol],
    kinds: HashSet<Symbol>,
    store: &'a Store<'a>,
    bounds: Bounds,
    budget: &'a Budget<'a>,
    openings: Openings<'a>,
    /// The alignments to extend, by their number of hits.
    beams: Vec<BTreeMap<Key, Rc<Alignment>>>,
    best: BTreeMap<Key, (Rc<Alignment>, Score)>,
    /// The digests of what has been offered to each.
    queued: HashSet<u64>,
    scored: HashSet<u64>,
    reached: BTreeSet<Bound>,
}

/// The alignments found, the best first, and the bounds that mattered.
pub fn run(
    new: &[Symbol],
    store: &Store,
    bounds: Bounds,
    budget: &Budget,
) -> (Vec<(Alignment, Score)>, BTreeSet<Bound>) {
    let mut search = Search {
        new,
        kinds: new.iter().copied().collect(),
        store,
        bounds,
        budget,
        openings: Openings::new(new, store, breadth(bounds), budget),
        beams: vec![BTreeMap::new(); new.len() + 1],
        best: BTreeMap::new(),
        queued: HashSet::default(),
        scored: HashSet::default(),
        reached: BTreeSet::new(),
    };
    for pattern in search.openings.seeds() {
        search.add_row(&Alignment::default(), pattern, &vec![None; store.patterns.get(pattern).len()]);
    }
    search.grow();
    search.finish();
    search.results()
}

/// How many patterns are tried in one place, and how many results are kept.
fn breadth(bounds: Bounds) -> usize {
    4 * bounds.beam.max(bounds.best)
}

/// The columns on either side of some places.
fn beside(places: &[usize], alignment: &Alignment) -> impl Iterator<Item = usize> {
    places.iter().flat_map(|&at| at.saturating_sub(1)..alignment.columns.len().min(at + 1))
}

impl Search<'_> {
    fn width(&self) -> usize {
        self.bounds.beam * (SHORT / self.new.len().max(1)).max(1)
    }

    fn grow(&mut self) {
        for hits in 1..self.new.len() {
            for _ in 0..self.width() {
                let Some((_, alignment)) = self.beams[hits].pop_first() else { break };
                let places = self.open_places(&alignment, true);
                self.extend(&alignment, &places);
            }
            if !std::mem::take(&mut self.beams[hits]).is_empty() {
                self.reached.insert(Bound::Beam);
            }
        }
        self.reached.extend(self.openings.is_narrowed.then_some(Bound::Beam));
    }

    fn finish(&mut self) {
        let mut finished = HashSet::default();
        loop {
            let mut best = self.best.iter().take(self.bounds.best.max(FINISHED));
            let Some((_, (alignment, _))) = best.find(|&(&key, _)| finished.insert(key)) else { return };
            let alignment = Rc::clone(alignment);
            let places = self.open_places(&alignment, false);
            self.extend(&alignment, &places);
        }
    }

    /// Where a row could put symbols: anywhere, or only where they might match more of the new pattern.
    fn open_places(&mut self, alignment: &Alignment, must_match: bool) -> Vec<(Sides, usize)> {
        let sides: Vec<_> = places(&Vec::from_iter(alignment.unified())).collect();
        let gaps = alignment.gaps(self.new.len()).filter(|gap| !must_match || !gap.new.is_empty());
        let places = gaps.flat_map(|gap| gap.columns.start..=gap.columns.end);
        places.map(|at| (sides[at], at)).filter(|&(sides, _)| self.openings.is_open(sides)).collect()
    }

    fn extend(&mut self, alignment: &Alignment, places: &[(Sides, usize)]) {
        if self.budget.is_spent() || places.is_empty() {
            return;
        }
        if alignment.patterns.len() >= self.bounds.rows {
            self.reached.insert(Bound::Rows);
            return;
        }
        let mut trials: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for &(sides, at) in places {
            self.openings
                .fillers(sides)
                .iter()
                .for_each(|&pattern| trials.entry(pattern).or_default().push(at));
        }
        for (pattern, places) in trials {
            for joins in joins(alignment, pattern, &places, self.store, self.budget) {
                self.add_row(alignment, pattern, &joins);
            }
        }
    }

    fn add_row(&mut self, alignment: &Alignment, pattern: usize, joins: &[Option<usize>]) {
        let (wider, fresh) = alignment.with_row(pattern, self.store.patterns.get(pattern), joins);
        let ways = hits::ways(&wider, &fresh, self.new, self.budget);
        for way in &ways {
            let mut matched = wider.clone();
            way.iter().for_each(|&(column, position)| matched.columns[column].hit = Some(position));
            self.offer(matched, None);
        }
        // A single hit may be chance, and belong to another row.
        if !alignment.patterns.is_empty() && ways.first().is_none_or(|way| way.len() == 1) {
            self.offer(wider, Some(&fresh));
        }
    }

    /// `idle` has the columns that the last row added, if it matched nothing. It then has to open a way to more.
    fn offer(&mut self, alignment: Alignment, idle: Option<&[usize]>) {
        const STEPS_PER_COLUMN: usize = 16;
        self.budget.spend(STEPS_PER_COLUMN * alignment.columns.len());
        let digest = alignment.digest();
        if self.queued.contains(&digest) {
            return;
        }
        let (alignment, arrival) = (Rc::new(alignment), self.scored.len() + self.queued.len());
        let key = |bits: f64| (rank(bits), alignment.columns.len(), alignment.patterns[0], arrival);
        let mut leftovers = Leftovers::of(&alignment, self.new, self.store);
        if self.scored.insert(digest) {
            let score = leftovers.score(&alignment, self.store);
            self.best.insert(key(-score.saved), (Rc::clone(&alignment), score));
            if self.best.len() > breadth(self.bounds) {
                self.best.pop_last();
            }
        }

        let places: Vec<usize> = self.open_places(&alignment, true).into_iter().map(|(_, at)| at).collect();
        let is_pending =
            |column: usize| [column, column + 1].iter().any(|at| places.binary_search(at).is_ok());
        if places.is_empty() || idle.is_some_and(|fresh| !fresh.iter().any(|&column| is_pending(column))) {
            return;
        }
        self.queued.insert(digest);
        beside(&places, &alignment).for_each(|at| leftovers.prices[at] = 0.0);
        let columns = alignment.columns.iter().zip(&leftovers.prices);
        let unseen =
            columns.filter(|&(column, &price)| price > 0.0 && self.kinds.contains(&column.symbol)).count();
        let code = leftovers.score(&alignment, self.store).code;
        let (lost, skipped) = self.left_out(&alignment, &places);
        let hope = RAW_BITS * (self.new.len() - lost) as f64 - code - self.first_link(&alignment, &places);
        if self.best.first_key_value().is_some_and(|(_, (_, best))| hope + MARGIN_BITS < best.saved) {
            return;
        }
        let bits = code
            + RAW_BITS * lost as f64
            + SKIPPED_BITS * skipped as f64
            + UNSEEN_BITS * unseen as f64
            + ROW_BITS * alignment.patterns.len() as f64;
        let (width, beam) = (self.width(), &mut self.beams[alignment.hits().count()]);
        beam.insert(key(bits), Rc::clone(&alignment));
        // One more than is extended, to show that the beam was full.
        if beam.len() > width + 1 {
            beam.pop_last();
        }
    }

    /// What a lone row and its partner have yet to pay to be tied at one of these places.
    fn first_link(&self, alignment: &Alignment, places: &[usize]) -> f64 {
        let links = beside(places, alignment).map(|at| self.store.price(alignment.columns[at].symbol).link);
        2.0 * links.reduce(f64::min).filter(|_| alignment.patterns.len() == 1).unwrap_or(0.0)
    }

    /// How many symbols of the new pattern are out of reach of these open places, and how many others lie between
    /// two hits.
    fn left_out(&self, alignment: &Alignment, places: &[usize]) -> (usize, usize) {
        let (mut lost, mut skipped) = (0, 0);
        for gap in alignment.gaps(self.new.len()) {
            let next = places.get(places.partition_point(|&at| at < gap.columns.start));
            if next.is_none_or(|&at| at > gap.columns.end) {
                lost += gap.new.len();
            } else if gap.new.start > 0 && gap.new.end < self.new.len() {
                skipped += gap.new.len();
            }
        }
        (lost, skipped)
    }

    /// Of alignments that differ only in their hits, it keeps the best.
    fn results(mut self) -> (Vec<(Alignment, Score)>, BTreeSet<Bound>) {
        let mut seen = HashSet::default();
        let found: Vec<_> = (self.best.into_values())
            .filter(|(it, _)| seen.insert((it.sorted_patterns(), Vec::from_iter(it.unified()))))
            .map(|(alignment, score)| (alignment.with_rows_sorted(self.store.patterns), score))
            .collect();
        let known = self.new.iter().filter(|&&symbol| !self.store.holders(symbol).is_empty()).count();
        if let Some((best, _)) = found.first().filter(|(best, _)| best.hits().count() == known) {
            self.reached.retain(|&bound| bound == Bound::Rows && best.patterns.len() == self.bounds.rows);
        }
        // Where no two rows did better than one, more of them are not likely to.
        if found.first().is_some_and(|(best, _)| best.patterns.len() == 1) {
            self.reached.remove(&Bound::Beam);
        }
        self.reached.extend(self.budget.is_spent().then_some(Bound::Steps));
        (found, self.reached)
    }
}
