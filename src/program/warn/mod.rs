//! Finds what is allowed, but probably not meant.

mod facts;
mod idle;
mod kinds;
mod subsumed;
mod variables;

pub use kinds::StatedKinds;
pub(super) use kinds::mismatches;
pub(super) use {idle::barren, idle::clash, idle::needs, subsumed::subsumes};

use crate::error::{Error, Source};
use crate::syntax::ast::{Statement, StatementKind};
use std::sync::Arc;

/// The warnings that the text of a statement gives cause for.
pub fn warnings(statement: &Statement, source: &Arc<Source>) -> Vec<Error> {
    let date = |expr| facts::date(expr, source);
    let (lookalike, singletons) = match &statement.kind {
        StatementKind::Fact(fact) => {
            (facts::meant_as_statement(fact, source).or_else(|| date(fact)), Vec::new())
        }
        StatementKind::Rule(rule) => {
            // The head counts twice: a variable that only it has is an error, or the caller's to bind.
            let sides = || [&rule.head].into_iter().chain(&rule.body);
            let lower_case =
                rule.body.as_ref().and_then(|body| variables::lower_case(&rule.head, body, source));
            (
                lower_case.or_else(|| sides().find_map(date)),
                variables::singletons(sides().chain([&rule.head]), source),
            )
        }
        StatementKind::Constraint { body, .. } => (date(body), variables::hidden_singletons(body, source)),
        StatementKind::Law { formula, .. } => (date(formula), variables::singletons([formula], source)),
        StatementKind::Query(query) => (date(&query.body), variables::hidden_singletons(&query.body, source)),
        StatementKind::Insert { atom, condition } | StatementKind::Retract { atom, condition } => {
            // The atom counts twice: its variables are what the statement is about.
            let sides = || [atom, atom].into_iter().chain(condition.as_deref());
            (sides().find_map(date), variables::singletons(sides(), source))
        }
        _ => (None, Vec::new()),
    };
    lookalike.into_iter().chain(singletons).collect()
}
