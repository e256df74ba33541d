//! A theory as source, and in short for a report.

use super::features::{Feature, Head};
use super::rules::{Atom, Count, Literal, Rule, Theory};
use super::written::Subject;
use crate::value::{Value, Word};
use indexmap::IndexSet;

#[derive(Clone, Copy)]
pub struct Wording<'a> {
    pub subject: Subject<'a>,
    pub features: &'a IndexSet<Feature>,
    /// One for each concept.
    pub heads: &'a [Head],
    /// It stands before the name of each concept.
    pub prefix: &'a str,
}

impl Wording<'_> {
    /// The rules of `model`, as a decision list, and then those of the concepts. The theory is pruned.
    pub fn statements(&self, model: &str, theory: &Theory, classes: &[Value]) -> Vec<String> {
        // Each count is of the facts of a relation of its own, whose name no concept has.
        let mut name = String::from("sign");
        while self.heads.iter().any(|head| head.relation.starts_with(&format!("{name}_"))) {
            name += "s";
        }
        let (mut statements, mut helpers, mut counts) = (Vec::new(), Vec::new(), 0);
        let mut body = |rule: &Rule| {
            self.body(rule, |Count { least, literals }| {
                counts += 1;
                let signs = Word(&format!("{}{name}_{counts}", self.prefix)).to_string();
                helpers.extend(literals.iter().zip(1..).map(|(&literal, number)| {
                    format!("{signs}(Row, {number}) :- {}.", self.short(&Rule::of(vec![literal])))
                }));
                format!("count {{ {signs}(Row, _) }} >= {least}")
            })
        };
        let (model, live) =
            (Word(model), |concept: usize| theory.concepts[concept].iter().filter(|it| !it.is_never()));
        for &(stage, class) in &theory.stages {
            let start = if statements.is_empty() { "" } else { "else " };
            let class = &classes[class as usize];
            statements
                .extend(live(stage).map(|rule| format!("{start}{model}(Row, {class}) :- {}.", body(rule))));
        }
        let default = &classes[theory.default as usize];
        statements.push(format!("else {model}(Row, {default}) :- {}.", body(&Rule::default())));
        for concept in (0..theory.concepts.len()).rev().filter(|&concept| !theory.is_stage(concept)) {
            statements
                .extend(live(concept).map(|rule| format!("{} :- {}.", self.concept(concept), body(rule))));
        }
        [statements, helpers].concat()
    }

    pub fn concept(&self, at: usize) -> String {
        atom(self.prefix, &self.heads[at])
    }

    /// A rule's body, with each count as `2 of (a: x, b: y, c: z)`.
    pub fn short(&self, rule: &Rule) -> String {
        self.body(rule, |Count { least, literals }| {
            let literals: Vec<_> = literals.iter().map(|&it| self.literal(it, |cell| cell)).collect();
            format!("{least} of ({})", literals.join(", "))
        })
    }

    fn body(&self, rule: &Rule, count: impl FnMut(&Count) -> String) -> String {
        let is_cell = |it: &&Literal| matches!(it.atom, Atom::Feature(at) if matches!(self.features[at], Feature::Cell(..)));
        let (cells, others): (Vec<&Literal>, Vec<_>) =
            rule.all.iter().partition(|it| is_cell(it) && !it.is_negated);
        let row =
            |cells: String| format!("{}({}: Row{cells})", Word(self.subject.table), Word(self.subject.key));
        let is_bound = others.iter().any(|it| it.concept().is_some() && !it.is_negated);
        let table = (!cells.is_empty() || !is_bound)
            .then(|| row(cells.iter().map(|&&it| self.literal(it, |cell| format!(", {cell}"))).collect()));
        let others = others.iter().map(|&&it| self.literal(it, |cell| row(format!(", {cell}"))));
        table.into_iter().chain(others).chain(rule.counts.iter().map(count)).collect::<Vec<_>>().join(", ")
    }

    /// `placed` is given a column with its selector.
    fn literal(&self, literal: Literal, placed: impl Fn(String) -> String) -> String {
        let text = match literal.atom {
            Atom::Concept(at) => self.concept(at),
            Atom::Feature(at) => match &self.features[at] {
                Feature::Cell(column, selector) => placed(format!("{}: {selector}", Word(column))),
                Feature::Fact(head) => atom("", head),
            },
        };
        if literal.is_negated { format!("not {text}") } else { text }
    }
}

fn atom(prefix: &str, Head { relation, constants }: &Head) -> String {
    let constants: String = constants.iter().map(|constant| format!(", {constant}")).collect();
    format!("{}(Row{constants})", Word(&format!("{prefix}{relation}")))
}
