//! The names under which files own things.

use arcstr::ArcStr;
use std::path::{Component, Path, PathBuf};

/// The folder that owners' paths start in, so that they still hold when it is moved.
pub struct Root(PathBuf);

impl Root {
    pub fn new(folder: &Path) -> Root {
        Root(resolved(folder))
    }

    /// The one name of a file, by whichever path and links it is reached. It need not exist, and may be a glob.
    pub fn name(&self, path: &Path) -> ArcStr {
        self.relative(&resolved(path))
    }

    /// The name as it is written and then, if links make it another, the real one. A link is a source that holds
    /// its target, so that pointing it elsewhere and loading it again replaces what the old target said.
    pub fn names(&self, path: &Path) -> Vec<ArcStr> {
        let mut names =
            vec![self.relative(&appended(PathBuf::new(), absolute(path).components())), self.name(path)];
        names.dedup();
        names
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

fn appended<'a>(mut path: PathBuf, parts: impl Iterator<Item = Component<'a>>) -> PathBuf {
    for part in parts {
        match part {
            Component::ParentDir => drop(path.pop()),
            _ => path.push(part),
        }
    }
    path
}
