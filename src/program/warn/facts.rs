//! Facts that look meant as statements, and sums that look meant as dates.

use crate::error::{Code, Error, Place, Source};
use crate::program::atom::Written;
use crate::syntax::ast::{Expr, ExprKind, Operator};
use crate::value::Value;
use std::sync::Arc;

/// Statement words that are followed by an atom.
const BEFORE_ATOM: [&str; 7] = ["why", "retract", "insert", "truth", "abduce", "watch", "else"];
/// Statement words that are followed by one name or path.
const BEFORE_NAME: [&str; 4] = ["show", "drop", "include", "import"];

/// `why(p(a)).`
pub(super) fn meant_as_statement(fact: &Expr, source: &Arc<Source>) -> Option<Error> {
    let atom = Written::of(fact)?;
    let [only] = atom.arguments else { return None };
    let word = atom.name.as_str();
    let is_meant = match &only.value.kind {
        ExprKind::Call { .. } => BEFORE_ATOM.contains(&word),
        ExprKind::Value(Value::Text(text)) => {
            BEFORE_NAME.contains(&word) && (word == "show" || text.ends_with(".kb"))
        }
        _ => false,
    };
    is_meant.then(|| {
        let inner = Place::new(source, only.value.span);
        Error::new(Code::OddFact, format!("this states a fact of a relation called `{word}`"))
            .at(Place::new(source, atom.span), "a fact, since `(` touches the word")
            .with_help(format!("for the statement, write `{word} {}.`", inner.text()))
    })
}

/// The first `2026-03-01`, `2026-03` or `1/3/2026` in an expression.
pub(super) fn date(value: &Expr, source: &Arc<Source>) -> Option<Error> {
    let separator = match value.kind {
        ExprKind::Infix(Operator::Subtract, ..) => '-',
        ExprKind::Infix(Operator::Divide, ..) => '/',
        _ => return value.children().find_map(|inner| date(inner, source)),
    };
    let place = Place::new(source, value.span);
    let text = place.text();
    let fields: Vec<&str> = text.split(separator).collect();
    let is_date =
        fields.iter().all(|field| !field.is_empty() && field.bytes().all(|byte| byte.is_ascii_digit()))
            && fields.iter().any(|field| field.len() == 4)
            && (fields.len() > 2
                || fields.last().is_some_and(|field| field.len() == 2 && separator == '-' && *field <= "12"));
    is_date.then(|| {
        Error::new(Code::OddFact, format!("`{text}` is arithmetic, but looks meant as a date"))
            .with_help(format!("put it in quotes: `\"{text}\"`"))
            .at(place.clone(), "computes a number")
    })
}
