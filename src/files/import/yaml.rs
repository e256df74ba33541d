//! Reads YAML, with its aliases and merge keys.

use super::flaw::{Flaw, shown};
use super::tree::{Shoots, Tree, check_depth};
use crate::files::spelling::{Codes, boolean, plain_number};
use crate::job::Job;
use crate::value::Value;
use indexmap::IndexMap;
use saphyr_parser::{Event, Marker, Parser, ScalarStyle, StrInput};
use std::collections::HashMap;
use std::rc::Rc;

/// A few lines of aliases can stand for billions of values.
const MAX_REPEATED: usize = 10_000_000;

struct Reader<'a> {
    text: &'a str,
    job: &'a Job<'a>,
    parser: Parser<'a, StrInput<'a>>,
    line_starts: Vec<usize>,
    anchors: HashMap<usize, Rc<Tree>>,
    /// How many values the aliases so far stand for.
    repeated: usize,
}

/// The file's documents.
pub(super) fn read(text: &str, job: &Job) -> Result<Vec<Rc<Tree>>, Flaw> {
    let breaks = text.match_indices(['\n', '\r']).filter(|&(at, _)| !text[at..].starts_with("\r\n"));
    let line_starts = [0].into_iter().chain(breaks.map(|(at, _)| at + 1)).collect();
    let parser = Parser::new_from_str(text);
    let mut reader = Reader { text, job, parser, line_starts, anchors: HashMap::new(), repeated: 0 };
    let mut documents = Vec::new();
    loop {
        match reader.next()? {
            (Event::StreamEnd, _) => return Ok(documents),
            (Event::StreamStart | Event::DocumentStart(_) | Event::DocumentEnd, _) => {}
            (event, at) => documents.push(reader.tree(event, at, 0)?),
        }
    }
}

impl<'a> Reader<'a> {
    /// The next event, and the offset of its line.
    fn next(&mut self) -> Result<(Event<'a>, usize), Flaw> {
        self.job.check()?;
        match self.parser.next() {
            Some(Ok((event, span))) => Ok((event, self.line_start(&span.start))),
            Some(Err(error)) => {
                let help = "correct it, or name another format, as in `with format: toml`";
                let cause = format!("this is not valid YAML: {}", error.info());
                Err(Flaw::new(self.line_start(error.marker()), cause, help))
            }
            None => Ok((Event::StreamEnd, self.text.len())),
        }
    }

    fn line_start(&self, marker: &Marker) -> usize {
        self.line_starts.get(marker.line().saturating_sub(1)).copied().unwrap_or(self.text.len())
    }

    /// The value that starts with `event`.
    fn tree(&mut self, event: Event, at: usize, depth: usize) -> Result<Rc<Tree>, Flaw> {
        check_depth(depth, at)?;
        let (shoots, anchor) = match event {
            Event::Alias(anchor) => return self.alias(anchor, at),
            Event::Scalar(text, style, anchor, tag) => {
                let is_text = style != ScalarStyle::Plain || tag.is_some_and(|tag| tag.suffix == "str");
                (Shoots::Leaf(if is_text { (*text).into() } else { plain(&text) }), anchor)
            }
            Event::SequenceStart(anchor, _) => (self.items(depth + 1)?, anchor),
            Event::MappingStart(anchor, _) => (self.members(depth + 1)?, anchor),
            _ => return Err(Flaw::new(at, "a value is missing", "check that the file is complete")),
        };
        let tree = Tree::new(at, shoots)?;
        if anchor != 0 {
            self.anchors.insert(anchor, tree.clone());
        }
        Ok(tree)
    }

    fn alias(&mut self, anchor: usize, at: usize) -> Result<Rc<Tree>, Flaw> {
        let Some(tree) = self.anchors.get(&anchor) else {
            return Err(Flaw::new(at, "this alias stands inside its own value", "write the value out"));
        };
        self.repeated = self.repeated.saturating_add(tree.size);
        if self.repeated > MAX_REPEATED {
            let cause = format!("the aliases stand for over {} million values", MAX_REPEATED / 1_000_000);
            return Err(Flaw::new(at, cause, "repeat less, or split the file"));
        }
        Ok(tree.clone())
    }

    fn items(&mut self, depth: usize) -> Result<Shoots, Flaw> {
        let mut items = Vec::new();
        loop {
            match self.next()? {
                (Event::SequenceEnd, _) => return Ok(Shoots::Items(items)),
                (event, at) => items.push(self.tree(event, at, depth)?),
            }
        }
    }

    fn members(&mut self, depth: usize) -> Result<Shoots, Flaw> {
        let (mut members, mut merged) = (IndexMap::new(), Vec::new());
        loop {
            let (event, at) = self.next()?;
            let written = match &event {
                Event::MappingEnd => return merge(members, &merged).map(Shoots::Members),
                Event::Scalar(text, style, ..) => Some((text.to_string(), *style)),
                _ => None,
            };
            let (key, style) = match (written, &self.tree(event, at, depth)?.shoots) {
                (Some(written), _) => written,
                (None, Shoots::Leaf(Value::Text(text))) => (text.to_string(), ScalarStyle::DoubleQuoted),
                _ => return Err(Flaw::new(at, "this key is not text", "put it in quotes")),
            };
            let (event, value_at) = self.next()?;
            let value = self.tree(event, value_at, depth)?;
            if key == "<<" && style == ScalarStyle::Plain {
                match &value.shoots {
                    Shoots::Items(items) => merged.extend(items.iter().cloned()),
                    _ => merged.push(value),
                }
            } else if members.insert(key.clone(), value).is_some() {
                return Err(Flaw::new(at, format!("the key {} is given twice", shown(&key)), "keep one"));
            }
        }
    }
}

/// A mapping's own members win, and then those of the earlier mappings.
fn merge(
    mut members: IndexMap<String, Rc<Tree>>,
    mappings: &[Rc<Tree>],
) -> Result<IndexMap<String, Rc<Tree>>, Flaw> {
    for mapping in mappings {
        let Shoots::Members(more) = &mapping.shoots else {
            return Err(Flaw::new(mapping.at, "`<<` merges this, which is no mapping", "give it a mapping"));
        };
        for (key, value) in more {
            members.entry(key.clone()).or_insert_with(|| value.clone());
        }
    }
    Ok(members)
}

/// The value of a scalar without quotes.
fn plain(text: &str) -> Value {
    if matches!(text, "" | "~" | "null" | "Null" | "NULL") {
        return Value::Null;
    }
    let number = || plain_number(text, Codes::AreText).map(Value::Number);
    boolean(text).map(Value::Bool).or_else(number).unwrap_or_else(|| text.into())
}
