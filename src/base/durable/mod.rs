//! A knowledge base in a store: opening, recording commits, and dumps.

mod changes;
mod claim;
mod dump;
mod image;
pub(super) mod layout;
mod restore;

pub(super) use claim::Claim;
pub(super) use layout::Numbered;
pub(super) use restore::{parse_at, stand_in};

use super::journal::Journal;
use super::state::State;
use super::writer::Writer;
use super::{Kb, Options};
use crate::error::{Code, Error, Result};
use crate::job::{Cancel, Job};
use crate::store::{self, Contents, Saved, Store};
use crate::value::Dictionary;
use changes::Entries;
use image::Image;
use std::{io::Write, path::Path, sync::Arc};

impl Kb {
    /// The one that is stored in `folder`. If there is none, the first change creates it.
    ///
    /// A commit returns once it is on the disk. The store is locked until every handle is dropped.
    ///
    /// ```
    /// # let scratch = tempfile::tempdir().unwrap();
    /// # let folder = scratch.path().join("family.db");
    /// sorites::Kb::open(&folder)?.run("parent(ann, bob).")?;
    ///
    /// let kb = sorites::Kb::open(&folder)?;
    /// assert_eq!(kb.ask("?- parent(ann, Who).")?.to_vec::<&str>()?, ["bob"]);
    /// # Ok::<(), sorites::Error>(())
    /// ```
    pub fn open(folder: impl AsRef<Path>) -> Result<Kb> {
        Kb::open_with(folder, Options::new())
    }

    /// [`open`](Self::open), with options. A stored rule that calls a function which `options` lack is kept,
    /// and fails only the statements that need its facts.
    pub fn open_with(folder: impl AsRef<Path>, options: Options) -> Result<Kb> {
        let (folder, mut state) = (folder.as_ref(), State::new(&options.functions)?);
        let dictionary = Arc::clone(state.dictionary());
        let disk = with_job(&options, |job| {
            let (store, Contents { tables, commit }) = Store::open(folder, Arc::clone(&dictionary), job)?;
            let image = Image::of(tables, &dictionary)?;
            restore::restore(&mut state, &image, job)?;
            state.commit = commit;
            Ok(Disk { store, entries: image.entries })
        })?;
        Ok(Kb::new(state, Some(Box::new(disk)), &folder.join(".."), &options))
    }

    /// Writes the latest commit as source. Running that in an empty knowledge base gives an equal one.
    ///
    /// ```
    /// let (kb, mut text) = (sorites::Kb::in_memory(), Vec::new());
    /// kb.run("parent(ann, bob).")?;
    /// kb.dump(&mut text)?;
    /// assert!(text.ends_with(b"parent(ann, bob).\n"));
    /// # Ok::<(), sorites::Error>(())
    /// ```
    pub fn dump(&self, mut out: impl Write) -> Result<()> {
        let (state, job) = (self.state(), self.context.job());
        let tables = changes::everything(&state, &changes::entries(&state, &job)?, &job)?;
        let dictionary = state.dictionary();
        let image = Image::of(tables.into_iter().map(|table| (table.name, table.rows)), dictionary)?;
        dump::write(&image, dictionary, &mut out, &job)
    }

    /// Gives back the disk space and the memory of what was removed. Commits do this by themselves when
    /// either would halve.
    pub fn compact(&self) -> Result<()> {
        Writer::new(self)?.compact()
    }
}

struct Disk {
    store: Store,
    entries: Entries,
}

impl Journal for Disk {
    fn record(&mut self, old: &State, new: &State, job: &Job) -> Result<()> {
        let mut entries = self.entries.clone();
        let change = changes::between(old, new, &mut entries, job)?;
        self.store.commit(new.commit, &change, || changes::everything(new, &entries, job), job)?;
        self.entries = entries;
        Ok(())
    }

    fn claim(&mut self) -> Result<()> {
        self.store.claim()
    }

    fn compact(&mut self, state: &State, job: &Job) -> Result<()> {
        if state.commit == 0 {
            return Ok(());
        }
        self.store.compact(state.commit, &changes::everything(state, &self.entries, job)?, job)
    }

    fn renumber(&mut self, from: &Dictionary, to: &Arc<Dictionary>, job: &Job) -> Result<()> {
        let entries =
            self.entries.iter().map(|(name, rows)| Ok((name.clone(), rows.renumbered(from, to, job)?)));
        self.entries = entries.collect::<Result<_>>()?;
        self.store.dictionary = Arc::clone(to);
        Ok(())
    }
}

/// For commands that make no sense without a store.
pub fn require_store(folder: &Path) -> Result<()> {
    if Store::exists(folder)? {
        return Ok(());
    }
    Err(Error::new(Code::StoreIo, format!("there is no store at {}", folder.display()))
        .with_help("name one with `--db DIR`; a store is created by the first change to it"))
}

/// Dumps a store without running its rules past the checks, so that it works when opening does not.
pub fn dump_store(folder: &Path, options: &Options, out: &mut dyn Write) -> Result<()> {
    let dictionary = Arc::new(Dictionary::default());
    with_job(options, |job| {
        // The lock is let go at once, so that the dump can be piped into anything.
        let (_, contents) = Store::open(folder, Arc::clone(&dictionary), job)?;
        dump::write(&Image::of(contents.tables, &dictionary)?, &dictionary, out, job)
    })
}

/// Dumps what can be read of a store, and changes nothing in it.
pub fn salvage_store(folder: &Path, options: &Options, out: &mut dyn Write) -> Result<Saved> {
    let dictionary = Dictionary::default();
    with_job(options, |job| {
        let (contents, saved) = store::salvage(folder, &dictionary, job)?;
        if saved.commit.is_none() {
            return Err(store::damaged(format!("{}: {saved}", folder.display()))
                .with_help("restore it from a backup"));
        }
        dump::write(&Image::of(contents.tables, &dictionary)?, &dictionary, out, job).map(|()| saved)
    })
}

fn with_job<T>(options: &Options, work: impl FnOnce(&Job) -> Result<T>) -> Result<T> {
    // The time limit is for statements. A short one must not keep a large store shut.
    let mut resources = options.resources();
    resources.limits.timeout = None;
    work(&Job::new(&resources, &Cancel::default()))
}
