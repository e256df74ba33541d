//! `import json`: a fact of file, path and leaf for each leaf of a document.

use super::cells::Cells;
use super::flaw::Flaw;
use super::json::{Json, Node};
use super::reading::Style;
use super::schema::Head;
use super::{Chunks, Load};
use crate::files::format::Format;
use crate::job::Job;
use crate::value::{Id, List, Value};
use serde_json::value::RawValue;

struct Walk<'a> {
    json: Json<'a>,
    cells: Cells<'a>,
    job: &'a Job<'a>,
    file: Value,
    path: Vec<Value>,
    ids: Vec<Id>,
}

pub(super) fn read(text: &str, file: &str, format: Format, load: &mut Load) -> Result<Chunks, Flaw> {
    let names = ["file", "path", "leaf"].map(String::from).to_vec();
    load.schema.bind_in_order(&Head { at: 0, width: names.len(), names: Some(names), is_sparse: false })?;
    let json = Json::new(text, load.job);
    let documents = json.documents()?;
    let cells = Cells::new(load, Style::default());
    let mut walk = Walk { json, cells, job: load.job, file: file.into(), path: Vec::new(), ids: Vec::new() };
    match (format, &documents[..]) {
        (Format::Json, []) => return Err(Flaw::new(0, "the file is empty", "a JSON file holds one value")),
        (Format::Json, [document]) => walk.visit(document)?,
        _ => walk.visit_each(positions().zip(documents))?,
    }
    Ok(vec![walk.ids])
}

fn positions() -> impl Iterator<Item = Value> {
    (0..).map(Value::from)
}

impl<'a> Walk<'a> {
    fn visit(&mut self, raw: &'a RawValue) -> Result<(), Flaw> {
        let at = self.json.offset(raw);
        let list = |items| {
            List::new(items).map(Value::List).map_err(|_| Flaw::new(at, "this lies too deep", "flatten it"))
        };
        let leaf = match self.json.open(raw, self.path.len())? {
            Node::Array(items) if !items.is_empty() => return self.visit_each(positions().zip(items)),
            Node::Object(members) if !members.is_empty() => {
                return self.visit_each(members.into_iter().map(|(key, value)| ((*key).into(), value)));
            }
            Node::Array(_) | Node::Object(_) => list(Vec::new())?,
            Node::Scalar(value) => value,
        };
        for (column, value) in [&self.file, &list(self.path.clone())?, &leaf].into_iter().enumerate() {
            self.ids.push(self.cells.store(column, value, at)?);
        }
        Ok(())
    }

    fn visit_each(&mut self, children: impl Iterator<Item = (Value, &'a RawValue)>) -> Result<(), Flaw> {
        for (step, child) in children {
            self.job.check()?;
            self.path.push(step);
            self.visit(child)?;
            self.path.pop();
        }
        Ok(())
    }
}
