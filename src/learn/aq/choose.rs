//! Chooses the attributes that matter (AQPLUS), and rows that represent their class (ESEL).

use super::star::distances;
use crate::learn::binned::shuffle;
use crate::learn::effort::Effort;
use crate::learn::options::{Cover, Method, Options};
use crate::learn::table::{Table, heaviest};

/// Attributes are tried on no more rows than this.
const MOST_TRIED_ROWS: usize = 400;
/// About how often each attribute would be tried if none stood out.
const TRIALS_EACH: usize = 12;

/// Runs AQ on random subsets. An attribute that wide rules use is drawn more often, and the most useful stay.
pub fn attributes(table: &Table, wanted: usize, effort: &Effort) -> Vec<usize> {
    let (count, mut random) = (table.attributes.len(), fastrand::Rng::with_seed(1));
    let mut rows: Vec<usize> = (0..table.len()).collect();
    let options = Options { cover: Cover::Intersecting, star: 2, ..Options::of(Method::Aq) };
    let drawn = count.min(2 * wanted.min(count) + 1);
    let (mut earned, mut tried) = (vec![0.0; count], vec![1.0; count]);
    let most_useful = |how_many: usize, usefulness: Vec<f64>| {
        let mut order: Vec<usize> = (0..count).collect();
        order.sort_by(|&a, &b| usefulness[b].total_cmp(&usefulness[a]));
        order.truncate(how_many);
        order.sort_unstable();
        order
    };
    for _ in (0..TRIALS_EACH * count / drawn.max(1)).take_while(|_| wanted < count && effort.goes_on()) {
        // The mean keeps those in play that have been of no use so far.
        let mean = earned.iter().sum::<f64>() / tried.iter().sum::<f64>() + 1e-9;
        let subset = most_useful(
            drawn,
            (0..count).map(|at| random.f64() * (earned[at] / tried[at] + mean).sqrt()).collect(),
        );
        shuffle(&mut rows, &mut random);
        let sample = table.select(&rows[..rows.len().min(MOST_TRIED_ROWS)], &subset);
        for rule in super::learn(&sample.reconciled(), &options, effort).rules {
            let right = rule.rows_among(&sample, sample.rows_of(rule.class)).count_ones(..) as f64;
            for same in rule.conditions.chunk_by(|a, b| a.attribute == b.attribute) {
                let alone = crate::learn::rule::matching(&sample, same, sample.all_rows());
                let barred = alone.zeroes().filter(|&row| sample.labels[row] != rule.class).count() as f64;
                earned[subset[same[0].attribute]] += right * right * barred;
            }
        }
        subset.iter().for_each(|&at| tried[at] += 1.0);
    }
    most_useful(wanted, earned.iter().zip(&tried).map(|(earned, tried)| earned / tried).collect())
}

/// Of each class, the rows that lie farthest apart, as they outline it.
pub fn rows(table: &Table, wanted: usize, effort: &Effort) -> Vec<usize> {
    let mut chosen = Vec::new();
    for rows in table.by_class().into_iter().filter(|rows| !rows.is_empty()) {
        if rows.len() <= wanted {
            chosen.extend(rows);
            continue;
        }
        let class = table.with_rows(&rows);
        let mut gaps = distances(&class, 0);
        for turn in (0..wanted).take_while(|&turn| turn == 0 || effort.goes_on()) {
            let farthest = heaviest(&gaps) as usize;
            chosen.push(rows[farthest]);
            let nearest = |(gap, distance): (&mut f32, f32)| {
                *gap = if turn == 0 { distance } else { gap.min(distance) }
            };
            gaps.iter_mut().zip(distances(&class, farthest)).for_each(nearest);
            gaps[farthest] = -1.0;
        }
    }
    chosen.sort_unstable();
    chosen
}
