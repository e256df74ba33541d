//! A file that appears whole or not at all.

use crate::error::{Code, Error, Result};
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

/// A file under a temporary name. Dropping it leaves no trace.
pub struct Staged {
    file: NamedTempFile,
    destination: PathBuf,
    name: String,
}

impl Staged {
    pub(super) fn new(path: &Path, name: &str) -> Result<Staged> {
        // A link stays a link: the file behind it is what gets replaced.
        let destination = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let file = create_beside(&destination).map_err(|error| failure(name, &error))?;
        Ok(Staged { file, destination, name: name.to_owned() })
    }

    pub(super) fn append(&self, blocks: &[Vec<u8>]) -> Result<()> {
        let written = blocks.iter().try_for_each(|block| self.file.as_file().write_all(block));
        written.map_err(|error| self.failure(&error))
    }

    /// An older file must not be given up for one that a power cut could still lose.
    pub(super) fn finish(self) -> Result<Staged> {
        if self.destination.exists() {
            self.file.as_file().sync_data().map_err(|error| self.failure(&error))?;
        }
        Ok(self)
    }

    /// Puts the file in its place.
    pub fn publish(self) -> Result<()> {
        self.file.persist(&self.destination).map(drop).map_err(|refusal| failure(&self.name, &refusal.error))
    }

    fn failure(&self, error: &io::Error) -> Error {
        failure(&self.name, error)
    }
}

fn create_beside(destination: &Path) -> io::Result<NamedTempFile> {
    let older = fs::metadata(destination).ok();
    match &older {
        Some(older) if !older.is_file() => return Err(io::Error::other("it is not a plain file")),
        Some(older) if older.permissions().readonly() => return Err(io::Error::other("it is read-only")),
        _ => {}
    }
    let folder = destination.parent().unwrap_or(Path::new(""));
    let file =
        tempfile::Builder::new().prefix(".export-").make_in(folder, |path| fs::File::create_new(path))?;
    if let Some(older) = older {
        file.as_file().set_permissions(older.permissions())?;
    }
    Ok(file)
}

pub(super) fn failure(name: &str, error: &io::Error) -> Error {
    let (cause, help) = match error.kind() {
        io::ErrorKind::NotFound => ("its folder does not exist".to_owned(), "create the folder first"),
        io::ErrorKind::InvalidData => (error.to_string(), "nothing was written; export it to .tsv or .json"),
        _ => (error.to_string(), "nothing was written; check the path, its permissions and the free space"),
    };
    Error::new(Code::Io, format!("cannot write {name}: {cause}")).with_help(help)
}
