//! Sorted rows, column by column. A cell is stored as its step from the one above, and each group of steps
//! takes as many bits apiece as its largest needs. So reading has no branch that depends on the data.

use super::bytes::{Reader, fold_sign, malformed, put_number, unfold_sign};
use super::numbering::Numbering;
use crate::error::Result;
use crate::value::{Dictionary, Id};

const GROUP: usize = 32;
/// A step must fit in eight bytes, wherever in the first it starts.
const MAX_BITS: usize = 56;

pub fn put(out: &mut Vec<u8>, rows: &[Id], arity: usize, numbering: &Numbering) {
    put_number(out, rows.len().checked_div(arity).unwrap_or(1) as u64);
    let mut steps = Vec::with_capacity(GROUP);
    for column in 0..arity {
        let mut above = 0;
        for group in rows.chunks(GROUP * arity) {
            let cells = group.chunks_exact(arity).map(|row| numbering.cell(row[column]));
            steps.clear();
            steps.extend(cells.map(|cell| fold_sign(cell - std::mem::replace(&mut above, cell))));
            pack(out, &steps);
        }
    }
}

fn pack(out: &mut Vec<u8>, steps: &[u64]) {
    let bits = u64::BITS - steps.iter().fold(0, |all, step| all | step).leading_zeros();
    let mut bytes = [0; GROUP * MAX_BITS / 8 + 8];
    let (mut pending, mut filled, mut at) = (0u64, 0, 0);
    for step in steps {
        pending |= step << filled;
        filled += bits;
        bytes[at..at + 8].copy_from_slice(&pending.to_le_bytes());
        at += filled as usize / 8;
        pending >>= filled & !7;
        filled &= 7;
    }
    out.push(bits as u8);
    out.extend_from_slice(&bytes[..at + usize::from(filled > 0)]);
}

/// Leaves out the rows that need a value which `listed` lacks, and says whether there were none.
pub fn take(
    mut input: Reader,
    arity: usize,
    listed: &[Option<Id>],
    dictionary: &Dictionary,
) -> Result<(Vec<Id>, bool)> {
    let count = input.size()?;
    if arity == 0 {
        return Ok((vec![Id::NULL], true));
    }
    if count.saturating_mul(arity) > input.0.len() * GROUP {
        return Err(malformed());
    }
    let (mut rows, mut lacking) = (vec![Id::NULL; count * arity], Vec::new());
    let mut bytes = [0; GROUP * MAX_BITS / 8 + 8];
    for column in 0..arity {
        let mut cell = 0i64;
        for (first, group) in (0..).step_by(GROUP).zip(rows.chunks_mut(GROUP * arity)) {
            let bits = usize::from(input.byte()?);
            let packed = input.0.split_off(..(bits * GROUP.min(count - first)).div_ceil(8));
            let packed = packed.filter(|_| bits <= MAX_BITS).ok_or_else(malformed)?;
            bytes[..packed.len()].copy_from_slice(packed);
            for (at, id) in group[column..].iter_mut().step_by(arity).enumerate() {
                let word = bytes[at * bits / 8..].first_chunk().map_or(0, |word| u64::from_le_bytes(*word));
                cell = cell.wrapping_add(unfold_sign(word >> (at * bits % 8) & ((1 << bits) - 1)));
                if cell >= 0 {
                    *id = dictionary.intern_int(cell);
                } else if let Some(Some(value)) = listed.get(!cell as usize) {
                    *id = *value;
                } else {
                    lacking.push(first + at);
                }
            }
        }
    }
    if !lacking.is_empty() {
        lacking.sort_unstable();
        let kept = rows.chunks(arity).enumerate().filter(|(at, _)| lacking.binary_search(at).is_err());
        rows = kept.flat_map(|(_, row)| row).copied().collect();
    }
    Ok((rows, lacking.is_empty()))
}
