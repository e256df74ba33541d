//! The stored rules that a theory rests on.

use crate::base::models::{parse_over, visit_atoms};
use crate::base::state::State;
use crate::error::{Place, Result};
use crate::job::Job;
use crate::learn::theory::features::{Feature, Features, Head};
use crate::learn::theory::written::Written;
use crate::learn::{Reading, Rows, Sheet};
use crate::program::plain::Title;
use crate::program::{Clause, Schema};
use crate::syntax::ast::StatementKind;
use arcstr::ArcStr;
use indexmap::{IndexMap, IndexSet};

/// No longer chain of relations may lead from a theory to its table.
const DEEPEST: usize = 100;

/// Each relation comes after those that it reads.
pub(super) type Relations = IndexMap<ArcStr, Vec<Written>>;

impl State {
    pub(super) fn written(&self, clause: &Clause, table: &Schema) -> Result<Written> {
        let mut statement = parse_over(clause, table)?;
        visit_atoms(&mut statement, &mut |name, arguments| {
            let Some(schema) = self.catalog.schema(&name.text).filter(|it| it.name != table.name) else {
                return;
            };
            arguments.sort_by_key(|it| {
                schema.column_names().position(|own| it.column.iter().any(|it| it.text == *own))
            });
            // A column that is left out stands for any value, and then the atom is about no one fact.
            if arguments.len() < schema.arity {
                arguments.clear();
            }
        });
        let rule = if let StatementKind::Rule(rule) = statement { Some(*rule) } else { None };
        Ok(Written { label: clause.label.clone(), place: clause.place.clone(), rule })
    }

    /// Adds the rules of `name`, after those of the relations that they read. `path` led here.
    pub(super) fn gather(
        &self,
        name: &ArcStr,
        table: &Schema,
        path: &mut Vec<ArcStr>,
        found: &mut Relations,
    ) -> Result<()> {
        let clauses = self.rules_of_all(std::slice::from_ref(name));
        if clauses.is_empty() || *name == table.name || found.contains_key(name) {
            return Ok(());
        }
        path.push(name.clone());
        let mut statements = Vec::new();
        for clause in clauses {
            let written = self.written(&clause, table)?;
            if self.stated(name).is_some() {
                let refusal = written.refusal(&format!("`{}` has stated facts beside it", Title(name)));
                return Err(
                    refusal.with_help("state them in a relation of their own, and read that in a rule")
                );
            }
            for (read, _) in clause.relations_read().filter(|_| written.rule.is_some()) {
                if let Some(start) = path.iter().position(|name| name == read) {
                    let cycle: Vec<_> =
                        path[start..].iter().chain([read]).map(|it| Title(it).to_string()).collect();
                    let refusal = written.refusal(&format!("it is recursive: {}", cycle.join(" → ")));
                    return Err(refusal.with_help("derive the recursive part as a column of a new table"));
                } else if path.len() > DEEPEST {
                    return Err(written.refusal(&format!("it lies more than {DEEPEST} relations deep")));
                }
                self.catalog.known(read, &clause.place)?;
                self.gather(read, table, path, found)?;
            }
            statements.push(written);
        }
        path.pop();
        found.insert(name.clone(), statements);
        Ok(())
    }

    /// Finds which of the rows that were read have each feature.
    pub(super) fn features(
        &self,
        known: IndexSet<Feature>,
        sheet: &Sheet,
        reading: &Reading,
        place: &Place,
        job: &Job,
    ) -> Result<Features> {
        let (mut features, mut columns) = (Features::default(), IndexMap::new());
        for feature in &known {
            job.check()?;
            let rows = match feature {
                Feature::Cell(column, selector) => {
                    let at = sheet.position(column).map_err(|error| error.or_at(place, ""))?;
                    let attribute = columns.entry(at).or_insert_with(|| sheet.attribute(at));
                    selector.comparable(attribute).map_err(|error| error.at(place.clone(), ""))?;
                    selector.rows(attribute)
                }
                Feature::Fact(head) => self.stated_of(head, sheet, place, job)?,
            };
            let mut own = Rows::with_capacity(reading.rows.len());
            own.extend((0..reading.rows.len()).filter(|&at| rows.contains(reading.rows[at])));
            features.cases.features.push(own);
        }
        Ok(Features { known, ..features })
    }

    /// The rows whose keys a fact is stated of.
    fn stated_of(&self, head: &Head, sheet: &Sheet, place: &Place, job: &Job) -> Result<Rows> {
        let facts = self.rows_of(&head.relation, place, job)?;
        let keys: IndexSet<_> = facts
            .iter()
            .filter_map(|fact| fact.split_first())
            .filter(|it| it.1 == head.constants)
            .map(|it| it.0)
            .collect();
        Ok((0..sheet.len()).filter(|&row| keys.contains(&*sheet.value(row, 0))).collect())
    }
}
