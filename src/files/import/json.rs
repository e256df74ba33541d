//! Takes JSON apart one level at a time, keeping each number's digits and each value's offset.

use super::flaw::{Flaw, shown};
use crate::value::{List, Number, Value};
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use std::borrow::Cow;

/// A whole file of JSON.
#[derive(Clone, Copy)]
pub(super) struct Json<'a>(pub &'a str);

pub(super) enum Node<'a> {
    Scalar(Value),
    Array(Vec<&'a RawValue>),
    Object(Vec<(Cow<'a, str>, &'a RawValue)>),
}

impl<'a> Json<'a> {
    /// The values at the top: one in JSON, and one for each line in JSON Lines.
    pub fn documents(self) -> impl Iterator<Item = Result<&'a RawValue, Flaw>> {
        let documents = serde_json::Deserializer::from_str(self.0).into_iter();
        documents.map(move |document| document.map_err(|error| malformed(self.0, &error)))
    }

    pub fn offset(self, raw: &RawValue) -> usize {
        raw.get().as_ptr().addr() - self.0.as_ptr().addr()
    }

    /// Opens a value that lies `depth` levels down.
    pub fn open(self, raw: &'a RawValue, depth: usize) -> Result<Node<'a>, Flaw> {
        let (text, at) = (raw.get(), self.offset(raw));
        let node = match text.as_bytes().first() {
            Some(b'[' | b'{') if depth >= List::MAX_DEPTH => {
                let cause = format!("this is nested more than {} deep", List::MAX_DEPTH);
                return Err(Flaw::new(at, cause, "flatten the document"));
            }
            Some(b'[') => serde_json::from_str(text).map(Node::Array),
            Some(b'{') => serde_json::Deserializer::from_str(text).deserialize_map(Members).map(Node::Object),
            Some(b'"') => serde_json::from_str(text).map(|Text(text)| Node::Scalar((*text).into())),
            Some(b'n') => Ok(Node::Scalar(Value::Null)),
            Some(first @ (b't' | b'f')) => Ok(Node::Scalar(Value::Bool(*first == b't'))),
            _ => {
                let refuse =
                    || Flaw::new(at, format!("the number {} is too large", shown(text)), "put it in quotes");
                Ok(Node::Scalar(Value::Number(Number::parse(text).ok_or_else(refuse)?)))
            }
        };
        node.map_err(|error| malformed(text, &error).shifted(at))
    }

    /// A scalar, or an array of such values as a list.
    pub fn value(self, raw: &'a RawValue, depth: usize) -> Result<Value, Flaw> {
        let help = "read nested documents with `import json`";
        match self.open(raw, depth)? {
            Node::Scalar(value) => Ok(value),
            Node::Array(items) => {
                let items =
                    items.into_iter().map(|item| self.value(item, depth + 1)).collect::<Result<_, _>>()?;
                List::new(items)
                    .map(Value::List)
                    .map_err(|_| Flaw::new(self.offset(raw), "this list is too long", help))
            }
            Node::Object(_) => {
                Err(Flaw::new(self.offset(raw), "an object cannot be the value of a column", help))
            }
        }
    }
}

/// The list that a cell spells as a JSON array.
pub(super) fn list(cell: &str) -> Option<Value> {
    let raw = serde_json::from_str(cell.starts_with('[').then_some(cell)?).ok()?;
    Json(cell).value(raw, 0).ok()
}

fn malformed(text: &str, error: &serde_json::Error) -> Flaw {
    let line_start: usize =
        text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    let at = (line_start + error.column()).min(text.trim_end().len()).saturating_sub(1);
    let message = error.to_string();
    let cause = message.split(" at line ").next().unwrap_or_default();
    let help = "correct it; JSON has double quotes, and no comments, trailing commas or NaN";
    Flaw::new(text.floor_char_boundary(at), format!("this is not valid JSON: {cause}"), help)
}

/// A string that is only copied if it has escapes.
#[derive(serde::Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

/// Reads an object's members in their order.
struct Members;

impl<'a> Visitor<'a> for Members {
    type Value = Vec<(Cow<'a, str>, &'a RawValue)>;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut members = Vec::new();
        while let Some((Text(key), value)) = map.next_entry()? {
            members.push((key, value));
        }
        Ok(members)
    }
}
