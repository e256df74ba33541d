//! Rules that exist already, whoever wrote them, as `revise` sees them.

use crate::learn::rule::{Condition, Rule, Test};
use crate::learn::table::{Attribute, Class, Code, Rows, Table};
use crate::syntax::ast::{self, Expr, ExprKind, Operator};
use crate::value::{Comparison, List, Value};
use std::collections::HashMap;

#[derive(Clone)]
pub struct Standing {
    /// The position of the stored rule that it is, or was made from.
    pub origin: Option<usize>,
    pub is_fallback: bool,
    /// The rows that its body matches, by the class that it gives them.
    pub gives: Vec<(Class, Rows)>,
    /// `None` if it does more than test columns, so that it can only be left as it is.
    pub rule: Option<Rule>,
    /// The selectors as they were written.
    pub written: Vec<(Condition, String)>,
}

impl Standing {
    pub fn new(rule: Rule, is_fallback: bool, table: &Table) -> Standing {
        Standing { origin: None, is_fallback, gives: Vec::new(), rule: None, written: Vec::new() }
            .reworded(rule, table)
    }

    pub fn reworded(&self, rule: Rule, table: &Table) -> Standing {
        let gives = vec![(rule.class, rule.rows_among(table, table.all_rows()))];
        Standing { gives, rule: Some(rule), written: self.written.clone(), ..*self }
    }

    pub fn rows(&self) -> Rows {
        self.gives.iter().fold(Rows::new(), |all, (_, rows)| &all | rows)
    }
}

/// The classes that the rules give to a row, sorted.
pub fn verdict(rules: &[Standing], row: usize) -> Vec<Class> {
    let given = |rule: &'_ Standing| -> Vec<Class> {
        rule.gives.iter().filter(|(_, rows)| rows.contains(row)).map(|&(class, _)| class).collect()
    };
    let mut classes: Vec<Class> = rules.iter().filter(|rule| !rule.is_fallback).flat_map(given).collect();
    if classes.is_empty() {
        classes = rules.iter().map(given).find(|classes| !classes.is_empty()).unwrap_or_default();
    }
    classes.sort_unstable();
    classes.dedup();
    classes
}

/// The conditions of a rule whose body is one atom of the table, with named columns, and comparisons of its
/// variables with constants. Each comes with its wording as a selector.
pub fn conditions(
    rule: &ast::Rule,
    source: &str,
    key: &str,
    table: &Table,
) -> Option<Vec<(Condition, String)>> {
    let body = rule.body.as_ref()?;
    let parts = if let ExprKind::And(parts) = &body.kind { parts } else { std::slice::from_ref(body) };
    let (atoms, comparisons): (Vec<_>, Vec<_>) =
        parts.iter().partition(|part| matches!(part.kind, ExprKind::Call { .. }));
    let [Expr { kind: ExprKind::Call { name, arguments }, .. }] = atoms[..] else { return None };
    let (mut selectors, mut variables) = (Vec::new(), HashMap::new());
    let mut has_key = false;
    for argument in arguments.iter().filter(|_| name.text == source) {
        let column = &argument.column.as_ref()?.text;
        match &argument.value.kind {
            ExprKind::Wildcard => {}
            ExprKind::Variable(_)
                if column == key && rule.head.children().next() == Some(&argument.value) =>
            {
                has_key = true
            }
            ExprKind::Variable(name) => variables.insert(name, column).map_or(Some(()), |_| None)?,
            selector => selectors.push((column, selector.clone())),
        }
    }
    for comparison in comparisons {
        let ExprKind::Infix(operator, left, right) = &comparison.kind else { return None };
        let ExprKind::Variable(variable) = &left.kind else { return None };
        let selector = match (operator, &right.kind) {
            (Operator::Compare(Comparison::Equal), _) | (Operator::In, ExprKind::Set(_)) => {
                right.kind.clone()
            }
            (Operator::Compare(comparison), _) => ExprKind::Selector(*comparison, right.clone()),
            _ => return None,
        };
        selectors.push((*variables.get(variable)?, selector));
    }
    let mut conditions = Vec::new();
    for (column, selector) in selectors {
        let attribute = table.attributes.iter().position(|attribute| attribute.name == *column)?;
        let ends = match selector {
            ExprKind::Infix(Operator::Range, low, high) => {
                vec![
                    ExprKind::Selector(Comparison::GreaterOrEqual, low),
                    ExprKind::Selector(Comparison::LessOrEqual, high),
                ]
            }
            selector => vec![selector],
        };
        for selector in ends {
            let test = test(&selector, &table.attributes[attribute])?;
            conditions
                .push((Condition { attribute, test }, Expr::new(selector, Default::default()).to_string()));
        }
    }
    has_key.then_some(conditions)
}

fn test(selector: &ExprKind, attribute: &Attribute) -> Option<Test> {
    let code =
        |value: &Value| attribute.values.iter().position(|known| known == value).map(|code| code as Code);
    let among = |values: &[Value]| {
        let codes = (1..attribute.values.len()).filter(|&code| values.contains(&attribute.values[code]));
        Test::Among(codes.map(|code| code as Code).collect())
    };
    Some(match selector {
        ExprKind::Value(Value::Null) => Test::Null,
        ExprKind::Set(items) => {
            among(&items.iter().map(|item| constant(&item.kind)).collect::<Option<Vec<_>>>()?)
        }
        ExprKind::Selector(comparison, bound) => {
            let bound = constant(&bound.kind)?;
            let first = |is_before: fn(&Value, &Value) -> bool| {
                attribute.values.partition_point(|value| is_before(value, &bound)) as Code
            };
            match comparison {
                Comparison::Equal => among(&[bound]),
                Comparison::NotEqual if bound == Value::Null => Test::Known,
                Comparison::NotEqual => Test::Except(code(&bound)?),
                Comparison::Less => Test::Below(first(Value::lt)),
                Comparison::LessOrEqual => Test::Below(first(Value::le)),
                Comparison::Greater => Test::From(first(Value::le)),
                Comparison::GreaterOrEqual => Test::From(first(Value::lt)),
            }
        }
        value => among(&[constant(value)?]),
    })
}

pub fn constant(expr: &ExprKind) -> Option<Value> {
    match expr {
        ExprKind::Value(value) => Some(value.clone()),
        ExprKind::List { items, tail: None } => {
            let items = items.iter().map(|item| constant(&item.kind)).collect::<Option<_>>()?;
            List::new(items).ok().map(Value::List)
        }
        _ => None,
    }
}
