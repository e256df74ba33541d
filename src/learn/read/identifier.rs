//! Columns that only tell the rows apart. Rules about them fit any classes, and hold of no new row.

use crate::learn::table::{Attribute, NULL, Scale};
use crate::value::Value;

/// In fewer rows, values may all differ by chance.
const FEWEST_IDENTIFIED: usize = 6;
/// The last words in the names of columns that identify something, and of those that may measure it instead.
const ID_WORDS: [&str; 7] = ["id", "uid", "key", "pk", "serial", "rowid", "rownum"];
const COUNTER_WORDS: [&str; 11] =
    ["row", "index", "idx", "number", "num", "no", "nr", "seq", "#", "column", "unnamed"];

pub enum Role {
    Describes,
    Identifies,
    /// It numbers the rows, but the class goes with it, so it may be a measurement such as a day.
    Doubtful,
}

/// Where a column stands in its table.
#[derive(Clone, Copy, PartialEq)]
pub enum Position {
    /// There is nothing else to learn from.
    Alone,
    /// The first of a file whose rows the import has numbered.
    Leading,
    Other,
}

/// `labels` gives the column of the class, if there is one.
pub fn role<'a>(
    attribute: &Attribute,
    position: Position,
    labels: impl Fn() -> Option<&'a Attribute>,
) -> Role {
    let (known, values) =
        (attribute.codes.iter().filter(|&&code| code != NULL).count(), &attribute.values[1..]);
    match attribute.scale {
        _ if known < FEWEST_IDENTIFIED || values.len() * 10 < known * 9 => Role::Describes,
        Scale::Nominal => Role::Identifies,
        Scale::Numeric => match role_of_numbers(attribute, position) {
            Role::Doubtful if labels().is_some_and(|labels| !orders_the_classes(attribute, labels)) => {
                Role::Identifies
            }
            role => role,
        },
        Scale::Ordinal | Scale::Tree(_) => Role::Describes,
    }
}

/// Measurements may all differ too, so it takes whole numbers and another sign: a name, or having no gaps.
fn role_of_numbers(attribute: &Attribute, position: Position) -> Role {
    let Some(numbers) = attribute.values[1..].iter().map(Value::as_i64).collect::<Option<Vec<_>>>() else {
        return Role::Describes;
    };
    let rows = attribute.codes.len();
    let has_no_gaps = numbers.len() == rows && numbers[0].abs_diff(numbers[rows - 1]) == rows as u64 - 1;
    let rises = numbers.len() == rows && attribute.codes.is_sorted();
    let last_word = attribute.name.rsplit('_').find(|word| word.parse::<u32>().is_err()).unwrap_or_default();
    let is_named_so = attribute.name.starts_with("id_")
        || ID_WORDS.contains(&last_word)
        || (COUNTER_WORDS.contains(&last_word) && (has_no_gaps || rises || position == Position::Leading));
    match position {
        _ if is_named_so => Role::Identifies,
        _ if !has_no_gaps => Role::Describes,
        Position::Alone => Role::Describes,
        Position::Leading if rises => Role::Identifies,
        _ => Role::Doubtful,
    }
}

/// Whether the class changes from one number to the next much less, or more, often than it would by chance.
fn orders_the_classes(numbering: &Attribute, labels: &Attribute) -> bool {
    let mut classes = vec![NULL; numbering.values.len()];
    numbering.codes.iter().zip(&labels.codes).for_each(|(&code, &label)| classes[code as usize] = label);
    classes.retain(|&label| label != NULL);
    let (rows, changes) =
        (classes.len() as f64, classes.windows(2).filter(|it| it[0] != it[1]).count() as f64);
    let alike: f64 = labels.frequencies()[1..].iter().map(|&count| (count * count) as f64).sum();
    let expected = rows - alike / rows;
    (changes - expected).abs() > 2.0 * libm::sqrt(expected * (1.0 - expected / rows))
}
