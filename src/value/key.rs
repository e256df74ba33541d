//! What the dictionary finds a value by.

use super::Value;
use foldhash::fast::RandomState;
use std::hash::{BuildHasher, Hash, Hasher};

/// Twelve bytes that are equal for equal values. Short text and most numbers fit in whole, which saves a
/// look-up the two cache misses of reading the value. Of other values it holds a hash.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(C, packed(4))]
pub(super) struct Key {
    low: u64,
    /// Three more bytes of text, below the text's length or one of the tags.
    high: u32,
}

const WHOLE: u32 = 12 << 24;
const FLOAT: u32 = 13 << 24;
const HASHED: u32 = 14 << 24;

impl Key {
    /// No value has it.
    pub const VACANT: Key = Key { low: 0, high: u32::MAX };

    #[inline]
    pub fn of(value: &Value, hasher: &RandomState) -> Key {
        match value {
            Value::Text(text) => Key::of_text(text, hasher),
            Value::Number(number) if let Some(whole) = number.as_i64() => {
                Key { low: whole as u64, high: WHOLE }
            }
            Value::Number(number) if !number.is_whole() => {
                Key { low: number.to_f64().to_bits(), high: FLOAT }
            }
            _ => Key { low: hasher.hash_one(value), high: HASHED },
        }
    }

    /// Reads overlapping words, which is quicker than a copy of any length.
    #[inline]
    pub fn of_text(text: &str, hasher: &RandomState) -> Key {
        let (bytes, length) = (text.as_bytes(), text.len());
        let word = |at: usize| bytes[at..].first_chunk().map_or(0, |word| u32::from_le_bytes(*word));
        let pair = |second: usize| u64::from(word(0)) | u64::from(word(second)) << 32;
        let (low, rest) = match length {
            0 => (0, 0),
            1..4 => (u32::from_le_bytes([bytes[0], bytes[length / 2], bytes[length - 1], 0]).into(), 0),
            4..8 => (pair(length - 4), 0),
            8..12 => (pair(4), word(length - 4) >> 8),
            _ => return Key { low: hasher.hash_one(text), high: HASHED },
        };
        Key { low, high: (length as u32) << 24 | rest }
    }

    /// Whether no other value has this key.
    #[inline]
    pub fn is_exact(self) -> bool {
        self.high != HASHED
    }
}

impl Hash for Key {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.low);
        state.write_u32(self.high);
    }
}
