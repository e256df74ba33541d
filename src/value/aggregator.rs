use super::{Fault, Function, List, Value};

/// Reduces the values of a group to one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Aggregator {
    Count,
    CountDistinct,
    Sum,
    Avg,
    Min,
    Max,
    List,
}

impl Aggregator {
    pub const ALL: [Aggregator; 7] =
        [Self::Count, Self::CountDistinct, Self::Sum, Self::Avg, Self::Min, Self::Max, Self::List];

    /// Whether a value that comes twice makes a difference.
    pub fn counts_repeats(self) -> bool {
        !matches!(self, Aggregator::Min | Aggregator::Max | Aggregator::CountDistinct)
    }

    pub fn name(self) -> &'static str {
        match self {
            Aggregator::Count => "count",
            Aggregator::CountDistinct => "count_distinct",
            Aggregator::Sum => "sum",
            Aggregator::Avg => "avg",
            Aggregator::Min => "min",
            Aggregator::Max => "max",
            Aggregator::List => "list",
        }
    }

    pub fn named(name: &str) -> Option<Aggregator> {
        Aggregator::ALL.into_iter().find(|aggregator| aggregator.name() == name)
    }

    /// Takes one value for each match, in any order. `None` where no match means no result.
    pub fn apply(self, mut values: Vec<Value>) -> Result<Option<Value>, Fault> {
        values.retain(|value| *value != Value::Null);
        let count = |values: &[Value]| Value::from(values.len() as i64);
        Ok(match self {
            Aggregator::Count => Some(count(&values)),
            Aggregator::Min => values.into_iter().min(),
            Aggregator::Max => values.into_iter().max(),
            Aggregator::CountDistinct => {
                values.sort_unstable();
                values.dedup();
                Some(count(&values))
            }
            Aggregator::List => {
                values.sort_unstable();
                Some(Value::List(List::new(values)?))
            }
            Aggregator::Sum => Some(sum(values)?),
            Aggregator::Avg if values.is_empty() => None,
            Aggregator::Avg => {
                let count = count(&values);
                Some(Function::Divide.apply(&[sum(values)?, count])?)
            }
        })
    }
}

fn sum(mut values: Vec<Value>) -> Result<Value, Fault> {
    let small = |value: &Value| if let Value::Number(number) = value { number.as_i64() } else { None };
    if let Some(total) = values.iter().try_fold(0i64, |total, value| total.checked_add(small(value)?)) {
        return Ok(total.into());
    }
    // Whole numbers add exactly, and then floats in value order, so the order of finding them plays no part.
    let is_float = |value: &Value| !matches!(value, Value::Number(number) if number.is_whole());
    values.sort_unstable_by(|a, b| is_float(a).cmp(&is_float(b)).then_with(|| a.cmp(b)));
    values.into_iter().try_fold(Value::from(0), |total, value| Function::Add.apply(&[total, value]))
}
