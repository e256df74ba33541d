//! A list learned from few or noisy rows follows their accidents. So a boosted ensemble gives its opinion of
//! those rows, and of many more that are mixed from them, and the list is learned from that.

use crate::learn::binned::{Binned, Feature};
use crate::learn::boost::{self, Odds, Plan};
use crate::learn::effort::Effort;
use crate::learn::rule::Size;
use crate::learn::table::{Class, heaviest};

/// Rows are made until there are this many in all, within the bounds below.
const ENOUGH_ROWS: usize = 6_700;
const FEWEST_MADE: usize = 1_500;
const MOST_MADE: usize = 6_000;
const MOST_MADE_FROM_ONE: usize = 20;
/// The most that the made rows may weigh, as a share of all.
const MADE_SHARE: f32 = 0.7;
/// How far a real row's own class counts against the teacher's opinion.
const TRUST: f32 = 0.5;
/// A row is mixed with the nearest of this many, and takes this share of its values.
const PARTNERS: usize = 8;
const MIXED_SHARE: f32 = 0.4;

/// The rows weigh as much together as the real ones did, less the teacher's doubt.
pub fn lessons<'a>(real: &Binned<'a>, classes: usize, effort: &Effort) -> Binned<'a> {
    let size = Size { rules: boost::most_votes(classes), conditions: usize::MAX };
    let votes = boost::votes(real, classes, &Plan { size, rate: 0.2, rows: 2_000, progress: 0.25 }, effort);

    let made = ENOUGH_ROWS
        .saturating_sub(real.len())
        .clamp(FEWEST_MADE, MOST_MADE)
        .min(real.len() * MOST_MADE_FROM_ONE);
    let mut lessons = mixed(real, made);
    let mut odds = Odds::even(classes, lessons.len());
    for vote in votes.iter().take_while(|_| effort.goes_on()) {
        odds.count(vote, lessons.matching(&vote.splits, lessons.all_rows()).ones());
    }
    let made_share = MADE_SHARE.min(made as f32 / lessons.len() as f32);
    let mut chances = vec![0.0; classes];
    for row in 0..lessons.len() {
        let (trust, weight) = match row < real.len() {
            true => (TRUST, 1.0 - made_share),
            false => (0.0, made_share * real.len() as f32 / made as f32),
        };
        chances
            .iter_mut()
            .zip(0..)
            .for_each(|(chance, class)| *chance = (1.0 - trust) * odds.chance(class, row));
        chances[lessons.labels[row] as usize] += trust;
        let label: Class = heaviest(&chances);
        let first = std::mem::take(&mut chances[label as usize]);
        lessons.labels[row] = label;
        lessons.weights[row] *= weight * (first - chances[heaviest(&chances) as usize]).max(1e-3);
    }
    lessons
}

/// The real rows, and then new ones: each a real one with some of a near row's values.
fn mixed<'a>(real: &Binned<'a>, made: usize) -> Binned<'a> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut cells: Vec<u8> = (0..real.len()).flat_map(|row| real.row(row)).copied().collect();
    let (mut labels, mut weights) = (real.labels.clone(), real.weights.clone());
    // For each feature, how many bins apart two rows can be, and how far each bin counts.
    let measure =
        |feature: &Feature| if feature.is_ordered { (u8::MAX, 256 / feature.bins as u32) } else { (1, 100) };
    let measures: Vec<(u8, u32)> = real.features.iter().map(measure).collect();
    for base in (0..made as u64).map(|turn| (turn * real.len() as u64 / made as u64) as usize) {
        let own = real.row(base);
        let distance = |other: &&[u8]| -> u32 {
            let apart = own.iter().zip(*other).map(|(a, b)| a.abs_diff(*b));
            apart.zip(&measures).map(|(bins, &(most, step))| u32::from(bins.min(most)) * step).sum()
        };
        let others = (0..PARTNERS).map(|_| real.row(random.u32(..real.len() as u32) as usize));
        let other = others.min_by_key(distance).unwrap_or(own);
        let (mut attribute, mut source) = (usize::MAX, own);
        for (at, feature) in real.features.iter().enumerate() {
            if feature.attribute != attribute {
                (attribute, source) =
                    (feature.attribute, if random.f32() < MIXED_SHARE { other } else { own });
            }
            cells.push(source[at]);
        }
        labels.push(real.labels[base]);
        weights.push(real.weights[base]);
    }
    Binned::new(real.features, cells, labels, weights)
}
