//! Theory refinement: rules that are nearly right, and some rows, give better rules.

mod change;
mod either;
mod kbann;
mod units;

use super::effort::Effort;
use super::table::{Class, Table};
use super::theory::features::{Features, Head};
use super::theory::read::Concept;
use super::theory::rules::{Rule, Theory};
use super::theory::source::Wording;
use crate::error::Result;
use crate::job::Job;
use crate::value::{Value, Word};
use change::{Given, slots};

/// Of more rows, a sample of this size is used.
const MOST_ROWS: usize = 10_000;

#[derive(Clone, Copy)]
pub enum Refiner {
    Kbann,
    Either,
}

/// A theory, and the labelled rows of a table.
pub struct Problem {
    pub theory: Theory,
    pub features: Features,
    /// The table's, and then those that only the theory has.
    pub classes: Vec<Value>,
    /// What the theory's concepts were read from.
    concepts: Vec<Concept>,
    /// Whether the theory has a class for the rows that no rule takes: by a last `else`, or by having no rule
    /// for that class. If not, the model gives them the last rule's.
    has_default: bool,
}

impl Refiner {
    pub fn named(name: &str) -> Option<Refiner> {
        match name {
            "kbann" => Some(Refiner::Kbann),
            "either" => Some(Refiner::Either),
            _ => None,
        }
    }
}

impl Problem {
    /// The concepts from `first` give classes: their constants, or else `class`. `features` has those that they
    /// read.
    pub fn new(
        mut concepts: Vec<Concept>,
        first: usize,
        class: &Value,
        mut features: Features,
        table: &Table,
        job: &Job,
    ) -> Result<Problem> {
        for attribute in &table.attributes {
            job.check()?;
            features.offer(attribute);
        }
        features.cases.labels.clone_from(&table.labels);
        let mut classes = indexmap::IndexSet::<Value>::from_iter(table.classes.iter().cloned());
        let class_of = |concept: &Concept| concept.head.constants.first().unwrap_or(class).clone();
        let mut stages: Vec<(usize, Class)> = (first..concepts.len())
            .map(|at| (at, classes.insert_full(class_of(&concepts[at])).0 as Class))
            .collect();
        let top = concepts.last().map(|concept| concept.head.relation.clone()).unwrap_or_default();

        let last = concepts.last_mut().filter(|last| last.is_fallback);
        let takes_all = last.and_then(|last| last.rules.pop_if(|(rule, _)| rule.all.is_empty())).is_some();
        let mut lacking: Vec<Class> = (0..table.classes.len() as Class)
            .filter(|&class| stages.iter().all(|it| it.1 != class))
            .collect();
        let last_class = stages.last().map_or(0, |&(_, class)| class);
        let has_default = takes_all || !lacking.is_empty();
        let default = if takes_all { last_class } else { lacking.pop().unwrap_or(last_class) };
        if takes_all && concepts.pop_if(|last| last.rules.is_empty()).is_some() {
            stages.pop();
        }
        for class in lacking {
            stages.push((concepts.len(), class));
            let head = Head { relation: top.clone(), constants: vec![classes[class as usize].clone()] };
            concepts.push(Concept { head, is_fallback: true, rules: Vec::new() });
        }
        let rules = |concept: &Concept| concept.rules.iter().map(|(rule, _)| rule.clone()).collect();
        let theory = Theory { concepts: concepts.iter().map(rules).collect(), stages, default };
        Ok(Problem { theory, features, classes: classes.into_iter().collect(), concepts, has_default })
    }

    /// The theory that fits these rows. If the effort is stopped, it is the best so far.
    pub fn refine(&self, refiner: Refiner, rows: Vec<usize>, effort: &Effort) -> Theory {
        let given =
            Given { theory: &self.theory, cases: &self.features.cases.with_rows(&sample(rows, MOST_ROWS)) };
        let mut theory = match refiner {
            Refiner::Kbann => kbann::refine(&given, effort),
            Refiner::Either => either::refine(&given, effort),
        };
        theory.prune();
        for slot @ (concept, at) in slots(&theory) {
            let rule = &mut theory.concepts[concept][at];
            if given.rule(slot).is_none_or(|old| !old.is_like(rule)) {
                self.features.drop_implied(&mut rule.all);
            }
        }
        theory
    }

    pub fn verdicts(&self, theory: &Theory, rows: &[usize]) -> Vec<Class> {
        theory.verdicts(&theory.truth(&self.features.cases.with_rows(rows)))
    }

    /// How many rows the given theory gives their class.
    pub fn right_before(&self) -> usize {
        let (theory, cases) = (&self.theory, &self.features.cases);
        let unclassed = self.unclassed(theory).into_iter().filter(|&row| cases.labels[row] == theory.default);
        cases.len() - theory.mistakes(cases) - unclassed.count()
    }

    /// The rows that only an added `else` gives a class.
    fn unclassed(&self, theory: &Theory) -> Vec<usize> {
        if self.has_default {
            return Vec::new();
        }
        let truth = theory.truth(&self.features.cases);
        let is_left = |&row: &usize| theory.stages.iter().all(|it| !truth.concepts[it.0].contains(row));
        (0..truth.cases.len()).filter(is_left).collect()
    }

    pub fn heads(&self) -> Vec<Head> {
        self.concepts.iter().map(|concept| concept.head.clone()).collect()
    }

    /// Each rule that differs, from the top: its line as it was, and as it is.
    pub fn diff(&self, refined: &Theory, wording: &Wording) -> Vec<[Option<String>; 2]> {
        let mut used = self.theory.clone();
        used.prune();
        let mut slots: Vec<_> = slots(refined).collect();
        slots.sort_by_key(|&(concept, _)| if refined.is_stage(concept) { 0 } else { usize::MAX - concept });
        let change = |(concept, at): change::Slot| {
            let start = if self.concepts[concept].is_fallback { "else " } else { "" };
            let line =
                |rule: &Rule| format!("{start}{} :- {}.", wording.concept(concept), wording.short(rule));
            let new = Some(&refined.concepts[concept][at]).filter(|rule| !rule.is_never());
            let old = self.concepts[concept].rules.get(at);
            let old = old.filter(|_| new.is_some() || !used.concepts[concept][at].is_never());
            let is_same = old.map_or(new.is_none(), |(old, _)| new.is_some_and(|new| new.is_like(old)));
            let old = old.map(|(rule, label)| format!("- {}  % @{}", line(rule), Word(label)));
            (!is_same).then(|| [old, new.map(|rule| format!("+ {}", line(rule)))])
        };
        let last = refined.stages.last().filter(|_| !self.unclassed(refined).is_empty());
        let rest = last.map(|&(stage, _)| {
            [None, Some(format!("+ else {} :- {}.", wording.concept(stage), wording.short(&Rule::default())))]
        });
        slots.into_iter().filter_map(change).chain(rest).collect()
    }
}

/// At most so many of the rows, always the same ones, in their order.
pub fn sample(mut rows: Vec<usize>, most: usize) -> Vec<usize> {
    super::binned::shuffle(&mut rows, &mut fastrand::Rng::with_seed(1));
    rows.truncate(most);
    rows.sort_unstable();
    rows
}
