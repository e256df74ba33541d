//! Rules about one row at a time, in layers of concepts, and the rows on which they hold.

use crate::learn::table::{Class, Rows};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Atom {
    /// Something that is given of each row.
    Feature(usize),
    Concept(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Literal {
    pub atom: Atom,
    pub is_negated: bool,
}

/// At least so many of these hold.
#[derive(Clone, Debug, PartialEq)]
pub struct Count {
    pub least: usize,
    pub literals: Vec<Literal>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rule {
    pub all: Vec<Literal>,
    pub counts: Vec<Count>,
}

#[derive(Clone, Debug, Default)]
pub struct Theory {
    /// The rules of each concept, which read only concepts before it. A refined rule keeps its position.
    pub concepts: Vec<Vec<Rule>>,
    /// The first of these concepts that holds gives a row its class. No rule reads them.
    pub stages: Vec<(usize, Class)>,
    /// The class of the other rows.
    pub default: Class,
}

/// The rows to learn from.
#[derive(Default)]
pub struct Cases {
    /// The rows that have each feature.
    pub features: Vec<Rows>,
    /// The features that a rule may gain.
    pub offered: Vec<usize>,
    pub labels: Vec<Class>,
}

/// The rows on which each literal holds, as far as the concepts are known.
pub struct Truth<'a> {
    pub cases: &'a Cases,
    pub concepts: Vec<Rows>,
}

impl Literal {
    pub fn of(atom: Atom) -> Literal {
        Literal { atom, is_negated: false }
    }

    pub fn concept(self) -> Option<usize> {
        if let Atom::Concept(concept) = self.atom { Some(concept) } else { None }
    }
}

impl Rule {
    pub fn of(all: Vec<Literal>) -> Rule {
        Rule { all, counts: Vec::new() }
    }

    /// What stands in the place of a rule that was retracted.
    pub fn never() -> Rule {
        Rule { all: Vec::new(), counts: vec![Count { least: 1, literals: Vec::new() }] }
    }

    pub fn is_never(&self) -> bool {
        self.counts.iter().any(|count| count.least > count.literals.len())
    }

    /// Requires `least` of the literals too.
    pub fn require(&mut self, least: usize, literals: &[Literal]) {
        if least == literals.len() {
            self.all.extend(literals);
        } else if least > 0 {
            self.counts.push(Count { least, literals: literals.to_vec() });
        }
    }

    pub fn literals(&self) -> impl Iterator<Item = Literal> {
        self.all.iter().chain(self.counts.iter().flat_map(|count| &count.literals)).copied()
    }

    /// Whether they differ at most in the order of their conditions.
    pub fn is_like(&self, other: &Rule) -> bool {
        self.counts == other.counts
            && self.all.iter().all(|literal| other.all.contains(literal))
            && other.all.iter().all(|literal| self.all.contains(literal))
    }
}

impl Theory {
    pub fn is_stage(&self, concept: usize) -> bool {
        self.stages.iter().any(|&(stage, _)| stage == concept)
    }

    /// What a rule of this concept may gain: a feature, or a concept before it.
    pub fn offered(&self, concept: usize, cases: &Cases) -> Vec<Literal> {
        let concepts = (0..concept).filter(|&at| !self.is_stage(at)).map(Atom::Concept);
        concepts.chain(cases.offered.iter().map(|&at| Atom::Feature(at))).map(Literal::of).collect()
    }

    pub fn truth<'a>(&self, cases: &'a Cases) -> Truth<'a> {
        let mut truth = Truth { cases, concepts: Vec::new() };
        self.concepts.iter().for_each(|rules| truth.concepts.push(truth.any(rules)));
        truth
    }

    pub fn verdicts(&self, truth: &Truth) -> Vec<Class> {
        let mut verdicts = vec![self.default; truth.cases.len()];
        for &(stage, class) in self.stages.iter().rev() {
            truth.concepts[stage].ones().for_each(|row| verdicts[row] = class);
        }
        verdicts
    }

    pub fn mistakes(&self, cases: &Cases) -> usize {
        let verdicts = self.verdicts(&self.truth(cases));
        verdicts.iter().zip(&cases.labels).filter(|(verdict, label)| verdict != label).count()
    }

    /// Takes out what mentions a concept that has no rule, and retracts the rules that no stage rests on.
    pub fn prune(&mut self) {
        let mut is_empty = Vec::new();
        for rules in &mut self.concepts {
            let is_void = |literal: &Literal| literal.concept().is_some_and(|at| is_empty[at]);
            for rule in rules.iter_mut().filter(|rule| !rule.is_never()) {
                let Rule { all, counts } = std::mem::take(rule);
                for Count { least, literals } in
                    [Count { least: all.len(), literals: all }].into_iter().chain(counts)
                {
                    let (void, left): (Vec<_>, Vec<_>) = literals.into_iter().partition(is_void);
                    rule.require(least.saturating_sub(void.iter().filter(|it| it.is_negated).count()), &left);
                }
            }
            is_empty.push(rules.iter().all(Rule::is_never));
        }
        let mut is_read: Vec<bool> = (0..self.concepts.len()).map(|at| self.is_stage(at)).collect();
        for (at, rules) in self.concepts.iter_mut().enumerate().rev() {
            for rule in rules {
                if !is_read[at] || rule.is_never() {
                    *rule = Rule::never();
                }
                rule.literals().filter_map(Literal::concept).for_each(|read| is_read[read] = true);
            }
        }
    }
}

impl Cases {
    pub fn len(&self) -> usize {
        self.labels.len()
    }

    pub fn with_rows(&self, rows: &[usize]) -> Cases {
        let pick = |all: &Rows| crate::learn::table::rows_where(rows, |&row| all.contains(row));
        Cases {
            features: self.features.iter().map(pick).collect(),
            offered: self.offered.clone(),
            labels: rows.iter().map(|&row| self.labels[row]).collect(),
        }
    }
}

impl Truth<'_> {
    pub fn atom(&self, atom: Atom) -> &Rows {
        match atom {
            Atom::Feature(at) => &self.cases.features[at],
            Atom::Concept(at) => &self.concepts[at],
        }
    }

    pub fn holds(&self, literal: Literal, row: usize) -> bool {
        self.atom(literal.atom).contains(row) != literal.is_negated
    }

    pub fn rule(&self, rule: &Rule) -> Rows {
        let mut rows = crate::learn::table::all_rows(self.cases.len());
        for literal in &rule.all {
            match literal.is_negated {
                true => rows.difference_with(self.atom(literal.atom)),
                false => rows.intersect_with(self.atom(literal.atom)),
            }
        }
        for Count { least, literals } in &rule.counts {
            let falls_short =
                |&row: &usize| literals.iter().filter(|&&it| self.holds(it, row)).count() < *least;
            rows.clone().ones().filter(falls_short).for_each(|row| rows.remove(row));
        }
        rows
    }

    pub fn any<'r>(&self, rules: impl IntoIterator<Item = &'r Rule>) -> Rows {
        let mut rows = Rows::with_capacity(self.cases.len());
        rules.into_iter().for_each(|rule| rows.union_with(&self.rule(rule)));
        rows
    }
}
