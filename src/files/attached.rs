//! Files that come with a request, and stand in for the disk.

use crate::error::{Code, Error, Result, closest};
use glob::{MatchOptions, Pattern};
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

/// Nothing here touches the disk, so a path may say anything.
#[derive(Debug, Default)]
pub struct Attached {
    /// Where relative paths start.
    folder: PathBuf,
    files: Mutex<BTreeMap<PathBuf, Attachment>>,
    takes_exports: bool,
}

#[derive(Clone, Debug)]
struct Attachment {
    content: Arc<Vec<u8>>,
    /// The path that links lead it to.
    target: Option<PathBuf>,
    /// The path that an `export` wrote it by.
    exported_as: Option<PathBuf>,
}

impl Attached {
    pub fn new(folder: PathBuf, takes_exports: bool) -> Attached {
        Attached { folder, files: Mutex::default(), takes_exports }
    }

    pub fn add(&self, path: &Path, content: Vec<u8>, target: Option<PathBuf>) {
        self.files
            .lock()
            .insert(self.key(path), Attachment { content: content.into(), target, exported_as: None });
    }

    /// The path as it is written and then, if links make it another, the real one.
    pub fn paths(&self, path: &Path) -> Vec<PathBuf> {
        let key = self.key(path);
        let target = self.files.lock().get(&key).and_then(|file| file.target.clone());
        [key].into_iter().chain(target).collect()
    }

    pub fn content(&self, path: &Path) -> Result<Arc<Vec<u8>>> {
        let files = self.files.lock();
        files.get(&self.key(path)).map(|file| Arc::clone(&file.content)).ok_or_else(|| {
            let names = files.keys().filter_map(|known| known.file_name()?.to_str());
            let similar = path.file_name().and_then(|name| closest(name.to_str()?, names));
            Error::new(
                Code::Io,
                format!("cannot read {}: no such file came with the request", path.display()),
            )
            .with_help(similar.map_or(ONLY_ATTACHED.into(), |name| format!("did you mean {name}?")))
        })
    }

    /// What a path or a glob stands for, as [`Origin::find`](super::Origin::find) gives it.
    pub(super) fn find(&self, folder: &Path, path: &str) -> Result<Vec<String>> {
        let files = self.files.lock();
        let Some(wild) = path.find(WILDCARDS).filter(|_| !files.contains_key(&self.key(&folder.join(path))))
        else {
            return Ok(vec![path.to_owned()]);
        };
        let (start, rest) = path.split_at(path[..wild].rfind('/').map_or(0, |slash| slash + 1));
        let pattern = Pattern::new(rest).map_err(|error| bad_glob(path, &error))?;
        let (within, options) = (self.key(&folder.join(start)), glob_options());
        let inside = files.keys().filter_map(|file| file.strip_prefix(&within).ok());
        let matches = inside.filter(|file| pattern.matches_path_with(file, options));
        let mut found: Vec<_> = matches.map(|file| format!("{start}{}", file.display())).collect();
        if found.is_empty() {
            return Err(Error::new(Code::Io, format!("no file matches {path}")).with_help(ONLY_ATTACHED));
        }
        found.sort_unstable();
        Ok(found)
    }

    pub fn require_exports(&self) -> Result<()> {
        if self.takes_exports {
            return Ok(());
        }
        Err(Error::new(Code::Io, "a request cannot write files on the server").with_help(
            "ask with `?-`, or use `sorites run --connect`, which writes the file on your own machine",
        ))
    }

    /// Later statements can read it.
    pub fn export(&self, path: &Path, content: Vec<u8>) {
        let file = Attachment { content: content.into(), target: None, exported_as: Some(path.into()) };
        self.files.lock().insert(self.key(path), file);
    }

    pub fn exports(&self) -> Vec<(PathBuf, Arc<Vec<u8>>)> {
        let exported = |file: &Attachment| Some((file.exported_as.clone()?, Arc::clone(&file.content)));
        self.files.lock().values().filter_map(exported).collect()
    }

    fn key(&self, path: &Path) -> PathBuf {
        appended(PathBuf::new(), self.folder.join(path).components())
    }
}

const ONLY_ATTACHED: &str = "a request reads only the files that are sent with it, never the server's own";
pub(super) const WILDCARDS: [char; 3] = ['*', '?', '['];

pub(super) fn glob_options() -> MatchOptions {
    MatchOptions { require_literal_leading_dot: true, require_literal_separator: true, ..MatchOptions::new() }
}

pub(super) fn bad_glob(path: &str, error: &glob::PatternError) -> Error {
    Error::new(Code::Io, format!("{path} is neither a file nor a glob: {}", error.msg))
        .with_help("a glob may hold `*`, `**`, `?` and `[abc]`")
}

/// Joins paths by their text alone, so that `..` undoes the part before it.
pub fn appended<'a>(mut path: PathBuf, parts: impl Iterator<Item = Component<'a>>) -> PathBuf {
    for part in parts {
        match part {
            Component::CurDir => {}
            Component::ParentDir if path.file_name().is_some() || path.has_root() => drop(path.pop()),
            _ => path.push(part),
        }
    }
    path
}
