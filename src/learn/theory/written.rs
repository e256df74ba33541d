//! One rule as it was written, taken apart into conditions on a single row.

use super::features::{Feature, Head, Selector};
use crate::error::{Code, Error, Place, Result};
use crate::learn::aq::standing::constant;
use crate::syntax::ast::{self, Argument, Expr, ExprKind, Operator};
use crate::value::{Aggregator, Comparison, Value, Word};
use arcstr::ArcStr;
use std::collections::HashMap;

/// `or` and `not` may multiply a rule out into no more than this.
const MOST_ALTERNATIVES: usize = 256;

/// A stored statement. Its atoms of the table name their columns, and the others do not.
pub struct Written {
    pub label: ArcStr,
    pub place: Place,
    /// `None` for a law.
    pub rule: Option<ast::Rule>,
}

/// The table that rules read.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub table: &'a str,
    pub key: &'a str,
}

/// Each with whether it is negated. A fact may also be one that rules give.
pub type Conditions = Vec<(Feature, bool)>;

pub struct Parts {
    pub head: Head,
    pub is_fallback: bool,
    /// The body holds if all the conditions of one of these do.
    pub alternatives: Vec<Conditions>,
}

/// It fails with the reason.
struct Body<'a> {
    subject: Subject<'a>,
    row: &'a Expr,
    /// The column whose cell each variable stands for.
    columns: HashMap<&'a ArcStr, &'a ArcStr>,
}

impl Written {
    pub fn refusal(&self, reason: &str) -> Error {
        let message = format!("the rule @{} cannot be mapped, as {reason}", Word(&self.label));
        Error::new(Code::CannotLearn, message).at(self.place.clone(), "").with_help(
            "each rule must be about one row, and test its cells against constants; derive anything else as a \
             column of a new table, and write the rules over that",
        )
    }

    pub fn parts(&self, subject: Subject) -> Result<Parts> {
        self.taken_apart(subject).map_err(|reason| self.refusal(&reason))
    }

    fn taken_apart(&self, subject: Subject) -> Result<Parts, String> {
        let rule = self.rule.as_ref().ok_or("it is a law")?;
        let aggregates = |it: &Expr| matches!(it.kind, ExprKind::Aggregate { .. });
        let calls = |it: &Expr| matches!(&it.kind, ExprKind::Call { name, arguments } if arguments.len() <= 1 && Aggregator::named(&name.text).is_some());
        if rule.body.iter().any(|body| has(body, &aggregates)) || rule.head.children().any(calls) {
            return Err("it has an aggregate".into());
        }
        let (ExprKind::Call { name, arguments }, Some(body)) = (&rule.head.kind, &rule.body) else {
            return Err("it is not about a row".into());
        };
        let row = arguments.first().map(|it| &it.value).filter(|it| matches!(it.kind, ExprKind::Variable(_)));
        let row = row.ok_or("its head does not start with a variable for the row")?;
        let mut reader = Body { subject, row, columns: HashMap::new() };
        reader.note_variables(body)?;
        let head =
            reader.head(&name.text, arguments).ok_or("its head has more than the row and constants")?;
        Ok(Parts { head, is_fallback: rule.fallback, alternatives: reader.alternatives(body)? })
    }
}

fn has(expr: &Expr, is_it: &dyn Fn(&Expr) -> bool) -> bool {
    is_it(expr) || expr.children().any(|child| has(child, is_it))
}

impl<'a> Body<'a> {
    fn note_variables(&mut self, expr: &'a Expr) -> Result<(), String> {
        let ExprKind::Call { name, arguments } = &expr.kind else {
            return expr.children().try_for_each(|child| self.note_variables(child));
        };
        for Argument { column, value } in arguments.iter().filter(|_| name.text == self.subject.table) {
            if let (Some(column), ExprKind::Variable(variable)) = (column, &value.kind)
                && self.columns.insert(variable, &column.text).is_some_and(|other| *other != column.text)
            {
                return Err(format!("`{variable}` joins two columns"));
            }
        }
        Ok(())
    }

    fn head(&self, relation: &ArcStr, arguments: &[Argument]) -> Option<Head> {
        let (_, rest) = arguments.split_first().filter(|(first, _)| first.value == *self.row)?;
        let constants = rest.iter().map(|it| constant(&it.value.kind)).collect::<Option<_>>()?;
        Some(Head { relation: relation.clone(), constants })
    }

    fn alternatives(&self, expr: &Expr) -> Result<Vec<Conditions>, String> {
        let each =
            |parts: &[Expr]| parts.iter().map(|it| self.alternatives(it)).collect::<Result<Vec<_>, _>>();
        let other = || format!("`{expr}` is more than a test of one row against constants");
        match &expr.kind {
            ExprKind::And(parts) => product(each(parts)?),
            ExprKind::Or(parts) => Ok(each(parts)?.concat()),
            ExprKind::Not(inner) => {
                let denials = |all: Conditions| all.into_iter().map(|(it, is)| vec![(it, !is)]).collect();
                product(self.alternatives(inner)?.into_iter().map(denials).collect())
            }
            ExprKind::Call { name, arguments } if name.text == self.subject.table => {
                Ok(vec![self.cells(arguments).ok_or_else(other)?])
            }
            ExprKind::Call { name, arguments } => {
                Ok(vec![vec![(Feature::Fact(self.head(&name.text, arguments).ok_or_else(other)?), false)]])
            }
            ExprKind::Infix(operator, left, right) => {
                Ok(vec![vec![self.comparison(*operator, left, right).ok_or_else(other)?]])
            }
            _ => Err(other()),
        }
    }

    fn cells(&self, arguments: &[Argument]) -> Option<Conditions> {
        let (mut conditions, mut has_key) = (Vec::new(), false);
        for Argument { column, value } in arguments {
            let column = &column.as_ref()?.text;
            let selectors = match &value.kind {
                _ if column == self.subject.key => {
                    has_key = (value == self.row).then_some(true)?;
                    continue;
                }
                ExprKind::Wildcard | ExprKind::Variable(_) => continue,
                ExprKind::Infix(Operator::Range, low, high) => vec![
                    Selector::Compare(Comparison::GreaterOrEqual, constant(&low.kind)?),
                    Selector::Compare(Comparison::LessOrEqual, constant(&high.kind)?),
                ],
                ExprKind::Selector(comparison, bound) => vec![compared(*comparison, constant(&bound.kind)?)],
                ExprKind::Set(items) => vec![members(items)?],
                other => vec![Selector::Is(constant(other)?)],
            };
            conditions.extend(selectors.into_iter().map(|it| (Feature::Cell(column.clone(), it), false)));
        }
        has_key.then_some(conditions)
    }

    fn comparison(&self, operator: Operator, left: &Expr, right: &Expr) -> Option<(Feature, bool)> {
        use Comparison::*;
        let (variable, operator, other) = match (&left.kind, operator, &right.kind) {
            (ExprKind::Variable(variable), _, other) => (variable, operator, other),
            (other, Operator::Compare(comparison), ExprKind::Variable(variable)) => {
                let turned = match comparison {
                    Less => Greater,
                    LessOrEqual => GreaterOrEqual,
                    Greater => Less,
                    GreaterOrEqual => LessOrEqual,
                    Equal | NotEqual => comparison,
                };
                (variable, Operator::Compare(turned), other)
            }
            _ => return None,
        };
        let (selector, is_negated) = match (operator, other) {
            // Unlike the selector, this holds of null.
            (Operator::Compare(NotEqual), _) => (Selector::Is(constant(other)?), true),
            (Operator::Compare(comparison), _) => (compared(comparison, constant(other)?), false),
            (Operator::In, ExprKind::Set(items) | ExprKind::List { items, tail: None }) => {
                (members(items)?, false)
            }
            _ => return None,
        };
        let column = self.columns.get(variable).filter(|column| ***column != self.subject.key)?;
        Some((Feature::Cell(ArcStr::clone(column), selector), is_negated))
    }
}

fn compared(comparison: Comparison, bound: Value) -> Selector {
    if comparison == Comparison::Equal { Selector::Is(bound) } else { Selector::Compare(comparison, bound) }
}

fn members(items: &[Expr]) -> Option<Selector> {
    let values = items.iter().map(|item| constant(&item.kind).filter(|value| *value != Value::Null));
    values.collect::<Option<_>>().map(Selector::among)
}

/// Every way to take one alternative of each part.
fn product(parts: Vec<Vec<Conditions>>) -> Result<Vec<Conditions>, String> {
    parts.into_iter().try_fold(vec![Vec::new()], |so_far, part| {
        if so_far.len() * part.len() > MOST_ALTERNATIVES {
            return Err(format!("it multiplies out into more than {MOST_ALTERNATIVES} alternatives"));
        }
        Ok(so_far.iter().flat_map(|start| part.iter().map(|more| [&start[..], more].concat())).collect())
    })
}
