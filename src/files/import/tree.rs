//! A document of TOML or YAML, in which one value may stand in several places.

use super::flaw::Flaw;
use crate::value::{List, Value};
use indexmap::IndexMap;
use std::rc::Rc;

pub(super) struct Tree {
    /// Its offset in the file.
    pub at: usize,
    pub shoots: Shoots,
    /// How many values it has, once those that it shares are spelt out.
    pub size: usize,
    height: usize,
}

pub(super) enum Shoots {
    Leaf(Value),
    Items(Vec<Rc<Tree>>),
    Members(IndexMap<String, Rc<Tree>>),
}

impl Tree {
    pub fn new(at: usize, shoots: Shoots) -> Result<Rc<Tree>, Flaw> {
        let add = |(size, height): (usize, usize), child: &Rc<Tree>| {
            (size.saturating_add(child.size), height.max(child.height + 1))
        };
        let (size, height) = match &shoots {
            Shoots::Leaf(_) => (1, 0),
            Shoots::Items(items) => items.iter().fold((1, 1), add),
            Shoots::Members(members) => members.values().fold((1, 1), add),
        };
        check_depth(height, at)?;
        Ok(Rc::new(Tree { at, shoots, size, height }))
    }
}

/// Refuses more levels of arrays and objects than a path can have steps.
pub(super) fn check_depth(levels: usize, at: usize) -> Result<(), Flaw> {
    if levels > List::MAX_DEPTH {
        let cause = format!("this is nested more than {} deep", List::MAX_DEPTH);
        return Err(Flaw::new(at, cause, "flatten the document"));
    }
    Ok(())
}
