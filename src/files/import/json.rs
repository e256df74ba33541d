//! Takes JSON apart one level at a time, keeping each number's digits and each value's offset.

use super::flaw::{Flaw, shown};
use super::tree::check_depth;
use crate::error::Error;
use crate::job::Job;
use crate::program::read_formula;
use crate::value::{List, Number, Value};
use serde::de::{Deserializer as _, MapAccess, SeqAccess, Visitor};
use serde_json::Deserializer;
use serde_json::value::RawValue;
use std::borrow::Cow;
use std::cell::Cell;

/// A whole file of JSON.
pub(super) struct Json<'a> {
    text: &'a str,
    /// `None` for the content of one cell.
    job: Option<&'a Job<'a>>,
    /// The limit that stopped the parser, whose own errors cannot carry it.
    stop: Cell<Option<Error>>,
}

pub(super) enum Node<'a> {
    Scalar(Value),
    Array(Vec<&'a RawValue>),
    Object(Vec<(Cow<'a, str>, &'a RawValue)>),
}

impl<'a> Json<'a> {
    pub fn new(text: &'a str, job: &'a Job<'a>) -> Self {
        Json { text, job: Some(job), stop: Cell::new(None) }
    }

    /// The values at the top: one in JSON, and one for each line in JSON Lines.
    pub fn documents(&self) -> Result<Vec<&'a RawValue>, Flaw> {
        let mut documents = Deserializer::from_str(self.text).into_iter();
        self.collect(|| documents.next().transpose()).map_err(|error| self.malformed(self.text, &error))
    }

    fn collect<T, E: serde::de::Error>(
        &self,
        mut next: impl FnMut() -> Result<Option<T>, E>,
    ) -> Result<Vec<T>, E> {
        let mut items = Vec::new();
        while let Some(item) = next()? {
            items.push(item);
            if let Some(Err(error)) = self.job.filter(|_| items.len() % 1024 == 0).map(Job::check) {
                self.stop.set(Some(error));
                return Err(E::custom("stopped"));
            }
        }
        Ok(items)
    }

    fn malformed(&self, text: &str, error: &serde_json::Error) -> Flaw {
        if let Some(limit) = self.stop.take() {
            return limit.into();
        }
        let line_start: usize =
            text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
        let at = (line_start + error.column()).min(text.trim_end().len()).saturating_sub(1);
        let message = error.to_string();
        let cause = message.split(" at line ").next().unwrap_or_default();
        let help = "correct it; JSON has double quotes, and no comments, trailing commas or NaN";
        Flaw::new(text.floor_char_boundary(at), format!("this is not valid JSON: {cause}"), help)
    }

    pub fn offset(&self, raw: &RawValue) -> usize {
        raw.get().as_ptr().addr() - self.text.as_ptr().addr()
    }

    /// Opens a value that lies `depth` levels down.
    pub fn open(&self, raw: &'a RawValue, depth: usize) -> Result<Node<'a>, Flaw> {
        let (text, at) = (raw.get(), self.offset(raw));
        let node = match text.as_bytes().first() {
            Some(b'[' | b'{') => {
                check_depth(depth + 1, at)?;
                Deserializer::from_str(text).deserialize_any(self)
            }
            Some(b'"') => serde_json::from_str(text).map(|Text(text)| Node::Scalar((*text).into())),
            Some(b'n') => Ok(Node::Scalar(Value::Null)),
            Some(first @ (b't' | b'f')) => Ok(Node::Scalar(Value::Bool(*first == b't'))),
            _ => {
                let refuse =
                    || Flaw::new(at, format!("the number {} is too large", shown(text)), "put it in quotes");
                Ok(Node::Scalar(Value::Number(Number::parse(text).ok_or_else(refuse)?)))
            }
        };
        node.map_err(|error| self.malformed(text, &error).shifted(at))
    }

    /// A scalar, or an array of such values as a list.
    pub fn value(&self, raw: &'a RawValue, depth: usize) -> Result<Value, Flaw> {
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
            Node::Object(members)
                if let [(key, text)] = &members[..]
                    && let (Node::Scalar(Value::Text(text)), "formula") =
                        (self.open(text, depth + 1)?, &**key)
                    && let Some(formula) = read_formula(&text) =>
            {
                Ok(formula)
            }
            Node::Object(_) => {
                Err(Flaw::new(self.offset(raw), "an object cannot be the value of a column", help))
            }
        }
    }
}

/// A scalar, a list or a formula, or else why it is none.
pub fn read_json_value(raw: &RawValue) -> Result<Value, String> {
    Json { text: raw.get(), job: None, stop: Cell::new(None) }.value(raw, 0).map_err(Flaw::into_cause)
}

/// The list that a cell spells as a JSON array, or the formula that it spells as an object.
pub(super) fn list(cell: &str) -> Option<Value> {
    let raw = serde_json::from_str(cell.starts_with(['[', '{']).then_some(cell)?).ok()?;
    Json { text: cell, job: None, stop: Cell::new(None) }.value(raw, 0).ok()
}

/// A string that is only copied if it has escapes.
#[derive(serde::Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'a> Visitor<'a> for &Json<'a> {
    type Value = Node<'a>;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("an array or an object")
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        self.collect(|| items.next_element()).map(Node::Array)
    }

    fn visit_map<A: MapAccess<'a>>(self, mut members: A) -> Result<Self::Value, A::Error> {
        let next = || Ok(members.next_entry()?.map(|(Text(key), value)| (key, value)));
        self.collect(next).map(Node::Object)
    }
}
