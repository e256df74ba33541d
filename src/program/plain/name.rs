//! Denials and the atoms of inclusion are relations like any other, told apart by their names: `~flies`,
//! `within`, `within *`. In quotes, such a name is another way to write the same relation.

use crate::value::{Connective, Word};
use arcstr::ArcStr;
use std::fmt;

/// What the names of the calculus' own relations start with.
pub const PRIVATE: &str = "inclusion: ";

pub fn is_denied(name: &str) -> bool {
    name.bytes().take_while(|&byte| byte == b'~').count() % 2 == 1
}

/// `p`, for both `p` and `~p`.
pub fn positive(name: &str) -> &str {
    &name[usize::from(is_denied(name))..]
}

/// `~p` for `p`, and `p` for `~p`.
pub fn opposite(name: &str) -> ArcStr {
    if is_denied(name) { name[1..].into() } else { format!("~{name}").into() }
}

/// `p` and `~p`, for either.
pub fn both(name: &str) -> [ArcStr; 2] {
    [positive(name).into(), opposite(positive(name))]
}

/// The operators that are relations.
pub fn operators() -> impl Iterator<Item = Connective> {
    Connective::ALL.into_iter().filter(|connective| connective.is_atomic())
}

pub fn operator(name: &str) -> Option<Connective> {
    operators().find(|operator| operator.name() == name)
}

/// The name that users know a relation by. One of the calculus whose name ends in an operator, such as
/// `directly_within`, holds a part of that operator's facts.
pub fn public(name: &str) -> &str {
    let ending = name.strip_prefix(PRIVATE).and_then(|own| own.rsplit_once('_'));
    ending.and_then(|(_, ending)| operator(ending)).map_or(name, |operator| operator.name())
}

/// Prints a relation's name as source.
pub struct Title<'a>(pub &'a str);

impl fmt::Display for Title<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = positive(public(self.0));
        write!(
            f,
            "{}{}",
            if is_denied(self.0) { "~" } else { "" },
            Word(name.strip_prefix(PRIVATE).unwrap_or(name))
        )
    }
}
