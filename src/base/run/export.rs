//! `export`. A file is written at once, so that later statements can read it, and taken back if the run fails.
//! A `rollback.` leaves it, as it leaves any other answer to a "what if?".

use super::Runner;
use crate::base::outcome::{Change, Outcome};
use crate::engine::Page;
use crate::error::{Code, Error, Place, Result};
use crate::files::{Attached, Export, Options, Pages, Read};
use crate::job::Job;
use crate::program::relation_name;
use crate::syntax::ast::{Expr, RelationName, Setting};
use std::path::{Path, PathBuf};
use std::{fs, io};
use tempfile::TempPath;

/// The files that a run has exported to, each with what it held before. Dropping this puts that back.
#[derive(Default)]
pub struct Overwritten(Vec<(PathBuf, Option<TempPath>)>);

impl Overwritten {
    /// Lets the exports stand.
    pub fn keep(mut self) {
        self.0.clear();
    }

    fn remember(&mut self, path: &Path) -> io::Result<()> {
        let Ok(path) = path.canonicalize() else {
            self.0.push((path.into(), None));
            return Ok(());
        };
        if let Some(folder) = path.parent().filter(|_| path.is_file()) {
            // Not every file system has links.
            let duplicate = |to: &Path| fs::hard_link(&path, to).or_else(|_| fs::copy(&path, to).map(drop));
            let old = tempfile::Builder::new().make_in(folder, duplicate)?.into_temp_path();
            self.0.push((path, Some(old)));
        }
        Ok(())
    }
}

impl Drop for Overwritten {
    fn drop(&mut self) {
        for (path, old) in self.0.drain(..).rev() {
            let _ = match old {
                Some(old) => fs::rename(&old, path),
                None => fs::remove_file(path),
            };
        }
    }
}

impl Runner<'_> {
    pub(super) fn export(
        &mut self,
        relation: &RelationName,
        path: &Expr,
        settings: &[Setting],
        job: &Job,
    ) -> Result<()> {
        self.compile()?;
        let (name, state) = (&relation_name(relation), &self.work.state);
        let place = Place::new(self.source(), relation.name.span);
        let (schema, predicate) = (state.catalog.schema(name), state.catalog.readable(name, &place)?);
        let arity = schema.map_or(1, |schema| schema.arity);
        let (path, options) = (self.path(path)?, Options::for_export(self.settings(settings)?)?);
        self.reach.attached.map_or(Ok(()), Attached::require_exports)?;
        if let Some(faults) = &mut self.faults {
            faults.skipped_export = true;
            return Ok(());
        }
        let named = schema.filter(|schema| schema.columns.is_some());
        let names = named.map(|schema| schema.column_names().cloned().collect::<Vec<_>>());
        let (database, predicate) = (&state.database, &predicate);
        let (facts, read): (usize, Box<Read>) = match database.remote_for(predicate) {
            Some(remote) => (
                remote.count(database, predicate, job)?,
                Box::new(|visit| remote.read_sorted(database, predicate, visit, job)),
            ),
            None => {
                let facts = database.relation(predicate, arity, job)?;
                job.monitor().begin(format!("exporting {path}"));
                let ids = facts.sorted(&[], None, database.dictionary(), job)?;
                (facts.len(), Box::new(move |visit| visit(Page::only(&ids, database.dictionary())).map(drop)))
            }
        };
        let rows = Pages { names: names.as_deref(), arity, read: &*read };
        let (export, whole) =
            (Export { path: &path, options: &options }, self.frame.folder.join(path.as_str()));
        if let Some(files) = self.reach.attached {
            files.export(&whole, export.to_bytes(rows, job)?);
        } else {
            let staged = export.stage(&whole, rows, job)?;
            self.overwritten
                .remember(&whole)
                .map_err(|error| Error::new(Code::Io, format!("cannot set the old {path} aside: {error}")))?;
            staged.publish()?;
        }
        let exported = Change::Exported { relation: name.to_string(), path: path.to_string(), facts };
        self.listener.receive(Outcome::Change(exported))
    }
}
