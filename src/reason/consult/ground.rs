//! Derives relations from a row with unknown cells. Each fact has a condition, and may have gates for values.

use super::Consultation;
use super::circuit::{Budget, Circuit, Guarded, NO, NULL, Node, YES, beyond_reach, truth};
use crate::engine::{Database, Relation};
use crate::error::Result;
use crate::program::plain::{Best, Definition, Merge, Predicate, Stratum};
use crate::value::{Comparison, Id};
use hashbrown::HashMap;
use indexmap::IndexMap;

/// What a step of a join costs, in visits to a gate.
pub const STEP: usize = 30;

/// Rows, each with the condition under which it holds. Two may turn out to be equal.
pub type Rows<Row = Vec<Node>> = IndexMap<Row, Node, foldhash::fast::RandomState>;

pub struct Facts {
    pub rows: Rows,
    /// By the columns that they look up.
    indexes: HashMap<Vec<usize>, Index>,
}

/// The rows that have a gate in one of the columns are under `None`.
type Index = HashMap<Option<Vec<Id>>, Vec<usize>>;

impl Facts {
    fn new(rows: Rows) -> Facts {
        Facts { rows, indexes: HashMap::new() }
    }

    /// The positions of the rows that may have these values in these columns.
    pub fn candidates(&mut self, columns: Vec<usize>, key: Vec<Id>) -> Vec<usize> {
        let index = self.indexes.entry(columns).or_insert_with_key(|columns| {
            let mut index = Index::new();
            for (at, row) in self.rows.keys().enumerate() {
                index.entry(columns.iter().map(|&column| row[column].id()).collect()).or_default().push(at);
            }
            index
        });
        [Some(key), None].iter().filter_map(|key| index.get(key)).flatten().copied().collect()
    }
}

pub struct Grounder<'g, 'a> {
    pub circuit: &'g mut Circuit<'a>,
    pub budget: &'g Budget<'g>,
    database: &'a Database,
    relations: &'g mut HashMap<Predicate, Facts>,
}

impl<'a> Consultation<'a> {
    /// What the model may say of the case.
    pub(super) fn ground(
        &self,
        row: Vec<Node>,
        circuit: &mut Circuit<'a>,
        budget: &Budget,
    ) -> Result<Vec<Guarded>> {
        let relations = &mut *self.relations.borrow_mut();
        let mut grounder = Grounder { circuit, budget, database: self.database, relations };
        budget.spend(self.others.len() * STEP)?;
        let mut table = grounder.certain(&self.others)?;
        table.insert(row, YES);
        grounder.relations.insert(self.table.clone(), Facts::new(table));
        self.reach.strata.iter().try_for_each(|stratum| grounder.derive(stratum, &self.table))?;
        let rows = grounder.facts(&self.model.0, self.model.1)?.rows.clone();
        let mut outputs = Vec::new();
        for (row, guard) in rows {
            let is_about_case = circuit.same(&row[..1], &[Node::Known(self.key)]);
            outputs.push(Guarded {
                guard: circuit.all(vec![guard, is_about_case]),
                value: circuit.answer(&row[1..]),
            });
        }
        outputs.retain(|output| output.guard != NO);
        Ok(outputs)
    }
}

impl Grounder<'_, '_> {
    /// The engine gives those that do not depend on the case.
    pub fn facts(&mut self, predicate: &Predicate, arity: usize) -> Result<&mut Facts> {
        if !self.relations.contains_key(predicate) {
            let rows = self.certain(&self.database.relation(predicate, arity, self.budget.job)?)?;
            self.relations.insert(predicate.clone(), Facts::new(rows));
        }
        self.relations.get_mut(predicate).ok_or_else(beyond_reach)
    }

    fn certain(&self, facts: &Relation) -> Result<Rows> {
        let job = self.budget.job;
        job.reserve(facts.len() * (facts.arity() + 8) * size_of::<Node>())?;
        let mut rows = Rows::default();
        for ids in facts.sorted(&[], None, self.circuit.dictionary, job)?.chunks(facts.arity().max(1)) {
            rows.insert(ids[..facts.arity()].iter().copied().map(Node::Known).collect(), YES);
            if rows.len() % 4096 == 0 {
                job.check()?;
            }
        }
        Ok(rows)
    }

    /// Whatever the unknown values are, each round of a recursion adds a fact until it ends. So it has ended
    /// once there have been more rounds than there are facts.
    fn derive(&mut self, stratum: &Stratum, table: &Predicate) -> Result<()> {
        let definitions = || stratum.definitions.iter().filter(|it| it.predicate != *table);
        let is_recursive = stratum.reads().any(|read| stratum.position(read).is_some());
        if is_recursive && definitions().any(|definition| definition.merge != Merge::Union) {
            return Err(beyond_reach());
        }
        self.relations.extend(definitions().map(|it| (it.predicate.clone(), Facts::new(Rows::default()))));
        for round in 0.. {
            let (mut count, mut has_changed) = (0, false);
            for definition in definitions() {
                let rows = self.rows_of(definition)?;
                count += rows.len();
                let facts = self.facts(&definition.predicate, definition.arity)?;
                has_changed |= facts.rows != rows;
                *facts = Facts::new(rows);
            }
            if !is_recursive || !has_changed || round > count {
                break;
            }
        }
        Ok(())
    }

    fn rows_of(&mut self, definition: &Definition) -> Result<Rows> {
        let stated = self.database.stated(&definition.predicate);
        // What the tiers so far give, and what is left of that.
        let mut given = stated.map(|facts| self.certain(facts)).transpose()?.unwrap_or_default();
        self.budget.spend(given.len() * STEP)?;
        let mut rows = given.clone();
        for rules in definition.rules.chunk_by(|a, b| a.tier == b.tier) {
            let mut tier = Rows::default();
            for rule in rules {
                for (row, guard) in self.solve_rule(rule)? {
                    self.add(&mut tier, row, guard);
                }
            }
            for (row, &guard) in &tier {
                let is_open = if rules[0].tier == 0 { YES } else { self.is_left_open(row, &given)? };
                let guard = self.circuit.all(vec![guard, is_open]);
                self.add(&mut rows, row.clone(), guard);
            }
            tier.into_iter().for_each(|(row, guard)| self.add(&mut given, row, guard));
        }
        match definition.merge {
            Merge::Best { column, best } => self.best(rows, column, best),
            _ => Ok(rows),
        }
    }

    pub fn add<Row: std::hash::Hash + Eq>(&mut self, rows: &mut Rows<Row>, row: Row, guard: Node) {
        if guard != NO {
            let known = rows.entry(row).or_insert(NO);
            *known = self.circuit.any(vec![*known, guard]);
        }
    }

    /// That no earlier tier gives another row with its key. One that gives this very row changes nothing.
    fn is_left_open(&mut self, row: &[Node], earlier: &Rows) -> Result<Node> {
        self.budget.spend(earlier.len() * STEP)?;
        let (key, mut rivals) = (row.len().saturating_sub(1), Vec::new());
        for (other, &guard) in earlier.iter().filter(|(other, _)| *other != row) {
            let same = self.circuit.same(&row[..key], &other[..key]);
            rivals.push(self.circuit.all(vec![guard, same]));
        }
        Ok(self.circuit.none(rivals))
    }

    /// Each row holds where no other that agrees with it elsewhere is better in this column.
    pub fn best(&mut self, mut rows: Rows, column: usize, best: Best) -> Result<Rows> {
        rows.retain(|row, _| row[column] != NULL);
        self.budget.spend(rows.len().pow(2) * STEP / 4)?;
        let better = if best == Best::Min { Comparison::Less } else { Comparison::Greater };
        let rest = |row: &[Node]| [&row[..column], &row[column + 1..]].concat();
        let mut kept = Rows::default();
        for (row, &guard) in &rows {
            let mut rivals = Vec::new();
            for (other, &holds) in rows.iter().filter(|(other, _)| *other != row) {
                let is_better = match other[column].id().zip(row[column].id()) {
                    Some((other, own)) => truth(better.accepts(self.circuit.dictionary.compare(other, own))),
                    None => self.circuit.compare(better, other[column], row[column]),
                };
                let same = self.circuit.same(&rest(row), &rest(other));
                rivals.push(self.circuit.all(vec![holds, same, is_better]));
            }
            let is_known = self.circuit.compare(Comparison::NotEqual, row[column], NULL);
            let is_unbeaten = self.circuit.none(rivals);
            let guard = self.circuit.all(vec![guard, is_known, is_unbeaten]);
            self.add(&mut kept, row.clone(), guard);
        }
        Ok(kept)
    }
}
