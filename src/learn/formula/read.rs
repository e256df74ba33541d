//! The numbers of a table.

use super::Plan;
use super::fit::Errors;
use crate::error::{Code, Error, Result};
use crate::job::Job;
use crate::learn::table::{Attribute, NULL, Scale};
use crate::learn::{Options, Sheet};
use crate::value::{Brief, Word};
use arcstr::ArcStr;

/// With fewer, any formula with a constant fits.
const FEWEST_ROWS: usize = 3;

/// The rows that have every number.
pub struct Numbers {
    /// There is at least one.
    pub names: Vec<ArcStr>,
    pub columns: Vec<Vec<f64>>,
    pub targets: Vec<f64>,
}

/// The rows that have a value in this column, each with it. Fails if one is no number.
pub fn targets(sheet: &Sheet, column: usize) -> Result<Vec<(usize, f64)>> {
    let rows = sheet.labelled(column)?;
    let number = |row: usize| sheet.value(row, column).as_f64().filter(|number| number.is_finite());
    // One word makes text of all the numbers in an imported column.
    let is_word = |row: usize| {
        sheet.value(row, column).as_str().is_none_or(|text| crate::Number::parse(text).is_none())
    };
    let Some(&stray) = rows.iter().filter(|&&row| number(row).is_none()).min_by_key(|&&row| !is_word(row))
    else {
        return Ok(rows.into_iter().filter_map(|row| Some((row, number(row)?))).collect());
    };
    let [name, key] = [column, 0].map(|at| Word(sheet.name_of(at)));
    let [cell, row] = [column, 0].map(|at| Brief(&sheet.value(stray, at)).to_string());
    Err(Error::new(
        Code::CannotLearn,
        format!("a formula gives numbers, but `{name}` has {cell} where `{key}` is {row}"),
    )
    .with_help("correct the cell; to learn classes, leave out `using formula`"))
}

impl Numbers {
    /// Also gives notices of what is left out.
    pub fn read(sheet: &Sheet, target: usize, plan: &Plan, job: &Job) -> Result<(Numbers, Vec<String>)> {
        let (mut rows, table) = (targets(sheet, target)?, Word(&sheet.schema.name));
        // A formula cannot learn rows by heart, so a column that numbers them, such as a year, is kept.
        let options =
            Options { numeric: sheet.schema.column_names().cloned().collect(), ..plan.columns.clone() };
        let (mut attributes, _) = sheet.attributes(Some(target), &options, None, job)?;
        let number = |it: &Attribute, row: usize| {
            it.values[it.codes[row] as usize].as_f64().filter(|it| it.is_finite())
        };
        let mut notices = Vec::new();
        attributes.retain(|attribute| matches!(attribute.scale, Scale::Numeric));
        for Attribute { name, .. } in attributes.extract_if(.., |attribute| {
            2 * rows.iter().filter(|&&(row, _)| attribute.codes[row] == NULL).count() > rows.len()
        }) {
            notices.push(format!("left out `{}`, which is null in most rows", Word(&name)));
        }
        let all = rows.len();
        rows.retain(|&(row, _)| attributes.iter().all(|attribute| number(attribute, row).is_some()));
        if rows.len() < all {
            notices.push(format!("left out the rows that lack a number: {} of {all}", all - rows.len()));
        }
        let (message, help) = if attributes.is_empty() {
            (
                format!("`{table}` has no other column of numbers"),
                "the first column is the key; to use it, derive a table that repeats it",
            )
        } else if rows.len() < FEWEST_ROWS {
            (
                format!(
                    "a formula needs {FEWEST_ROWS} rows with all their numbers, and `{table}` has {}",
                    rows.len()
                ),
                "add rows, or `ignore` a column that has nulls",
            )
        } else if plan.errors == Some(Errors::Relative) && rows.iter().any(|&(_, target)| target == 0.0) {
            (
                format!("an error cannot be relative to 0, which `{}` has", Word(sheet.name_of(target))),
                "leave out `error: relative`",
            )
        } else {
            let column =
                |attribute: &Attribute| rows.iter().filter_map(|&(row, _)| number(attribute, row)).collect();
            let numbers = Numbers {
                columns: attributes.iter().map(column).collect(),
                names: attributes.into_iter().map(|attribute| attribute.name).collect(),
                targets: rows.into_iter().map(|(_, target)| target).collect(),
            };
            return Ok((numbers, notices));
        };
        Err(Error::new(Code::CannotLearn, message).with_help(help))
    }
}
