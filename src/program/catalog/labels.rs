//! Makes labels such as `@ancestor_2`: the relation's name, and the first number that is free.

use crate::error::Source;
use crate::program::clause::{Clause, Form};
use crate::program::plain::name;
use crate::value::is_plain_word;
use arcstr::ArcStr;
use std::collections::HashSet;
use std::sync::{Arc, Weak};

#[derive(Clone, Default)]
pub(super) struct LabelMaker {
    /// For each stem, a number below which none is free.
    next: imbl::HashMap<ArcStr, u64>,
    /// The source that was last read, and the labels that it gives.
    given: (Weak<Source>, Arc<HashSet<String>>),
}

/// What a clause's made label starts with.
pub(super) fn stem(clause: &Clause) -> &str {
    match (&clause.form, clause.relation().map(|head| name::positive(head))) {
        (Form::Law, _) => "law",
        (Form::Rough(_), _) => "rough",
        (_, None) => "constraint",
        (_, Some(name)) if is_plain_word(name) => name,
        _ => "rule",
    }
}

pub(super) fn is_made(label: &str, stem: &str) -> bool {
    split(label).is_some_and(|(start, _)| start == stem)
}

fn split(label: &str) -> Option<(&str, u64)> {
    let (stem, number) = label.rsplit_once('_')?;
    Some((stem, number.parse().ok()?))
}

impl LabelMaker {
    /// Avoids the labels that `source` gives further on, which would replace the rule unawares.
    pub fn make(&mut self, stem: &str, source: &Arc<Source>, is_taken: impl Fn(&str) -> bool) -> ArcStr {
        if !std::ptr::eq(self.given.0.as_ptr(), Arc::as_ptr(source)) {
            self.given = (Arc::downgrade(source), Arc::new(given_in(source.text())));
        }
        let number = self.next.entry(stem.into()).or_insert(1);
        loop {
            let label = format!("{stem}_{number}");
            if !is_taken(&label) && !self.given.1.contains(&label) {
                return label.into();
            }
            *number += 1;
        }
    }

    pub fn release(&mut self, label: &str) {
        if let Some((stem, number)) = split(label)
            && let Some(next) = self.next.get_mut(stem)
        {
            *next = number.clamp(1, *next);
        }
    }
}

/// Errs towards too many. A label before `.` is being retracted, not given.
fn given_in(text: &str) -> HashSet<String> {
    let label = |after: &str| {
        let (label, rest) = after.split_at(after.find(|c: char| !c.is_alphanumeric() && c != '_')?);
        (split(label).is_some() && !rest.trim_start().starts_with('.')).then(|| label.to_owned())
    };
    text.split('@').skip(1).filter_map(label).collect()
}
