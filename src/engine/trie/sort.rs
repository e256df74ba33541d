//! Sorts flat rows by id.

use crate::value::Id;

/// Below this many rows, counting costs more than comparing.
const FEWEST_TO_COUNT: usize = 256;
const DIGIT_BITS: u32 = 12;

/// Sorts `rows` and drops repeats. `spare` is scratch.
pub fn sort_rows(rows: &mut Vec<Id>, width: usize, spare: &mut Vec<Id>) {
    match width {
        1 => sort_narrow::<1>(rows, spare),
        2 => sort_narrow::<2>(rows, spare),
        3 => sort_narrow::<3>(rows, spare),
        4 => sort_narrow::<4>(rows, spare),
        _ => sort_wide(rows, width, spare),
    }
}

fn sort_narrow<const WIDTH: usize>(rows: &mut Vec<Id>, spare: &mut Vec<Id>) {
    let table = rows.as_chunks_mut::<WIDTH>().0;
    if table.len() < FEWEST_TO_COUNT {
        table.sort_unstable();
    } else {
        // Rows that come from another index are often in order by their last columns already.
        let unsorted = (0..WIDTH).find(|&column| table.is_sorted_by(|a, b| a[column..] <= b[column..]));
        (0..unsorted.unwrap_or(WIDTH)).rev().for_each(|column| sort_by_column::<WIDTH>(rows, spare, column));
    }
    let table = rows.as_chunks_mut::<WIDTH>().0;
    let mut kept = usize::from(!table.is_empty());
    for at in 1..table.len() {
        let row = table[at];
        let is_new = row != table[at - 1];
        table[kept] = row;
        kept += usize::from(is_new);
    }
    rows.truncate(kept * WIDTH);
}

/// A stable radix sort, with as few passes as the column's range allows.
fn sort_by_column<const WIDTH: usize>(rows: &mut Vec<Id>, spare: &mut Vec<Id>, column: usize) {
    let (low, high) = bounds(rows.as_chunks::<WIDTH>().0.iter().map(|row| row[column]));
    let bits = u32::BITS - (high - low).leading_zeros();
    let passes = bits.div_ceil(DIGIT_BITS.min((rows.len() / WIDTH).ilog2()));
    spare.resize(rows.len(), Id(0));
    let mut starts = [0; 1 << DIGIT_BITS];
    for pass in 0..passes {
        let digit_bits = bits.div_ceil(passes);
        let mask = ((1 << digit_bits) - 1) & ((1 << DIGIT_BITS) - 1);
        let digit = |row: &[Id; WIDTH]| ((row[column].0 - low) >> (pass * digit_bits) & mask) as usize;
        let (from, to) = (rows.as_chunks::<WIDTH>().0, spare.as_chunks_mut::<WIDTH>().0);
        starts[..=mask as usize].fill(0);
        from.iter().for_each(|row| starts[digit(row)] += 1);
        counts_to_starts(&mut starts[..=mask as usize]);
        for row in from {
            let start = &mut starts[digit(row)];
            to[*start] = *row;
            *start += 1;
        }
        std::mem::swap(rows, spare);
    }
}

fn sort_wide(rows: &mut Vec<Id>, width: usize, spare: &mut Vec<Id>) {
    let mut sorted: Vec<(u64, &[Id])> =
        rows.chunks_exact(width).map(|row| (u64::from(row[0].0) << 32 | u64::from(row[1].0), row)).collect();
    sorted.sort_unstable();
    sorted.dedup();
    spare.clear();
    sorted.iter().for_each(|(_, row)| spare.extend_from_slice(row));
    std::mem::swap(rows, spare);
}

/// The lowest and the highest id.
#[inline]
pub(super) fn bounds(ids: impl Iterator<Item = Id>) -> (u32, u32) {
    ids.fold((u32::MAX, 0), |(low, high), Id(id)| (low.min(id), high.max(id)))
}

pub(super) fn counts_to_starts(counts: &mut [usize]) {
    counts.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
}
