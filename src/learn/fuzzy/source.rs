//! A fuzzy model as source: its votes, the terms that they use, and the count.

use super::terms::Term;
use super::{Model, Premise, Rule};
use crate::learn::print::{DEGREES, Printer, VOTES};
use crate::learn::rule;
use crate::value::{Value, Word};
use std::collections::BTreeSet;

impl Model {
    pub fn statements(&self, printer: &Printer) -> Vec<String> {
        let used: BTreeSet<_> = self.rules.iter().flat_map(Rule::terms).collect();
        let votes = self.rules.iter().zip(1..).map(|(rule, number)| self.vote(rule, number, printer));
        let terms = used.into_iter().map(|(attribute, term)| self.definition(attribute, term, printer));
        votes.chain(terms).chain(printer.counting()).collect()
    }

    fn vote(&self, rule: &Rule, number: usize, printer: &Printer) -> String {
        let crisp =
            |premise: &Premise| if let Premise::Crisp(it) = premise { Some(it.clone()) } else { None };
        let crisp =
            rule::Rule { conditions: rule.premises.iter().filter_map(crisp).collect(), class: rule.class };
        let (mut points, mut body) = (rule.points.to_string(), Vec::new());
        for ((attribute, term), at) in rule.terms().zip(1..) {
            body.push(self.atom(attribute, term, &format!("D{at}"), printer));
            points += &format!(" * D{at}");
        }
        if !body.is_empty() {
            points = format!("round({points})");
        }
        if body.is_empty() || !crisp.conditions.is_empty() {
            body.push(printer.body(&crisp, &[]));
        }
        let class = &printer.table.classes[rule.class as usize];
        format!("{}(Row, {number}, {class}, {points}) :- {}.", printer.helper(VOTES), body.join(", "))
    }

    fn definition(&self, attribute: usize, term: Term, printer: &Printer) -> String {
        let written = |knots: [f64; 2]| knots.map(|knot| Value::try_from(knot).unwrap_or(Value::Null));
        let (degree, test) = match self.partitions[attribute].sides(term).map(|side| side.map(written)) {
            [Some([a, b]), Some([_, c])] => (
                format!("min((X - {a}) / ({b} - {a}), ({c} - X) / ({c} - {b}))"),
                format!("X > {a}, X < {c}"),
            ),
            [Some([a, b]), None] => (format!("(min(X, {b}) - {a}) / ({b} - {a})"), format!("X > {a}")),
            [None, Some([b, c])] => (format!("({c} - max(X, {b})) / ({c} - {b})"), format!("X < {c}")),
            [None, None] => ("1".into(), "X != null".into()),
        };
        let [source, key, column] =
            [printer.source, printer.key, &printer.table.attributes[attribute].name].map(Word);
        format!(
            "{} :- {source}({key}: Row, {column}: X), {test}.",
            self.atom(attribute, term, &degree, printer)
        )
    }

    fn atom(&self, attribute: usize, term: Term, degree: &str, printer: &Printer) -> String {
        let column = Value::Text(printer.table.attributes[attribute].name.clone());
        format!(
            "{}(Row, {column}, {}, {degree})",
            printer.helper(DEGREES),
            self.partitions[attribute].name(term)
        )
    }
}

impl Rule {
    fn terms(&self) -> impl Iterator<Item = (usize, Term)> {
        self.premises.iter().filter_map(|premise| match *premise {
            Premise::Graded { attribute, term } => Some((attribute, term)),
            Premise::Crisp(_) => None,
        })
    }
}
