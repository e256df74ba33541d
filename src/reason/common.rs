//! A common language for several agents: a cut that is made from their concepts, and each concept as a core and
//! an envelope over it. These are Kubat and Parsons' two algorithms.

use super::Region;
use crate::error::Result;
use crate::job::Job;
use crate::value::{List, Value};
use indexmap::{IndexMap, IndexSet};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

type Objects<'a> = BTreeSet<&'a Value>;

/// What the agents know, as pairs in the order of their values.
pub struct Vocabulary {
    /// A concept, and an object or a list of objects that its agent cannot tell apart.
    pub examples: Vec<[Value; 2]>,
    /// For each attribute, objects and their values. Without any, objects are described by their own names.
    pub attributes: Vec<Vec<[Value; 2]>>,
    /// A value, and a more general one.
    pub taxonomy: Vec<[Value; 2]>,
}

pub struct Language<'a> {
    pub cells: BTreeMap<Value, Objects<'a>>,
    /// For each concept, the cells of its envelope.
    pub concepts: BTreeMap<&'a Value, Vec<(Value, Region)>>,
}

struct Description<'a> {
    name: Value,
    objects: Objects<'a>,
}

impl Vocabulary {
    pub fn language(&self, job: &Job) -> Result<Language<'_>> {
        let mut concepts_of: BTreeMap<&Value, BTreeSet<&Value>> = BTreeMap::new();
        for [concept, example] in &self.examples {
            members(example)
                .iter()
                .for_each(|object| _ = concepts_of.entry(object).or_default().insert(concept));
        }
        self.attributes.iter().flatten().for_each(|[object, _]| _ = concepts_of.entry(object).or_default());
        // The concepts that some of these objects are examples of.
        let regions = |objects: &Objects| {
            let mut counts: BTreeMap<&Value, usize> = BTreeMap::new();
            let concepts = objects.iter().filter_map(|&object| concepts_of.get(object)).flatten();
            concepts.for_each(|&concept| *counts.entry(concept).or_default() += 1);
            let region = |count| if count == objects.len() { Region::Core } else { Region::Boundary };
            counts.into_iter().map(|(concept, count)| (concept, region(count))).collect::<Vec<_>>()
        };

        let mut descriptions = self.simple();
        // A general term must not blur what its special ones tell apart.
        for (general, special) in self.general(&descriptions, job)? {
            let own = regions(&general.objects);
            if special.into_iter().all(|at| regions(&descriptions[at].objects) == own) {
                descriptions.push(general);
            }
        }
        descriptions.sort_by_key(|description| Reverse(description.objects.len()));
        descriptions.extend(self.pairs());

        let (mut rest, mut cells): (Objects, _) = (concepts_of.keys().copied().collect(), BTreeMap::new());
        for Description { name, objects } in &descriptions {
            job.check()?;
            if objects.is_subset(&rest) && regions(objects).iter().any(|&(_, region)| region == Region::Core)
            {
                objects.iter().for_each(|object| _ = rest.remove(object));
                cells.insert(unused(name, &cells), objects.clone());
            }
        }
        if !rest.is_empty() {
            let name = descriptions
                .iter()
                .find(|it| it.objects == rest)
                .map_or("other".into(), |it| it.name.clone());
            cells.insert(unused(&name, &cells), rest);
        }
        let mut concepts: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (cell, objects) in &cells {
            regions(objects).into_iter().for_each(|(concept, region)| {
                concepts.entry(concept).or_default().push((cell.clone(), region))
            });
        }
        Ok(Language { cells, concepts })
    }

    /// Descriptions by one value.
    fn simple(&self) -> Vec<Description<'_>> {
        if self.attributes.is_empty() {
            let examples = self.examples.iter().map(|[_, example]| example);
            let names: BTreeSet<&Value> =
                examples.flat_map(|example| members(example).iter().chain([example])).collect();
            return names
                .into_iter()
                .map(|name| Description { name: name.clone(), objects: members(name).iter().collect() })
                .collect();
        }
        self.attributes
            .iter()
            .flat_map(|facts| described(facts.iter().map(|[object, value]| (value.clone(), object))))
            .collect()
    }

    /// Descriptions by the taxonomy's terms, each with the positions of the simple ones below it.
    fn general<'a>(
        &self,
        simple: &[Description<'a>],
        job: &Job,
    ) -> Result<Vec<(Description<'a>, Vec<usize>)>> {
        let mut below: IndexMap<&Value, Vec<usize>> = IndexMap::new();
        for (at, description) in simple.iter().enumerate() {
            job.check()?;
            let (mut above, mut next) = (IndexSet::new(), Some(&description.name));
            for done in 0.. {
                let Some(term) = next else { break };
                let first = self.taxonomy.partition_point(|[special, _]| special < term);
                above.extend(
                    self.taxonomy[first..]
                        .iter()
                        .take_while(|[special, _]| special == term)
                        .map(|[_, general]| general),
                );
                next = above.get_index(done).copied();
            }
            above.into_iter().for_each(|term| below.entry(term).or_default().push(at));
        }
        let describe = |(name, special): (&Value, Vec<usize>)| {
            let objects = special.iter().flat_map(|&at| &simple[at].objects).copied().collect();
            (Description { name: name.clone(), objects }, special)
        };
        Ok(below.into_iter().map(describe).collect())
    }

    /// Descriptions by two attributes, the most general first.
    fn pairs(&self) -> Vec<Description<'_>> {
        let mut all = Vec::new();
        for (at, first) in self.attributes.iter().enumerate() {
            let values: BTreeMap<&Value, &Value> =
                first.iter().map(|[object, value]| (object, value)).collect();
            for second in &self.attributes[at + 1..] {
                let both = second
                    .iter()
                    .filter_map(|[object, value]| Some((pair(values.get(object)?, value), object)));
                all.extend(described(both));
            }
        }
        all.sort_by_key(|description| Reverse(description.objects.len()));
        all
    }
}

fn members(example: &Value) -> &[Value] {
    if let Value::List(objects) = example { objects } else { std::slice::from_ref(example) }
}

fn described<'a>(named: impl Iterator<Item = (Value, &'a Value)>) -> impl Iterator<Item = Description<'a>> {
    let mut by_name: BTreeMap<Value, Objects> = BTreeMap::new();
    named.for_each(|(name, object)| _ = by_name.entry(name).or_default().insert(object));
    by_name.into_iter().map(|(name, objects)| Description { name, objects })
}

fn pair(first: &Value, second: &Value) -> Value {
    List::new(vec![first.clone(), second.clone()]).map_or(Value::Null, Value::List)
}

/// Two attributes may share a value. The second cell of that name is then `[name, 2]`.
fn unused(name: &Value, cells: &BTreeMap<Value, Objects>) -> Value {
    let numbered = (2..=cells.len() as u32 + 1).map(|number| pair(name, &number.into()));
    [name.clone()].into_iter().chain(numbered).find(|name| !cells.contains_key(name)).unwrap_or(Value::Null)
}
