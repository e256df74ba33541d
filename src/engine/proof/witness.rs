//! Takes the layers off again, from the top, and picks a match for each fact that the proof needs.

use super::binding::{Row, stages};
use super::guard::guard;
use super::layers::{Layer, Layers, proved, winners};
use super::probe::Probe;
use super::{Binding, Derivation, Derivations};
use crate::engine::Relation;
use crate::engine::scope::{SEED, With, atom, temporary};
use crate::error::Result;
use crate::job::Job;
use crate::program::plain::{Part, Predicate, Term};
use crate::value::{Dictionary, Id};
use hashbrown::{HashMap, HashSet};
use std::sync::Arc;

/// The facts of the layer below, one of which each match uses.
const NEWS: Predicate = temporary(arcstr::literal!("news"), 0);

struct Picker<'a> {
    layers: Layers<'a>,
    /// By way, stage, and the position that reads [`NEWS`].
    probes: HashMap<(usize, usize, Option<usize>), Probe>,
    /// For each relation, the facts that the proof needs and that have no match yet.
    needed: Vec<HashSet<Row>>,
    picked: Derivations,
}

pub fn pick(layers: Layers) -> Result<Derivations> {
    let (job, mut needed) = (layers.prover.job, vec![HashSet::new(); layers.ways_to.len()]);
    needed[0].insert(layers.wanted.goal.row.clone());
    let mut picker = Picker { layers, probes: HashMap::new(), needed, picked: Derivations::new() };
    while let Some(Layer { since, facts }) = picker.layers.done.pop() {
        for (relation, facts) in &facts {
            let known = picker.layers.scope.get_mut(&proved(*relation));
            known.map_or(Ok(()), |known| known.remove_all(facts, job))?;
        }
        for (relation, facts) in facts {
            let mut open = take_common(&mut picker.needed[relation], &facts);
            for way in picker.layers.ways_to[relation].clone() {
                if !open.is_empty() {
                    picker.try_way(way, since, &mut open)?;
                }
            }
        }
    }
    Ok(picker.picked)
}

impl Picker<'_> {
    /// Picks the least match for each of the `open` facts that has one, and takes it out.
    fn try_way(&mut self, number: usize, since: Option<usize>, open: &mut HashSet<Row>) -> Result<()> {
        let Layers { prover, scope, ways, done, .. } = &self.layers;
        let (way, job, dictionary) = (&ways[number], prover.job, prover.database.dictionary());
        let (rule, arity) = (&way.rule, way.rule.head.terms.len());
        let mut starts: Vec<Option<(usize, &Relation)>> = since.map_or(vec![None], |_| Vec::new());
        for (relation, news) in since.iter().flat_map(|&since| &done[since..]).flat_map(|layer| &layer.facts)
        {
            starts
                .extend(way.reads.iter().filter(|read| read.1 == *relation).map(|read| Some((read.0, news))));
        }
        let (mut terms, mut chosen): (_, Vec<Row>) =
            (rule.head.terms.clone(), open.iter().cloned().collect());
        for (stage, more) in stages(&rule.body, rule.head.vars().collect()).into_iter().enumerate() {
            job.check()?;
            let (seed, mut least) = (relation_of(&chosen, terms.len(), job)?, HashMap::new());
            for start in &starts {
                let probe =
                    self.probes.entry((number, stage, start.map(|(at, _)| at))).or_insert_with(|| {
                        let mut body = way.body.clone();
                        if let Some((at, Part::Atom(read))) = start.map(|(at, _)| (at, &way.body[at])) {
                            body[at] = atom(&NEWS, read.terms.clone());
                        }
                        let output: Vec<Term> = [&terms[..], &more].concat();
                        Probe::new(rule, [guard(rule, &SEED, &terms), body].concat(), output)
                    });
                let (seeded, news) = (With(scope, &SEED, &seed), start.map_or(&seed, |(_, news)| news));
                keep_least(&mut least, &probe.run(&With(&seeded, &NEWS, news), *prover)?, arity, dictionary);
            }
            chosen = least.into_values().collect();
            if chosen.is_empty() {
                return Ok(());
            }
            terms.extend(more);
        }
        for row in chosen {
            let binding = Binding::default().with(&terms, &row);
            for &(at, relation) in &way.reads {
                if let Part::Atom(read) = &rule.body[at] {
                    self.needed[relation].insert(binding.fact(read, dictionary).row);
                }
            }
            let fact = binding.fact(&rule.head, dictionary);
            let is_beaten = scope.get(&winners(way.relation)).is_some_and(|best| !best.contains(&fact.row));
            open.remove(&fact.row);
            self.picked.insert(fact, Derivation { rule: Arc::clone(rule), binding, is_beaten });
        }
        Ok(())
    }
}

/// Keeps the least row for each value of the first `width` columns.
fn keep_least(least: &mut HashMap<Row, Row>, found: &Relation, width: usize, dictionary: &Dictionary) {
    let mut rows = found.rows();
    while let Some(row) = rows.next_row() {
        let kept = least.entry(Row::from(&row[..width])).or_insert_with(|| row.into());
        let mut orderings = row.iter().zip(&*kept).map(|(&new, &old)| dictionary.compare(new, old));
        if orderings.find(|ordering| ordering.is_ne()).is_some_and(|ordering| ordering.is_lt()) {
            *kept = row.into();
        }
    }
}

/// It looks through the smaller of the two.
fn take_common(needed: &mut HashSet<Row>, facts: &Relation) -> HashSet<Row> {
    if needed.capacity() <= facts.len() {
        return needed.extract_if(|row| facts.contains(row)).collect();
    }
    let (mut common, mut rows) = (HashSet::new(), facts.rows());
    while let Some(row) = rows.next_row() {
        common.extend(needed.take(row));
    }
    common
}

fn relation_of(rows: &[Row], arity: usize, job: &Job) -> Result<Relation> {
    let ids = if arity == 0 { vec![Id::NULL; rows.len()] } else { rows.concat() };
    Relation::from_rows(arity, vec![ids], job)
}
