//! A run of tagged values. Each whole number and each text is told from the one before it.

use super::bytes::{Reader, fold_sign, malformed, put_bytes, put_number, unfold_sign};
use crate::error::Result;
use crate::store::trouble::unknown;
use crate::value::{Connective, Formula, List, Number, Value};
use num_bigint::BigInt;

const NULL: u8 = 0;
const FALSE: u8 = 1;
const TRUE: u8 = 2;
const WHOLE: u8 = 3;
const BIG: u8 = 4;
const FLOAT: u8 = 5;
const TEXT: u8 = 6;
const LIST: u8 = 7;
const FORMULA: u8 = 8;

/// What the run has held so far.
#[derive(Default)]
pub struct Run {
    whole: i64,
    text: Vec<u8>,
}

impl Run {
    pub fn put(&mut self, out: &mut Vec<u8>, value: &Value) {
        match value {
            Value::Null => out.push(NULL),
            Value::Bool(value) => out.push(if *value { TRUE } else { FALSE }),
            Value::Number(number) => self.put_numeric(out, number),
            Value::Text(text) => {
                let shared = self.text.iter().zip(text.bytes()).take_while(|(a, b)| *a == b).count();
                let rest = &text.as_bytes()[shared..];
                out.push(TEXT);
                put_number(out, shared as u64);
                put_bytes(out, rest);
                self.continue_text(shared, rest);
            }
            Value::Formula(formula) => {
                out.extend([FORMULA, formula.connective() as u8]);
                self.put_all(out, formula.operands());
            }
            Value::List(items) => {
                out.push(LIST);
                self.put_all(out, items);
            }
        }
    }

    pub fn put_all(&mut self, out: &mut Vec<u8>, values: &[Value]) {
        put_number(out, values.len() as u64);
        values.iter().for_each(|value| self.put(out, value));
    }

    pub fn take(&mut self, input: &mut Reader) -> Result<Value> {
        self.take_nested(input, 0)
    }

    /// `depth` is how many lists are around them.
    pub fn take_all(&mut self, input: &mut Reader, depth: usize) -> Result<Vec<Value>> {
        (0..input.number()?).map(|_| self.take_nested(input, depth)).collect()
    }

    fn put_numeric(&mut self, out: &mut Vec<u8>, number: &Number) {
        if let Some(whole) = number.as_i64() {
            out.push(WHOLE);
            put_number(out, fold_sign(whole.wrapping_sub(self.whole)));
            self.whole = whole;
        } else if let Some(big) = number.to_big() {
            out.push(BIG);
            put_bytes(out, &big.to_signed_bytes_le());
        } else {
            out.push(FLOAT);
            // Round fractions end in zeros, which cost nothing at the top of a number.
            put_number(out, number.to_f64().to_bits().swap_bytes());
        }
    }

    fn take_nested(&mut self, input: &mut Reader, depth: usize) -> Result<Value> {
        let value = match input.byte()? {
            NULL => Some(Value::Null),
            FALSE => Some(false.into()),
            TRUE => Some(true.into()),
            WHOLE => {
                self.whole = self.whole.wrapping_add(unfold_sign(input.number()?));
                Some(self.whole.into())
            }
            BIG => Number::from_big(BigInt::from_signed_bytes_le(input.bytes()?)).map(Value::Number),
            FLOAT => Number::from_f64(f64::from_bits(input.number()?.swap_bytes())).map(Value::Number),
            TEXT => {
                self.continue_text(input.size()?, input.bytes()?);
                str::from_utf8(&self.text).ok().map(Value::from)
            }
            LIST | FORMULA if depth >= List::MAX_DEPTH => None,
            FORMULA => {
                let connective =
                    *Connective::ALL.get(usize::from(input.byte()?)).ok_or_else(|| unknown("formula"))?;
                Formula::new(connective, self.take_all(input, depth + 1)?).ok().map(Value::Formula)
            }
            LIST => List::new(self.take_all(input, depth + 1)?).ok().map(Value::List),
            _ => return Err(unknown("value")),
        };
        value.ok_or_else(malformed)
    }

    fn continue_text(&mut self, shared: usize, rest: &[u8]) {
        self.text.truncate(shared);
        self.text.extend_from_slice(rest);
    }
}
