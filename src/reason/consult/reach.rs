//! The rules through which a model reads its table.

use crate::program::plain::{Definition, Part, Predicate, Program, Stratum, Term};
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

pub struct Reach<'a> {
    /// Each after those that it reads.
    pub strata: Vec<&'a Arc<Stratum>>,
    /// Their relations, and the table.
    pub readers: HashSet<&'a Predicate>,
}

impl<'a> Reach<'a> {
    pub fn new(program: &'a Program, model: &Predicate, table: &Predicate) -> Self {
        let (mut reach, mut visited) =
            (Reach { strata: Vec::new(), readers: HashSet::new() }, HashSet::new());
        // Each stratum is visited twice: to ask for its inputs, and then to be placed after them.
        let mut waiting = Vec::from_iter(program.stratum_of(model).map(|stratum| (stratum, false)));
        while let Some((stratum, has_inputs)) = waiting.pop() {
            if has_inputs {
                reach.readers.extend(stratum.reads().filter(|&read| read == table));
                if stratum.reads().any(|read| reach.readers.contains(read)) {
                    reach.readers.extend(stratum.definitions.iter().map(|definition| &definition.predicate));
                    reach.strata.push(stratum);
                }
            } else if visited.insert(Arc::as_ptr(stratum)) {
                waiting.push((stratum, true));
                let inputs = stratum.reads().filter(|&read| read != table);
                waiting.extend(inputs.filter_map(|read| Some((program.stratum_of(read)?, false))));
            }
        }
        reach
    }

    /// Whether what the model says of a key depends on no other row of the table: every rule passes one key on.
    pub fn keeps_rows_apart(&self, model: &Predicate, table: &Predicate) -> bool {
        let mut keys = HashMap::from([(table, 0)]);
        for stratum in &self.strata {
            let definitions = || stratum.definitions.iter().filter(|it| it.predicate != *table);
            // In a recursion, a relation may get its key from a later one.
            for _ in definitions() {
                for definition in definitions() {
                    let first = key_terms(definition, &keys).next();
                    let column = first.and_then(|(head, key)| head.iter().position(|term| term == key));
                    column
                        .into_iter()
                        .for_each(|column| _ = keys.entry(&definition.predicate).or_insert(column));
                }
            }
            let passes_key = |definition: &Arc<Definition>| {
                keys.get(&definition.predicate).is_some_and(|&column| {
                    definition.chosen_column() != Some(column)
                        && key_terms(definition, &keys).all(|(head, key)| head[column] == *key)
                })
            };
            if !definitions().all(passes_key) {
                return false;
            }
        }
        keys.get(model) == Some(&0)
    }
}

/// For each atom that has a key, the head of its rule and the term in the key's place.
fn key_terms<'d>(
    definition: &'d Definition,
    keys: &HashMap<&Predicate, usize>,
) -> impl Iterator<Item = (&'d [Term], &'d Term)> {
    definition.rules.iter().flat_map(move |rule| {
        let atoms = rule.body.iter().flat_map(Part::atoms);
        atoms.filter_map(move |atom| Some((&rule.head.terms[..], &atom.terms[*keys.get(&atom.predicate)?])))
    })
}
