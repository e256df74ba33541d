//! The relations that rules may use, with what the search needs to know of them.

use super::cost;
use super::kinds::{Column, Kind, Kinds};
use crate::engine::{Relation, Relations, temporary};
use crate::error::Result;
use crate::job::Job;
use crate::program::plain::Predicate;
use crate::value::{Dictionary, Id};
use hashbrown::HashMap;
use smallvec::SmallVec;
use std::sync::Arc;

pub struct Background {
    pub dictionary: Arc<Dictionary>,
    /// The last stands for the model itself, and holds what is known to be true of it.
    pub tables: Vec<Table>,
    pub kinds: Kinds,
    pub scope: Relations,
    /// The cost of one atom, in bits.
    pub atom: f32,
    /// For each value, the columns that hold it and in how many rows.
    mentions: HashMap<Id, SmallVec<[(u32, u32); 3]>>,
}

pub struct Table {
    pub predicate: Predicate,
    pub facts: Relation,
    pub kinds: Vec<Kind>,
    /// The number of its first column among those of all tables.
    pub first_column: usize,
    /// Whether some row holds one value twice.
    pub has_repeats: bool,
}

impl Background {
    pub fn new(
        relations: &[Relation],
        examples: [&Relation; 2],
        dictionary: &Arc<Dictionary>,
        job: &Job,
    ) -> Result<Background> {
        let (mut tables, mut columns) = (Vec::new(), Vec::new());
        let mut mentions: HashMap<Id, SmallVec<_>> = HashMap::new();
        for (at, facts) in relations.iter().chain([examples[0]]).enumerate() {
            let is_model = at == relations.len();
            let mut counts = vec![HashMap::new(); facts.arity()];
            let has_repeats = count_values(facts, &mut counts, job)?;
            if is_model {
                count_values(examples[1], &mut counts, job)?;
            }
            let (predicate, first_column) = (temporary(arcstr::literal!("table"), at as u32), columns.len());
            tables.push(Table {
                predicate,
                facts: facts.clone(),
                kinds: Vec::new(),
                first_column,
                has_repeats,
            });
            for counts in counts {
                for (&id, &rows) in &counts {
                    mentions.entry(id).or_default().push((columns.len() as u32, rows));
                }
                let values = counts.into_keys().filter(|&id| id != Id::NULL).collect();
                columns.push(Column { values, is_selection: is_model || facts.arity() == 1 });
            }
        }
        let (mut kinds, of_column) = Kinds::infer(&columns, dictionary);
        for table in &mut tables {
            table.kinds = of_column[table.first_column..][..table.facts.arity()].to_vec();
        }
        for table in &tables[..relations.len()] {
            // What a relation tells something else about is a thing, even if a number names it.
            if let [subject, others @ ..] = &table.kinds[..]
                && others.iter().any(|other| other != subject)
            {
                kinds.mark_as_names(*subject);
            }
        }
        let scope = tables.iter().map(|table| (table.predicate.clone(), table.facts.clone())).collect();
        let (dictionary, atom) = (Arc::clone(dictionary), cost::atom(relations.len()));
        let mut background = Background { dictionary, tables, kinds, scope, atom, mentions };
        background.widen_model(examples[1], job)?;
        Ok(background)
    }

    /// The position of the model's own table.
    pub fn model(&self) -> usize {
        self.tables.len() - 1
    }

    pub fn head(&self) -> &[Kind] {
        &self.tables[self.model()].kinds
    }

    pub fn columns(&self) -> usize {
        self.tables[self.model()].first_column + self.head().len()
    }

    #[inline]
    pub fn mentions(&self, id: Id) -> &[(u32, u32)] {
        self.mentions.get(&id).map_or(&[], |columns| columns)
    }

    /// Whether any relation speaks of a value that an example holds.
    pub fn is_connected(&self) -> bool {
        let own = self.tables[self.model()].first_column as u32;
        self.mentions
            .iter()
            .any(|(&id, columns)| id != Id::NULL && columns[0].0 < own && columns[columns.len() - 1].0 >= own)
    }

    /// Sparse examples seldom hold the step that a recursive rule needs, so the relations that look like
    /// base cases count as true of the model too.
    fn widen_model(&mut self, against: &Relation, job: &Job) -> Result<()> {
        let Some((model, others)) = self.tables.split_last_mut() else { return Ok(()) };
        let examples = model.facts.clone();
        for table in others.iter().filter(|table| table.kinds == model.kinds && !against.is_empty()) {
            let meets =
                |other: &Relation| other.minus(&table.facts, job).map(|rest| rest.len() < other.len());
            if meets(&examples)? && !meets(against)? {
                model.facts.insert_all(&table.facts, job)?;
            }
        }
        self.scope.insert(model.predicate.clone(), model.facts.clone());
        Ok(())
    }
}

/// Adds the rows of each value in each column, and tells whether a row holds one value twice.
fn count_values(facts: &Relation, counts: &mut [HashMap<Id, u32>], job: &Job) -> Result<bool> {
    let (mut rows, mut seen, mut has_repeats) = (facts.rows(), 0, false);
    while let Some(row) = rows.next_row() {
        row.iter().zip(&mut *counts).for_each(|(&id, counts)| *counts.entry(id).or_default() += 1);
        has_repeats = has_repeats || (1..row.len()).any(|at| row[..at].contains(&row[at]));
        seen += 1;
        if seen % 4096 == 0 {
            job.check()?;
        }
    }
    Ok(has_repeats)
}
