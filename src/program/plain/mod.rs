//! Plain rules: what every statement is lowered to, and all that an evaluator sees.

mod build;
mod definition;
mod inference;
pub mod name;
mod part;
mod print;

pub use definition::{Best, Definition, Merge, Program, Query, SortKey, Stratum};
pub use inference::{Direction, Inference};
pub use name::Title;
pub use part::{Aggregate, Atom, Collection, Expr, Part, Pattern, Term, Var, VarSet, evaluable};

use crate::error::Place;
use arcstr::ArcStr;
use std::{fmt, sync::Arc};

/// Names a relation.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Predicate {
    pub name: ArcStr,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Role {
    /// The relation that users call by this name.
    Named,
    /// Only the stated facts of the named relation.
    Stated,
    /// Made by a lowering of the named relation's rules, and hidden from users.
    Helper(u32),
    /// Made for one query: its answer, or a helper of it.
    Query(u32),
    /// Made by the engine: the part of a relation that one call needs, or a helper of that.
    Demanded(u32),
    /// Made by the engine: the ranks of the facts of a stratum's relation.
    Ranks(u32),
    /// Made by the engine, for one step of its work.
    Temporary(u32),
}

/// A persistent map.
pub type PredicateMap<T> =
    imbl::GenericHashMap<Predicate, T, foldhash::fast::RandomState, imbl::shared_ptr::DefaultSharedPtr>;

impl Predicate {
    pub fn named(name: impl Into<ArcStr>) -> Predicate {
        Predicate { name: name.into(), role: Role::Named }
    }
}

impl fmt::Display for Predicate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.role {
            Role::Named | Role::Stated => Title(&self.name).fmt(f),
            Role::Helper(number) | Role::Query(number) => write!(f, "{}#{number}", self.name),
            Role::Demanded(_) | Role::Ranks(_) | Role::Temporary(_) => f.write_str(&self.name),
        }
    }
}

/// `head :- body`. The body's parts can be put in an order in which each [binds](Part::binds) all of its
/// variables, and they bind all of the head's.
///
/// A part that faults for a match counts as failing there. The fault is an error only if, with that part
/// left out, all that is still [`evaluable`] holds, or faults in the same way.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Rule {
    pub head: Atom,
    pub body: Vec<Part>,
    /// The name of each [`Var`]; `_` for those that the user did not name.
    pub variables: Vec<ArcStr>,
    /// 0 for a plain rule, and from 1 up for each `else` in turn.
    pub tier: u32,
    pub origin: Arc<Origin>,
}

impl Rule {
    /// Its body, less the atoms that only let open variables range over their columns.
    pub fn premises(&self) -> &[Part] {
        let ranges = self.origin.direction.map_or(0, |direction| direction.open_variables);
        &self.body[..self.body.len() - ranges]
    }
}

/// The statement that a plain rule came from.
#[derive(Clone, Debug)]
pub struct Origin {
    /// Without the `@`. A query has none.
    pub label: Option<ArcStr>,
    pub place: Place,
    /// The labels of the rules that were inlined into it.
    pub inlined: Vec<ArcStr>,
    pub inference: Inference,
    /// Set if it is one direction of a law.
    pub direction: Option<Direction>,
}

impl Origin {
    pub fn new(label: Option<ArcStr>, place: &Place) -> Origin {
        Origin {
            label,
            place: place.clone(),
            inlined: Vec::new(),
            inference: Inference::Rule,
            direction: None,
        }
    }

    /// Whether it is a direction of a law that only repeats what the law's main one says.
    pub fn is_backward(&self) -> bool {
        self.direction.is_some_and(|direction| !direction.is_main)
    }

    /// "rule @step", "the query" or "the query (using @late)".
    pub fn title(&self) -> String {
        let title = match &self.label {
            None => "the query".into(),
            Some(label) if self.is_backward() => {
                format!("the backward step of @{label} ({})", self.inference.name())
            }
            Some(label) if self.direction.is_some() => format!("law @{label}"),
            Some(label) => format!("rule @{label}"),
        };
        if self.inlined.is_empty() { title } else { format!("{title} (using @{})", self.inlined.join(", @")) }
    }
}

/// A rule that has only moved is the same rule, so what was derived from it stays.
impl PartialEq for Origin {
    fn eq(&self, other: &Self) -> bool {
        self.label == other.label
    }
}

impl Eq for Origin {}

impl std::hash::Hash for Origin {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.label.hash(state);
    }
}
