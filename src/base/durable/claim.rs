//! The options of an `owner` statement: what a dump has to say that no other statement can.

use super::layout::{Numbered, as_text, as_words, words};
use crate::base::models::Record;
use crate::base::state::Owner;
use crate::error::{Code, Error, Place, Result};
use crate::value::Value;
use arcstr::ArcStr;
use std::fmt;

/// Far above real use: it only keeps a mistyped number from taking memory.
const MAX_ARITY: usize = 1 << 20;

pub enum Claim {
    /// The owner has included or imported this source.
    Includes(Owner),
    /// The owner has named this relation's columns, as a table does.
    Header(ArcStr, Vec<ArcStr>),
    /// The owner keeps this relation known, with none of its facts left.
    Empty(Numbered),
    /// The same for an empty file, which does not tell the arity.
    Blank(ArcStr),
    /// This relation has this arity.
    Known(Numbered),
    /// The next rule calls this function of a host program.
    Calls(Numbered),
    /// The next rule was written in this file, on this line.
    At(Numbered),
    /// What a model was learned from, or applied to.
    Model(Value),
}

impl Claim {
    pub fn read(option: &str, value: &Value, place: Place) -> Result<Claim> {
        let numbered = Numbered::from_value(value).filter(|it| option == "at" || it.1 <= MAX_ARITY);
        let claim = match option {
            "includes" => Owner::from_value(value).map(Claim::Includes),
            "header" => as_words(value)
                .as_deref()
                .and_then(<[_]>::split_first)
                .map(|(relation, columns)| Claim::Header(relation.clone(), columns.to_vec())),
            "empty" => numbered.map(Claim::Empty),
            "blank" => as_text(value).map(Claim::Blank),
            "known" => numbered.map(Claim::Known),
            "calls" => numbered.map(Claim::Calls),
            "model" => Record::from_value(value).map(|_| Claim::Model(value.clone())),
            "at" => numbered.map(Claim::At),
            _ => None,
        };
        claim.ok_or_else(|| {
            Error::new(Code::BadOption, "`owner` has no such option").at(place, "not as a dump writes it").with_help(
                "the options are `includes: OWNER`, `header: [RELATION, COLUMN, …]`, `empty: [RELATION, ARITY]`, \
                 `blank: RELATION`, `known: [RELATION, ARITY]`, `calls: [FUNCTION, ARITY]`, `model: RECORD` and `at: [FILE, LINE]`",
            )
        })
    }
}

impl fmt::Display for Claim {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (option, value) = match self {
            Claim::Includes(source) => ("includes", source.to_value()),
            Claim::Header(relation, columns) => ("header", words([relation].into_iter().chain(columns))),
            Claim::Empty(relation) => ("empty", relation.to_value()),
            Claim::Blank(relation) => ("blank", Value::Text(relation.clone())),
            Claim::Known(relation) => ("known", relation.to_value()),
            Claim::Calls(function) => ("calls", function.to_value()),
            Claim::Model(record) => ("model", record.clone()),
            Claim::At(place) => ("at", place.to_value()),
        };
        write!(f, "{option}: {value}")
    }
}
