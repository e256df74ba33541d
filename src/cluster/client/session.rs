//! What the workers hold for this client, from one statement to the next.

use super::crew::Crew;
use crate::cluster::packet::{Packet, Rows};
use crate::cluster::plan::{Table, TableId, Tables};
use crate::cluster::protocol::Task;
use crate::engine::Relation;
use crate::error::Result;
use crate::job::Job;
use crate::program::plain::{Predicate, Stratum};
use crate::value::{Dictionary, Id};
use hashbrown::{HashMap, HashSet};
use std::sync::Arc;

pub struct Session {
    pub crew: Crew,
    pub tables: Tables,
    /// The tables that outlast a statement.
    pub kept: HashMap<Predicate, (Source, Table)>,
}

/// What a table was made from. It is good for as long as that stays the same.
pub enum Source {
    Stated(Relation),
    Derived { stratum: Arc<Stratum>, inputs: Vec<Option<TableId>> },
}

impl Session {
    pub fn new(crew: Crew) -> Session {
        let tables = Tables::default();
        crew.tell(
            0,
            Task::Add { table: tables.unit, rows: Packet::near(Rows { width: 1, ids: vec![Id::NULL] }) },
        );
        Session { crew, tables, kept: HashMap::new() }
    }

    /// Deals stated facts out among the threads, unless they have them.
    pub fn upload(
        &mut self,
        predicate: &Predicate,
        facts: &Relation,
        dictionary: &Dictionary,
        job: &Job,
    ) -> Result<Table> {
        if let Some((Source::Stated(known), table)) = self.kept.get(predicate)
            && known.is_same(facts)
        {
            return Ok(table.clone());
        }
        job.monitor().begin(format!("sending {}", predicate.name));
        self.forget(predicate);
        let table = Table { len: Some(facts.len()), ..self.tables.add((0..facts.arity()).collect()) };
        let (mut each, mut rows, mut thread) = (facts.rows(), Rows::new(facts.arity()), 0);
        let fair_share = facts.len().div_ceil(self.crew.threads()) * rows.width;
        for left in (0..facts.len()).rev() {
            rows.push(each.next_row().unwrap_or_default().iter().copied());
            if rows.is_full() || rows.ids.len() >= fair_share || left == 0 {
                job.monitor().add_facts(rows.iter().len());
                self.crew
                    .tell(thread, Task::Add { table: table.id, rows: Packet::pack(rows.take(), dictionary) });
                self.crew.check(job)?;
                thread = (thread + 1) % self.crew.threads();
            }
        }
        self.kept.insert(predicate.clone(), (Source::Stated(facts.clone()), table.clone()));
        Ok(table)
    }

    pub fn forget(&mut self, predicate: &Predicate) {
        if let Some((_, table)) = self.kept.remove(predicate) {
            self.crew.tell_all(Task::Forget(table.id));
        }
    }

    /// Frees the tables that only the last statement needed.
    pub fn tidy(&mut self) {
        let kept: HashSet<TableId> = self.kept.values().map(|(_, table)| table.id).collect();
        for table in self.tables.named.drain(..).filter(|table| !kept.contains(table)) {
            self.crew.tell_all(Task::Forget(table));
        }
        self.tables.by_predicate.clear();
    }
}
