//! Checks proofs and finds least heights, knowing only the source of a program and how to ask queries.
//!
//! Each rule gets a twin, `by_LABEL`, whose atoms read `known_NAME` unless they are under `not` or in an
//! aggregate. So the twin gives what the rule gives in one step from the facts that are stated as known.

use crate::case::{Rule, Step, atom};
use crate::program::{Program, Shape};
use crate::{any_fact, rows};
use sorites::{Kb, Proof, Result};
use std::collections::{BTreeMap, BTreeSet};

pub struct Judge {
    kb: Kb,
    stated: BTreeSet<String>,
    /// By label: the relation, and a query for all that the twin gives.
    twins: BTreeMap<String, (String, String)>,
    /// Makes nothing known.
    forget: String,
}

impl Judge {
    /// `steps` are those of `program` that were accepted.
    pub fn new(program: &Program, steps: &[Step]) -> Result<Judge> {
        let (mut source, mut stated, mut twins) =
            (crate::case::source(steps), BTreeSet::new(), BTreeMap::new());
        let mut forget = String::new();
        for relation in &program.relations {
            let columns: Vec<_> = (0..relation.columns.len()).map(|at| format!("c{at}")).collect();
            for prefix in ["known", "stated"] {
                source += &format!("relation {}.\n", atom(&format!("{prefix}_{}", relation.name), &columns));
            }
            forget += &format!("retract known_{}.\n", any_fact(relation));
        }
        for step in steps {
            if let Step::State(facts) = step {
                stated.extend(facts.iter().map(|fact| atom(&fact.relation, &fact.values)));
            }
        }
        source.extend(stated.iter().map(|fact| format!("stated_{fact}.\n")));

        let mut rules: Vec<&Rule> = steps
            .iter()
            .filter_map(|step| if let Step::Define(rule) = step { Some(rule) } else { None })
            .collect();
        rules.sort_by_key(|rule| rule.head.starts_with("else "));
        let mut earlier: BTreeMap<usize, Vec<String>> = BTreeMap::new();
        for Rule { label, head, body } in rules {
            let (stratum, member) = &program.rules[label[1..].parse::<usize>().unwrap()];
            let (relation, twin) = (&program.relations[*member], format!("by_{label}"));
            let (mut arguments, body) = (arguments_of(head), body.join(", "));
            let mut conditions = vec![known(&body)];
            match stratum.shape {
                Shape::Summary => *arguments.last_mut().unwrap() = "Result".into(),
                Shape::Best(best, column) if arguments[column].starts_with(&format!("{best}(")) => {
                    arguments[column].drain(..best.len());
                }
                Shape::Fallback => {
                    let before =
                        earlier.entry(*member).or_insert_with(|| vec![format!("stated_{}", relation.name)]);
                    let any_value = [&arguments[..arguments.len() - 1], &["_".into()]].concat();
                    let unless = before.iter().map(|name| format!("not {}", atom(name, &any_value)));
                    conditions.extend(unless.filter(|_| head.starts_with("else ")));
                    before.push(format!("all_{label}"));
                    source += &format!("{} :- {body}.\n", atom(&format!("all_{label}"), &arguments));
                }
                _ => {}
            }
            conditions.push(atom(&relation.name, &arguments));
            source += &format!("{} :- {}.\n", atom(&twin, &arguments), conditions.join(", "));
            let query = format!("?- {}.", any_fact(relation).replacen(&relation.name, &twin, 1));
            twins.insert(format!("@{label}"), (relation.name.clone(), query));
        }
        let kb = Kb::in_memory();
        kb.run(source)?;
        Ok(Judge { kb, stated, twins, forget })
    }

    fn know<'a>(&self, facts: impl IntoIterator<Item = &'a String>) -> Result<()> {
        let facts: String = facts.into_iter().map(|fact| format!("known_{fact}. ")).collect();
        self.kb.run(self.forget.clone() + &facts).map(drop)
    }

    fn given_by(&self, label: &str) -> Result<Vec<String>> {
        let (relation, query) = &self.twins[label];
        Ok(rows(&self.kb.ask(query)?).iter().map(|row| atom(relation, row)).collect())
    }

    /// By naive rounds.
    pub fn least_heights(&self) -> Result<BTreeMap<String, usize>> {
        let mut heights: BTreeMap<String, usize> = self.stated.iter().map(|fact| (fact.clone(), 0)).collect();
        for height in 1.. {
            self.know(heights.keys())?;
            let before = heights.len();
            for label in self.twins.keys() {
                self.given_by(label)?.into_iter().for_each(|fact| _ = heights.entry(fact).or_insert(height));
            }
            if heights.len() == before {
                break;
            }
        }
        Ok(heights)
    }

    /// The first step that is neither stated nor given by its rule from just the earlier steps that it names.
    pub fn first_flaw(&self, proof: &Proof) -> Result<Option<String>> {
        for (at, step) in proof.steps.iter().enumerate() {
            let is_sound = match &step.rule {
                None => self.stated.contains(&step.fact) && step.from.is_empty(),
                Some(label) => {
                    self.know(step.from.iter().map(|&from| &proof.steps[..at][from].fact))?;
                    self.given_by(label)?.contains(&step.fact)
                }
            };
            if !is_sound {
                return Ok(Some(step.fact.clone()));
            }
        }
        Ok(None)
    }
}

fn arguments_of(head: &str) -> Vec<String> {
    let Some((_, inside)) = head.strip_suffix(')').and_then(|head| head.split_once('(')) else {
        return vec![];
    };
    let mut depth = 0;
    let separates = |c: char| {
        depth += i32::from("([".contains(c)) - i32::from(")]".contains(c));
        c == ',' && depth == 0
    };
    inside.split(separates).map(|argument| argument.trim().to_owned()).collect()
}

/// Relations are called `e0`, `p1` and so on, and nothing else is.
fn known(body: &str) -> String {
    let (mut renamed, mut closed) = (String::new(), Vec::new());
    for (at, c) in body.char_indices() {
        match c {
            '(' | '{' => closed.push(c == '{' || body[..at].ends_with("not ")),
            ')' | '}' => _ = closed.pop(),
            'e' | 'p' if body[at + 1..].starts_with(char::is_numeric) && !closed.contains(&true) => {
                renamed += "known_"
            }
            _ => {}
        }
        renamed.push(c);
    }
    renamed
}
