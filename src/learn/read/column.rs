//! What kind of attribute a column is.

use super::{Sheet, Taxonomy};
use crate::error::{Code, Error, Result};
use crate::learn::options::Options;
use crate::learn::table::{Attribute, Code as Rank, NULL, Scale};
use crate::value::{BaseType, Brief, Id, Number, Value, Word};
use indexmap::IndexSet;

impl Sheet<'_> {
    /// Numeric if all of its values are numbers, and otherwise nominal.
    pub fn attribute(&self, at: usize) -> Attribute {
        let mut distinct = IndexSet::<Id, foldhash::fast::RandomState>::from_iter([Id::NULL]);
        let mut codes: Vec<Rank> =
            self.column(at).iter().map(|&id| distinct.insert_full(id).0 as Rank).collect();
        // Floats that are at hand decide nearly every comparison.
        let float = |id: Id| self.dictionary.value(id).as_f64().unwrap_or(f64::NAN);
        let mut order: Vec<_> =
            distinct.iter().zip(0..).map(|(&id, first): (_, Rank)| (float(id), id, first)).collect();
        order.sort_unstable_by(|a, b| {
            a.0.partial_cmp(&b.0)
                .filter(|order| order.is_ne())
                .unwrap_or_else(|| self.dictionary.compare(a.1, b.1))
        });
        let mut ranks = vec![NULL; order.len()];
        order.iter().zip(0..).for_each(|(&(.., first), rank)| ranks[first as usize] = rank);
        codes.iter_mut().for_each(|code| *code = ranks[*code as usize]);
        Attribute {
            name: self.name_of(at).clone(),
            scale: if order[1..].iter().all(|(float, ..)| !float.is_nan()) {
                Scale::Numeric
            } else {
                Scale::Nominal
            },
            values: order.iter().map(|&(_, id, _)| self.dictionary.value(id).into_owned()).collect(),
            codes,
        }
    }

    /// The column on the scale that the options give it.
    pub(super) fn scaled(
        &self,
        at: usize,
        options: &Options,
        taxonomy: Option<&Taxonomy>,
    ) -> Result<Attribute> {
        let mut attribute = self.attribute(at);
        let is_text =
            self.schema.types().any(|(column, accepts)| column == at && accepts.base == BaseType::Text);
        if let Some((_, order)) = options.order.iter().find(|(name, _)| *name == attribute.name) {
            return ordinal(attribute, order);
        }
        if options.nominal.contains(&attribute.name) {
            attribute.scale = Scale::Nominal;
        } else if !is_text && let Some(row) = stray_word(&attribute) {
            let (name, word, key) = (Word(&attribute.name), self.value(row, at), self.value(row, 0));
            let place = format!("where `{}` is {}", Word(self.name_of(0)), Brief(&key));
            return Err(Error::new(
                Code::CannotLearn,
                format!("the column `{name}` holds numbers, but has {} {place}", Brief(&word)),
            )
            .with_help(format!(
                "correct the cell, or import the file `with missing: {}`; \
                     if the values are categories, learn `with nominal: [{name}]`",
                Brief(&word)
            )));
        }
        let groups =
            taxonomy.filter(|_| !attribute.is_ordered()).map(|taxonomy| taxonomy.groups(&attribute.values));
        if let Some(groups) = groups.filter(|groups| !groups.is_empty()) {
            attribute.scale = Scale::Tree(groups.into());
        }
        Ok(attribute)
    }
}

fn ordinal(mut attribute: Attribute, order: &[Value]) -> Result<Attribute> {
    let values: IndexSet<&Value> = [&Value::Null].into_iter().chain(order).collect();
    let rank = |value: &Value| {
        values.get_index_of(value).ok_or_else(|| {
            Error::new(
                Code::BadOption,
                format!("the order of `{}` leaves out {}", Word(&attribute.name), Brief(value)),
            )
            .with_help("list every value of the column")
        })
    };
    let ranks = attribute.values.iter().map(rank).collect::<Result<Vec<_>>>()?;
    attribute.codes.iter_mut().for_each(|code| *code = ranks[*code as usize] as Rank);
    Ok(Attribute { scale: Scale::Ordinal, values: values.into_iter().cloned().collect(), ..attribute })
}

/// The first row with a word among numbers. A few small numbers beside a frequent word, as in `2`, `4` and
/// `more`, are categories, and so are codes with leading zeros.
fn stray_word(attribute: &Attribute) -> Option<usize> {
    let is_code = |text: &str| {
        text.strip_prefix('0').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
    };
    if attribute.is_ordered() || attribute.values.iter().filter_map(Value::as_str).any(is_code) {
        return None;
    }
    let reads_as_number = |text: &str| Number::parse(&text.trim().replace(',', ".")).is_some();
    let is_word = |value: &Value| value.as_f64().is_none() && !value.as_str().is_some_and(reads_as_number);
    let are_words: Vec<bool> =
        attribute.values.iter().map(|value| *value != Value::Null && is_word(value)).collect();
    let (mut values, mut rows) = ([0, 0], [0, 0]);
    for (&is_word, count) in are_words.iter().zip(attribute.frequencies()).skip(1) {
        values[usize::from(is_word)] += 1;
        rows[usize::from(is_word)] += count;
    }
    let are_rare = values[0] > values[1] && rows[1] <= (rows[0] / 9).max(1);
    let are_few = values[0] >= 8 * values[1] && rows[0] > rows[1];
    attribute.codes.iter().position(|&code| are_words[code as usize]).filter(|_| are_rare || are_few)
}
