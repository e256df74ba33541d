//! Finds what is allowed, but probably not meant.

mod facts;
mod kinds;
mod variables;

pub use kinds::StatedKinds;
pub(super) use kinds::mismatches;

use crate::error::{Error, Source};
use crate::syntax::ast::{Statement, StatementKind};
use std::sync::Arc;

/// The warnings that the text of a statement gives cause for.
pub fn warnings(statement: &Statement, source: &Arc<Source>) -> Vec<Error> {
    match &statement.kind {
        StatementKind::Fact(fact) => facts::odd(fact, source).into_iter().collect(),
        StatementKind::Rule(rule) => {
            let lower_case =
                rule.body.as_ref().and_then(|body| variables::lower_case(&rule.head, body, source));
            let singletons = variables::singletons([&rule.head].into_iter().chain(&rule.body), source);
            lower_case.into_iter().chain(singletons).collect()
        }
        StatementKind::Constraint { body, .. } => variables::hidden_singletons(body, source),
        StatementKind::Query(query) => variables::hidden_singletons(&query.body, source),
        StatementKind::Insert { atom, condition: Some(condition) } => {
            variables::singletons([atom, condition], source)
        }
        StatementKind::Retract { condition: Some(condition), atom } => {
            variables::singletons([atom, atom, condition], source)
        }
        _ => Vec::new(),
    }
}
