use super::{Brief, Fault, Value};
use std::cmp::Ordering;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

impl Comparison {
    pub fn symbol(self) -> &'static str {
        match self {
            Comparison::Equal => "=",
            Comparison::NotEqual => "!=",
            Comparison::Less => "<",
            Comparison::LessOrEqual => "<=",
            Comparison::Greater => ">",
            Comparison::GreaterOrEqual => ">=",
        }
    }

    /// Whether it is `<` or one of its kin, which fail on null and fault across kinds.
    pub fn is_ordering(self) -> bool {
        !matches!(self, Comparison::Equal | Comparison::NotEqual)
    }

    /// The one that says the same with its sides swapped.
    pub fn mirrored(self) -> Comparison {
        match self {
            Comparison::Less => Comparison::Greater,
            Comparison::LessOrEqual => Comparison::GreaterOrEqual,
            Comparison::Greater => Comparison::Less,
            Comparison::GreaterOrEqual => Comparison::LessOrEqual,
            symmetric => symmetric,
        }
    }

    #[inline]
    pub fn accepts(self, ordering: Ordering) -> bool {
        match self {
            Comparison::Equal => ordering.is_eq(),
            Comparison::NotEqual => ordering.is_ne(),
            Comparison::Less => ordering.is_lt(),
            Comparison::LessOrEqual => ordering.is_le(),
            Comparison::Greater => ordering.is_gt(),
            Comparison::GreaterOrEqual => ordering.is_ge(),
        }
    }

    pub fn holds(self, left: &Value, right: &Value) -> Result<bool, Fault> {
        if self.is_ordering() {
            if *left == Value::Null || *right == Value::Null {
                return Ok(false);
            }
            if let (Value::Number(left), Value::Number(right)) = (left, right) {
                return Ok(self.accepts(left.cmp_size(right)));
            }
            if left.kind() != right.kind() {
                let (left, symbol, right) = (Brief(left), self.symbol(), Brief(right));
                return Err(Fault::new(format!(
                    "`{left} {symbol} {right}` compares different kinds of value"
                )));
            }
        }
        Ok(self.accepts(left.cmp(right)))
    }
}
