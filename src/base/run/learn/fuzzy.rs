//! What `sorites check` knows of a fuzzy model, which it does not learn.

use super::install::Definition;
use crate::base::models::Learned;
use crate::learn::paths::Weights;
use crate::learn::{DEGREES, SCORES, VOTES};
use crate::program::Schema;

const PARTS: [(&str, &[&str]); 3] = [
    (DEGREES, &["row", "column", "term", "degree"]),
    (VOTES, &["row", "number", "class", "points"]),
    (SCORES, &["row", "class", "points"]),
];

/// The model and its parts, all empty, so that later statements may read them.
pub(super) fn outline(recipe: &Learned, table: &Schema) -> Definition {
    let part = |(ending, columns): (&str, &[&str])| {
        let columns = columns.iter().map(|&name| name.into()).collect();
        (arcstr::format!("{}{ending}", recipe.parts[0]), Weights { columns, cells: Vec::new() })
    };
    Definition {
        columns: table.column_names().take(1).chain([&recipe.class]).cloned().collect(),
        tables: PARTS.map(part).into(),
        ..Definition::default()
    }
}
