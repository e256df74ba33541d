use super::{Fault, Function, List, Number, Value};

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
    // Whole numbers add exactly. So does anything that is no number, to give its fault.
    let as_float = |value: &Value| match value {
        Value::Number(number) if !number.is_whole() => Some(number.to_f64()),
        _ => None,
    };
    let floats: Vec<f64> = values.iter().filter_map(as_float).collect();
    values.retain(|value| as_float(value).is_none());
    values.sort_unstable();
    let whole =
        values.into_iter().try_fold(Value::from(0), |total, value| Function::Add.apply(&[total, value]))?;
    if floats.is_empty() {
        return Ok(whole);
    }
    let total = compensated_sum(floats.into_iter().chain(whole.as_f64()).collect());
    Number::from_f64(total).map(Value::Number).ok_or_else(|| Fault::new("the sum is not finite"))
}

/// Neumaier's sum, which keeps what each addition rounds off. It adds in value order, so the order of finding
/// the floats plays no part.
fn compensated_sum(mut floats: Vec<f64>) -> f64 {
    floats.sort_unstable_by(f64::total_cmp);
    let (total, lost) = floats.into_iter().fold((0.0, 0.0), |(total, lost): (f64, f64), float| {
        let (large, small) = if total.abs() >= float.abs() { (total, float) } else { (float, total) };
        (total + float, lost + (large - (total + float) + small))
    });
    total + lost
}
