//! Where the bytes of a path come from.

use super::bytes::{Bytes, unreadable};
use crate::error::{Code, Error, Result, closest};
use crate::files::attached::{Attached, WILDCARDS, bad_glob, glob_options};
use crate::job::Job;
use glob::Pattern;
use std::fs::{self, File};
use std::path::Path;

/// Where the bytes of a path come from.
#[derive(Clone, Copy, Debug)]
pub enum Origin<'a> {
    /// The disk, with relative paths starting in this folder.
    Folder(&'a Path),
    /// These files, with relative paths starting in this folder among them.
    Attached(&'a Attached, &'a Path),
}

impl Origin<'_> {
    /// The files that a path or a glob stands for, in order. A file with that very name wins.
    pub fn find(self, path: &str) -> Result<Vec<String>> {
        let folder = match self {
            Origin::Folder(folder) => folder,
            Origin::Attached(files, folder) => return files.find(folder, path),
        };
        if !path.contains(WILDCARDS) || folder.join(path).exists() {
            return Ok(vec![path.to_owned()]);
        }
        let folder = std::path::absolute(folder.join(".")).map_err(|error| unreadable(path, &error))?;
        let pattern = Path::new(&Pattern::escape(&folder.to_string_lossy())).join(path);
        let matches = glob::glob_with(&pattern.to_string_lossy(), glob_options())
            .map_err(|error| bad_glob(path, &error))?;
        let mut files = Vec::new();
        for found in matches {
            let found = found.map_err(|error| unreadable(&error.path().to_string_lossy(), error.error()))?;
            if !found.is_dir() {
                let relative = found.strip_prefix(&folder).ok().filter(|_| Path::new(path).is_relative());
                files.push(relative.unwrap_or(&found).to_string_lossy().into_owned());
            }
        }
        if files.is_empty() {
            return Err(Error::new(Code::Io, format!("no file matches {path}")).with_help(looked_in(&folder)));
        }
        files.sort_unstable();
        Ok(files)
    }

    /// The error for a file that the disk does not have.
    pub fn missing(folder: &Path, name: &str) -> Error {
        let similar = similar_file(&folder.join(name));
        Error::new(Code::Io, format!("cannot read {name}: there is no such file"))
            .with_help(similar.map_or_else(|| looked_in(folder), |it| format!("did you mean {it}?")))
    }

    pub(super) fn open(self, name: &str, job: &Job) -> Result<Bytes> {
        let folder = match self {
            Origin::Folder(folder) => folder,
            Origin::Attached(files, folder) => {
                return Ok(Bytes::in_memory(name, files.content(&folder.join(name))?));
            }
        };
        let path = folder.join(name);
        match File::open(&path) {
            Ok(file) => Bytes::of_file(name, file, job),
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => Err(Origin::missing(folder, name)),
            Err(error) => Err(unreadable(name, &error)),
        }
    }
}

fn similar_file(path: &Path) -> Option<String> {
    let entries = fs::read_dir(Path::new(".").join(path.parent()?)).ok()?;
    let names: Vec<String> = entries.flatten().flat_map(|entry| entry.file_name().into_string()).collect();
    closest(path.file_name()?.to_str()?, names.iter().map(String::as_str)).map(str::to_owned)
}

fn looked_in(folder: &Path) -> String {
    let folder = std::path::absolute(folder.join(".")).unwrap_or_else(|_| folder.to_owned());
    format!("a relative path starts in {}", folder.display())
}
