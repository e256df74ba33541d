//! Sorted rows, each told from the one before: how many cells repeat, and how far the others moved.

use super::bytes::{Reader, fold_sign, malformed, put_number, unfold_sign};
use super::numbering::Numbering;
use crate::error::Result;
use crate::value::{Dictionary, Id};

pub fn put(out: &mut Vec<u8>, rows: &[Id], arity: usize, numbering: &Numbering) {
    if arity == 0 {
        return;
    }
    let mut cells = vec![0; arity];
    let mut before: &[Id] = &[];
    for row in rows.chunks_exact(arity) {
        let repeated = before.iter().zip(&row[..arity - 1]).take_while(|(a, b)| a == b).count();
        for column in repeated..arity {
            let cell = numbering.cell(row[column]);
            let step = fold_sign(cell - std::mem::replace(&mut cells[column], cell));
            put_number(out, if column == repeated { step * arity as u64 + repeated as u64 } else { step });
        }
        before = row;
    }
}

/// Leaves out the rows that need a value which `listed` lacks, and says whether there were none.
pub fn take(
    mut input: Reader,
    arity: usize,
    listed: &[Option<Id>],
    dictionary: &Dictionary,
) -> Result<(Vec<Id>, bool)> {
    if arity == 0 {
        return Ok((vec![Id::NULL], true));
    }
    if arity > input.0.len() {
        return Err(malformed());
    }
    let (mut cells, mut row) = (vec![0i64; arity], vec![None; arity]);
    let (mut rows, mut whole) = (Vec::new(), true);
    while !input.is_empty() {
        let first = input.number()?;
        let repeated = (first % arity as u64) as usize;
        for column in repeated..arity {
            let step = if column == repeated { first / arity as u64 } else { input.number()? };
            cells[column] = cells[column].wrapping_add(unfold_sign(step));
            row[column] = match cells[column] {
                number @ 0.. => Some(dictionary.intern_int(number)),
                cell => listed.get(!cell as usize).copied().flatten(),
            };
        }
        if row.contains(&None) {
            whole = false;
        } else {
            rows.extend(row.iter().flatten());
        }
    }
    rows.shrink_to_fit();
    Ok((rows, whole))
}
