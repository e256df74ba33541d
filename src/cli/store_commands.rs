//! `dump`, `verify` and `compact`.

use super::arguments::Common;
use super::remote::Link;
use super::render::{self, notify};
use crate::base::durable::{dump_store, require_store, salvage_store};
use crate::base::{Kb, count};
use crate::error::Result;
use crate::job::Cancel;
use std::io::{self, Write};
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

pub fn dump(salvage: bool, common: &Common) -> Result<ExitCode> {
    let mut out = UntilClosed(io::stdout().lock());
    if let Some(url) = &common.connect {
        return Link::new(url, Cancel::default()).dump(&mut out).map(|()| ExitCode::SUCCESS);
    }
    let folder = store(common)?;
    if !salvage {
        dump_store(&folder, &common.options(), &mut out)?;
        return Ok(ExitCode::SUCCESS);
    }
    let saved = salvage_store(&folder, &common.options(), &mut out)?;
    notify(&format!("{}: {saved}", folder.display()));
    Ok(ExitCode::SUCCESS)
}

/// Opening reads and checks all that a store holds.
pub fn verify(common: &Common) -> Result<ExitCode> {
    let folder = store(common)?;
    let state = ManuallyDrop::new(Kb::open_with(&folder, common.options())?).state();
    let facts = state.database.all_stated().map(|(_, facts)| facts.len()).sum();
    let (facts, rules) = (count(facts, "fact"), count(state.catalog.clauses().len(), "rule"));
    let verdict =
        format!("{} is sound: {facts} and {rules}, as of commit {}", folder.display(), state.commit);
    render::reached_reader(writeln!(io::stdout(), "{}", render::text::harmless(&verdict)))?;
    Ok(ExitCode::SUCCESS)
}

pub fn compact(common: &Common) -> Result<ExitCode> {
    let folder = store(common)?;
    let before = megabytes(&folder);
    let kb = ManuallyDrop::new(Kb::open_with(&folder, common.options())?);
    super::commands::stop_on_interrupt(&kb);
    kb.compact()?;
    notify(&format!("compacted {} from {before:.2} MB to {:.2} MB", folder.display(), megabytes(&folder)));
    Ok(ExitCode::SUCCESS)
}

fn store(common: &Common) -> Result<PathBuf> {
    if common.memory {
        super::wrong_call("this command works on a store, so `--memory` cannot go with it");
    }
    let folder = common.store().unwrap_or_else(|| "sorites.db".into());
    require_store(&folder).map(|()| folder)
}

fn megabytes(path: &Path) -> f64 {
    match path.read_dir() {
        Ok(entries) => entries.flatten().map(|entry| megabytes(&entry.path())).sum(),
        Err(_) => path.metadata().map_or(0.0, |file| file.len() as f64 / 1e6),
    }
}

/// Ends the process quietly once nobody reads.
struct UntilClosed(io::StdoutLock<'static>);

impl Write for UntilClosed {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes).inspect_err(|error| {
            if error.kind() == io::ErrorKind::BrokenPipe {
                std::process::exit(0);
            }
        })
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
