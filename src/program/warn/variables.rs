//! Variables that are used once, and words that look like variables.

use crate::error::{Code, Error, Place, Source, Span, closest};
use crate::program::atom::{self, Written};
use crate::syntax::ast::{Expr, ExprKind};
use crate::value::Value;
use indexmap::{IndexMap, IndexSet};
use std::sync::Arc;

/// How many variables of one statement are warned of.
const MAX_WARNINGS: usize = 10;

/// For each name, where it first stands and how often it does.
type Uses<'a> = IndexMap<&'a str, (Span, usize)>;

pub(super) fn singletons<'a>(exprs: impl IntoIterator<Item = &'a Expr>, source: &Arc<Source>) -> Vec<Error> {
    let mut uses = Uses::new();
    exprs.into_iter().for_each(|expr| count(expr, &mut uses));
    let warning = |(&name, &(span, _)): (&&str, &(Span, usize))| {
        let is_like = |other: &&str| name.len() > 2 || other.eq_ignore_ascii_case(name);
        let help = match closest(name, uses.keys().copied().filter(is_like)) {
            _ if is_constant_elsewhere(name) => format!("for the value, write `{}`", name.to_lowercase()),
            Some(meant) => format!("did you mean `{meant}`? If not, write `_` or `_{name}`"),
            None => format!("if any value will do, write `_` or `_{name}`"),
        };
        Error::new(Code::Singleton, format!("the variable `{name}` is used only once"))
            .at(Place::new(source, span), "joins with nothing")
            .with_help(help)
    };
    let once = uses.iter().filter(|(name, (_, count))| *count == 1 && !name.starts_with('_'));
    once.take(MAX_WARNINGS).map(warning).collect()
}

/// For a body whose matches are shown, which is a use of each variable outside `not` and aggregates.
pub(super) fn hidden_singletons(body: &Expr, source: &Arc<Source>) -> Vec<Error> {
    let mut shown = Vec::new();
    let mut pending = vec![body];
    while let Some(expr) = pending.pop() {
        match &expr.kind {
            ExprKind::Variable(name) if !is_constant_elsewhere(name) => shown.push(expr),
            ExprKind::Not(_) | ExprKind::Aggregate { .. } => {}
            _ => pending.extend(expr.children()),
        }
    }
    singletons([body].into_iter().chain(shown), source)
}

/// As SQL spells them. Here they are variables, so `X = NULL` holds of every `X`.
fn is_constant_elsewhere(name: &str) -> bool {
    matches!(name, "NULL" | "TRUE" | "FALSE")
}

fn count<'a>(expr: &'a Expr, uses: &mut Uses<'a>) {
    if let ExprKind::Variable(name) = &expr.kind {
        uses.entry(name).or_insert((expr.span, 0)).1 += 1;
    }
    expr.children().for_each(|child| count(child, uses));
}

/// A rule without variables whose head repeats words of its body, as `path(x, y) :- edge(x, y).` does.
pub(super) fn lower_case(head: &Expr, body: &Expr, source: &Arc<Source>) -> Option<Error> {
    let mut uses = Uses::new();
    [head, body].into_iter().for_each(|expr| count(expr, &mut uses));
    let in_body: IndexSet<&str> =
        atom::in_body(body).into_iter().flat_map(|atom| words(atom, source)).map(|it| it.0).collect();
    let in_head: Vec<_> = words(Written::of(head)?, source).collect();
    let &(word, span) = in_head.iter().find(|(word, _)| in_body.contains(word))?;
    // `mortal(socrates) :- man(socrates).` is a fair rule, so long words count only if there are several.
    let is_short = word.chars().filter(|c| c.is_alphabetic()).count() == 1;
    if !uses.is_empty() || !(is_short || in_body.len() > 1) {
        return None;
    }
    let mut letters = word.chars();
    let variable: String = letters.next()?.to_uppercase().chain(letters).collect();
    let warning =
        Error::new(Code::LowerCaseVariable, format!("`{word}` is text, but looks meant as a variable"))
            .at(Place::new(source, span), "matches only this very word")
            .with_help(format!(
                "a variable starts with a capital: write `{variable}`, or `\"{word}\"` if it is text"
            ));
    Some(warning)
}

/// The arguments that are words without quotes.
fn words<'a>(atom: Written<'a>, source: &Source) -> impl Iterator<Item = (&'a str, Span)> {
    atom.arguments.iter().filter_map(|argument| match &argument.value.kind {
        ExprKind::Value(Value::Text(word))
            if source.text().get(argument.value.span.range()) == Some(word) =>
        {
            Some((word.as_str(), argument.value.span))
        }
        _ => None,
    })
}
