//! `import json`: a fact of file, path and leaf for each leaf of a document.

use super::cells::Cells;
use super::flaw::Flaw;
use super::json::{Json, Node};
use super::reading::Style;
use super::schema::Head;
use super::tree::{Shoots, Tree};
use super::{Chunks, Load, toml, yaml};
use crate::files::format::Format;
use crate::job::Job;
use crate::value::{Id, List, Value};
use serde_json::value::RawValue;
use std::rc::Rc;

struct Walk<'a> {
    cells: Cells<'a>,
    job: &'a Job<'a>,
    file: Value,
    path: Vec<Value>,
    ids: Vec<Id>,
}

/// A value in a document.
trait Visit {
    fn visit(&self, walk: &mut Walk) -> Result<(), Flaw>;
}

pub(super) fn read(text: &str, file: &str, format: Format, load: &mut Load) -> Result<Chunks, Flaw> {
    let names = ["file", "path", "leaf"].map(String::from).to_vec();
    load.schema.bind_in_order(&Head { at: 0, width: names.len(), names: Some(names), is_sparse: false })?;
    let cells = Cells::new(load, Style::default());
    let mut walk = Walk { cells, job: load.job, file: file.into(), path: Vec::new(), ids: Vec::new() };
    match format {
        Format::Toml => toml::read(text, load.job)?.visit(&mut walk)?,
        Format::Yaml => match &yaml::read(text, load.job)?[..] {
            [document] => document.visit(&mut walk)?,
            documents => walk.branches(positions().zip(documents.iter().cloned()))?,
        },
        _ => {
            let json = &Json::new(text, load.job);
            match (format, &json.documents()?[..]) {
                (Format::Json, []) => {
                    return Err(Flaw::new(0, "the file is empty", "a JSON file holds one value"));
                }
                (Format::Json, &[document]) => (json, document).visit(&mut walk)?,
                (_, documents) => walk.branches(positions().zip(documents.iter().map(|&raw| (json, raw))))?,
            }
        }
    }
    Ok(vec![walk.ids])
}

fn positions() -> impl Iterator<Item = Value> {
    (0..).map(Value::from)
}

impl<'a> Visit for (&Json<'a>, &'a RawValue) {
    fn visit(&self, walk: &mut Walk) -> Result<(), Flaw> {
        let &(json, raw) = self;
        match json.open(raw, walk.path.len())? {
            Node::Array(items) if !items.is_empty() => {
                walk.branches(positions().zip(items.into_iter().map(|item| (json, item))))
            }
            Node::Object(members) if !members.is_empty() => {
                walk.branches(members.into_iter().map(|(key, value)| ((*key).into(), (json, value))))
            }
            Node::Array(_) | Node::Object(_) => walk.leaf(None, json.offset(raw)),
            Node::Scalar(value) => walk.leaf(Some(&value), json.offset(raw)),
        }
    }
}

impl Visit for Rc<Tree> {
    fn visit(&self, walk: &mut Walk) -> Result<(), Flaw> {
        match &self.shoots {
            Shoots::Items(items) if !items.is_empty() => {
                walk.branches(positions().zip(items.iter().cloned()))
            }
            Shoots::Members(members) if !members.is_empty() => {
                walk.branches(members.iter().map(|(key, value)| (key.as_str().into(), value.clone())))
            }
            Shoots::Items(_) | Shoots::Members(_) => walk.leaf(None, self.at),
            Shoots::Leaf(value) => walk.leaf(Some(value), self.at),
        }
    }
}

impl Walk<'_> {
    /// Without a value, the leaf is `[]`.
    fn leaf(&mut self, value: Option<&Value>, at: usize) -> Result<(), Flaw> {
        let list = |items| {
            List::new(items).map(Value::List).map_err(|_| Flaw::new(at, "this lies too deep", "flatten it"))
        };
        let leaf = value.map_or_else(|| list(Vec::new()), |value| Ok(value.clone()))?;
        for (column, value) in [&self.file, &list(self.path.clone())?, &leaf].into_iter().enumerate() {
            self.ids.push(self.cells.store(column, value, at)?);
        }
        Ok(())
    }

    fn branches(&mut self, children: impl Iterator<Item = (Value, impl Visit)>) -> Result<(), Flaw> {
        for (step, child) in children {
            self.job.check()?;
            self.path.push(step);
            child.visit(self)?;
            self.path.pop();
        }
        Ok(())
    }
}
