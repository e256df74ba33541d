//! Variable-length numbers and byte strings.

use crate::error::{Code, Error, Result};

/// Seven bits a byte, lowest first.
#[inline]
pub fn put_number(out: &mut Vec<u8>, mut number: u64) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

pub fn put_bytes(out: &mut Vec<u8>, bytes: &[u8]) {
    put_number(out, bytes.len() as u64);
    out.extend_from_slice(bytes);
}

/// Makes small numbers of either sign small: 0, -1, 1, -2 become 0, 1, 2, 3.
#[inline]
pub fn fold_sign(number: i64) -> u64 {
    ((number << 1) ^ (number >> 63)) as u64
}

#[inline]
pub fn unfold_sign(number: u64) -> i64 {
    (number >> 1) as i64 ^ -((number & 1) as i64)
}

#[cold]
pub fn malformed() -> Error {
    Error::new(Code::StoreDamaged, "a commit is malformed")
}

/// What is left to read.
#[derive(Clone, Copy)]
pub struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    pub fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    #[inline]
    pub fn byte(&mut self) -> Result<u8> {
        self.0.split_off_first().copied().ok_or_else(malformed)
    }

    #[inline]
    pub fn number(&mut self) -> Result<u64> {
        let (mut number, mut shift) = (0, 0);
        while shift < u64::BITS {
            let byte = self.byte()?;
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(number);
            }
            shift += 7;
        }
        Err(malformed())
    }

    pub fn size(&mut self) -> Result<usize> {
        self.number()?.try_into().map_err(|_| malformed())
    }

    pub fn bytes(&mut self) -> Result<&'a [u8]> {
        let len = self.size()?;
        self.0.split_off(..len).ok_or_else(malformed)
    }
}
