//! The names under which files own things.

use crate::files::{Attached, Origin, appended};
use arcstr::ArcStr;
use std::path::{Component, Path, PathBuf};

/// The folder that owners' paths start in, so that they still hold when it is moved.
#[derive(Clone)]
pub struct Root(PathBuf);

/// The files that a script can reach: those attached to it, or else the disk's.
#[derive(Clone, Copy)]
pub struct Reach<'a> {
    pub root: &'a Root,
    pub attached: Option<&'a Attached>,
}

impl<'a> Reach<'a> {
    pub fn origin(self, folder: &'a Path) -> Origin<'a> {
        self.attached.map_or(Origin::Folder(folder), |files| Origin::Attached(files, folder))
    }

    /// The name as it is written and then, if links make it another, the real one. A link is a source that holds
    /// its target, so that pointing it elsewhere and loading it again replaces what the old target said.
    /// The file need not exist, and may be a glob.
    pub fn names(self, path: &Path) -> Vec<ArcStr> {
        let paths = match self.attached {
            Some(files) => files.paths(path),
            None => vec![absolute(path), resolved(path)],
        };
        let name = |path: &PathBuf| self.root.relative(&appended(self.root.0.clone(), path.components()));
        let mut names: Vec<_> = paths.iter().map(name).collect();
        names.dedup();
        names
    }
}

impl Root {
    pub fn new(folder: &Path) -> Root {
        Root(resolved(folder))
    }

    fn relative(&self, path: &Path) -> ArcStr {
        let shared = self.0.components().zip(path.components()).take_while(|(a, b)| a == b).count();
        if shared == 0 {
            return path.to_string_lossy().into();
        }
        let up = self.0.components().skip(shared).map(|_| Component::ParentDir);
        let parts = up.chain(path.components().skip(shared)).map(|part| part.as_os_str().to_string_lossy());
        parts.collect::<Vec<_>>().join("/").into()
    }
}

fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(Path::new(".").join(path)).unwrap_or_else(|_| path.into())
}

/// Follows the links in as much of the path as exists.
fn resolved(path: &Path) -> PathBuf {
    let path = absolute(path);
    let real = |start: &Path| {
        Some(appended(start.canonicalize().ok()?, path.strip_prefix(start).ok()?.components()))
    };
    path.ancestors().find_map(real).unwrap_or_else(|| path.clone())
}
