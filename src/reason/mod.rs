//! Questions that search, and the explanations that they give.

mod abduce;
mod approximation;
mod cases;
mod common;
mod consult;
mod contradiction;
mod gaps;
mod graph;
mod outline;
mod proof;
mod truth;
mod why;
mod why_cases;
mod why_not;
mod wording;

pub(crate) use abduce::Abduction;
pub(crate) use approximation::{Approximation, Cell, Region};
pub(crate) use common::Vocabulary;
pub(crate) use consult::{Advice, Attribute, Consultation, Known};
pub(crate) use contradiction::in_two_cells;
pub use gaps::{Check, Gap, Miss, Verdict, WhyNot};
pub use proof::{Condition, ConditionKind, Proof, Step};
pub(crate) use why_not::Pattern;

use crate::engine::Database;
use crate::job::Job;
use crate::program::Catalog;
use crate::program::plain::{Definition, Predicate};
use crate::value::Dictionary;
use std::sync::Arc;

/// Explains the facts of one version of a knowledge base.
#[derive(Clone, Copy)]
pub(crate) struct Explainer<'a> {
    pub database: &'a Database,
    /// The rules of the relation that is asked about, if they are inlined and so not in the program.
    pub inlined: Option<&'a Arc<Definition>>,
    pub job: &'a Job<'a>,
}

impl<'a> Explainer<'a> {
    fn dictionary(self) -> &'a Dictionary {
        self.database.dictionary()
    }

    fn definition(self, predicate: &Predicate) -> Option<&'a Arc<Definition>> {
        let inlined = self.inlined.filter(|inlined| inlined.predicate == *predicate);
        inlined.or_else(|| self.database.program().definition(predicate))
    }
}

/// Reasons over one version of a knowledge base, whose catalog is compiled.
#[derive(Clone, Copy)]
pub(crate) struct Knowledge<'a> {
    pub catalog: &'a Catalog,
    pub database: &'a Database,
    pub job: &'a Job<'a>,
}
