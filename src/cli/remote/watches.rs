//! A remote session's watches. The server starts each reply with all their rows, so the difference from
//! those that were last shown takes in what other clients have changed.

use crate::base::{Answers, Outcome};
use crate::value::{Dictionary, Value};
use arcstr::ArcStr;
use imbl::OrdSet;
use std::collections::BTreeMap;
use std::sync::Arc;

type Rows = OrdSet<Vec<Value>>;

#[derive(Clone, Default)]
pub struct Watches {
    by_number: BTreeMap<usize, Watch>,
    last: usize,
}

#[derive(Clone, Default)]
struct Watch {
    statement: String,
    columns: Vec<ArcStr>,
    shown: Rows,
    /// What the reply in hand has told so far.
    told: Rows,
}

impl Watches {
    pub fn statements(&self) -> Vec<(usize, String)> {
        self.by_number.iter().map(|(&number, watch)| (number, watch.statement.clone())).collect()
    }

    /// The highest number that one has had.
    pub fn last(&self) -> u32 {
        self.last.try_into().unwrap_or(u32::MAX)
    }

    /// Gives the result as it is to be shown. Inside a transaction, changes are held back.
    pub fn follow(&mut self, result: Outcome, is_in_transaction: bool) -> Option<Outcome> {
        let Outcome::Watched { watch: number, added, removed } = &result else { return Some(result) };
        self.last = self.last.max(*number);
        let rows_of =
            |answers: &Answers| answers.rows().map(|row| row.values().collect::<Vec<_>>()).collect();
        let (is_new, watch) =
            (!self.by_number.contains_key(number), self.by_number.entry(*number).or_default());
        watch.told = watch.told.clone().relative_complement(rows_of(removed)).union(rows_of(added));
        watch.columns = added.columns().map(ArcStr::from).collect();
        if is_new {
            watch.shown = watch.told.clone();
            return Some(result);
        }
        if is_in_transaction { None } else { watch.news(*number) }
    }

    /// Ends a reply, after which these are in force.
    pub fn keep(&mut self, statements: &[(usize, String)], is_in_transaction: bool) -> Vec<Outcome> {
        let (mut old, mut held_back) = (std::mem::take(&mut self.by_number), Vec::new());
        for (number, statement) in statements {
            let mut watch = old.remove(number).unwrap_or_default();
            held_back.extend(if is_in_transaction { None } else { watch.news(*number) });
            self.by_number
                .insert(*number, Watch { statement: statement.clone(), told: Rows::new(), ..watch });
        }
        held_back
    }
}

impl Watch {
    fn news(&mut self, watch: usize) -> Option<Outcome> {
        let (before, dictionary) =
            (std::mem::replace(&mut self.shown, self.told.clone()), Arc::<Dictionary>::default());
        let only_in = |rows: &Rows, others: &Rows| {
            let rows = rows.iter().filter(|row| !others.contains(*row));
            let cells = rows.flat_map(|row| if row.is_empty() { &[Value::Null] } else { &row[..] });
            let ids = cells.map(|cell| dictionary.intern(cell)).collect();
            Answers::new(self.columns.clone(), ids, Arc::clone(&dictionary))
        };
        let (added, removed) = (only_in(&self.shown, &before), only_in(&before, &self.shown));
        (before != self.shown).then_some(Outcome::Watched { watch, added, removed })
    }
}
