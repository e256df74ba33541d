//! Finds an M-of-N test by climbing from the best single condition, and from a vote of the best few.

use super::pool::Pool;
use crate::learn::effort::Effort;
use crate::learn::rule::{Condition, Test};
use crate::learn::table::{Attribute, Code, NULL, Rows, Table, heaviest};

/// A split is chosen on no more rows than this.
const MOST_ROWS: usize = 20_000;
/// A further condition must add this share to a test's gain, and more than the impurity of this many rows.
const LEAST_GAIN: f64 = 0.03;
const LUCK: f64 = 8.0;
/// Purities that differ by less than this are equal.
const TIE: f64 = 1e-6;

/// It holds if at least `least` of the conditions do.
#[derive(Clone)]
pub struct Split {
    pub least: usize,
    pub conditions: Vec<Condition>,
}

impl Split {
    pub fn holds(&self, table: &Table, row: usize) -> bool {
        self.met(table, row) >= self.least
    }

    fn met(&self, table: &Table, row: usize) -> usize {
        self.conditions.iter().filter(|condition| condition.holds(table, row)).count()
    }

    fn without(&self, at: usize) -> Split {
        let mut rest = self.clone();
        rest.conditions.remove(at);
        rest
    }

    /// The test, and by how much it lowers the Gini impurity of the rows.
    pub fn best(
        pool: &Pool,
        rows: &[usize],
        most_conditions: usize,
        effort: &Effort,
    ) -> Option<(Split, f64)> {
        let chosen = rows.len().min(MOST_ROWS);
        let search =
            Search::new(pool, (0..chosen).map(|at| rows[at * rows.len() / chosen]).collect(), effort)?;
        let single = search.extended(&Split { least: 1, conditions: Vec::new() });
        let starts = single.into_iter().chain(search.vote(most_conditions));
        let tops = starts.map(|start| search.climbed(start, most_conditions));
        let (mut split, purity) = tops.min_by(|a, b| search.worth(b).total_cmp(&search.worth(a)))?;
        let rows = Rows::from_iter(rows.iter().copied());
        split.conditions.iter_mut().for_each(|condition| condition.round_among(&rows, &pool.table));
        split.conditions.sort();
        Some((split, (purity - search.whole.purity()) / search.whole.total))
    }
}

/// The weights of the classes among some rows.
#[derive(Clone)]
struct Mixture {
    weights: Vec<f64>,
    total: f64,
    squares: f64,
}

impl Mixture {
    fn empty(classes: usize) -> Mixture {
        Mixture { weights: vec![0.0; classes], total: 0.0, squares: 0.0 }
    }

    fn add(&mut self, class: usize, weight: f64) {
        self.squares += weight * (2.0 * self.weights[class] + weight);
        self.weights[class] += weight;
        self.total += weight;
    }

    /// Its weight if it has one class, and otherwise less.
    fn purity(&self) -> f64 {
        self.squares / self.total
    }
}

/// A row's value in one column, and its position among the rows of the search.
type Cell = (Code, u32);

struct Search<'a> {
    table: &'a Table,
    rows: Vec<usize>,
    /// The class and the weight of each.
    cases: Vec<(usize, f64)>,
    /// For each attribute, sorted.
    columns: Vec<Vec<Cell>>,
    whole: Mixture,
    effort: &'a Effort<'a>,
}

impl<'a> Search<'a> {
    /// There is none if the rows have one class.
    fn new(pool: &'a Pool, rows: Vec<usize>, effort: &'a Effort<'a>) -> Option<Search<'a>> {
        let table = &pool.table;
        let cases: Vec<_> = rows.iter().map(|&row| (table.labels[row] as usize, pool.weight(row))).collect();
        let mut whole = Mixture::empty(table.classes.len());
        cases.iter().for_each(|&(class, weight)| whole.add(class, weight));
        if whole.purity() >= whole.total {
            return None;
        }
        let column = |attribute: &Attribute| {
            let mut cells: Vec<Cell> = rows.iter().map(|&row| attribute.codes[row]).zip(0..).collect();
            cells.sort_unstable();
            cells
        };
        let columns = table.attributes.iter().take_while(|_| effort.goes_on()).map(column).collect();
        Some(Search { table, rows, cases, columns, whole, effort })
    }

    /// The rows that pass, and the others.
    fn sides(&self, passes: impl Iterator<Item = bool>) -> [Mixture; 2] {
        let mut sides = [(); 2].map(|()| Mixture::empty(self.whole.weights.len()));
        passes
            .zip(&self.cases)
            .for_each(|(passes, &(class, weight))| sides[usize::from(!passes)].add(class, weight));
        sides
    }

    fn sides_of(&self, split: &Split) -> [Mixture; 2] {
        self.sides(self.rows.iter().map(|&row| split.holds(self.table, row)))
    }

    /// There is none unless it divides the rows.
    fn scored(&self, split: Split) -> Option<(Split, f64)> {
        let [passing, failing] = self.sides_of(&split);
        (passing.total > 0.0 && failing.total > 0.0).then(|| (split, passing.purity() + failing.purity()))
    }

    /// What a further condition must add to this purity.
    fn toll(&self, purity: f64) -> f64 {
        LEAST_GAIN * (purity - self.whole.purity())
            + LUCK * (self.whole.total - purity) / self.rows.len() as f64
    }

    fn worth(&self, (split, purity): &(Split, f64)) -> f64 {
        purity - split.conditions.len() as f64 * self.toll(*purity)
    }

    fn climbed(&self, mut best: (Split, f64), most_conditions: usize) -> (Split, f64) {
        while best.0.conditions.len() < most_conditions && best.1 < self.whole.total - TIE {
            let stricter = Split { least: best.0.least + 1, ..best.0.clone() };
            let longer = [&best.0, &stricter].into_iter().filter_map(|split| self.extended(split));
            match longer.max_by(|a, b| a.1.total_cmp(&b.1)).map(|longer| self.refitted(longer)) {
                Some(longer) if longer.1 > best.1 + self.toll(best.1) => best = self.shortened(longer),
                _ => break,
            }
        }
        best
    }

    /// The best M of the N columns that speak most against the commonest class. Climbing may not reach such a test,
    /// as two of its conditions can do worse than one.
    fn vote(&self, most_conditions: usize) -> Option<(Split, f64)> {
        let (commonest, start) =
            (heaviest(&self.whole.weights) as usize, self.sides(self.rows.iter().map(|_| false)));
        let mut voters = Vec::new();
        for (attribute, cells) in self.columns.iter().enumerate().take_while(|_| self.effort.goes_on()) {
            let against = |(test, score): (Test, Score)| {
                let condition = Condition { attribute, test };
                let sides = self.sides_of(&Split { least: 1, conditions: vec![condition.clone()] });
                let [passing, failing] = sides.map(|side| side.weights[commonest] / side.total);
                (passing < failing).then_some((score.purity, condition))
            };
            let tests = self.tests(&self.table.attributes[attribute], cells, &start);
            voters.extend(tests.into_iter().filter_map(against).max_by(|a, b| a.0.total_cmp(&b.0)));
        }
        voters.sort_by(|a, b| b.0.total_cmp(&a.0));
        let voters: Vec<Condition> =
            voters.into_iter().take(most_conditions).map(|(_, condition)| condition).collect();
        let sizes = (3..=voters.len()).flat_map(|count| (1..=count).map(move |least| (least, count)));
        let votes = sizes
            .take_while(|_| self.effort.goes_on())
            .filter_map(|(least, count)| self.scored(Split { least, conditions: voters[..count].to_vec() }));
        let best = votes.min_by(|a, b| self.worth(b).total_cmp(&self.worth(a)))?;
        Some(self.shortened(self.refitted(best)))
    }

    /// With each condition in turn replaced by the best one for its place.
    fn refitted(&self, mut best: (Split, f64)) -> (Split, f64) {
        for at in (0..best.0.conditions.len()).rev() {
            best = self.extended(&best.0.without(at)).filter(|other| other.1 > best.1 + TIE).unwrap_or(best);
        }
        best
    }

    /// Without the conditions that later ones have made idle.
    fn shortened(&self, (mut split, mut purity): (Split, f64)) -> (Split, f64) {
        for at in (0..split.conditions.len()).rev() {
            let shorter = [split.least, split.least - 1].into_iter().find_map(|least| {
                self.scored(Split { least, ..split.without(at) }).filter(|shorter| shorter.1 >= purity - TIE)
            });
            (split, purity) = shorter.unwrap_or((split, purity));
        }
        (split, purity)
    }

    /// With the best further condition, and the purity of its two sides. Only rows that are one short can change sides.
    fn extended(&self, split: &Split) -> Option<(Split, f64)> {
        let met: Vec<usize> = self.rows.iter().map(|&row| split.met(self.table, row)).collect();
        let start = self.sides(met.iter().map(|&met| met >= split.least));
        let mut best: Option<(Condition, Score)> = None;
        for (attribute, column) in self.columns.iter().enumerate().take_while(|_| self.effort.goes_on()) {
            let is_undecided = |cell: &&Cell| met[cell.1 as usize] + 1 == split.least;
            let cells: Vec<Cell> = column.iter().filter(is_undecided).copied().collect();
            for (test, score) in self.tests(&self.table.attributes[attribute], &cells, &start) {
                if best.as_ref().is_none_or(|(_, best)| score.beats(best)) {
                    best = Some((Condition { attribute, test }, score));
                }
            }
        }
        let (condition, score) = best?;
        let conditions = split.conditions.iter().cloned().chain([condition]).collect();
        Some((Split { least: split.least, conditions }, score.purity))
    }

    /// The best test of each kind on one column.
    fn tests(&self, attribute: &Attribute, cells: &[Cell], start: &[Mixture; 2]) -> Vec<(Test, Score)> {
        let (nulls, known) = cells.split_at(cells.partition_point(|cell| cell.0 == NULL));
        let (mut groups, mut tests) = (Vec::from_iter(known.chunk_by(|a, b| a.0 == b.0)), Vec::new());
        if !attribute.is_ordered() {
            let commonest = heaviest(&self.whole.weights) as usize;
            let permille = |group: &&[Cell]| {
                1000 * group.iter().filter(|cell| self.cases[cell.1 as usize].0 == commonest).count()
                    / group.len()
            };
            groups.sort_by_cached_key(permille);
        }
        for is_reversed in [false, true] {
            if let Some((taken, score)) = self.best_prefix(&groups, start) {
                let last = groups[taken - 1][0].0;
                let test = match attribute.is_ordered() {
                    true if taken == groups.len() && !nulls.is_empty() => Some(Test::Known),
                    true if is_reversed => Some(Test::From(last)).filter(|_| last > 1),
                    true => {
                        Some(Test::Below(last + 1)).filter(|_| last as usize + 1 < attribute.values.len())
                    }
                    false => Some(among(groups[..taken].iter().map(|group| group[0].0).collect(), attribute)),
                };
                tests.extend(test.map(|test| (test, score)));
            }
            groups.reverse();
        }
        if !nulls.is_empty() {
            tests.extend(self.best_prefix(&[nulls], start).map(|(_, score)| (Test::Null, score)));
        }
        tests
    }

    /// How many of the groups had best pass.
    fn best_prefix(&self, groups: &[&[Cell]], start: &[Mixture; 2]) -> Option<(usize, Score)> {
        let ([mut passing, mut failing], mut best) = (start.clone(), None);
        for (group, taken) in groups.iter().zip(1..) {
            for &(_, at) in *group {
                let (class, weight) = self.cases[at as usize];
                passing.add(class, weight);
                failing.add(class, -weight);
            }
            let score = Score { purity: passing.purity() + failing.purity(), passing: passing.total };
            if failing.total > 0.0 && best.as_ref().is_none_or(|(_, best)| score.beats(best)) {
                best = Some((taken, score));
            }
        }
        best
    }
}

#[derive(Clone, Copy)]
struct Score {
    purity: f64,
    passing: f64,
}

impl Score {
    /// Of a test and its opposite, the one that fewer rows pass makes the better rule.
    fn beats(&self, other: &Score) -> bool {
        self.purity > other.purity + TIE
            || (self.purity >= other.purity - TIE && self.passing < other.passing)
    }
}

fn among(mut codes: Vec<Code>, attribute: &Attribute) -> Test {
    codes.sort_unstable();
    let mut others = (1..attribute.values.len() as Code).filter(|code| codes.binary_search(code).is_err());
    match (others.next(), others.next()) {
        (None, _) if codes.len() > 1 => Test::Known,
        (Some(other), None) if codes.len() > 1 => Test::Except(other),
        _ => Test::Among(codes),
    }
}
