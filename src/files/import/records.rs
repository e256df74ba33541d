//! Rows from JSON and JSON Lines: each an object, an array or a lone value.

use super::flaw::{Flaw, counted, shown};
use super::json::{Json, Node};
use super::reading::Style;
use super::schema::Head;
use super::{Chunks, Load, Shape};
use crate::files::format::Format;
use crate::value::{Id, Value};
use indexmap::IndexSet;
use serde_json::value::RawValue;

/// The values of all rows, each with the file's column that it is in.
struct Records<'a> {
    json: &'a Json<'a>,
    keys: IndexSet<String, foldhash::fast::RandomState>,
    fields: Vec<(usize, &'a RawValue)>,
    /// Each row's offset, and the end of its fields.
    rows: Vec<(usize, usize)>,
}

pub(super) fn read(text: &str, format: Format, load: &mut Load) -> Result<Chunks, Flaw> {
    let (json, job, options) = (&Json::new(text, load.job), load.job, load.import.options);
    let rows = rows(json, format)?;
    let Some(&first) = rows.first() else { return Ok(Vec::new()) };
    let (at, is_sparse) = (json.offset(first), is_object(first));
    let mut records = Records { json, keys: IndexSet::default(), fields: Vec::new(), rows: Vec::new() };
    for &row in &rows {
        job.check()?;
        records.push(row, is_sparse)?;
    }

    let mut head = Head { at, width: records.rows[0].1, names: None, is_sparse };
    let has_header = !is_sparse && (load.import.shape == Shape::Table || options.header == Some(true));
    if is_sparse {
        head = Head { width: records.keys.len(), names: Some(records.keys.drain(..).collect()), ..head };
    } else if has_header {
        let name = |&(_, raw): &(usize, &RawValue)| serde_json::from_str::<String>(raw.get()).ok();
        let names = records.fields[..head.width].iter().map(name).collect::<Option<_>>();
        let refuse = || Flaw::new(at, "these rows have no column names", "read them with `import facts`");
        head.names = Some(names.ok_or_else(refuse)?);
    }
    let slots = load.schema.bind(&head)?;
    let arity = load.schema.columns.len().max(1);
    job.reserve(rows.len().saturating_mul(arity * size_of::<Id>()))?;

    let style = Style { is_literal: true, decimal: options.decimal, ..Style::default() };
    let ids = load.read_until_settled(style, |cells| {
        let (mut ids, mut start) = (Vec::with_capacity(rows.len() * arity), 0);
        let mut last_row_of = vec![usize::MAX; slots.len()];
        for (number, &(at, end)) in records.rows.iter().enumerate() {
            job.check()?;
            let fields = &records.fields[std::mem::replace(&mut start, end)..end];
            if has_header && number == 0 {
                continue;
            }
            let row = ids.len();
            ids.resize(row + arity, Id::NULL);
            for &(field, raw) in fields {
                if std::mem::replace(&mut last_row_of[field], number) == number {
                    let key = head.names.as_ref().map_or("", |names| &names[field]);
                    let cause = format!("the key {} is given twice", shown(key));
                    return Err(Flaw::new(json.offset(raw), cause, "keep one"));
                }
                let value = match json.value(raw, 0)? {
                    Value::Text(text) if options.missing.iter().any(|mark| *mark == *text) => Value::Null,
                    Value::Number(_) if options.missing.iter().any(|mark| mark == raw.get()) => Value::Null,
                    value => value,
                };
                ids[row + slots[field]] =
                    cells.read_value(slots[field], &value, raw.get(), json.offset(raw))?;
            }
            for (&slot, _) in slots.iter().zip(&last_row_of).filter(|&(_, &last)| last != number) {
                cells.store(slot, &Value::Null, at)?;
            }
        }
        Ok(ids)
    })?;
    Ok(vec![ids])
}

fn is_object(raw: &RawValue) -> bool {
    raw.get().starts_with('{')
}

/// A file of one array has a row for each item, and any other has one for each value at its top.
fn rows<'a>(json: &'a Json<'a>, format: Format) -> Result<Vec<&'a RawValue>, Flaw> {
    let documents = json.documents()?;
    if let [only] = documents[..]
        && let Node::Array(items) = json.open(only, 0)?
        && (format == Format::Json || items.first().is_some_and(|item| is_object(item)))
    {
        return Ok(items);
    }
    Ok(documents)
}

impl<'a> Records<'a> {
    fn push(&mut self, row: &'a RawValue, wants_object: bool) -> Result<(), Flaw> {
        let (at, start) = (self.json.offset(row), self.fields.len());
        let help = "give all rows one form, or read the file with `import json`";
        if is_object(row) != wants_object {
            return Err(Flaw::new(at, "some rows are objects, and others are not", help));
        }
        match self.json.open(row, 0)? {
            Node::Array(items) => self.fields.extend(items.into_iter().enumerate()),
            Node::Scalar(_) => self.fields.push((0, row)),
            object => self.push_members("", object, 1)?,
        }
        let count = self.fields.len() - start;
        if let Some(&(_, width)) = self.rows.first().filter(|&&(_, width)| !wants_object && width != count) {
            let cause = format!("this row has {}, but the first has {width}", counted(count, "value"));
            return Err(Flaw::new(at, cause, help));
        }
        self.rows.push((at, self.fields.len()));
        Ok(())
    }

    /// The members of an inner object are columns too, named after both keys.
    fn push_members(&mut self, prefix: &str, object: Node<'a>, depth: usize) -> Result<(), Flaw> {
        let Node::Object(members) = object else { return Ok(()) };
        for (key, raw) in members {
            let key = if prefix.is_empty() { key } else { format!("{prefix} {key}").into() };
            if is_object(raw) {
                self.push_members(&key, self.json.open(raw, depth)?, depth + 1)?;
            } else {
                let known = self.keys.get_index_of(&*key);
                self.fields.push((known.unwrap_or_else(|| self.keys.insert_full(key.into_owned()).0), raw));
            }
        }
        Ok(())
    }
}
