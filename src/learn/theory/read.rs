//! From stored rules to a theory.

use super::features::{Feature, Head};
use super::rules::{Atom, Literal, Rule};
use super::written::{Conditions, Parts, Subject, Written};
use crate::error::Result;
use crate::value::Word;
use arcstr::ArcStr;
use indexmap::{IndexMap, IndexSet};

const MOST_RULES: usize = 500;
const MOST_CONDITIONS: usize = 5_000;

/// A theory's concepts, each after those that it reads.
#[derive(Default)]
pub struct Draft {
    pub features: IndexSet<Feature>,
    pub concepts: Vec<Concept>,
}

pub struct Concept {
    pub head: Head,
    pub is_fallback: bool,
    /// Each with the label of the statement that it came from.
    pub rules: Vec<(Rule, ArcStr)>,
}

impl Draft {
    /// Each relation comes after those that it reads, and the last gives the classes. Its rules become the last
    /// concepts, in the order in which they decide. Gives the position of the first of those.
    pub fn read(
        relations: &IndexMap<ArcStr, Vec<Written>>,
        subject: Subject,
        class: &str,
    ) -> Result<(Draft, usize)> {
        let (mut draft, mut first, mut size) = (Draft::default(), 0, (0, 0));
        for (at, statements) in relations.values().enumerate() {
            let mut rules =
                statements.iter().map(|it| Ok((it.parts(subject)?, it))).collect::<Result<Vec<_>>>()?;
            rules.sort_by_key(|(parts, _)| parts.is_fallback);
            first = draft.concepts.len();
            for (Parts { head, is_fallback, alternatives }, written) in rules {
                let reads_class =
                    |it: &(Feature, bool)| matches!(&it.0, Feature::Cell(column, _) if column == class);
                size =
                    (size.0 + alternatives.len(), size.1 + alternatives.iter().map(Vec::len).sum::<usize>());
                if is_fallback && at + 1 < relations.len() {
                    let refusal = written.refusal("only the rules that give the class may have `else`");
                    return Err(refusal.with_help("say what it excludes with `not`"));
                } else if alternatives.iter().flatten().any(reads_class) {
                    let refusal = written.refusal(&format!("it reads the class, `{}`", Word(class)));
                    return Err(refusal.with_help("a theory predicts the class from the other columns"));
                } else if size.0 > MOST_RULES || size.1 > MOST_CONDITIONS {
                    let reason =
                        format!("the theory passes {MOST_RULES} rules or {MOST_CONDITIONS} conditions");
                    return Err(written.refusal(&reason).with_help("refine it in parts"));
                }
                let rules =
                    alternatives.into_iter().filter_map(|conditions| draft.rule(conditions, relations));
                let rules: Vec<_> = rules.map(|rule| (rule, written.label.clone())).collect();
                // A fallback joins only the one before it, as their order matters.
                let start =
                    if is_fallback { draft.concepts.len().saturating_sub(1).max(first) } else { first };
                match draft.concepts[start..]
                    .iter_mut()
                    .find(|it| it.head == head && it.is_fallback == is_fallback)
                {
                    Some(concept) => concept.rules.extend(rules),
                    None => draft.concepts.push(Concept { head, is_fallback, rules }),
                }
            }
        }
        Ok((draft, first))
    }

    /// `None` if it needs a fact that no rule of its relation can give.
    fn rule(&mut self, conditions: Conditions, relations: &IndexMap<ArcStr, Vec<Written>>) -> Option<Rule> {
        let mut all = IndexSet::new();
        for (feature, is_negated) in conditions {
            let atom = match feature {
                Feature::Fact(head) if relations.contains_key(&head.relation) => {
                    match self.concepts.iter().position(|concept| concept.head == head) {
                        None if is_negated => continue,
                        concept => Atom::Concept(concept?),
                    }
                }
                feature => Atom::Feature(self.features.insert_full(feature).0),
            };
            all.insert(Literal { atom, is_negated });
        }
        Some(Rule::of(all.into_iter().collect()))
    }
}
