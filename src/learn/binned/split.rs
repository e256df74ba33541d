//! Finds the best single condition for some rows.

use super::Binned;
use super::feature::{BINS, Feature, Split, set_length};
use std::ops::{Add, Sub};

/// Two sums over rows: the weight for and against a rule, or a gradient and its curvature.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(align(8))]
pub struct Tally(pub f32, pub f32);

impl Add for Tally {
    type Output = Tally;

    #[inline]
    fn add(self, other: Tally) -> Tally {
        Tally(self.0 + other.0, self.1 + other.1)
    }
}

impl Sub for Tally {
    type Output = Tally;

    #[inline]
    fn sub(self, other: Tally) -> Tally {
        Tally(self.0 - other.0, self.1 - other.1)
    }
}

#[derive(Clone, Copy)]
pub struct Item {
    pub row: usize,
    pub tally: Tally,
}

impl Tally {
    pub fn of(items: &[Item]) -> Tally {
        items.iter().fold(Tally::default(), |sum, item| sum + item.tally)
    }
}

#[derive(Clone, Copy)]
pub struct Found {
    pub split: Split,
    pub score: f32,
}

impl Binned<'_> {
    /// The best split of each of these features, by the `score` of the tally that passes and of its length.
    pub fn best_splits(
        &self,
        items: &[Item],
        features: &[usize],
        score: impl Fn(Tally, f32) -> f32,
    ) -> impl Iterator<Item = Found> {
        let mut histograms = vec![[Tally::default(); BINS]; features.len()];
        for item in items {
            let row = self.row(item.row);
            let add = |histogram: &mut [Tally; BINS], bin: u8| {
                let sum = &mut histogram[bin as usize % BINS];
                *sum = *sum + item.tally;
            };
            if features.len() == row.len() {
                histograms.iter_mut().zip(row).for_each(|(histogram, &bin)| add(histogram, bin));
            } else {
                histograms.iter_mut().zip(features).for_each(|(histogram, &at)| add(histogram, row[at]));
            }
        }
        features.iter().enumerate().filter_map(move |(at, &feature)| {
            let (bins, score) = best_bins(&self.features[feature], &histograms[at], &score)?;
            Some(Found { split: Split { feature, bins }, score })
        })
    }

    /// `features` are in order.
    pub fn best_split(
        &self,
        items: &[Item],
        features: &[usize],
        score: impl Fn(Tally, f32) -> f32,
    ) -> Option<Found> {
        self.best_splits(items, features, score)
            .reduce(|best, next| if next.score > best.score { next } else { best })
    }

    pub fn keep_passing(&self, items: &mut Vec<Item>, split: Split) {
        // Without a branch, which would be unpredictable.
        let mut kept = 0;
        for at in 0..items.len() {
            items[kept] = items[at];
            kept += usize::from(split.passes(self.row(items[at].row)));
        }
        items.truncate(kept);
    }
}

fn best_bins(
    feature: &Feature,
    histogram: &[Tally; BINS],
    score: impl Fn(Tally, f32) -> f32,
) -> Option<(u64, f32)> {
    let mut best = (0, f32::MIN);
    let mut offer = |bins: u64, tally: Tally, length: f32| {
        let score = score(tally, length);
        if score > best.1 {
            best = (bins, score);
        }
    };
    let (mut used, mut count, mut known) = ([0; BINS], 0, Tally::default());
    for (bin, &tally) in histogram[..feature.bins].iter().enumerate().skip(1) {
        used[count] = bin;
        count += usize::from(tally != Tally::default());
        known = known + tally;
    }
    let (used, not_null) = (&mut used[..count], feature.all_bins() - 1);
    if histogram[0] != Tally::default() && count > 0 {
        offer(1, histogram[0], 1.0);
        offer(not_null, known, 1.0);
    }
    if feature.is_ordered {
        let mut below = Tally::default();
        for pair in used.windows(2) {
            below = below + histogram[pair[0]];
            let bins = (1 << (pair[0] + pair[1]).div_ceil(2)) - 2;
            offer(bins, below, 1.0);
            offer(not_null & !bins, known - below, 1.0);
        }
    } else if count > 1 {
        let named = used.partition_point(|&bin| bin <= feature.named);
        let used = &mut used[..named];
        used.iter().for_each(|&bin| offer(1 << bin, histogram[bin], 1.0));
        if feature.named > 2 {
            used.iter().for_each(|&bin| offer(not_null & !(1 << bin), known - histogram[bin], 1.0));
            // The best set is a run of the values in the order of their ratios.
            let ratio = |bin: usize| histogram[bin].0 / histogram[bin].1;
            used.sort_by(|&a, &b| ratio(b).total_cmp(&ratio(a)));
            let (mut bins, mut tally) = (0, Tally::default());
            for (at, &bin) in used.iter().enumerate().take(count - 1) {
                (bins, tally) = (bins | 1 << bin, tally + histogram[bin]);
                offer(bins, tally, set_length(at + 1));
            }
        }
    }
    (best.0 != 0).then_some(best)
}
