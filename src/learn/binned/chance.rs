//! Among thousands of rare values, such as postcodes, some go with a class by luck. Rules must not name those.

use crate::learn::table::{Class, Code, NULL};

/// A value with this many rows may matter together with other columns, even if it does not alone.
const COMMON: usize = 100;
/// How many standard deviations are beyond luck.
const BEYOND_LUCK: f64 = 3.0;

/// The codes that are common, or that tell the class on their own; and all, if the rest together do.
pub fn worth_naming(codes: &[Code], labels: &[Class], classes: usize) -> Vec<usize> {
    let mut shares = vec![0.0; classes];
    labels.iter().for_each(|&label| shares[label as usize] += 1.0 / labels.len() as f64);
    let mut rows: Vec<_> =
        codes.iter().copied().zip(labels.iter().copied()).filter(|row| row.0 != NULL).collect();
    rows.sort_unstable();
    let values: Vec<_> = rows.chunk_by(|a, b| a.0 == b.0).collect();
    // Chernoff's bound lets chance pass this for about one value in ten such columns.
    let needed = libm::log(10.0 * (values.len() * classes) as f64);
    let (mut telling, mut rest) = (Vec::new(), Vec::new());
    let (mut pairs, mut agreeing) = (0, 0);
    for value in values {
        let groups = || value.chunk_by(|a, b| a.1 == b.1);
        let stands_out = |group: &[(Code, Class)]| {
            surprise(group.len(), value.len(), shares[group[0].1 as usize]) > needed
        };
        if value.len() >= COMMON || groups().any(stands_out) {
            telling.push(value[0].0 as usize);
            continue;
        }
        rest.push(value[0].0 as usize);
        pairs += value.len() * (value.len() - 1) / 2;
        agreeing += groups().map(|group| group.len() * (group.len() - 1) / 2).sum::<usize>();
    }
    let by_chance: f64 = shares.iter().map(|share| share * share).sum();
    let (expected, variance) = (pairs as f64 * by_chance, pairs as f64 * by_chance * (1.0 - by_chance));
    if agreeing as f64 - expected > BEYOND_LUCK * variance.sqrt() {
        telling.extend(rest);
        telling.sort_unstable();
    }
    telling
}

/// In nats, at so many `hits` in `rows` if each has this `chance`.
fn surprise(hits: usize, rows: usize, chance: f64) -> f64 {
    let part = |count: usize, chance: f64| match count {
        0 => 0.0,
        _ => count as f64 * libm::log(count as f64 / (rows as f64 * chance)),
    };
    part(hits, chance) + part(rows - hits, 1.0 - chance)
}
