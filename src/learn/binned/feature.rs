//! How a column's values fall into bins.

use super::chance::worth_naming;
use crate::learn::effort::Effort;
use crate::learn::rule::{Condition, Test};
use crate::learn::table::{Attribute, Code, NULL, Table};
use std::ops::Range;

pub const BINS: usize = 64;
/// A nominal column with more values than bins becomes several features, up to this many.
const MOST_PAGES: usize = 32;

/// Bin 0 holds null.
#[derive(Clone)]
pub struct Feature {
    pub attribute: usize,
    pub is_ordered: bool,
    /// How many of the bins, from 1 on, a condition may name. One more holds the values of other pages.
    pub named: usize,
    pub bins: usize,
    bin_of: Vec<u8>,
}

/// A condition: the set of bins that pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Split {
    pub feature: usize,
    pub bins: u64,
}

impl Split {
    #[inline]
    pub fn passes(self, row: &[u8]) -> bool {
        self.bins >> (row[self.feature] % BINS as u8) & 1 == 1
    }
}

impl Feature {
    pub fn all_of(table: &Table, effort: &Effort) -> Vec<Feature> {
        // Half of the mass is shared equally among the classes, so that a rare one gets bins of its own.
        let mass = |rows: &Vec<usize>| 1.0 + table.len() as f64 / (table.classes.len() * rows.len()) as f64;
        let masses: Vec<f64> = table.by_class().iter().map(mass).collect();
        let features = |(at, attribute): (usize, &Attribute)| {
            let mut by_code = vec![0.0; attribute.values.len()];
            for (&code, &label) in attribute.codes.iter().zip(&table.labels) {
                by_code[code as usize] += masses[label as usize];
            }
            if attribute.is_ordered() {
                vec![Feature::ordered(at, &by_code)]
            } else {
                let mut codes: Vec<usize> = (1..by_code.len()).filter(|&code| by_code[code] > 0.0).collect();
                if codes.len() > BINS - 2 {
                    codes = worth_naming(&attribute.codes, &table.labels, table.classes.len());
                }
                Feature::pages(at, codes, &by_code)
            }
        };
        let attributes = table.attributes.iter().enumerate().collect();
        effort.job.workers().map(attributes, features).into_iter().flatten().collect()
    }

    /// Bins of about equal mass, except that a frequent value does not use up the others' share.
    fn ordered(attribute: usize, masses: &[f64]) -> Feature {
        let mut mass_left: f64 = masses[1..].iter().sum();
        let mut values_left = masses[1..].iter().filter(|&&mass| mass > 0.0).count();
        let (mut bin_of, mut bin, mut filled) = (vec![0], 1, 0.0);
        for &mass in &masses[1..] {
            let spare = BINS - 1 - bin;
            let is_full =
                values_left <= spare || (filled + mass / 2.0) * (spare + 1) as f64 > mass_left + filled;
            if mass > 0.0 && filled > 0.0 && spare > 0 && is_full {
                (bin, filled) = (bin + 1, 0.0);
            }
            bin_of.push(bin as u8);
            filled += mass;
            mass_left -= mass;
            values_left -= usize::from(mass > 0.0);
        }
        Feature { attribute, is_ordered: true, named: bin, bins: bin + 1, bin_of }
    }

    fn pages(attribute: usize, mut codes: Vec<usize>, masses: &[f64]) -> Vec<Feature> {
        codes.sort_by(|&a, &b| masses[b].total_cmp(&masses[a]));
        let page = |page: &[usize]| {
            let mut bin_of = vec![page.len() as u8 + 1; masses.len()];
            bin_of[NULL as usize] = 0;
            page.iter().zip(1..).for_each(|(&code, bin)| bin_of[code] = bin);
            Feature { attribute, is_ordered: false, named: page.len(), bins: page.len() + 2, bin_of }
        };
        codes.chunks(BINS - 2).take(MOST_PAGES).map(page).collect()
    }

    #[inline]
    pub fn bin(&self, table: &Table, row: usize) -> u8 {
        self.bin_of[table.attributes[self.attribute].codes[row] as usize]
    }

    pub fn all_bins(&self) -> u64 {
        u64::MAX >> (BINS - self.bins)
    }

    /// How hard a condition is to read, where a comparison is 1.
    pub fn length(&self, bins: u64) -> f32 {
        if self.is_ordered || bins >> (self.bins - 1) == 1 {
            1.0
        } else {
            set_length(bins.count_ones() as usize)
        }
    }

    pub fn condition(&self, bins: u64) -> Condition {
        let codes = |passing: bool| {
            let passes = move |&code: &Code| (bins >> self.bin_of[code as usize] & 1 == 1) == passing;
            (1..self.bin_of.len() as Code).filter(passes)
        };
        let test = match bins {
            1 => Test::Null,
            _ if bins == self.all_bins() - 1 => Test::Known,
            _ if self.is_ordered && bins & 2 == 0 => Test::From(self.start_of(bins.trailing_zeros() as u8)),
            _ if self.is_ordered => Test::Below(self.start_of(bins.ilog2() as u8 + 1)),
            _ if bins >> (self.bins - 1) == 1 => codes(false).next().map_or(Test::Known, Test::Except),
            _ => Test::Among(codes(true).collect()),
        };
        Condition { attribute: self.attribute, test }
    }

    /// The thresholds that lie within the two bins on either side of this one.
    pub fn around(&self, threshold: Code) -> Range<Code> {
        let bin = self.bin_of[threshold as usize];
        self.start_of(bin - 1).max(1) + 1..self.start_of(bin + 1)
    }

    /// Moves the edge of a bin to this threshold.
    pub fn align(&mut self, threshold: Code) {
        let bin = self.bin_of[threshold as usize];
        let (start, end) = (self.start_of(bin) as usize, self.start_of(bin + 1) as usize);
        match bin {
            1 => self.bin_of[threshold as usize..end].fill(2),
            _ => self.bin_of[start..threshold as usize].fill(bin - 1),
        }
    }

    fn start_of(&self, bin: u8) -> Code {
        self.bin_of.partition_point(|&own| own < bin) as Code
    }
}

/// A further value in a set is much easier to read than a further condition.
pub fn set_length(values: usize) -> f32 {
    1.0 + 0.3 * (values as f32 - 1.0)
}
