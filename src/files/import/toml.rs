//! Reads TOML.

use super::flaw::Flaw;
use super::tree::{Shoots, Tree, check_depth};
use crate::job::Job;
use crate::value::{Number, Value};
use std::rc::Rc;
use toml::de::{DeTable, DeValue};

/// About how many bytes the parser holds for each that it reads. It cannot be stopped midway.
const HELD_PER_BYTE: usize = 20;

pub(super) fn read(text: &str, job: &Job) -> Result<Rc<Tree>, Flaw> {
    job.reserve(text.len().saturating_mul(HELD_PER_BYTE))?;
    let table = DeTable::parse(text).map_err(|error| {
        let at = error.span().map_or(0, |span| span.start.min(text.trim_end().len()));
        let help = "correct it, or name another format, as in `with format: yaml`";
        Flaw::new(at, format!("this is not valid TOML: {}", error.message()), help)
    })?;
    tree(&DeValue::Table(table.into_inner()), 0, 0, job)
}

fn tree(value: &DeValue, at: usize, depth: usize, job: &Job) -> Result<Rc<Tree>, Flaw> {
    job.check()?;
    check_depth(depth, at)?;
    let child = |child: &toml::Spanned<DeValue>| tree(child.get_ref(), child.span().start, depth + 1, job);
    // `inf` and `nan` are no numbers here, so they stay as written.
    let number = |read: Option<Number>, text: String| Shoots::Leaf(read.map_or(text.into(), Value::Number));
    let shoots = match value {
        DeValue::String(text) => Shoots::Leaf((**text).into()),
        DeValue::Boolean(flag) => Shoots::Leaf((*flag).into()),
        DeValue::Datetime(time) => Shoots::Leaf(time.to_string().into()),
        DeValue::Float(float) => number(Number::parse(float.as_str()), float.to_string()),
        DeValue::Integer(whole) => {
            let digits = whole.as_str();
            let small = i64::from_str_radix(digits, whole.radix()).ok().map(Number::from);
            number(if whole.radix() == 10 { Number::parse(digits) } else { small }, whole.to_string())
        }
        DeValue::Array(items) => Shoots::Items(items.iter().map(child).collect::<Result<_, _>>()?),
        DeValue::Table(members) => {
            let members = members.iter().map(|(key, value)| Ok((key.get_ref().to_string(), child(value)?)));
            Shoots::Members(members.collect::<Result<_, Flaw>>()?)
        }
    };
    Tree::new(at, shoots)
}
