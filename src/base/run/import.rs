//! `import`: a data file is a source for the relation that it fills.

use super::Runner;
use crate::base::outcome::{Change, Outcome};
use crate::base::state::{Owner, State};
use crate::engine::Relation;
use crate::error::{Place, Result};
use crate::files::{Import, KnownColumn, Options, Shape, Target};
use crate::job::Job;
use crate::program::relation_name;
use crate::syntax::ast::{self, Layout};
use crate::value::{Dictionary, Kind};
use arcstr::ArcStr;

impl Runner<'_> {
    pub(super) fn import(&mut self, import: &ast::Import, place: &Place, job: &Job) -> Result<()> {
        let (name, path) = (&relation_name(&import.relation), self.path(&import.path)?);
        let shape = match import.layout {
            Layout::Facts => Shape::Facts,
            Layout::Table => Shape::Table,
            Layout::Json => Shape::Json,
        };
        let options = Options::for_import(shape, self.settings(&import.options)?)?;
        let mut names = Vec::new();
        if !options.append && !self.frame.append {
            let paths = self.reach.names(&self.frame.folder.join(path.as_str()));
            names.extend(paths.into_iter().map(|path| Owner::Data { path, relation: name.clone() }));
        }
        let owner = names.last().unwrap_or(&Owner::Nobody);
        let released = self.release(&names, job)?;
        self.hold(&names);

        job.monitor().begin(format!("importing {path}"));
        let state = &self.work.state;
        let read = |last_row| {
            let target = Target { name: name.to_string(), columns: known_columns(state, name), last_row };
            let origin = self.reach.origin(&self.frame.folder);
            Import { shape, origin, path: &path, options: &options, target: &target }
                .read(state.dictionary(), job)
        };
        let numbered = |facts| row_numbers(facts, state.dictionary());
        let others = state.stated(name).filter(|_| shape == Shape::Table);
        let last_row = numbered(others).max().unwrap_or(0);
        // A table that is read again keeps its row numbers, unless it has grown into those of the next.
        let old_share = released
            .as_ref()
            .and_then(|old| old.before().ledger.share(name, owner))
            .filter(|_| others.is_some());
        let last_before = |first| numbered(others).filter(|&used| used < first).max().unwrap_or(0);
        let old_start = numbered(old_share).min().map_or(last_row, last_before);
        let mut imported = read(old_start)?;
        let rows = imported.chunks.iter().map(Vec::len).sum::<usize>() / imported.arity.unwrap_or(1).max(1);
        if old_start < last_row
            && numbered(others).any(|used| used > old_start && used - old_start <= rows as i64)
        {
            imported = read(last_row)?;
        }

        let state = &mut self.work.state;
        if let Some(columns) = &imported.names {
            state.name_columns(owner, name, columns, place)?;
        }
        let mut facts = 0;
        match imported.arity {
            Some(arity) => {
                let rows = Relation::from_rows(arity, imported.chunks, job)?;
                facts = rows.len();
                state.add_facts(owner, name, rows, place, job)?;
            }
            None => state.add_no_facts(owner, name),
        }
        self.frame.facts += facts;
        imported.notices.into_iter().try_for_each(|notice| self.listener.receive(Outcome::Notice(notice)))?;
        self.confirm(|| Change::Imported { relation: name.to_string(), path: path.to_string(), facts })?;
        self.report_reload(&path, released)
    }
}

fn known_columns(state: &State, name: &ArcStr) -> Option<Vec<KnownColumn>> {
    let (schema, facts) = (state.catalog.schema(name)?, state.stated(name));
    if facts.is_none() && schema.columns.is_none() && state.catalog.rules_of(name).next().is_none() {
        return None;
    }
    let known = |at: usize| {
        let column = schema.columns.as_ref().map(|columns| &columns[at]);
        let kinds = facts.into_iter().flat_map(|facts| facts.kinds(at, state.dictionary()).iter());
        let kinds: Vec<_> = kinds.filter(|&kind| kind != Kind::Null).collect();
        KnownColumn {
            name: column.map(|column| column.name.clone()),
            declared: column.and_then(|column| column.accepts),
            holds: if let [only] = kinds[..] { Some(only) } else { None },
        }
    };
    Some((0..schema.arity).map(known).collect())
}

/// The whole numbers above zero in the first column.
fn row_numbers<'a>(
    facts: Option<&Relation>,
    dictionary: &'a Dictionary,
) -> impl Iterator<Item = i64> + use<'a> {
    let mut rows = facts.map(Relation::rows);
    let firsts = std::iter::from_fn(move || rows.as_mut()?.next_row()?.first().copied());
    let number = |id| dictionary.value(id).as_i64();
    firsts.filter_map(number).filter(|&number| number > 0)
}
